// Search, order and history. The script reads the page's text, and only ever hides or moves its elements.
const form = document.querySelector("nav form");
const [search, order, status] = form.querySelectorAll("input, select, output");
const list = document.querySelector("nav ol");

// Case, accents, and the kinds of space and apostrophe make no difference.
const plain = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/\s+/g, " ").replace(/’/g, "'").toLowerCase();

const entries = [...list.children].map((item, given) => {
  const article = document.getElementById(item.firstChild.getAttribute("href").slice(1));
  return { item, article, given, name: item.firstChild.textContent, rank: +article.dataset.rank };
});
const names = new Intl.Collator(document.documentElement.lang, { numeric: true });
const orders = {
  given: (a, b) => a.given - b.given,
  severity: (a, b) => a.rank - b.rank,
  name: (a, b) => names.compare(a.name, b.name),
};

// How well an entry fits, from 0 for its exact name; -1 if not at all. Unless `whole`, words may
// be unfinished. Scripts without case may have no spaces either, so their letters end no word.
function fitting(typed, whole) {
  const letter = "[\\p{Cased}\\p{N}]";
  const [phrase, ...words] = [typed, ...typed.split(" ")].map((part) => {
    const literal = part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return new RegExp(`(?<!${letter})${literal}${whole ? `(?!${letter})` : ""}`, "u");
  });
  return (entry) => {
    entry.called ??= plain(entry.name);
    entry.title ??= plain(entry.article.querySelector("h3 a").textContent);
    entry.text ??= plain([...entry.article.querySelectorAll(".text")].map((one) => one.textContent).join(" "));
    return [
      entry.called === typed || entry.article.id.toLowerCase() === typed,
      entry.called.search(phrase) === 0,
      phrase.test(entry.title),
      phrase.test(entry.text),
      words.every((word) => word.test(entry.title)),
    ].indexOf(true);
  };
}

// Scattered words count only where the phrase is nowhere, and unfinished ones only after both.
function matches(typed) {
  for (const [whole, worst] of [[true, 3], [true, 4], [false, 4]]) {
    const fit = fitting(typed, whole);
    for (const entry of entries) entry.fit = fit(entry);
    const found = entries.filter((entry) => entry.fit >= 0 && entry.fit <= worst);
    if (found.length) return found.sort((a, b) => a.fit - b.fit);
  }
  return [];
}

let placed = [...entries]; // in the order of the document
function filter() {
  const typed = plain(search.value).trim();
  entries.sort(orders[order.value]);
  const found = new Set(typed ? matches(typed) : entries);
  for (const entry of entries) entry.item.hidden = entry.article.hidden = !found.has(entry);
  const wanted = [...found];
  if (placed.filter((one) => found.has(one)).some((one, n) => one !== wanted[n])) {
    for (const { item, article } of wanted) {
      list.append(item);
      article.parentNode.append(article);
    }
    placed = [...placed.filter((one) => !found.has(one)), ...wanted];
  }
  document.body.classList.toggle("searching", typed.length > 0);
  const count = (number) => number.toLocaleString(document.documentElement.lang);
  const template = typed ? status.dataset.template : "";
  status.value = template.replace("{found}", count(found.size)).replace("{all}", count(entries.length));
}

search.addEventListener("input", () => {
  filter();
  if (getComputedStyle(form.parentNode).position === "sticky") scrollTo(0, 0);
});

order.addEventListener("change", filter);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  list.querySelector("li:not([hidden]) a")?.click();
});

// The browser keeps a place in pixels, which a search and undrawn results make wrong. So each step
// of the history keeps its search, its order, and the part of the page at the top of the screen.
history.scrollRestoration = "manual";
const parts = [...document.querySelectorAll("header, #page-gravest, #page-calendar, article")];
function remember() {
  const tops = parts.map((part) => {
    const { top, bottom } = part.getBoundingClientRect();
    return bottom > 1 ? top : Infinity;
  });
  const top = tops.reduce((a, b) => Math.min(a, b));
  history.replaceState({ typed: search.value, order: order.value, part: tops.indexOf(top), top }, "");
}

// A result has no true height until it is drawn, so those around the part are drawn first.
function bring(part, top = 0) {
  const shown = [...document.querySelectorAll("article:not([hidden])")];
  const place = shown.indexOf(part);
  for (const one of shown.slice(Math.max(place - 4, 0), place + 5)) one.style.contentVisibility = "visible";
  scrollBy(0, part.getBoundingClientRect().top - top);
}

function restore({ typed, order: chosen, part, top }) {
  [search.value, order.value] = [typed, chosen];
  filter();
  if (parts[part]) bring(parts[part], top);
}

// An address leads to its result even while a search hides it.
function arrive() {
  const target = document.querySelector(":target");
  if (target?.closest("[hidden]")) {
    search.value = "";
    filter();
  }
  if (target) bring(target);
  remember();
}

// A search belongs to the step that it leads to, so that going back undoes it.
function rememberUnlessSearching() {
  if (document.activeElement !== search && search.value === history.state?.typed) remember();
}
let resting;
addEventListener("scroll", () => {
  clearTimeout(resting);
  resting = setTimeout(rememberUnlessSearching, 150);
});
addEventListener("click", rememberUnlessSearching);
addEventListener("beforeunload", remember);
addEventListener("pageshow", () => (history.state ? restore(history.state) : arrive()));
addEventListener("popstate", () => history.state && restore(history.state));
addEventListener("hashchange", () => history.state || arrive());

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  rememberUnlessSearching();
  search.focus();
  search.select();
});

form.hidden = false;
