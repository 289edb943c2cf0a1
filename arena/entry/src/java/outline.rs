//! What a Java source file declares.

use std::collections::BTreeSet;

use crate::find::Evidence;
use crate::tokens::{self, Syntax};

const SYNTAX: Syntax = Syntax {
    skipped: &[("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")],
    has_escapes: true,
};
const LEVELS: [&str; 4] = ["TickPlayer", "PlacePlayer", "QualityPlayer", "VersusPlayer"];

/// The words and signs of Java source, outside its comments and strings.
pub fn tokens(text: &str) -> Vec<&str> {
    tokens::split(text, &SYNTAX)
}

/// The names of the classes that these [`tokens`] declare, at any depth.
pub fn declared<'a>(tokens: &[&'a str]) -> impl Iterator<Item = &'a str> {
    tokens.windows(2).filter(|pair| declares_type(pair[0])).map(|pair| pair[1])
}

fn declares_type(word: &str) -> bool {
    matches!(word, "class" | "interface" | "enum" | "record")
}

/// Whether this is a copy of a file of the client. That is there for an editor, and the arena brings
/// its own.
pub fn is_client(text: &str) -> bool {
    let Outline { package, types } = Outline::parse(text);
    let is_ours = |own: &Type| {
        crate::support::java_files().iter().any(|it| it.name == format!("arena/{}.java", own.name))
    };
    package == "arena." && types.first().is_some_and(is_ours)
}

/// The client's interfaces, and the types in these sources that inherit from one.
pub fn player_types<'a>(texts: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    let mut others: Vec<_> = texts.flat_map(|text| Outline::parse(text).types).collect();
    let mut players = BTreeSet::from(LEVELS);
    while let Some(at) = others.iter().position(|other| other.inherits(&players)) {
        players.insert(others.swap_remove(at).name);
    }
    players
}

pub fn evidence(text: &str, player_types: &BTreeSet<&str>) -> Option<Evidence> {
    let (words, types) = (tokens(text), Outline::parse(text).types);
    let has = |run: &[&str]| tokens::contains(&words, run);
    let plays = |own: &Type| own.is_concrete && (own.has_prototype || own.inherits(player_types));
    if has(&["Arena", ".", "play"]) {
        Some(Evidence::Starts)
    } else if types.iter().any(plays) {
        Some(Evidence::Defines)
    } else {
        has(&["void", "main"]).then_some(Evidence::Weak)
    }
}

/// What a source file declares at its top level.
#[derive(Debug, Default, PartialEq)]
pub struct Outline<'a> {
    /// With a dot at its end, or empty.
    pub package: String,
    /// The public one first.
    pub types: Vec<Type<'a>>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Type<'a> {
    pub name: &'a str,
    pub is_public: bool,
    is_concrete: bool,
    /// Whether it has the method `InitTetris` of 2001, and is not written against the client.
    pub has_prototype: bool,
    /// The words between its name and its body.
    heading: Vec<&'a str>,
}

impl Type<'_> {
    fn inherits(&self, types: &BTreeSet<&str>) -> bool {
        let parents =
            self.heading.iter().skip_while(|word| !matches!(**word, "extends" | "implements"));
        parents.into_iter().any(|parent| types.contains(parent))
    }
}

impl<'a> Outline<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (mut outline, mut depth, mut modifiers) = (Self::default(), 0, Vec::new());
        let words = tokens(text);
        for (at, &word) in words.iter().enumerate() {
            let rest = || words[at + 1..].iter().copied();
            match word {
                "{" | "(" => depth += 1,
                "}" | ")" => depth -= 1,
                "void" if depth == 1 && rest().next().is_some_and(is_init) => {
                    if let Some(own) = outline.types.last_mut() {
                        own.has_prototype = own.is_concrete && !own.inherits(&LEVELS.into());
                    }
                }
                _ if depth != 0 => {}
                "package" => {
                    outline.package = rest().take_while(|word| *word != ";").chain(["."]).collect();
                }
                "public" | "abstract" => modifiers.push(word),
                _ if declares_type(word) && words[..at].last() != Some(&".") => {
                    let modifiers = std::mem::take(&mut modifiers);
                    outline.types.extend(rest().next().map(|name| Type {
                        name,
                        is_public: modifiers.contains(&"public"),
                        is_concrete: word != "interface" && !modifiers.contains(&"abstract"),
                        has_prototype: false,
                        heading: rest().skip(1).take_while(|word| *word != "{").collect(),
                    }));
                }
                _ => {}
            }
        }
        outline.types.sort_by_key(|own| !own.is_public);
        outline
    }
}

fn is_init(method: &str) -> bool {
    method.eq_ignore_ascii_case("InitTetris")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outline_passes_over_comments_strings_and_inner_classes() {
        let text = r#"/* public class No */ package a . b;
            class Helper { public class Inner {} char c = '}'; String s = "\"} class No"; }
            @Tag(Helper.class) public final class Bot {} // class No"#;
        let outline = Outline::parse(text);
        let types: Vec<_> = outline.types.iter().map(|own| (own.name, own.is_public)).collect();
        assert_eq!((&*outline.package, types), ("a.b.", vec![("Bot", true), ("Helper", false)]));
    }

    #[test]
    fn a_player_is_a_concrete_class_that_inherits_a_level() {
        let texts = [
            "class Bot extends Base {}",
            "abstract class Base implements Mine {}",
            "interface Mine extends arena.PlacePlayer {}",
            "class Helper { PlacePlayer player; }",
        ];
        let types = player_types(texts.into_iter());
        assert_eq!(
            texts.map(|text| evidence(text, &types)),
            [Some(Evidence::Defines), None, None, None]
        );
    }
}
