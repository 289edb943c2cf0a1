//! Both boards, in a real terminal and a real browser.

use serde_json::json;

use super::{THREE, UNTIMED, run};
use crate::report::browser::{Brand, in_each_browser};
use crate::report::in_browser::open;
use crate::support::{TestDir, assert_has};
use crate::terminal::tmux::Tmux;

in_each_browser!(the_report_replays_both_sides);

fn the_report_replays_both_sides(brand: Brand) {
    let dir = TestDir::new();
    dir.write("cup.yaml", "contestants: [{name: '<b>&', builtin: champion, params: {width: 2}}, {builtin: dellacherie}]");
    let won = run(&dir, "cup.yaml --games 2")["games"][0].clone();
    let mut browser = open(brand, &dir, 360);
    browser.wait_for("$('#event-0').textContent === 'wins'");
    assert_eq!(browser.texts("figcaption"), ["<b>&", "dellacherie"]);
    assert_eq!(
        browser.texts("#turn, #attack-0"),
        [won["attack"].to_string(), won["pieces"].to_string()]
    );
    assert_has(&browser.texts(".cross")[0], &["2-0-0"]);
    assert_eq!(browser.value("document.documentElement.scrollWidth <= innerWidth"), true);
    let painted = "[0, 1].map(seat => $(`#side-${seat}`).toDataURL())";
    let at_end = browser.value(painted);
    browser.value("$('#to-start').click()");
    let at_start = browser.value(painted);
    assert!(at_start[0] == at_start[1] && at_end[0] != at_end[1] && at_start != at_end);
    browser.value("$('#pace').value = '16', $('#play').click()");
    browser.wait_for("$('#event-0').textContent === 'wins'");
    browser.value("$$('#all-replays a').at(-1).click()");
    browser.wait_for("$('#game').selectedIndex === 1");
    assert_eq!(browser.value("$('#no-such-game').hidden"), json!(true));
    browser.assert_quiet();
}

#[test]
#[ignore = "needs tmux"]
fn a_stored_game_and_a_live_one_are_watched() {
    let dir = TestDir::new();
    let game = run(&dir, THREE)["games"][1].clone();
    let stored = Tmux::start(&dir, &format!("watch --game {} --paused", game["id"]));
    stored.shows(&["champion", "dellacherie", "hold", "next", "garbage", "paused, turn 0"]);
    stored.press("End").shows(&[
        "wins",
        "tops out",
        &format!("game over, turn {}", game["pieces"]),
    ]);
    stored.press("q").is_restored(0);

    let live = Tmux::start(&dir, &format!("watch champion dellacherie --params width=2 {UNTIMED}"));
    live.shows(&["next"]);
    live.press("+ + + + +").shows(&["wins", &format!("game over, turn {}", game["pieces"])]);
    assert_has(&live.press("q").is_restored(0), &["champion: wins after"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_person_plays_against_a_contestant() {
    let dir = TestDir::new();
    let tmux = Tmux::start(&dir, "play --against dellacherie --seed 1 --time-per-piece none");
    tmux.shows(&["you", "dellacherie", "████████", "turn 0"]);
    let screen = tmux.press("c Up Up Left Left Left Space").shows(&["turn 1"]);
    let floor: Vec<_> = screen
        .lines()
        .skip(20)
        .take(2)
        .map(|line| String::from_iter(line.chars().skip(10).take(6)))
        .collect();
    assert_eq!(floor, ["[][][]", " ·[] ·"], "{screen}");
    for turn in 2.. {
        let is_next = |screen: &str| screen.contains(&format!("turn {turn} "));
        if tmux.press("Space").until("the next turn", is_next).contains("game over") {
            break;
        }
    }
    tmux.shows(&["tops out"]);
    tmux.press("r").shows(&["turn 0"]);
    tmux.press("q").is_restored(0);
}
