//! Standings of small matches, whose right answers are easy to calculate.

use std::time::Duration;

use proptest::prelude::*;
use tetris_sdk::{End, Rules, Score};

use super::estimate::t95;
use super::*;
use crate::model::outcome::Conditions;
use crate::model::results::{GameId, Summary};
use crate::model::spec::{Limits, Match, RecordMode, Scenario};

/// The plan's points: a row for each seed of each scenario, with a column a contestant.
fn results<const N: usize>(scenarios: usize, rounds: &[[u64; N]]) -> Results {
    let contestant = |name: char| Contestant {
        note: None,
        refused_update: None,
        is_house: false,
        name: name.into(),
        author: name.into(),
        recent_winner: false,
        source: String::new(),
        files: Vec::new(),
        version: name.into(),
        params: Vec::new(),
    };
    let scenario = |at| Scenario { name: format!("s{at}"), ..Scenario::standard(Rules::Challenge) };
    let game = |&points: &u64| Summary {
        interpreted: Duration::ZERO,
        id: GameId(0),
        score: Score { points, ..Score::default() },
        think: Duration::ZERO,
        end: End::ToppedOut,
        detail: None,
        flagged: false,
        conditions: None,
        machine: 0,
    };
    let of = Match {
        name: "cup".into(),
        games: (rounds.len() / scenarios) as u64,
        seed: 1,
        seed_is_drawn: false,
        ranking: Ranking::Total,
        record: RecordMode::Ends,
        contestants: ('a'..).take(N).map(contestant).collect(),
        scenarios: (0..scenarios).map(scenario).collect(),
        limits: Limits::default(),
        pairings: Vec::new(),
        seal: None,
        refused: Vec::new(),
        rerun: None,
        is_closed: false,
    };
    let games = rounds.as_flattened().iter().map(game).map(Some).collect();
    let machines = vec!["old".into(), "new".into()];
    Results { of, games, machines, unlike_games: 0, lacks_log: false }
}

/// As in `1b* 2a+ 3c`, where `*` is the first prize and `+` the second.
fn order(results: &Results) -> String {
    let mark = |prize| match prize {
        Some(Prize::First) => "*",
        Some(Prize::Second) => "+",
        None => "",
    };
    let row =
        |row: &Standing<'_>| format!("{}{}{}", row.rank, row.contestant.name, mark(row.prize));
    Standings::new(results).overall.rows.iter().map(row).collect::<Vec<_>>().join(" ")
}

fn notes(results: &Results) -> Vec<&'static str> {
    Standings::new(results).notes.iter().map(|note| note.kind).collect()
}

fn game(results: &mut Results, index: usize) -> &mut Summary {
    results.games[index].as_mut().unwrap()
}

#[track_caller]
fn assert_near(found: Option<f64>, expected: f64) {
    assert!((found.unwrap() - expected).abs() < 1e-5, "{found:?} is not {expected}");
}

#[test]
fn t_is_that_of_the_tables() {
    assert_eq!((t95(0), t95(1)), (None, None));
    let table =
        [(2, 12.706_205), (3, 4.302_653), (10, 2.262_157), (101, 1.983_972), (1001, 1.962_339)];
    let large = [(5001, 1.960_439), (5002, 1.960_439), (100_000_000, 1.959_964)];
    table.into_iter().chain(large).for_each(|(values, t)| assert_near(t95(values), t));
}

#[test]
fn the_interval_is_students() {
    let results = results(1, &[[10], [20], [60]]);
    let points = Standings::new(&results).overall.rows[0].points;
    assert_near(points.mean, 30.0);
    assert_near(Estimate::from_values(&[10.0, 20.0, 60.0]).ci95, points.ci95.unwrap());
    assert_near(points.ci95, 4.302_652_7 * (700.0_f64 / 3.0).sqrt());
}

#[test]
fn the_overall_interval_is_of_each_seeds_mean_over_the_scenarios() {
    let results = results(2, &[[10], [1010], [20], [1020], [60], [1060]]);
    let points = Standings::new(&results).overall.rows[0].points;
    assert_near(points.mean, 530.0);
    assert_near(points.ci95, 4.302_652_7 * (700.0_f64 / 3.0).sqrt());
}

#[test]
fn one_seed_has_no_interval_and_equal_scores_have_one_of_no_width() {
    let interval = |results| Standings::new(&results).overall.rows[0].points.ci95;
    assert_eq!(interval(results(1, &[[5]])), None);
    assert_eq!(interval(results(2, &[[5], [9]])), None);
    assert_eq!(interval(results(1, &[[5], [5]])), Some(0.0));
}

#[test]
fn equal_scores_share_a_rank_and_its_prize() {
    assert_eq!(order(&results(1, &[[1, 9, 5, 9, 5]])), "1b* 1d* 3c+ 3e+ 5a");
    assert_eq!(order(&results(1, &[[0, 0]])), "1a* 1b*");
}

