/* Rates every legal move by its attack and by the board that it leaves, and plays the best.
 * VersusView in tetris.h lists what else there is to see. */
#include <math.h>

#include "tetris.h"

/* Higher is better. */
static double quality(const VersusView *view, const VersusCandidate *after) {
  int is_safe = after->maxHeight + view->own.pending < 10;
  int is_weak = is_safe && after->rowsCleared > 0 && after->attack < 2;
  int mess = after->rowTransitions + after->columnTransitions + 7 * after->holes;
  double shape = 0.6 * (double)after->landingHeight + 0.4 * after->bumpiness;
  return 5 * after->attack - 4 * is_weak - mess - shape;
}

void InitTetris(short width, short height, short types, const Piece pieces[], long time_to_play) {
  (void)width, (void)height, (void)types, (void)pieces, (void)time_to_play;
}

int VersusTetris(const VersusView *view) {
  int best = 0;
  double best_quality = -INFINITY;
  for (int i = 0; i < view->count; i++) {
    double rating = quality(view, &view->candidates[i]);
    if (!view->candidates[i].topsOut && rating > best_quality) {
      best = i;
      best_quality = rating;
    }
  }
  return best;
}

void TermTetris(void) {}
