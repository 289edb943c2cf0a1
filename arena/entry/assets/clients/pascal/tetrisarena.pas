{ The types of Tetris Arena's contestant interface. They have the layout of those in tetris.h. }
{$mode objfpc}
unit TetrisArena;

{$packrecords c}
{$packenum 4}

interface

type
  { [row, column]. A cell of the piece is 1, the rest are 0. }
  Piece = array[0..6, 0..6] of ShortInt;

  { Only the first numPieceTypes are there. }
  PieceArray = array[0..127] of Piece;

  { [row, column], with row 0 at the top. An empty cell is -1, a filled one its piece's index. }
  Board = array[0..255, 0..255] of ShortInt;

  MoveType = (kNoMove, kMoveLeft, kMoveRight, kDrop, kRotateClockwise, kRotateCounterClockwise);

  Placement = record
    turns: SmallInt;  { 0 to 3 quarter turns, clockwise }
    column: SmallInt; { where the leftmost cell goes once the piece is turned }
  end;

  { The candidates of one piece that do not top out, by turn and then by column. Turns that look
    alike are listed once. Each feature is an array from 0 to count - 1, and describes the board
    after the move, once full rows have collapsed. The walls count as filled. }
  TetrisBatch = record
    count: LongInt;              { 0 if every placement tops out }
    stride: LongInt;             { see heights }
    placements: ^Placement;      { placements[0] can be played even if count is 0 }
    heights: PLongInt;           { heights[column * stride + i]; nil unless asked for }
    landingHeight: PSingle;      { of the piece's middle; 0 for a flat piece on the floor }
    erodedCells: PLongInt;       { rows cleared, times the piece's cells in them }
    rowTransitions: PLongInt;    { changes between filled and empty along the rows }
    columnTransitions: PLongInt; { the same up the columns, from the floor to the sky }
    holes: PLongInt;             { empty cells below the top of their column }
    wells: PLongInt;             { the depths of the empty cells between two filled ones }
    holeDepth: PLongInt;         { filled cells above a hole }
    rowsWithHoles: PLongInt;
    diversity: PLongInt;         { how many of the steps -2 to 2 occur between neighbours }
    maxHeight: PLongInt;
    aggregateHeight: PLongInt;   { the sum of the columns' heights }
    bumpiness: PLongInt;         { the sum of the differences between neighbouring heights }
    rowsCleared: PLongInt;
  end;
  PTetrisBatch = ^TetrisBatch;

{ Measures all candidates of a piece at once with vector instructions, on the clock. The board is
  the one that PlaceTetris gets, or any other that shows only settled cells. The result lasts until
  the next call. It is nil before InitTetris, for a piece type that the game does not have, and
  unless the host has called ConnectTetris. }
function MeasureTetris(constref gameBoard: Board; pieceTypeIndex: SmallInt;
  withHeights: Boolean): PTetrisBatch;

{ The host calls this. The arena exports it for a unit; a library must export it itself. }
procedure ConnectTetris(host: Pointer); cdecl;

implementation

type
  THost = record
    size: LongInt;
    measure: function(host, gameBoard: Pointer; pieceTypeIndex: SmallInt;
      withHeights: LongInt): PTetrisBatch; cdecl;
  end;

var
  connected: ^THost = nil;

procedure ConnectTetris(host: Pointer); cdecl;
begin
  connected := host;
end;

function MeasureTetris(constref gameBoard: Board; pieceTypeIndex: SmallInt;
  withHeights: Boolean): PTetrisBatch;
begin
  if connected = nil then Exit(nil);
  Result := connected^.measure(connected, @gameBoard, pieceTypeIndex, Ord(withHeights));
end;

end.
