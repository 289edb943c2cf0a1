// A place-level contestant: it lets each piece fall where it lies low and covers few empty cells.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "tetris.h"

namespace {

struct Cell {
  int row, column;
};

// A turned piece, whose cells are counted from the top left of its tight bounding box.
struct Shape {
  std::vector<Cell> cells;
  int width = 0;

  explicit Shape(std::vector<Cell> loose) : cells(std::move(loose)) {
    Cell corner = cells.front();
    for (Cell cell : cells) {
      corner = {std::min(corner.row, cell.row), std::min(corner.column, cell.column)};
    }
    for (Cell &cell : cells) {
      cell = {cell.row - corner.row, cell.column - corner.column};
      width = std::max(width, cell.column + 1);
    }
  }
};

int width, height;
long gapCost = 8;
std::vector<std::vector<Shape>> shapes;  // by piece, then by turns

// `tops` has each column's highest filled row, or the board's height.
long cost(const Shape &shape, int column, const std::vector<int> &tops) {
  int row = height;
  std::array<int, 7> lowest;
  lowest.fill(-1);
  for (Cell cell : shape.cells) {
    row = std::min(row, tops[column + cell.column] - 1 - cell.row);
    lowest[cell.column] = std::max(lowest[cell.column], cell.row);
  }
  if (row < 0) return std::numeric_limits<long>::max();
  long sum = 0;
  for (Cell cell : shape.cells) {
    sum += height - row - cell.row;
    if (cell.row == lowest[cell.column]) {
      sum += gapCost * (tops[column + cell.column] - 1 - row - cell.row);
    }
  }
  return sum;
}

}  // namespace

int ConfigureTetris(const char *key, const char *value) {
  if (std::string(key) != "gap_cost") return 1;
  char *end;
  gapCost = std::strtol(value, &end, 10);
  return end == value || *end != '\0';
}

void InitTetris(short boardWidth, short boardHeight, short numPieceTypes, const Piece gamePieces[],
                long) {
  width = boardWidth;
  height = boardHeight;
  shapes.assign(numPieceTypes, {});
  for (int piece = 0; piece < numPieceTypes; piece++) {
    std::vector<Cell> cells;
    for (int at = 0; at < 49; at++) {
      if (gamePieces[piece][at / 7][at % 7]) cells.push_back({at / 7, at % 7});
    }
    for (int turns = 0; turns < 4; turns++) {
      shapes[piece].emplace_back(cells);
      for (Cell &cell : cells) cell = {cell.column, 6 - cell.row};
    }
  }
}

Placement PlaceTetris(const Board gameBoard, short activePieceTypeIndex, short, long, long) {
  std::vector<int> tops(width);
  for (int column = 0; column < width; column++) {
    while (tops[column] < height && gameBoard[tops[column]][column] < 0) tops[column]++;
  }
  Placement best = {0, 0};
  long least = std::numeric_limits<long>::max();
  for (short turns = 0; turns < 4; turns++) {
    const Shape &shape = shapes[activePieceTypeIndex][turns];
    for (short column = 0; column + shape.width <= width; column++) {
      if (long found = cost(shape, column, tops); found < least) {
        least = found;
        best = {turns, column};
      }
    }
  }
  return best;
}

void TermTetris() { shapes.clear(); }
