"use strict";
// A page is whole without this script, which adds the filters and the sorting, and unfolds the check that a link names.

const filters = document.querySelector(".filters");
if (filters) addFilters();
for (const table of document.querySelectorAll(".sortable")) addSorting(table);

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link) return;
  // In a notebook's frame, the link would load the notebook itself.
  event.preventDefault();
  reveal(document.getElementById(link.getAttribute("href").slice(1)));
});
if (location.hash) document.getElementById(location.hash.slice(1))?.closest("details")?.setAttribute("open", "");

function reveal(target) {
  if (target.closest("[hidden]")) {
    for (const field of filters.children) field.value = "";
    filters.dispatchEvent(new Event("input"));
  }
  target.open = true;
  target.scrollIntoView();
  const start = target.querySelector("summary") ?? Object.assign(target, { tabIndex: -1 });
  start.focus({ preventScroll: true });
}

function addFilters() {
  const [text, state, tag, matches] = ["text", "state", "tag", "matches"].map((id) => document.getElementById(id));
  const items = [...document.querySelectorAll(".item")].map((item) => [item, item.textContent.toLowerCase()]);
  const number = (count) => count.toLocaleString("en");

  function apply() {
    const words = text.value.toLowerCase().split(/\s+/).filter(Boolean);
    const filtering = Boolean(words.length || state.value || tag.value);
    let shown = 0;
    for (const [item, content] of items) {
      item.hidden = !(
        words.every((word) => content.includes(word)) &&
        (!state.value || item.dataset.state === state.value) &&
        (!tag.value || item.dataset.tags.split(" ").includes(tag.value))
      );
      shown += !item.hidden;
    }
    for (const group of document.querySelectorAll(".group")) {
      const [all, left] = [".item", ".item:not([hidden])"].map((kind) => group.querySelectorAll(kind).length);
      const count = group.querySelector(".count");
      if (count) count.textContent = filtering ? `${number(left)} of ${number(all)}` : number(all);
      group.hidden = filtering && !left;
    }
    const summary = `The filter shows ${number(shown)} of ${number(items.length)} ${matches.dataset.noun}.`;
    matches.textContent = filtering ? summary : "";
    return filtering;
  }

  filters.addEventListener("input", () => {
    if (!apply()) return;
    // The fields stick to the top of the window, so the first matches may have scrolled away behind them.
    const behind = filters.getBoundingClientRect().bottom - matches.getBoundingClientRect().top;
    if (behind > 0) scrollBy(0, -behind);
  });
  // On Back, the browser fills the fields in again once the page has loaded, and fires no `input`.
  addEventListener("pageshow", () => setTimeout(apply));
  filters.hidden = false;
}

// A head's `data-sort` is its first order. Cells sort by their number in `data-key`, or else by their text.
function addSorting(table) {
  const [heads, body] = [[...table.tHead.rows[0].cells], table.tBodies[0]];
  const rows = [...body.rows];
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const order = (a, b) => ("key" in a.dataset ? a.dataset.key - b.dataset.key : compare(a.textContent, b.textContent));

  for (const head of heads.filter((head) => head.dataset.sort)) {
    const button = document.createElement("button");
    button.append(...head.childNodes);
    head.append(button);
    button.addEventListener("click", () => {
      const direction = { ascending: "descending", descending: "ascending" }[head.getAttribute("aria-sort")] ?? head.dataset.sort;
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", direction);
      const [sign, index] = [direction === "ascending" ? 1 : -1, head.cellIndex];
      body.append(...[...rows].sort((a, b) => sign * order(a.cells[index], b.cells[index])));
    });
  }
}
