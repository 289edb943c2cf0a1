// The replay player's controls.

/* global element, write, unpack, headroomOf, paintBoard, paintNext, heightGraph, positionText */
/* exported Player */

/**
 * @typedef {object} Game
 * @property {string} id
 * @property {string} entry Names its contestant in an address, if an earlier one has this game too.
 * @property {string} why Why it was chosen.
 * @property {number} scenario
 * @property {number} seed
 * @property {number} points
 * @property {string} end
 * @property {string} detail
 * @property {string} output
 * @property {string} frames
 *
 * @typedef {object} Replays
 * @property {Record<number, Scenario>} scenarios
 * @property {{ name: string, games: Game[] }[]} contestants
 */

const PIECES_PER_SECOND = 3;
const MAX_FRAME_RATE = 40;
const numbers = new Intl.NumberFormat("en-GB");

class Player {
  root = element("player", HTMLElement);
  contestants = element("contestant", HTMLSelectElement);
  games = element("game", HTMLSelectElement);
  scrubber = element("scrubber", HTMLInputElement);
  board = element("board", HTMLCanvasElement);
  /** @type {Frame[]} Empty while a game is being unpacked. */
  frames = [];
  /** The pending animation frame, or 0 when paused. */
  animation = 0;
  headroom = 0;
  /** Runs when a replay has played to its end. */
  onStop = () => {};

  /** @param {Replays} replays */
  constructor(replays) {
    this.replays = replays;
    this.contestants.append(...replays.contestants.map(({ name }) => new Option(name)));
    this.root.hidden = false;
    this.listen();
  }

  listen() {
    this.scrubber.addEventListener("input", () => this.stopAt(this.at));
    this.scrubber.addEventListener("keydown", (event) => {
      const action = { " ": "play", PageUp: "on", PageDown: "back" }[event.key];
      if (!action) return;
      event.preventDefault();
      element(action, HTMLButtonElement).click();
    });
    const actions = {
      "to-start": () => this.stopAt(0),
      back: () => this.stopAt(this.startOf(this.frames[Math.max(this.at - 1, 0)].pieces)),
      play: () => (this.animation ? this.pause() : this.play()),
      on: () => this.stopAt(this.startOf(this.frames[this.at].pieces + 1)),
      "to-end": () => this.stopAt(this.last),
      copy: () => this.copyPosition(),
    };
    for (const [id, action] of Object.entries(actions)) {
      element(id, HTMLButtonElement).addEventListener(
        "click",
        () => this.frames.length > 0 && action(),
      );
    }
    // The well may have no size yet when the first frame is shown.
    new ResizeObserver(() => this.paint()).observe(
      /** @type {Element} */ (this.board.parentElement),
    );
  }

  get game() {
    return this.replays.contestants[this.contestants.selectedIndex]?.games[
      this.games.selectedIndex
    ];
  }

  get at() {
    return this.scrubber.valueAsNumber;
  }

  get last() {
    return this.frames.length - 1;
  }

  /**
   * The first frame in which this many pieces have locked, or else the last.
   * @param {number} pieces
   */
  startOf(pieces) {
    const found = this.frames.findIndex((frame) => frame.pieces >= pieces);
    return found < 0 ? this.last : found;
  }

  /**
   * Shows a game at a frame, by default its last.
   * @param {number} contestant
   * @param {number} index
   */
  async open(contestant, index, at = Infinity) {
    const { scenarios, contestants } = this.replays;
    const options = contestants[contestant].games.map(({ why, scenario, points }) => {
      const where = Object.keys(scenarios).length > 1 ? ` in ${scenarios[scenario].name}` : "";
      return new Option(`${why}${where}: ${numbers.format(points)}`);
    });
    this.pause();
    this.frames = [];
    this.root.setAttribute("aria-busy", "true");
    element("view", HTMLElement).hidden = false;
    this.contestants.selectedIndex = contestant;
    this.games.replaceChildren(...options);
    this.games.selectedIndex = index;

    const game = this.game;
    const frames = await unpack(game.frames);
    if (game !== this.game) return;
    const { width, height } = scenarios[game.scenario];
    this.frames = frames;
    this.scrubber.max = `${this.last}`;
    this.board.closest(".stage")?.classList.toggle("broad", width >= height * 0.8);
    element("next", HTMLElement)
      .closest("div")
      ?.toggleAttribute("hidden", frames[0].next < 0);
    write("seed", `${game.seed}`);
    write("game-id", game.id);
    write("playing", contestants[contestant].name);
    write("detail", game.detail);
    write("output", game.output);
    element("last-words", HTMLElement).hidden = !(game.detail || game.output);
    element("output", HTMLElement).scrollTop = element("output", HTMLElement).scrollHeight;
    const graph = heightGraph(scenarios[game.scenario], frames);
    document.querySelector("#heights path")?.setAttribute("d", graph);
    this.headroom = headroomOf(frames);
    this.stopAt(Math.min(at, this.last));
    this.root.setAttribute("aria-busy", "false");
  }

