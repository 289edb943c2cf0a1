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

implementation

end.
