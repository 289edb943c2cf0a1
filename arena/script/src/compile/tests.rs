//! Compiled code against the interpreter. `ARENA_FUZZ=FIRST..LAST` tries those seeds.

use std::path::Path;

use tetris_player::{Budget, Clock, Counter, Fault, Player};
use tetris_sdk::{Game, Order, Piece, Placement, Rng, Rules, Setup};

use super::generate::Generator;
use super::ir::sorting_network;
use crate::forms::Options;
use crate::game::Reply;
use crate::output::PRINTED;
use crate::player::ScriptPlayer;

const MEMORY: u64 = 1 << 30;

/// How the answers of a compiled script came about.
#[derive(Debug, Default)]
struct Tally {
    calls: u64,
    /// The interpreter had to answer, although there was no error.
    repeated: u64,
    /// Games, for these three.
    errors: usize,
    on_vectors: usize,
    with_fallbacks: usize,
    causes: Vec<String>,
}

fn player(text: &str, rules: Rules, interpret: bool) -> ScriptPlayer {
    let options = Options { rules: rules.into(), memory: MEMORY, interpret };
    let script = crate::start("bot.rhai", text, &Default::default(), options);
    ScriptPlayer::new(script.unwrap_or_else(|it| panic!("{}\n{text}", it.message)), options)
}

/// Runs a test on a stack as large as a runner's.
fn on_main_stack(test: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, test).unwrap();
    });
}

/// All that can be seen of a call: its answer or its error, what it printed, and `this` after it.
fn observe(
    player: &mut ScriptPlayer,
    game: &Game,
    clock: &mut Clock,
) -> (Result<Reply, Fault>, Vec<String>, String) {
    let reply = match player.abilities().tick && game.view().setup().rules().is_played_by_ticks() {
        true => player.tick(game, clock).map(Reply::Move),
        false => player.place(game, clock).map(Reply::Placement),
    };
    let state = if reply.is_ok() { format!("{:?}", player.state()) } else { String::new() };
    (reply, PRINTED.take(), state)
}

/// Asks both for their answers through a game with some random moves. Vector code answers only in
/// the first half.
fn compare(text: &str, setup: &Setup, seed: u64, calls: u64, tally: &mut Tally) {
    let [mut fast, mut slow] =
        [false, true].map(|interpret| player(text, setup.rules(), interpret));
    let (mut game, mut rng) = (Game::new(setup, &Order::Uniform, seed), Rng::new(seed));
    let mut clock = Clock::new(Counter::of_this_machine(), Budget::NONE);
    assert_eq!(fast.init(&game, &mut clock), slow.init(&game, &mut clock));
    assert!(slow.compiled.is_none());
    PRINTED.take();
    for call in 0..calls {
        if call == 3 {
            tally.on_vectors +=
                usize::from(fast.compiled.as_mut().is_some_and(|it| it.leave_vectors()));
        }
        let (expected, found) =
            (observe(&mut slow, &game, &mut clock), observe(&mut fast, &game, &mut clock));
        assert_eq!(found, expected, "seed {seed}, call {call} on\n{}\n{text}", game.board());
        tally.calls += 1;
        // Low placements fill rows, and random ones make holes.
        let (view, noise) = (game.view(), 1 + rng.below(6));
        let placement: Placement =
            view.choose(|it| f64::from(it.landing.row) + rng.below(noise) as f64);
        let lock = match expected.0 {
            Ok(Reply::Move(answer)) => game.tick(answer),
            Ok(_) => game.place(placement),
            Err(_) => {
                tally.errors += 1;
                break;
            }
        };
        lock.inspect(|lock| {
            [&mut fast, &mut slow].into_iter().for_each(|it| it.locked(lock, &game))
        });
        if game.end().is_some() {
            break;
        }
    }
    tally.repeated += fast.repeated_calls;
    let causes = fast.hotspots().into_iter().map(|it| it.place).filter(|it| !it.contains("`init`"));
    let causes: Vec<_> = causes.collect();
    tally.with_fallbacks += usize::from(!causes.is_empty());
    tally.causes.extend(causes);
}

