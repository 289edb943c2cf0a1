//! One confined Java compiler for many solutions, started only if the cache lacks a result.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::conversation::{Conversation, Silence};
use super::starter::COMPILER;
use crate::cache::Key;
use crate::program::File;
use crate::{java, tool};

const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Compiler(Mutex<Option<Conversation>>);

impl Compiler {
    /// The classes of these sources, each under its name, such as `homework.Cell`. The inner error
    /// is the compiler's message.
    pub fn compile(&self, sources: &[File]) -> Result<Result<Vec<File>, String>> {
        let key = Key::new([java::identity()?.as_str(), COMPILER.1]).with_files(sources);
        if let Ok(Some(answer)) = key.load()
            && let Some(result) = read(&String::from_utf8_lossy(&answer))
        {
            return Ok(result);
        }
        let mut idle = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // A compiler can die of what came before, so a solution is blamed only by a new one.
        let mut tries = 0;
        let answer = loop {
            let mut conversation = idle.take().map_or_else(start, Ok)?;
            tries += 1;
            match conversation.ask(&question(sources), TIME_LIMIT)? {
                Ok(answer) => {
                    *idle = Some(conversation);
                    break answer;
                }
                Err(Silence::TimedOut) => {
                    return Ok(Err(format!("the compiler took over {TIME_LIMIT:?}")));
                }
                Err(Silence::Ended(how)) if tries > 1 => {
                    return Ok(Err(format!("the compiler {how}")));
                }
                Err(Silence::Ended(_)) => {}
            }
        };
        // The cache only saves time, so a deleted one is no reason to stop.
        let _ = key.keep_bytes(answer.as_bytes());
        read(&answer).context("cannot read the Java compiler's answer")
    }
}

/// Java runs a source file as it is, and compiling that file warms the compiler up.
fn start() -> Result<Conversation> {
    let (name, text) = COMPILER;
    let sample =
        File { name: "A.java".into(), bytes: "class A { java.util.List<String> a; }".into() };
    let server = File { name: name.into(), bytes: text.into() };
    Conversation::start(
        &super::words(name),
        &[server],
        &question(&[sample]),
        tetris_sandbox::DEFAULT_MEMORY,
    )
}

fn question(sources: &[File]) -> String {
    let parts = sources.iter().flat_map(|file| [file.name.as_bytes(), &file.bytes]);
    parts.map(|part| BASE64_STANDARD.encode(part)).collect::<Vec<_>>().join(" ")
}

fn read(answer: &str) -> Option<Result<Vec<File>, String>> {
    let mut words = answer.split(' ');
    let (outcome, mut parts) = (words.next()?, words.map(|word| BASE64_STANDARD.decode(word).ok()));
    if outcome == "!" {
        let message = String::from_utf8_lossy(&parts.next()??).into_owned();
        return Some(Err(tool::shortened(&message)));
    }
    let mut classes = Vec::new();
    while let Some(name) = parts.next() {
        classes.push(File { name: String::from_utf8(name?).ok()?, bytes: parts.next()?? });
    }
    (outcome == "=").then_some(Ok(classes))
}
