//! One Java compiler for many submissions, started only if the cache lacks one.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::build::cache::Key;
use crate::build::homework::conversation::{Conversation, Silence};
use crate::build::homework::starter::COMPILER;
use crate::build::{java, tool};
use crate::model::program::{File, Kind, Program};

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Compiler(Mutex<Option<Conversation>>);

impl Compiler {
    /// The class files of these sources, which may use `client`. The inner error is the compiler's
    /// message.
    pub fn compile(&self, sources: &[File], client: &[File]) -> Result<Result<Vec<File>, String>> {
        let (name, text) = COMPILER;
        let key =
            Key::new([&java::java()?.identity(), text]).with_files(sources).with_files(client);
        let answer = match key.load()? {
            Some(answer) => String::from_utf8(answer)?,
            None => {
                let mut idle = self.0.lock().unwrap_or_else(PoisonError::into_inner);
                let mut conversation = match idle.take() {
                    Some(conversation) => conversation,
                    None => start(File { name: name.into(), bytes: text.into() }, client)?,
                };
                let parts = sources.iter().flat_map(|file| [file.name.as_bytes(), &file.bytes]);
                let words: Vec<_> = parts.map(|part| BASE64_STANDARD.encode(part)).collect();
                let answer = match conversation.ask(&words.join(" "), PATIENCE) {
                    Ok(answer) => answer,
                    Err(Silence::TimedOut) => {
                        return Ok(Err(format!("the compiler took over {PATIENCE:?}")));
                    }
                    Err(Silence::Ended(how)) => return Ok(Err(format!("the compiler {how}"))),
                };
                *idle = Some(conversation);
                key.keep_bytes(answer.as_bytes())?;
                answer
            }
        };
        read(&answer).context("cannot read the Java compiler's answer")
    }
}

/// Java runs a source file as it is, and compiling that one warms the compiler up.
fn start(source: File, client: &[File]) -> Result<Conversation> {
    let words = super::words(&source.name);
    let files = client.iter().cloned().chain([source]).collect();
    let program = Program::stage(Kind::Command { words: words.clone() }, files)?;
    Conversation::start(&words, &program.folder)
}

fn read(answer: &str) -> Option<Result<Vec<File>, String>> {
    let mut words = answer.split(' ');
    let (outcome, mut parts) = (words.next()?, words.map(|word| BASE64_STANDARD.decode(word).ok()));
    if outcome == "!" {
        return Some(Err(tool::shortened(&String::from_utf8_lossy(&parts.next()??))));
    }
    let mut classes = Vec::new();
    while let Some(name) = parts.next() {
        classes.push(File { name: String::from_utf8(name?).ok()?, bytes: parts.next()?? });
    }
    Some(Ok(classes))
}
