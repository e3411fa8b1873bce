// Search and order. The script reads the page's text, and only ever hides or moves its elements.
"use strict";
const form = document.querySelector("nav form");
const [search, order, status] = form.querySelectorAll("input, select, output");
const list = document.querySelector("nav ol");

// Case, accents, and the kinds of space and apostrophe make no difference.
const plain = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/’/g, "'").toLowerCase();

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

// A result is found if each word typed is in its title, address or text. If some have all the
// words in their title or address, the others are left out.
function filter() {
  const words = plain(search.value).split(/\s+/).filter(Boolean);
  const holds = (text) => words.every((word) => text.includes(word));
  for (const entry of entries) {
    entry.title ??= plain(`${entry.item.textContent} ${entry.article.id}`);
    entry.text ??= `${entry.title} ${plain(entry.article.querySelector(".text").textContent)}`;
  }
  const titled = entries.filter((entry) => holds(entry.title));
  const found = new Set(titled.length ? titled : entries.filter((entry) => holds(entry.text)));
  for (const entry of entries) entry.item.hidden = entry.article.hidden = !found.has(entry);
  document.body.classList.toggle("searching", words.length > 0);
  const count = (number) => number.toLocaleString(document.documentElement.lang);
  const template = words.length ? status.dataset.template : "";
  status.value = template.replace("{found}", count(found.size)).replace("{all}", count(entries.length));
}

search.addEventListener("input", () => {
  filter();
  if (getComputedStyle(form.parentNode).position === "sticky") scrollTo(0, 0);
});

order.addEventListener("change", () => {
  for (const { item, article } of entries.sort(orders[order.value])) {
    list.append(item);
    article.parentNode.append(article);
  }
});

// Enter goes to the result with exactly that name, or else to the first.
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const shown = entries.filter((entry) => !entry.item.hidden);
  const exact = shown.find((entry) => plain(entry.name) === plain(search.value.trim()));
  (exact ?? shown[0])?.item.firstChild.click();
});

// An address leads to its result even while a search hides it.
addEventListener("hashchange", () => {
  const target = document.querySelector(":target");
  if (!target?.hidden) return;
  search.value = "";
  filter();
  target.scrollIntoView();
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.focus();
});

form.hidden = false;
