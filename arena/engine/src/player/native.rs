//! Plays a table of C functions: a loaded library's, or a builtin's.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_long, c_short};

use tetris_player::{Abilities, Answer, Clock, Fault, Forfeit, Params, Player, Refusal, RuleSet};
use tetris_sdk::abi::{AnswerFn, CCandidate, CPiece, CView, Host, RULES_KEY, Table};
use tetris_sdk::{Game, Lock, Move, PieceIndex, Placement, versus};

use super::SharedBoard;
use super::library::Library;

/// Stays on the thread that made it, as the table asks.
pub struct Native<'a> {
    table: Table,
    /// The table's functions are this library's code.
    _library: Option<&'a Library>,
    board: SharedBoard,
    /// These two are kept because an entry may hold on to the pointers that it was given.
    pieces: Vec<CPiece>,
    texts: Vec<CString>,
    /// Only if the contestant has `ConnectTetris`.
    host: Option<Host>,
}

/// Where a table comes from.
#[derive(Clone, Copy)]
pub enum Code<'a> {
    Builtin(&'static tetris_bots::Builtin),
    Library(&'a Library),
}

impl<'a> Native<'a> {
    /// Passes the rules and the params.
    pub fn new(
        code: Code<'a>,
        board: SharedBoard,
        rules: RuleSet,
        params: &Params,
    ) -> Result<Self, Refusal> {
        let (table, _library) = match code {
            Code::Builtin(builtin) if rules == RuleSet::Versus => {
                ((builtin.in_versus().table)(), None)
            }
            Code::Builtin(builtin) => ((builtin.table)(), None),
            Code::Library(library) => (library.table()?, Some(library)),
        };
        let host = table.connect.map(|connect| {
            let host = Host::default();
            // SAFETY: the game's first call. The host stays at its address until the game is over.
            unsafe { connect(host.as_ptr()) };
            host
        });
        let mut native =
            Self { table, _library, board, pieces: Vec::new(), texts: Vec::new(), host };
        let name = if table.versus.is_some() { rules.name() } else { rules.solo().name() };
        let _ = native.configure(RULES_KEY, name);
        for (key, value) in params {
            native.configure(key, value).map_err(|reason| Refusal::of_param(key, &reason))?;
        }
        Ok(native)
    }

    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        let configure = self
            .table
            .configure
            .ok_or("the library has no `ConfigureTetris`, so it takes no params")?;
        let mut lasting = |text| {
            self.texts.push(CString::new(text).map_err(|_| "it holds a NUL character")?);
            Ok::<_, &str>(self.texts[self.texts.len() - 1].as_ptr())
        };
        // SAFETY: two C strings, before InitTetris.
        match unsafe { configure(lasting(key)?, lasting(value)?) } {
            0 => Ok(()),
            code => Err(self
                .error()
                .err()
                .map_or_else(|| format!("`ConfigureTetris` returned {code}"), |fault| fault.0)),
        }
    }

    #[cold]
    fn error(&self) -> Result<(), Fault> {
        // SAFETY: TetrisError may be called at any time, and returns NULL or a C string.
        unsafe {
            match self.table.error.map(|error| error()).filter(|message| !message.is_null()) {
                Some(message) => Err(Fault(CStr::from_ptr(message).to_string_lossy().into_owned())),
                None => Ok(()),
            }
        }
    }

    #[inline(always)]
    fn ask<T>(&self, function: Option<AnswerFn<T>>, game: &Game, clock: &mut Clock) -> T {
        let (function, cells) =
            (function.expect("only abilities are asked for"), self.board.shown());
        let ([piece, next], points, to_go) =
            (indices(game), game.score().points as c_long, clock.to_go_ms() as c_long);
        // SAFETY: the arguments of tetris.h, between InitTetris and TermTetris.
        clock.charge(|| unsafe { function(cells, piece, next, points, to_go) })
    }
}

