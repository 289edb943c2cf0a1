//! Turns a method's answers into marks.

use anyhow::Result;

use super::causes::{self, Cause, INTEGER_DIVISION};
use super::counterexample::Counterexample;
use super::run::{Attempt, TestRun};
use super::shrink::{Failure, size};
use super::{Marks, Property, Rubric, TestSuite};
use crate::case::{Method, STANDARD_SIZE};
use crate::solution::{HUNG, Solution};

/// A method that earns this share over all its trials is mostly correct.
const MOSTLY_CORRECT: f64 = 0.5;

#[derive(Clone, Debug)]
pub struct PropertyResult {
    pub property: Property,
    pub worth: Marks,
    pub earned: Marks,
    /// How many of its trials failed, and how many there were.
    pub failed: (usize, usize),
    pub counterexample: Option<Counterexample>,
    /// The share of its trials in which every call gave a value.
    answered_share: f64,
}

impl PropertyResult {
    fn new(property: Property, worth: Marks) -> Self {
        Self {
            property,
            worth,
            earned: Marks::default(),
            failed: (0, 0),
            counterexample: None,
            answered_share: 0.0,
        }
    }

    pub fn has_lost(&self) -> bool {
        self.earned < self.worth
    }
}

#[derive(Clone, Debug)]
pub struct MethodResult {
    pub method: Method,
    /// In the rubric's order.
    pub properties: Vec<PropertyResult>,
    /// Each is to be read after "Likely cause:".
    pub causes: Vec<String>,
    /// Whether known mistakes explain the wrong answers on the standard board.
    pub is_understood: bool,
    pub is_constant: bool,
    /// Whether any call on the standard board threw, hung or gave no value.
    pub has_errors: bool,
}

impl MethodResult {
    /// For a submission that cannot be run.
    pub fn untested(method: Method, rubric: &Rubric) -> Self {
        let properties =
            rubric.properties(method).map(|(property, worth)| PropertyResult::new(property, worth));
        Self {
            method,
            properties: properties.collect(),
            causes: Vec::new(),
            is_understood: false,
            is_constant: false,
            has_errors: false,
        }
    }

    pub fn test(
        method: Method,
        suite: &TestSuite,
        rubric: &Rubric,
        solution: &mut Solution,
    ) -> Result<Self> {
        let run = TestRun::new(method, suite.of(method), solution)?;
        let attempts = run.attempts();
        let mut result = Self::untested(method, rubric);
        let causes = match run.is_constant() {
            true => Vec::from_iter(causes::swapped_sides(&attempts)),
            false => {
                causes::find(method, &attempts, overall_share(&attempts, true) > MOSTLY_CORRECT)
            }
        };
        result.is_constant = run.is_constant() && causes.is_empty();
        result.has_errors = run.standard_calls().any(|(_, answer)| answer.value.is_err());
        result.is_understood = causes.iter().any(|cause| cause.text.is_some());
        result.score_answers(&attempts, &causes, rubric);
        result.score_conduct(&run, rubric);
        result.causes.splice(..0, causes.into_iter().filter_map(|cause| cause.text));
        if result.is_constant {
            result.properties.iter_mut().for_each(|one| one.earned = Marks::default());
            let is_zero = run.standard_calls().all(|(_, answer)| answer.quality() == Some(0.0));
            result.causes = Vec::from_iter(
                is_zero.then(|| format!("the method is unfinished, or has {INTEGER_DIVISION}")),
            );
        }
        if run
            .calls()
            .any(|(_, answer)| answer.value.as_ref().is_err_and(|instead| instead == HUNG))
        {
            result.causes.push("a loop that never ends. Check that each turn of a loop changes what its condition tests.".into());
        }
        // Smaller boards would show only that the method assumes a size.
        let may_resize = !result.assumes_size(&attempts);
        for one in result.properties.iter_mut().filter(|one| one.has_lost() && one.failed.0 > 0) {
            let may_resize = may_resize || one.property == Property::AnySize;
            if let Some(failure) = smallest_failure(one.property, may_resize, &run, &attempts) {
                one.counterexample =
                    Some(Counterexample::new(&failure.shrunk(may_resize, solution)?));
            }
        }
        Ok(result)
    }

