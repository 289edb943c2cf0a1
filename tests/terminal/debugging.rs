//! The keys and panes of `arena watch` with which an author finds and corrects a bad move.

use super::tmux::{Tmux, stack};
use crate::support::{TestDir, assert_has};

const SQUARES: &str = "--rules homework --order 1";

/// Puts every piece in this column, and says so.
fn script(column: u32) -> String {
    format!("fn place(game) {{ print(`to {column} with ${{game.points}}!`); [0, {column}] }}")
}

fn watch<'a>(dir: &'a TestDir, size: (u16, u16), arguments: &str) -> Tmux<'a> {
    let tmux = Tmux::with(dir, size, "NO_COLOR=1", &format!("watch {arguments} --paused"));
    tmux.shows(&["points", "paused"]);
    tmux
}

fn stored_game(dir: &TestDir, arguments: &str) -> String {
    dir.games(&format!("{arguments} --games 1"));
    format!("--game {}", dir.arena("games --json").ok().json()[0]["id"].as_str().unwrap())
}

#[test]
#[ignore = "needs tmux"]
fn a_saved_position_is_the_one_on_the_screen_and_no_file_is_overwritten() {
    let dir = TestDir::new();
    let tmux = watch(&dir, (80, 24), "bcts --seed 5 --time none");
    let screen = tmux.press("Down Down Down Down Down Right").counts("pieces", &[5]);
    tmux.press("w").shows(&["Saved position-bcts-5-6.txt"]);
    let saved = dir.read("position-bcts-5-6.txt");
    assert!(saved.replace('\n', "/").ends_with(&format!("//{}/", stack(&screen))), "{saved}");
    let reply = dir.arena("ask bcts --board position-bcts-5-6.txt --json").ok().json();
    assert_has(&saved, &[&format!("turns {}, column {}", reply["turns"], reply["column"])]);

    dir.write("position-bcts-5-6.txt", "edited");
    tmux.press("w").shows(&["Saved position-bcts-5-6-2.txt"]);
    assert_eq!(dir.read("position-bcts-5-6.txt"), "edited");
}

#[test]
#[ignore = "needs tmux"]
fn a_person_takes_over_a_position_and_returns_to_the_unchanged_game() {
    let dir = TestDir::new();
    dir.write("bot.rhai", script(0));
    let tmux = watch(&dir, (80, 24), &format!("bot.rhai {SQUARES}"));
    tmux.press("Down").counts("pieces", &[1]);
    tmux.press("m").shows(&["manual", "PAUSED"]);
    tmux.press("p Right Space p").until("both", |screen| stack(screen) == "##...##.../##...##...");
    tmux.press("r p").counts("pieces", &[1]);
    tmux.press("m Down").until("a tower", |screen| stack(screen) == ["##........"; 4].join("/"));
    tmux.press("q").is_restored(0);
    assert!(!dir.path("arena.db").exists());
}

#[test]
#[ignore = "needs tmux"]
fn an_edited_contestant_plays_on_from_the_position_of_a_live_or_a_stored_game() {
    for is_stored in [false, true] {
        let (dir, game) = (TestDir::new(), format!("bot.rhai {SQUARES}"));
        dir.write("bot.rhai", script(0));
        let game = if is_stored { stored_game(&dir, &game) } else { game };
        let tmux = watch(&dir, (80, 24), &game);
        tmux.press("Down").counts("pieces", &[1]);
        tmux.press("r").shows(&["bot has not changed"]);
        dir.write("bot.rhai", "fn place(game) { ) }");
        tmux.press("r").shows(&["bot.rhai:1:18"]);
        dir.write("bot.rhai", script(7));
        tmux.press("r").shows(&["Reloaded bot at piece 2", "to 7 with 1!"]);
        tmux.press("Down").until("both", |screen| stack(screen) == "##.....##./##.....##.");
        tmux.press("Up Up").counts("pieces", &[0]);
        tmux.press("Down").until("the old move", |screen| stack(screen) == "##......../##........");
        tmux.press("End").counts("pieces", &[11]);
        tmux.press("Home").counts("pieces", &[0]);
        tmux.press("r").shows(&["Reloaded bot at piece 1", "to 7 with 0!"]);
    }
}

#[test]
#[ignore = "needs tmux"]
fn each_piece_has_its_own_output_in_a_window_of_any_shape() {
    let dir = TestDir::new();
    dir.write("bot.rhai", script(2));
    let live = "bot.rhai --time none --order 1";
    for game in [live.into(), stored_game(&dir, live)] {
        let tmux = watch(&dir, (80, 24), &game);
        tmux.shows(&["to 2 with 0!", "height 0 at piece 1"]);
        let screen = tmux.press("Down").shows(&["to 2 with 18!", "height 2 at piece 2"]);
        assert!(!screen.contains("with 0!"), "{screen}");
        for (width, height) in [(50, 40), (200, 60), (50, 24)] {
            tmux.resize(width, height).press("Up").shows(&["to 2 with 0!"]);
            tmux.press("Down").shows(&["to 2 with 18!"]);
        }
    }
}

#[test]
#[ignore = "needs tmux"]
fn g_goes_to_the_piece_with_which_the_stack_began_to_grow() {
    let dir = TestDir::new();
    let column = "if game.points < 40 { game.points % 5 * 2 } else { 4 }";
    dir.write("bot.rhai", format!("fn place(game) {{ [0, {column}] }}"));
    let tmux = watch(&dir, (80, 24), &format!("bot.rhai {SQUARES}"));
    tmux.press("g").shows(&["climbs to the top from piece 42"]);
    tmux.press("Escape").shows(&["height 2 at piece 42", "▄▄▄"]);
    tmux.counts("pieces", &[41]);

    let endless = watch(&dir, (80, 24), "dt20 --rules research --pieces '#' --width 2");
    endless.press("g").shows(&["to the end"]);
    endless.press("g").shows(&["paused", "The stack"]);
}
