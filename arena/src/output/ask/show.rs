//! A reply for people.

use std::io::{self, Write};

use tetris_common::text::{counted, printable, printable_lines};
use tetris_engine::ask::{Question, Reply};
use tetris_engine::model::spec::Scenario;
use tetris_engine::position::ranking::{Rated, number};
use tetris_engine::position::{Landing, pieces};
use tetris_engine::words;
use tetris_sdk::{Feature, Game, Order};

use super::json::move_name;

const LABEL_WIDTH: usize = 18;
const FIGURE_WIDTH: usize = 10;

pub fn show(
    out: &mut impl Write,
    name: &str,
    question: &Question,
    reply: &Reply,
    candidates: &[&Rated],
) -> io::Result<()> {
    let (game, name) = (question.position.game(), printable(name));
    writeln!(out, "{}\n", heading(&question.position.scenario, &game))?;
    let played = reply.landing.as_ref().ok().copied();
    board(out, &game, played)?;
    match &reply.landing {
        Ok(landing) => writeln!(out, "\n{name} plays {landing}{}.", consequence(&game, landing))?,
        Err(why) => writeln!(out, "\n{name} gives no move: {}", printable_lines(&why.to_string()))?,
    }
    let moves: Vec<_> = reply.moves().map(move_name).collect();
    if !moves.is_empty() {
        writeln!(out, "Ticks: {}", moves.join(" "))?;
    }
    let expectation = &question.position.expectation;
    if let Some(landing) = played.filter(|_| expectation.is_stated()) {
        match expectation.objection(&game, &landing) {
            Some(objection) => writeln!(out, "The move is wrong: {}.", printable(&objection))?,
            None => writeln!(out, "The file accepts this move.")?,
        }
    }
    expectation.notes.iter().try_for_each(|note| writeln!(out, "Note: {}", printable(note)))?;
    table(out, &game, played, candidates)?;
    if !reply.output.trim().is_empty() {
        let output = printable_lines(reply.output.trim_end()).replace('\n', "\n    ");
        writeln!(out, "\n{name} printed:\n    {output}")?;
    }
    Ok(())
}

/// As in "challenge, 10x20, tetrominoes, 1s: piece I, next O".
fn heading(scenario: &Scenario, game: &Game) -> String {
    let settings = Scenario { order: Order::Uniform, max_pieces: None, ..scenario.clone() };
    let (view, name) = (game.view(), |piece| pieces::name(piece, &scenario.setup));
    let next = view.next_piece_index().map(|next| format!(", next {}", name(next)));
    let (settings, piece) = (words::settings(&settings), name(view.piece_index()));
    format!("{settings}: piece {piece}{}", next.unwrap_or_default())
}

fn consequence(game: &Game, landing: &Landing) -> String {
    match landing.features(game).rows_cleared {
        _ if landing.tops_out() => ", which tops out".into(),
        0 => String::new(),
        rows => format!(", which clears {}", counted(rows.into(), "row")),
    }
}

/// The stack with the piece as `@`, and the numbers of the rows and the columns.
fn board(out: &mut impl Write, game: &Game, landing: Option<Landing>) -> io::Result<()> {
    let (board, pose) = (game.board(), landing.map(|landing| landing.pose));
    let (width, height) = (board.width(), board.height() as i32);
    let above_the_stack = (height - board.max_height() as i32 - 1).max(0);
    for row in pose.map_or(height, |pose| pose.position.row).min(above_the_stack)..height {
        let cell = |column: usize| match usize::try_from(row) {
            _ if pose.is_some_and(|pose| pose.covers(row, column as i32)) => '@',
            Ok(row) if board.is_filled(row, column) => '#',
            Ok(_) => '.',
            Err(_) => ' ',
        };
        writeln!(out, "{row:>4}  {}", (0..width).map(cell).collect::<String>().trim_end())?;
    }
    let digits: String = ('0'..='9').cycle().take(width).collect();
    writeln!(out, "      {digits}")
}

/// A column for each candidate, and one for the move if it is not among them.
fn table(
    out: &mut impl Write,
    game: &Game,
    landing: Option<Landing>,
    candidates: &[&Rated],
) -> io::Result<()> {
    let unrated = landing.filter(|_| candidates.iter().all(|rated| !rated.is_played));
    let mut columns: Vec<_> =
        candidates.iter().map(|&rated| (rated.landing, Some(rated))).collect();
    columns.extend(unrated.map(|landing| (landing, None)));
    if columns.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    let mut row = |label: &str, cell: &dyn Fn(&Landing, Option<&Rated>) -> String| {
        let cells = columns.iter().map(|(landing, rated)| cell(landing, *rated));
        let cells: String = cells.map(|cell| format!(" {cell:>FIGURE_WIDTH$}")).collect();
        writeln!(out, "{label:LABEL_WIDTH$}{}", cells.trim_end())
    };
    row("", &|_, rated| match rated {
        Some(rated) if rated.is_played => format!("played #{}", rated.rank),
        Some(rated) => format!("#{}", rated.rank),
        None => "played".into(),
    })?;
    if !candidates.is_empty() {
        let rating = |rated: &Rated| number(rated.rating, FIGURE_WIDTH);
        row("rating", &|_, rated| rated.map(rating).unwrap_or_default())?;
    }
    row("turns", &|landing, _| landing.turns.get().to_string())?;
    row("column", &|landing, _| landing.pose.position.column.to_string())?;
    Feature::ALL.iter().try_for_each(|&feature| {
        row(feature.name(), &|landing, _| number(landing.features(game).get(feature), FIGURE_WIDTH))
    })
}
