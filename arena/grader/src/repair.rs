//! Finds the methods that keep a solution from compiling, so that the others can still be marked.
//!
//! Every method's body is replaced with one that throws. The bodies are then put back one by one,
//! and each stays if the solution still compiles.

use std::ops::Range;

use anyhow::Result;
use tetris_entry::homework::JavaFile;
use tetris_entry::java::tokens;

use crate::case::{Language, Method};
use crate::class::Code;

/// Each costs one run of the compiler.
const MAX_METHODS: usize = 60;
const NOT_NAMES: [&str; 8] =
    ["if", "for", "while", "switch", "catch", "try", "synchronized", "return"];

/// A method with a body.
#[derive(Clone, Debug)]
pub struct Body {
    pub name: String,
    file: usize,
    /// It lacks a brace, or has one too many.
    is_unbalanced: bool,
    /// The bytes between its braces.
    bytes: Range<usize>,
}

pub struct Repaired {
    pub code: Code,
    /// The name of each method that now only throws, and the compiler's message for it.
    pub broken: Vec<(String, String)>,
}

impl Code {
    pub(crate) fn texts(&self) -> Vec<&str> {
        match self {
            Self::Java(files) => files.iter().map(|file| file.text.as_str()).collect(),
            Self::Rhai { text, .. } => vec![text],
        }
    }

    /// Every method, with the tokens of its body.
    pub(crate) fn methods(&self) -> Vec<(Body, Vec<&str>)> {
        let texts = self.texts();
        let all = texts.iter().enumerate().flat_map(|(file, text)| bodies(text, file));
        all.map(|body| (body.clone(), tokens(&texts[body.file][body.bytes]))).collect()
    }

    /// The same code, in which these methods only throw. Lines keep their numbers.
    fn without(&self, bodies: &[&Body], language: Language) -> Self {
        let edited = |file: usize, text: &str| {
            let mut text = text.to_owned();
            for body in bodies.iter().rev().filter(|body| body.file == file) {
                let (why, lines) = (
                    format!("\"{} does not compile\"", body.name),
                    "\n".repeat(text[body.bytes.clone()].matches('\n').count()),
                );
                let thrown = if language == Language::Java {
                    format!("new java.lang.IllegalStateException({why})")
                } else {
                    why
                };
                text.replace_range(body.bytes.clone(), &format!("{lines}throw {thrown};"));
            }
            text
        };
        match self {
            Self::Rhai { name, text } => Self::Rhai { name: name.clone(), text: edited(0, text) },
            Self::Java(files) => {
                // The grader finds methods by name, so one that is misspelt or missing costs only itself.
                let unbound = |text: String| {
                    text.replace("implements TetrisLogic", "").replace("@Override", "")
                };
                Self::Java(
                    files
                        .iter()
                        .enumerate()
                        .map(|(index, file)| {
                            JavaFile::new(&file.name, unbound(edited(index, &file.text)))
                        })
                        .collect(),
                )
            }
        }
    }
}

/// `None` if the mistake lies outside the methods. `error` gives the reason why code does not load.
pub fn repair(
    code: &Code,
    language: Language,
    error: impl Fn(&Code) -> Result<Option<String>>,
) -> Result<Option<Repaired>> {
    let (completed, mut broken) = with_missing_methods(code);
    let code = completed.as_ref().unwrap_or(code);
    let bodies: Vec<_> = code.methods().into_iter().map(|(body, _)| body).collect();
    let mut left_out: Vec<_> = bodies.iter().collect();
    if bodies.len() > MAX_METHODS || error(&code.without(&left_out, language))?.is_some() {
        return Ok(None);
    }
    for body in &bodies {
        let others: Vec<_> =
            left_out.iter().copied().filter(|other| !std::ptr::eq(*other, body)).collect();
        match error(&code.without(&others, language))? {
            // The compiler points at the next method, which is not at fault.
            Some(_) if body.is_unbalanced => broken.push((
                body.name.clone(),
                "it does not compile, because its braces do not match. Each { needs one }.".into(),
            )),
            Some(message) => broken.push((body.name.clone(), message)),
            None => left_out = others,
        }
    }
    Ok(Some(Repaired { code: code.without(&left_out, language), broken }))
}

