//! Turns a record into what the referee showed at each moment, so that the page needs no rules.
//!
//! The player's script gets a JSON array of frames, deflated and in base64. A frame is
//! `[points, pieces, rows, ticks, shape, row, column, next, full, at, removed, inserted]`, less any
//! of the last four that it does not need:
//!
//! - the four counts are gains since the frame before;
//! - `shape` is 4 times the active piece's type plus its turns, and `next` a type; -1 is none;
//! - `full` lists the rows that are about to vanish;
//! - the last three splice the board, which is a string of its rows from the floor up, with `.` for
//!   an empty cell, a letter for a piece's type, and `#` for a cell from a skipped stretch.

use std::io::{self, Read, Write};
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use tetris_engine::model::record::{Replay, Step};
use tetris_engine::model::spec::Scenario;
use tetris_sdk::{Board, Cells, End, Falling, Game, Lock, PieceIndex, Score, Turn};

/// A replay has the first third of this many pieces, and the last two thirds.
const MAX_PIECES: u64 = 300;
const MIN_PIECES: u64 = 6;
/// Large boards get fewer pieces, since each has a copy of the board.
const MAX_CELLS: u64 = 3_000_000;
const UNKNOWN: PieceIndex = PieceIndex::new(127).unwrap();

#[derive(Clone)]
struct Frame {
    score: Score,
    active: Option<(PieceIndex, Falling)>,
    next: Option<PieceIndex>,
    full: Vec<usize>,
    board: Rc<[u8]>,
}

/// The packed frames of a game that ended with `score`, in about `max_bytes` if that can be done.
/// A record that is damaged, or leads to another score, is an error.
pub fn packed(
    scenario: &Scenario,
    seed: u64,
    record: impl Read,
    score: Score,
    max_bytes: usize,
) -> io::Result<String> {
    let area = (scenario.setup.width() * scenario.setup.height()) as u64;
    let mut pieces = (MAX_CELLS / area).min(MAX_PIECES);
    let is_kept =
        |piece: u64, pieces: u64| piece < pieces / 3 || piece + pieces * 2 / 3 >= score.pieces;
    let mut frames = frames_of(Replay::new(scenario, seed, record)?, |piece| {
        is_kept(piece, pieces) && piece <= score.pieces
    })?;
    if frames.last().map(|frame| frame.score) != Some(score) {
        return Err(io::Error::new(
            io::ErrorKind::InvalidData,
            "its record does not lead to its score",
        ));
    }
    loop {
        let packed = pack(&frames)?;
        if packed.len() <= max_bytes || pieces <= MIN_PIECES {
            return Ok(packed);
        }
        let fitting = pieces.min(score.pieces) * max_bytes as u64 / packed.len() as u64;
        pieces = (fitting * 9 / 10).max(MIN_PIECES);
        frames.retain(|frame| is_kept(frame.score.pieces, pieces));
    }
}

/// Plays the whole record, and makes frames while `is_kept` holds for the number of pieces locked.
fn frames_of(
    mut replay: Replay<impl Read>,
    is_kept: impl Fn(u64) -> bool,
) -> io::Result<Vec<Frame>> {
    let mut cells = Cells::empty();
    let mut frames = vec![Frame::new(replay.game(), Rc::from([]))];
    while let Some(step) = replay.step()? {
        let game = replay.game();
        match step {
            Step::Skip => cells.fill(game.board(), UNKNOWN),
            Step::Answer(_, Some(lock)) => cells.settle(&lock, game.board()),
            Step::Answer(_, None) => {}
        }
        if !is_kept(game.score().pieces) {
            continue;
        }
        let before = frames[frames.len() - 1].clone();
        let board = match step {
            Step::Answer(_, None) => before.board,
            Step::Answer(_, Some(lock)) if before.score.pieces + 1 == game.score().pieces => {
                // Under `challenge` the ticks have shown the piece at rest already.
                if lock.rows_cleared() > 0 || !game.view().setup().rules().is_played_by_ticks() {
                    frames.push(before.landed(&lock, game));
                }
                letters(&cells, game.board())
            }
            _ => letters(&cells, game.board()),
        };
        frames.push(Frame::new(game, board));
    }
    Ok(frames)
}

impl Frame {
    fn new(game: &Game, board: Rc<[u8]>) -> Self {
        let (view, is_dealt) = (game.view(), game.end() != Some(End::PieceLimit));
        Self {
            score: game.score(),
            active: is_dealt.then(|| (view.piece_index(), view.falling())),
            next: view.next_piece_index().filter(|_| is_dealt),
            full: Vec::new(),
            board,
        }
    }

    /// The moment before a lock takes effect.
    fn landed(self, lock: &Lock, game: &Game) -> Self {
        let piece = game.view().setup().piece(lock.piece);
        let turns = Turn::ALL.into_iter().find(|&turns| *piece.shape(turns) == lock.shape);
        let falling = Falling { turns: turns.unwrap_or_default(), position: lock.position };
        Self { active: Some((lock.piece, falling)), full: lock.cleared_rows().collect(), ..self }
    }
}

fn letters(cells: &Cells, board: &Board) -> Rc<[u8]> {
    let letter = |row, column| match cells.get(row, column) {
        None => b'.',
        Some(UNKNOWN) => b'#',
        Some(piece) => b'a' + (piece.get() % 26) as u8,
    };
    let rows = (board.height() - board.max_height()..board.height()).rev();
    rows.flat_map(|row| (0..board.width()).map(move |column| letter(row, column))).collect()
}

fn pack(frames: &[Frame]) -> io::Result<String> {
    let mut json = Vec::new();
    let counts = |score: Score| [score.points, score.pieces, score.rows, score.ticks];
    let mut before = &frames[0];
    for (at, frame) in frames.iter().enumerate() {
        json.extend(if at == 0 { b"[[" } else { b",[" });
        for (now, earlier) in counts(frame.score).into_iter().zip(counts(before.score)) {
            write!(json, "{},", i128::from(now) - i128::from(earlier))?;
        }
        match frame.active {
            Some((piece, Falling { turns, position })) => {
                write!(
                    json,
                    "{},{},{}",
                    piece.get() * 4 + turns.get(),
                    position.row,
                    position.column
                )?;
            }
            None => write!(json, "-1,0,0")?,
        }
        write!(json, ",{}", frame.next.map_or(-1, |next| next.get() as i32))?;
        let has_changed = !Rc::ptr_eq(&before.board, &frame.board);
        if has_changed || !frame.full.is_empty() {
            write!(json, ",{:?}", frame.full)?;
        }
        if has_changed {
            let (at, removed, inserted) = splice(&before.board, &frame.board);
            write!(json, ",{at},{removed},\"{}\"", String::from_utf8_lossy(inserted))?;
        }
        json.push(b']');
        before = frame;
    }
    json.push(b']');
    compressed(&json)
}

/// As `inflate` in the page's script reads it.
pub fn compressed(json: &[u8]) -> io::Result<String> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(json)?;
    Ok(BASE64_STANDARD.encode(encoder.finish()?))
}

/// Where `new` first differs from `old`, how many bytes go from there, and which come.
fn splice<'a>(old: &[u8], new: &'a [u8]) -> (usize, usize, &'a [u8]) {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    (start, old.len() - end, &new[..new.len() - end])
}