fn setup_of(seed: u64) -> Setup {
    let rules = [Rules::Research, Rules::Challenge, Rules::Homework][seed as usize % 3];
    let standard = Setup::standard(rules).pieces().to_vec();
    let odd = ["#", "##/#.", "#.#/###", "#####", "##/#."].map(|it| it.parse::<Piece>().unwrap());
    let (width, height, pieces) = match seed / 3 % 6 {
        0 => (5, 8, standard),
        1 => (7, 32, odd.into()),
        2 => (6, 70, standard),
        _ => (10, 20, standard),
    };
    Setup::new(rules, width, height, pieces).unwrap()
}

#[test]
fn generated_scripts_play_alike_compiled_and_interpreted() {
    let seeds = std::env::var("ARENA_FUZZ").unwrap_or("0..40".into());
    let (first, last) = seeds.split_once("..").expect("write FIRST..LAST");
    let seeds = first.parse::<u64>().unwrap()..last.parse().unwrap();
    on_main_stack(|| {
        let mut tally = Tally::default();
        for seed in seeds.clone() {
            compare(&Generator::script(seed), &setup_of(seed), seed, 8, &mut tally);
        }
        tally.causes.retain(|cause| cause.contains("whole calls"));
        let games = seeds.count();
        assert!(tally.repeated * 20 < tally.calls, "{tally:#?}");
        assert!(
            [tally.on_vectors, tally.errors, tally.with_fallbacks]
                .iter()
                .all(|count| count * 15 > games),
            "{tally:#?}"
        );
    });
}

/// Checks that a script is compiled and never needs the interpreter, under each rule set.
#[track_caller]
fn assert_compiled(text: &str, is_vector: bool) {
    for rules in [Rules::Research, Rules::Challenge, Rules::Homework] {
        let mut tally = Tally::default();
        compare(text, &Setup::standard(rules), 1, 8, &mut tally);
        assert!(tally.errors + tally.with_fallbacks == 0, "{tally:?}\n{text}");
        assert_eq!(tally.on_vectors == 1, is_vector, "{text}");
    }
}

fn rating(before: &str, body: &str) -> String {
    format!(
        "{before} fn compute_move_quality(board, piece, position, next_piece) {{
        let after = board.after(piece, position);\n{body}\n}}"
    )
}

#[test]
fn usual_ratings_run_on_vectors() {
    for (before, body) in [
        ("const H = params.holes ?? -4;", "H * after.holes - after.landing_height - after.wells"),
        (
            "",
            "if after.max_height > 9 { return -1e9; } -0.3 * after.bumpiness ** 2 - after.holes ** 1.5",
        ),
        (
            "const T = [0, 0.3, 1];",
            "let h = after.heights; let q = 0; for c in 1..h.len { q -= T[min(2, abs(h[c] - h[c - 1]))]; } q",
        ),
        (
            "",
            "let n = 0; for r in 0..board.height { for c in 0..board.width { if after.is_filled(r, c) { n += r; } } } n",
        ),
        (
            "",
            "let q = 0.0; for c in 0..10 { let r = 0; while r < 20 && !after.is_filled(r, c) { r += 1; } q += r * 0.1; } q",
        ),
        (
            "",
            "let h = []; for c in 0..board.width { h.push(after.column_height(c)); } -h[position.column]",
        ),
        ("let w = 0; fn init(setup) { this.w = setup.width; }", "-after.holes * this.w"),
        ("", "if \"w\" in params || params.get(\"w\") != () { 0 } else { -after.holes }"),
        (
            "const W = #{ a: 1, b: 0.5 };",
            "let q = 0; for key in W.keys() { q -= W[key] * after.holes; } q",
        ),
        ("", "if type_of(next_piece) == \"Piece\" { after.wells } else { after.holes }"),
        ("", "-after.heights.map(|h| h * h).reduce(|sum, h| sum + h, 0)"),
        (
            "const W = [-4, -0.5];",
            "let f = [after.holes, after.wells]; W.reduce(|q, w, i| q + W[i] * f[i], 0.0)",
        ),
        (
            "",
            "let top = after.max_height; if after.heights.all(|h| h + 3 > top) { 0 } else { -top }",
        ),
        ("", "let h = [20] + after.heights + [20]; h.reverse(); -h[3] - h.index_of(0)"),
        ("", "let h = after.heights.extract(0, 9); h.sort(); h[0] - h[4] - h[-1]"),
        ("const LOUD = params.loud ?? false;", "if LOUD { print(after); } -after.holes"),
        (
            "const MODE = \"low\";",
            "switch MODE { \"flat\" => -after.bumpiness, \"low\" => -after.max_height }",
        ),
    ] {
        assert_compiled(&rating(before, body), true);
    }
}

