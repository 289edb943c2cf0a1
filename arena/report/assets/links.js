// Keeps the player and the address in step.

/* global address, withChanges, go, onAddress, restoreScroll, element, Player */

/** @type {Replays} */
const replays = JSON.parse(element("replay-data", HTMLScriptElement).text);
const player = document.getElementById("player") ? new Player(replays) : null;
const offered = replays.contestants.flatMap(({ games }, contestant) =>
  games.map((game, index) => ({ game, contestant, index })),
);

/** The part of the address that the player shows now. */
let shown = /** @type {string | null} */ (null);

function playersPart() {
  return withChanges({ scenario: "" });
}

function follow() {
  if (playersPart() === shown) return;
  shown = playersPart();
  const parts = address();
  const id = parts.get("game")?.trim().toLowerCase() ?? "";
  const matching = offered.filter(({ game }) => game.id.startsWith(id));
  const isUnique = new Set(matching.map(({ game }) => game.id)).size === 1;
  const isFound = !id || isUnique;

  element("no-such-game", HTMLElement).hidden = isFound || matching.length > 0;
  element("several-games", HTMLElement).hidden = isFound || matching.length === 0;
  // An address comes from anybody, and this text goes into commands.
  const digits = /^[0-9a-f]{1,16}$/.test(id) ? id : "ID";
  document.querySelectorAll(".asked-id").forEach((place) => (place.textContent = digits));
  const isReturning = typeof history.state?.scroll === "number";

  const chosen = matching.find(({ game }) => game.entry === parts.get("entry")) ?? matching[0];
  if (!isFound || !chosen) {
    player?.close();
    if (id && !isReturning) element("replays", HTMLElement).scrollIntoView({ block: "nearest" });
    return;
  }
  const frame = parts.get("frame") ?? "";
  const at = /^\d+$/.test(frame) ? Number(frame) : Infinity;
  player?.open(chosen.contestant, chosen.index, at).then(() => {
    if (isReturning) restoreScroll();
    else if (id) revealPlayer();
  });
  if (id && !parts.has("scenario") && scopeOf(chosen.game)) {
    history.replaceState(history.state, "", withChanges({ scenario: scopeOf(chosen.game) }));
    dispatchEvent(new Event("hashchange"));
  }
  const isChoosing = document.activeElement instanceof HTMLSelectElement;
  if (id && !isChoosing) player?.scrubber.focus({ preventScroll: true });
}

/**
 * The value in the scenario menu that shows this game's scenario; empty if the menu lacks it.
 * @param {Game} game
 */
function scopeOf(game) {
  const options = [...document.querySelectorAll("#scope option")];
  return options[game.scenario + 1]?.getAttribute("value") ?? "";
}

/** If the whole player does not fit the screen, its board and controls come first. */
function revealPlayer() {
  for (const part of ["#view", ".stage", ".controls"]) {
    document.querySelector(part)?.scrollIntoView({ block: "nearest" });
  }
}

/**
 * The overall view holds every game. Any other view changes to the game's scenario.
 * @param {Game} game
 */
function goTo(game) {
  const scenario = address().get("scenario") ? scopeOf(game) : "";
  go({ game: game.id, entry: game.entry, frame: "", scenario });
}

if (player) {
  const games = () => replays.contestants[player.contestants.selectedIndex].games;
  const isInView = (/** @type {Game} */ game) => scopeOf(game) === address().get("scenario");
  player.contestants.addEventListener("change", () => goTo(games().find(isInView) ?? games()[0]));
  player.games.addEventListener("change", () => goTo(games()[player.games.selectedIndex]));

  // Browsers limit how often an address may change, so it follows only the end of a gesture.
  player.onStop = () => {
    if (player.frames.length === 0) return;
    const frame = player.at === player.last ? "" : `${player.at}`;
    const { id, entry } = player.game;
    history.replaceState(history.state, "", withChanges({ game: id, entry, frame }));
    shown = playersPart();
  };
  for (const kind of ["click", "keyup", "pointerup"]) {
    element("view", HTMLElement).addEventListener(kind, player.onStop);
  }
}

// A link to a game opens that game again even if the address has it already.
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link?.hash.startsWith("#game-") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const parts = address(link.hash);
  const isLinked = (/** @type {Game} */ { id, entry }) =>
    id === parts.get("game") && entry === (parts.get("entry") ?? "");
  const game = offered.map(({ game }) => game).find(isLinked);
  if (!game) return;
  event.preventDefault();
  shown = null;
  goTo(game);
});

onAddress(follow);
