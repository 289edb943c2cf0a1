/* Stand-ins for the parts of the classic Mac Toolbox that a contest entry may use: types, memory,
 * timing and random numbers. It compiles as C89, C++98 and everything since.
 *
 * It uses builtins, because <stdlib.h> and <string.h> would take names such as `index` and
 * `random`, which were free on the Mac. */
#ifndef ARENA_TOOLBOX_H
#define ARENA_TOOLBOX_H

#include <stddef.h>
#include <stdint.h>
#include <sys/time.h>
#if !defined(__cplusplus) && !defined(true)
#define true 1
#define false 0
#endif

/* Weak, so that all files of an entry share one copy of each variable. */
#define ARENA_SHARED __attribute__((weak, visibility("hidden")))
#define ARENA_CALL static __inline__ __attribute__((unused))

#define pascal
#ifndef nil
#define nil 0
#endif
#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif

typedef uint8_t UInt8, Byte, Boolean;
typedef int8_t SInt8, SignedByte;
typedef uint16_t UInt16;
typedef int16_t SInt16, OSErr;
typedef uint32_t UInt32, OSType;
typedef int32_t SInt32, OSStatus, Fixed;
typedef uint64_t UInt64;
typedef int64_t SInt64;
typedef float Float32;
typedef double Float64;
typedef long Size;
typedef char *Ptr;
typedef Ptr *Handle;
typedef unsigned char Str255[256], Str63[64], Str31[32], *StringPtr;
typedef const unsigned char *ConstStr255Param;
typedef struct Point { short v, h; } Point;
typedef struct Rect { short top, left, bottom, right; } Rect;

/* The halves are in this machine's order, so that a cast to a 64-bit integer still works. */
typedef struct __attribute__((may_alias)) UnsignedWide { UInt32 lo, hi; } UnsignedWide;
typedef struct __attribute__((may_alias)) wide { UInt32 lo; SInt32 hi; } wide;

enum { noErr = 0, paramErr = -50, memFullErr = -108 };

/* Memory. Each block has its size in front of it. */

#define ARENA_HEADER_BYTES 16
ARENA_SHARED OSErr arenaMemError = 0;

ARENA_CALL OSErr MemError(void) { return arenaMemError; }

ARENA_CALL Ptr arenaBlock(void *allocated, Size size) {
  arenaMemError = allocated ? noErr : memFullErr;
  if (!allocated) return 0;
  __builtin_memcpy(allocated, &size, sizeof size);
  return (Ptr)allocated + ARENA_HEADER_BYTES;
}

ARENA_CALL Ptr NewPtr(Size size) {
  return arenaBlock(size < 0 ? 0 : __builtin_malloc((size_t)size + ARENA_HEADER_BYTES), size);
}

ARENA_CALL Ptr NewPtrClear(Size size) {
  return arenaBlock(size < 0 ? 0 : __builtin_calloc(1, (size_t)size + ARENA_HEADER_BYTES), size);
}

ARENA_CALL Size GetPtrSize(const void *block) {
  Size size = 0;
  if (block) __builtin_memcpy(&size, (const char *)block - ARENA_HEADER_BYTES, sizeof size);
  return size;
}

ARENA_CALL void DisposePtr(void *block) {
  if (block) __builtin_free((Ptr)block - ARENA_HEADER_BYTES);
}

ARENA_CALL Handle arenaHandle(Ptr block) {
  Handle handle = block ? (Handle)__builtin_malloc(sizeof(Ptr)) : 0;
  if (handle) *handle = block;
  return handle;
}

ARENA_CALL Handle NewHandle(Size size) { return arenaHandle(NewPtr(size)); }
ARENA_CALL Handle NewHandleClear(Size size) { return arenaHandle(NewPtrClear(size)); }
ARENA_CALL Size GetHandleSize(Handle handle) { return handle ? GetPtrSize(*handle) : 0; }

ARENA_CALL Handle TempNewHandle(Size size, OSErr *error) {
  Handle handle = NewHandle(size);
  *error = MemError();
  return handle;
}

ARENA_CALL void SetHandleSize(Handle handle, Size size) {
  Ptr old = *handle - ARENA_HEADER_BYTES;
  void *moved = size < 0 ? 0 : __builtin_realloc(old, (size_t)size + ARENA_HEADER_BYTES);
  Ptr block = arenaBlock(moved, size);
  if (block) *handle = block;
}