#[test]
fn searches_and_arrays_are_compiled() {
    for text in [
        "fn search(board, piece, depth) {
            if depth == 0 { return -board.holes - board.max_height; }
            let best = -1e9;
            for c in board.candidates(piece) { if c.column < 2 { best = max(best, search(c.after, piece, depth - 1)); } }
            best }
        fn place(game) { let best = (); let most = -1.0 / 0.0;
            for c in game.candidates { let v = search(c.after, game.next_piece ?? game.piece, 2);
                if v > most { most = v; best = c; } }
            best }",
        "fn place(game) { let safe = [];
            for c in game.candidates { if c.after.holes <= game.board.holes { safe.push(c); } }
            if safe.is_empty() || safe[0] == game.candidates[-1] { game.candidates[0] } else { safe[-1] } }",
        "fn place(game) { let kept = game.board;
            for c in game.candidates { let b = c.after.after(c.shape, c.position); if b.holes <= kept.holes + 1 { kept = b; } }
            [0, kept.wells % 5] }",
        "fn score(c) { -c.after.landing_height - 4 * c.after.holes }
        fn place(game) { let all = game.candidates.filter(|c| !c.tops_out);
            all.sort(|a, b| score(b) - score(a)); all.find(|c| c.turns < 3) ?? game.candidates[0] }",
        "fn place(game) { let all = game.candidates;
            all.sort(|a, b| (a.column + 2 * b.turns + b.landing.row) % 3 == 0); all[all.len / 2] }",
        "fn place(game) { game.candidates.reduce(|best, c| if best == () || c.after.holes < best.after.holes { c } else { best }) }",
        &rating("", "let rows = []; rows.pad(21, 0); for h in after.heights { rows[h] += 1; } rows[0] + rows[1]"),
        &rating("", "let hash = 7; for h in after.heights { hash = (hash * 1000003 + h) % 4294967311; } hash"),
    ] {
        assert_compiled(text, false);
    }
}

#[test]
fn first_drafts_are_compiled_on_any_board() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/scripts");
    let files =
        ["cases", "drafts"].into_iter().flat_map(|name| folder.join(name).read_dir().unwrap());
    let files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), 18);
    let many: Vec<_> = Piece::pentominoes().into_iter().cycle().take(33).collect();
    on_main_stack(|| {
        for file in &files {
            let text = std::fs::read_to_string(file).unwrap();
            let rules =
                if file.ends_with("student.rhai") { Rules::Homework } else { Rules::Challenge };
            for (setup, calls) in [
                (Setup::standard(rules), 24),
                (Setup::new(rules, 33, 24, many.clone()).unwrap(), 4),
            ] {
                let mut tally = Tally::default();
                compare(&text, &setup, 1, calls, &mut tally);
                let prints = file.ends_with("logger.rhai");
                assert_eq!((tally.errors, tally.repeated), (0, 0), "{file:?}: {tally:?}");
                assert!(prints || tally.with_fallbacks == 0, "{file:?}: {tally:?}");
            }
        }
    });
}

#[test]
fn arrays_of_heights_stay_on_vectors_on_a_wider_board() {
    for body in [
        "let h = after.heights; h.sort(); h.dedup(); h.filter(|x| x > 1).len() - h[-1]",
        "let rows = []; for h in after.heights { rows.push([h, h * h]); } let n = 0; for r in rows { n -= r[1]; } n",
    ] {
        for width in [13, 21, 65] {
            let (setup, mut tally) =
                (Setup::new(Rules::Research, width, 20, Piece::tetrominoes()), Tally::default());
            compare(&rating("", body), &setup.unwrap(), 1, 5, &mut tally);
            assert_eq!((tally.on_vectors, tally.repeated), (1, 0), "{width}: {body}");
        }
    }
}

