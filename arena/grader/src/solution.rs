//! A solution as the grader questions it. It runs confined, and never learns the right answers.
//!
//! | Question | Answer |
//! |---|---|
//! | `hello`, then `load` | `ready` |
//! | a [`Case`] in its text form | the method's value |
//! | `start BOARD` | `ready`, and an automatic game begins |
//! | `move PIECE NEXT` | the turns and the column |
//!
//! An answer is flags, then `= VALUE` or `! WHAT IT DID INSTEAD`. The flag `c` says that the call
//! changed an argument, and `s` that the board it returned is not new. In a returned board, `_` is
//! null, and a letter or `?` is a filled cell of some colour. A `c` may come after `NAME=DRAWING` and a
//! tab, which show the argument as the call has left it.

use std::time::{Duration, Instant};

use anyhow::Result;
use tetris_entry::homework::{self, Conversation, Silence};
use tetris_entry::program::File;
use tetris_sdk::{Board, Piece, Placement, Turn};

use super::Allowance;
use super::case::{Case, Language, Method, drawing};

/// What a method did instead of answering, if it ran out of time.
pub const HUNG: &str = "did not return";
const LOAD_LIMIT: Duration = Duration::from_secs(15);
/// A correct method takes well under a millisecond.
const CALL_LIMIT: Duration = Duration::from_secs(2);
/// A solution that has hung once is likely to do so again, and each time holds up the class.
const CALL_LIMIT_AFTER_A_HANG: Duration = Duration::from_millis(500);
/// A move is about a hundred calls.
const MOVE_LIMIT: Duration = Duration::from_secs(10);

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
    /// A returned board as it was sent, with its colours and nulls.
    pub cells: String,
    pub changed_arguments: bool,
    /// The first argument that it changed: its name, and its cells afterwards.
    pub change: Option<(String, String)>,
    pub shares_rows: bool,
    /// The solution hung or exited, and has to be started again.
    pub was_fatal: bool,
}

impl Answer {
    pub fn failed(instead: String, was_fatal: bool) -> Self {
        Self {
            value: Err(instead),
            cells: String::new(),
            changed_arguments: false,
            change: None,
            shares_rows: false,
            was_fatal,
        }
    }

    pub fn has_nulls(&self) -> bool {
        self.cells.contains('_')
    }

    pub fn quality(&self) -> Option<f64> {
        match self.value {
            Ok(Value::Quality(quality)) => Some(quality),
            _ => None,
        }
    }

    fn read(line: &str, method: Method) -> Option<Self> {
        let (change, line) =
            line.split_once('\t').filter(|(start, _)| !start.contains(' ')).unwrap_or(("", line));
        let is_drawing = |cells: &str| {
            cells.len() < 4096 && cells.chars().all(|sign| "_.#/abcdefg?".contains(sign))
        };
        let change = change
            .split_once('=')
            .filter(|(name, cells)| ["board", "piece", "next"].contains(name) && is_drawing(cells));
        let change = change.map(|(name, cells)| (name.to_owned(), cells.to_owned()));
        let (flags, rest) = line.split_once(' ')?;
        let mut cells = String::new();
        let value = match (flags.trim_start_matches(['c', 's']), method) {
            ("!", _) => Err(unescaped(rest)),
            ("=", Method::IsLegalPosition) => Ok(Value::Legal(rest.parse().ok()?)),
            ("=", Method::CollapseRows) => {
                cells = rest.into();
                let plain =
                    rest.replace('_', ".").replace(|sign| matches!(sign, 'a'..='g' | '?'), "#");
                Ok(Value::Board(plain.parse().ok()?))
            }
            ("=", Method::ComputeMoveQuality) => Ok(Value::Quality(rest.parse().ok()?)),
            _ => return None,
        };
        let (changed_arguments, shares_rows) = (flags.contains('c'), flags.contains('s'));
        Some(Self { value, cells, changed_arguments, change, shares_rows, was_fatal: false })
    }
}

/// Why a solution names no move.
pub enum NoMove {
    Hung,
    Crashed(String),
}

pub struct Solution {
    pub language: Language,
    pub allowance: Allowance,
    words: Vec<String>,
    files: Vec<File>,
    conversation: Option<Conversation>,
    /// The time used by the processes that have ended.
    spent_before: Duration,
    has_hung: bool,
}

impl Solution {
    /// `files` are the adaptors and the solution's classes.
    pub fn java(files: Vec<File>) -> Self {
        Self::new(Language::Java, homework::session_words(), files)
    }

    pub fn rhai(name: &str, source: Vec<u8>) -> Result<Self> {
        let arena = std::env::current_exe()?.to_string_lossy().into_owned();
        let words = vec![arena, super::ROLE.into(), name.into()];
        Ok(Self::new(
            Language::Rhai,
            words,
            vec![File { name: super::script::FILE.into(), bytes: source }],
        ))
    }

    fn new(language: Language, words: Vec<String>, files: Vec<File>) -> Self {
        Self {
            language,
            allowance: Allowance::default(),
            words,
            files,
            conversation: None,
            spent_before: Duration::ZERO,
            has_hung: false,
        }
    }

