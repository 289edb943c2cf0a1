//! Plays a script's functions: by compiled code where that can answer, and otherwise by the interpreter.

use std::time::Instant;

use rhai::Dynamic;
use tetris_player::{Abilities, Answer, Clock, Fault, Forfeit, Hotspot, Player, RuleSet, homework};
use tetris_sdk::{Board, Game, Lock, Move, Placement, View, versus};

use super::board::ScriptBoard;
use super::compile::{Compiled, Recovery, Unsupported};
use super::engine::Api;
use super::game::{self, Moment, Reply, ScriptGame};
use super::homework::{Homework, quality};
use super::instance::Instance;
use super::output;
use crate::forms::{Form, INIT, Options, PLACE, QUALITY, RATE, TETRIS, VERSUS};

/// Compiled code is given up once the interpreter has repeated this many calls, and most of them.
const MAX_REPEATED_CALLS: u64 = 200;

pub struct ScriptPlayer {
    script: Instance,
    /// The form that chooses placements, and the one that plays under the game's rules.
    chooser: Form,
    form: Form,
    may_compile: bool,
    /// Made in `init`, for the game's board and pieces.
    pub(super) compiled: Option<Compiled>,
    /// Why the interpreter answers, unless it was asked to.
    reason: Option<Unsupported>,
    calls: u64,
    pub(super) repeated_calls: u64,
    /// The game's board, until the next piece locks.
    board: Option<ScriptBoard>,
    /// The board as a student's functions have left it. The referee keeps the true one.
    students_board: Option<Board>,
    /// In versus, whose `game` has all that changes, this stands in for the solo game.
    first_position: Option<Game>,
}

impl ScriptPlayer {
    pub fn new(script: Instance, options: Options) -> Self {
        let (source, is_homework) = (script.source(), script.api == Api::Homework);
        let chooser = match is_homework {
            // The other rule sets move pieces in ways that a student's functions do not describe.
            true if options.rules == tetris_sdk::Rules::Homework.into() => Form::Homework,
            false if source.defines(PLACE) => Form::Place,
            _ => Form::Quality,
        };
        let by_ticks =
            !is_homework && source.defines(TETRIS) && options.rules.solo().is_played_by_ticks();
        let form = match options.rules {
            RuleSet::Versus if source.defines(VERSUS) => Form::Versus,
            _ if by_ticks => Form::Tick,
            _ => chooser,
        };
        Self {
            may_compile: !options.interpret && source.defines(form.function()),
            script,
            chooser,
            form,
            compiled: None,
            reason: None,
            calls: 0,
            repeated_calls: 0,
            board: None,
            students_board: None,
            first_position: None,
        }
    }

    fn board(&mut self, view: &View) -> ScriptBoard {
        self.board.get_or_insert_with(|| ScriptBoard::new(view.board().clone())).clone()
    }

    #[inline(always)]
    fn answer(&mut self, form: Form, game: &Game, clock: &mut Clock) -> Result<Reply, Fault> {
        let view = game.view();
        self.answer_at(form, &view, Moment::new(&view, clock.to_go_ms()), clock)
    }

    #[inline(always)]
    fn answer_at(
        &mut self,
        form: Form,
        view: &View,
        moment: Moment,
        clock: &mut Clock,
    ) -> Result<Reply, Fault> {
        output::begin_call();
        self.calls += 1;
        // Only the attempts are on the clock. Compiling, and undoing an attempt, are the arena's work.
        while let Some(compiled) = &mut self.compiled {
            assert_eq!(form, self.form, "a script is asked at one level throughout a game");
            let (script, board) =
                (&mut self.script, self.students_board.as_ref().unwrap_or(view.board()));
            if let Some(reply) = clock.charge(|| compiled.run(script, board, &moment)) {
                if let Err(reason) = compiled.record(script, board, &moment) {
                    self.give_up(reason);
                }
                return Ok(reply);
            }
            let recovery = compiled.recover(script);
            output::repeat_call();
            match recovery {
                Recovery::Retry => {}
                Recovery::GiveUp(reason) => self.give_up(reason),
                Recovery::Interpret(reason) => {
                    self.reason = Some(reason);
                    break;
                }
            }
        }
        self.answer_slowly(form, view, moment, clock)
    }

    fn give_up(&mut self, reason: Unsupported) {
        if let Some(compiled) = self.compiled.take() {
            compiled.discard();
        }
        self.reason = Some(reason);
    }

    /// This is kept out of line, away from the compiled path.
    #[inline(never)]
    fn answer_slowly(
        &mut self,
        form: Form,
        view: &View,
        moment: Moment,
        clock: &mut Clock,
    ) -> Result<Reply, Fault> {
        let start = Instant::now();
        let reply = clock.charge(|| self.interpret(form, view, moment))?;
        let Some(reason) = self.reason.clone() else { return Ok(reply) };
        let position = reason.position.or_else(self.script.source().start_of(form.function()));
        self.script.profile.add(
            position,
            &format!("whole calls, because {}", reason.reason),
            start.elapsed(),
        );
        self.repeated_calls += 1;
        if self.repeated_calls > MAX_REPEATED_CALLS.max(self.calls / 2) {
            self.give_up(reason);
        } else if let Some(Err(reason)) =
            self.compiled.as_mut().map(|it| it.resume(&mut self.script))
        {
            self.give_up(reason);
        }
        Ok(reply)
    }

