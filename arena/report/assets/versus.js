// The player of versus games. Every board and count comes from the arena's referee.

/* global address, go, onAddress, element, write, inflate, COLOURS, UNKNOWN_COLOUR, WELL_COLOUR */

/**
 * A side is its cells by rows from the bottom, its queue from the current piece on, its hold, its
 * pending garbage, its attack so far, and what its last move did.
 * @typedef {[string, string, string, number, number, string]} Side
 * @typedef {[number, Side, Side]} Turn
 *
 * @typedef {object} VersusGame
 * @property {string} id
 * @property {string} title
 * @property {{ name: string, detail: string }[]} sides
 * @property {string} frames
 */

const LETTERS = "IOTSZJL";
const DRAWINGS = ["..../####", ".##./.##.", ".#./###", ".##/##.", "##./.##", "#../###", "..#/###"];
const CELL = 24;
const SHOWN_ROWS = 22;
const TURNS_PER_SECOND = 3;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Side} side
 */
function paintSide(canvas, [cells, queue, hold, pending]) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  /** @type {(colour: string, x: number, y: number, width: number, height?: number) => void} */
  const box = (colour, x, y, width, height = width) => {
    pen.fillStyle = colour;
    pen.fillRect(x * CELL, y * CELL, width * CELL - 1, height * CELL - 1);
  };
  const colourOfLetter = (/** @type {string} */ letter) =>
    COLOURS[LETTERS.indexOf(letter)] ?? UNKNOWN_COLOUR;
  /** @type {(label: string, letters: string, left: number) => void} */
  const column = (label, letters, left) => {
    pen.fillStyle = "#aeb6d0";
    pen.fillText(label, left * CELL, 2.7 * CELL);
    [...letters].forEach((letter, place) => {
      DRAWINGS[LETTERS.indexOf(letter)].split("/").forEach((row, y) => {
        const filled = [...row].flatMap((cell, x) => (cell === "#" ? [x] : []));
        filled.forEach((x) => box(colourOfLetter(letter), left + x, 3.5 + 3 * place + y, 1));
      });
    });
  };
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.font = "600 17px system-ui, sans-serif";
  box(WELL_COLOUR, 5, SHOWN_ROWS - 20, 10, 20);
  [...cells].forEach((letter, at) => {
    const y = SHOWN_ROWS - 1 - Math.floor(at / 10);
    if (letter !== ".") box(colourOfLetter(letter), 5 + (at % 10), y, 1);
  });
  if (pending > 0) box(colourOfLetter("Z"), 4.4, SHOWN_ROWS - pending, 0.5, pending);
  column("HOLD", hold, 0);
  column("NEXT", queue, 15.8);
}

class VersusPlayer {
  menu = element("game", HTMLSelectElement);
  scrubber = element("scrubber", HTMLInputElement);
  button = element("play", HTMLButtonElement);
  /** @type {Turn[]} */
  turns = [];
  timer = 0;

  /** @param {VersusGame[]} games */
  constructor(games) {
    this.games = games;
    this.menu.append(...games.map(({ title }) => new Option(title)));
    this.menu.addEventListener("change", () => go({ game: games[this.menu.selectedIndex].id }));
    this.scrubber.addEventListener("input", () => this.stopAt(this.scrubber.valueAsNumber));
    const steps = { "to-start": -Infinity, back: -1, on: 1, "to-end": Infinity };
    for (const [id, step] of Object.entries(steps)) {
      const move = () => this.stopAt(this.scrubber.valueAsNumber + step);
      element(id, HTMLButtonElement).addEventListener("click", move);
    }
    this.button.addEventListener("click", () => {
      const at = this.scrubber.valueAsNumber;
      if (this.timer) this.stopAt(at);
      else this.playFrom(at + 1 < this.turns.length ? at : 0);
    });
    element("versus", HTMLElement).hidden = false;
  }

  async follow() {
    const id = address().get("game")?.trim().toLowerCase() ?? "";
    const index = this.games.findIndex((game) => game.id.startsWith(id));
    element("no-such-game", HTMLElement).hidden = index >= 0;
    // An address comes from anybody, and this text goes into commands.
    const digits = /^[0-9a-f]{1,16}$/.test(id) ? id : "ID";
    document.querySelectorAll(".asked-id").forEach((place) => (place.textContent = digits));
    if (id) element("replays", HTMLElement).scrollIntoView({ block: "nearest" });
    this.menu.selectedIndex = Math.max(index, 0);
    const game = this.games[this.menu.selectedIndex];
    const turns = await inflate(game.frames);
    if (game !== this.games[this.menu.selectedIndex]) return;
    this.turns = turns;
    this.scrubber.max = `${turns.length - 1}`;
    game.sides.forEach(({ name }, seat) => write(`name-${seat}`, name));
    const reasons = game.sides.filter(({ detail }) => detail);
    write("detail", reasons.map(({ name, detail }) => `${name}: ${detail}`).join("\n"));
    write("game-id", game.id);
    this.stopAt(Infinity);
  }

  /** @param {number} at */
  playFrom(at) {
    this.stopAt(at);
    if (at + 1 >= this.turns.length) return;
    const pace = Number(element("pace", HTMLSelectElement).value) * TURNS_PER_SECOND;
    this.timer = setTimeout(() => this.playFrom(at + 1), 1000 / pace);
    this.button.ariaLabel = "Pause";
  }

  /** @param {number} wanted */
  stopAt(wanted) {
    clearTimeout(this.timer);
    this.timer = 0;
    this.button.ariaLabel = "Play";
    if (this.turns.length === 0) return;
    this.scrubber.valueAsNumber = Math.max(0, Math.min(wanted, this.turns.length - 1));
    const [turn, ...sides] = this.turns[this.scrubber.valueAsNumber];
    write("turn", `${turn}`);
    sides.forEach((side, seat) => {
      paintSide(element(`side-${seat}`, HTMLCanvasElement), side);
      write(`pending-${seat}`, `${side[3]}`);
      write(`attack-${seat}`, `${side[4]}`);
      write(`event-${seat}`, side[5]);
    });
  }
}

if (document.getElementById("versus")) {
  const versus = new VersusPlayer(JSON.parse(element("replay-data", HTMLScriptElement).text));
  onAddress(() => versus.follow());
}
