/* A contestant in the manner of 2001: the three original functions, on any board and any pieces.
 *
 * For each new piece it plays out every way of turning, shifting and dropping it, by the rules,
 * and keeps the moves of the one that leaves the tidiest board. */
#include <limits.h>

#include "tetris.h"

enum { BOX = 7, MAX_TYPES = 128, MAX_SIDE = 256, MAX_MOVES = 2 * MAX_SIDE };

typedef struct { int cells, row[BOX * BOX], column[BOX * BOX], top, bottom, left, right; } Shape;
typedef struct { int turns, y, x; } Place; /* y and x are the top-left cell of the 7x7 box */
typedef struct { Place at; int count; MoveType moves[MAX_MOVES]; } Plan;

static int width, height, played;
static Shape shapes[MAX_TYPES][4];
static const Shape *active; /* the four turns of the active piece */
static char filled[MAX_SIDE][MAX_SIDE];
static int row_count[MAX_SIDE];
static Plan best;
static long best_cost;

static Shape turned(const Piece piece, int turns) {
  Shape shape = {.top = BOX, .left = BOX};
  for (int cell = 0; cell < BOX * BOX; cell++) {
    int row = cell / BOX, column = cell % BOX;
    if (!piece[row][column]) continue;
    for (int turn = 0; turn < turns; turn++) {
      int old_row = row;
      row = column;
      column = BOX - 1 - old_row;
    }
    shape.row[shape.cells] = row;
    shape.column[shape.cells++] = column;
    if (row < shape.top) shape.top = row;
    if (row > shape.bottom) shape.bottom = row;
    if (column < shape.left) shape.left = column;
    if (column > shape.right) shape.right = column;
  }
  return shape;
}

/* The walls and the floor are solid, and the sky is open. */
static int solid(int row, int column) {
  return column < 0 || column >= width || row >= height || (row >= 0 && filled[row][column]);
}

static int fits(Place at, int rows_down) {
  const Shape *shape = &active[at.turns];
  for (int i = 0; i < shape->cells; i++)
    if (solid(at.y + rows_down + shape->row[i], at.x + shape->column[i])) return 0;
  return 1;
}

static void draw(Place at, char value) {
  const Shape *shape = &active[at.turns];
  for (int i = 0; i < shape->cells; i++) {
    filled[at.y + shape->row[i]][at.x + shape->column[i]] = value;
    row_count[at.y + shape->row[i]] += value ? 1 : -1;
  }
}

/* Edges, holes and wells in the columns that the piece touches, as if full rows had gone. */
static long mess(Place at) {
  const Shape *shape = &active[at.turns];
  long cost = 0;
  for (int column = at.x + shape->left - 1; column <= at.x + shape->right + 1; column++) {
    if (column < 0 || column >= width) continue;
    int above = 0, covered = 0, well = 0;
    for (int row = 0; row < height; row++) {
      if (row_count[row] == width) continue;
      int here = filled[row][column], left = solid(row, column - 1), right = solid(row, column + 1);
      well = here ? 0 : well + (left && right);
      cost += (here != above) + (here ? 0 : left + right + 4 * covered + well);
      covered |= above = here;
    }
    cost += !above;
  }
  return cost;
}

/* Drops the piece from where the plan has brought it, and keeps the plan if it is the best yet. */
static void consider(const Plan *plan) {
  Place at = plan->at;
  const Shape *shape = &active[at.turns];
  while (fits(at, 1)) at.y++;
  long cost = LONG_MAX - 1;
  if (at.y + shape->top >= 0) {
    cost = -2 * mess(at) - (2 * at.y + shape->top + shape->bottom);
    draw(at, 1);
    cost += 2 * mess(at);
    draw(at, 0);
  }
  if (cost >= best_cost) return;
  best_cost = cost;
  best = *plan;
  if (at.y > plan->at.y) best.moves[best.count++] = kDrop;
  best.moves[best.count++] = kNoMove; /* the tick in which it locks */
}

/* Adds one tick to the plan. Fails if the piece is resting, or the move is blocked. */
static int extend(Plan *plan, MoveType move) {
  Place to = plan->at;
  to.x += (move == kMoveRight) - (move == kMoveLeft);
  to.turns = (to.turns + (move == kRotateClockwise) + 3 * (move == kRotateCounterClockwise)) % 4;
  if (!fits(plan->at, 1) || !fits(to, 0)) return 0;
  to.y += fits(to, 1);
  plan->at = to;
  plan->moves[plan->count++] = move;
  return 1;
}

static void consider_every_column(const Plan *start) {
  consider(start);
  for (Plan plan = *start; extend(&plan, kMoveLeft);) consider(&plan);
  for (Plan plan = *start; extend(&plan, kMoveRight);) consider(&plan);
}

/* A new piece is above the board, so every cell on the board has settled. */
static void plan_new_piece(const Board board) {
  for (int row = 0; row < height; row++) {
    row_count[row] = 0;
    for (int column = 0; column < width; column++)
      row_count[row] += filled[row][column] = board[row][column] >= 0;
  }
  Plan start = {.at = {.y = -1 - active->bottom, .x = width / 2 - BOX / 2}};
  if (start.at.x + active->left < 0) start.at.x = -active->left;
  if (start.at.x + active->right >= width) start.at.x = width - 1 - active->right;

  best_cost = LONG_MAX;
  consider_every_column(&start);
  Plan plan = start;
  for (int turns = 1; turns <= 2 && extend(&plan, kRotateClockwise); turns++)
    consider_every_column(&plan);
  if (extend(&start, kRotateCounterClockwise)) consider_every_column(&start);
}

void InitTetris(short boardWidth, short boardHeight, short numPieceTypes, const Piece gamePieces[],
                long timeToPlay) {
  (void)timeToPlay;
  width = boardWidth;
  height = boardHeight;
  played = best.count = 0;
  for (int type = 0; type < numPieceTypes; type++)
    for (int turns = 0; turns < 4; turns++) shapes[type][turns] = turned(gamePieces[type], turns);
}

MoveType Tetris(const Board gameBoard, short activePieceTypeIndex, short nextPieceTypeIndex,
                long pointsEarned, long timeToGo) {
  (void)nextPieceTypeIndex, (void)pointsEarned, (void)timeToGo;
  if (played == best.count) {
    active = shapes[activePieceTypeIndex];
    plan_new_piece(gameBoard);
    played = 0;
  }
  return best.moves[played++];
}

void TermTetris(void) {}
