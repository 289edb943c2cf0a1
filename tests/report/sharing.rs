//! Links to a report's views, and what an entrant finds there.

use serde_json::json;

use super::browser::{Brand, Browser, in_each_browser};
use super::in_browser::{count, cup, open};
use super::{QUICK, between, replayed_ids, report};
use crate::support::{ARENA, Ran, TestDir, assert_has};

in_each_browser!(
    the_address_follows_the_view_and_opens_it_again,
    twins_crashes_and_large_numbers_are_shown_as_they_are_on_a_phone,
);

fn choose(browser: &mut Browser, menu: &str, index: u32) {
    browser.value(&format!(
        "($('{menu}').selectedIndex = {index}, $('{menu}').dispatchEvent(new Event('change')))"
    ));
    browser.settle();
}

fn view(browser: &mut Browser) -> Vec<String> {
    browser.texts("#standings > div > h3, #playing, #ticks, #game-id")
}

fn the_address_follows_the_view_and_opens_it_again(brand: Brand) {
    let (dir, games) = cup("");
    let mut browser = open(brand, &dir, 1280);
    let (page, mut views) =
        (browser.value("location.href").as_str().unwrap().to_owned(), vec![view(&mut browser)]);
    for (menu, index) in [("#scope", 2), ("#contestant", 1), ("#game", 1)] {
        choose(&mut browser, menu, index);
        assert!(!views.contains(&view(&mut browser)), "{menu}");
        views.push(view(&mut browser));
    }
    for (step, expected) in [("back", 2), ("back", 1), ("back", 0), ("forward", 1), ("forward", 2)]
    {
        browser.value(&format!(
            "new Promise(done => (addEventListener('hashchange', () => done()), history.{step}()))"
        ));
        browser.settle();
        assert_eq!(view(&mut browser), views[expected], "{step} to {expected}");
    }
    browser.value(
        "['#to-start', '#on', '#on', 'nav a[href=\"#ends\"]'].forEach(one => $(one).click())",
    );
    let (address, shown) = (browser.value("location.href"), view(&mut browser));
    browser.load(address.as_str().unwrap());
    assert_eq!((view(&mut browser), count(&mut browser, "pieces")), (shown, 2));

    // What is copied is the position that the arena has for this piece.
    browser.value("$('#copy').click()");
    dir.write("position.txt", browser.value("$('#position-text').value").as_str().unwrap());
    let id = browser.texts("#game-id").remove(0);
    let ask = |source: &str| dir.arena(&format!("ask bcts {source} --json")).ok().json();
    let (copied, stored) = (ask("--board position.txt"), ask(&format!("--game {id} --at 3")));
    for key in ["piece", "next", "turns", "column", "row", "features"] {
        assert_eq!(copied.get(key).unwrap(), &stored[key], "{key}");
    }
    assert_eq!(browser.value("$('#heights path').getBBox().height > 0"), true);

    let id = games[3]["id"].as_str().unwrap();
    browser.load(&format!("{page}#game-{}", id[..6].to_uppercase()));
    assert_eq!(browser.texts("#game-id"), [id]);
    browser.load(&format!("{page}#game-0123456789abcdef"));
    assert_eq!(browser.texts("#game-id"), [] as [String; 0]);
    assert_has(
        &browser.texts("#replays .note").concat(),
        &["arena report cup --game 0123456789abcdef"],
    );
    // There are 18 games, so two of them share their first digit.
    let digits: Vec<_> = games.iter().map(|game| &game["id"].as_str().unwrap()[..1]).collect();
    let shared =
        digits.iter().find(|digit| digits.iter().filter(|other| other == digit).count() > 1);
    browser.load(&format!("{page}#game-{}", shared.unwrap()));
    assert_has(&browser.texts("#replays .note").concat(), &["Add more digits"]);
    browser.assert_quiet();
}

