//! The report as its readers meet it.

use serde_json::{Value, json};

use super::browser::{Brand, Browser, in_each_browser};
use super::{HOSTILE, hostile_match, report};
use crate::support::{TestDir, assert_has};

in_each_browser!(
    every_replay_ends_with_the_stored_score_and_the_referees_board,
    the_keyboard_sorts_chooses_a_scenario_and_works_the_player,
    hostile_names_and_output_stay_text,
    it_fits_a_phone_and_follows_dark_mode,
);

const CUP: &str = "
name: cup
games: 2
contestants: [{builtin: lowest}, {builtin: dellacherie}, {builtin: random}]
scenarios:
  - {name: ticks, time: none, max_pieces: 700}
  - {name: placements, rules: homework, max_pieces: 450, width: 8}
  - {name: fives, rules: research, pieces: pentominoes, width: 20, height: 12, max_pieces: 200}
";

pub fn open(brand: Brand, dir: &TestDir, width: u32) -> Browser {
    report(dir, "");
    let mut browser = Browser::start(brand, width);
    browser.load(&format!("file://{}", dir.path("report.html").display()));
    browser
}

pub fn cup(more: &str) -> (TestDir, Vec<Value>) {
    let dir = TestDir::new();
    dir.write("cup.yaml", format!("{CUP}{more}"));
    let games = dir.games("cup.yaml");
    (dir, games)
}

pub fn count(browser: &mut Browser, id: &str) -> u64 {
    browser.texts(&format!("#{id}"))[0].replace(',', "").parse().unwrap()
}

/// How many cells of the well are painted as filled, by the pixel at the centre of each.
pub fn filled_cells(browser: &mut Browser, width: u64) -> u64 {
    let script = format!(
        "(() => {{
            const copy = new OffscreenCanvas($('#board').width, $('#board').height).getContext('2d');
            copy.drawImage($('#board'), 0, 0);
            const {{data, width, height}} = copy.getImageData(0, 0, copy.canvas.width, copy.canvas.height);
            const side = width / {width};
            let filled = 0;
            for (let y = side >> 1; y < height; y += side)
                for (let x = side >> 1; x < width; x += side)
                    filled += Math.max(...data.slice(4 * (y * width + x)).slice(0, 3)) > 100;
            return filled;
        }})()"
    );
    browser.value(&script).as_u64().unwrap()
}

fn every_replay_ends_with_the_stored_score_and_the_referees_board(brand: Brand) {
    for record in ["record: ends", "record: full"] {
        let (dir, games) = cup(record);
        let mut browser = open(brand, &dir, 1280);
        // With two games a scenario, each is its contestant's best or worst.
        for game in &games {
            let id = game["id"].as_str().unwrap();
            browser.value(&format!("location.hash = '#game-{id}'"));
            browser.wait_for(&format!("$('#game-id').textContent === '{id}'"));
            browser.press("Home");
            assert_eq!([count(&mut browser, "points"), count(&mut browser, "ticks")], [0, 0]);
            browser.press("End");
            for key in ["points", "pieces", "rows", "ticks"] {
                assert_eq!(count(&mut browser, key), game[key], "{key} of {game}");
            }
            assert_has(&browser.texts("#status")[0], &[game["end"].as_str().unwrap()]);
            if game["end"] == "piece_limit"
                || game["end"] == "topped_out" && game["scenario"] != "placements"
            {
                let (cells, width) = match game["scenario"].as_str().unwrap() {
                    "ticks" => (4, 10),
                    "placements" => (4, 8),
                    _ => (5, 20),
                };
                // The piece that topped out is not counted, and must be shown whole.
                let pieces = count(&mut browser, "pieces") + u64::from(game["end"] == "topped_out");
                let left = cells * pieces - width * count(&mut browser, "rows");
                assert_eq!(filled_cells(&mut browser, width), left, "{game}");
            }
        }
        assert!(games.iter().any(|game| game["pieces"] == 700), "no game was long enough to skip");
        browser.assert_quiet();
    }
}

