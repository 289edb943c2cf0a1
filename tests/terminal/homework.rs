//! `arena play` on a student's own methods.

use super::tmux::{Tmux, stack};
use crate::support::{TestDir, assert_has};

fn play<'a>(dir: &'a TestDir, arguments: &str) -> Tmux<'a> {
    let tmux = Tmux::start(dir, &format!("play --startup 60s --order 0 --bot {arguments}"));
    tmux.shows(&["on your methods"]);
    tmux
}

#[test]
#[ignore = "needs tmux and a JDK"]
fn a_correct_solution_never_pauses_the_game() {
    for name in ["solution.rhai", "Solution.java"] {
        let dir = TestDir::new();
        dir.copy(&format!("plugins/homework/{name}"));
        let tmux = play(&dir, &format!("{name} --width 8"));
        tmux.press("r Up Up Left Left Left Space Right Right Right Space Space p");
        tmux.counts("points", &[3]);
        assert_eq!(stack(&tmux.counts("rows", &[1])), "..####..");
        assert!(!tmux.press("q").is_restored(0).contains("disagrees"));
    }
}

#[test]
#[ignore = "needs tmux and a JDK"]
fn the_starter_pauses_the_game_at_each_method_and_the_rules_then_decide() {
    let starters = [
        ("rhai", "is_legal_position", "collapse_rows"),
        ("java", "isLegalPosition", "collapseRows"),
    ];
    for (language, is_legal, collapse) in starters {
        let dir = TestDir::new();
        dir.arena(&format!("new mine --homework --lang {language}")).ok();
        let tmux = play(&dir, "mine --width 4");
        let wall = [&format!("{is_legal} disagrees"), "column -1", "PAUSED"];
        tmux.press("r Left Space").shows(&wall);
        tmux.press("p Left Space").shows(&[&format!("{collapse} disagrees"), "####"]);
        assert_eq!(stack(&tmux.press("p p").counts("rows", &[1])), "");
        let screen = tmux.resize(80, 60).press("q").is_restored(0);
        assert_has(&screen, &[collapse, "Row 19 is full", "1 point"]);
    }
}