    pub fn earned(&self) -> Marks {
        self.properties.iter().map(|one| one.earned).sum()
    }

    pub fn worth(&self) -> Marks {
        self.properties.iter().map(|one| one.worth).sum()
    }

    /// Whether any trial failed, even one that the rubric gives no marks for.
    pub fn has_failures(&self) -> bool {
        self.properties.iter().any(|one| one.failed.0 > 0)
    }

    /// Whether an answer on the standard board was wrong.
    pub fn has_wrong_answers(&self) -> bool {
        self.properties
            .iter()
            .any(|one| one.failed.0 > 0 && is_about_standard_answers(one.property))
    }

    /// For a quality that is judged by its play: gives it at least this share of the marks for the
    /// order of its ratings. It must still rate every move.
    pub fn credit_play(&mut self, share: f64, rubric: &Rubric) {
        for one in self.properties.iter_mut().filter(|one| !one.property.is_conduct()) {
            let share = if one.property == Property::AnySize { 1.0 } else { share };
            one.earned = one.earned.max(rubric.earned(one.worth, share * one.answered_share));
            if !one.has_lost() {
                (one.failed.0, one.counterexample) = (0, None);
            }
        }
    }

    fn score_answers(&mut self, attempts: &[Attempt], causes: &[Cause], rubric: &Rubric) {
        let plain: Vec<_> = attempts.iter().map(credit).collect();
        // A mistake is penalised only once, in the property where it costs the most.
        let mut credits = plain.clone();
        let mut charged = Vec::new();
        for cause in causes {
            let mut alone = vec![1.0; attempts.len()];
            cause.failures.iter().for_each(|&index| alone[index] = plain[index]);
            let cost = |one: &&PropertyResult| {
                one.worth.get()
                    * (1.0
                        - share(attempts, &alone, |attempt| {
                            attempt.trial.property() == one.property
                        }))
            };
            let properties =
                self.properties.iter().filter(|one| is_about_standard_answers(one.property));
            let worst =
                properties.rev().max_by(|a, b| cost(a).total_cmp(&cost(b))).map(|one| one.property);
            for &index in &cause.failures {
                credits[index] = cause.repeat_credit;
                charged.extend((Some(attempts[index].trial.topic) == worst).then_some(index));
            }
        }
        charged.into_iter().for_each(|index| credits[index] = plain[index]);

        let assumes_size = self.assumes_size(attempts);
        for one in self.properties.iter_mut().filter(|one| !one.property.is_conduct()) {
            let belongs = |attempt: &Attempt| attempt.trial.property() == one.property;
            let count = |test: &dyn Fn(&Attempt) -> bool| {
                attempts.iter().filter(|one| belongs(one) && test(one)).count()
            };
            one.failed = (count(&|attempt| !attempt.is_correct()), count(&|_| true));
            one.answered_share =
                count(&|attempt| !attempt.has_error()) as f64 / one.failed.1.max(1) as f64;
            let share = if one.property == Property::AnySize && !assumes_size {
                // What fails here fails on the standard board too, and has been penalised there.
                // Only a method that is mostly wrong, for no known reason, loses these marks too.
                let standard = share(attempts, &credits, |attempt| attempt.is_standard());
                if causes.is_empty() { (2.0 * standard).min(1.0) } else { 1.0 }
            } else {
                share(attempts, &credits, belongs)
            };
            one.earned = rubric.earned(one.worth, share);
        }
        if assumes_size {
            self.causes.push(
                "the method assumes a board of 10 by 20. Take the size from the board itself."
                    .into(),
            );
        }
    }

    /// Whether the method does clearly worse on other boards than on the standard one.
    fn assumes_size(&self, attempts: &[Attempt]) -> bool {
        let [standard, other] =
            [true, false].map(|is_standard| overall_share(attempts, is_standard));
        !self.is_constant
            && if standard == 1.0 {
                other < 1.0
            } else {
                standard > MOSTLY_CORRECT && other < standard / 2.0
            }
    }

