//! Mistakes that the source shows, and that the answers alone do not.

use crate::case::Method;
use crate::class::Code;

/// Whether a body, as tokens, has a mistake; and the text that is read after "Likely cause:".
type Sign = (fn(&[&str]) -> bool, &'static str);

const SIGNS: [Sign; 6] = [
    (
        |body| {
            body.windows(5)
                .any(|words| matches!(words, ["if" | "while", "(", _, "=", value] if *value != "="))
        },
        "`=` in a condition, which changes the variable. Compare with `==`.",
    ),
    (
        |body| {
            body.split(|word| *word == ";").any(
                |test| matches!(test, [_, "<", "=", .., ".", "length"] if !test.contains(&"-")),
            )
        },
        "a loop that goes one past the end of an array. The last index is length - 1, so write `<` in place of `<=`.",
    ),
    (
        |body| {
            body.split(|word| [";", "!"].contains(word)).any(|part| {
                has(part, &["if", "(", "piece", "["])
                    && has(part, &["isFilled", "(", ")", "|", "|"])
            })
        },
        "`||` in place of `&&`. Two cells overlap only if both are filled.",
    ),
    (
        |body| compares(body, &["null"]) && !body.contains(&"isFilled"),
        "empty cells are objects, not null. Ask a cell whether it isFilled().",
    ),
    (
        |body| compares(body, &["new", "Cell"]) || has(body, &["equals", "(", "new", "Cell"]),
        "a new cell is not equal to any other cell. Ask a cell whether it isFilled().",
    ),
    (
        |body| {
            (0..body.len()).any(|at| {
                body[at..].starts_with(&["if", "("]) && after_brackets(&body[at + 1..]) == Some(";")
            })
        },
        "a semicolon directly after `if (...)`. It ends the `if`, so what follows it always runs.",
    ),
];

/// The causes in this Java method, and in the student's helpers that it calls.
pub fn source_causes(code: &Code, method: Method) -> Vec<String> {
    let methods = code.methods();
    let is_graded =
        |name: &str| Method::ALL.iter().any(|it| it.name_in(crate::case::Language::Java) == name);
    let mut used: Vec<_> = methods
        .iter()
        .filter(|(body, _)| body.name == method.name_in(crate::case::Language::Java))
        .collect();
    while let Some(helper) = methods.iter().find(|(helper, _)| {
        let is_called = used.iter().any(|(_, words)| has(words, &[&helper.name, "("]));
        is_called
            && !is_graded(&helper.name)
            && used.iter().all(|(known, _)| known.name != helper.name)
    }) {
        used.push(helper);
    }
    let found = SIGNS.iter().filter(|(shows, _)| used.iter().any(|(_, words)| shows(words)));
    found.map(|(_, text)| text.to_string()).collect()
}

fn has(body: &[&str], run: &[&str]) -> bool {
    body.windows(run.len()).any(|window| window == run)
}

/// Whether a cell is compared with this, by `==` or `!=`. A cell is an element of a row, or a variable
/// that was declared as one.
fn compares(body: &[&str], value: &[&str]) -> bool {
    (0..body.len()).any(|at| match &body[at..] {
        [cell, "=" | "!", "=", rest @ ..] => {
            rest.starts_with(value) && (*cell == "]" || has(body, &["Cell", cell]))
        }
        _ => false,
    })
}

/// The token after the bracket that closes the first one.
fn after_brackets<'a>(words: &[&'a str]) -> Option<&'a str> {
    let mut depth = 0;
    let close = words.iter().position(|word| {
        depth += i32::from(*word == "(") - i32::from(*word == ")");
        depth == 0
    })?;
    words.get(close + 1).copied()
}
