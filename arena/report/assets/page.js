// Sorts tables, and shows one scenario at a time. Without this script, all are shown, by rank.

/* global address, go, onAddress */

const collator = new Intl.Collator("en", { numeric: true });

/**
 * A cell's number. One that is unknown sorts below all others.
 * @param {HTMLTableCellElement} cell
 */
function numberIn(cell) {
  const number = Number.parseFloat(cell.textContent.replaceAll(",", ""));
  return Number.isNaN(number) ? -1 : number;
}

/** @param {HTMLTableCellElement} cell */
function textIn(cell) {
  return (cell.querySelector(".name") ?? cell).textContent;
}

/** @param {HTMLTableElement} table */
function makeSortable(table) {
  const body = table.tBodies[0];
  const ranked = [...body.rows];
  const headings = [...table.rows[0].querySelectorAll("th")];
  for (const heading of headings) {
    const isText = heading.classList.contains("text");
    const column = heading.cellIndex;
    /** @type {(a: HTMLTableCellElement, b: HTMLTableCellElement) => number} */
    const compare = isText
      ? (a, b) => collator.compare(textIn(a), textIn(b))
      : (a, b) => numberIn(a) - numberIn(b);

    const button = document.createElement("button");
    button.type = "button";
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const now = heading.getAttribute("aria-sort");
      const isRising = now ? now === "descending" : isText || "first" in heading.dataset;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", isRising ? "ascending" : "descending");
      const sign = isRising ? 1 : -1;
      body.append(...[...ranked].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
    });
  }
}

/** @param {HTMLSelectElement} choice */
function offerScopes(choice) {
  // The first is the overall view, which needs no name. A scenario may also be called "Overall".
  const names = [...choice.options].map(({ value }, index) => (index > 0 ? value : ""));
  choice.addEventListener("change", () => go({ scenario: names[choice.selectedIndex] }));
  choice.closest("label")?.removeAttribute("hidden");
  onAddress(() => {
    choice.selectedIndex = Math.max(names.indexOf(address().get("scenario") ?? ""), 0);
    for (const part of document.querySelectorAll("div[data-scope]")) {
      part.toggleAttribute("hidden", part.getAttribute("data-scope") !== `${choice.selectedIndex}`);
    }
  });
}

// Following these links would take the game and the scenario out of the address.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    const section = document.querySelector(link.getAttribute("href") ?? "");
    if (!(section instanceof HTMLElement)) return;
    event.preventDefault();
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  });
}

[...document.querySelectorAll("table")]
  .filter((table) => table.matches(".sortable"))
  .forEach(makeSortable);
const scope = document.getElementById("scope");
if (scope instanceof HTMLSelectElement) offerScopes(scope);
