//! The little that must be known of Java source before it is compiled.

use std::collections::HashSet;
use std::ops::Range;

use crate::java::tokens;

/// The package that every class of a solution is compiled in.
pub const PACKAGE: &str = "homework";

const METHODS: [&str; 3] = ["isLegalPosition", "collapseRows", "computeMoveQuality"];

/// One Java file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JavaFile {
    /// The name that messages give it.
    pub name: String,
    pub text: String,
    /// Empty if it has no package line.
    pub package: String,
    /// Its top-level classes and interfaces, each with the bytes of its declaration.
    types: Vec<(String, Range<usize>)>,
    /// The words in its code, without the classes that it declares.
    uses: HashSet<String>,
    pub implements_logic: bool,
    is_abstract: bool,
    /// How many of the three methods it defines.
    pub methods: usize,
}

impl JavaFile {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let text = text.into();
        let words = tokens(&text);
        let package = words.split(|word| *word == ";").next().unwrap_or_default();
        let declared: HashSet<_> = crate::java::declared(&words).collect();
        let uses = words.iter().filter(|word| !declared.contains(*word));
        let mut is_in_list = false;
        let implements_logic = words.iter().any(|&word| {
            is_in_list = word == "implements" || is_in_list && word != "{";
            is_in_list && word == "TetrisLogic"
        });
        Self {
            name: name.into(),
            package: package.strip_prefix(&["package"]).unwrap_or_default().concat(),
            types: top_level_types(&text, &words),
            uses: uses.map(|&word| word.to_owned()).collect(),
            implements_logic,
            is_abstract: words.windows(2).any(|pair| pair == ["abstract", "class"]),
            methods: METHODS
                .iter()
                .filter(|name| !definitions(&text, &words, name).is_empty())
                .count(),
            text,
        }
    }

    pub fn types(&self) -> impl Iterator<Item = &str> {
        self.types.iter().map(|(name, _)| name.as_str())
    }

    pub fn uses(&self, name: &str) -> bool {
        self.uses.contains(name)
    }

    pub fn is_named_after_class(&self) -> bool {
        self.types().any(|class| self.name.split('.').next() == Some(class))
    }

    /// Whether it may be the file with a student's three methods.
    pub fn may_be_solution(&self) -> bool {
        self.implements_logic || self.methods > 0
    }

    /// Whether this file only serves `other`, as a base class or a helper with the same method names.
    pub fn serves(&self, other: &Self) -> bool {
        (self.is_abstract || !self.implements_logic) && self.types().any(|name| other.uses(name))
    }

    /// The text for compiling in `PACKAGE`, without the types for which `is_replaced` is true.
    ///
    /// Students' files, their helpers and the framework often disagree about packages, since an
    /// upload loses its folders. `classes` are all the types that are compiled together. Lines keep
    /// their numbers.
    pub fn repackaged(
        &self,
        classes: &HashSet<&str>,
        is_replaced: impl Fn(&str) -> bool,
    ) -> String {
        let words = tokens(&self.text);
        let span = |words: &[&str]| span(&self.text, words);
        let replaced = self.types.iter().filter(|(name, _)| is_replaced(name));
        let mut edits: Vec<_> = replaced.map(|(_, bytes)| (bytes.clone(), "")).collect();
        let mut packages = HashSet::from([self.package.clone()]);
        for statement in words.split_inclusive(|word| *word == ";") {
            match statement {
                ["package", ..] => edits.push((span(statement), "")),
                ["import", "static", name @ ..] | ["import", name @ ..] => {
                    let is_end = |word: &&str| {
                        classes.contains(word) || *word == "*" && statement[1] != "static"
                    };
                    if let Some(end) = name.iter().position(is_end).filter(|&end| end > 1)
                        && !matches!(name[0], "java" | "javax")
                    {
                        packages.insert(name[..end - 1].concat());
                    }
                }
                _ => {}
            }
        }
        for end in 2..words.len() {
            if words[end - 1] == "." && (words[end] == "*" || classes.contains(words[end])) {
                let mut start = end - 2;
                while start >= 2 && words[start - 1] == "." {
                    start -= 2;
                }
                if packages.contains(&words[start..end - 1].concat()) {
                    edits.push((span(&words[start..end - 1]), PACKAGE));
                }
            }
        }
        edits.sort_by_key(|(bytes, _)| bytes.start);
        let (mut text, mut done) = (format!("package {PACKAGE}; "), 0);
        for (bytes, replacement) in edits {
            if bytes.start >= done {
                text.extend([&self.text[done..bytes.start], replacement]);
                text.extend(self.text[bytes.clone()].matches('\n'));
                done = bytes.end;
            }
        }
        text + &self.text[done..]
    }
}