#[inline(always)]
fn indices(game: &Game) -> [c_short; 2] {
    let view = game.view();
    [
        view.piece_index().get() as c_short,
        view.next_piece_index().map_or(-1, |next| next.get() as c_short),
    ]
}

impl Player for Native<'_> {
    fn abilities(&self) -> Abilities {
        Abilities {
            tick: self.table.tetris.is_some(),
            place: self.table.place.is_some(),
            versus: self.table.versus.is_some(),
            ..Abilities::default()
        }
    }

    fn init(&mut self, game: &Game, clock: &mut Clock) -> Result<(), Fault> {
        let setup = game.view().setup();
        self.board.cells().fill(game.board(), PieceIndex::default());
        if let Some(host) = &mut self.host {
            host.start(setup);
        }
        self.pieces = setup
            .pieces()
            .iter()
            .map(|piece| piece.to_box().map(|row| row.map(i8::from)))
            .collect();
        let [width, height, types] =
            [setup.width(), setup.height(), self.pieces.len()].map(|count| count as c_short);
        let (init, pieces, to_go) =
            (self.table.init, self.pieces.as_ptr(), clock.to_go_ms() as c_long);
        // SAFETY: `pieces` holds `types` pieces, and lasts until the game is over.
        clock.charge(|| unsafe { init(width, height, types, pieces, to_go) });
        self.error()
    }

    #[inline(always)]
    fn tick(&mut self, game: &Game, clock: &mut Clock) -> Result<Move, Fault> {
        let view = game.view();
        let (shape, position) = (view.piece().shape(view.falling().turns), view.falling().position);
        // A new piece is wholly above the board.
        if !view.is_new_piece() {
            self.board.cells().draw(shape, position, Some(view.piece_index()));
        }
        let answer = self.ask(self.table.tetris, game, clock);
        if !view.is_new_piece() {
            self.board.cells().draw(shape, position, None);
        }
        Move::from_number(answer).map_or_else(|| self.error().map(|()| Move::None), Ok)
    }

    #[inline(always)]
    fn place(&mut self, game: &Game, clock: &mut Clock) -> Result<Answer, Fault> {
        let answer = self.ask(self.table.place, game, clock);
        if !answer.to_placement().is_some_and(|placement| game.allows(placement)) {
            self.error()?;
        }
        let landing_row = self.host.as_mut().and_then(Host::take_landing_row).map(i64::from);
        Ok(Answer { turns: answer.turns.into(), column: answer.column.into(), landing_row })
    }

    fn versus(&mut self, view: &versus::View, clock: &mut Clock) -> Result<versus::Move, Forfeit> {
        let function = self.table.versus.expect("only abilities are asked for");
        let candidates: Vec<_> = view.candidates().iter().map(CCandidate::from).collect();
        let shown = CView::new(view, &candidates);
        // SAFETY: the argument of tetris.h, between InitTetris and TermTetris. Its candidates outlive the call.
        let index = clock.charge(|| unsafe { function(&shown) });
        Forfeit::unless_listed(view, index.into()).or_else(|illegal| {
            self.error()?;
            Err(illegal)
        })
    }

    fn replaced(&mut self, game: &Game) {
        self.board.cells().fill(game.board(), PieceIndex::default());
    }

    #[inline(always)]
    fn locked(&mut self, lock: &Lock, game: &Game) {
        self.board.cells().settle(lock, game.board());
    }

    fn rate(&mut self, game: &Game, placement: Placement) -> Option<f64> {
        let [piece, next] = indices(game);
        // SAFETY: the arguments of tetris.h, between InitTetris and TermTetris.
        let rating = unsafe { self.table.rate?(self.board.shown(), piece, next, placement.into()) };
        (!rating.is_nan()).then_some(rating)
    }

    fn term(&mut self, _: &Game) -> Result<(), Fault> {
        // SAFETY: the game's last call.
        unsafe { (self.table.term)() };
        self.error()
    }
}
