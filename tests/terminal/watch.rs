//! `arena watch`, held against what `arena run` says of the same games.

use serde_json::Value;

use super::FAILS;
use super::tmux::{Tmux, figures, stack};
use crate::support::{TestDir, assert_has, checkout};

fn watch<'a>(dir: &'a TestDir, arguments: &str) -> Tmux<'a> {
    let tmux = Tmux::start(dir, &format!("watch {arguments} --paused"));
    tmux.shows(&["points", "paused"]);
    tmux
}

fn counts(games: &[Value], key: &str) -> Vec<u64> {
    games.iter().map(|game| game[key].as_u64().unwrap()).collect()
}

/// The words of the line of the candidates' table that has this label.
fn row<'a>(screen: &'a str, label: &str) -> Vec<&'a str> {
    let rest = screen.lines().find_map(|line| line.split_once(&format!(" {label}  ")));
    rest.map_or("", |(_, rest)| rest).split_whitespace().collect()
}

#[test]
#[ignore = "needs tmux"]
fn contestants_side_by_side_play_the_games_of_a_match_and_nothing_is_stored() {
    let (dir, game) = (TestDir::new(), "dellacherie random --seed 7 --time none --max-pieces 300");
    let games = dir.games(&format!("{game} --games 1 --db other.db"));
    let tmux = watch(&dir, game);
    tmux.press("Down Down Down").counts("pieces", &[3, 3]);
    tmux.press("End").shows(&["over", "piece limit", "topped out"]);
    for key in ["points", "pieces", "rows"] {
        tmux.counts(key, &counts(&games, key));
    }
    tmux.press("Up").counts("pieces", &[299, counts(&games, "pieces")[1]]);
    tmux.press("Tab").shows(&["landing_height"]);
    tmux.press("Tab Tab Home").counts("pieces", &[0, 0]);
    assert_has(&tmux.press("q").is_restored(0), &["dellacherie: 0 points", "random: 0 points"]);
    assert!(!dir.path("arena.db").exists());
}