fn the_keyboard_sorts_chooses_a_scenario_and_works_the_player(brand: Brand) {
    let mut browser = open(brand, &cup("").0, 1280);
    let names = |browser: &mut Browser| browser.texts(".standings .name").join(" ");
    assert_eq!(names(&mut browser), "dellacherie lowest random");

    browser.tab_to("#scope");
    browser.press("ArrowDown");
    assert_has(&browser.texts("#standings h3").join("|"), &["ticks challenge, 10x20"]);
    assert_eq!(browser.texts("#scores h3").len(), 1);

    browser.tab_to(".standings th:nth-child(3) button");
    browser.press("Enter");
    assert_eq!(names(&mut browser), "dellacherie lowest random");
    browser.press(" ");
    assert_eq!(names(&mut browser), "random lowest dellacherie");
    assert_eq!(browser.value("document.activeElement.closest('th').ariaSort"), "ascending");

    browser.tab_to(".standings tr:last-child a");
    browser.press("Enter");
    browser.wait_for("document.activeElement.id === 'scrubber'");
    browser.settle();
    assert_eq!(count(&mut browser, "pieces"), 700);
    for (key, counted, expected) in [
        ("Home", "ticks", 0),
        ("ArrowRight", "ticks", 1),
        ("ArrowRight", "ticks", 2),
        ("ArrowLeft", "ticks", 1),
        ("PageUp", "pieces", 1),
        ("PageUp", "pieces", 2),
        ("PageDown", "pieces", 1),
        ("End", "pieces", 700),
        ("PageDown", "pieces", 699),
    ] {
        browser.press(key);
        assert_eq!(count(&mut browser, counted), expected, "after {key}");
    }
    assert_has(&browser.texts("#status")[0], &["a skip of 500 pieces"]);

    browser.press("Home");
    browser.press(" ");
    browser.wait_for("$('#pieces').textContent > 0");
    browser.press(" ");
    assert_eq!(browser.value("$('#play').ariaLabel"), "Play");
    browser.assert_quiet();
}

fn hostile_names_and_output_stay_text(brand: Brand) {
    let mut browser = open(brand, &hostile_match(), 1280);
    browser.value("$$('details').forEach(one => one.open = true)");
    for place in
        ["h1", ".standings .name", "#contestant", ".strips", ".ends", ".entries", "#versions h3"]
    {
        assert_has(&browser.texts(place).concat(), &[HOSTILE]);
    }
    let output = browser.texts(".fault pre").concat();
    assert_has(&output, &["</pre></script><img src=x onerror=alert(1)> \\u{1b}[2J"]);
    assert_eq!(browser.value("[$$('img, [onerror]').length, $$('script').length]"), json!([0, 3]));
    browser.assert_quiet();

    // The watch on the console and the network does notice.
    match brand {
        Brand::Chromium => {
            browser.value("document.body.append(Object.assign(new Image(), {src: 'missing.png'}))");
            browser.wait_for("$('img').complete");
        }
        // What a test adds is exempt from the page's policy there, so this makes its script fail.
        Brand::Firefox => drop(browser.value("($('#points').remove(), $('#to-start').click())")),
    }
    assert!(!browser.complaints().is_empty());
}

fn it_fits_a_phone_and_follows_dark_mode(brand: Brand) {
    let mut browser = open(brand, &hostile_match(), 360);
    browser.value("$$('details').forEach(one => one.open = true)");
    let page = "document.documentElement";
    assert_eq!(browser.value(&format!("{page}.scrollWidth - {page}.clientWidth")), 0);
    for is_light in [true, false] {
        browser.prefer_dark(!is_light);
        browser.wait_for(&format!(
            "matchMedia('(prefers-color-scheme: light)').matches === {is_light}"
        ));
        let is_bright =
            |part| format!("getComputedStyle(document.body).{part}.match(/\\d+/)[0] > 128");
        assert_eq!(browser.value(&is_bright("backgroundColor")), is_light);
        assert_eq!(browser.value(&is_bright("color")), !is_light);
    }
    browser.assert_quiet();
}
