//! Puts the reference's methods in place of a student's wrong ones.
//!
//! A quality function usually calls the other two methods. It is marked on a mended copy as well,
//! so that one slip is not paid for twice.

use tetris_engine::build::homework::starter::{JAVA_SOLUTION, RHAI_SOLUTION};
use tetris_engine::build::java::tokens;

use super::case::Method;

/// The source, in which each of these methods begins by returning the reference's answer. Its
/// lines keep their numbers.
pub fn mended(source: &str, methods: &[Method], is_java: bool) -> String {
    if methods.is_empty() {
        return source.into();
    }
    let mut mended = source.to_owned();
    for &method in methods {
        let name = if is_java { method.java_name() } else { method.name() };
        let count = if method == Method::CollapseRows { 1 } else { 3 };
        if let Some((body, parameters)) = definition(&mended, name, count) {
            let owner = if is_java { "new ArenaSolution()." } else { "arena_" };
            mended
                .insert_str(body, &format!(" if (true) {{ return {owner}{name}({parameters}); }}"));
        }
    }
    let reference = if is_java {
        let class = JAVA_SOLUTION
            .replace("public class Solution implements TetrisLogic", "class ArenaSolution");
        class.replace("@Override", "")
    } else {
        let names = tokens(RHAI_SOLUTION)
            .windows(2)
            .filter(|pair| pair[0] == "fn")
            .map(|pair| pair[1])
            .collect::<Vec<_>>();
        names.iter().fold(RHAI_SOLUTION.into(), |text: String, name| {
            text.replace(name, &format!("arena_{name}"))
        })
    };
    format!("{mended}\n{reference}")
}

/// Where the body of the function with this name and so many parameters begins, and their names.
/// Rhai's comments and strings are close enough to Java's.
fn definition(source: &str, name: &str, count: usize) -> Option<(usize, String)> {
    let tokens = tokens(source);
    (0..tokens.len()).find_map(|at| {
        let ["fn" | "boolean" | "]", found, "(", rest @ ..] = &tokens[at..] else { return None };
        let end = rest.iter().position(|token| *token == ")").filter(|_| *found == name)?;
        let brace = rest.get(end + 1).filter(|token| **token == "{")?;
        let is_name = |token: &&&str| !matches!(**token, "[" | "]");
        let names =
            rest[..end].split(|token| *token == ",").map(|one| one.iter().rfind(is_name).copied());
        let names = names.collect::<Option<Vec<_>>>().filter(|names| names.len() == count)?;
        Some((brace.as_ptr().addr() - source.as_ptr().addr() + 1, names.join(", ")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_comments_and_overloads_are_not_the_definition() {
        for (source, parameters) in [
            ("/* fn f(a, b) { */ fn g() { if f(c, d) { } } fn f(é, x) {@ }", "é, x"),
            ("boolean f(int a) { } Cell[][] f(final Cell a[][], Position b)\n{@ }", "a, b"),
        ] {
            assert_eq!(definition(source, "f", 2), source.find('@').zip(Some(parameters.into())));
        }
        assert_eq!(definition("fn f(a, b", "f", 2), None);
    }
}
