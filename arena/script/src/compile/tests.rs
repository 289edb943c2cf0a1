//! Compiled code against the interpreter. `ARENA_FUZZ=FIRST..LAST` tries those seeds.

use tetris_player::{Clock, Counter, Player};
use tetris_sdk::{Game, Order, Piece, Placement, Rng, Rules, Setup};

use super::super::engine::Api;
use super::super::instance::Instance;
use super::super::player::ScriptPlayer;
use super::super::source::ScriptSource;
use super::generate::Generator;
use super::ir::{Step, visit};
use crate::forms::Options;

const MEMORY: u64 = 1 << 30;

/// How the answers of a compiled script came about.
#[derive(Debug, Default)]
struct Tally {
    compiled: usize,
    by_vector: usize,
    errors: usize,
    /// The compiled code bailed out, and the interpreter had an answer.
    needless_bails: usize,
}

fn player(text: &str, rules: Rules, interpret: bool) -> (ScriptPlayer, Option<String>) {
    let source =
        ScriptSource::parse("bot.rhai", text).unwrap_or_else(|it| panic!("{}\n{text}", it.message));
    let script = Instance::start(source, &Default::default(), Api::Whole(rules), MEMORY).unwrap();
    ScriptPlayer::new(script, Options { rules, memory: MEMORY, interpret })
}

/// Runs a test on a stack as large as a runner's.
fn on_main_stack(test: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, test).unwrap();
    });
}

/// Asks both for their answers through a game with some random moves. An error says why the script
/// is not compiled.
fn compare(
    text: &str,
    setup: &Setup,
    seed: u64,
    pieces: usize,
    tally: &mut Tally,
) -> Result<(), String> {
    let ((mut fast, why), (mut slow, _)) =
        (player(text, setup.rules(), false), player(text, setup.rules(), true));
    why.map_or(Ok(()), Err)?;
    let (mut game, mut rng) = (Game::new(setup, &Order::Uniform, seed), Rng::new(seed));
    let mut clock = Clock::new(Counter::of_this_machine(), None);
    assert_eq!(fast.init(&game, &mut clock), slow.init(&game, &mut clock));
    assert!(slow.compiled.is_none());
    for piece in 0..pieces {
        let (view, compiled) =
            (game.view(), fast.compiled.as_mut().ok_or("no code for this setup")?);
        let context = || format!("seed {seed}, piece {piece} on\n{}\n{text}", view.board());
        let expected = slow.place(&game, &mut clock);
        compiled.complete().unwrap();
        let failures = compiled.programs.vector_failures;
        let answer = compiled.place(&view, clock.to_go_ms());
        if let Some(vector) = compiled.programs.vector.take() {
            tally.by_vector += usize::from(failures == compiled.programs.vector_failures);
            if let Some(scalar) = compiled.place(&view, clock.to_go_ms()) {
                assert_eq!(Ok(scalar), expected, "scalar code, {}", context());
            }
            compiled.programs.vector = Some(vector);
        }
        match (answer, &expected) {
            (Some(answer), _) => {
                assert_eq!(Ok(answer), expected, "{}", context());
                tally.compiled += 1;
            }
            (None, Err(_)) => {
                assert_eq!(fast.place(&game, &mut clock), expected, "{}", context());
                tally.errors += 1;
            }
            (None, Ok(_)) => {
                tally.needless_bails += usize::from(view.candidates().any(|it| !it.tops_out()))
            }
        }
        // Low placements fill rows, and random ones make holes.
        for _ in 0..1 + rng.below(3) {
            let (view, noise) = (game.view(), 1 + rng.below(6));
            let placement: Placement =
                view.choose(|it| f64::from(it.landing.row) + rng.below(noise) as f64);
            let Some(lock) = game.place(placement) else { return Ok(()) };
            fast.locked(&lock, &game);
            slow.locked(&lock, &game);
        }
    }
    Ok(())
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
        let (mut tally, mut refused) = (Tally::default(), 0);
        for seed in seeds.clone() {
            if let Err(why) =
                compare(&Generator::script(seed), &setup_of(seed), seed, 8, &mut tally)
            {
                println!("seed {seed}: {why}");
                refused += 1;
            }
        }
        println!("{tally:?}, {refused} scripts not compiled");
        let Tally { compiled, by_vector, errors, needless_bails } = tally;
        assert!(refused * 10 < seeds.count() && needless_bails * 20 < compiled);
        assert!(by_vector * 4 > compiled && errors * 50 > compiled);
    });
}

/// Checks that a script is compiled and never needs the interpreter, under each rule set.
#[track_caller]
fn assert_compiled(text: &str, is_vector: bool) {
    for rules in [Rules::Research, Rules::Challenge, Rules::Homework] {
        let mut tally = Tally::default();
        assert_eq!(compare(text, &Setup::standard(rules), 1, 12, &mut tally), Ok(()), "{text}");
        let Tally { compiled, by_vector, errors, needless_bails } = tally;
        assert!(compiled > 0 && errors + needless_bails == 0, "{tally:?}\n{text}");
        assert_eq!(by_vector, if is_vector { compiled } else { 0 }, "{text}");
    }
}

