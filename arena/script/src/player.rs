//! Plays a script's `tetris`, `place` or `compute_move_quality`.

use rhai::Dynamic;
use tetris_player::{Abilities, Clock, Fault, Player};
use tetris_sdk::{Game, Lock, Move, Piece, Placement, Position, Setup, Shape};

use super::board::ScriptBoard;
use super::compile::{self, Compiled, Script};
use super::game::{self, ScriptGame};
use super::instance::Instance;
use super::memory;
use crate::forms::{Function, INIT, Options, PLACE, QUALITY, RATE, TETRIS};

pub struct ScriptPlayer {
    script: Instance,
    /// `PLACE` or `QUALITY`: the function that chooses placements.
    chooser: Function,
    /// What the compiler reads, unless the script is to be interpreted.
    compilable: Option<Script>,
    /// Made in `init`, for the game's board and pieces.
    pub(super) compiled: Option<Compiled>,
    /// The game's board, until the next piece locks.
    board: Option<ScriptBoard>,
}

impl ScriptPlayer {
    /// Also returns why the script cannot be compiled, if it cannot.
    pub fn new(mut script: Instance, options: Options) -> (Self, Option<String>) {
        let chooser = if script.source().defines(PLACE) { PLACE } else { QUALITY };
        let checked = (!options.interpret).then(|| check(&mut script, chooser, options));
        let (compilable, why) = match checked {
            Some(Err(why)) => (None, Some(why)),
            checked => (checked.and_then(Result::ok), None),
        };
        (Self { script, chooser, compilable, compiled: None, board: None }, why)
    }

    fn board(&mut self, game: &Game) -> ScriptBoard {
        self.board.get_or_insert_with(|| ScriptBoard::new(game.board().clone())).clone()
    }

    /// The interpreter's answer. It is kept out of line, away from the compiled path.
    #[inline(never)]
    fn interpret(&mut self, game: &Game, time_to_go_ms: u64) -> Result<[i64; 2], Fault> {
        let (view, board, mut fault) = (game.view(), self.board(game), None);
        if self.chooser == PLACE {
            let view = ScriptGame::value(&view, board, time_to_go_ms);
            return self.script.call(PLACE, [view], game::A_PLACEMENT, game::read_placement);
        }
        let Placement { turns, column } = view.choose(|candidate| {
            if fault.is_some() {
                return f64::NAN;
            }
            let (shape, position) = (candidate.shape, candidate.position);
            let rating = quality(&mut self.script, &board, shape, position, view.next_piece());
            rating.map_err(|found| fault = Some(found)).unwrap_or(f64::NAN)
        });
        fault.map_or(Ok([turns.get() as i64, column as i64]), Err)
    }
}

/// What the compiler reads of a script that it can compile, or else why it cannot. The game's setup
/// is not known yet, so the standard one stands in for it.
fn check(script: &mut Instance, chooser: Function, options: Options) -> Result<Script, String> {
    let source = script.source();
    if source.defines(TETRIS) && (options.rules.is_played_by_ticks() || !source.defines(chooser)) {
        let why = "`tetris` is not compiled; define `place` or `compute_move_quality` instead";
        return Err(source.at(source.start_of(TETRIS), why));
    }
    let setup = Setup::standard(options.rules);
    // A closure could share a variable with the copy of `this` that the trial changes.
    let has_closures =
        source.ast.iter_functions().any(|function| function.name.starts_with("anon$"));
    let state = (source.defines(INIT) && source.mentions("this") && !has_closures)
        .then(|| script.state_after(INIT, Dynamic::from(setup.clone())));
    memory::uncounted(|| {
        let source = script.source();
        let compilable =
            Script::new(&script.functions, script.constants.clone(), source.tokens.clone());
        compile::check(&compilable, chooser, state.as_ref().unwrap_or(&script.state), &setup)
            .map(|()| compilable)
            .map_err(|why| source.at(why.position, &why.reason))
    })
}

/// Calls the script's `compute_move_quality`.
pub fn quality(
    script: &mut Instance,
    board: &ScriptBoard,
    shape: Shape,
    position: Position,
    next_piece: Option<&Piece>,
) -> Result<f64, Fault> {
    let arguments = [
        Dynamic::from(board.clone()),
        Dynamic::from(shape),
        Dynamic::from(position),
        game::optional(next_piece.copied()),
    ];
    script.call(QUALITY, arguments, "a number", crate::values::number)
}

impl Player for ScriptPlayer {
    fn abilities(&self) -> Abilities {
        let source = self.script.source();
        let (tick, place) = (source.defines(TETRIS), source.defines(self.chooser));
        Abilities { tick, place, ..Abilities::default() }
    }

    fn init(&mut self, game: &Game, clock: &mut Clock) -> Result<(), Fault> {
        let view = game.view();
        self.board = None;
        if self.script.source().defines(INIT) {
            let setup = Dynamic::from(view.setup().clone());
            clock.charge(|| self.script.call(INIT, [setup], "anything", |_| Ok(())))?;
        }
        // A compiled function does not change `this`, so its fields are constants from here on.
        let (state, bytes) = (&self.script.state, self.script.allowance.bytes());
        memory::uncounted(|| {
            let compile = |script| Compiled::new(script, self.chooser, state, &view, bytes).ok();
            self.compiled = self.compilable.as_ref().and_then(compile);
        });
        Ok(())
    }

    fn tick(&mut self, game: &Game, clock: &mut Clock) -> Result<Move, Fault> {
        let view = ScriptGame::value(&game.view(), self.board(game), clock.to_go_ms());
        clock.charge(|| self.script.call(TETRIS, [view], game::A_MOVE, game::read_move))
    }

    fn place(&mut self, game: &Game, clock: &mut Clock) -> Result<[i64; 2], Fault> {
        let (view, time_to_go_ms) = (game.view(), clock.to_go_ms());
        let answer = clock.charge(|| {
            match memory::uncounted(|| self.compiled.as_mut()?.place(&view, time_to_go_ms)) {
                Some(answer) => Some(Ok(answer)),
                None if self.compiled.as_ref().is_some_and(|it| !it.is_complete()) => None,
                None => Some(self.interpret(game, time_to_go_ms)),
            }
        });
        answer.unwrap_or_else(|| {
            // Compiling is off the clock.
            memory::uncounted(|| drop(self.compiled.take_if(|it| it.complete().is_err())));
            self.place(game, clock)
        })
    }

    fn locked(&mut self, _: &Lock, _: &Game) {
        self.board = None;
    }

    fn rate(&mut self, game: &Game, placement: Placement) -> Option<f64> {
        let view = game.view();
        let candidate = view.board().candidate(view.setup().rules(), view.piece(), placement)?;
        let function = if self.chooser == PLACE { RATE } else { QUALITY };
        if !self.script.source().defines(function) || candidate.tops_out() {
            return None;
        }
        // Being watched must not change how a script with state plays.
        let (board, state) = (self.board(game), self.script.state.clone());
        let rating = if function == RATE {
            let candidate = game::candidate(&board, candidate);
            let view = ScriptGame::value(&view, board, view.time_to_go().as_millis() as u64);
            self.script.call(RATE, [view, candidate], "a number", crate::values::number)
        } else {
            quality(
                &mut self.script,
                &board,
                candidate.shape,
                candidate.position,
                view.next_piece(),
            )
        };
        self.script.state = state;
        rating.ok()
    }

    fn term(&mut self, _: &Game) -> Result<(), Fault> {
        Ok(())
    }
}
