/* Rates every way to place the piece by the board that it leaves, and plays the best.
 * The arena measures those boards; TetrisBatch in tetris.h lists the features. */
#include <math.h>
#include <stddef.h>

#include "tetris.h"

/* How good candidate i is, by Pierre Dellacherie's formula. Higher is better. */
static double quality(const TetrisBatch *after, int i) {
  int transitions = after->rowTransitions[i] + after->columnTransitions[i];
  int holes = after->holes[i], wells = after->wells[i];
  return after->erodedCells[i] - transitions - 4 * holes - wells - (double)after->landingHeight[i];
}

static const TetrisHost *host;

void ConnectTetris(const TetrisHost *given) { host = given; }

const char *TetrisError(void) { return host ? NULL : "this host has no batch features"; }

void InitTetris(short width, short height, short types, const Piece pieces[], long time_to_play) {
  (void)width, (void)height, (void)types, (void)pieces, (void)time_to_play;
}

Placement PlaceTetris(const Board board, short piece, short next_piece, long points, long time_to_go) {
  (void)next_piece, (void)points, (void)time_to_go;
  const TetrisBatch *after = host->measure(host, board, piece, 0);
  int best = 0;
  double best_quality = -INFINITY;
  for (int i = 0; i < after->count; i++) {
    double rating = quality(after, i);
    best = rating > best_quality ? i : best;
    best_quality = rating > best_quality ? rating : best_quality;
  }
  return after->placements[best];
}

void TermTetris(void) {}
