//! One compilation of a script: its machine code, and the memory that the code runs in.

use rhai::Map;
use tetris_sdk::{Evaluator, FeatureSet, PieceIndex, Setup};

use super::boxing::Converter;
use super::fallback::Fallbacks;
use super::inference::Inference;
use super::ir::Program;
use super::jit::Code;
use super::layout::Demand;
use super::lower::{self, Entry, Lowered, Unsupported};
use super::runtime::Runtime;
use super::schema::Schema;
use super::script::Script;
use super::state::State;
use super::{scalar, vector};
use crate::forms::Form;

const MAX_PREPARED_PIECES: usize = 32;

pub struct Unit {
    pub form: Form,
    pub runtime: Runtime,
    pub demand: Demand,
    /// That of the argument of `versus`.
    pub game: Option<Schema>,
    /// Apart from the runtime's, so that a search does not overwrite the batch that is being rated.
    pub evaluator: Evaluator,
    pub state: State,
    pub fallbacks: Fallbacks,
    /// Why the code bails out at each place where that is no error.
    pub reasons: Vec<Unsupported>,
    /// The programs of the entries and of the functions, until their code is made.
    pub deferred: Option<[Vec<Program>; 2]>,
    pub entries: Vec<Code>,
    pub functions: Vec<Code>,
    pub vector: Option<Code>,
    pub calls: u64,
    pub vector_failures: u64,
    /// Whether the lists of the game's board and candidates have been filled.
    pub has_lists: bool,
    pub may_have_full_rows: bool,
}

fn no_code(why: String) -> Unsupported {
    Unsupported::new(format!("code cannot be generated on this machine: {why}"))
}

impl Unit {
    /// `bytes` is how much data the script may have.
    pub fn new(
        script: &Script,
        form: Form,
        this: &Map,
        setup: &Setup,
        mut inference: Inference,
        bytes: usize,
    ) -> Result<Self, Unsupported> {
        let entries: &[Entry] = match form {
            Form::Tick => &[Entry::Tick],
            Form::Place => &[Entry::Place],
            Form::Quality => &[Entry::Choose],
            Form::Homework => &Entry::HOMEWORK,
            Form::Versus => &[Entry::Versus],
        };
        let Lowered { entries, functions, fallbacks, reasons } =
            lower::lower(script, entries, this, setup, &mut inference)?;
        // Lanes run side by side, so they cannot take turns to change `this`.
        let lanes = (form == Form::Quality && inference.state.is_empty())
            .then(|| {
                lower::lower(script, &[Entry::RateLanes], this, setup, &mut Inference::default())
                    .ok()?
                    .entries
                    .pop()
            })
            .flatten()
            .filter(|(program, live)| vector::can_run(program, live));
        let mut demand = Demand::default();
        demand.game_candidates.is_used = form == Form::Quality;
        entries
            .iter()
            .chain(&functions)
            .chain(&lanes)
            .for_each(|(program, live)| demand.add(program, live));
        demand.game_board.is_used |= form == Form::Homework;
        demand.rates_repeats = setup.rules().lists_repeated_turns()
            && !(inference.state.is_empty() && fallbacks.is_empty());
        demand.game_candidates.own_rows |= demand.rates_repeats;
        let game = (form == Form::Versus).then(|| super::versus::schema(&mut inference));
        let runtime = Runtime::new(setup, demand, &inference.families, bytes);
        let vector =
            lanes.map(|(program, _)| Code::new(program, &runtime.layout, vector::generate));
        let mut unit = Self {
            form,
            demand,
            game,
            evaluator: Evaluator::new(setup),
            state: State::new(&inference, form == Form::Homework, script.reads_the_time),
            // Rhai makes text of a value with the script's own `to_string`, if there is one.
            fallbacks: Fallbacks::new(
                fallbacks,
                inference,
                script.functions("to_string").is_empty(),
            ),
            reasons,
            deferred: Some(
                [entries, functions].map(|all| all.into_iter().map(|it| it.0).collect()),
            ),
            entries: Vec::new(),
            functions: Vec::new(),
            vector: vector.transpose().map_err(no_code)?,
            runtime,
            calls: 0,
            vector_failures: 0,
            has_lists: false,
            may_have_full_rows: form == Form::Homework,
        };
        if unit.vector.is_none() {
            unit.complete()?;
        }
        unit.lay_out_pieces(setup);
        Ok(unit)
    }

    /// Has the evaluators build their tables and touch their memory now, for stacks up to the top.
    fn lay_out_pieces(&mut self, setup: &Setup) {
        let mut board = setup.empty_board();
        for row in [setup.height() - 1, setup.height() / 2, setup.height() / 4, 0] {
            board.set(row, 0, true);
            for piece in
                (0..setup.pieces().len().min(MAX_PREPARED_PIECES)).filter_map(PieceIndex::new)
            {
                for evaluator in [&mut self.evaluator, &mut self.runtime.evaluator] {
                    evaluator.batch(&board, piece, FeatureSet::NONE);
                }
            }
        }
    }

    /// Beside vector code, scalar code is seldom needed. It is not made until this is called.
    pub fn complete(&mut self) -> Result<(), Unsupported> {
        if let Some(programs) = self.deferred.take() {
            let code = |program| {
                Code::new(program, &self.runtime.layout, scalar::generate).map_err(no_code)
            };
            let [entries, functions] =
                programs.map(|all| all.into_iter().map(code).collect::<Result<_, _>>());
            (self.entries, self.functions) = (entries?, functions?);
        }
        Ok(())
    }

    pub fn state_and_converter(&mut self) -> (&mut State, Converter<'_>) {
        (
            &mut self.state,
            Converter { runtime: &mut self.runtime, inference: &mut self.fallbacks.inference },
        )
    }
}