ARENA_CALL void DisposeHandle(Handle handle) {
  if (handle) DisposePtr(*handle);
  __builtin_free(handle);
}

#define DisposPtr DisposePtr
#define DisposHandle DisposeHandle

/* Blocks move only in SetHandleSize, so there is nothing to lock. */
ARENA_CALL void HLock(Handle handle) { (void)handle; }
ARENA_CALL void HLockHi(Handle handle) { (void)handle; }
ARENA_CALL void HUnlock(Handle handle) { (void)handle; }
ARENA_CALL void MoveHHi(Handle handle) { (void)handle; }
ARENA_CALL void MaxApplZone(void) {}
ARENA_CALL void MoreMasters(void) {}

/* What a well-equipped Mac of 2001 had free. */
ARENA_CALL long FreeMem(void) { return 64L << 20; }
ARENA_CALL long MaxBlock(void) { return FreeMem(); }

ARENA_CALL void BlockMove(const void *from, void *to, Size size) {
  if (size > 0) __builtin_memmove(to, from, (size_t)size);
}
ARENA_CALL void BlockMoveData(const void *from, void *to, Size size) { BlockMove(from, to, size); }
ARENA_CALL void BlockZero(void *to, Size size) {
  if (size > 0) __builtin_memset(to, 0, (size_t)size);
}

/* Time, counted from the first call. */

ARENA_SHARED UInt64 arenaStart = 0;

ARENA_CALL UInt64 arenaMicroseconds(void) {
  struct timeval now;
  UInt64 microseconds;
  gettimeofday(&now, 0);
  microseconds = (UInt64)now.tv_sec * 1000000 + (UInt64)now.tv_usec;
  if (!arenaStart) arenaStart = microseconds - 1000000;
  return microseconds - arenaStart;
}

ARENA_CALL void Microseconds(UnsignedWide *time) {
  UInt64 now = arenaMicroseconds();
  time->lo = (UInt32)now;
  time->hi = (UInt32)(now >> 32);
}

/* Sixtieths of a second. */
ARENA_CALL UInt32 TickCount(void) { return (UInt32)(arenaMicroseconds() * 60 / 1000000); }
ARENA_CALL UInt32 LMGetTicks(void) { return TickCount(); }
ARENA_CALL UInt64 UnsignedWideToUInt64(UnsignedWide n) { return (UInt64)n.hi << 32 | n.lo; }

/* Seconds since 1904. The caller's variable may be a UInt32 or an unsigned long. */
ARENA_CALL UInt32 arenaDateTime(void) {
  struct timeval now;
  gettimeofday(&now, 0);
  return (UInt32)now.tv_sec + 2082844800U;
}
#define GetDateTime(seconds) ((void)(*(seconds) = arenaDateTime()))

/* Random numbers: the Park-Miller generator, which starts from 1 in every game. */

struct ArenaQuickDraw { SInt32 randSeed; };
ARENA_SHARED struct ArenaQuickDraw qd = {1};

ARENA_CALL short Random(void) {
  short low;
  qd.randSeed = (SInt32)((UInt64)(UInt32)qd.randSeed * 16807 % 2147483647);
  low = (short)(qd.randSeed & 0xffff);
  return low == -32768 ? 0 : low;
}

/* The rest. */

ARENA_CALL void SetRect(Rect *rect, short left, short top, short right, short bottom) {
  rect->left = left;
  rect->top = top;
  rect->right = right;
  rect->bottom = bottom;
}
ARENA_CALL void SetPt(Point *point, short h, short v) {
  point->h = h;
  point->v = v;
}
ARENA_CALL SInt16 HiWord(SInt32 n) { return (SInt16)(n >> 16); }
ARENA_CALL SInt16 LoWord(SInt32 n) { return (SInt16)n; }
/* CodeWarrior's name for the PowerPC instruction that counts leading zeros. */
ARENA_CALL int __cntlzw(UInt32 n) { return n ? __builtin_clz(n) : 32; }

#define DebugStr(text) ((void)0)
#define Debugger() ((void)0)
#define SysBeep(ticks) ((void)0)
#define ExitToShell() __builtin_exit(1)

#endif
