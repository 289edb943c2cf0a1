//! Prints a match's standings.

use anyhow::Result;

use super::{Format, Table};
use crate::results::Results;

/// `with_games` adds every game to the JSON.
pub fn print_results(results: &Results, format: Format, _with_games: bool) -> Result<()> {
    let mut table = Table::new(["contestant", "total"]);
    let count = results.of.contestants.len();
    for (index, contestant) in results.of.contestants.iter().enumerate() {
        let games = results.games.iter().skip(index).step_by(count).flatten();
        table.row([
            (&contestant.name).into(),
            games.map(|game| game.score.points).sum::<u64>().into(),
        ]);
    }
    table.print(format)
}
