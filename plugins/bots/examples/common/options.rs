//! The `key=value` arguments of the training programs.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::str::FromStr;

pub struct Options {
    given: BTreeMap<String, String>,
    known: Vec<&'static str>,
}

impl Options {
    pub fn parse(arguments: impl Iterator<Item = String>) -> Result<Self, String> {
        let pair = |argument: String| match argument.split_once('=') {
            Some((key, value)) => Ok((key.to_owned(), value.to_owned())),
            None => Err(format!("`{argument}` is not of the form key=value")),
        };
        Ok(Self { given: arguments.map(pair).collect::<Result<_, _>>()?, known: Vec::new() })
    }

    pub fn get<T: FromStr<Err: std::fmt::Display>>(
        &mut self,
        key: &'static str,
        default: T,
    ) -> Result<T, String> {
        self.known.push(key);
        let Some(text) = self.given.remove(key) else { return Ok(default) };
        text.parse().map_err(|error| format!("`{key}={text}`: {error}"))
    }

    /// Refuses any option that `get` was not asked for.
    pub fn finish(self) -> Result<(), String> {
        match self.given.keys().next() {
            Some(key) => Err(format!("unknown option `{key}`; use {}", self.known.join(", "))),
            None => Ok(()),
        }
    }
}

/// Prints the error, if there is one.
pub fn exit_code(result: Result<(), String>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::from(2)
}
