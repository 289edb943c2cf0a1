//! `tetris.h` against the Rust side, with the C compiler as the judge.

use std::ffi::{c_char, c_int, c_long, c_short};
use std::mem::offset_of;
use std::process::Command;

use tetris_sdk::abi::{self, CBatch, CCandidate, CField, CHost, CPiece, CPlacement, CView, Table};
use tetris_sdk::{Cells, Feature, Move};

/// How a Rust type is written in C. The match is by type, so a change on the Rust side shows.
trait InC {
    fn in_c() -> String;
}

macro_rules! in_c {
    ($($type:ty => $text:literal,)*) => {$(
        impl InC for $type {
            fn in_c() -> String {
                $text.into()
            }
        }
    )*};
}

in_c! {
    () => "void",
    c_short => "short",
    c_int => "int",
    c_long => "long",
    f64 => "double",
    CPlacement => "Placement",
    *const CHost => "const TetrisHost *",
    *const CBatch => "const TetrisBatch *",
    *const CView => "const VersusView *",
    *const c_char => "const char *",
    *const CPiece => "const char (*)[7][7]",
    *const Cells => "const char (*)[256]",
}

macro_rules! function_in_c {
    ($(($($argument:ident)*))*) => {$(
        impl<R: InC, $($argument: InC),*> InC for unsafe extern "C" fn($($argument),*) -> R {
            fn in_c() -> String {
                let arguments: &[String] = &[$($argument::in_c()),*];
                let list = if arguments.is_empty() { "void".into() } else { arguments.join(", ") };
                format!("{} (*)({list})", R::in_c())
            }
        }
    )*};
}

function_in_c!(() (A) (A B) (A B C D) (A B C D E));

impl<T: InC> InC for Option<T> {
    fn in_c() -> String {
        T::in_c()
    }
}

fn field_in_c<S, T: InC>(_: fn(S) -> T) -> String {
    T::in_c()
}

/// Compiles the header with an assertion of each claim, and gives the errors.
fn check(claims: &[String]) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let asserts: Vec<_> =
        claims.iter().map(|claim| format!("_Static_assert({claim}, \"\");\n")).collect();
    let source = format!("#include <stddef.h>\n{0}{0}{1}", abi::HEADER, asserts.concat());
    std::fs::write(folder.path().join("check.c"), source).unwrap();
    let flags =
        "-std=c11 -Wall -Wextra -Wstrict-prototypes -Werror -fsigned-char -fsyntax-only check.c";
    let output = Command::new("cc").args(flags.split(' ')).current_dir(&folder).output().unwrap();
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}

fn has_type(function: &str, in_c: &str) -> String {
    format!("_Generic(&{function}, {in_c}: 1, default: 0)")
}

#[test]
fn sizes_and_values_are_the_same() {
    let facts = [
        ("sizeof(Piece)", size_of::<CPiece>()),
        ("sizeof(Board)", size_of::<Cells>()),
        ("_Alignof(Board)", align_of::<Cells>()),
        ("sizeof(MoveType)", size_of::<c_int>()),
        ("sizeof(Placement)", size_of::<CPlacement>()),
        ("_Alignof(Placement)", align_of::<CPlacement>()),
        ("offsetof(Placement, turns)", offset_of!(CPlacement, turns)),
        ("offsetof(Placement, column)", offset_of!(CPlacement, column)),
        ("sizeof(TetrisHost)", size_of::<CHost>()),
        ("offsetof(TetrisHost, measure)", offset_of!(CHost, measure)),
        ("sizeof(TetrisBatch)", size_of::<CBatch>()),
        ("offsetof(TetrisBatch, count)", offset_of!(CBatch, count)),
        ("offsetof(TetrisBatch, stride)", offset_of!(CBatch, stride)),
        ("offsetof(TetrisBatch, placements)", offset_of!(CBatch, placements)),
        ("offsetof(TetrisBatch, heights)", offset_of!(CBatch, heights)),
        ("sizeof(VersusView)", size_of::<CView>()),
        ("offsetof(VersusView, bag)", offset_of!(CView, bag)),
        ("offsetof(VersusView, candidates)", offset_of!(CView, candidates)),
        ("offsetof(VersusField, pending)", offset_of!(CField, pending)),
        ("sizeof(VersusCandidate)", size_of::<CCandidate>()),
        ("offsetof(VersusCandidate, attack)", offset_of!(CCandidate, attack)),
        ("offsetof(VersusCandidate, erodedCells)", offset_of!(CCandidate, counts)),
        ("kNoMove", Move::None as usize),
        ("kMoveLeft", Move::Left as usize),
        ("kMoveRight", Move::Right as usize),
        ("kDrop", Move::Drop as usize),
        ("kRotateClockwise", Move::Clockwise as usize),
        ("kRotateCounterClockwise", Move::CounterClockwise as usize),
    ];
    check(&facts.map(|(in_c, value)| format!("{in_c} == {value}"))).unwrap();
    assert!(abi::HEADER.contains(&format!("ABI version {}.", abi::VERSION)));
}

#[test]
fn a_batch_has_a_field_for_each_feature_in_order() {
    let claims = Feature::ALL.iter().enumerate().map(|(index, feature)| {
        let mut words = feature.name().split('_');
        let first = words.next().unwrap();
        let rest: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        let offset = offset_of!(CBatch, landing_height) + index * size_of::<usize>();
        format!("offsetof(TetrisBatch, {first}{rest}) == {offset}")
    });
    check(&claims.collect::<Vec<_>>()).unwrap();
}

#[test]
fn signatures_are_the_same() {
    // Rust takes a move as any `int`, as a contestant may return one that is no `MoveType`.
    let tetris = field_in_c(|table: Table| table.tetris).replacen("int", "MoveType", 1);
    check(&[
        has_type("InitTetris", &field_in_c(|table: Table| table.init)),
        has_type("Tetris", &tetris),
        has_type("TermTetris", &field_in_c(|table: Table| table.term)),
        has_type("PlaceTetris", &field_in_c(|table: Table| table.place)),
        has_type("ConfigureTetris", &field_in_c(|table: Table| table.configure)),
        has_type("TetrisError", &field_in_c(|table: Table| table.error)),
        has_type("RateTetris", &field_in_c(|table: Table| table.rate)),
        has_type("ConnectTetris", &field_in_c(|table: Table| table.connect)),
        has_type("*((TetrisHost *)0)->measure", &field_in_c(|host: CHost| host.measure)),
        has_type("VersusTetris", &field_in_c(|table: Table| table.versus)),
        has_type("TetrisAbiVersion", "int (*)(void)"),
    ])
    .unwrap();
}

#[test]
fn the_compiler_does_notice_a_wrong_signature() {
    let errors = check(&[has_type("TermTetris", "void (*)(short)")]).unwrap_err();
    assert!(errors.contains("static") && errors.contains("assert"), "{errors}");
}

#[test]
fn numbers_out_of_range_are_no_answer() {
    assert_eq!((0..6).filter_map(Move::from_number).collect::<Vec<_>>(), Move::ALL);
    assert_eq!([-1, 6, 256, i32::MIN].map(Move::from_number), [None; 4]);
    for (turns, column) in [(-1, 0), (4, 0), (256, 0), (0, -1)] {
        assert_eq!(CPlacement { turns, column }.to_placement(), None);
    }
}
