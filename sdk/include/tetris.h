/* Tetris Arena's contestant interface, ABI version 1.
 *
 * InitTetris, Tetris and TermTetris are the prototype of MacTech's Programmer's Challenge of
 * January 2001. A contestant defines InitTetris, TermTetris, and at least one of Tetris,
 * PlaceTetris and VersusTetris. The other functions are optional.
 *
 * One game is these calls, all from one thread:
 *   ConnectTetris;  ConfigureTetris, once per param;  InitTetris;
 *   Tetris, PlaceTetris or VersusTetris, many times;  TermTetris.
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

/* The candidates of one piece that do not top out, by turn and then by column. Turns that look
 * alike are listed once. Each feature is an array with a value for each candidate, and describes the
 * board after the move, once full rows have collapsed. The walls count as filled. */
typedef struct TetrisBatch {
  int count;                    /* 0 if every placement tops out */
  int stride;                   /* see heights */
  const Placement *placements;  /* placements[0] can be played even if count is 0 */
  const int *heights;           /* heights[column * stride + i]; NULL unless asked for */
  const float *landingHeight;   /* of the piece's middle; 0 for a flat piece on the floor */
  const int *erodedCells;       /* rows cleared, times the piece's cells in them */
  const int *rowTransitions;    /* changes between filled and empty along the rows */
  const int *columnTransitions; /* the same up the columns, from the floor to the sky */
  const int *holes;             /* empty cells below the top of their column */
  const int *wells;             /* the depths of the empty cells between two filled ones */
  const int *holeDepth;         /* filled cells above a hole */
  const int *rowsWithHoles;
  const int *diversity; /* how many of the steps -2 to 2 occur between neighbouring columns */
  const int *maxHeight;
  const int *aggregateHeight; /* the sum of the columns' heights */
  const int *bumpiness;       /* the sum of the differences between neighbouring heights */
  const int *rowsCleared;
  const short *landingRow; /* of the piece's top, where it locks; NULL except from `reachable` */
} TetrisBatch;

/* What the host can do for a contestant. */
typedef struct TetrisHost {
  int size; /* of this struct, in bytes; a later host may add fields */

  /* Measures all candidates of a piece at once with vector instructions, on the clock. The board
   * is the one that PlaceTetris gets, or any other of the game's size that shows only settled cells.
   * The result lasts until the next call. Calls must not overlap.
   * Returns NULL before InitTetris, and for a piece type that the game does not have. */
  const TetrisBatch *(*measure)(const struct TetrisHost *host, const Board board,
                                short pieceTypeIndex, int withHeights);

  /* The fields from here on exist if size >= sizeof(TetrisHost). */

  /* Like measure, and after its candidates come all other places where the piece can lock, such as
   * those under overhangs. It is slower, and gives no heights. */
  const TetrisBatch *(*reachable)(const struct TetrisHost *host, const Board board,
                                  short pieceTypeIndex);

  /* Call this in PlaceTetris, with the landingRow of the placement that you then return. The
   * pilot finds a route there, on the clock. A place that it cannot reach is illegal. */
  void (*land)(const struct TetrisHost *host, short landingRow);
} TetrisHost;

/* Receives the host, off the clock. The pointer lasts until TermTetris returns. Tetris Arena calls
 * this from version 0.2.0; other hosts may not. */
void ConnectTetris(const TetrisHost *host);

/* The two-player game has its own coordinates: x counts from the left, and y from the bottom.
 * Pieces are numbered 0 to 6, in the order I, O, T, S, Z, J, L. */
typedef struct VersusField {
    unsigned long long columns[10]; /* bit y of columns[x] is set if that cell is filled */
    int combo;                      /* how many moves in a row have just cleared rows */
    int backToBack;                 /* whether the last clear was a spin or had four rows */
    int pending;                    /* rows of garbage that rise unless the move clears a row */
} VersusField;

/* A legal move. Its features are as in TetrisBatch, before any garbage rises. */
typedef struct VersusCandidate {
    short piece;
    short orientation; /* clockwise quarter turns from north */
    short x, y;        /* of the piece's centre */
    short spin;        /* 0 for none, 1 for mini, 2 for full */
    short holds;       /* whether the piece comes from holding */
    short attack;      /* rows of garbage, before any cancel your own */
    short topsOut;     /* whether the piece locks so high that it loses the game */
    float landingHeight;
    int erodedCells, rowTransitions, columnTransitions, holes, wells, holeDepth, rowsWithHoles;
    int diversity, maxHeight, aggregateHeight, bumpiness, rowsCleared;
} VersusCandidate;

typedef struct VersusView {
    VersusField own, opponent;
    short piece;
    short hold;     /* -1 if it is empty */
    short queue[5]; /* -1 past the end, where another front end shows fewer */
    short bag;      /* bit p is set if piece p can follow the queue */
    long timeToGo;  /* for this move, in milliseconds */
    int count;      /* at least 1 */
    const VersusCandidate *candidates;
} VersusView;

/* The index of the candidate to play in a turn of `versus`. The view lasts for this call. A
 * contestant without this function plays versus through PlaceTetris, and never holds. */
int VersusTetris(const VersusView *view);

/* The ABI version that the contestant was built for. Without this function it is 1. */
int TetrisAbiVersion(void);

#ifdef __cplusplus
}
#endif

#endif
