//! Pascal units, which the arena wraps.

use super::builds::play;
use super::{fixture_of_2001, play_as_the_entry_of_2001};
use crate::support::{TestDir, assert_has, checkout};

/// The entry of 2001 in today's dialect.
fn modern_entry() -> String {
    fixture_of_2001("Entry.p").replace(" | ", " or ")
}

#[test]
#[ignore = "needs fpc"]
fn a_unit_of_2001_runs_unchanged_however_it_declares_its_routines() {
    let (dir, source) = (TestDir::new(), modern_entry());
    let with_pointers = source
        .replace("  MoveType =", "  BoardPtr = ^Board;\n  MoveType =")
        .replace("var gameBoard: Board", "gameBoard: BoardPtr")
        .replace("gameBoard[", "gameBoard^[");
    dir.write("parts/Cells.inc", "gCells: Integer;");
    dir.write(
        "parts/Counts.pas",
        "unit Counts; interface var gShifts: Integer; implementation end.",
    );
    let in_parts = source
        .replace("implementation", "implementation uses Counts;")
        .replace("gShifts, gCells: Integer;", "{$I cells.inc}");
    let variants = [
        ("mac.p", fixture_of_2001("Entry.p").replace('\n', "\r")),
        ("capitals.pas", source.to_uppercase()),
        ("by value.pas", source.replace("var game", "game")),
        ("open.pas", source.replace("var gamePieces: Pieces", "const gamePieces: array of Piece")),
        ("pointers.pas", with_pointers),
        ("namesake.pas", source.replace("unit Entry;", "unit Tetris;")),
        ("delphi.pas", source.replace("interface", "{$mode delphi} interface")),
        ("parts/entry.pas", in_parts),
    ];
    let files = variants.map(|(name, source)| dir.write(name, source).display().to_string());
    play_as_the_entry_of_2001(&dir, &files);
}

#[test]
#[ignore = "needs fpc"]
fn a_units_optional_routines_are_exported() {
    let dir = TestDir::new();
    let routines = [
        "function ConfigureTetris(const key, value: string): Integer;",
        "function RateTetris(const b: Board; active, next: SmallInt; asked: Placement): Double;",
        "function TetrisError: PChar;",
    ];
    let bodies = [
        "refused := key = 'depth'; Result := 1",
        "Result := asked.column",
        "Result := nil; if refused then Result := 'too deep'",
    ];
    let defined =
        routines.iter().zip(bodies).map(|(head, body)| format!("{head} begin {body} end;"));
    let parts = format!(
        "{} implementation var refused: Boolean; {}",
        routines.concat(),
        defined.collect::<String>()
    );
    let source = modern_entry().replace("interface", "interface uses TetrisArena;");
    dir.write("bot.pas", source.replace("implementation", &parts));
    dir.arena("run bot.pas --params depth=9").refused(&["`depth` was refused: too deep"]);
}

#[test]
#[ignore = "needs fpc"]
fn an_exception_becomes_the_detail() {
    let dir = TestDir::new();
    let source = modern_entry().replace("implementation", "{$R+} implementation");
    dir.write(
        "bot.pas",
        source.replace("gameBoard[255, 255]", "gameBoard[255, 255 + pointsEarned]"),
    );
    let game = &dir.games("bot.pas --games 1 --time none")[0];
    assert_eq!(game["end"], "crashed");
    assert_has(game["detail"].as_str().unwrap(), &["Range check error"]);
    assert!(game["points"].as_u64() > Some(0));
}

#[test]
#[ignore = "needs fpc"]
fn a_unit_is_the_same_version_wherever_it_is_built() {
    let dir = TestDir::new();
    dir.copy("plugins/pascal/bot.pas");
    let there = format!("{:?} --max-pieces 9", checkout("plugins/pascal"));
    assert_eq!(play(&dir, "bot.pas --max-pieces 9", "cache"), play(&dir, &there, "another cache"));
}

#[test]
#[ignore = "needs fpc"]
fn what_cannot_be_wrapped_is_refused_with_the_fix() {
    let (dir, source) = (TestDir::new(), modern_entry());
    let cases = [
        ("program A; begin end.".to_owned(), "must be a `unit`"),
        (source.replace("0..255] of ShortInt", "0..255] of LongInt"), "cells of one byte each"),
        (source.replace("var gameBoard: Board", "var gameBoard"), "each with a type"),
        (source.replacen("procedure TermTetris;", "", 1), "no function `TermTetris`"),
    ];
    for (source, words) in cases {
        dir.write("bot.pas", source);
        dir.arena("run bot.pas").refused(&[words]);
    }
}
