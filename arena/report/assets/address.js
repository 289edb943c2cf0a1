// The address names the view, as in `#game-ID&entry=2&frame=40&scenario=NAME`, so that a link to it
// can be shared. Both of the page's scripts start with this file.

/* exported address, withChanges, go, onAddress, restoreScroll */

/** The address's parts. The game's id is under `game`. */
function address(hash = location.hash) {
  return new URLSearchParams(hash.slice(1).replace(/^game-/i, "game="));
}

/**
 * The present address with some parts changed. An empty part is left out.
 * @param {Record<string, string>} changes
 */
function withChanges(changes) {
  const parts = { ...Object.fromEntries(address()), ...changes };
  // A game alone opens with its own scenario, so beside a game the overall view is spelt out.
  const isKept = (/** @type {string} */ key) =>
    parts[key] || (key === "scenario" && parts.game && document.getElementById("scope"));
  const given = ["game", "entry", "frame", "scenario"].filter(isKept);
  const query = new URLSearchParams(given.map((key) => [key, parts[key] ?? ""]));
  return `#${query}`.replace(/^#game=/, "#game-");
}

/**
 * Goes to another view, from which Back returns.
 * @param {Record<string, string>} changes
 */
function go(changes) {
  if (withChanges(changes) === location.hash) {
    history.replaceState(null, "");
  } else {
    history.replaceState({ scroll: scrollY }, "");
    history.pushState(null, "", withChanges(changes));
  }
  dispatchEvent(new Event("hashchange"));
}

/** Scrolls to where this view was left, if Back has returned to it. */
function restoreScroll() {
  if (typeof history.state?.scroll === "number") scrollTo(scrollX, history.state.scroll);
}

/** @param {() => void} show Runs now, and whenever the address changes. */
function onAddress(show) {
  addEventListener("hashchange", show);
  show();
}