#[test]
fn the_sorting_network_sorts() {
    for length in 0..=14 {
        let network = sorting_network(length);
        // A network that sorts all zeros and ones sorts everything.
        for bits in 0..1_u32 << length {
            let mut items: Vec<_> = (0..length).map(|at| bits >> at & 1).collect();
            network.iter().for_each(|&(low, high)| {
                (items[low], items[high]) = (items[low] & items[high], items[low] | items[high])
            });
            assert!(items.is_sorted(), "{length}: {bits:b}");
        }
    }
}

/// Each body may use `n`, a number that is not known ahead, and `a`, an array of such numbers.
fn placing(before: &str, body: &str) -> String {
    format!(
        "let kept = (); {before} fn place(game) {{ let n = game.board.max_height; let a = game.board.heights;
        this.kept = {{ {body} }}; [0, 0] }}"
    )
}

#[test]
fn each_line_of_the_language_table_gives_the_interpreters_results() {
    let check = |line: &str| {
        let (expected, code) = line.split_once(' ').unwrap();
        let (before, body) = code.split_once(" ;; ").unwrap_or(("", code));
        let mut tally = Tally::default();
        compare(&placing(before, body), &Setup::standard(Rules::Challenge), 2, 20, &mut tally);
        let found = match tally {
            Tally { errors: 1.., .. } => "error",
            Tally { repeated: 1.., .. } => "repeated",
            Tally { with_fallbacks: 1.., .. } => "fallback",
            _ => "native",
        };
        assert_eq!(found, expected, "{code}\n{tally:?}");
    };
    on_main_stack(|| {
        let lines = include_str!("language.txt")
            .lines()
            .filter(|line| !line.starts_with('#') && !line.is_empty());
        let wrong: Vec<_> =
            lines.filter(|line| std::panic::catch_unwind(|| check(line)).is_err()).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    });
}

#[test]
fn errors_in_compiled_code_are_the_interpreters() {
    on_main_stack(|| {
        for (body, cause) in [
            ("after.heights[after.max_height + 9]", "out of bounds"),
            ("1 / (after.holes - after.holes)", "Division by zero"),
            ("let n = 2; loop { n *= n + after.holes; }", "overflow"),
            ("let a = []; loop { a.push(after.holes); }", "memory limit"),
            ("if position.column == 1 { loop {} } 1 / position.column", "Division by zero"),
            ("if after.holes > 1000 { 1 }", "must return a number"),
        ] {
            let mut player = player(&rating("", body), Rules::Research, false);
            let game = Game::new(&Setup::standard(Rules::Research), &Order::Bag, 1);
            let mut clock = Clock::new(Counter::of_this_machine(), Budget::NONE);
            player.init(&game, &mut clock).unwrap();
            assert!(player.compiled.is_some(), "{body}");
            let fault = player.place(&game, &mut clock).unwrap_err().0;
            let line = if cause.starts_with("must") { "line 1:" } else { "line 3:" };
            assert!(fault.contains(cause) && fault.contains(line), "{body}: {fault}");
        }
    });
}

#[test]
fn large_scripts_are_compiled() {
    let doubling: String = (0..7)
        .map(|n| format!("fn f{n}(x) {{ f{0}(x) - f{0}(x + 1) / 3 + f{0}(x - 1) }} ", n + 1))
        .collect();
    on_main_stack(|| {
        let mut tally = Tally::default();
        let text = placing(&format!("{doubling} fn f7(x) {{ x % 5 * x }}"), "f0(n)");
        compare(&text, &Setup::standard(Rules::Research), 1, 2, &mut tally);
        assert_eq!((tally.calls, tally.with_fallbacks), (2, 0), "{tally:?}");
        assert_compiled(&rating("", &vec!["0.1 * after.holes"; 230].join(" + ")), true);
    });
}
