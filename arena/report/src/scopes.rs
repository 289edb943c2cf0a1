//! What the page shows overall, and again for each scenario: the standings and the plots.

use serde_json::{Value, json};
use tetris_common::table::Cell;
use tetris_engine::model::spec::Ranking;
use tetris_engine::standings::{Leaderboard, Prize, Sample, Standing, Standings};
use tetris_engine::words::{self, Section};

use super::axis::Axis;
use super::{ends, head_to_head, labels, scores, speed};

/// Over all scopes. The first scope is always there, and plotted.
const MAX_ROWS: usize = 2000;
const MAX_PLOTTED_ROWS: usize = 320;
/// A plot shows the leaders.
const MAX_IN_A_PLOT: usize = 100;
const MAX_IN_A_CROSS_TABLE: usize = 30;
const MAX_MENU_COLUMNS: usize = 24;

pub struct Scopes {
    pub views: Vec<Value>,
    /// What was left out.
    pub notes: Vec<String>,
}

/// `link` gives the address of a contestant's best game, overall or in a scenario.
pub fn gather(
    standings: &Standings<'_>,
    link: &dyn Fn(usize, Option<usize>) -> Option<String>,
    with_plots: bool,
) -> Scopes {
    let (results, sections) = (standings.results, words::sections(standings));
    let (ranking, contestants) = (results.of.ranking, results.of.contestants.len().max(1));
    let listed = (MAX_ROWS / contestants).clamp(1, sections.len());
    let plotted = (MAX_PLOTTED_ROWS / contestants.min(MAX_IN_A_PLOT)).clamp(1, listed);

    let labels = labels::distinct(sections.iter().map(|section| section.title), MAX_MENU_COLUMNS);
    let view = |(at, section): (usize, &Section<'_>)| {
        let (board, scenario) = (section.board, at.checked_sub(1));
        let plots = (with_plots && at < plotted && board.games > 0).then(|| {
            let sample = scenario
                .map_or_else(|| Sample::overall(results), |index| Sample::scenario(results, index));
            let leaders = &board.rows[..board.rows.len().min(MAX_IN_A_PLOT)];
            // Points of different scenarios do not belong on one axis.
            let scale = if scenario.is_none() && sections.len() > 1 {
                Ranking::Relative
            } else {
                Ranking::Total
            };
            json!({
                "scores": scores::view(leaders, &sample, scale),
                "speed": speed::view(leaders),
                "head_to_head": head_to_head::view(leaders, &sample, ranking),
            })
        });
        json!({
                   "title": section.title,
                   "label": labels[at],
                   "lifetimes": { "heading": words::LIFETIMES, "rows": words::lifetimes(board) },
                   "settings": section.settings,
                   "games": board.games,
                   "prizes": prizes(board, ranking),
                   "headings": words::headings(ranking),
                   "rows": rows(board, ranking, |contestant| link(contestant, scenario)),
                   "has_close": board.rows.iter().any(|row| row.close_to_next),
                   "ends": ends::counts(board),
                   "plots": plots,
                   "cross": words::cross_table(board, MAX_IN_A_CROSS_TABLE).map(|table| {
        let rows = table.rows.iter().map(|row| Vec::from_iter(row.iter().map(Cell::shown)));
        json!({"heading": words::CROSS_TABLE, "keys": table.keys, "rows": Vec::from_iter(rows)})
        }),
               })
    };

    let mut notes = Vec::new();
    if with_plots && contestants > MAX_IN_A_PLOT {
        notes.push(format!("The plots show the first {MAX_IN_A_PLOT} contestants."));
    }
    if listed < sections.len() {
        notes.push(format!(
            "To keep this file small, it has the standings of {} of the {} scenarios. \
             \"arena leaderboard\" prints them all.",
            listed - 1,
            sections.len() - 1
        ));
    }
    Scopes { views: sections.iter().take(listed).enumerate().map(view).collect(), notes }
}

fn prizes(board: &Leaderboard<'_>, ranking: Ranking) -> Vec<Value> {
    let card = |(prize, (title, winners))| {
        let score =
            board.rows.iter().find(|row| row.prize == Some(prize)).map(|row| match ranking {
                Ranking::Total => tetris_common::text::counted(row.tally.points, "point"),
                Ranking::Rating => format!("rated {:.0}", row.score(ranking).bounds()[1]),
                Ranking::Relative => {
                    format!("{:.1}% of the best", row.share.mean.unwrap_or(0.0) * 100.0)
                }
            });
        json!({"prize": Prize::name(prize), "title": title, "winners": winners, "score": score, "notes": words::prize_notes(board, prize)})
    };
    Prize::ALL.into_iter().zip(words::prizes(board)).map(card).collect()
}

fn rows(
    board: &Leaderboard<'_>,
    ranking: Ranking,
    best_game: impl Fn(usize) -> Option<String>,
) -> Vec<Value> {
    let bounds = |row: &Standing<'_>| row.score(ranking).bounds();
    let axis = Axis::linear(board.rows.iter().map(|row| bounds(row)[2]).fold(0.0, f64::max));
    let view = |row: &Standing<'_>| {
        json!({
            "rank": row.rank,
            "name": row.contestant.name,
            "author": (row.contestant.author != row.contestant.name).then_some(&row.contestant.author),
            "prize": row.prize.map(Prize::name),
            "figures": words::figures(board, row, ranking).iter().map(Cell::shown).collect::<Vec<_>>(),
            "bar": bounds(row).map(|bound| axis.place(bound)),
            "close_to_next": row.close_to_next,
            "best_game": best_game(row.index),
        })
    };
    board.rows.iter().map(view).collect()
}