/// Adds each of the three Java methods that is not defined, so that those which call it can compile.
fn with_missing_methods(code: &Code) -> (Option<Code>, Vec<(String, String)>) {
    const HEADERS: [&str; 3] = [
        "boolean isLegalPosition(Cell[][] board, Cell[][] piece, Position position)",
        "Cell[][] collapseRows(Cell[][] board)",
        "double computeMoveQuality(Cell[][] board, Cell[][] piece, Position position, Cell[][] nextPiece)",
    ];
    let methods = code.methods();
    let first = methods.iter().find(|(body, _)| body.file == 0);
    let (Code::Java(files), Some((first, _))) = (code, first) else { return (None, Vec::new()) };
    let (mut files, mut missing) = (files.clone(), Vec::new());
    for (name, header) in
        Method::ALL.map(|method| method.name_in(Language::Java)).into_iter().zip(HEADERS)
    {
        if methods.iter().all(|(body, _)| body.name != name) {
            files[0].text.insert_str(
                first.bytes.end + 1,
                &format!(" public {header} {{ throw new java.lang.IllegalStateException(); }}"),
            );
            missing.push((
                name.into(),
                format!("there is no method of this name. Check its spelling: public {header}"),
            ));
        }
    }
    (Some(Code::Java(files)), missing)
}

/// The outermost methods of a file, in order. Constructors are left out, since they set final fields.
fn bodies(text: &str, file: usize) -> Vec<Body> {
    let words = tokens(text);
    let offset = |at: usize| {
        words.get(at).map_or(text.len(), |word| word.as_ptr().addr() - text.as_ptr().addr())
    };
    let is_word =
        |word: &str| word.starts_with(|first: char| first.is_alphabetic() || first == '_');
    // Each method's name, and its opening brace.
    let header = |at: usize| {
        let [before, name, "(", rest @ ..] = &words[at..] else { return None };
        let is_type = (is_word(before) || ["]", ">"].contains(before))
            && !["new", "else", "in", "record", "public", "private", "protected"].contains(before)
            && !NOT_NAMES.contains(before);
        let close = rest
            .iter()
            .position(|word| [")", ";", "{", "("].contains(word))
            .filter(|&close| rest[close] == ")")?;
        let open =
            close + 1 + rest[close + 1..].iter().position(|word| ["{", ";"].contains(word))?;
        let has_body = rest[open] == "{" && (open == close + 1 || rest[close + 1] == "throws");
        (is_type && is_word(name) && !NOT_NAMES.contains(name) && has_body)
            .then_some((at + 1, at + 3 + open))
    };
    let headers: Vec<_> = (0..words.len()).filter_map(header).collect();
    let depth = |word: &&str| i32::from(*word == "{") - i32::from(*word == "}");
    let excess: i32 = words.iter().map(depth).sum();
    let mut bodies = Vec::<Body>::new();
    for (index, &(name, open)) in headers.iter().enumerate() {
        let mut depths = words[open..].iter().scan(0, |sum, word| {
            *sum += depth(word);
            Some(*sum)
        });
        let matching = depths.position(|sum| sum == 0).map(|length| open + length);
        // Where braces are missing or extra, a method ends at the last one before the next method.
        let end = headers.get(index + 1).map_or(words.len(), |next| next.0);
        let of_class = usize::from(end == words.len() && words.contains(&"class"));
        let last = (open..end).rev().filter(|&at| words[at] == "}").nth(of_class);
        let close = if excess == 0 { matching } else { last.or(matching) };
        if let Some(close) =
            close.filter(|_| bodies.last().is_none_or(|outer| outer.bytes.end < offset(name)))
        {
            bodies.push(Body {
                name: words[name].into(),
                file,
                is_unbalanced: matching != Some(close),
                bytes: offset(open) + 1..offset(close),
            });
        }
    }
    bodies
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_ends_before_the_next_even_if_a_brace_is_wrong() {
        for (first, second) in [
            (" if (a) { b(); } ", " "),
            (" if (a) { b(); ", "c();"),
            (" b(); } c(); ", ""),
            (" new R() { void run() { } }; ", ""),
        ] {
            let text = format!(
                "class A {{ public A() {{ }} int f(int a) {{{first}}} Cell[][] g() throws E {{{second}}} }}"
            );
            let found: Vec<_> =
                bodies(&text, 0).into_iter().map(|body| (body.name, &text[body.bytes])).collect();
            assert_eq!(found, [("f".into(), first), ("g".into(), second)]);
        }
    }
}
