//! The wording that the terminal, Markdown and the report share. Users' text is not yet escaped here.

use tetris_common::table::{Cell, Table};
use tetris_common::text::{counted, grouped};
use tetris_sdk::{Order, Piece};

use crate::model::spec::{Contestant, Match, Ranking, RefusedEntry, Scenario, Seal};
use crate::standings::{
    Faults, Leaderboard, Lifetime, Prize, PrizeNote, PrizeNoteKind, Standing, Standings, Tally,
    VersusStanding,
};
use crate::store::SHORT_HASH;

pub const CLOSE_MARK: &str = "≈";
pub const CLOSE_LEGEND: &str = "not significantly ahead of the next, game for game";
pub const NOTHING_TO_RANK: &str = "There is no game yet that every contestant has played.";
pub const LIFETIMES: &str = "Mean lifetime in rows, allowing for unfinished games";
pub const CROSS_TABLE: &str = "Wins, draws and losses of each row against each column";
const MAX_PRIZE_NOTES: usize = 5;
const MAX_REASON_LINES: usize = 12;
const MAX_FAULTS: usize = 10;
const MAX_DETAIL_CHARACTERS: usize = 300;

/// As in "4 contestants, 20 games each, seeds 1 to 20".
pub fn plan(of: &Match) -> String {
    let mut parts = vec![counted(of.contestants.len() as u64, "contestant")];
    parts.push(match of.scenarios.len() {
        1 if of.is_versus() => format!("{} in each pairing", counted(of.games, "game")),
        1 => format!("{} each", counted(of.games, "game")),
        count => format!("{} in each of {count} scenarios", counted(of.games, "game")),
    });
    parts.push(match of.games.div_ceil(of.games_per_seed()) {
        _ if of.is_sealed() => "sealed seeds".into(),
        1 => format!("seed {}", of.seed),
        games => format!("seeds {} to {}", of.seed, of.seed + games.saturating_sub(1)),
    });
    if of.ranking == Ranking::Relative {
        parts.push("ranked by share of the best".into());
    }
    parts.join(", ")
}

/// A label and a text for a match that is sealed or closed.
pub fn seal(of: &Match) -> Option<(&'static str, String)> {
    let Some(Seal { commitment, salt }) = &of.seal else {
        return of.is_closed.then(|| ("Closed", "These standings are final.".into()));
    };
    Some(match of.seed_of(0).zip(salt.as_ref()) {
        None => ("Sealed", format!("The seed's commitment is {commitment}")),
        Some((seed, salt)) => (
            "Closed",
            format!(
                "These standings are final. The SHA-256 of {seed}:{salt} is the commitment {commitment}"
            ),
        ),
    })
}

/// As in "seed 7". While the seeds are secret it is "sealed seed #1", for the match's first.
pub fn seed(of: &Match, game: u64) -> String {
    of.seed_of(game)
        .map_or(format!("sealed seed #{}", of.seed_number(game) + 1), |seed| format!("seed {seed}"))
}

/// The name that a manifest has for the scenario's pieces, if any.
pub fn piece_set(scenario: &Scenario) -> Option<&'static str> {
    let sets = [("tetrominoes", Piece::tetrominoes()), ("pentominoes", Piece::pentominoes())];
    sets.into_iter().find(|(_, pieces)| scenario.setup.pieces() == pieces).map(|(name, _)| name)
}

/// As in "challenge, 10x20, tetrominoes, 1s".
pub fn settings(scenario: &Scenario) -> String {
    let setup = &scenario.setup;
    let own_pieces = || counted(setup.pieces().len() as u64, "piece type");
    let mut parts = vec![
        scenario.rules().to_string(),
        format!("{}x{}", setup.width(), setup.height()),
        piece_set(scenario).map_or_else(own_pieces, str::to_owned),
    ];
    match scenario.order {
        Order::Bag => parts.push("bag".into()),
        Order::List(_) => parts.push("listed order".into()),
        _ => {}
    }
    if scenario.is_versus {
        parts.truncate(1);
    }
    parts.extend(
        scenario.seat.as_ref().map(|seat| format!("against {:.SHORT_HASH$}", seat.opponent)),
    );
    parts.extend(scenario.time.map(|time| humantime::format_duration(time).to_string()));
    parts.extend(
        scenario.time_per_piece.map(|time| format!("{} a piece", humantime::format_duration(time))),
    );
    parts.extend((!scenario.is_timed()).then(|| "untimed".into()));
    parts.extend(scenario.max_pieces.map(|max| format!("at most {}", counted(max, "piece"))));
    parts.join(", ")
}

/// A leaderboard with its heading.
pub struct Section<'a> {
    pub title: &'a str,
    /// Empty for the overall standings.
    pub settings: String,
    pub board: &'a Leaderboard<'a>,
}

