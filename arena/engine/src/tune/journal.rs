//! A search's two files: the log, as CSV, and beside it the state that it resumes from.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tetris_common::{bad_input, file, text};

use super::space::Space;
use super::strategy::Strategy;

const MAX_STATE_BYTES: u64 = 256 << 20;

/// All that a search has done.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    /// The hash of all that must stay the same for a search to be resumed.
    key: String,
    pub strategy: Strategy,
    pub generations: Vec<Generation>,
    /// What is searched, if that is not what the key stands for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    space: Option<Space>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Generation {
    /// Training games, those of earlier generations included.
    pub games: u64,
    /// Time spent searching, in earlier generations and runs too.
    pub seconds: f64,
    pub candidates: usize,
    pub training_mean: f64,
    /// Of the centre that the candidates were drawn around.
    pub validation_mean: f64,
    pub spread: f64,
    /// Where the candidates moved it to.
    pub centre: Vec<f64>,
}

impl State {
    pub fn games(&self) -> u64 {
        self.generations.last().map_or(0, |last| last.games)
    }

    pub fn seconds(&self) -> f64 {
        self.generations.last().map_or(0.0, |last| last.seconds)
    }
}

pub struct Journal {
    pub log: PathBuf,
    state: PathBuf,
}

impl Journal {
    pub fn new(log: PathBuf) -> Self {
        let mut state = OsString::from(&log);
        state.push(".state");
        Self { log, state: state.into() }
    }

    /// In the working folder, under a name that no other search has.
    pub fn named_after(contestant: &str, key: &str) -> Self {
        let safe = |character: char| if character.is_alphanumeric() { character } else { '-' };
        let name: String = contestant.chars().take(40).map(safe).collect();
        Self::new(format!("tune-{name}-{}.csv", &key[..8]).into())
    }

    /// Its state, if that has this key.
    pub fn find(&self, key: &str) -> Option<State> {
        let text = text::read(&self.state, MAX_STATE_BYTES).ok()?;
        serde_json::from_str(&text).ok().filter(|state: &State| state.key == key)
    }

    /// Takes over a search of `space` that was kept under another key, here or in other files.
    pub fn adopt(&self, from: &Self, state: State, key: &str, space: &Space) -> Result<()> {
        self.save(&State { key: key.into(), space: Some(space.clone()), ..state }, space)?;
        if from.log != self.log {
            let _ = [&from.state, &from.log].map(std::fs::remove_file);
        }
        Ok(())
    }

    /// The stored search with this key, or else a new one. Overwrites nothing unless `fresh`.
    /// `space` becomes the one that the search was begun with.
    pub fn open(&self, key: &str, space: &mut Space, fresh: bool) -> Result<State> {
        const REMEDY: &str = "give --log another file, or --fresh to overwrite it";
        let log = self.log.display();
        if std::fs::metadata(&self.log).is_ok_and(|found| !found.is_file()) {
            return Err(bad_input!("{log} is not a plain file; give --log one"));
        }
        if !self.log.with_file_name(".").is_dir() {
            return Err(bad_input!(
                "cannot write {log}, because its folder does not exist; give --log another file"
            ));
        }
        let state = if !fresh && self.state.exists() {
            let damaged = || bad_input!("{} is damaged; {REMEDY}", self.state.display());
            let state: State = serde_json::from_str(&text::read(&self.state, MAX_STATE_BYTES)?)
                .map_err(|_| damaged())?;
            if state.key != key {
                return Err(bad_input!(
                    "{log} is the log of a search with another contestant or other settings; {REMEDY}"
                ));
            }
            *space = state.space.clone().unwrap_or_else(|| space.clone());
            let size = space.axes.len();
            let fits = |generation: &Generation| generation.centre.len() == size;
            if !state.strategy.is_of_size(size) || !state.generations.iter().all(fits) {
                return Err(damaged());
            }
            state
        } else if !fresh && std::fs::metadata(&self.log).is_ok_and(|found| found.len() > 0) {
            return Err(bad_input!("{log} exists, and has no search to resume; {REMEDY}"));
        } else {
            State {
                key: key.into(),
                strategy: Strategy::new(space.axes.len()),
                generations: Vec::new(),
                space: None,
            }
        };
        self.save(&state, space)
            .map_err(|error| bad_input!("{error:#}; give --log another file"))?;
        Ok(state)
    }

    /// The log is made from the state, so a kill between the two loses nothing.
    pub fn save(&self, state: &State, space: &Space) -> Result<()> {
        file::write(&self.state, &serde_json::to_vec(state)?)?;
        file::write(&self.log, &csv(state, space)?)
    }
}

fn csv(state: &State, space: &Space) -> Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    let columns = "generation seconds games candidates training_mean validation_mean spread";
    // The prefix keeps a param apart from these columns, and from a spreadsheet's formulas.
    let keys = space.axes.iter().map(|axis| format!("params.{}", text::printable(&axis.key)));
    csv.write_record(columns.split(' ').map(String::from).chain(keys))?;
    for (number, generation) in (1..).zip(&state.generations) {
        let figures = [
            u64::to_string(&number),
            format!("{:.2}", generation.seconds),
            generation.games.to_string(),
            generation.candidates.to_string(),
            format!("{:.1}", generation.training_mean),
            format!("{:.1}", generation.validation_mean),
            format!("{:.4}", generation.spread),
        ];
        let params = space.params(&generation.centre).into_iter().take(space.axes.len());
        csv.write_record(figures.into_iter().chain(params.map(|(_, value)| value)))?;
    }
    Ok(csv.into_inner()?)
}