#[test]
fn the_second_prize_skips_the_winners_authors_and_recent_winners() {
    let mut results = results(1, &[[9, 8, 7, 6, 6, 5]]);
    results.of.contestants[0].recent_winner = true;
    results.of.contestants[1].author = "a".into();
    results.of.contestants[2].recent_winner = true;
    results.of.contestants[3].recent_winner = true;
    assert_eq!(order(&results), "1a* 2b 3c 4d 4e+ 6f");
}

#[test]
fn relative_ranking_weighs_every_game_alike() {
    let mut results = results(2, &[[1000, 900], [1, 10], [0, 0], [0, 0]]);
    assert_eq!((order(&results), notes(&results)), ("1a* 2b+".into(), vec!["deciding_scenario"]));
    results.of.ranking = Ranking::Relative;
    assert_eq!((order(&results), notes(&results)), ("1b* 2a+".into(), vec![]));
    assert_near(Standings::new(&results).overall.rows[0].share.mean, 3.9 / 4.0);
}

#[test]
fn rounding_does_not_part_equal_shares() {
    let mut results = results(1, &[[3, 1, 10], [2, 2, 10], [1, 3, 10]]);
    results.of.ranking = Ranking::Relative;
    assert_eq!(order(&results), "1c* 2a+ 2b+");
}

#[test]
fn a_scenario_in_which_all_score_alike_decides_nothing() {
    let results = results(3, &[[100_000, 100_000], [10, 20], [25, 10]]);
    assert_eq!(notes(&results), [""; 0]);
}

#[test]
fn neighbours_are_compared_game_for_game() {
    // The first two differ steadily though their intervals overlap; the last two do not.
    let results = results(1, &[[110, 100, 0], [511, 500, 600], [912, 900, 700]]);
    let marks: Vec<_> =
        Standings::new(&results).overall.rows.iter().map(|row| row.close_to_next).collect();
    assert_eq!(marks, [false, true, false]);
}

#[test]
fn only_games_that_all_have_played_are_compared() {
    let mut results = results(1, &[[1, 2], [100, 0]]);
    results.games[3] = None;
    assert_eq!((order(&results), notes(&results)), ("1b* 2a+".into(), vec!["missing_games"]));
    results.games[0] = None;
    assert_eq!(order(&results), "1a 1b");
    assert_eq!(Standings::new(&results).overall.rows[0].points, Estimate::default());
}

#[test]
fn a_limit_is_noted_under_research_alone() {
    let mut results = results(1, &[[1, 2]]);
    game(&mut results, 0).end = End::PieceLimit;
    assert_eq!(notes(&results), [""; 0]);
    results.of.scenarios[0] = Scenario::standard(Rules::Research);
    assert_eq!(notes(&results), ["cut_short"]);
}

#[test]
fn unlike_machines_are_noted_for_timed_games_alone() {
    let mut results = results(1, &[[1, 2]]);
    game(&mut results, 0).machine = 1;
    assert_eq!(notes(&results), ["unlike_machines"]);
    results.of.scenarios[0].time = None;
    assert_eq!(notes(&results), [""; 0]);
}

#[test]
fn flagged_games_are_noted_by_contestant() {
    let mut results = results(1, &[[1, 2]]);
    game(&mut results, 1).flagged = true;
    assert!(Standings::new(&results).notes[0].text.ends_with(": b (1)."));
}

fn prize_notes(results: &Results) -> Vec<(Prize, PrizeNoteKind, &str)> {
    let notes = Standings::new(results).overall.prize_notes;
    notes.iter().map(|note| (note.prize, note.kind, note.contestant)).collect()
}

#[test]
fn a_skipped_entry_gets_its_reason() {
    let mut results = results(1, &[[9, 8, 7, 6, 5, 4], [9, 8, 7, 6, 5, 4]]);
    assert_eq!(prize_notes(&results), []);
    results.of.contestants[1].author = "a".into();
    results.of.contestants[2].recent_winner = true;
    results.of.contestants[5].recent_winner = true;
    let expected = [
        (Prize::Second, PrizeNoteKind::SameAuthor, "b"),
        (Prize::Second, PrizeNoteKind::RecentWinner, "c"),
    ];
    assert_eq!(prize_notes(&results), expected);
}

#[test]
fn a_prize_is_compared_with_the_entry_that_would_get_it_next() {
    // b is steadily ahead of c, which cannot win a prize, but not of d.
    let mut results = results(1, &[[900, 60, 59, 10], [900, 50, 49, 90], [900, 40, 39, 20]]);
    assert_eq!(prize_notes(&results), []);
    results.of.contestants[2].recent_winner = true;
    assert_eq!(prize_notes(&results), [(Prize::Second, PrizeNoteKind::NotSignificant, "d")]);
    let close = self::results(1, &[[10, 5], [5, 9]]);
    assert_eq!(prize_notes(&close), [(Prize::First, PrizeNoteKind::NotSignificant, "b")]);
}

