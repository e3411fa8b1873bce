// Keeps the chart of a lit sentence in view, without covering that sentence.
"use strict";
function showEvidence({ target }) {
  document.querySelector(".pinned")?.classList.remove("pinned");
  const sentence = target.closest(".s");
  if (!sentence?.matches(":focus")) return;
  const evidence = sentence.closest(".body").querySelector(`.e${sentence.classList[1].slice(1)}`);
  const figure = evidence.closest("figure");
  figure.classList.add("pinned");
  if (getComputedStyle(figure).position !== "sticky") {
    for (const one of [figure, sentence]) one.scrollIntoView({ block: "nearest" });
    return;
  }
  const { top, bottom } = sentence.getBoundingClientRect();
  figure.style.setProperty("--room", `${innerHeight - (bottom - top) - 16}px`);
  scrollBy(0, Math.min(Math.max(bottom + 12 + figure.offsetHeight - innerHeight, 0), top - 4));
  const [lit, frame] = [evidence, figure].map((one) => one.getBoundingClientRect());
  if (lit.top < frame.top || lit.top > frame.bottom - 40) figure.scrollTop += lit.top - frame.top - 40;
}
// A pointer waits for its click, or the page would move from under it.
addEventListener("click", showEvidence);
addEventListener("focusin", (event) => event.target.matches(":focus-visible") && showEvidence(event));
