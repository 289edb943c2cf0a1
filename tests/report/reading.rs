//! What a reader sees first, where the page stays, and what a phone shows.

use serde_json::json;

use super::browser::{Brand, Browser, in_each_browser};
use super::in_browser::{count, cup, filled_cells, open};
use super::report;
use crate::support::{TestDir, assert_has};

in_each_browser!(
    a_link_opens_with_its_board_its_scenario_and_its_frame,
    the_controls_stay_put_and_back_returns_to_the_same_place,
    a_phone_shows_whole_words_and_the_refused_entries,
);

/// It prints much, and crashes.
const NOISY: &str = r#"#include <stdio.h>
void InitTetris(void) {} void TermTetris(void) {}
int Tetris(void) {
  static int ticks;
  printf("line %d\n", ++ticks), fflush(stdout);
  return ticks > 40 ? *(volatile int *)8 : 0;
}"#;

/// A match with several kinds of end, and with refused entries.
fn mishaps(flags: &str) -> TestDir {
    let dir = TestDir::new();
    dir.write("entries/noisy.c", NOISY);
    dir.write("entries/illegal.rhai", "fn place(view) { [0, 99] }");
    for number in 0..9 {
        dir.write(&format!("entries/unfinished{number}.rhai"), "fn weights( {");
    }
    dir.arena("seal cup").ok();
    let run = "run 'entries/*' lowest random --name cup --games 2 --time none --max-pieces 60";
    dir.arena(&format!("{run} --keep-going {flags}")).ok();
    dir
}

fn click(browser: &mut Browser, selector: &str) {
    browser.value(&format!("$({}).click()", json!(selector)));
    browser.settle();
}

fn a_link_opens_with_its_board_its_scenario_and_its_frame(brand: Brand) {
    let (dir, games) = cup("");
    let mut browser = open(brand, &dir, 1280);
    browser.wait_for("$('#board').width > 100 && $('#board').clientHeight > 100");
    assert!(filled_cells(&mut browser, 10) > 0);

    let game = games.iter().find(|game| game["scenario"] == "fives").unwrap();
    let (file, id) = (dir.path("report.html"), game["id"].as_str().unwrap());
    browser.load(&format!("file://{}#game-{id}", file.display()));
    browser.wait_for("$('#board').width > 100 && $('#scope').value === 'fives'");
    assert!(filled_cells(&mut browser, 20) > 0);
    assert_eq!(browser.value("$('#copy').disabled"), true, "the game is over");

    click(&mut browser, "#play");
    browser.wait_for("$('#scrubber').value > 1 && $('#pieces').textContent < 9");
    click(&mut browser, "#play");
    assert_eq!(browser.value("$('#copy').disabled"), false);
    let paused = count(&mut browser, "pieces");
    let address = browser.value("location.href");
    browser.load(address.as_str().unwrap());
    assert_eq!(count(&mut browser, "pieces"), paused);
    browser.assert_quiet();
}

fn the_controls_stay_put_and_back_returns_to_the_same_place(brand: Brand) {
    let mut browser = open(brand, &mishaps("--seed 1"), 1280);
    browser.value("$$('#ends details').forEach(one => one.open = true)");
    let link =
        "$$('#ends .fault').find(one => one.textContent.includes('SIGSEGV')).querySelector('a')";
    browser.value(&format!("{link}.scrollIntoView({{block: 'center'}})"));
    let left_at = browser.value("Math.round(scrollY)");
    browser.value(&format!("{link}.click()"));
    browser.wait_for(&format!("$('#playing').textContent === 'noisy' && scrollY < {left_at} - 99"));
    assert_has(&browser.texts("#detail")[0], &["in Tetris at noisy.c:6"]);
    let unread = "$('#output').scrollHeight - $('#output').scrollTop - $('#output').clientHeight";
    assert_eq!(browser.value(&format!("$('#output').scrollTop > 0 && {unread} < 2")), true);

    let bottom = "$('.controls').getBoundingClientRect().bottom";
    let at_end = browser.value(bottom);
    assert_eq!(browser.value(&format!("{bottom} <= innerHeight + 1")), true);
    click(&mut browser, "#to-start");
    // Firefox may round the scroll position when the page changes its height.
    assert_eq!(browser.value(&format!("Math.abs({bottom} - {at_end}) < 2")), true);

    browser.value("history.back()");
    browser.wait_for("location.hash === ''");
    browser.settle();
    browser.wait_for(&format!("Math.abs(scrollY - {left_at}) < 2"));
    browser.assert_quiet();
}

fn a_phone_shows_whole_words_and_the_refused_entries(brand: Brand) {
    let mut browser = open(brand, &mishaps("--seed 1"), 360);
    let broken = "$$('thead th, h2, h3').flatMap(heading => {
        const texts = document.createTreeWalker(heading, NodeFilter.SHOW_TEXT), broken = [];
        while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/[a-z]+/gi)) {
            const range = new Range();
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            if (range.getClientRects().length > 1) broken.push(word[0]);
        }
        return broken;
    })";
    assert_eq!(browser.value(broken), json!([]));
    assert_eq!(browser.texts("#refused summary").len(), 9);
    assert_eq!(browser.value("$('#refused').scrollHeight - $('#refused').clientHeight"), 0);
    let page = "document.documentElement";
    assert_eq!(browser.value(&format!("{page}.scrollWidth - {page}.clientWidth")), 0);
}

#[test]
fn a_sealed_report_says_that_output_is_withheld() {
    let html = report(&mishaps("--seed sealed"), "");
    assert_has(&html, &["Its output is withheld until the round is closed."]);
    assert!(!html.contains("line 40") && !html.contains("It printed nothing"));
}
