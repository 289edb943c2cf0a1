//! `arena season`.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;
use tetris_common::bad_input;
use tetris_common::table::{Cell, Table};
use tetris_common::text::printable;
use tetris_engine::standings::{Note, Season, SeasonStanding, Standings};
use tetris_engine::store::Store;

use crate::flags::DbFlag;
use crate::note;
use crate::output::{self, Format, FormatFlags};

/// Add up authors' points by rank over several matches
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena season spring-cup summer-cup --format markdown")]
pub struct Args {
    /// The names of the matches
    #[arg(value_name = "MATCH", required = true)]
    names: Vec<String>,

    /// The points for the first rank, the second, and so on
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "20,10,7,4,2")]
    #[arg(value_parser = |text: &str| tetris_common::numbers::count(text.trim(), 0..=1_000_000_000))]
    points: Vec<u64>,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    format: FormatFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = Store::open_existing(&args.db.path)?;
    let mut season = Season::new(args.points.clone());
    let (mut names, mut notes) = (Vec::new(), Vec::new());
    for typed in &args.names {
        let results = store.results(Some(typed))?;
        let (name, board) = (&results.of.name, Standings::new(&results).overall);
        let shown = printable(name);
        if names.contains(name) {
            return Err(bad_input!("the match `{shown}` is named twice; name each match once"));
        }
        if board.games == 0 {
            return Err(bad_input!(
                "`{shown}` has no game yet that every contestant has played; run it, or leave it out"
            ));
        }
        if results.games.iter().any(Option::is_none) {
            let text = format!("The match \"{name}\" is ranked on only some of its games.");
            notes.push(Note { kind: "missing_games", text });
        }
        if results.of.is_sealed() {
            let text = format!("The match \"{name}\" is not closed, so its points may change.");
            notes.push(Note { kind: "not_closed", text });
        }
        season.add(name, &board);
        names.push(name.clone());
    }
    let standings = season.standings();
    match args.format.format() {
        Format::Json => output::print_json(
            &json!({"matches": names, "points": args.points, "standings": standings, "notes": notes}),
        )?,
        format => {
            crate::output::print_table(&table(&names, &standings), format)?;
            notes.iter().for_each(|note| note!("{}", printable(&note.text)));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A match's column is blank for the authors who did not enter it.
fn table(names: &[String], standings: &[SeasonStanding]) -> Table {
    let keys = ["rank", "author", "points"].into_iter().chain(names.iter().map(String::as_str));
    let mut table = Table::new(keys);
    for row in standings {
        let points_in = |name: &String| {
            let placing = row.matches.iter().find(|placing| placing.of_match == *name);
            Cell::from(placing.map(|placing| placing.points))
        };
        let cells = [row.rank.into(), (&row.author).into(), row.points.into()];
        table.row(cells.into_iter().chain(names.iter().map(points_in)));
    }
    table
}
