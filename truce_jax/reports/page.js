// Search and order. The script reads the page's text, and only ever hides or moves its elements.
"use strict";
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

// A result is found if its title and address hold every word typed, or its text holds the phrase.
function filter() {
  const words = plain(search.value).split(" ").filter(Boolean);
  for (const entry of entries) {
    entry.title ??= plain(`${entry.name} ${entry.article.firstChild.textContent} ${entry.article.id}`);
    entry.text ??= plain(entry.article.querySelector(".text").textContent);
    entry.titled = words.every((word) => entry.title.includes(word));
  }
  const found = new Set(entries.filter((one) => one.titled || one.text.includes(words.join(" "))));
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

// Enter goes to the result of exactly that name, or else to the first with a title that fits.
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = plain(search.value).trim();
  const best =
    entries.find((entry) => plain(entry.name) === typed || entry.article.id === typed) ??
    entries.find((entry) => entry.titled) ??
    entries.find((entry) => !entry.item.hidden);
  best?.item.firstChild.click();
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
