{ A place-level contestant: it lets each piece fall where it lies low and covers few empty cells. }
unit Bot;

{$mode objfpc}

interface

uses
  TetrisArena;

function ConfigureTetris(key, value: PChar): LongInt;
procedure InitTetris(boardWidth, boardHeight, numPieceTypes: SmallInt;
  const gamePieces: PieceArray; timeToPlay: LongInt);
function PlaceTetris(const gameBoard: Board; activePieceTypeIndex, nextPieceTypeIndex: SmallInt;
  pointsEarned, timeToGo: LongInt): Placement;
procedure TermTetris;

implementation

uses
  Math, SysUtils;

type
  Cell = record
    row, column: Integer;
  end;

  { A turned piece, whose cells are counted from the top left of its tight bounding box. }
  Shape = record
    cells: array of Cell;
    width: Integer;
    lowest: array[0..6] of Integer; { each column's lowest row }
  end;

var
  width, height: Integer;
  gapCost: Integer = 8;
  shapes: array of array[0..3] of Shape;
  tops: array[0..255] of Integer; { each column's highest filled row, or the board's height }

function Turned(const box: Piece; turns: Integer): Shape;
var
  at, turn, before: Integer;
  one, corner: Cell;
begin
  Result := Default(Shape);
  corner.row := 6;
  corner.column := 6;
  for at := 0 to 48 do
    if box[at div 7, at mod 7] <> 0 then
    begin
      one.row := at div 7;
      one.column := at mod 7;
      for turn := 1 to turns do
      begin
        before := one.row;
        one.row := one.column;
        one.column := 6 - before;
      end;
      corner.row := Min(corner.row, one.row);
      corner.column := Min(corner.column, one.column);
      Insert(one, Result.cells, 0);
    end;
  for at := 0 to High(Result.cells) do
    with Result.cells[at] do
    begin
      Dec(row, corner.row);
      Dec(column, corner.column);
      Result.width := Max(Result.width, column + 1);
      Result.lowest[column] := Max(Result.lowest[column], row);
    end;
end;

function Cost(const falling: Shape; column: Integer): Integer;
var
  row: Integer;
  one: Cell;
begin
  row := height;
  for one in falling.cells do
    row := Min(row, tops[column + one.column] - 1 - one.row);
  if row < 0 then
    Exit(MaxInt);
  Result := 0;
  for one in falling.cells do
  begin
    Inc(Result, height - row - one.row);
    if one.row = falling.lowest[one.column] then
      Inc(Result, gapCost * (tops[column + one.column] - 1 - row - one.row));
  end;
end;

function ConfigureTetris(key, value: PChar): LongInt;
begin
  Result := Ord(not ((StrComp(key, 'gap_cost') = 0) and TryStrToInt(StrPas(value), gapCost)));
end;

procedure InitTetris(boardWidth, boardHeight, numPieceTypes: SmallInt;
  const gamePieces: PieceArray; timeToPlay: LongInt);
var
  index, turns: Integer;
begin
  width := boardWidth;
  height := boardHeight;
  SetLength(shapes, numPieceTypes);
  for index := 0 to numPieceTypes - 1 do
    for turns := 0 to 3 do
      shapes[index][turns] := Turned(gamePieces[index], turns);
end;

function PlaceTetris(const gameBoard: Board; activePieceTypeIndex, nextPieceTypeIndex: SmallInt;
  pointsEarned, timeToGo: LongInt): Placement;
var
  turns, column, found, least: Integer;
begin
  for column := 0 to width - 1 do
  begin
    tops[column] := 0;
    while (tops[column] < height) and (gameBoard[tops[column], column] < 0) do
      Inc(tops[column]);
  end;
  Result := Default(Placement);
  least := MaxInt;
  for turns := 0 to 3 do
    for column := 0 to width - shapes[activePieceTypeIndex][turns].width do
    begin
      found := Cost(shapes[activePieceTypeIndex][turns], column);
      if found < least then
      begin
        least := found;
        Result.turns := turns;
        Result.column := column;
      end;
    end;
end;

procedure TermTetris;
begin
  shapes := nil;
end;

end.
