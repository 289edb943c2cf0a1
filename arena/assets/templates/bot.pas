{ Rates every way to place the piece by the board that it leaves, and plays the best.
  Start with Quality, which follows Pierre Dellacherie's formula. Row 0 is the top. }
unit Bot;

{$mode objfpc}

interface

uses TetrisArena;

function ConfigureTetris(key, value: PChar): LongInt;
procedure InitTetris(boardWidth, boardHeight, numPieceTypes: SmallInt;
  const gamePieces: PieceArray; timeToPlay: LongInt);
function PlaceTetris(const gameBoard: Board; activePieceTypeIndex, nextPieceTypeIndex: SmallInt;
  pointsEarned, timeToGo: LongInt): Placement;
procedure TermTetris;

implementation

uses Math;

type
  { A turned piece, cut to the smallest box that holds it. }
  TShape = record
    cells: array[0..6, 0..6] of Boolean;
    height, width: Integer;
    top, left: Integer; { where that box lies in the 7x7 one }
  end;
  TRow = array[-1..256] of Boolean;
  TCounts = array[0..255] of Integer;

var
  width, height: Integer;
  isChallenge: Boolean = True;
  shapes: array[0..127, 0..3] of TShape;

{ How good it is for the shape to lock here. Rows above stackTop are empty. }
function Quality(const gameBoard: Board; stackTop: Integer; const shape: TShape;
  row, column: Integer): Double;
var
  cleared: Integer = 0;
  transitions: Integer = 0;
  holes: Integer = 0;
  wells: Integer = 0;
  r, c: Integer;
  cells, above, covered: TRow;
  wellDepth: TCounts;
begin
  above := Default(TRow);
  covered := Default(TRow);
  wellDepth := Default(TCounts);
  cells[-1] := True; { the walls }
  cells[width] := True;
  for r := Min(row, stackTop) to height - 1 do begin
    for c := 0 to width - 1 do cells[c] := gameBoard[r, c] >= 0;
    if InRange(r - row, 0, shape.height - 1) then
      for c := 0 to shape.width - 1 do
        if shape.cells[r - row, c] then cells[column + c] := True;
    if IndexByte(cells[0], width, Ord(False)) < 0 then begin
      Inc(cleared);
      Continue;
    end;
    Inc(transitions, Ord(not cells[width - 1]) - 2); { even an empty row has two }
    for c := 0 to width - 1 do begin
      Inc(transitions, Ord(cells[c] <> cells[c - 1]) + Ord(cells[c] <> above[c]));
      Inc(holes, Ord(not cells[c] and covered[c]));
      wellDepth[c] := IfThen(not cells[c] and cells[c - 1] and cells[c + 1], wellDepth[c] + 1, 0);
      Inc(wells, wellDepth[c]);
      above[c] := cells[c];
      covered[c] := covered[c] or cells[c];
    end;
  end;
  for c := 0 to width - 1 do Inc(transitions, Ord(not above[c])); { the floor }
  Result := cleared - (height - row - shape.height / 2) - transitions - 4 * holes - wells;
end;

function Fits(const gameBoard: Board; const shape: TShape; row, column: Integer): Boolean;
var r, c: Integer;
begin
  if row + shape.height > height then Exit(False);
  for r := 0 to shape.height - 1 do
    for c := 0 to shape.width - 1 do
      if shape.cells[r, c] and (gameBoard[row + r, column + c] >= 0) then Exit(False);
  Result := True;
end;

{ In the challenge a piece falls a row with each turn and shift, so it may land on its way. }
function IsInReach(const first, shape: TShape; turns, row, column: Integer): Boolean;
var start, moves: Integer;
begin
  start := EnsureRange(width div 2 - 3 + first.left, 0, width - first.width)
    + shape.left - first.left;
  moves := IfThen(turns = 3, 1, turns) + Abs(column - start);
  Result := InRange(start, 0, width - shape.width)
    and (shape.top - first.top - first.height + moves <= row + 1);
end;

function PlaceTetris(const gameBoard: Board; activePieceTypeIndex, nextPieceTypeIndex: SmallInt;
  pointsEarned, timeToGo: LongInt): Placement;
var
  stackTop, turns, row, column: Integer;
  first, shape: TShape;
  rating, best: Double;
begin
  stackTop := height;
  for row := height - 1 downto 0 do
    for column := 0 to width - 1 do
      if gameBoard[row, column] >= 0 then stackTop := row;

  first := shapes[activePieceTypeIndex, 0];
  Result.turns := 0; { this one is always legal }
  Result.column := (width - first.width) div 2;
  best := NegInfinity;
  for turns := 0 to 3 do begin
    shape := shapes[activePieceTypeIndex, turns];
    for column := 0 to width - shape.width do begin
      row := Max(stackTop - shape.height, 0);
      if not Fits(gameBoard, shape, row, column) then Continue;
      while Fits(gameBoard, shape, row + 1, column) do Inc(row);
      if isChallenge and not IsInReach(first, shape, turns, row, column) then Continue;
      rating := Quality(gameBoard, stackTop, shape, row, column);
      if rating > best then begin
        best := rating;
        Result.turns := turns;
        Result.column := column;
      end;
    end;
  end;
end;

function IsFilled(const cells: Piece; turns, row, column: Integer): Boolean;
begin
  if turns = 0 then Result := cells[row, column] <> 0
  else Result := IsFilled(cells, turns - 1, 6 - column, row);
end;

function Turned(const cells: Piece; turns: Integer): TShape;
var r, c: Integer;
begin
  Result := Default(TShape);
  Result.top := 7;
  Result.left := 7;
  for r := 0 to 6 do
    for c := 0 to 6 do
      if IsFilled(cells, turns, r, c) then begin
        Result.top := Min(Result.top, r);
        Result.left := Min(Result.left, c);
      end;
  for r := 0 to 6 - Result.top do
    for c := 0 to 6 - Result.left do
      if IsFilled(cells, turns, Result.top + r, Result.left + c) then begin
        Result.cells[r, c] := True;
        Result.height := r + 1;
        Result.width := Max(Result.width, c + 1);
      end;
end;

procedure InitTetris(boardWidth, boardHeight, numPieceTypes: SmallInt;
  const gamePieces: PieceArray; timeToPlay: LongInt);
var index, turns: Integer;
begin
  width := boardWidth;
  height := boardHeight;
  for index := 0 to numPieceTypes - 1 do
    for turns := 0 to 3 do shapes[index, turns] := Turned(gamePieces[index], turns);
end;

{ Params of your own arrive here too. Any answer but 0 refuses one. }
function ConfigureTetris(key, value: PChar): LongInt;
begin
  if StrPas(key) <> 'arena.rules' then Exit(1);
  isChallenge := StrPas(value) = 'challenge';
  Result := 0;
end;

procedure TermTetris;
begin
end;

end.