    /// Starts the solution unless it is running. The inner error says why it does not load.
    pub fn load(&mut self) -> Result<Result<(), String>> {
        let mut tries = 0;
        while self.conversation.is_none() {
            let Allowance { memory, deadline, .. } = self.allowance;
            let mut conversation = Conversation::start(&self.words, &self.files, "hello", memory)?;
            conversation.deadline = deadline;
            tries += 1;
            match conversation.ask("load", LOAD_LIMIT)? {
                Ok(answer) if answer == "= ready" => self.conversation = Some(conversation),
                Ok(answer) => return Ok(Err(unescaped(answer.trim_start_matches("! ")))),
                Err(Silence::TimedOut) => {
                    return Ok(Err(format!("it did not load within {LOAD_LIMIT:?}")));
                }
                Err(Silence::Ended(how)) if tries > 1 => {
                    return Ok(Err(format!("it {how} while loading")));
                }
                Err(Silence::Ended(_)) => {}
            }
        }
        Ok(Ok(()))
    }

    /// Forgets everything that the solution has stored.
    pub fn stop(&mut self) {
        self.spent_before = self.spent();
        self.conversation = None;
    }

    pub fn has_hung(&self) -> bool {
        self.has_hung
    }

    /// The time that the solution has used, which the machine's load does not add to.
    pub fn spent(&self) -> Duration {
        self.spent_before + self.conversation.as_ref().map_or(Duration::ZERO, Conversation::spent)
    }

    pub fn ask(&mut self, case: &Case) -> Result<Answer> {
        Ok(self.ask_all(case.method(), &[&case.to_string()])?.remove(0))
    }

    /// Answers cases in their text form, up to and including the first fatal call.
    pub fn ask_all(&mut self, method: Method, questions: &[&str]) -> Result<Vec<Answer>> {
        let mut answers = self.ask_once(method, questions)?;
        // The machine may have killed the process, so only a second end is the solution's fault.
        if let Some((_, Some(Silence::Ended(_)))) = answers.last() {
            answers.pop();
            let retried = self.ask_once(method, &questions[answers.len()..][..1])?;
            answers.extend(retried);
        }
        Ok(answers.into_iter().map(|(answer, _)| answer).collect())
    }

    fn ask_once(
        &mut self,
        method: Method,
        questions: &[&str],
    ) -> Result<Vec<(Answer, Option<Silence>)>> {
        let limit = if self.has_hung { CALL_LIMIT_AFTER_A_HANG } else { CALL_LIMIT };
        let (lines, mut silence) = self.exchange(questions, limit)?;
        let mut answers: Vec<_> =
            lines.iter().map_while(|line| Some((Answer::read(line, method)?, None))).collect();
        if answers.len() < lines.len() {
            self.stop();
            silence = Some(Silence::Ended("wrote over the grader's messages".into()));
        }
        if let Some(silence) = silence {
            self.has_hung |= silence == Silence::TimedOut;
            let instead = match &silence {
                Silence::TimedOut => HUNG.into(),
                Silence::Ended(how) => how.clone(),
            };
            answers.push((Answer::failed(instead, true), Some(silence)));
        }
        Ok(answers)
    }

    /// Begins an automatic game on this board.
    pub fn start_game(&mut self, board: &Board) -> Result<Result<(), NoMove>> {
        Ok(self.in_game(&format!("start {}", drawing(board)))?.map(drop))
    }

    pub fn next_move(&mut self, piece: &Piece, next: &Piece) -> Result<Result<Placement, NoMove>> {
        let question = format!("move {} {}", piece.shape(Turn::NONE), next.shape(Turn::NONE));
        let placement = |answer: String| {
            let (turns, column) = answer.split_once(' ')?;
            Some(Placement::new(Turn::new(turns.parse().ok()?)?, column.parse().ok()?))
        };
        let garbled = || NoMove::Crashed("it wrote over the grader's messages".into());
        Ok(self.in_game(&question)?.and_then(|answer| placement(answer).ok_or_else(garbled)))
    }

    fn in_game(&mut self, question: &str) -> Result<Result<String, NoMove>> {
        Ok(match self.exchange(&[question], MOVE_LIMIT)? {
            (_, Some(Silence::TimedOut)) => Err(NoMove::Hung),
            (_, Some(Silence::Ended(how))) => Err(NoMove::Crashed(format!("it {how}"))),
            (lines, None) => match lines[0].strip_prefix("= ") {
                Some(value) => Ok(value.into()),
                None => Err(NoMove::Crashed(unescaped(lines[0].trim_start_matches("! ")))),
            },
        })
    }

    fn exchange(
        &mut self,
        questions: &[&str],
        limit: Duration,
    ) -> Result<(Vec<String>, Option<Silence>)> {
        if self.allowance.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Ok((Vec::new(), Some(Silence::TimedOut)));
        }
        if let Err(why) = self.load()? {
            return Ok((
                Vec::new(),
                Some(Silence::Ended(format!("could not be called, as {why}"))),
            ));
        }
        let exchanged =
            self.conversation.as_mut().expect("it has loaded").ask_all(questions, limit)?;
        if exchanged.1.is_some() {
            self.stop();
        }
        Ok(exchanged)
    }
}

/// A message's line breaks travel as `\r`. What is too long to read is left out.
fn unescaped(message: &str) -> String {
    message.replace('\r', "\n").chars().take(1000).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_both_languages_write_them() {
        for (text, number) in
            [("1.0E-5", 1e-5), ("Infinity", f64::INFINITY), ("-inf", f64::NEG_INFINITY)]
        {
            let answer = Answer::read(&format!("c= {text}"), Method::ComputeMoveQuality).unwrap();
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
                Method::ALL.map(|method| Answer::read(line, method)),
                [None, None, None],
                "{line}"
            );
        }
    }
}
