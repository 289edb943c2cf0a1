/* Tetris Arena's contestant interface, ABI version 1.
 *
 * InitTetris, Tetris and TermTetris are the prototype of MacTech's Programmer's Challenge of
 * January 2001. A contestant defines InitTetris, TermTetris, and Tetris or PlaceTetris or both.
 * The other functions are optional.
 *
 * One game is these calls, all from one thread:
 *   ConfigureTetris, once a param;  InitTetris;  Tetris or PlaceTetris, many times;  TermTetris.
 *
 * The arrays hold signed chars: compile with -fsigned-char where char is unsigned. */
#ifndef TETRIS_H
#define TETRIS_H

#ifdef __cplusplus
extern "C" {
#endif

/* [row][column]. A cell of the piece is 1, the rest are 0. */
typedef char Piece[7][7];

/* [row][column], with row 0 at the top. An empty cell is -1, a filled one its piece's index. */
typedef char Board[256][256];

typedef enum {
  kNoMove = 0,
  kMoveLeft,
  kMoveRight,
  kDrop,
  kRotateClockwise,
  kRotateCounterClockwise
} MoveType;

typedef struct {
  short turns;  /* 0 to 3 quarter turns, clockwise */
  short column; /* where the leftmost cell goes once the piece is turned */
} Placement;

/* Starts a game, on the clock. Times are in milliseconds. gamePieces lasts until TermTetris. */
void InitTetris(short boardWidth, short boardHeight, short numPieceTypes,
                const Piece gamePieces[], long timeToPlay);

/* The move for one tick of the challenge. The board shows the active piece too. */
MoveType Tetris(const Board gameBoard, short activePieceTypeIndex, short nextPieceTypeIndex,
                long pointsEarned, long timeToGo);

/* Ends a game, off the clock. */
void TermTetris(void);

/* Where the active piece should go, under any rules. The board shows only what has settled.
 * nextPieceTypeIndex is -1 where the rules hide it. */
Placement PlaceTetris(const Board gameBoard, short activePieceTypeIndex, short nextPieceTypeIndex,
                      long pointsEarned, long timeToGo);

/* Takes one param, off the clock. Return 0 to accept it. Keys that start with "arena." are the
 * host's, and their answer is ignored: "arena.rules" comes first, with the rule set's name. */
int ConfigureTetris(const char *key, const char *value);

/* NULL, or a message. The host asks after a refused param, after InitTetris and TermTetris, and
 * after an answer that is out of range. During a game, a message ends it as `crashed`. */
const char *TetrisError(void);

/* What the contestant thinks of a placement: higher is better, NaN is no opinion. The board is
 * as for PlaceTetris. `arena watch` shows these ratings; a scored game never asks. */
double RateTetris(const Board gameBoard, short activePieceTypeIndex, short nextPieceTypeIndex,
                  Placement placement);

/* The ABI version that the contestant was built for. Without this function it is 1. */
int TetrisAbiVersion(void);

#ifdef __cplusplus
}
#endif

#endif
