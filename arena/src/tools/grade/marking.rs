//! Sits one submission for the paper, and gives its marks.

use anyhow::Result;
use tetris_sdk::Piece;

use super::case::{Case, Method};
use super::examinee::{Answer, Examinee};
use super::paper::Paper;
use super::rubric::{Property, rubric};
use super::shrink::{size, smaller};

/// The most trials to spend on making one counterexample smaller.
const SHRINKING_TRIALS: usize = 1500;

/// A trial that a submission got wrong.
#[derive(Clone, Debug)]
pub struct Failure {
    pub property: Property,
    pub trial: Vec<Case>,
    pub answers: Vec<Answer>,
}

/// How one method did.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub method: Method,
    /// One for each property that it lacks, in the rubric's order.
    pub failures: Vec<Failure>,
}

impl Verdict {
    pub fn of(method: Method, paper: &Paper, examinee: &mut Examinee) -> Result<Self> {
        let mut failures = Vec::new();
        for &(property, _) in rubric(method) {
            if let Some(failure) = first_failure(method, property, paper, examinee)? {
                failures.push(shrunk(failure, examinee)?);
            }
        }
        Ok(Self { method, failures })
    }

    pub fn marks(&self) -> u64 {
        let is_earned = |property| self.failures.iter().all(|failure| failure.property != property);
        let earned = || rubric(self.method).iter().filter(|(property, _)| is_earned(*property));
        if earned().all(|(property, _)| property.is_trivial()) {
            return 0;
        }
        earned().map(|(_, marks)| marks).sum()
    }

    pub fn smallest_failure(&self) -> Option<&Failure> {
        self.failures.iter().min_by_key(|failure| size(&failure.trial))
    }

    /// For a solution of the challenge problem, which need not order moves by h, though it must
    /// rate them all. Says whether that forgave anything.
    pub fn forgive_order(&mut self) -> bool {
        let before = self.failures.len();
        self.failures.retain(|failure| {
            failure.property.is_conduct()
                || failure.answers.iter().any(|answer| answer.value.is_err())
        });
        self.failures.len() < before
    }
}

/// A call that gives no value is a counterexample by itself, so the rest of its trial is dropped.
fn attempt(property: Property, trial: &[Case], examinee: &mut Examinee) -> Result<Failure> {
    let mut answers = Vec::new();
    for case in trial {
        let answer = examinee.ask(case)?;
        if answer.value.is_err() {
            return Ok(Failure { property, trial: vec![case.clone()], answers: vec![answer] });
        }
        answers.push(answer);
    }
    Ok(Failure { property, trial: trial.to_vec(), answers })
}

impl Failure {
    fn is_real(&self) -> bool {
        !self.property.holds(&self.trial, &self.answers)
    }

    fn was_fatal(&self) -> bool {
        self.answers.iter().any(|answer| answer.was_fatal)
    }
}

fn first_failure(
    method: Method,
    property: Property,
    paper: &Paper,
    examinee: &mut Examinee,
) -> Result<Option<Failure>> {
    // Conduct is judged on the calls that were made anyway, so it brings no further hang.
    let trials: Vec<&[Case]> = if property.is_conduct() {
        let asked = paper.cases(method).filter(|case| examinee.answered(case).is_some());
        asked.map(std::slice::from_ref).collect()
    } else {
        paper.trials(property).collect()
    };
    for trial in trials {
        let found = attempt(property, trial, examinee)?;
        if found.is_real() {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// Takes smaller trials for as long as one fails too. Those that stop the submission cost a new
/// start each, so the search ends at the first.
fn shrunk(mut failure: Failure, examinee: &mut Examinee) -> Result<Failure> {
    let (property, mut budget) = (failure.property, 0..SHRINKING_TRIALS);
    'smaller: while !failure.was_fatal() {
        let trial = failure.trial.clone();
        for (trial, _) in
            smaller(&trial).filter(|trial| property.is_tried_by(trial)).zip(&mut budget)
        {
            let found = attempt(property, &trial, examinee)?;
            if found.is_real() {
                failure = found;
                continue 'smaller;
            }
            if found.was_fatal() {
                break;
            }
        }
        break;
    }
    Ok(failure)
}

/// Whether the next piece ever changes its rating of a move, on the paper's largest boards.
pub fn uses_next_piece(paper: &Paper, examinee: &mut Examinee) -> Result<bool> {
    let others = Piece::tetrominoes().into_iter().cycle();
    for (case, other) in paper.cases(Method::ComputeMoveQuality).rev().take(300).zip(others) {
        let other = Case { next: Some(other), ..case.clone() };
        let Ok(rating) = examinee.ask(case)?.value else { break };
        let Ok(other) = examinee.ask(&other)?.value else { break };
        if rating != other {
            return Ok(true);
        }
    }
    Ok(false)
}
