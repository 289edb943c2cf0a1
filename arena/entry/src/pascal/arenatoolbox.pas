{ Stand-ins for the parts of the classic Mac Toolbox that a contest entry may use: types, memory,
  timing, bits and random numbers. }
{$mode objfpc}{$inline on}{$Q-}{$R-}
unit ArenaToolbox;

interface

type
  SignedByte = ShortInt;
  SInt8 = ShortInt;
  SInt16 = SmallInt;
  SInt32 = LongInt;
  SInt64 = Int64;
  OSErr = SmallInt;
  OSStatus = LongInt;
  Fixed = LongInt;
  Size = LongInt;
  { Untyped, because Mac compilers were lenient about assigning it to other pointers. }
  Ptr = Pointer;
  Handle = ^Ptr;
  Str255 = string[255];
  Point = record
    v, h: SmallInt;
  end;
  Rect = record
    top, left, bottom, right: SmallInt;
  end;
  UnsignedWide = record
    lo, hi: LongWord;
  end;

const
  noErr = 0;
  paramErr = -50;
  memFullErr = -108;

var
  randSeed: LongInt = 1;

function MemError: OSErr;
function NewPtr(bytes: Size): Ptr;
function NewPtrClear(bytes: Size): Ptr;
function GetPtrSize(block: Ptr): Size;
procedure DisposePtr(block: Ptr);
procedure DisposPtr(block: Ptr);
function NewHandle(bytes: Size): Handle;
function NewHandleClear(bytes: Size): Handle;
function GetHandleSize(block: Handle): Size;
procedure SetHandleSize(block: Handle; bytes: Size);
procedure DisposeHandle(block: Handle);
procedure DisposHandle(block: Handle);
procedure HLock(block: Handle);
procedure HUnlock(block: Handle);
procedure MoveHHi(block: Handle);
procedure BlockMove(source, destination: Ptr; bytes: Size);
procedure BlockMoveData(source, destination: Ptr; bytes: Size);
procedure BlockZero(destination: Ptr; bytes: Size);

{ Sixtieths of a second. }
function TickCount: LongInt;
procedure Microseconds(out time: UnsignedWide);

{ From -32767 to 32767, by the Park-Miller generator. }
function Random: SmallInt; overload;
function Random(limit: LongInt): LongInt; overload;

function BitAnd(a, b: LongInt): LongInt; inline;
function BitOr(a, b: LongInt): LongInt; inline;
function BitXor(a, b: LongInt): LongInt; inline;
function BitNot(a: LongInt): LongInt; inline;
{ To the left for a positive count. }
function BitShift(a: LongInt; count: SmallInt): LongInt; inline;

procedure DebugStr(const text: Str255);
procedure SysBeep(ticks: SmallInt);

implementation

uses
  BaseUnix, Unix;

const
  { Each block has its size in front of it. }
  HeaderBytes = 16;

var
  lastError: OSErr = noErr;
  start: Int64 = 0;

function MemError: OSErr;
begin
  Result := lastError;
end;

function NewPtr(bytes: Size): Ptr;
var
  before: Boolean;
begin
  Result := nil;
  before := ReturnNilIfGrowHeapFails;
  ReturnNilIfGrowHeapFails := True;
  if bytes >= 0 then Result := GetMem(PtrUInt(bytes) + HeaderBytes);
  ReturnNilIfGrowHeapFails := before;
  lastError := memFullErr;
  if Result = nil then Exit;
  lastError := noErr;
  PLongInt(Result)^ := bytes;
  Inc(Result, HeaderBytes);
end;

function NewPtrClear(bytes: Size): Ptr;
begin
  Result := NewPtr(bytes);
  if Result <> nil then BlockZero(Result, bytes);
end;

function GetPtrSize(block: Ptr): Size;
begin
  Result := PLongInt(block - HeaderBytes)^;
end;

procedure DisposePtr(block: Ptr);
begin
  if block <> nil then FreeMem(block - HeaderBytes);
end;

procedure DisposPtr(block: Ptr);
begin
  DisposePtr(block);
end;

function HandleOf(block: Ptr): Handle;
begin
  Result := nil;
  if block = nil then Exit;
  New(Result);
  Result^ := block;
end;

function NewHandle(bytes: Size): Handle;
begin
  Result := HandleOf(NewPtr(bytes));
end;

function NewHandleClear(bytes: Size): Handle;
begin
  Result := HandleOf(NewPtrClear(bytes));
end;

function GetHandleSize(block: Handle): Size;
begin
  Result := GetPtrSize(block^);
end;

procedure SetHandleSize(block: Handle; bytes: Size);
var
  moved: Ptr;
begin
  moved := NewPtr(bytes);
  if moved = nil then Exit;
  if bytes > GetHandleSize(block) then bytes := GetHandleSize(block);
  BlockMove(block^, moved, bytes);
  DisposePtr(block^);
  block^ := moved;
end;

procedure DisposeHandle(block: Handle);
begin
  if block = nil then Exit;
  DisposePtr(block^);
  Dispose(block);
end;

procedure DisposHandle(block: Handle);
begin
  DisposeHandle(block);
end;

{ Blocks move only in SetHandleSize, so there is nothing to lock. }
procedure HLock(block: Handle);
begin
end;

procedure HUnlock(block: Handle);
begin
end;

procedure MoveHHi(block: Handle);
begin
end;

procedure BlockMove(source, destination: Ptr; bytes: Size);
begin
  Move(source^, destination^, bytes);
end;

procedure BlockMoveData(source, destination: Ptr; bytes: Size);
begin
  Move(source^, destination^, bytes);
end;

procedure BlockZero(destination: Ptr; bytes: Size);
begin
  FillChar(destination^, bytes, 0);
end;

{ Microseconds, counted from a second before the first call. }
function Elapsed: Int64;
var
  now: TTimeVal;
begin
  FpGetTimeOfDay(@now, nil);
  Result := Int64(now.tv_sec) * 1000000 + now.tv_usec;
  if start = 0 then start := Result - 1000000;
  Dec(Result, start);
end;

function TickCount: LongInt;
begin
  Result := Elapsed * 60 div 1000000;
end;

procedure Microseconds(out time: UnsignedWide);
var
  now: Int64;
begin
  now := Elapsed;
  time.lo := LongWord(now);
  time.hi := LongWord(now shr 32);
end;

function Random: SmallInt;
begin
  randSeed := Int64(LongWord(randSeed)) * 16807 mod 2147483647;
  Result := SmallInt(randSeed);
  if Result = -32768 then Result := 0;
end;

function Random(limit: LongInt): LongInt;
begin
  Result := System.Random(limit);
end;

function BitAnd(a, b: LongInt): LongInt;
begin
  Result := a and b;
end;

function BitOr(a, b: LongInt): LongInt;
begin
  Result := a or b;
end;

function BitXor(a, b: LongInt): LongInt;
begin
  Result := a xor b;
end;

function BitNot(a: LongInt): LongInt;
begin
  Result := not a;
end;

function BitShift(a: LongInt; count: SmallInt): LongInt;
begin
  if count >= 0 then Result := LongInt(LongWord(a) shl count)
  else Result := LongInt(LongWord(a) shr -count);
end;

procedure DebugStr(const text: Str255);
begin
  WriteLn(StdErr, text);
end;

procedure SysBeep(ticks: SmallInt);
begin
end;

end.
