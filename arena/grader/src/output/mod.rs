//! A class's marks in the forms that teachers, students and course systems read.

pub mod autograder;
mod feedback;
pub mod gradebook;
mod gradescope;
mod sheet;

use super::marks::{Counterexample, MethodResult};
use super::work::Work;

impl Work {
    /// For each method that lost marks: on what and why, and the smallest counterexample.
    fn losses(&self) -> impl Iterator<Item = (Vec<String>, &Counterexample)> {
        self.results.iter().filter_map(|result| {
            let lost = || result.properties.iter().filter(|one| one.has_lost());
            let example = lost()
                .filter_map(|one| one.counterexample.as_ref())
                .min_by_key(|example| example.size)?;
            let names: Vec<_> =
                lost().filter(|one| one.failed.0 > 0).map(|one| one.property.name()).collect();
            let heading = format!("{}, fails on: {}.", self.score(result), names.join("; "));
            Some(([vec![heading], explanation(result)].concat(), example))
        })
    }

    fn score(&self, result: &MethodResult) -> String {
        format!(
            "{}, {} of {}",
            result.method.name_in(self.language),
            result.earned(),
            result.worth()
        )
    }
}

/// The sentences that say why a method lost marks.
fn explanation(result: &MethodResult) -> Vec<String> {
    let mut sentences = Vec::new();
    if result.is_constant && result.has_errors {
        sentences.push(
            "It fails with an error, or else always gives the same answer, so it earns no marks."
                .into(),
        );
    } else if result.is_constant {
        sentences.push(
            "It never gives an answer that depends on its arguments, so it earns no marks.".into(),
        );
    }
    if result.earned() < result.worth() {
        sentences.extend(result.causes.iter().map(|cause| format!("Likely cause: {cause}")));
    }
    sentences
}