fn rating(before: &str, body: &str) -> String {
    format!(
        "{before} fn compute_move_quality(board, piece, position, next_piece) {{
        let after = board.after(piece, position);\n{body}\n}}"
    )
}

#[test]
fn an_inner_loop_carries_only_what_it_changes() {
    let body = "let n = 0.0; for c in 0..10 { let top = 0; for r in 0..20 {
        if after.is_filled(r, c) { top += 1; } else if top > 0 { n += 4.0 + 0.1 * top; } } } n";
    let (mut script, _) = player(&rating("", body), Rules::Research, false);
    let game = Game::new(&Setup::standard(Rules::Research), &Order::Uniform, 1);
    script.init(&game, &mut Clock::new(Counter::of_this_machine(), None)).unwrap();
    let program = script.compiled.as_ref().unwrap().programs.deferred.as_ref().unwrap();
    let mut carried = Vec::new();
    visit(&program.body, &mut |step| {
        if let Step::Loop(entry, _) = *step {
            carried.push(program.edges[entry].moves.len());
        }
    });
    // After the loop over the candidates come `n` and `c`, and then `n`, `top` and `r`.
    assert_eq!(carried[1..], [2, 3]);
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
fn ratings_that_outgrow_vectors_are_still_compiled() {
    let text =
        rating("", "let n = 1; for c in 0..40 { n = n * 2 + after.holes; } -n - after.max_height");
    let (mut player, _) = player(&text, Rules::Research, false);
    let game = Game::new(&Setup::standard(Rules::Research), &Order::Bag, 1);
    let mut clock = Clock::new(Counter::of_this_machine(), None);
    player.init(&game, &mut clock).unwrap();
    assert!(!player.compiled.as_ref().unwrap().is_complete());
    assert_eq!(player.place(&game, &mut clock), Ok([0, 0]));
    assert_eq!(player.compiled.unwrap().place(&game.view(), 0), Some([0, 0]));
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
            let (mut player, why) = player(&rating("", body), Rules::Research, false);
            let game = Game::new(&Setup::standard(Rules::Research), &Order::Bag, 1);
            let mut clock = Clock::new(Counter::of_this_machine(), None);
            player.init(&game, &mut clock).unwrap();
            assert!(why.is_none() && player.compiled.is_some(), "{body}: {why:?}");
            let fault = player.place(&game, &mut clock).unwrap_err().0;
            let line = if cause.starts_with("must") { "line 1:" } else { "line 3:" };
            assert!(fault.contains(cause) && fault.contains(line), "{body}: {fault}");
        }
    });
}

#[test]
fn a_script_that_is_not_compiled_gets_its_line_and_a_fix() {
    let doubling: String =
        (0..22).map(|n| format!("fn f{n}(x) {{ f{0}(x) * f{0}(x + 1) }} ", n + 1)).collect();
    on_main_stack(|| {
        for (before, body, line, fix) in [
            ("", "let f = |sum, h| sum + h; after.heights.reduce(f, 0)", 3, "`for` loop"),
            ("", "let n = 0; after.heights.map(|h| { n += h; }); n", 3, "a closure captures"),
            ("", "after.heights.map(|h| h + after.holes)[0]", 3, "copy the array"),
            ("", "after.heights.map(|| this)[0]", 3, "a parameter for each value"),
            ("const T = [1, 2];", "T.extract(1)[0]", 3, "copy the array"),
            ("", "let h = after.heights; h.dedup(); h[0]", 3, "`dedup(array)`"),
            ("", "print(after); 0", 3, "params.verbose"),
            ("let n = 0;", "this.n += 1; 0", 3, "local variables"),
            ("", "try { return 1; } catch { } 0", 3, "with `if`"),
            ("fn f(n) { if n < 1 { 0 } else { f(n - 1) } }", "f(after.holes)", 1, "write a loop"),
            ("", "let x = 1; x + { x = 2; x }", 3, "a statement of its own"),
            (&format!("{doubling} fn f22(x) {{ x }}"), "f0(after.landing_height)", 1, "too large"),
            ("", "let a = [1]; for i in 0..after.holes { a = [a, a]; } 0", 3, "too large"),
            ("fn f(x) { x += 1; x }", "f(Move::Left)", 1, "copy it with `let`"),
            ("fn tetris(game) { 0 }", "0", 1, "define `place`"),
        ] {
            let why = player(&rating(before, body), Rules::Challenge, false).1.expect(body);
            assert!(
                why.starts_with(&format!("bot.rhai, line {line}: ")) && why.contains(fix),
                "{why}"
            );
        }
        let long_sum = vec!["0.1 * after.holes"; 230].join(" + ");
        assert_compiled(&rating("", &long_sum), true);
    });
}