/// The overall standings, then each scenario's. A lone scenario's are the overall ones.
pub fn sections<'a>(standings: &'a Standings<'a>) -> Vec<Section<'a>> {
    let scenarios = standings.results.of.scenarios.iter().zip(&standings.scenarios);
    let overall = Section { title: "Overall", settings: String::new(), board: &standings.overall };
    let overall = (standings.scenarios.len() != 1).then_some(overall);
    let section = |(scenario, board): (&'a Scenario, _)| Section {
        title: &scenario.name,
        settings: settings(scenario),
        board,
    };
    overall.into_iter().chain(scenarios.map(section)).collect()
}

/// The headings of [`figures`].
pub fn headings(ranking: Ranking) -> &'static [&'static str] {
    match ranking {
        Ranking::Total => &["total", "mean", "±95%", "per piece"],
        Ranking::Relative => &["total", "mean", "share %", "±95%", "per piece"],
        Ranking::Rating => &[
            "rating",
            "±95%",
            "games",
            "wins",
            "draws",
            "losses",
            "forfeits",
            "attack/piece",
            "per piece",
        ],
    }
}

/// A row's numbers. The interval is of what the ranking goes by.
pub fn figures(board: &Leaderboard<'_>, row: &Standing<'_>, ranking: Ranking) -> Vec<Cell> {
    let number = |value: Option<f64>, decimals| {
        value.map_or(Cell::Empty, |value| Cell::Number(value, decimals))
    };
    let time = row.tally.think_per_piece().map(short_time).into();
    if let Some(VersusStanding { rating, record, attack_per_piece, .. }) = &row.versus {
        let counts = [record.games, record.wins, record.draws, record.losses, record.forfeits];
        let rating = [rating.mean, rating.ci95].map(|value| number(value, 0));
        return rating
            .into_iter()
            .chain(counts.map(Cell::Count))
            .chain([number(*attack_per_piece, 2), time])
            .collect();
    }
    let percent = |share: Option<f64>| number(share.map(|share| share * 100.0), 1);
    // Decimals are noise beside a mean of five digits.
    let is_large = board.rows.first().is_some_and(|first| first.points.bounds()[1] >= 10_000.0);
    let decimals = usize::from(!is_large);
    let mut cells = vec![Cell::Count(row.tally.points), number(row.points.mean, decimals)];
    match ranking {
        Ranking::Total | Ranking::Rating => cells.push(number(row.points.ci95, decimals)),
        Ranking::Relative => cells.extend([percent(row.share.mean), percent(row.share.ci95)]),
    }
    cells.push(time);
    cells
}

/// The results of the `most` leaders against each other, whose columns are headed by their places.
/// `None` unless the match is versus.
pub fn cross_table(board: &Leaderboard<'_>, most: usize) -> Option<Table> {
    let rows = &board.rows[..board.rows.len().min(most)];
    let places = (1..=rows.len()).map(|place| place.to_string());
    let mut table = Table::new(["#".into(), "contestant".into()].into_iter().chain(places));
    for (at, row) in rows.iter().enumerate() {
        let against = &row.versus.as_ref()?.against;
        let cells = rows.iter().map(|other| against[other.index]).map(|it| {
            (it.games > 0).then(|| format!("{}-{}-{}", it.wins, it.draws, it.losses)).into()
        });
        table.row([(at + 1).into(), cut(&row.contestant.name, 24).into()].into_iter().chain(cells));
    }
    Some(table)
}

/// Microseconds, with two or three digits and a unit.
fn short_time(micros: f64) -> String {
    let (value, unit) = match micros {
        ..999.5 => (micros, "µs"),
        ..999_500.0 => (micros / 1e3, "ms"),
        _ => (micros / 1e6, "s"),
    };
    format!("{value:.*} {unit}", usize::from(value < 9.95) + usize::from(value < 0.995))
}

/// A name for a scenario that was given none: what sets it apart from the standard one.
pub fn scenario_label(scenario: &Scenario) -> String {
    let standard = Scenario::standard(tetris_player::RuleSet::default());
    let (own, usual) = (settings(scenario), settings(&standard));
    let parts = own.split(", ").filter(|part| usual.split(", ").all(|it| it != *part));
    let label =
        Vec::from_iter(parts).join(" ").replace("at most ", "").replace(',', "").replace(' ', "-");
    if scenario.name == standard.name && !label.is_empty() { label } else { scenario.name.clone() }
}

/// As in "18 out_of_time, 2 crashed", the most common first.
pub fn ends(tally: &Tally) -> Vec<String> {
    let mut ends: Vec<_> = tally.ends().filter(|&(_, count)| count > 0).collect();
    ends.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    ends.into_iter().map(|(end, count)| format!("{} {end}", grouped(count))).collect()
}