    fn score_conduct(&mut self, run: &TestRun, rubric: &Rubric) {
        let mut has_changed_arguments = false;
        for one in self.properties.iter_mut().filter(|one| one.property.is_conduct()) {
            let calls = run.standard_calls();
            let holds = |case: &_, answer: &_| {
                one.property.holds(std::slice::from_ref(case), std::slice::from_ref(answer))
            };
            one.failed = (
                calls.clone().filter(|(case, answer)| !holds(case, answer)).count(),
                calls.count(),
            );
            // Working on the argument and returning it is one mistake.
            let is_repeated = one.property == Property::NewBoard && has_changed_arguments;
            let share = if is_repeated {
                1.0
            } else {
                1.0 - one.failed.0 as f64 / one.failed.1.max(1) as f64
            };
            one.earned = rubric.earned(one.worth, share);
            has_changed_arguments |= one.property == Property::Unchanged && one.has_lost();
            if one.failed.0 > 0 && !is_repeated {
                self.causes.push(conduct_cause(one.property).into());
            }
        }
    }
}

fn conduct_cause(property: Property) -> &'static str {
    match property {
        Property::NewBoard => {
            "shared rows. Assigning a row does not copy it, so give each row a new array."
        }
        Property::Colours => {
            "filled cells are made again with another colour. Move the cells themselves."
        }
        _ => {
            "the method works on its argument, or on a copy with shared rows. board.clone() does not copy \
             the rows, but TetrisFrame.cloneBoard does."
        }
    }
}

fn is_about_standard_answers(property: Property) -> bool {
    !property.is_conduct() && property != Property::AnySize
}

/// A reversed order counts against a correct one, so that random ratings earn nothing.
fn credit(attempt: &Attempt) -> f64 {
    f64::from(i8::from(attempt.is_correct()) - i8::from(attempt.is_reversed()))
}

/// The share of the marks that these attempts earn. A failure rate on either side is taken off in
/// full, so a constant or random answer earns nothing.
fn share(attempts: &[Attempt], credits: &[f64], belongs: impl Fn(&Attempt) -> bool) -> f64 {
    let mut sides = [(0.0, 0); 2];
    for (attempt, credit) in attempts.iter().zip(credits).filter(|(attempt, _)| belongs(attempt)) {
        let side = &mut sides[usize::from(attempt.trial.side)];
        *side = (side.0 + 1.0 - credit, side.1 + 1);
    }
    let losses =
        sides.iter().filter(|side| side.1 > 0).map(|(lost, count)| lost / f64::from(*count));
    losses.reduce(|a, b| a + b).map_or(0.0, |loss| (1.0 - loss).max(0.0))
}

/// The same for all trials on the standard board, or for all on the others.
fn overall_share(attempts: &[Attempt], is_standard: bool) -> f64 {
    let credits: Vec<_> = attempts.iter().map(credit).collect();
    share(attempts, &credits, |attempt| attempt.is_standard() == is_standard)
}

fn smallest_failure(
    property: Property,
    may_resize: bool,
    run: &TestRun,
    attempts: &[Attempt],
) -> Option<Failure> {
    let failures: Vec<_> = if property.is_conduct() {
        let calls = run.calls().filter(|(case, _)| may_resize || case.size() == STANDARD_SIZE);
        let failures = calls
            .map(|(case, answer)| Failure::new(property, vec![case.clone()], vec![answer.clone()]));
        failures.filter(Failure::is_real).collect()
    } else {
        let belongs = |attempt: &&Attempt| {
            attempt.trial.property() == property || may_resize && attempt.trial.topic == property
        };
        let failure = |attempt: &Attempt| {
            Failure::new(
                property,
                run.tests.cases_of(attempt.trial),
                attempt.answers.iter().copied().cloned().collect(),
            )
        };
        attempts
            .iter()
            .filter(belongs)
            .filter(|attempt| !attempt.is_correct())
            .map(failure)
            .collect()
    };
    let area = |failure: &Failure| failure.trial[0].board.width() * failure.trial[0].board.height();
    let least = failures.iter().map(area).min()?;
    failures
        .into_iter()
        .filter(|failure| area(failure) == least)
        .min_by_key(|failure| size(&failure.trial))
}
