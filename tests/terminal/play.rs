//! `arena play`. Pieces fall while a test waits, so its boards are tall or its keys come at once.

use super::FAILS;
use super::tmux::{Tmux, figures, stack};
use crate::support::{TestDir, assert_has};

fn play<'a>(dir: &'a TestDir, flags: &str) -> Tmux<'a> {
    let tmux = Tmux::start(dir, &format!("play {flags}"));
    tmux.shows(&["points", "manual"]);
    tmux
}

#[test]
#[ignore = "needs tmux"]
fn the_keys_move_turn_and_drop_and_the_title_has_the_score() {
    let dir = TestDir::new();
    let tmux = play(&dir, "--order 0");
    tmux.shows(&["next", "[][][][]"]);
    tmux.press("r Left Left Left Left Space Right Space Up Right Right Right Right Right Space p");
    let expected = "........#./........#./........#./#########.";
    tmux.until(expected, |screen| stack(screen) == expected);
    assert_eq!(tmux.variable("pane_title"), "Tetris: 3 points");
    tmux.press("p Up Right Right Right Right Right Right Space p").counts("rows", &[1]);
    assert_has(&tmux.press("q").is_restored(0), &["4 points, 4 pieces, 1 row: a personal best"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_piece_falls_by_itself_but_not_in_a_pause() {
    let dir = TestDir::new();
    let tmux = play(&dir, "--pieces '#' --height 3");
    let paused = tmux.press("r p").shows(&["PAUSED", "quit"]);
    tmux.press("Left Space");
    std::thread::sleep(std::time::Duration::from_millis(1500));
    assert_eq!(tmux.screen(), paused);
    tmux.press("p").until("a point", |screen| figures(screen, "points") >= vec![1]);
}

#[test]
#[ignore = "needs tmux"]
fn a_game_ends_and_restarts_and_its_best_is_there_next_time() {
    let dir = TestDir::new();
    let tmux = play(&dir, "--order 1");
    assert!(!dir.path("arena.db").exists());
    tmux.press(&"Space ".repeat(12)).shows(&["GAME OVER", "personal best!"]);
    tmux.counts("points", &[10]);
    tmux.press("r p").counts("points", &[0]);
    tmux.press("p").press(&"Space ".repeat(12)).shows(&["GAME OVER", "topped out"]);
    tmux.press("q").is_restored(0);
    play(&dir, "--order 1").counts("your best", &[10]);
    play(&dir, "--order 1 --width 9").counts("your best", &[0]);
}

#[test]
#[ignore = "needs tmux"]
fn a_contestant_takes_over_the_same_board_and_earns_no_personal_best() {
    let dir = TestDir::new();
    let tmux = play(&dir, "--order 1 --max-pieces 6");
    let by_hand = "Right Right Right Right Space ".repeat(2);
    tmux.press(&format!("r {by_hand} a + + +")).shows(&["lowest", "automatic 8×", "piece limit"]);
    tmux.until("the person's pieces", |screen| stack(screen) == ["####....##"; 4].join("/"));
    tmux.counts("points", &[6]);
    tmux.counts("your best", &[2]);
    assert_has(&tmux.press("q").is_restored(0), &["6 points", "with the help of lowest"]);
    play(&dir, "--order 1 --max-pieces 6").counts("your best", &[2]);
}

#[test]
#[ignore = "needs tmux and python3"]
fn a_command_that_takes_over_is_shown_the_persons_pieces() {
    let dir = TestDir::new();
    dir.write(
        "on_top.py",
        "from tetris_arena import Placement
def place(view):
    heights = list(view.board.heights)
    return Placement(0, heights.index(max(heights)))",
    );
    let tmux = play(&dir, "--bot on_top.py --order 1 --max-pieces 3");
    tmux.press("r Right Right Space a + + +").shows(&["piece limit"]);
    tmux.until("one tower", |screen| stack(screen) == ["......##.."; 6].join("/"));
}

#[test]
#[ignore = "needs tmux"]
fn a_person_takes_the_board_back() {
    let dir = TestDir::new();
    let tmux = play(&dir, "--bot dellacherie --rules challenge");
    tmux.press("a + + + +").until("rows", |screen| figures(screen, "rows") > vec![3]);
    let screen = tmux.press("a p").shows(&["manual", "PAUSED", "you"]);
    let pieces = figures(&screen, "pieces")[0];
    assert!(pieces >= 10, "{screen}");
    tmux.press("p Space Space p").counts("pieces", &[pieces + 1]);
}

#[test]
#[ignore = "needs tmux"]
fn a_contestant_that_crashes_hands_the_game_back() {
    let dir = TestDir::new();
    dir.write("fails.rhai", FAILS);
    let tmux = play(&dir, "--bot fails.rhai --order 0");
    tmux.press("r a + + +").shows(&["fails: crashed", "no more", "manual", "PAUSED"]);
    tmux.press("p Space p").counts("points", &[4]);
    assert_has(&tmux.press("q").is_restored(0), &["fails: crashed", "last words"]);
}

#[test]
#[ignore = "needs tmux"]
fn under_challenge_each_move_costs_a_row_and_a_drop_earns_the_rest() {
    let dir = TestDir::new();
    let tmux = play(&dir, "--rules challenge --order 0 --width 6 --height 12");
    let screen = tmux.press("r Left Down Space Space p").counts("pieces", &[1]);
    assert_eq!((figures(&screen, "points"), &*stack(&screen)), (vec![10], "####.."));
}

#[test]
#[ignore = "needs tmux"]
fn the_largest_board_is_seen_through_a_window_on_the_stack() {
    let dir = TestDir::new();
    let tmux = play(&dir, "--width 256 --height 256 --pieces pentominoes");
    tmux.shows(&["rows 214-255", "columns ", "░"]);
    tmux.press(&"Left ".repeat(130)).press("Space p p").counts("points", &[1]);
    tmux.press(&"Left ".repeat(130)).shows(&["columns 0-"]);
}

#[test]
#[ignore = "needs tmux"]
fn bad_input_is_refused_before_the_screen_is_taken() {
    let dir = TestDir::new();
    dir.write("notes.db", "not a database, but long enough to be looked at");
    for (flags, words) in
        [("--bot lowset", "lowest"), ("--width 3", "wider"), ("--db notes.db", "notes.db")]
    {
        assert_has(&Tmux::start(&dir, &format!("play {flags}")).is_restored(2), &[words]);
    }
    assert_has(&Tmux::with(&dir, (80, 24), "TERM=dumb", "play").is_restored(2), &["TERM"]);
}
