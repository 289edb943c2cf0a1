//! A player behind the C functions sees what it sees with no host.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{CStr, CString};
use std::hash::{DefaultHasher, Hash, Hasher};

use tetris_sdk::abi::{self, CPiece, Table};
use tetris_sdk::{
    Cells, Game, Move, Order, Pilot, PlacePlayer, Placement, Rng, Rules, Score, Setup, TickPlayer,
    View, table,
};

use crate::arbitrary::{self, for_seeds, pick};

thread_local! {
    /// A hash of each view that a `Witness` on this thread was shown.
    static SEEN: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

/// Its answers depend on all that it is shown.
#[derive(Default)]
struct Witness;

fn witness(view: &View) -> Rng {
    let mut hasher = DefaultHasher::new();
    (view.board(), view.piece_index(), view.next_piece_index(), view.falling()).hash(&mut hasher);
    (view.is_new_piece(), view.points(), view.time_to_go(), view.setup().rules()).hash(&mut hasher);
    (view.piece().to_box(), view.next_piece().map(|next| next.to_box())).hash(&mut hasher);
    SEEN.with_borrow_mut(|seen| seen.push(hasher.finish()));
    Rng::new(hasher.finish())
}

impl TickPlayer for Witness {
    fn tetris(&mut self, view: &View) -> Move {
        pick(&mut witness(view), &Move::ALL)
    }
}

impl PlacePlayer for Witness {
    fn place(&mut self, view: &View) -> Placement {
        let mut rng = witness(view);
        view.choose(|candidate| f64::from(candidate.landing.row) + rng.below(2) as f64)
    }
}

/// The least host that keeps to `tetris.h`. Gives the score, or the contestant's error.
fn host(table: Table, mut game: Game) -> Result<Score, String> {
    let setup = game.view().setup().clone();
    let in_c = |cells: [[bool; 7]; 7]| cells.map(|row| row.map(i8::from));
    let pieces: Vec<CPiece> = setup.pieces().iter().map(|piece| in_c(piece.to_box())).collect();
    let [key, rules] =
        [abi::RULES_KEY, setup.rules().name()].map(|text| CString::new(text).unwrap());
    let [width, height, types] =
        [setup.width(), setup.height(), pieces.len()].map(|count| count as i16);
    let mut cells = Cells::empty();
    // SAFETY: these are the calls of `tetris.h`, in its order, on one thread.
    unsafe {
        table.configure.unwrap()(key.as_ptr(), rules.as_ptr());
        (table.init)(width, height, types, pieces.as_ptr(), abi::UNTIMED);
        while game.end().is_none() {
            let view = game.view();
            let (index, points) = (view.piece_index(), view.points() as _);
            let piece = index.get() as i16;
            let next = view.next_piece_index().map_or(-1, |next| next.get() as i16);
            let lock = if let Some(tetris) = table.tetris {
                let (shape, at) =
                    (view.piece().shape(view.falling().turns), view.falling().position);
                cells.draw(shape, at, Some(index));
                let answer = tetris(&*cells, piece, next, points, abi::UNTIMED);
                cells.draw(shape, at, None);
                Move::from_number(answer).map(|answer| game.tick(answer))
            } else {
                let answer = table.place.unwrap()(&*cells, piece, next, points, abi::UNTIMED);
                answer.to_placement().map(|placement| game.place(placement))
            };
            match lock {
                Some(lock) => lock.iter().for_each(|lock| cells.settle(lock, game.board())),
                None => {
                    return Err(CStr::from_ptr(table.error.unwrap()()).to_string_lossy().into());
                }
            }
        }
        (table.term)();
    }
    Ok(game.score())
}

fn any_game(rng: &mut Rng, rules: Rules) -> Game {
    let setup = arbitrary::setup(rng, rules);
    Game::new(&setup, &arbitrary::order(rng, setup.pieces().len()), 1).with_max_pieces(25)
}

#[test]
fn a_tick_player_sees_the_same_through_c() {
    for_seeds(200, |rng| {
        let game = any_game(rng, Rules::Challenge);
        let direct = (Ok(game.clone().play_ticks(&mut Witness)), SEEN.take());
        assert_eq!((host(table!(tick: Witness), game), SEEN.take()), direct);
    });
}

#[test]
fn a_place_player_sees_the_same_through_c() {
    for_seeds(300, |rng| {
        let rules = pick(rng, Rules::ALL);
        let game = any_game(rng, rules);
        let direct = (Ok(game.clone().play(&mut Witness)), SEEN.take());
        assert_eq!((host(table!(place: Witness), game), SEEN.take()), direct);
    });
}

#[test]
fn an_exported_pilot_plays_as_the_referees_own() {
    for_seeds(200, |rng| {
        let game = any_game(rng, Rules::Challenge);
        let direct = (Ok(game.clone().play(&mut Witness)), SEEN.take());
        assert_eq!((host(table!(tick: Pilot<Witness>), game), SEEN.take()), direct);
    });
}

#[test]
fn a_panic_comes_out_as_the_error() {
    #[derive(Default)]
    struct Panics;
    impl PlacePlayer for Panics {
        fn place(&mut self, view: &View) -> Placement {
            panic!("no idea at {} points", view.points())
        }
    }
    let game = Game::new(&Setup::standard(Rules::Research), &Order::Bag, 1);
    assert_eq!(host(table!(place: Panics), game), Err("panicked: no idea at 0 points".into()));
}

#[test]
fn an_unknown_rule_set_is_refused_and_not_played() {
    let table = table!(place: Witness);
    let bar: CPiece =
        Setup::standard(Rules::Research).pieces()[0].to_box().map(|row| row.map(i8::from));
    let key = CString::new(abi::RULES_KEY).unwrap();
    // SAFETY: these are the calls of `tetris.h`, in its order, on one thread.
    unsafe {
        let error = || CStr::from_ptr(table.error.unwrap()()).to_string_lossy().into_owned();
        assert_eq!(table.configure.unwrap()(key.as_ptr(), c"marathon".as_ptr()), 1);
        assert!(error().starts_with("`marathon` is not a rule set"), "{}", error());
        (table.init)(10, 20, 1, &bar, abi::UNTIMED);
        assert!(error().starts_with("`marathon` is not a rule set"), "{}", error());
        let answer = table.place.unwrap()(&*Cells::empty(), 0, -1, 0, abi::UNTIMED);
        assert_eq!(answer.to_placement(), None);
        (table.term)();
    }
    let game = Game::new(&Setup::standard(Rules::Research), &Order::Bag, 1).with_max_pieces(3);
    assert_eq!(host(table, game).map(|score| score.pieces), Ok(3));
}
