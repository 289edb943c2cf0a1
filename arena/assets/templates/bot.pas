{ Rates every way to place the piece by the board that it leaves, and plays the best.
  The arena measures those boards; TetrisBatch in tetrisarena.pas lists the features. }
unit Bot;

{$mode objfpc}

interface

uses TetrisArena;

procedure InitTetris(boardWidth, boardHeight, numPieceTypes: SmallInt;
  const gamePieces: PieceArray; timeToPlay: LongInt);
function PlaceTetris(const gameBoard: Board; activePieceTypeIndex, nextPieceTypeIndex: SmallInt;
  pointsEarned, timeToGo: LongInt): Placement;
procedure TermTetris;

implementation

{ How good candidate i is, by Pierre Dellacherie's formula. Higher is better. }
function Quality(const after: TetrisBatch; i: Integer): Double; inline;
begin
  with after do
    Result := erodedCells[i] - rowTransitions[i] - columnTransitions[i] - 4 * holes[i] - wells[i]
      - landingHeight[i];
end;

procedure InitTetris(boardWidth, boardHeight, numPieceTypes: SmallInt;
  const gamePieces: PieceArray; timeToPlay: LongInt);
begin
end;

function PlaceTetris(const gameBoard: Board; activePieceTypeIndex, nextPieceTypeIndex: SmallInt;
  pointsEarned, timeToGo: LongInt): Placement;
var
  after: PTetrisBatch;
  i: Integer;
  rating, best: Double;
begin
  after := MeasureTetris(gameBoard, activePieceTypeIndex, False);
  Result := after^.placements[0];
  best := -1e300;
  for i := 0 to after^.count - 1 do begin
    rating := Quality(after^, i);
    if rating > best then begin
      best := rating;
      Result := after^.placements[i];
    end;
  end;
end;

procedure TermTetris;
begin
end;

end.
