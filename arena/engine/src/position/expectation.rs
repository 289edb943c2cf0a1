//! Which moves a position file calls right.

use tetris_common::problem::{quoted, suggestion};
use tetris_sdk::{Feature, Game, Turn};

use super::Landing;

const FORM: &str = "write a move as names with values, such as `turns 1, column 9` or `holes 0`";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expectation {
    pub accepted: Vec<Pattern>,
    pub rejected: Vec<Pattern>,
    pub notes: Vec<String>,
}

impl Expectation {
    /// Whether the file calls any move right or wrong.
    pub fn is_stated(&self) -> bool {
        !(self.accepted.is_empty() && self.rejected.is_empty())
    }

    /// Why this move is wrong, if it is. `game` is as the piece appeared.
    pub fn objection(&self, game: &Game, landing: &Landing) -> Option<String> {
        let matches = |pattern: &&Pattern| pattern.matches(game, landing);
        if let Some(pattern) = self.rejected.iter().find(matches) {
            return Some(format!("the file rejects `{}`", pattern.text));
        }
        if self.accepted.is_empty() || self.accepted.iter().any(|pattern| matches(&pattern)) {
            return None;
        }
        let texts: Vec<_> = self.accepted.iter().map(|one| format!("`{}`", one.text)).collect();
        Some(format!("the file accepts only {}", texts.join(" or ")))
    }
}

/// The value of one `accept` or `reject` line.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub text: String,
    conditions: Vec<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Condition {
    Turns(Turn),
    Column(i32),
    Row(i32),
    Feature(Feature, f64),
}

impl Pattern {
    /// A turn, column or row that `game` does not have is an error, since it could never match.
    pub fn parse(text: &str, game: &Game) -> Result<Self, String> {
        let is_separator = |character: char| character.is_whitespace() || ",=:".contains(character);
        let lowercase = text.to_lowercase();
        let words: Vec<_> = lowercase.split(is_separator).filter(|word| !word.is_empty()).collect();
        let (pairs @ [_, ..], []) = words.as_chunks::<2>() else { return Err(FORM.into()) };
        let mut conditions = Vec::new();
        for (index, &[name, value]) in pairs.iter().enumerate() {
            conditions.push(Condition::parse(name, value, game)?);
            if pairs[..index].iter().any(|earlier| earlier[0] == name) {
                return Err(format!("`{name}` is given twice; put each move on a line of its own"));
            }
        }
        Ok(Self { text: text.into(), conditions })
    }

    fn matches(&self, game: &Game, landing: &Landing) -> bool {
        self.conditions.iter().all(|&condition| match condition {
            Condition::Turns(turns) => *game.view().piece().shape(turns) == landing.pose.shape,
            Condition::Column(column) => column == landing.pose.position.column,
            Condition::Row(row) => row == landing.pose.position.row,
            Condition::Feature(feature, value) => landing.features(game).get(feature) == value,
        })
    }
}

impl Condition {
    fn parse(name: &str, value: &str, game: &Game) -> Result<Self, String> {
        let below = |count: usize| {
            let index = value.parse().ok().filter(|&index: &usize| index < count);
            index.ok_or_else(|| format!("`{name}` is 0 to {}, not {}", count - 1, quoted(value)))
        };
        match name {
            "turns" => Ok(Self::Turns(Turn::ALL[below(Turn::ALL.len())?])),
            "column" => Ok(Self::Column(below(game.board().width())? as i32)),
            "row" => Ok(Self::Row(below(game.board().height())? as i32)),
            _ if !name.starts_with(char::is_alphabetic) => Err(FORM.into()),
            _ => {
                let feature = name.parse().map_err(|_| unknown(name))?;
                let number = value.parse().ok().filter(|number: &f64| number.is_finite());
                let not_a_number = || format!("`{name}` is a number, not {}", quoted(value));
                Ok(Self::Feature(feature, number.ok_or_else(not_a_number)?))
            }
        }
    }
}

fn unknown(name: &str) -> String {
    let features = Feature::ALL.iter().map(|feature| feature.name());
    let known: Vec<_> = ["turns", "column", "row"].into_iter().chain(features).collect();
    format!("a move has no {}; {}", quoted(name), suggestion(name, &known))
}
