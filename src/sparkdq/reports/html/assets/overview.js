"use strict";
// The overview is whole without this script, which adds the filters, the run's age and a tooltip for each run.

const [text, state, matches, age, stale, list] = ["text", "state", "matches", "age", "stale", "tables"].map((id) =>
  document.getElementById(id),
);
const filters = document.querySelector(".filters");
const tables = [...list.querySelectorAll(".table")].map((line) => ({
  line,
  who: line.querySelector(".who").textContent.toLowerCase(),
  states: line.dataset.states.split(" "),
}));

function filter() {
  const words = text.value.toLowerCase().split(/\s+/).filter(Boolean);
  let shown = 0;
  for (const { line, who, states } of tables) {
    const wanted = words.every((word) => who.includes(word)) && (!state.value || states.includes(state.value));
    line.toggleAttribute("hidden", !wanted);
    shown += wanted;
  }
  list.hidden = !shown;
  matches.textContent = words.length || state.value ? `The filter shows ${shown} of ${tables.length} tables.` : "";
}

function showAge() {
  const now = Date.now() / 1000;
  const minutes = Math.floor((now - age.dataset.ran) / 60);
  const [size, unit] = minutes >= 2880 ? [1440, "day"] : minutes >= 60 ? [60, "hour"] : [1, "minute"];
  const ago = new Intl.RelativeTimeFormat("en").format(-Math.floor(minutes / size), unit);
  age.textContent = minutes > 0 ? ` (${ago})` : "";
  if (stale?.hidden && now > stale.dataset.expiry) {
    stale.hidden = false;
    document.title = `Out of date. ${document.title}`;
  }
}

filters.addEventListener("input", () => {
  filter();
  // The first match must not be left above the window.
  const hiddenAbove = filters.getBoundingClientRect().bottom - matches.getBoundingClientRect().top;
  if (hiddenAbove > 0) scrollBy(0, -hiddenAbove);
});
// Going back restores the fields without an input event.
addEventListener("pageshow", () => setTimeout(filter));
filters.hidden = false;

list.addEventListener("pointermove", (event) => {
  const strip = event.target.closest(".runs svg");
  if (!strip) return;
  const { right, width } = strip.getBoundingClientRect();
  const slot = Math.floor(((right - event.clientX) / width) * list.dataset.slots);
  const runs = [...strip.closest(".runs").querySelectorAll("li")].map((run) => run.textContent);
  if (strip.querySelector(".is-unrun")) runs.unshift("Not in this run");
  strip.parentElement.title = runs[slot] ?? "";
});

showAge();
// A page on a wall stays open for days.
setInterval(showAge, 60_000);
setInterval(() => location.hash === "#wall" && location.reload(), 5 * 60_000);