fn twins_crashes_and_large_numbers_are_shown_as_they_are_on_a_phone(brand: Brand) {
    let (dir, long) = (TestDir::new(), "a-very-long-name-that-goes-on-and-on".repeat(3));
    dir.copy("tests/fixtures/report/crasher.c");
    let twin =
        |end: &str| json!({"name": format!("{long}-{end}"), "builtin": "lowest", "author": "one"});
    dir.write(
        "cup.yaml",
        json!({"contestants": [twin("1"), twin("2"), {"path": "crasher.c"}]}).to_string(),
    );
    dir.games(&format!("cup.yaml --games 3 {QUICK}"));
    let change = "UPDATE games SET output = hex(zeroblob(2000)) || output WHERE end = 'crashed';
                  UPDATE games SET points = 98765432100 WHERE seed = 2 AND end != 'crashed'";
    rusqlite::Connection::open(dir.path("arena.db")).unwrap().execute_batch(change).unwrap();
    let mut browser = open(brand, &dir, 360);
    assert_has(&browser.texts(".prize.second").concat(), &["crasher"]);

    let click = |browser: &mut Browser, contestant: u32| {
        browser.value(&format!("$('#all-replays li:nth-child({contestant}) a').click()"));
        browser.settle();
    };
    click(&mut browser, 2);
    assert_eq!(browser.texts("#playing"), [format!("{long}-2")]);
    assert_eq!(browser.texts("#last-words"), [] as [String; 0]);
    click(&mut browser, 3);
    assert_has(&browser.texts("#last-words").concat(), &["SIGABRT", "last words"]);

    browser.value("$$('details').forEach(one => one.open = true)");
    let cut = "$$('.standings td, .ends td, #speed td, .stage dd, .matrix th span')
        .filter(one => one.checkVisibility() && (one.scrollWidth > one.clientWidth + 1 || one.getBoundingClientRect().right > 360))
        .map(one => one.textContent)";
    assert_eq!(browser.value(cut), json!([]));
    assert_eq!(browser.value("$$('#output, .fault pre').every(one => one.clientHeight < 300 && one.scrollHeight > 300)"), true);
    browser.assert_quiet();
}

#[test]
fn a_chosen_game_gets_a_replay_and_every_replay_is_a_link() {
    let dir = TestDir::new();
    let other = dir.games(&format!("random --name other --games 1 {QUICK}"));
    let games = dir.games(&format!("lowest --name cup --games 8 {QUICK}"));
    let usual = replayed_ids(&report(&dir, ""));
    let left_out = &games.iter().find(|game| !usual.contains(&game["id"])).unwrap()["id"];
    let html = report(&dir, &format!("--game {}", &left_out.as_str().unwrap()[..8]));
    assert_eq!(replayed_ids(&html), [usual, vec![left_out.clone()]].concat());
    for id in replayed_ids(&html) {
        assert_has(&html, &[&format!("href=\"#game-{}\"", id.as_str().unwrap())]);
    }
    dir.arena(&format!("report --game {}", other[0]["id"]))
        .refused(&["does not count in the match `cup`"]);
    dir.arena("report --game xyz").refused(&["not a game's id"]);
}

#[test]
fn it_says_why_an_entry_is_missing_and_why_the_second_prize_skips_one() {
    let dir = TestDir::new();
    dir.write("broken.rhai", "fn place(game) { <b>");
    dir.write(
        "cup.yaml",
        "contestants: [{builtin: dellacherie, author: a}, {builtin: bcts, author: a},
  {builtin: lowest, recent_winner: true}, {builtin: random}, {path: broken.rhai}]",
    );
    dir.games("cup.yaml --keep-going --games 5 --rules research --height 7 --max-pieces 500");
    let html = report(&dir, "");
    assert_has(between(&html, "prize second", "</p>"), &["same author", "a recent winner"]);
    assert_has(between(&html, "id=\"refused\"", "</section>"), &["broken", "&lt;b&gt;"]);
    assert_has(&html, &["Mean lifetime", "opens that contestant"]);

    dir.games(&format!("lowest --seed sealed --order 6,5,4,4 --games 1 {QUICK}"));
    let html = report(&dir, "");
    assert_has(&html, &["commitment is", "until the round is closed", "order: sealed"]);
    assert!(!html.contains("opens that contestant"));
}

#[test]
fn a_report_that_cannot_be_written_whole_leaves_the_old_one() {
    let dir = TestDir::new();
    dir.games(&format!("lowest --games 1 {QUICK}"));
    dir.write("out/report.html", "the old report");
    let line = "ulimit -f 70; exec \"$0\" report --out out/report.html";
    let ran = Ran::of(dir.program("sh").args(["-c", line, ARENA])).exits(1);
    assert_has(&ran.stderr, &["cannot write out/report.html"]);
    assert_eq!(dir.read("out/report.html"), "the old report");
    assert_eq!(std::fs::read_dir(dir.path("out")).unwrap().count(), 1);
}
