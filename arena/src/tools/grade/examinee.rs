//! A submission as the grader questions it. It runs confined, and never learns the right answers.
//!
//! The first question is an empty line, which it answers once it has loaded. Any other is a
//! [`Case`] in its text form. An answer is flags, then `= VALUE` or `! WHAT IT DID INSTEAD`. The flag
//! `c` says that the call changed an argument, and `s` that the board it returned is not new.

use std::collections::HashMap;
use std::io::{BufRead, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use tetris_engine::build::homework::conversation::{Conversation, Silence};
use tetris_engine::common::text;
use tetris_engine::model::spec::Limits;
use tetris_engine::player::homework::Logic;
use tetris_engine::player::{Fault, script};
use tetris_sdk::Board;

use super::case::{Case, Method};

/// The first argument that makes the arena answer for a Rhai submission.
pub const ROLE: &str = "__submission";

const TO_LOAD: Duration = Duration::from_secs(15);
/// A right method takes well under a millisecond.
const TO_ANSWER: Duration = Duration::from_secs(2);
/// A submission that has hung once is likely to do so again, and each time holds up the class.
const TO_ANSWER_AFTER_A_HANG: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Legal(bool),
    Board(Board),
    Quality(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// An error is what the method did instead, to be read after its name.
    pub value: Result<Value, String>,
    pub changed_arguments: bool,
    pub shares_rows: bool,
    /// The submission had to be started again.
    pub was_fatal: bool,
}

pub struct Examinee {
    words: Vec<String>,
    folder: PathBuf,
    conversation: Option<Conversation>,
    /// By question, as many cases are in several trials.
    answers: HashMap<String, Answer>,
    has_hung: bool,
}

impl Examinee {
    /// The inner error says why the submission does not load.
    pub fn start(words: Vec<String>, folder: PathBuf) -> Result<Result<Self, String>> {
        let mut examinee =
            Self { words, folder, conversation: None, answers: HashMap::new(), has_hung: false };
        Ok(examinee.load()?.map(|conversation| {
            examinee.conversation = Some(conversation);
            examinee
        }))
    }

    fn load(&self) -> Result<Result<Conversation, String>> {
        let mut conversation = Conversation::start(&self.words, &self.folder)?;
        Ok(match conversation.ask("", TO_LOAD) {
            Ok(answer) if answer == "= ready" => Ok(conversation),
            Ok(answer) => Err(unescaped(answer.trim_start_matches("! "))),
            Err(Silence::TimedOut) => Err(format!("it did not load within {TO_LOAD:?}")),
            Err(Silence::Ended(how)) => Err(format!("it {how} while loading")),
        })
    }

    pub fn has_hung(&self) -> bool {
        self.has_hung
    }

    /// What it answered, if it has been asked.
    pub fn answered(&self, case: &Case) -> Option<&Answer> {
        self.answers.get(&case.to_string())
    }

    pub fn ask(&mut self, case: &Case) -> Result<Answer> {
        let question = case.to_string();
        if let Some(answer) = self.answers.get(&question) {
            return Ok(answer.clone());
        }
        let answer = self.put(&question, case.method())?.unwrap_or_else(|instead| Answer {
            value: Err(instead),
            changed_arguments: false,
            shares_rows: false,
            was_fatal: true,
        });
        self.answers.insert(question, answer.clone());
        Ok(answer)
    }

    fn put(&mut self, question: &str, method: Method) -> Result<Result<Answer, String>> {
        let mut conversation =
            match self.conversation.take().map_or_else(|| self.load(), |it| Ok(Ok(it)))? {
                Ok(conversation) => conversation,
                Err(why) => return Ok(Err(format!("could not be called, as {why}"))),
            };
        let patience = if self.has_hung { TO_ANSWER_AFTER_A_HANG } else { TO_ANSWER };
        Ok(match conversation.ask(question, patience).map(|line| read_answer(&line, method)) {
            Ok(Some(answer)) => {
                self.conversation = Some(conversation);
                Ok(answer)
            }
            Ok(None) => Err("wrote over the grader's messages".into()),
            Err(Silence::Ended(how)) => Err(how),
            Err(Silence::TimedOut) => {
                self.has_hung = true;
                Err("did not return".into())
            }
        })
    }
}

fn read_answer(line: &str, method: Method) -> Option<Answer> {
    let (flags, rest) = line.split_once(' ')?;
    let value = match (flags.trim_start_matches(['c', 's']), method) {
        ("!", _) => Err(unescaped(rest)),
        ("=", Method::IsLegalPosition) => Ok(Value::Legal(rest.parse().ok()?)),
        ("=", Method::CollapseRows) => Ok(Value::Board(rest.parse().ok()?)),
        ("=", Method::ComputeMoveQuality) => Ok(Value::Quality(rest.parse().ok()?)),
        _ => return None,
    };
    let (changed_arguments, shares_rows) = (flags.contains('c'), flags.contains('s'));
    Some(Answer { value, changed_arguments, shares_rows, was_fatal: false })
}

/// A message's line breaks travel as `\r`. What is too long to read is left out.
fn unescaped(message: &str) -> String {
    message.replace('\r', "\n").chars().take(1000).collect()
}

/// The `main` of a Rhai submission, whose file is the second argument. A script's arguments are
/// copies, so there is never a flag.
pub fn serve() -> ExitCode {
    let name = std::env::args().nth(2).unwrap_or_default();
    let source = text::read(name.as_ref(), u64::from(u32::MAX)).map_err(|error| error.to_string());
    let mut logic = source.and_then(|source| {
        script::load_homework(&name, &source, Limits::default().memory)
            .map_err(|refusal| refusal.message)
    });
    for question in std::io::stdin().lock().lines().map_while(Result::ok) {
        let answer = match (&mut logic, Case::read(&question)) {
            (Err(why), _) => format!("! {why}"),
            (Ok(_), None) => "= ready".into(),
            (Ok(logic), Some(case)) => match call(&mut **logic, &case) {
                Ok(value) => format!("= {value}"),
                Err(Fault(why)) => format!("! failed: {why}"),
            },
        };
        if writeln!(std::io::stdout(), "{}", answer.replace('\n', "\r")).is_err() {
            break;
        }
    }
    ExitCode::SUCCESS
}

fn call(logic: &mut dyn Logic, Case { board, piece, next }: &Case) -> Result<String, Fault> {
    Ok(match (piece, next) {
        (None, _) => logic.collapse_rows(board)?.to_string().replace('\n', "/"),
        (Some((shape, at)), None) => logic.is_legal_position(board, shape, *at)?.to_string(),
        (Some((shape, at)), Some(next)) => {
            logic.compute_move_quality(board, shape, *at, Some(next))?.to_string()
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_both_languages_write_them() {
        for (text, number) in
            [("1.0E-5", 1e-5), ("Infinity", f64::INFINITY), ("-inf", f64::NEG_INFINITY)]
        {
            let answer = read_answer(&format!("c= {text}"), Method::ComputeMoveQuality).unwrap();
            assert_eq!(
                (answer.value, answer.changed_arguments),
                (Ok(Value::Quality(number)), true)
            );
        }
    }

    #[test]
    fn anything_else_is_no_answer() {
        for line in ["", "=", "= ", "= maybe", "x= true", "debug: true", "= #/##", "é é"] {
            assert_eq!(
                Method::ALL.map(|method| read_answer(line, method)),
                [None, None, None],
                "{line}"
            );
        }
    }
}