    fn interpret(&mut self, form: Form, view: &View, moment: Moment) -> Result<Reply, Fault> {
        let board = self.board(view);
        let (script, game) =
            (&mut self.script, || [ScriptGame::value(view.setup(), board.clone(), moment.clone())]);
        match form {
            Form::Tick => {
                script.call(TETRIS, game(), game::A_MOVE, game::read_move).map(Reply::Move)
            }
            Form::Place => script
                .call(PLACE, game(), game::A_PLACEMENT, game::read_placement)
                .map(Reply::Placement),
            Form::Versus => {
                let game = moment.versus.as_deref().cloned().unwrap_or_default();
                let (wanted, read) = (crate::versus::A_CANDIDATE, crate::versus::read_candidate);
                script.call(VERSUS, [game], wanted, read).map(Reply::Candidate)
            }
            Form::Homework => {
                let mut board = self.students_board.as_ref().unwrap_or(view.board()).clone();
                let placement = homework::play_piece(
                    &mut Homework(script),
                    &mut board,
                    view.piece(),
                    view.next_piece(),
                )?;
                Ok(Reply::Homework(placement, Box::new(board)))
            }
            Form::Quality => {
                let mut fault = None;
                let placement = view.choose(|candidate| {
                    if fault.is_some() {
                        return f64::NAN;
                    }
                    let rating = quality(
                        script,
                        &board,
                        candidate.shape,
                        candidate.position,
                        view.next_piece(),
                    );
                    rating.map_err(|found| fault = Some(found)).unwrap_or(f64::NAN)
                });
                fault.map_or(Ok(Reply::Placement(placement.into())), Err)
            }
        }
    }

    /// `this`, as the interpreter would have it.
    pub(super) fn state(&mut self) -> Dynamic {
        self.compiled.as_mut().map_or_else(|| self.script.state.clone(), Compiled::state)
    }
}

impl Player for ScriptPlayer {
    fn abilities(&self) -> Abilities {
        let source = self.script.source();
        let tick = source.defines(TETRIS) && self.script.api != Api::Homework;
        let (place, versus) = (source.defines(self.chooser.function()), source.defines(VERSUS));
        Abilities { tick, place, versus, ..Abilities::default() }
    }

    fn init(&mut self, game: &Game, clock: &mut Clock) -> Result<(), Fault> {
        let (view, script) = (game.view(), &mut self.script);
        (self.board, self.students_board) = (None, None);
        self.first_position = (self.form == Form::Versus).then(|| game.clone());
        if let Some(mut compiled) = self.compiled.take() {
            script.state = compiled.state();
            compiled.discard();
        }
        output::begin_call();
        if script.source().defines(INIT) && script.api != Api::Homework {
            let (setup, start) = (Dynamic::from(view.setup().clone()), Instant::now());
            clock.charge(|| script.call(INIT, [setup], "anything", |_| Ok(())))?;
            let cause = "`init`, which is not compiled; the top level runs off the clock";
            script.profile.add(script.source().start_of(INIT), cause, start.elapsed());
        }
        if self.may_compile {
            self.compiled =
                Compiled::new(script, self.form, &view).map_err(|it| self.reason = Some(it)).ok();
        }
        Ok(())
    }

    fn tick(&mut self, game: &Game, clock: &mut Clock) -> Result<Move, Fault> {
        match self.answer(Form::Tick, game, clock)? {
            Reply::Move(answer) => Ok(answer),
            _ => unreachable!("`tetris` answers with a move"),
        }
    }

    fn place(&mut self, game: &Game, clock: &mut Clock) -> Result<Answer, Fault> {
        match self.answer(self.chooser, game, clock)? {
            Reply::Placement(answer) => Ok(answer),
            Reply::Homework(placement, board) => {
                self.students_board = Some(*board);
                Ok(placement.into())
            }
            Reply::Move(_) | Reply::Candidate(_) => unreachable!("other functions give these"),
        }
    }

    fn versus(&mut self, view: &versus::View, clock: &mut Clock) -> Result<versus::Move, Forfeit> {
        let moment = Moment { versus: Some(crate::versus::game(view).into()), ..Moment::default() };
        let solo = self.first_position.take().expect("`init` comes first");
        let reply = self.answer_at(Form::Versus, &solo.view(), moment, clock);
        self.first_position = Some(solo);
        let Reply::Candidate(index) = reply? else {
            unreachable!("`versus` answers with a candidate")
        };
        Forfeit::unless_listed(view, index)
    }

    fn replaced(&mut self, _: &Game) {
        self.board = None;
    }

    fn locked(&mut self, _: &Lock, _: &Game) {
        self.board = None;
    }

    fn rate(&mut self, game: &Game, placement: Placement) -> Option<f64> {
        let view = game.view();
        let candidate = view.board().candidate(view.setup().rules(), view.piece(), placement)?;
        let function = if self.chooser == Form::Place { RATE } else { QUALITY };
        if !self.script.source().defines(function) || candidate.tops_out() {
            return None;
        }
        let board = self.students_board.clone().map_or_else(|| self.board(&view), ScriptBoard::new);
        // Being watched must not change how a script with state plays.
        let copy = self.state();
        let state = std::mem::replace(&mut self.script.state, copy);
        output::begin_call();
        let rating = if function == RATE {
            let candidate = Dynamic::from(game::candidate(&board, candidate));
            let view = ScriptGame::value(
                view.setup(),
                board,
                Moment::new(&view, view.time_to_go().as_millis() as u64),
            );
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

    fn hotspots(&self) -> Vec<Hotspot> {
        if self.may_compile {
            self.script.profile.hotspots(self.script.source())
        } else {
            Vec::new()
        }
    }

    fn term(&mut self, _: &Game) -> Result<(), Fault> {
        Ok(())
    }
}