/// The bytes of `text` from the first of these tokens to the last.
fn span(text: &str, words: &[&str]) -> Range<usize> {
    let offset = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    let last = words[words.len() - 1];
    offset(words[0])..offset(last) + last.len()
}

fn top_level_types(text: &str, words: &[&str]) -> Vec<(String, Range<usize>)> {
    let (mut types, mut depth, mut start, mut name) = (Vec::new(), 0, 0, None);
    for (at, &word) in words.iter().enumerate() {
        match word {
            "{" | "(" => depth += 1,
            "}" | ")" if depth > 0 => depth -= 1,
            "class" | "interface" | "enum" | "record" if depth == 0 => name = words.get(at + 1),
            ";" if depth == 0 => start = at + 1,
            _ => {}
        }
        // A file that lacks its last brace still declares its class.
        if (depth == 0 && word == "}" || at + 1 == words.len())
            && let Some(name) = name.take()
        {
            types.push(((*name).to_owned(), span(text, &words[start.min(at)..=at])));
            start = at + 1;
        }
    }
    types
}

/// A function with a body, in Java or in Rhai, whose comments and strings are close enough.
#[derive(Debug, PartialEq, Eq)]
pub struct Definition<'a> {
    /// The offset after its opening brace.
    pub body: usize,
    /// The tokens of each parameter.
    pub parameters: Vec<Vec<&'a str>>,
}

/// Every definition of this name among the `words` of `text`.
pub fn definitions<'a>(text: &str, words: &[&'a str], name: &str) -> Vec<Definition<'a>> {
    let definition = |at: usize| {
        let [before, found, "(", rest @ ..] = &words[at..] else { return None };
        let types = ["fn", "]", "boolean", "Boolean", "double", "Double", "float", "int", "long"];
        if *found != name || !types.contains(before) {
            return None;
        }
        let end = rest.iter().position(|word| *word == ")")?;
        let after = &rest[end + 1..];
        let brace = after.iter().position(|word| matches!(*word, "{" | ";"))?;
        let has_body = after[brace] == "{" && (brace == 0 || after[0] == "throws");
        let parameters = rest[..end].split(|word| *word == ",").map(<[_]>::to_vec).collect();
        has_body.then(|| Definition { body: span(text, &after[brace..=brace]).end, parameters })
    };
    (0..words.len()).filter_map(definition).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_counts_as_implementing_the_interface() {
        for (text, expected) in [
            ("class A implements TetrisLogic{", true),
            ("class A implements\n Runnable, /* { */ hw.TetrisLogic {", true),
            ("// class A implements TetrisLogic {", false),
            ("class A implements Runnable { TetrisLogic logic; }", false),
            ("class A implements MyTetrisLogic {}", false),
        ] {
            assert_eq!(JavaFile::new("", text).implements_logic, expected, "{text}");
        }
    }

    #[test]
    fn every_way_to_name_the_framework_leads_to_one_package() {
        let classes = HashSet::from(["A", "Cell", "TetrisFrame"]);
        for (text, expected) in [
            ("class A {}", "class A {}"),
            (
                "// package old;\npackage a\n.b; class A { a.b.Cell c; }",
                "// package old;\n\n class A { homework.Cell c; }",
            ),
            (
                "import course.Cell; import java.util.*;",
                "import homework.Cell; import java.util.*;",
            ),
            ("import cs1.tetris.*;", "import homework.*;"),
            ("import static hw.TetrisFrame.*;", "import static homework.TetrisFrame.*;"),
            ("import static org.junit.Assert.*;", "import static org.junit.Assert.*;"),
            ("class A { Outer.Cell c; }", "class A { Outer.Cell c; }"),
            ("final class Cell {\n} class A {}", "\n class A {}"),
        ] {
            let found = JavaFile::new("", text).repackaged(&classes, |name| name == "Cell");
            assert_eq!(found, format!("package homework; {expected}"));
        }
    }

    #[test]
    fn calls_comments_and_declarations_are_not_definitions() {
        for (text, count) in [
            ("/* fn f(a, b) { */ fn g() { if f(c, d) { } } fn f(é, x) {@ }", 2),
            ("boolean f(int a); Cell[][] f(final Cell a[][])\nthrows E {@ }", 1),
        ] {
            let [found] = &definitions(text, &tokens(text), "f")[..] else { panic!("{text}") };
            assert_eq!((Some(found.body), found.parameters.len()), (text.find('@'), count));
        }
        assert_eq!(definitions("fn f(a, b", &tokens("fn f(a, b"), "f"), []);
    }
}
