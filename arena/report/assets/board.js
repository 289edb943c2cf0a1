// Unpacks frames and paints them. Every board, position and count comes from the arena's referee;
// `src/report/frames.rs` describes the format. It shares a script with player.js and links.js.

/* exported inflate, unpack, headroomOf, paintBoard, paintNext, heightGraph, positionText */

/**
 * @typedef {object} Scenario
 * @property {string} name
 * @property {number} width
 * @property {number} height
 * @property {string[]} shapes Drawings, four for each piece type.
 * @property {string} settings The first lines of a position file.
 *
 * @typedef {object} Frame
 * @property {number} points
 * @property {number} pieces
 * @property {number} rows
 * @property {number} ticks
 * @property {number} shape
 * @property {number} row
 * @property {number} column
 * @property {number} next
 * @property {number[]} full
 * @property {string} board
 *
 * @typedef {[number, number, number, number, number, number, number, number,
 *   number[]?, number?, number?, string?]} PackedFrame
 */

const COLOURS = ["#38c8e8", "#f6cf45", "#a874f5", "#55d37b", "#f25c69", "#5784f7", "#fb9a3c"];
const UNKNOWN_COLOUR = "#7c849c";
const WELL_COLOUR = "#1e2440";
const MIN_HEADROOM = 2;

/** @param {string} packed Compressed JSON, in Base64. */
function inflate(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/**
 * @param {string} packed
 * @returns {Promise<Frame[]>}
 */
async function unpack(packed) {
  /** @type {PackedFrame[]} */
  const changes = await inflate(packed);
  let last = { points: 0, pieces: 0, rows: 0, ticks: 0, board: "" };
  return changes.map((change) => {
    const [points, pieces, rows, ticks, shape, row, column, next, full = [], ...splice] = change;
    const [at = 0, removed = 0, inserted = ""] = splice;
    last = {
      points: last.points + points,
      pieces: last.pieces + pieces,
      rows: last.rows + rows,
      ticks: last.ticks + ticks,
      board: last.board.slice(0, at) + inserted + last.board.slice(at + removed),
    };
    return { ...last, shape, row, column, next, full };
  });
}

/** @param {number} type */
function colourOf(type) {
  const letter = type % 26;
  return COLOURS[letter] ?? `hsl(${(letter * 137.5) % 360} 62% ${letter % 2 ? 74 : 56}%)`;
}

/**
 * Sizes a canvas for square cells of whole device pixels, within a box of CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {{ columns: number, rows: number, width: number, height: number }} box
 */
function painter(canvas, { columns, rows, width, height }) {
  const fitting = Math.min(width / columns, height / rows) * devicePixelRatio;
  // Tiny cells are drawn larger and scaled down, or rounding would waste much of the box.
  const side = Math.max(Math.floor(fitting), 4);
  const scale = Math.min(fitting / side, 1) / devicePixelRatio;
  canvas.width = columns * side;
  canvas.height = rows * side;
  canvas.style.width = `${canvas.width * scale}px`;
  canvas.style.height = `${canvas.height * scale}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const gap = side < 6 ? 0 : Math.ceil(side / 24);

  /** @type {(row: number, column: number, colour: string, isRaised?: boolean) => void} */
  return (row, column, colour, isRaised = true) => {
    const [x, y, size] = [column * side, row * side, side - gap];
    context.fillStyle = colour;
    if (side < 10) {
      context.fillRect(x, y, size, size);
      return;
    }
    context.beginPath();
    context.roundRect(x, y, size, size, side / 7);
    context.fill();
    if (isRaised) {
      context.fillStyle = "#ffffff40";
      context.fillRect(x + size / 6, y + size / 7, (size * 2) / 3, size / 9);
    }
  };
}

/**
 * @param {string} drawing
 * @returns {[number, number][]} Its rows and columns.
 */
function cellsOf(drawing) {
  return drawing
    .split("/")
    .flatMap((line, row) =>
      [...line].flatMap((mark, column) =>
        mark === "#" ? [/** @type {[number, number]} */ ([row, column])] : [],
      ),
    );
}

/**
 * The rows to draw above the board, so that every piece is whole as it appears or tops out.
 * @param {Frame[]} frames
 */
function headroomOf(frames) {
  return frames.reduce((rows, frame) => Math.max(rows, -frame.row), MIN_HEADROOM);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scenario} scenario
 * @param {Frame} frame
 * @param {number} headroom
 */
function paintBoard(canvas, scenario, frame, headroom) {
  const { width, height } = /** @type {HTMLElement} */ (
    canvas.parentElement
  ).getBoundingClientRect();
  const paint = painter(canvas, {
    columns: scenario.width,
    rows: scenario.height + headroom,
    width,
    height,
  });
  /** @type {(row: number, colour: string) => string} */
  const lit = (row, colour) => (frame.full.includes(row) ? "#fff" : colour);
  for (let row = 0; row < scenario.height; row++) {
    for (let column = 0; column < scenario.width; column++) {
      const letter = frame.board[(scenario.height - 1 - row) * scenario.width + column] ?? ".";
      if (letter === ".") {
        paint(headroom + row, column, WELL_COLOUR, false);
      } else {
        const colour = letter === "#" ? UNKNOWN_COLOUR : colourOf(letter.charCodeAt(0) - 97);
        paint(headroom + row, column, lit(row, colour));
      }
    }
  }
  for (const [down, across] of cellsOf(scenario.shapes[frame.shape] ?? "")) {
    const row = frame.row + down;
    paint(headroom + row, frame.column + across, lit(row, colourOf(frame.shape >> 2)));
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scenario} scenario
 * @param {Frame} frame
 */
function paintNext(canvas, scenario, frame) {
  const unturned = scenario.shapes.filter((_, index) => index % 4 === 0);
  const rows = Math.max(...unturned.map((drawing) => drawing.split("/").length));
  const columns = Math.max(...unturned.map((drawing) => drawing.split("/")[0].length));
  const paint = painter(canvas, { columns, rows, width: 64, height: Math.min(16 * rows, 48) });
  cellsOf(unturned[frame.next] ?? "").forEach(([row, column]) =>
    paint(row, column, colourOf(frame.next)),
  );
}

/**
 * The outline of the stack's height in each frame, as a path in a box of 100 by 100.
 * @param {Scenario} scenario
 * @param {Frame[]} frames
 */
function heightGraph({ width, height }, frames) {
  const last = Math.max(frames.length - 1, 1);
  const steps = frames.map(
    ({ board }, at) => `H${(100 * at) / last}V${100 - (100 * board.length) / width / height}`,
  );
  return `M0 100${steps.join("")}H100V100z`;
}

/**
 * A position file, as `arena ask` reads it.
 * @param {Scenario} scenario
 * @param {Frame} frame
 */
function positionText({ settings, width }, { points, shape, next, board }) {
  const rows = board.replace(/[^.]/g, "#").match(new RegExp(`.{${width}}`, "g")) ?? [];
  const keys = [settings, `points: ${points}`, `piece: ${shape >> 2}`];
  return [...keys, ...(next < 0 ? [] : [`next: ${next}`]), "", ...rows.reverse(), ""].join("\n");
}
