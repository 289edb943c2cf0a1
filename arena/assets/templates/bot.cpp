// Rates every way to place the piece by the board that it leaves, and plays the best.
// The arena measures those boards; TetrisBatch in tetris.h lists the features.
#include <algorithm>
#include <cmath>

#include "tetris.h"

namespace {

// How good candidate i is, by Pierre Dellacherie's formula. Higher is better.
double quality(const TetrisBatch &after, int i) {
  int transitions = after.rowTransitions[i] + after.columnTransitions[i];
  int holes = after.holes[i], wells = after.wells[i];
  return after.erodedCells[i] - transitions - 4 * holes - wells - double{after.landingHeight[i]};
}

const TetrisHost *host;

}  // namespace

void ConnectTetris(const TetrisHost *given) { host = given; }

const char *TetrisError() { return host ? nullptr : "this host has no batch features"; }

void InitTetris(short /*width*/, short /*height*/, short /*types*/, const Piece /*pieces*/[],
                long /*time_to_play*/) {}

Placement PlaceTetris(const Board board, short piece, short /*next_piece*/, long /*points*/,
                      long /*time_to_go*/) {
  const TetrisBatch &after = *host->measure(host, board, piece, 0);
  int best = 0;
  double best_quality = -INFINITY;
  for (int i = 0; i < after.count; i++) {
    double rating = quality(after, i);
    best = rating > best_quality ? i : best;
    best_quality = std::max(best_quality, rating);
  }
  return after.placements[best];
}

void TermTetris() {}
