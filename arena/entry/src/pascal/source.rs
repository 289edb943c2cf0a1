//! Reads the outline of Pascal source, and adapts older styles. No edit changes a line's number.

use std::ops::Range;

use crate::tokens::{self, Syntax, is_listed};

const SYNTAX: Syntax =
    Syntax { skipped: &[("{", "}"), ("(*", "*)"), ("//", "\n"), ("'", "'")], has_escapes: false };

const ROUTINES: &str =
    "inittetris termtetris tetris placetetris ratetetris configuretetris tetriserror";
/// `Types` is also a unit of Free Pascal, so it counts only where Free Pascal's is of no use.
const TOOLBOX_UNITS: &str = "carbon conditionalmacros datetimeutils errors events fixmath lowmem \
    macerrors macmemory macosall mactypes memory memtypes osintf osutils packintf quickdraw sound \
    textutils timer toolintf toolutils";
const TOOLBOX_WORDS: &str = "newptr newptrclear newhandle newhandleclear blockmove blockmovedata \
    tickcount microseconds signedbyte sint8 sint16 sint32 oserr bitand bitor bitshift";

/// A range of the text, and what replaces it.
pub type Edit = (Range<usize>, String);

pub enum Form<'a> {
    Unit(&'a str),
    Library(&'a str),
    Other,
}

pub struct PascalSource<'a> {
    text: &'a str,
    /// The same bytes at the same offsets, but for letter case.
    lower: String,
    tokens: Vec<Range<usize>>,
}

impl<'a> PascalSource<'a> {
    pub fn new(text: &'a str) -> Self {
        let range = |token: &str| tokens::range_in(text, token);
        let tokens = tokens::split(text, &SYNTAX).into_iter().map(range).collect();
        Self { text, lower: text.to_ascii_lowercase(), tokens }
    }

    /// In lower case.
    pub fn words(&self) -> Vec<&str> {
        self.tokens.iter().map(|token| &self.lower[token.clone()]).collect()
    }

