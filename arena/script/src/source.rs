//! A script's text and its syntax tree.

use std::cell::RefCell;
use std::rc::Rc;

use rhai::{AST, ParseError, Position, ScriptFuncDef, Shared, Token};
use tetris_player::Refusal;

use super::{cases, engine, message};
use crate::forms::Function;

/// A script that has been parsed.
pub struct ScriptSource {
    name: String,
    text: String,
    pub ast: AST,
    pub tokens: Rc<[Token]>,
    /// The constants that are cases of a `switch`, and where each was first used.
    pub case_constants: Vec<(String, Position)>,
}

impl ScriptSource {
    pub fn parse(name: &str, text: &str) -> Result<Self, Refusal> {
        Self::parse_with(name, text, &cases::Literals::new())
    }

    /// The same script, with these values for its case constants.
    pub fn with_cases(&self, literals: &cases::Literals) -> Result<Self, Refusal> {
        Self::parse_with(&self.name, &self.text, literals)
    }

    fn parse_with(name: &str, text: &str, literals: &cases::Literals) -> Result<Self, Refusal> {
        // Rhai skips a `#!` line only in a file that it reads itself.
        let code = text.strip_prefix("#!").map_or(text.to_owned(), |rest| format!("//{rest}"));
        // Text that is pasted from a web page has spaces that Rhai does not know.
        let is_odd_space = |one: char| {
            !one.is_ascii() && one.is_whitespace() || matches!(one, '\u{200b}' | '\u{feff}')
        };
        let ((ast, tokens), case_constants) = cases::parse(code.clone(), literals, parse)
            .or_else(|_| cases::parse(code.replace(is_odd_space, " "), literals, parse))
            .map_err(|error| Refusal::new(message::of_parse_error(name, text, &error)))?;
        Ok(Self { name: name.into(), text: text.into(), ast, tokens, case_constants })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the code has this identifier, or this reserved word.
    pub fn mentions(&self, word: &str) -> bool {
        self.tokens.iter().any(
            |token| matches!(token, Token::Identifier(it) | Token::Reserved(it) if it.as_str() == word),
        )
    }

    pub fn defines(&self, function: Function) -> bool {
        self.definition(function).is_some()
    }

    fn definition(&self, function: Function) -> Option<&Shared<ScriptFuncDef>> {
        self.ast.shared_lib().get_script_fn(function.name, function.parameters.len())
    }

    /// What is wrong and where, if the function is there only with another number of parameters.
    pub fn misdeclared(&self, function: Function) -> Option<(Position, String)> {
        let found = self.ast.iter_fn_def().find(|found| found.name == function.name)?;
        let fix = format!("`{}` has the wrong parameters; write `{function}`", function.name);
        (!self.defines(function)).then(|| (found.body.start_position(), fix))
    }

    pub fn start_of(&self, function: Function) -> Position {
        self.definition(function).map_or(Position::NONE, |found| found.body.start_position())
    }

    /// The place and the cause on one line, as a game's `detail` has them.
    pub fn at(&self, position: Position, cause: &str) -> String {
        match position.line() {
            Some(line) => format!("{}, line {line}: {cause}", self.name),
            None => format!("{}: {cause}", self.name),
        }
    }

    /// The same, with the line of the script below it.
    pub fn refusal(&self, position: Position, cause: &str) -> Refusal {
        let title = self.at(position, cause);
        Refusal::new(match position.is_none() {
            true => title,
            false => message::with_line(&self.name, &self.text, position, &title),
        })
    }
}

fn parse(code: &str) -> Result<(AST, Rc<[Token]>), ParseError> {
    let (mut parser, tokens) = (engine::parser(), Rc::new(RefCell::new(Vec::new())));
    let seen = tokens.clone();
    #[allow(deprecated, reason = "that is how Rhai marks the functions that it may still change")]
    parser.on_parse_token(move |token, _, _| {
        seen.borrow_mut().push(token.clone());
        token
    });
    Ok((parser.compile(code)?, tokens.take().into()))
}
