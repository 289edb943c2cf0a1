//! `arena play` and `arena watch` in a real terminal, and how they treat that terminal.

mod debugging;
mod homework;
mod play;
pub mod tmux;
mod watch;

use std::time::Duration;

use self::tmux::Tmux;
use crate::support::{Ran, TestDir, code_blocks};

/// Drops three pieces in the middle, then fails.
const FAILS: &str = r#"
fn place(game) {
    if game.board.max_height > 2 { print("last words"); throw "no more \x1b[2J"; }
    #{turns: 0, column: 4}
}"#;

#[test]
fn without_a_terminal_both_commands_say_what_to_do() {
    let dir = TestDir::new();
    let play = dir.arena("play").refused(&["needs a terminal", "arena run"]);
    let watch = dir.arena("watch lowest").refused(&["needs a terminal", "arena report"]);
    assert_eq!((&*play.stdout, &*watch.stdout), ("", ""));
    assert!(!dir.path("arena.db").exists());
}

#[test]
fn what_cannot_be_watched_is_refused_by_name() {
    let dir = TestDir::new();
    dir.arena("watch --game 1").refused(&["no results in arena.db"]);
    dir.games("lowest --games 1 --rules homework --max-pieces 5");
    dir.write("cup.yaml", "contestants: [{builtin: lowest}]");
    for (arguments, words) in [
        ("", "<BOT>"),
        ("lowset", "lowest"),
        ("cup.yaml", "is a manifest"),
        ("--game xyz", "is not a game's id"),
        ("--game 1 --width 5", "--width"),
        ("--game 1 lowest", "cannot be used with"),
        ("lowest --worst --seed 2", "--seed"),
        ("lowest bcts --worst", "name one contestant"),
        ("bcts --worst", "bcts"),
        (&"lowest ".repeat(17), "at most 16"),
    ] {
        dir.arena(&format!("watch {arguments}")).refused(&[words]);
    }
}

#[test]
#[ignore = "needs tmux"]
fn the_terminal_is_restored_after_a_quit() {
    for (arguments, key) in [("play", "q"), ("play", "C-c"), ("watch lowest bcts", "Q")] {
        let dir = TestDir::new();
        let tmux = Tmux::start(&dir, arguments);
        tmux.shows(&["points"]);
        assert_eq!([tmux.variable("alternate_on"), tmux.variable("cursor_flag")], ["1", "0"]);
        tmux.press(key).is_restored(0);
    }
}

#[test]
#[ignore = "needs tmux"]
fn the_terminal_is_restored_and_the_best_kept_after_a_signal() {
    for (best, signal) in (1..).zip(["TERM", "INT", "HUP", "QUIT"]) {
        let dir = TestDir::new();
        let tmux = Tmux::start(&dir, "play");
        tmux.shows(&["points"]);
        tmux.press(&"Space ".repeat(best)).press("p").counts("points", &[best as u64]);
        Ran::of(dir.program("sh").args(["-c", &format!("kill -{signal} {}", tmux.pid())])).ok();
        assert!(tmux.is_restored(1).contains(&format!("stopped by SIG{signal}")));
        assert!(dir.path("arena.db").exists());
    }
}

#[test]
#[ignore = "needs tmux"]
fn ctrl_z_gives_the_terminal_to_the_shell_and_fg_comes_back_paused() {
    let dir = TestDir::new();
    let tmux = Tmux::start(&dir, "watch dellacherie");
    tmux.shows(&["playing"]);
    let screen = tmux.press("C-z").shows(&["modes as before", "status 14"]);
    assert_eq!(tmux.variable("alternate_on"), "0", "{screen}");
    tmux.press("Enter").shows(&["paused", "points"]);
    tmux.press("Home NPage").counts("pieces", &[100]);
    tmux.press("q").is_restored(0);
}

#[test]
#[ignore = "needs tmux"]
fn the_arena_ends_with_its_terminal() {
    let dir = TestDir::new();
    let tmux = Tmux::start(&dir, "watch dellacherie --paused");
    tmux.shows(&["rating"]);
    let pid = tmux.pid();
    drop(tmux);
    let is_running = || {
        let state = Ran::of(dir.program("ps").args(["-o", "stat=", "-p", &pid])).stdout;
        state.trim().chars().next().is_some_and(|state| state != 'Z')
    };
    let has_ended = (0..1200).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        !is_running()
    });
    assert!(has_ended);
}

#[test]
#[ignore = "needs tmux"]
fn the_board_follows_the_window_and_a_tiny_one_pauses_the_game() {
    let dir = TestDir::new();
    let tmux = Tmux::start(&dir, "play");
    let floor = |width| format!("╰{}╯", "─".repeat(width));
    tmux.shows(&[&floor(20)]);
    tmux.resize(100, 50).shows(&[&floor(40)]);
    tmux.resize(30, 14).shows(&[&floor(10), "points"]);
    tmux.resize(20, 6).shows(&["Too small", "24x11"]);
    tmux.resize(1, 1).resize(80, 24).shows(&[&floor(20), "PAUSED"]);
    tmux.press("p Space").counts("points", &[1]);
}

#[test]
#[ignore = "needs tmux"]
fn pieces_have_their_colours_unless_no_color_is_set() {
    let colours = |variable| {
        let dir = TestDir::new();
        let tmux = Tmux::with(&dir, (80, 24), variable, "play --order 0,1");
        tmux.shows(&["points"]);
        tmux.press("Space p").shows(&["PAUSED", "quit"]);
        let screen = tmux.ask(&["capture-pane", "-p", "-e"]);
        ["48;5;45m", "48;5;220m", "8;5;"].map(|code| screen.contains(code))
    };
    assert_eq!(colours("NO_COLOR="), [true; 3]);
    assert_eq!(colours("NO_COLOR=1"), [false; 3]);
}

#[test]
#[ignore = "needs tmux"]
fn the_examples_of_the_manual_run() {
    let dir = TestDir::new();
    dir.arena("new mine --lang rhai").ok();
    let blocks = code_blocks("docs/terminal.md", "sh");
    assert!(!blocks.is_empty());
    for line in blocks.iter().flat_map(|block| block.lines()) {
        let arguments = line.split('#').next().unwrap().strip_prefix("arena ").unwrap();
        if !arguments.starts_with("play") && !arguments.starts_with("watch") {
            dir.arena(arguments).ok();
            continue;
        }
        let tmux = Tmux::start(&dir, arguments);
        let is_versus = arguments.contains("versus") || arguments.contains("--against");
        tmux.shows(&[if is_versus { "attack" } else { "points" }, "quit"]);
        tmux.press("q").is_restored(0);
    }
}
