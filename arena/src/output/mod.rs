//! Results on their way to standard output, in one file a format.

pub mod ask;
mod closed_pipe;
pub mod compare;
mod csv;
pub mod json;
mod markdown;
mod stream;
mod terminal;
pub mod tune;

use std::io::{self, BufWriter, StdoutLock, Write};
use std::time::Duration;

use anstream::AutoStream;
use anyhow::Result;
use tetris_common::table::{Cell, Table};
use tetris_engine::model::results::Results;
use tetris_engine::standings::Standings;
use tetris_engine::words;

pub use closed_pipe::{ignore_closed_pipe, is_closed_pipe};
pub use stream::TableStream;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
}

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct FormatFlags {
    /// How to print the results
    #[arg(long, value_name = "FORMAT", default_value = "table", ignore_case = true)]
    format: Format,

    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

impl FormatFlags {
    pub fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }
}

/// Ranks a match and prints its standings. `with_games` adds every game to the JSON.
pub fn print_results(results: &Results, format: Format, with_games: bool) -> Result<()> {
    let standings = Standings::new(results);
    let mut out = stdout();
    match format {
        Format::Table => terminal::standings(&mut out, &standings)?,
        Format::Json => json::standings(&mut out, &standings, with_games)?,
        Format::Markdown => markdown::standings(&mut out, &standings)?,
        Format::Csv => {
            csv::standings(&mut out, &standings)?;
            // CSV has no place for these.
            words::seal(&results.of).iter().for_each(|(_, text)| crate::note!("{text}"));
            standings.notes.iter().for_each(|note| crate::note!("{}", note.text));
        }
    }
    Ok(out.flush()?)
}

pub fn print_table(table: &Table, format: Format) -> Result<()> {
    let mut out = stdout();
    match format {
        Format::Table => terminal::table(&mut out, table)?,
        Format::Json => json::table(&mut out, table)?,
        Format::Csv => csv::table(&mut out, table)?,
        Format::Markdown => markdown::table(&mut out, table)?,
    }
    Ok(out.flush()?)
}

/// Standard output, which drops colours unless it is a terminal that wants them.
fn stdout() -> BufWriter<AutoStream<StdoutLock<'static>>> {
    BufWriter::with_capacity(64 << 10, anstream::stdout().lock())
}

/// Prints one line of JSON that cannot steer a terminal.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    json::line(&mut io::stdout().lock(), value)
}

/// `think_ms`. One division, so that it prints no more digits than the clock has.
pub fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}