/// As in "tidy (by Ada)", or only the name if that is also the author's.
pub fn credit(name: &str, author: &str) -> String {
    if author == name { name.to_owned() } else { format!("{name} (by {author})") }
}

/// The sentences that belong next to a prize.
pub fn prize_notes(board: &Leaderboard<'_>, prize: Prize) -> Vec<String> {
    let notes = board.prize_notes.iter().filter(|note| note.prize == prize);
    let (doubts, skips): (Vec<&PrizeNote<'_>>, Vec<_>) =
        notes.partition(|note| note.kind == PrizeNoteKind::NotSignificant);
    let mut texts: Vec<_> = skips.iter().take(MAX_PRIZE_NOTES).map(|note| note.text()).collect();
    let more = skips.len() - texts.len();
    texts.extend((more > 0).then(|| format!("Skips {more} more for these reasons.")));
    texts.extend(doubts.iter().map(|note| note.text()));
    texts
}

/// Each contestant's name and estimated lifetime. Empty unless a limit ended some game, as the
/// means then say the same.
pub fn lifetimes<'a>(board: &Leaderboard<'a>) -> Vec<(&'a str, String)> {
    if !board.rows.iter().filter_map(|row| row.lifetime).any(|one| one.unfinished > 0) {
        return Vec::new();
    }
    let line = |row: &Standing<'a>| {
        let Lifetime { mean, low, high, lost, unfinished } = row.lifetime?;
        let rows = |rows: f64| Cell::Number(rows, usize::from(low < 100.0)).shown();
        let estimate = match mean.zip(high) {
            Some((mean, high)) => {
                format!("{} (95% interval {} to {})", rows(mean), rows(low), rows(high))
            }
            None => format!("at least {} (95% bound)", rows(low)),
        };
        let games = counted(lost + unfinished, "game");
        Some((&*row.contestant.name, format!("{estimate}; lost {} of {games}", grouped(lost))))
    };
    board.rows.iter().filter_map(line).collect()
}

/// The first lines of the reason why an entry was refused.
pub fn reason(entry: &RefusedEntry) -> Vec<String> {
    let all: Vec<_> = entry.reason.lines().filter(|line| !line.trim().is_empty()).collect();
    let shown = all.iter().take(MAX_REASON_LINES);
    let mut lines: Vec<_> =
        shown.map(|line| cut(&line.replace('\t', "    "), MAX_DETAIL_CHARACTERS * 3)).collect();
    let more = (all.len() - lines.len()) as u64;
    lines.extend(
        (more > 0).then(|| format!("and {}, which --json has", counted(more, "more line"))),
    );
    lines
}

/// Each prize's title and its winners, in the order of [`Prize::ALL`].
pub fn prizes(board: &Leaderboard<'_>) -> [(&'static str, String); 2] {
    let credit = |winner: &Contestant| credit(&winner.name, &winner.author);
    let winners =
        |prize| board.winners(prize).map(credit).reduce(|all, one| format!("{all}, {one}"));
    let nobody = || "nobody: it needs another author who is not a recent winner".to_owned();
    [
        ("First prize", winners(Prize::First).unwrap_or_else(|| "nobody".into())),
        ("Second prize", winners(Prize::Second).unwrap_or_else(nobody)),
    ]
}

/// A short list of what went wrong: for each fault a line that finds a game, and that game's detail.
pub fn faults(standings: &Standings<'_>) -> Vec<(String, Option<String>)> {
    let (of, all) = (&standings.results.of, Faults::find(standings.results));
    let entry = |&Faults { count, first, slot }: &Faults<'_>| {
        let opponent = slot.opponent.map(|at| format!(", against {}", of.contestants[at].name));
        let opponent = opponent.unwrap_or_default();
        let line = format!(
            "{}: {} {}{} {}, {}{opponent}, game {}",
            of.contestants[slot.contestant].name,
            grouped(count),
            first.end,
            if count == 1 { " in" } else { ", first in" },
            of.scenarios[slot.scenario].name,
            seed(of, slot.game),
            first.id,
        );
        (line, first.detail.as_deref().map(|detail| cut(detail, MAX_DETAIL_CHARACTERS)))
    };
    let mut list: Vec<_> = all.iter().take(MAX_FAULTS).map(entry).collect();
    let more: u64 = all.iter().skip(MAX_FAULTS).map(|faults| faults.count).sum();
    if more > 0 {
        list.push((
            format!("and {}, which \"arena games\" lists", counted(more, "more game")),
            None,
        ));
    }
    list
}

/// At most this many characters, and an ellipsis for the rest.
pub fn cut(text: &str, max: usize) -> String {
    text.char_indices().nth(max).map_or(text.to_owned(), |(at, _)| format!("{}…", &text[..at]))
}