/// One seed of a timed match, with each contestant's speed and the share of its time that it was
/// charged for waiting.
fn timed<const N: usize>(points: [u64; N], conditions: [(f64, f64); N]) -> Results {
    let mut results = results(1, &[points]);
    for (index, (speed, charged)) in conditions.into_iter().enumerate() {
        let (game, refunded) = (game(&mut results, index), Duration::from_secs(index as u64));
        let waited = refunded + Duration::from_secs_f64(charged);
        (game.end, game.think) = (End::OutOfTime, Duration::from_secs(1));
        game.conditions = Some(Conditions { waited, refunded, speed, sitting: 1 });
    }
    results
}

#[test]
fn conditions_are_noted_only_if_they_could_change_a_rank() {
    let cases = [
        ([1000, 950], [(1.0, 0.0), (1.0, 0.0)], false),
        ([1000, 950], [(1.0, 0.0), (0.9, 0.0)], true),
        ([1000, 950], [(1.0, 0.0), (1.0, 0.1)], true),
        ([1000, 1000], [(0.9, 0.0), (1.0, 0.0)], true),
        ([1000, 950], [(0.5, 0.0), (1.0, 0.0)], false),
        ([1000, 500], [(1.0, 0.0), (0.9, 0.0)], false),
        ([1000, 999], [(1.0, 0.0), (0.995, 0.0)], false),
        ([1000, 950], [(1.0, 0.0), (0.0, 0.0)], false),
    ];
    for (points, conditions, is_noted) in cases {
        for ranking in [Ranking::Total, Ranking::Relative] {
            let mut results = timed(points, conditions);
            results.of.ranking = ranking;
            assert_eq!(
                notes(&results) == ["unequal_conditions"],
                is_noted,
                "{points:?} {conditions:?}"
            );
        }
    }
}

#[test]
fn the_note_on_conditions_names_the_pair_and_the_command() {
    let mut results = timed([5000, 1000, 950], [(1.0, 0.0), (1.0, 0.0), (0.8, 0.0)]);
    results.of.rerun = Some("arena run cup.yaml --fresh".into());
    let text = Standings::new(&results).notes.remove(0).text;
    assert!(text.contains("gave b about 25% more computing time than c."), "{text}");
    assert!(text.ends_with("run: arena run cup.yaml --fresh"), "{text}");
    // A slow machine did not make this game end.
    game(&mut results, 1).end = End::ToppedOut;
    game(&mut results, 2).end = End::ToppedOut;
    assert_eq!(notes(&results), [""; 0]);
}

#[test]
fn entries_of_one_version_are_pointed_out() {
    let mut results = results(1, &[[1, 2, 1]]);
    results.of.contestants[2].version = "a".into();
    assert_eq!(notes(&results), ["same_version"]);
    assert!(Standings::new(&results).notes[0].text.ends_with(": a; c."));
}

#[test]
fn a_season_counts_each_authors_best_entry() {
    let mut spring = results(1, &[[9, 8, 7, 7, 1]]);
    spring.of.contestants[1].author = "a".into();
    let autumn = results(1, &[[1, 2, 3]]);
    let mut season = Season::new(vec![20, 10, 7]);
    season.add("spring", &Standings::new(&spring).overall);
    season.add("autumn", &Standings::new(&autumn).overall);
    let line = |row: &SeasonStanding| format!("{}{}={}", row.rank, row.author, row.points);
    let lines: Vec<_> = season.standings().iter().map(line).collect();
    assert_eq!(lines, ["1c=30", "2a=27", "3b=10", "3d=10", "5e=0"]);
}

proptest! {
    #![proptest_config(crate::seeded::cases(256))]

    #[test]
    fn every_figure_is_finite_whatever_is_missing(
        rounds in prop::collection::vec(prop::array::uniform3(prop_oneof![0..3u64, any::<u64>()]), 6),
        missing in prop::collection::vec(0..18usize, 0..8),
        ranking in prop_oneof![Just(Ranking::Total), Just(Ranking::Relative)],
    ) {
        let mut results = results(2, &rounds);
        results.of.ranking = ranking;
        missing.iter().for_each(|&index| results.games[index] = None);
        let standings = Standings::new(&results);
        for board in standings.scenarios.iter().chain([&standings.overall]) {
            for row in &board.rows {
                let figures = [row.points.mean, row.points.ci95, row.share.mean, row.share.ci95];
                prop_assert!(figures.iter().flatten().all(|figure| figure.is_finite() && *figure >= 0.0));
                prop_assert_eq!(row.tally.ends().map(|(_, count)| count).sum::<u64>(), board.games);
            }
        }
    }
}
