{ Exports a contestant's unit as the functions of tetris.h. An exception becomes TetrisError's
  message. The macros in capitals are defined ahead of this text, from the unit's interface. }
{$mode objfpc}{$H+}{$packrecords c}
library ArenaWrapper;

uses
  SysUtils, TetrisArena, ENTRY_UNIT;

type
  { Named here, where no argument of ours can hide one of the unit's types. }
  {$ifdef PIECES_OF} ArenaPieces = array[0..127] of PIECES_OF; {$endif}
  {$ifdef PIECES_TYPE} ArenaPieces = PIECES_TYPE; {$endif}
  {$ifdef HAS_TETRIS} ArenaTickBoard = TICK_BOARD_TYPE; {$endif}
  {$ifdef HAS_PLACETETRIS} ArenaPlaceBoard = PLACE_BOARD_TYPE; {$endif}
  {$ifdef HAS_RATETETRIS}
  ArenaRateBoard = RATE_BOARD_TYPE;
  ArenaRatePlacement = RATE_PLACEMENT_TYPE;
  {$endif}

  ArenaPlacement = record
    turns, column: SmallInt;
  end;

var
  ArenaFailure: AnsiString = '';

procedure ArenaNoteException;
begin
  ArenaFailure := ExceptObject.ClassName;
  if ExceptObject is Exception then
    ArenaFailure := ArenaFailure + ': ' + Exception(ExceptObject).Message;
end;

{ Where a value of the unit's type lies: at the array, or at the pointer if the type is one. }
function ArenaArgument(var cells: Pointer; size: SizeInt): Pointer; inline;
begin
  if size = SizeOf(Pointer) then Result := @cells else Result := cells;
end;

{$ifdef HAS_INITTETRIS}
procedure ArenaInit(width, height, types: SmallInt; pieces: Pointer; time: PtrInt); cdecl;
begin
  try
    {$ifdef PIECES_OF}
    ENTRY_UNIT.InitTetris(width, height, types, Slice(ArenaPieces(pieces^), types), time);
    {$else}
    ENTRY_UNIT.InitTetris(width, height, types,
      ArenaPieces(ArenaArgument(pieces, SizeOf(ArenaPieces))^), time);
    {$endif}
  except
    ArenaNoteException;
  end;
end;
exports ArenaInit name 'InitTetris';
{$endif}

{$ifdef HAS_TERMTETRIS}
procedure ArenaTerm; cdecl;
begin
  try
    ENTRY_UNIT.TermTetris;
  except
    ArenaNoteException;
  end;
  Flush(Output);
end;
exports ArenaTerm name 'TermTetris';
{$endif}

{$ifdef HAS_TETRIS}
{$if (SizeOf(ArenaTickBoard) <> 65536) and (SizeOf(ArenaTickBoard) <> SizeOf(Pointer))}
  {$fatal The board of Tetris must be 256 by 256 cells of one byte each}
{$endif}
function ArenaTick(cells: Pointer; active, next: SmallInt; points, time: PtrInt): LongInt; cdecl;
begin
  try
    Result := Ord(ENTRY_UNIT.Tetris(
      ArenaTickBoard(ArenaArgument(cells, SizeOf(ArenaTickBoard))^), active, next, points, time));
  except
    ArenaNoteException;
    Result := -1;
  end;
end;
exports ArenaTick name 'Tetris';
{$endif}

{$ifdef HAS_PLACETETRIS}
{$if (SizeOf(ArenaPlaceBoard) <> 65536) and (SizeOf(ArenaPlaceBoard) <> SizeOf(Pointer))}
  {$fatal The board of PlaceTetris must be 256 by 256 cells of one byte each}
{$endif}
function ArenaPlace(cells: Pointer; active, next: SmallInt; points, time: PtrInt): ArenaPlacement;
  cdecl;
var
  answer: ArenaPlacement;
begin
  try
    with ENTRY_UNIT.PlaceTetris(ArenaPlaceBoard(ArenaArgument(cells, SizeOf(ArenaPlaceBoard))^),
      active, next, points, time) do
    begin
      answer.turns := turns;
      answer.column := column;
    end;
  except
    ArenaNoteException;
    answer.turns := -1;
    answer.column := -1;
  end;
  Result := answer;
end;
exports ArenaPlace name 'PlaceTetris';
{$endif}

{$ifdef HAS_RATETETRIS}
function ArenaRate(cells: Pointer; active, next: SmallInt; asked: ArenaPlacement): Double; cdecl;
var
  own: ArenaRatePlacement;
begin
  own.turns := asked.turns;
  own.column := asked.column;
  Result := ENTRY_UNIT.RateTetris(
    ArenaRateBoard(ArenaArgument(cells, SizeOf(ArenaRateBoard))^), active, next, own);
end;
exports ArenaRate name 'RateTetris';
{$endif}

{$ifdef HAS_CONFIGURETETRIS}
function ArenaConfigure(key, value: PChar): LongInt; cdecl;
begin
  try
    Result := ENTRY_UNIT.ConfigureTetris(key, value);
  except
    if StrLComp(key, 'arena.', 6) <> 0 then ArenaNoteException;
    Result := 1;
  end;
end;
exports ArenaConfigure name 'ConfigureTetris';
{$endif}

function ArenaError: PChar; cdecl;
begin
  Result := nil;
  {$ifdef HAS_TETRISERROR}
  Result := ENTRY_UNIT.TetrisError();
  {$endif}
  if ArenaFailure <> '' then Result := PChar(ArenaFailure);
end;
exports ArenaError name 'TetrisError';

procedure ArenaConnect(host: Pointer); cdecl;
begin
  TetrisArena.ConnectTetris(host);
end;
exports ArenaConnect name 'ConnectTetris';

begin
end.
