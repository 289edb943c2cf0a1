/* Rates every way to place the piece by the board that it leaves, and plays the best.
 * Start with quality(), which follows Pierre Dellacherie's formula. Row 0 is the top. */
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "tetris.h"

/* A turned piece, cut to the smallest box that holds it. */
typedef struct {
  bool cells[7][7];
  int height, width;
  int top, left; /* where that box lies in the 7x7 one */
} Shape;

static int width, height;
static bool is_challenge = true;
static Shape shapes[128][4];

/* How good it is for the shape to lock here. Rows above `stack_top` are empty. */
static double quality(const Board board, int stack_top, const Shape *shape, int row, int column) {
  int cleared = 0, transitions = 0, holes = 0, wells = 0, well_depth[257] = {0};
  bool above[257] = {0}, covered[257] = {0}, cells[258];
  cells[0] = cells[width + 1] = true; /* the walls */
  for (int r = row < stack_top ? row : stack_top; r < height; r++) {
    for (int c = 0; c < width; c++) cells[c + 1] = board[r][c] >= 0;
    if (r >= row && r < row + shape->height)
      for (int c = 0; c < shape->width; c++) cells[column + c + 1] |= shape->cells[r - row][c];
    if (!memchr(cells + 1, false, width)) {
      cleared++;
      continue;
    }
    transitions += !cells[width] - 2; /* even an empty row has two */
    for (int c = 1; c <= width; c++) {
      transitions += (cells[c] != cells[c - 1]) + (cells[c] != above[c]);
      holes += !cells[c] && covered[c];
      well_depth[c] = !cells[c] && cells[c - 1] && cells[c + 1] ? well_depth[c] + 1 : 0;
      wells += well_depth[c];
      above[c] = cells[c];
      covered[c] |= cells[c];
    }
  }
  for (int c = 1; c <= width; c++) transitions += !above[c]; /* the floor */
  double landing_height = height - row - shape->height / 2.0;
  return cleared - landing_height - transitions - 4 * holes - wells;
}

static bool fits(const Board board, const Shape *shape, int row, int column) {
  if (row + shape->height > height) return false;
  for (int r = 0; r < shape->height; r++)
    for (int c = 0; c < shape->width; c++)
      if (shape->cells[r][c] && board[row + r][column + c] >= 0) return false;
  return true;
}

/* In the challenge a piece falls a row with each turn and shift, so it may land on its way. */
static bool is_in_reach(const Shape piece[4], int turns, int row, int column) {
  const Shape *first = &piece[0], *shape = &piece[turns];
  int start = width / 2 - 3 + first->left;
  if (start > width - first->width) start = width - first->width;
  start = (start < 0 ? 0 : start) + shape->left - first->left;
  int moves = (turns == 3 ? 1 : turns) + abs(column - start);
  return start >= 0 && start + shape->width <= width &&
         shape->top - first->top - first->height + moves <= row + 1;
}

Placement PlaceTetris(const Board board, short piece, short next_piece, long points, long time_to_go) {
  (void)next_piece, (void)points, (void)time_to_go;
  int stack_top = height;
  for (int r = height - 1; r >= 0; r--)
    for (int c = 0; c < width; c++)
      if (board[r][c] >= 0) stack_top = r;

  Placement best = {0, (width - shapes[piece][0].width) / 2}; /* this one is always legal */
  double best_quality = -INFINITY;
  for (int turns = 0; turns < 4; turns++) {
    const Shape *shape = &shapes[piece][turns];
    for (int column = 0; column + shape->width <= width; column++) {
      int row = stack_top > shape->height ? stack_top - shape->height : 0;
      if (!fits(board, shape, row, column)) continue;
      while (fits(board, shape, row + 1, column)) row++;
      if (is_challenge && !is_in_reach(shapes[piece], turns, row, column)) continue;
      double rating = quality(board, stack_top, shape, row, column);
      if (rating > best_quality) {
        best_quality = rating;
        best = (Placement){turns, column};
      }
    }
  }
  return best;
}

static bool is_filled(const Piece piece, int turns, int row, int column) {
  return turns == 0 ? piece[row][column] : is_filled(piece, turns - 1, 6 - column, row);
}

static Shape turned(const Piece piece, int turns) {
  Shape shape = {.top = 7, .left = 7};
  for (int r = 0; r < 7; r++)
    for (int c = 0; c < 7; c++)
      if (is_filled(piece, turns, r, c)) {
        if (r < shape.top) shape.top = r;
        if (c < shape.left) shape.left = c;
      }
  for (int r = 0; shape.top + r < 7; r++)
    for (int c = 0; shape.left + c < 7; c++)
      if (is_filled(piece, turns, shape.top + r, shape.left + c)) {
        shape.cells[r][c] = true;
        shape.height = r + 1;
        if (c >= shape.width) shape.width = c + 1;
      }
  return shape;
}

void InitTetris(short board_width, short board_height, short types, const Piece pieces[], long time) {
  (void)time;
  width = board_width;
  height = board_height;
  for (int piece = 0; piece < types; piece++)
    for (int turns = 0; turns < 4; turns++) shapes[piece][turns] = turned(pieces[piece], turns);
}

/* Params of your own arrive here too. Any answer but 0 refuses one. */
int ConfigureTetris(const char *key, const char *value) {
  if (strcmp(key, "arena.rules") != 0) return 1;
  is_challenge = strcmp(value, "challenge") == 0;
  return 0;
}

void TermTetris(void) {}