    pub fn form(&self) -> Form<'_> {
        match self.words()[..] {
            ["unit", name, ..] => Form::Unit(name),
            ["library", name, ..] => Form::Library(name),
            _ => Form::Other,
        }
    }

    pub fn declares(&self, procedure: &str) -> bool {
        tokens::contains(&self.words(), &["procedure", procedure])
    }

    /// Each `uses` clause as a range of tokens, from that word to its semicolon.
    fn uses_clauses(&self) -> Vec<Range<usize>> {
        let words = self.words();
        let starts = (0..words.len()).filter(|&at| words[at] == "uses");
        let length = |at: usize| words[at..].iter().position(|word| *word == ";");
        starts.filter_map(|at| Some(at..at + length(at)? + 1)).collect()
    }

    pub fn used_units(&self) -> Vec<&str> {
        let words = self.words();
        let listed = self.uses_clauses().into_iter().flat_map(|clause| words[clause][1..].to_vec());
        listed.filter(|word| !matches!(*word, "," | ";" | "in")).collect()
    }

    pub fn uses_toolbox(&self) -> bool {
        self.used_units().iter().any(|unit| is_listed(TOOLBOX_UNITS, unit) && *unit != "memory")
            || self.words().iter().any(|word| is_listed(TOOLBOX_WORDS, word))
    }

    /// Puts `ArenaToolbox` in the place of the Toolbox's units. THINK Pascal needed no `uses` for
    /// them. It comes first, so that the entry's own names hide its names.
    pub fn toolbox_edits(&self, is_own: impl Fn(&str) -> bool) -> Vec<Edit> {
        let (words, uses_toolbox) = (self.words(), self.uses_toolbox());
        let is_toolbox = |unit: &str| {
            (is_listed(TOOLBOX_UNITS, unit) || unit == "types" && uses_toolbox) && !is_own(unit)
        };
        let heading_end = match self.form() {
            _ if !uses_toolbox && !self.used_units().into_iter().any(is_toolbox) => None,
            Form::Unit(_) => words.iter().position(|word| *word == "interface"),
            Form::Library(_) => words.iter().position(|word| *word == ";"),
            Form::Other => None,
        };
        let Some(heading_end) = heading_end else { return Vec::new() };
        let (mut edits, clauses) = (Vec::new(), self.uses_clauses());
        for clause in &clauses {
            let ours = (clause.start == heading_end + 1).then_some("ArenaToolbox");
            let items = words[clause.start + 1..clause.end - 1].split(|word| *word == ",");
            let own =
                items.filter_map(|item| item.first().copied()).filter(|unit| !is_toolbox(unit));
            let units: Vec<_> = ours.into_iter().chain(own).collect();
            let range = self.tokens[clause.start].start..self.tokens[clause.end - 1].end;
            let clause = if units.is_empty() {
                String::new()
            } else {
                format!("uses {};", units.join(", "))
            };
            edits.push((range, clause));
        }
        if words.get(heading_end + 1) != Some(&"uses") {
            let end = self.tokens[heading_end].end;
            edits.push((end..end, " uses ArenaToolbox;".into()));
        }
        edits
    }

    /// Each `{$I name}`, with that name.
    pub fn includes(&self) -> Vec<(Range<usize>, String)> {
        let include = |(start, _)| {
            let (directive, _) = self.text[start..].split_once('}')?;
            let (word, name) = directive[2..].split_once(' ')?;
            let name = name.trim().trim_matches('\'').replace('\\', "/");
            let is_include = ["i", "include"].iter().any(|known| word.eq_ignore_ascii_case(known));
            is_include.then(|| (start..start + directive.len() + 1, name))
        };
        self.text.match_indices("{$").filter_map(include).collect()
    }

    /// Makes a unit of a `program`, or of bare routines, that has the contestant in it. What comes
    /// before the first routine becomes the interface, and the program's own block is never run.
    pub fn as_unit(&self) -> Option<String> {
        let words = self.words();
        if !matches!(self.form(), Form::Other) || !self.declares("inittetris") {
            return None;
        }
        let starts_routine = |at: &usize| {
            matches!(words[*at], "procedure" | "function") && (*at == 0 || words[at - 1] == ";")
        };
        let routines: Vec<_> = (0..words.len() - 1).filter(starts_routine).collect();
        let heading = |routine| {
            let start = *routines.iter().find(|&&at| words[at + 1] == routine)?;
            let mut depth = 0;
            let length = words[start..].iter().position(|word| {
                depth += i32::from(*word == "(") - i32::from(*word == ")");
                depth == 0 && *word == ";"
            })?;
            Some(words[start..=start + length].join(" "))
        };
        let headings: String = ROUTINES.split(' ').filter_map(heading).collect();
        let own_heading = match words[0] {
            "program" => {
                self.tokens[0].start..self.tokens[words.iter().position(|w| *w == ";")?].end
            }
            _ => 0..0,
        };
        let first_routine = self.tokens[*routines.first()?].start;
        let mut edits = vec![
            (own_heading, "unit ArenaEntry; interface ".into()),
            (first_routine..first_routine, format!("{headings} implementation ")),
        ];
        let ending = match main_block(&words) {
            Some(begin) => self.tokens[begin].start,
            None => self.text.len(),
        };
        edits.push((ending..self.text.len(), "\nend.".into()));
        Some(self.edited(edits))
    }

    /// An edit that overlaps an earlier one is dropped.
    pub fn edited(&self, mut edits: Vec<Edit>) -> String {
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut edited, mut done) = (String::new(), 0);
        for (range, replacement) in edits {
            if range.start >= done {
                let line_ends = "\n".repeat(self.text[range.clone()].matches('\n').count());
                edited.extend([&self.text[done..range.start], &replacement, &line_ends]);
                done = range.end;
            }
        }
        edited + &self.text[done..]
    }
}

/// The `begin` that the final `end.` closes.
fn main_block(words: &[&str]) -> Option<usize> {
    let end = words.windows(2).position(|pair| pair == ["end", "."])?;
    let mut depth = 0;
    words[..=end].iter().rposition(|word| {
        depth += i32::from(*word == "end") - i32::from(matches!(*word, "begin" | "case" | "try"));
        depth == 0
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_toolboxs_units_become_one_on_the_same_lines() {
        let text = "unit A; interface uses Types,\nEvents, Mine; implementation uses Timer;\nend.";
        let source = PascalSource::new(text);
        assert_eq!(
            source.edited(source.toolbox_edits(|unit| unit == "mine")),
            "unit A; interface uses ArenaToolbox, mine;\n implementation \nend."
        );
        let modern = PascalSource::new("unit A; interface uses Types; implementation end.");
        assert_eq!(modern.toolbox_edits(|_| false), []);
    }

    #[test]
    fn a_program_becomes_a_unit_without_its_own_block() {
        let text = "program A(output);\nvar n: Byte;\nprocedure InitTetris(a: T; b: T); begin end;\n\
                    begin case n of 0: begin end end end.";
        assert_eq!(
            PascalSource::new(text).as_unit().unwrap(),
            "unit ArenaEntry; interface \nvar n: Byte;\nprocedure inittetris ( a : t ; b : t ) ; \
             implementation procedure InitTetris(a: T; b: T); begin end;\n\nend."
        );
    }
}
