//! Puts one method's trials to a solution.

use std::time::Duration;

use anyhow::Result;

use super::property::{Outcome, Property};
use super::suite::{Tests, Trial};
use crate::case::{Case, Method, STANDARD_SIZE};
use crate::solution::{Answer, Solution, Value};

/// A hang or an exit costs a new start. After this many, a property is judged on the trials so far.
const MAX_FATAL_CALLS: usize = 2;
/// Questions are sent in batches, which grow to this size while they are answered quickly.
const BATCH: usize = 32;
const QUICK: Duration = Duration::from_millis(200);

/// A trial whose cases were all answered.
pub struct Attempt<'a> {
    pub trial: &'a Trial,
    pub cases: Vec<&'a Case>,
    pub answers: Vec<&'a Answer>,
    pub outcome: Option<Outcome>,
}

impl Attempt<'_> {
    pub fn is_correct(&self) -> bool {
        self.outcome.as_ref() == Some(&self.trial.correct)
    }

    pub fn has_error(&self) -> bool {
        self.answers.iter().any(|answer| answer.value.is_err())
    }

    pub fn is_standard(&self) -> bool {
        self.trial.size == STANDARD_SIZE
    }

    /// Whether the higher stack was rated higher.
    pub fn is_reversed(&self) -> bool {
        match (&self.outcome, &self.trial.correct) {
            (Some(Outcome::Order(found)), Outcome::Order(correct)) => {
                found.is_ne() && *found == correct.reverse()
            }
            _ => false,
        }
    }
}

/// A solution's answers to one method's cases.
pub struct TestRun<'a> {
    pub tests: &'a Tests,
    answers: Vec<Option<Answer>>,
}

impl<'a> TestRun<'a> {
    /// The standard board comes first, since a solution may remember the first size that it sees.
    pub fn new(method: Method, tests: &'a Tests, solution: &mut Solution) -> Result<Self> {
        let mut answers = vec![None; tests.cases.len()];
        for &property in Property::of_method(method) {
            let mut is_queued: Vec<_> = answers.iter().map(Option::is_some).collect();
            let trials = tests.trials.iter().filter(|trial| trial.property() == property);
            let mut queue: Vec<_> = trials.flat_map(|trial| &trial.cases).copied().collect();
            queue.retain(|&index| !std::mem::replace(&mut is_queued[index], true));
            let (mut queue, mut fatal_calls, since) = (&queue[..], 0, solution.spent());
            let mut batch = 1;
            while !queue.is_empty()
                && fatal_calls < MAX_FATAL_CALLS
                && solution.spent() - since < solution.allowance.property
            {
                let questions: Vec<_> =
                    queue.iter().take(batch).map(|&index| &*tests.questions[index]).collect();
                let before = solution.spent();
                let found = solution.ask_all(method, &questions)?;
                batch = if solution.spent() - before < QUICK { BATCH.min(4 * batch) } else { 1 };
                for answer in found {
                    fatal_calls += usize::from(answer.was_fatal);
                    answers[queue[0]] = Some(answer);
                    queue = &queue[1..];
                }
            }
        }
        Ok(Self { tests, answers })
    }

    pub fn attempts(&self) -> Vec<Attempt<'_>> {
        let attempt = |trial: &'a Trial| {
            let answers = trial.cases.iter().map(|&index| self.answers[index].as_ref());
            let answers = answers.collect::<Option<Vec<_>>>()?;
            let cases = trial.cases.iter().map(|&index| &self.tests.cases[index]).collect();
            Some(Attempt { trial, cases, outcome: Outcome::observed(&answers), answers })
        };
        self.tests.trials.iter().filter_map(attempt).collect()
    }

    /// Every call that was made, on any size.
    pub fn calls(&self) -> impl Iterator<Item = (&Case, &Answer)> + Clone {
        self.tests
            .cases
            .iter()
            .zip(&self.answers)
            .filter_map(|(case, answer)| Some((case, answer.as_ref()?)))
    }

    pub fn standard_calls(&self) -> impl Iterator<Item = (&Case, &Answer)> + Clone {
        self.calls().filter(|(case, _)| case.size() == STANDARD_SIZE)
    }

    /// Whether the method never gives two different values on the standard board, or always gives
    /// back the board that it was given.
    pub fn is_constant(&self) -> bool {
        let values = self.standard_calls().filter_map(|(_, answer)| answer.value.as_ref().ok());
        let mut values =
            values.filter(|value| !matches!(value, Value::Quality(quality) if quality.is_nan()));
        let first = values.next();
        let is_given = |(case, answer): (&Case, &Answer)| matches!(&answer.value, Ok(Value::Board(board)) if *board == case.board);
        values.all(|value| Some(value) == first) || self.standard_calls().all(is_given)
    }
}
