"use strict";
// The page is whole without this script, which adds the filters and unfolds the check that a link names.

const filters = document.querySelector(".filters");
if (filters) {
  const [text, state, tag, matches] = ["text", "state", "tag", "matches"].map((id) => document.getElementById(id));
  const items = [...document.querySelectorAll(".item")].map((item) => [item, item.textContent.toLowerCase()]);

  filters.addEventListener("input", () => {
    const words = text.value.toLowerCase().split(/\s+/).filter(Boolean);
    let shown = 0;
    for (const [item, content] of items) {
      item.hidden = !(
        words.every((word) => content.includes(word)) &&
        (!state.value || item.dataset.state === state.value) &&
        (!tag.value || item.dataset.tags.split(" ").includes(tag.value))
      );
      shown += !item.hidden;
    }
    const filtering = Boolean(words.length || state.value || tag.value);
    for (const group of document.querySelectorAll(".group")) {
      group.hidden = filtering && !group.querySelector(".item:not([hidden])");
    }
    matches.textContent = filtering ? `The filter shows ${shown} of ${items.length} checks.` : "";
  });
  filters.hidden = false;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link) return;
  // In a notebook's frame, the link would load the notebook itself.
  event.preventDefault();
  const target = document.getElementById(link.getAttribute("href").slice(1));
  if (target.hidden) {
    for (const field of filters.children) field.value = "";
    filters.dispatchEvent(new Event("input"));
  }
  target.open = true;
  target.scrollIntoView();
  target.querySelector("summary")?.focus({ preventScroll: true });
});
