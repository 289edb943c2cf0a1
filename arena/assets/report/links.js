// Keeps the player and the address in step.

/* global address, withChanges, go, onAddress, element, Player */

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
  if (id) element("replays", HTMLElement).scrollIntoView({ block: "nearest" });

  const chosen = matching.find(({ game }) => game.entry === parts.get("entry")) ?? matching[0];
  if (!isFound || !chosen) {
    player?.close();
    return;
  }
  const frame = parts.get("frame") ?? "";
  player?.open(chosen.contestant, chosen.index, /^\d+$/.test(frame) ? Number(frame) : Infinity);
  const isChoosing = document.activeElement instanceof HTMLSelectElement;
  if (id && !isChoosing) player?.scrubber.focus({ preventScroll: true });
}

/** @param {Game} game */
function goTo({ id, entry }) {
  go({ game: id, entry, frame: "" });
}

if (player) {
  const games = () => replays.contestants[player.contestants.selectedIndex].games;
  player.contestants.addEventListener("change", () => goTo(games()[0]));
  player.games.addEventListener("change", () => goTo(games()[player.games.selectedIndex]));

  // Browsers limit how often an address may change, so it follows only the end of a gesture.
  for (const kind of ["click", "keyup", "pointerup"]) {
    element("view", HTMLElement).addEventListener(kind, () => {
      if (player.frames.length === 0) return;
      const frame = player.at === player.last ? "" : `${player.at}`;
      const { id, entry } = player.game;
      history.replaceState(null, "", withChanges({ game: id, entry, frame }));
      shown = playersPart();
    });
  }
}

// A link to a game keeps the scenario, and opens the game again even if the address has it already.
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link?.hash.startsWith("#game-") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const parts = address(link.hash);
  shown = null;
  go({ game: parts.get("game") ?? "", entry: parts.get("entry") ?? "", frame: "" });
});

onAddress(follow);
