// The address names the view, as in `#game-ID&entry=2&frame=40&scenario=NAME`, so that a link to it
// can be shared. Both of the page's scripts start with this file.

/* exported address, withChanges, go, onAddress */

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
  const given = ["game", "entry", "frame", "scenario"].filter((key) => parts[key]);
  const query = new URLSearchParams(given.map((key) => [key, parts[key]]));
  return `#${query}`.replace(/^#game=/, "#game-");
}

/**
 * Goes to another view, from which Back returns.
 * @param {Record<string, string>} changes
 */
function go(changes) {
  if (withChanges(changes) !== location.hash) history.pushState(null, "", withChanges(changes));
  dispatchEvent(new Event("hashchange"));
}

/** @param {() => void} show Runs now, and whenever the address changes. */
function onAddress(show) {
  addEventListener("hashchange", show);
  show();
}
