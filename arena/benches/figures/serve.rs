//! `arena serve` under load, over loopback.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::measure::{figure, median, timed};
use crate::site::{Site, invite, script};
use crate::support::TestDir;

const ENTRANTS: usize = 200;
const UPLOADS: usize = 2000;
const READERS: usize = 100;
/// Each reader asks this often, which is as often as the ladder's page does.
const READING_PAUSE: Duration = Duration::from_millis(1500);
const PROBES: usize = 7;
const CUP: &str =
    "games: 4\ncontestants: [{builtin: dellacherie}]\nscenarios: [{time: 20ms, height: 30}]\n";

/// The mean points of the first entrant, whose games the organiser has played again.
fn timed_score(site: &Site) -> f64 {
    let row = || {
        let standings = site.get("/api/standings", "").json();
        let rows = standings["standings"].as_array().unwrap().clone();
        rows.into_iter().find(|row| row["contestant"] == "0").unwrap()["mean"].as_f64().unwrap()
    };
    median((0..PROBES).map(|_| {
        let before = row();
        site.organise("/organiser/entrants/1", "action=play_again").expect(303);
        while row() == before {
            std::thread::sleep(Duration::from_millis(50));
        }
        row()
    }))
}

pub fn run() {
    let dir = TestDir::new();
    dir.write("cup.yaml", CUP);
    let tokens =
        invite(&dir, &Vec::from_iter((0..=ENTRANTS).map(|number| number.to_string())).join(" "));
    let site = Site::of(&mut dir.command("serve cup.yaml --listen 0"), &dir);
    let good = "fn weights() { #{ landing_height: -1, eroded_cells: 1, row_transitions: -1, column_transitions: -1, holes: -4, wells: -1 } }";
    let (seconds, _) = timed(|| {
        site.upload(&tokens[0], "bot.rhai", good).expect(202);
        site.wait_for_standings(|now| now["standings"].as_array().unwrap().len() == 2)
    });
    figure(
        "from an upload to the ladder, idle",
        format!("{seconds:.2} s, with 0.08 s of games"),
        "at most 3 s and the games",
    );
    let quiet = timed_score(&site);

    let is_done = AtomicBool::new(false);
    let read = |reader: usize| {
        let mut times = Vec::new();
        std::thread::sleep(READING_PAUSE.mul_f64(reader as f64 / READERS as f64));
        while !is_done.load(Relaxed) {
            let path = ["/", "/api/standings", "/me", "/", "/rules", "/contestant?name=0"]
                [(reader + times.len()) % 6];
            times.push(timed(|| site.get(path, &tokens[1 + reader]).expect(200)).0);
            std::thread::sleep(READING_PAUSE);
        }
        times
    };
    let (loaded, mut times) = std::thread::scope(|scope| {
        let readers: Vec<_> =
            (0..READERS).map(|reader| scope.spawn(move || read(reader))).collect();
        let uploader = scope.spawn(|| {
            for number in 0..UPLOADS {
                site.upload(&tokens[1 + number % ENTRANTS], "bot.rhai", &script(number))
                    .expect(202);
                std::thread::sleep(Duration::from_millis(10));
            }
        });
        std::thread::sleep(Duration::from_secs(5));
        let (loaded, uploaded) = (timed_score(&site), uploader.join());
        is_done.store(true, Relaxed);
        uploaded.unwrap();
        (loaded, Vec::from_iter(readers.into_iter().flat_map(|reader| reader.join().unwrap())))
    });
    times.sort_by(f64::total_cmp);
    let listed = site.get("/api/standings", "").json()["standings"].as_array().unwrap().len();
    let measured = format!(
        "{:.1} ms of {} pages, with {listed} on the ladder by the end",
        1e3 * times[times.len() * 99 / 100],
        times.len()
    );
    figure("99th percentile of a page, while 2,000 uploads arrive", measured, "under 100 ms");
    let status = std::fs::read_to_string(format!("/proc/{}/status", site.process.id())).unwrap();
    figure(
        "peak memory of the server",
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim(),
        "under 200 MB",
    );
    figure(
        "timed points under that load",
        format!("{:.1}% of quiet ones", 100.0 * loaded / quiet),
        "within 5%",
    );
}