#[test]
#[ignore = "needs tmux"]
fn a_game_is_stepped_back_and_forth_by_tick_and_by_piece() {
    let dir = TestDir::new();
    let ticks = |pieces| {
        counts(&dir.games(&format!("bcts --games 1 --time none --max-pieces {pieces}")), "ticks")
    };
    let (tmux, two) = (watch(&dir, "bcts --time none"), ticks(2)[0]);
    tmux.press("Right Right Left").counts("ticks", &[1]);
    let board = stack(&tmux.press("Down Down").counts("ticks", &[two]));
    tmux.press("Left").counts("ticks", &[two - 1]);
    tmux.counts("pieces", &[1]);
    tmux.press("Up").counts("ticks", &ticks(1));
    tmux.press("Down NPage").counts("ticks", &ticks(102));
    tmux.press("PPage").until("the same board", |screen| stack(screen) == board);
    tmux.press("+ + + + + + Space").shows(&["1024×"]);
    tmux.until("many pieces", |screen| figures(screen, "pieces") > vec![1000]);
    tmux.press("Space -").shows(&["paused 128×"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_pause_is_not_charged_to_the_clock() {
    let dir = TestDir::new();
    let tmux = watch(&dir, "dellacherie --time 1s --grace 100ms --max-pieces 1000");
    std::thread::sleep(std::time::Duration::from_secs(2));
    tmux.press("End").shows(&["over 1×", "piece limit"]);
}

#[test]
#[ignore = "needs tmux"]
fn the_best_candidates_are_shown_with_their_ratings_and_features() {
    let dir = TestDir::new();
    dir.write("flat.rhai", "fn weights() { #{bumpiness: -1.0, landing_height: -0.5} }");
    dir.write("right.rhai", "fn compute_move_quality(b, p, at, next) { at.column * 1.25 }");
    let table = |bot, ratings: [&str; 3]| {
        let tmux = watch(&dir, &format!("{bot} --rules homework --order 1"));
        let screen = tmux.shows(&["✓ #1", "rows_cleared", "quit"]);
        assert_eq!(row(&screen, "rating"), ratings, "{screen}");
        tmux.press("c").until("no table", |screen| !screen.contains("rating"));
        screen
    };
    let flat = table("flat.rhai", ["-2.25", "-2.25", "-4.25"]);
    assert_eq!([row(&flat, "column"), row(&flat, "bumpiness")], [["0", "8", "1"], ["2", "2", "4"]]);
    assert_eq!(row(&table("right.rhai", ["10", "8.75", "7.5"]), "column"), ["8", "7", "6"]);
}

#[test]
#[ignore = "needs tmux, python3 and a JDK"]
fn a_command_shows_the_ratings_of_the_builtin_with_its_formula() {
    let dir = TestDir::new();
    let ratings = |bot: &str| {
        let tmux = watch(&dir, &format!("'{bot}' --rules homework"));
        row(&tmux.shows(&["✓ #1", "rows_cleared", "quit"]), "rating").join(" ")
    };
    let expected = ratings("dellacherie");
    assert_eq!(expected.split(' ').count(), 3);
    for plugin in ["plugins/python", "plugins/java"] {
        assert_eq!(ratings(checkout(plugin).to_str().unwrap()), expected, "{plugin}");
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_stored_game_is_replayed_across_the_pieces_that_were_not_kept() {
    let dir = TestDir::new();
    let games = dir.games("dellacherie --games 1 --time none --max-pieces 750");
    let id = dir.arena("games --json").ok().json()[0]["id"].as_str().unwrap().to_owned();
    let before = std::fs::read(dir.path("arena.db")).unwrap();
    let tmux = watch(&dir, &format!("--game {}", &id[..8]));
    tmux.press("NPage").counts("pieces", &[600]);
    tmux.shows(&["Pieces 101 to 600 were not kept", "✓ #1"]);
    tmux.press("Up").counts("pieces", &[99]);
    tmux.press("End").counts("points", &counts(&games, "points"));
    tmux.press("q").is_restored(0);
    assert!(std::fs::read(dir.path("arena.db")).unwrap() == before);
}

#[test]
#[ignore = "needs tmux"]
fn worst_replays_the_game_with_the_fewest_points() {
    let dir = TestDir::new();
    let points = counts(&dir.games("lowest --games 6 --rules homework"), "points");
    let tmux = watch(&dir, "lowest --worst");
    tmux.press("End").shows(&["topped out"]);
    tmux.counts("points", &[points.into_iter().min().unwrap()]);
}

#[test]
#[ignore = "needs tmux"]
fn a_crash_is_shown_harmlessly_and_told_in_full_afterwards() {
    let dir = TestDir::new();
    dir.write("fails.rhai", FAILS);
    let tmux = watch(&dir, "fails.rhai --rules homework --order 0");
    tmux.press("Space").shows(&["─ crashed ─", "fails: crashed", "[2J"]);
    let screen = tmux.press("q").is_restored(0);
    assert_has(&screen, &["last words", "fails: 3 points, 3 pieces, 0 rows (crashed)"]);
}

#[test]
#[ignore = "needs tmux"]
fn an_endless_game_can_be_left_and_started_again() {
    let dir = TestDir::new();
    let tmux = watch(&dir, "dt20 --rules research --pieces '#' --width 2");
    tmux.press("End").until("a long game", |screen| figures(screen, "pieces") > vec![300_000]);
    let reached = figures(&tmux.press("Space").shows(&["paused", "quit"]), "pieces")[0];
    tmux.press("PPage").counts("pieces", &[reached - 100]);
    tmux.press("Home Down").counts("pieces", &[1]);
}

#[test]
#[ignore = "needs tmux"]
fn a_contestant_that_never_answers_does_not_hold_the_screen() {
    let dir = TestDir::new();
    dir.write("stuck.rhai", "fn place(game) { loop {} }");
    let tmux = Tmux::start(&dir, "watch stuck.rhai --time 10m");
    tmux.shows(&["waiting"]);
    tmux.press("q").is_restored(0);
}
