//! Gradescope's `results.json`.

use serde_json::json;
use tetris_common::text;

use super::explanation;
use super::feedback::{LEGEND, details};
use crate::Class;

impl Class {
    /// For a class of one.
    pub fn gradescope(&self) -> serde_json::Value {
        let work = &self.works[0];
        let plain = |lines: Vec<String>| text::printable_lines(&lines.join("\n")).into_owned();
        let mut tests = Vec::new();
        for result in &work.results {
            for one in &result.properties {
                let why = if one.has_lost() { explanation(result) } else { Vec::new() };
                let legend = Vec::from_iter(one.counterexample.as_ref().map(|_| LEGEND.to_owned()));
                let untested = Vec::from_iter(
                    (one.failed.1 == 0).then(|| "It could not be tested.".to_owned()),
                );
                tests.push(json!({
                    "name": format!("{}: {}", result.method.name_in(work.language), one.property.name()),
                    "name_format": "text",
                    "score": one.earned.to_json(),
                    "max_score": one.worth.to_json(),
                    "status": if one.has_lost() { "failed" } else { "passed" },
                    "output": plain([untested, details(one), why, legend].concat()),
                    "output_format": "text",
                    "visibility": "visible",
                }));
            }
        }
        json!({
            "score": work.total().to_json(),
            "output": plain(self.summary(work)),
            "output_format": "text",
            "tests": tests,
            "leaderboard": [{ "name": "Mean score", "value": work.mean.unwrap_or(0.0) }],
        })
    }
}
