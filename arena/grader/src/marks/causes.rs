//! Finds the few mistakes that explain a method's failures.

use super::mistakes::{self, Mistake};
use super::property::Outcome;
use super::run::Attempt;
use crate::case::Method;
use crate::solution::Value;

/// Many guesses together would explain anything.
const MAX_CAUSES: usize = 3;
/// The share of all failures that the causes must explain together.
const MIN_EXPLAINED: f64 = 0.75;
const MIN_EVIDENCE: usize = 2;
/// An error hides the answer, so it does not show that the rest of the method is correct.
const REPEATED_ERROR_CREDIT: f64 = 0.5;

pub const INTEGER_DIVISION: &str =
    "integer division. Dividing two whole numbers drops the fraction, so write 1.0 in place of 1.";

pub struct Cause {
    /// `None` for a mistake that fits no model.
    pub text: Option<String>,
    /// The indices of the attempts that failed because of it.
    pub failures: Vec<usize>,
    /// What such an attempt earns outside the one property that the cause is penalised in.
    pub repeat_credit: f64,
    /// The number of attempts that it should have affected in another way than was seen.
    misses: usize,
}

impl Cause {
    fn new(text: Option<&str>, attempts: &[Attempt], explains: impl Fn(&Attempt) -> bool) -> Self {
        let is_explained =
            |&index: &usize| is_failure(&attempts[index]) && explains(&attempts[index]);
        Self {
            text: text.map(String::from),
            failures: (0..attempts.len()).filter(is_explained).collect(),
            repeat_credit: 1.0,
            misses: 0,
        }
    }
}

fn is_failure(attempt: &Attempt) -> bool {
    attempt.is_standard() && !attempt.is_correct()
}

/// The causes of the failures on the standard board. Failures that fit no model count as one
/// mistake if the method is mostly correct, or if most of them are errors.
pub fn find(method: Method, attempts: &[Attempt], is_mostly_correct: bool) -> Vec<Cause> {
    let mut unexplained: Vec<_> = attempts.iter().map(is_failure).collect();
    let count = |unexplained: &[bool]| unexplained.iter().filter(|&&is| is).count();
    let failures = count(&unexplained);
    if failures == 0 {
        return Vec::new();
    }
    let mut candidates: Vec<_> = mistakes::for_method(method)
        .iter()
        .filter_map(|mistake| matched(mistake, attempts))
        .collect();
    candidates.extend([null_cells(attempts)].into_iter().chain(integer_division(attempts)));
    let mut causes = Vec::new();
    while causes.len() < MAX_CAUSES {
        let new =
            |cause: &Cause| cause.failures.iter().filter(|&&index| unexplained[index]).count();
        let useful = (0..candidates.len()).filter(|&at| new(&candidates[at]) >= MIN_EVIDENCE);
        let Some(best) =
            useful.min_by_key(|&at| candidates[at].misses as isize - new(&candidates[at]) as isize)
        else {
            break;
        };
        let cause = candidates.remove(best);
        cause.failures.iter().for_each(|&index| unexplained[index] = false);
        causes.push(cause);
    }
    let is_enough = |explained: usize| explained as f64 >= MIN_EXPLAINED * failures as f64;
    if is_enough(failures - count(&unexplained)) {
        return causes;
    }
    let errors = Cause {
        repeat_credit: REPEATED_ERROR_CREDIT,
        ..Cause::new(None, attempts, |attempt| attempt.has_error())
    };
    let unknown = if is_mostly_correct {
        Some(Cause::new(None, attempts, |_| true))
    } else {
        is_enough(errors.failures.len()).then_some(errors)
    };
    Vec::from_iter(swapped_sides(attempts).or(unknown))
}

/// The mistake as a cause, if the solution fails where the model fails, and in the same way.
fn matched(mistake: &Mistake, attempts: &[Attempt]) -> Option<Cause> {
    let mut cause = Cause {
        text: Some(mistake.text.clone()),
        failures: Vec::new(),
        repeat_credit: 1.0,
        misses: 0,
    };
    let mut doubts = 0;
    for (index, attempt) in attempts.iter().enumerate().filter(|(_, attempt)| attempt.is_standard())
    {
        let values: Option<Vec<_>> =
            attempt.cases.iter().map(|case| (mistake.answer)(case)).collect();
        let expected = values.and_then(|values| Outcome::of(&values.iter().collect::<Vec<_>>()));
        let is_boolean = matches!(attempt.trial.correct, Outcome::Value(Value::Legal(_)));
        match expected {
            Some(expected) if expected == attempt.trial.correct => {}
            None if attempt.is_correct() => doubts += 1,
            Some(_) if attempt.is_correct() || !is_boolean && attempt.outcome != expected => {
                cause.misses += 1
            }
            _ => cause.failures.push(index),
        }
    }
    let is_likely = 4 * cause.misses <= cause.failures.len() && doubts <= cause.failures.len();
    cause.misses += doubts;
    is_likely.then_some(cause)
}

fn null_cells(attempts: &[Attempt]) -> Cause {
    let text = "the new rows hold null. Fill them with empty cells.";
    let is_otherwise_correct =
        |attempt: &Attempt| match (&attempt.answers[0].value, &attempt.trial.correct) {
            (Ok(value), Outcome::Value(correct)) => value == correct,
            _ => false,
        };
    Cause::new(Some(text), attempts, is_otherwise_correct)
}

/// Ratings are whole numbers that depend only on h and never put moves in the wrong order, but
/// many different heights share one.
fn integer_division(attempts: &[Attempt]) -> Option<Cause> {
    let rated: Vec<_> =
        attempts.iter().filter(|attempt| attempt.is_standard() && !attempt.has_error()).collect();
    let is_whole = |attempt: &Attempt| {
        attempt
            .answers
            .iter()
            .all(|answer| answer.quality().is_some_and(|quality| quality.fract() == 0.0))
    };
    let is_tie =
        |attempt: &Attempt| attempt.outcome == Some(Outcome::Order(std::cmp::Ordering::Equal));
    // Dividing by h needs a special case for the empty board, which is a mistake of its own.
    let empties = |attempt: &Attempt| attempt.cases.iter().any(|case| case.outcome().0 == 0);
    let fits = rated.iter().all(|attempt| {
        is_whole(attempt) && (attempt.is_correct() || is_tie(attempt) || empties(attempt))
    });
    let cause = Cause::new(Some(INTEGER_DIVISION), attempts, is_tie);
    (fits && 20 * cause.failures.len() >= rated.len()).then_some(cause)
}

/// The method is correct on every square board, and often wrong on the standard one.
pub fn swapped_sides(attempts: &[Attempt]) -> Option<Cause> {
    let text = "swapped rows and columns. The method is correct only on square boards, so the board's \
                width and height are mixed up.";
    let squares: Vec<_> =
        attempts.iter().filter(|attempt| attempt.trial.size.0 == attempt.trial.size.1).collect();
    let cause = Cause::new(Some(text), attempts, |_| true);
    let is_common = 10 * cause.failures.len()
        >= attempts.iter().filter(|attempt| attempt.is_standard()).count();
    let has_large_square = squares.iter().any(|attempt| attempt.trial.size.0 >= 10);
    (is_common && has_large_square && squares.iter().all(|attempt| attempt.is_correct()))
        .then_some(cause)
}
