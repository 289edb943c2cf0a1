// Rates every way to place the piece by the board that it leaves, and plays the best.
// Start with quality(), which follows Pierre Dellacherie's formula. Row 0 is the top.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "tetris.h"

namespace {

struct Cell {
  int row, column;
};

// A turned piece. Its cells count from the corner of the smallest box that holds it.
struct Shape {
  std::vector<Cell> cells;
  int height = 0, width = 0;
  Cell corner{7, 7};  // where that box lies in the 7x7 one
};

int width, height;
bool is_challenge = true;
std::vector<std::array<Shape, 4>> shapes;

// How good it is for the shape to lock here. Rows above `stack_top` are empty.
double quality(const Board board, int stack_top, const Shape &shape, Cell at) {
  int cleared = 0, transitions = 0, holes = 0, wells = 0, well_depth[257]{};
  bool above[257]{}, covered[257]{}, cells[258];
  cells[0] = cells[width + 1] = true;  // the walls
  for (int r = std::min(at.row, stack_top); r < height; r++) {
    for (int c = 0; c < width; c++) cells[c + 1] = board[r][c] >= 0;
    for (Cell cell : shape.cells)
      if (at.row + cell.row == r) cells[at.column + cell.column + 1] = true;
    if (std::count(cells + 1, cells + 1 + width, true) == width) {
      cleared++;
      continue;
    }
    transitions += !cells[width] - 2;  // even an empty row has two
    for (int c = 1; c <= width; c++) {
      transitions += (cells[c] != cells[c - 1]) + (cells[c] != above[c]);
      holes += !cells[c] && covered[c];
      well_depth[c] = !cells[c] && cells[c - 1] && cells[c + 1] ? well_depth[c] + 1 : 0;
      wells += well_depth[c];
      above[c] = cells[c];
      covered[c] |= cells[c];
    }
  }
  transitions += std::count(above + 1, above + 1 + width, false);  // the floor
  double landing_height = height - at.row - shape.height / 2.0;
  return cleared - landing_height - transitions - 4 * holes - wells;
}

bool fits(const Board board, const Shape &shape, Cell at) {
  auto is_empty = [&](Cell cell) { return board[at.row + cell.row][at.column + cell.column] < 0; };
  return at.row + shape.height <= height &&
         std::all_of(shape.cells.begin(), shape.cells.end(), is_empty);
}

// In the challenge a piece falls a row with each turn and shift, so it may land on its way.
bool is_in_reach(const std::array<Shape, 4> &piece, int turns, Cell at) {
  const Shape &first = piece[0], &shape = piece[turns];
  int start = std::clamp(width / 2 - 3 + first.corner.column, 0, width - first.width) +
              shape.corner.column - first.corner.column;
  int moves = (turns == 3 ? 1 : turns) + std::abs(at.column - start);
  return start >= 0 && start + shape.width <= width &&
         shape.corner.row - first.corner.row - first.height + moves <= at.row + 1;
}

Shape turned(const Piece piece, int turns) {
  Shape shape;
  for (int r = 0; r < 7; r++)
    for (int c = 0; c < 7; c++) {
      if (!piece[r][c]) continue;
      Cell cell{r, c};
      for (int turn = 0; turn < turns; turn++) cell = {cell.column, 6 - cell.row};
      shape.cells.push_back(cell);
      shape.corner.row = std::min(shape.corner.row, cell.row);
      shape.corner.column = std::min(shape.corner.column, cell.column);
    }
  for (Cell &cell : shape.cells) {
    cell = {cell.row - shape.corner.row, cell.column - shape.corner.column};
    shape.height = std::max(shape.height, cell.row + 1);
    shape.width = std::max(shape.width, cell.column + 1);
  }
  return shape;
}

}  // namespace

Placement PlaceTetris(const Board board, short piece, short /*next_piece*/, long /*points*/,
                      long /*time_to_go*/) {
  auto is_empty = [](char cell) { return cell < 0; };
  int stack_top = 0;
  while (stack_top < height && std::all_of(board[stack_top], board[stack_top] + width, is_empty))
    stack_top++;

  Placement best{0, short((width - shapes[piece][0].width) / 2)};  // this one is always legal
  double best_quality = -INFINITY;
  for (short turns = 0; turns < 4; turns++) {
    const Shape &shape = shapes[piece][turns];
    for (short column = 0; column + shape.width <= width; column++) {
      Cell at{std::max(stack_top - shape.height, 0), column};
      if (!fits(board, shape, at)) continue;
      while (fits(board, shape, {at.row + 1, column})) at.row++;
      if (is_challenge && !is_in_reach(shapes[piece], turns, at)) continue;
      if (double rating = quality(board, stack_top, shape, at); rating > best_quality) {
        best_quality = rating;
        best = {turns, column};
      }
    }
  }
  return best;
}

void InitTetris(short board_width, short board_height, short types, const Piece pieces[],
                long /*time_to_play*/) {
  width = board_width;
  height = board_height;
  shapes.resize(types);
  for (int piece = 0; piece < types; piece++)
    for (int turns = 0; turns < 4; turns++) shapes[piece][turns] = turned(pieces[piece], turns);
}

// Params of your own arrive here too. Any answer but 0 refuses one.
int ConfigureTetris(const char *key, const char *value) {
  if (std::string_view(key) != "arena.rules") return 1;
  is_challenge = std::string_view(value) == "challenge";
  return 0;
}

void TermTetris() {}