  /** Shows no game, and leaves the menu of contestants. */
  close() {
    this.pause();
    this.frames = [];
    this.contestants.selectedIndex = -1;
    this.games.replaceChildren();
    element("view", HTMLElement).hidden = true;
    this.root.setAttribute("aria-busy", "false");
  }

  /** @param {number} at */
  stopAt(at) {
    this.pause();
    this.scrubber.valueAsNumber = at;
    this.show();
  }

  pause() {
    cancelAnimationFrame(this.animation);
    this.animation = 0;
    element("play", HTMLElement).setAttribute("aria-label", "Play");
  }

  play() {
    const pieces = new Set(this.frames.map((frame) => frame.pieces)).size;
    const rate = Math.min((PIECES_PER_SECOND * this.frames.length) / pieces, MAX_FRAME_RATE);
    let place = this.at === this.last ? 0 : this.at;
    let before = performance.now();
    /** @param {number} now */
    const advance = (now) => {
      // A tab that was hidden goes on where it was.
      const seconds = Math.min(Math.max(now - before, 0) / 1000, 0.25);
      place += seconds * rate * Number(element("pace", HTMLSelectElement).value);
      before = now;
      if (place >= this.last) {
        this.stopAt(this.last);
        this.onStop();
        return;
      }
      this.animation = requestAnimationFrame(advance);
      if (Math.floor(place) !== this.at) {
        this.scrubber.valueAsNumber = Math.floor(place);
        this.show();
      }
    };
    this.animation = requestAnimationFrame(advance);
    element("play", HTMLElement).setAttribute("aria-label", "Pause");
  }

  paint() {
    const frame = this.frames[this.at];
    if (!frame) return;
    const scenario = this.replays.scenarios[this.game.scenario];
    paintBoard(this.board, scenario, frame, this.headroom);
    paintNext(element("next", HTMLCanvasElement), scenario, frame);
  }

  show() {
    const frame = this.frames[this.at];
    if (!frame) return;
    this.paint();
    for (const count of /** @type {const} */ (["points", "pieces", "rows", "ticks"])) {
      write(count, numbers.format(frame[count]));
    }
    this.scrubber.setAttribute("aria-valuetext", `${frame.pieces} pieces, ${frame.points} points`);
    write("status", this.status());
    // A game that the rules have ended has no piece left to ask about.
    const isOver = ["topped_out", "piece_limit"].includes(this.game.end) && this.at === this.last;
    element("copy", HTMLButtonElement).disabled = frame.shape < 0 || isOver;
    element("position", HTMLElement).hidden = true;
  }

  /** Shows the position at which the present piece appeared, and copies it where that is allowed. */
  async copyPosition() {
    this.pause();
    const frame = this.frames[this.startOf(this.frames[this.at].pieces)];
    const text = positionText(this.replays.scenarios[this.game.scenario], frame);
    const box = element("position-text", HTMLTextAreaElement);
    box.value = text;
    write("copied", "Copy this position.");
    element("position", HTMLElement).hidden = false;
    try {
      await navigator.clipboard.writeText(text);
      write("copied", "The position is copied.");
    } catch {
      box.select();
    }
  }

  status() {
    if (this.at === this.last) return `The game ended: ${this.game.end}.`;
    const skipped = this.frames
      .slice(1, this.at + 1)
      .reduce(
        (sum, frame, before) => sum + Math.max(frame.pieces - this.frames[before].pieces - 1, 0),
        0,
      );
    return skipped > 0 ? `The ending, after a skip of ${numbers.format(skipped)} pieces.` : "";
  }
}
