//! What is wrong with a user's file, and how it is shown at its line.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::bad_input;
use crate::text;

const MAX_SHOWN: usize = 20;
/// Characters shown to each side of a place in a very long line.
const CONTEXT: usize = 120;

/// A stretch of one line. Lines count from 1; columns count characters from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub line: usize,
    pub column: usize,
    pub length: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// `None` if the fault is in a flag.
    pub place: Option<Place>,
    pub message: String,
}

impl Problem {
    pub fn new(place: impl Into<Option<Place>>, message: impl Into<String>) -> Self {
        Self { place: place.into(), message: message.into() }
    }
}

/// A file's text. The default stands for a command line, which has no lines to show.
#[derive(Clone, Debug, Default)]
pub struct Page {
    pub name: String,
    pub text: String,
}

impl Page {
    /// The message, then the file, the place and the line. The caller writes `error: ` before it.
    pub fn show(&self, place: Option<Place>, message: &str) -> String {
        let message = text::printable_lines(message);
        let Some(place) = place else { return message.into_owned() };
        // A compiler's report is long, so the place comes after its first line.
        let (title, rest) = message.split_once('\n').unwrap_or((&message, ""));

        let line = self.text.lines().nth(place.line - 1).unwrap_or_default();
        let skipped = place.column.saturating_sub(CONTEXT);
        let mut characters = line.chars().skip(skipped);
        let mut next = |count| {
            let part: String = characters.by_ref().take(count).collect();
            text::printable_lines(&part).into_owned()
        };
        let (before, marked) = (next(place.column - skipped), next(place.length.min(CONTEXT)));
        let source = format!("{before}{marked}{}\n", next(CONTEXT));
        let snippet = Snippet::source(&source)
            .line_start(place.line)
            .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
        let drawn = Renderer::plain().render(&[Level::ERROR.primary_title("").element(snippet)]);
        let drawn = drawn.split_once('\n').map_or("", |(_, below_title)| below_title);

        let (name, gutter) = (text::printable(&self.name), place.line.to_string().len());
        let origin = format!("{:gutter$}--> {name}:{}:{}", "", place.line, place.column + 1);
        format!("{title}\n{origin}\n{drawn}\n{rest}").trim_end().to_owned()
    }

    /// One error that shows all the problems, from the top of the file down.
    pub fn refuse(&self, mut problems: Vec<Problem>) -> anyhow::Error {
        problems.sort();
        // An alias repeats the faults of what it stands for.
        problems.dedup();
        let shown = problems.iter().take(MAX_SHOWN);
        let mut shown: Vec<_> = shown.map(|one| self.show(one.place, &one.message)).collect();
        if problems.len() > MAX_SHOWN {
            shown.push(format!("only the first {MAX_SHOWN} problems are shown"));
        }
        bad_input!("{}", shown.join("\n\nerror: "))
    }
}

/// What a user typed, in backquotes, on one line and of modest length.
pub fn quoted(typed: &str) -> String {
    let start: String = typed.chars().take(60).collect();
    let more = if start.len() < typed.len() { "..." } else { "" };
    format!("`{}{more}`", text::printable(&start))
}

/// The fix for a word that is not one of `known`.
pub fn suggestion(typed: &str, known: &[&str]) -> String {
    match text::nearest(typed, known.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("use one of {}", known.join(", ")),
    }
}
