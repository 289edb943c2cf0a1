//! A versus game with what is shown of it beyond the referee's state: colours, and the last attacks.

use std::io::{self, Read};

use tetris_sdk::End;
use tetris_sdk::versus::{Game, HEIGHT, Lock, Piece, Spin, WIDTH};

use super::{Replay, is_forfeit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    Empty,
    Garbage,
    Of(Piece),
}

/// The game between two turns. Each array is by seat.
#[derive(Clone, Debug)]
pub struct Scene {
    pub game: Game,
    /// From the bottom, up to the highest that has a cell.
    pub rows: [Vec<[Cell; WIDTH]>; 2],
    /// What the last turn cleared, as in "B2B T-spin double +5". It is empty if that was nothing.
    pub attacks: [String; 2],
}

impl Scene {
    pub fn new(game: Game) -> Self {
        Self { game, rows: Default::default(), attacks: Default::default() }
    }

    /// The scene before each turn of a record, and the one after the last.
    pub fn all(mut replay: Replay<impl Read>) -> io::Result<Vec<Self>> {
        let mut scenes = vec![Self::new(replay.game().clone())];
        while let Some(locks) = replay.step()? {
            scenes.push(scenes[scenes.len() - 1].after(replay.game().clone(), &locks));
        }
        Ok(scenes)
    }

    /// `game` has just played the turn that gave `locks`.
    pub fn after(&self, game: Game, locks: &[Option<Lock>; 2]) -> Self {
        let mut rows = self.rows.clone();
        for (rows, lock) in
            rows.iter_mut().zip(locks).filter_map(|(rows, it)| Some((rows, it.as_ref()?)))
        {
            let location = lock.played.location;
            rows.resize(HEIGHT, [Cell::Empty; WIDTH]);
            for (x, y) in location.cells() {
                rows[y as usize][x as usize] = Cell::Of(location.piece);
            }
            rows.retain(|row| row.contains(&Cell::Empty) && *row != [Cell::Empty; WIDTH]);
            for &hole in &lock.garbage {
                rows.insert(
                    0,
                    std::array::from_fn(|x| if x == hole { Cell::Empty } else { Cell::Garbage }),
                );
            }
            rows.shrink_to_fit();
        }
        Self {
            game,
            rows,
            attacks: locks.each_ref().map(|it| it.as_ref().and_then(attack).unwrap_or_default()),
        }
    }

    /// How the game has ended for this seat, in a word or two.
    pub fn verdict(&self, seat: usize) -> Option<&'static str> {
        Some(match self.game.end(seat)? {
            End::Won => "wins",
            end if is_forfeit(end) => "forfeits",
            _ if self.game.winner().is_none() => "draws",
            _ => "tops out",
        })
    }
}

fn attack(Lock { played, clear, .. }: &Lock) -> Option<String> {
    let rows = ["single", "double", "triple", "tetris"][(clear.rows as usize).checked_sub(1)?];
    let spin = match played.spin {
        Spin::None => "",
        Spin::Mini => "mini T-spin ",
        Spin::Full => "T-spin ",
    };
    let chain = if clear.is_back_to_back { "B2B " } else { "" };
    let name =
        if clear.empties_board { "all clear".into() } else { format!("{chain}{spin}{rows}") };
    Some(if clear.attack == 0 { name } else { format!("{name} +{}", clear.attack) })
}
