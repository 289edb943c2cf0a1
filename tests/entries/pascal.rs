//! Pascal in the styles of the classic Mac.

use super::{assert_all_turn, write_archive};
use crate::support::TestDir;

const TYPES: &str = "
type
  Piece = packed array[0..6, 0..6] of SignedByte;
  Pieces = array[0..127] of Piece;
  Board = packed array[0..255, 0..255] of SignedByte;
  Placement = record turns, column: Integer end;
";
const INIT: &str = "procedure InitTetris(w, h, n: Integer; var p: Pieces; t: LongInt);";
const PLACE: &str = "function PlaceTetris(var b: Board; a, n: Integer; p, t: LongInt): Placement;";

/// The routines, which turn each piece if `condition` holds.
fn routines(init: &str, place: &str, condition: &str) -> String {
    format!(
        "{init} begin end;\n{place}\nvar answer: Placement;\n\
         begin answer.turns := Ord({condition}); answer.column := 0; PlaceTetris := answer end;\n\
         procedure TermTetris; begin end;\n"
    )
}

fn unit(uses: &str, implementation: &str, condition: &str) -> String {
    let routines = routines("procedure InitTetris;", "function PlaceTetris;", condition);
    format!(
        "unit Entry;\ninterface {uses}{TYPES}{INIT}\n{PLACE}\nprocedure TermTetris;\n\
         implementation\n{implementation}\n{routines}end."
    )
}

#[test]
#[ignore = "needs fpc"]
fn older_styles_play_unchanged() {
    let toolbox = "{$S Main} function Works: Boolean; var h: Handle; p: Ptr; t: UnsignedWide; begin
        p := NewPtrClear(8); h := NewHandle(8); BlockMove(p, h^, 8); SetHandleSize(h, 99);
        Microseconds(t); randSeed := 1;
        Works := (GetHandleSize(h) = 99) & (TickCount > 0) & (t.lo > 0) & (Random = 16807)
          & (BitShift(BitAnd(6, 3), -1) = 1) & (SizeOf(Integer) = 2);
        DisposePtr(p); DisposeHandle(h) end;";
    let mpw = unit("uses Types, Memory, Events, QuickDraw;", toolbox, "Works").replace('\n', "\r");
    let bare = format!("{TYPES}{}", routines(INIT, PLACE, "true"));
    let program = format!("program Test(output);{bare}begin if true then begin Halt(1) end end.");
    let helper = "unit Helper; interface uses MacTypes; const {$I Yes.inc} implementation end.";
    let driver = "program Driver; uses Entry; begin TermTetris end.";
    assert_all_turn(&[
        ("mpw", &[("Solution.p", &mpw)]),
        ("think", &[("Solution.pas", &unit("", toolbox, "Works"))]),
        ("program", &[("Tetris.p", &program)]),
        ("bare", &[("Tetris.p", &bare)]),
        (
            "units",
            &[
                ("src/Solution.p", &unit("uses Helper;", "", "Yes")),
                ("lib/My Helper.p", helper),
                ("include/YES.INC", "Yes = true;"),
                ("Driver.p", driver),
            ],
        ),
    ]);
}

#[test]
#[ignore = "needs fpc"]
fn an_include_from_elsewhere_is_refused_and_not_shown() {
    let dir = TestDir::new();
    let secret = dir.write("private.inc", "const a = swordfish;");
    let source = unit("", &format!("{{$I {}}}", secret.display()), "true");
    let archive = write_archive(&dir, "a", &[("a.p", &source)]);
    let ran = dir.arena(&format!("run {archive}")).refused(&["private.inc is outside the entry"]);
    assert!(!ran.stderr.contains("swordfish"));
}
