//! Scripts loaded and called with no runner. `tests/scripts.rs` tries them through the binary.

use tetris_player::{Clock, Counter, Fault};
use tetris_sdk::{Board, Game, Order, Piece, Position, Rules, Setup, Turn};

use super::*;

const MEMORY: u64 = 1 << 30;

fn load_with(source: &str, params: &[(&str, &str)]) -> Result<Loaded, Refusal> {
    let params = params.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    let options = Options { rules: Rules::Homework.into(), memory: MEMORY, interpret: false };
    load("bot.rhai", source, &params, options).map(|(loaded, _)| loaded)
}

fn refusal(source: &str) -> String {
    load_with(source, &[]).err().unwrap_or_else(|| panic!("it loads:\n{source}")).message
}

/// The first three answers of a script under `homework`, or its fault. The stack is a main thread's.
fn answers(source: &str) -> Result<Vec<[i64; 2]>, String> {
    let play = || {
        let params = [("depth", "3"), ("bold", "yes"), ("name", "x")];
        let loaded = load_with(source, &params).map_err(|refusal| refusal.message)?;
        let Loaded::Player(mut player) = loaded else { panic!("these are weights") };
        let game = Game::new(&Setup::standard(Rules::Homework), &Order::Uniform, 1);
        let mut clock = Clock::new(Counter::of_this_machine(), tetris_player::Budget::NONE);
        let started = player.init(&game, &mut clock);
        let answers = started.and_then(|()| {
            (0..3)
                .map(|_| player.place(&game, &mut clock).map(|it| [it.turns, it.column]))
                .collect()
        });
        answers.map_err(|Fault(why)| why)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, play);
        thread.unwrap().join().unwrap()
    })
}

/// What `expression` gives inside `place`, after the top level `before`.
fn value(before: &str, expression: &str) -> String {
    let fault = answers(&format!("{before}\nfn place(game) {{ throw `=${{ {expression} }}` }}"));
    let fault = fault.unwrap_err();
    fault.split_once(": =").unwrap_or_else(|| panic!("{expression}: {fault}")).1.into()
}

#[track_caller]
fn assert_has(text: &str, words: &[&str]) {
    assert!(words.iter().all(|word| text.contains(word)), "not all of {words:?} are in:\n{text}");
}

#[test]
fn constants_work_inside_functions() {
    for (before, expression, expected) in [
        ("const A = 3;", "A + global::A", "6"),
        ("const A = 3; fn f() { A + 1 } const B = f() * 2;", "B + f()", "12"),
        ("const A = params.depth * 2; fn f() { params.depth } const B = f();", "A + B", "9"),
        ("const A = 3; fn f(A) { A }", "f(5)", "5"),
        ("const A = 3; fn f(params) { params.depth }", "f(#{ depth: 5 })", "5"),
        ("const A = 3; fn f() { let A = 4; A += 1; A }", "f()", "5"),
        ("const A = 3; fn f() { let n = 0; for A in 0..2 { n += A } n }", "f()", "1"),
        ("const A = 3; fn f() { let n = 0; for (x, A) in [7] { n += A } n }", "f()", "0"),
        ("const A = 3; fn f() { try { throw 1 } catch (A) { return A } }", "f()", "1"),
        ("const A = 3; fn f(A) { [1].map(|x| x * A) }", "f(5)", "[5]"),
        ("const A = 3;", "[1, 2].map(|x| x * A + params.depth)", "[6, 9]"),
        ("const A = 3; fn f() { [1].map(|x| x * A) } const B = f();", "B", "[3]"),
        ("const T = [4, 5];", "[0, 1].map(|i| T[i])", "[4, 5]"),
        ("const T = [4, 5]; fn f() { let n = 0; for x in T { n += x } n }", "f() + T.len", "11"),
        (
            "const T = [4, 5]; fn f() { let t = T; t[0] = 1; t.push(1); t }",
            "f() + T",
            "[1, 5, 1, 4, 5]",
        ),
        ("const T = [4, 5]; fn f(t) { t[0] = 1; t }", "f(T) + T", "[1, 5, 4, 5]"),
        ("const M = #{ a: #{ b: [7] } };", "M.a.b[0] + M[\"a\"].b.len()", "8"),
        ("const T = [4, 5]; fn f(x) { x + T[0] }", "T.map(|x| f(x))", "[8, 9]"),
        ("const T = [[4]]; fn f() { global::T[0][0] }", "T[0].map(|x| f() + T.len).len", "1"),
        ("const T = [4]; fn f() { this.map(|x| x + T[0]) }", "T.f()", "[8]"),
        ("const T = [4]; fn f() { this[0] + T[0] }", "T.f()", "8"),
        ("", "params.keys().map(|key| params[key])", "[true, 3, \"x\"]"),
        (
            "const T = [4]; fn f() { let n = T.map(|x| x); for x in T { x += 1; n += x } n }",
            "f()",
            "[4, 5]",
        ),
        ("const TWICE = |x| 2 * x;", "TWICE.call(4)", "8"),
        (
            "",
            "[params.depth, params.bold, params.name, params.other ?? 1.5]",
            "[3, true, \"x\", 1.5]",
        ),
        ("", "\"depth\" in params && params.keys().len() == 3", "true"),
    ] {
        assert_eq!(value(before, expression), expected, "{before} {expression}");
    }
}

#[test]
fn a_function_reads_the_table_whose_method_calls_it() {
    let before = "const T = [4, 5]; const ROWS = [[4]];
        fn add(x) { x + T[0] }
        fn is_last(x) { x == global::T[1] }
        fn add_to_all() { this.map(|x| x + T[0]) }
        fn double() { this[0] + ROWS[0][0] }";
    for (expression, expected) in [
        ("T.map(add)", "[8, 9]"),
        (r#"T.map(Fn("add"))"#, "[8, 9]"),
        (r#"T.map(|x| [x].map("add")[0])"#, "[8, 9]"),
        (r#"T.map(Fn("a" + "xdd".sub_string(1)))"#, "[8, 9]"),
        (r#"T.map(|x| Fn("add").call(x))"#, "[8, 9]"),
        ("T.find(is_last)", "5"),
        (r#"T.index_of("is_last")"#, "1"),
        ("T.call(add_to_all)", "[8, 9]"),
        ("ROWS[0].double()", "8"),
        ("(if T.len > 1 { T } else { [] }).map(|x| x + T[0])", "[8, 9]"),
        ("(params.other ?? T).map(|x| x + T[0])", "[8, 9]"),
    ] {
        assert_eq!(value(before, expression), expected, "{expression}");
    }
    let before = r#"const M = #{ a: 4, inner: #{ first: Fn("read") } }; fn read() { M.a }"#;
    assert_eq!(value(before, "M.inner.first.call() + M.inner.first()"), "8");
}

#[test]
fn a_constant_table_cannot_be_changed() {
    for change in [
        "N = 1",
        "N += 1",
        "[1].map(|x| T[0]); T.push(1)",
        "T.map(|x| T[0]); T.push(1)",
        "T.push(1)",
        "T[0] = 1",
        "T.sort(|a, b| b - a)",
        "params.depth = 1",
    ] {
        let fault = answers(&format!(
            "const N = 1; const T = [4, 5];\nfn place(game) {{ {change}; [0, 0] }}"
        ));
        assert_has(&fault.expect_err(change), &["line 2", "constant"]);
    }
}

#[test]
fn state_lasts_from_call_to_call() {
    let script = "let calls = 0;
        fn init(setup) { this.width = setup.width; }
        fn count() { this.calls += 1; }
        fn place(game) { this.count(); #{ turns: this.calls, column: this.width } }";
    assert_eq!(answers(script).unwrap(), [[1, 10], [2, 10], [3, 10]]);
}

#[test]
fn depth_limits_are_those_of_the_manual_in_any_build() {
    assert_eq!(value("let x = 0;", &["this.x + 1"; 120].join(" + ")), "120");
    assert_eq!(value("fn f(n) { if n == 0 { 0 } else { 1 + f(n - 1) } }", "f(120)"), "120");
    let nested = format!("fn place(game) {{ {}1{} }}", "(".repeat(5000), ")".repeat(5000));
    assert_has(&answers(&nested).unwrap_err(), &["bot.rhai:1:", "nested too deeply"]);
}

#[test]
fn sort_obeys_any_comparator_and_passes_on_its_errors() {
    for (call, expected) in [
        ("a.sort(|x, y| x - y); a", "[0.1, 0.2, 0.3]"),
        ("a.sort_by(|x, y| y - x); a", "[0.3, 0.2, 0.1]"),
        ("a.sort(|x, y| x > y); a", "[0.3, 0.2, 0.1]"),
        ("a.sort(|x, y| 0); a", "[0.2, 0.3, 0.1]"),
        ("a.order(|x, y| x - y) + a", "[0.1, 0.2, 0.3, 0.2, 0.3, 0.1]"),
    ] {
        assert_eq!(value(&format!("fn f(a) {{ {call} }}"), "f([0.2, 0.3, 0.1])"), expected);
    }
    let fault = answers("fn place(game) { [1, 2].sort(|x, y|\n x / 0); }").unwrap_err();
    assert_has(&fault, &["line 2", "Division by zero"]);
}

#[test]
fn replace_still_replaces() {
    let before = r#"fn f() { let s = "é-ab"; s.replace("ab", "é"); s.replace('é', "<>"); s }"#;
    assert_eq!(value(before, "[f()]"), r#"["<>-<>"]"#);
}

#[test]
fn pad_still_pads() {
    let before = "fn f() { let a = [1]; a.pad(3, 0); let s = \"é\"; s.pad(2, '-'); s.pad(5, \"ab\"); a + [s] }";
    assert_eq!(value(before, "f()"), "[1, 0, 0, \"é-aba\"]");
}

#[test]
fn a_broken_limit_names_its_line() {
    for (body, cause) in [
        ("f()", "stack overflow"),
        ("try { f() } catch { 0 }", "stack overflow"),
        ("[1].map(|x| f())", "stack overflow"),
        ("let a = []; loop { a.push(1); }", "an array"),
        ("let a = [1]; loop { a += a; }", "an array"),
        ("let a = []; a.pad(1 << 40, 0)", "an array"),
        ("let s = \"\"; loop { s += \"0123456789\"; }", "a string"),
        ("let s = \"x\"; loop { try { s = s + s; } catch {} }", "a string"),
        ("let s = \"\"; s.pad(1 << 40, 'x')", "a string"),
        ("let s = \"\"; s.pad(1 << 19, 'x'); s.replace('x', s)", "a string"),
        ("let s = \"xx\"; loop { s.replace(\"x\", s); }", "a string"),
        ("let row = []; row.pad(9000, 0); let a = []; loop { a.push(row); }", "64 MiB"),
    ] {
        let fault = answers(&format!("fn f() {{\n{body}\n}}\nfn place(game) {{ f() }}"));
        assert_has(&fault.unwrap_err(), &["bot.rhai, line 2: ", cause]);
    }
}

#[test]
fn growth_is_blamed_on_the_statement_that_grew() {
    for body in [
        "loop { n += 1;\n s += s;\n }",
        "loop {\n s += s;\n n += 1; }",
        "while n < 99 { n += 1;\n s += s;\n }",
        "while true {\n s += s;\n }",
        "for i in 0..99 { n += 1;\n s = s + s;\n }",
        "do { if n == 0 {\n s.append(s);\n n = 0; } } while true",
        "n += 1;\n s.pad(1 << 30, 'x');\n",
    ] {
        let fault = answers(&format!("fn place(game) {{ let s = \"x\"; let n = 0;\n{body}\n}}"));
        assert_has(&format!("{body}: {}", fault.unwrap_err()), &["line 3: memory limit"]);
    }
}

#[test]
fn deep_calls_of_deep_expressions_do_not_overflow_the_real_stack() {
    let sum = format!("f(n){}", " + n".repeat(240));
    let fault = answers(&format!("fn place(game) {{ f(0) }}\nfn f(n) {{ {sum} }}"));
    assert_has(&fault.unwrap_err(), &["line 2: stack overflow"]);
}

#[test]
fn a_large_array_is_filled_in_linear_time() {
    // With Rhai's own limits this takes 4.5 * 10^10 steps.
    let before = "fn f() { let a = []; for i in 0..300000 { a.push(i); } a.len }";
    assert_eq!(value(before, "f()"), "300000");
}

#[test]
fn a_mistake_at_run_time_gets_its_line_and_a_fix() {
    for (body, words) in [
        ("\"left\"", &["line 2", "`place` must return", "the string \"left\""][..]),
        ("let x = 1;", &["line 2", "returned nothing"]),
        ("[1.0, 2]", &["line 2", "the array [1.0, 2]"]),
        ("game.board", &["line 2", "returned a Board"]),
        ("game.board.hoels", &["line 3", "did you mean `holes`?"]),
        ("game.board.holes()", &["line 3", "takes no brackets"]),
        ("game.candidates[0].holes", &["`Candidate` has no property `holes`", "`.after.holes`"]),
        ("game.piece.width", &["line 3", "`.shape(turns)`"]),
        ("game.board.after(game.piece, 0)", &["`after (Board, Piece, i64)`", "`.shape(turns)`"]),
        ("game.candidates.filter(|c| c.column < game.board.width)", &["'filter'", "with `let`"]),
        ("Move::left", &["line 3", "the moves are [None, Left, "]),
        ("count + 1", &["line 3", "`this.count`"]),
        ("params.missing * 2", &["line 3", "missing param"]),
        ("game.piece.shape(4)", &["line 3", "0 to 3"]),
        ("game.board.column_height(-1)", &["line 3", "off the board"]),
        ("sleep(1e30)", &["line 3", "`sleep` is not available"]),
        ("Fn(\"sleep\").call(1)", &["line 3", "`sleep` is not available"]),
        ("Fn(\"eval\").call(\"1\")", &["line 3", "eval"]),
    ] {
        let fault = answers(&format!("let count = 0;\nfn place(game) {{\n{body}\n}}"));
        assert_has(&fault.expect_err(body), words);
    }
}

#[test]
fn a_script_that_cannot_play_is_refused_at_its_place() {
    assert_eq!(
        refusal("fn place(game) {\n\tlet é = ;\n}").lines().skip(1).collect::<Vec<_>>(),
        [" --> bot.rhai:2:6", "  |", "2 |     let é = ;", "  |         ^"]
    );
    for (source, words) in [
        ("fn place(game) {\n  let x = ;\n}", &["bot.rhai:2:11\n"][..]),
        ("fn place(game) {\n  1\n\n", &["bot.rhai:2:4\n", "'}'"]),
        ("\nimport \"other\" as o;", &["bot.rhai:2:1\n", "`import` is not available"]),
        ("fn place(game) { eval(\"1\") }", &["bot.rhai:1:18\n", "`eval` is not available"]),
        ("", &["no function", "`fn place(game)`", "`fn weights()`"]),
        ("\nfn place() { }", &["line 2", "write `fn place(game)`"]),
        ("fn place(game) { }\nfn init() { }", &["line 2", "write `fn init(setup)`"]),
        ("fn place(game) { }\nconst A = 1 / 0;", &["line 2", "Division by zero"]),
        ("fn weights() { 3 }", &["line 1", "a map of weights", "the i64 3"]),
        ("fn weights() { #{ hole: 3 } }", &["`hole` is not a feature", "holes"]),
        ("fn weights() { #{ holes: \"3\" } }", &["`holes` must be a finite number"]),
        ("fn weights() { #{ holes: 1e300 } }", &["`holes` must be a finite number"]),
    ] {
        assert_has(&refusal(source), words);
    }
}

#[test]
fn params_named_after_features_overrule_weights() {
    let weights = |source: &str, params| match load_with(source, params) {
        Ok(Loaded::Weights(weights)) => Ok(weights),
        Ok(Loaded::Player(_)) => panic!("this is a player"),
        Err(refusal) => Err(refusal.param.unwrap()),
    };
    let plain = "fn weights() { #{ wells: 0, holes: -4 } }";
    assert_eq!(
        weights(plain, &[("holes", "-1.5"), ("bumpiness", "2")]).unwrap(),
        [(Feature::Holes, -1.5), (Feature::Wells, 0.0), (Feature::Bumpiness, 2.0)]
    );
    assert_eq!(weights(plain, &[("holes", "many")]).unwrap_err(), "holes");
    assert_eq!(weights(plain, &[("fear", "2")]).unwrap_err(), "fear");
    let reading = "fn weights() { #{ holes: -params.fear } }";
    assert_eq!(weights(reading, &[("fear", "2")]).unwrap(), [(Feature::Holes, -2.0)]);
}

#[test]
fn a_board_is_a_value_and_its_features_follow_its_cells() {
    let before = "fn f(game) {
        let a = new_board(4, 3);
        let b = a;
        b.set(1, 0, true);
        let before = b.holes;
        b.set(2, 0, true);
        let c = b.after(game.setup.pieces[0].shape(0), new_position(0, 0));
        [a.max_height, before, b.holes, b.heights, c.rows_cleared, c.landing_height, c == b]
    }";
    assert_eq!(value(before, "f(game)"), "[0, 1, 0, [2, 0, 0, 0], 1, 2.0, true]");
}

#[test]
fn nothing_stands_in_for_a_function_that_a_student_left_out() {
    let source = "fn compute_move_quality(board, piece, position, next_piece) {
        collapse_rows(board).max_height
    }
    fn is_legal_position(board, piece, position) { board.set(0, 0, true); position.row == 1 }";
    let mut logic = load_homework("bot.rhai", source, MEMORY).unwrap();
    let (board, piece) = (Board::new(3, 3).unwrap(), "#".parse::<Piece>().unwrap());
    let (shape, position) = (piece.shape(Turn::NONE), Position::new(1, 0));
    assert_eq!(logic.is_legal_position(&board, shape, position), Ok(true));
    assert_has(
        &logic.collapse_rows(&board).unwrap_err().0,
        &["not define `fn collapse_rows(board)`"],
    );
    let fault = logic.compute_move_quality(&board, shape, position, None).unwrap_err();
    assert_has(&fault.0, &["line 2", "yours to write"]);
}

#[test]
fn floats_compare_exactly() {
    let before =
        "const LOW = -1.0 / 0.0; fn f(a, b) { [a < b, a <= b, a == b, a != b, a >= b, a > b] }";
    let (less, equal) =
        ("[true, true, false, true, false, false]", "[false, true, true, false, true, false]");
    for (expression, expected) in [
        ("f(LOW, 0.5)", less),
        ("f(LOW, -3)", less),
        ("f(7, -LOW)", less),
        ("f(0.0, 1e-20)", less),
        ("f(0.3, 0.1 + 0.2)", less),
        ("f(LOW, LOW)", equal),
        ("f(2, 2.0)", equal),
        ("f(LOW - LOW, 1.0)", "[false, false, false, true, false, false]"),
        ("[LOW < 1.0, 1e-20 > 0.0, 1e-20 in [0.0]]", "[true, true, false]"),
    ] {
        assert_eq!(value(before, expression), expected, "{expression}");
    }
}

#[test]
fn a_move_or_a_constant_can_be_a_case() {
    let before = r#"const A = params.depth; const LIMIT = A * 3; const NAME = "é";
        const B = switch 3 { A => 20, _ => 0 };
        fn f(x) { switch x {
            Move::Left | Move::Right => "side", A if x > 0 => "a", -A => "minus", global::B => "b",
            NAME => "name", A..LIMIT => "range", 0..=B => "wide", _ => "other" } }"#;
    assert_eq!(
        value(before, r#"[1, 2, 3, -3, 20, "é", 8, 9, 21].map(|x| f(x))"#),
        r#"["side", "side", "a", "minus", "b", "name", "range", "wide", "other"]"#
    );
    for case in ["x", "Move::Up", "f(1)"] {
        let source = format!("fn place(game) {{ let x = 1;\nswitch 1 {{ {case} => 0 }} }}");
        assert_has(&refusal(&source), &["bot.rhai:2:12", "a top-level constant"]);
    }
}

#[test]
fn candidates_positions_and_shapes_compare_by_value() {
    let before = "fn f(a, b) { [a == b, a != b, a.position == b.position, a.shape == b.shape] }";
    for (other, expected) in [(0, "[true, false, true, true]"), (1, "[false, true, false, true]")] {
        let expression = format!("f(game.candidates[0], game.candidates[{other}])");
        assert_eq!(value(before, &expression), expected);
    }
    assert_eq!(value("", "game.candidates.index_of(game.candidates[2])"), "2");
}

#[test]
fn endless_nesting_is_stopped_at_its_line() {
    for body in [
        "let f = || 1; loop { let h = f; f = || h.call(); }",
        "let a = []; loop { let b = [0]; b.push(take(a)); a = take(b); }",
        "let m = #{}; loop { m = #{ next: take(m) }; }",
    ] {
        let fault = answers(&format!("fn place(game) {{\n{body}\n}}")).unwrap_err();
        assert_has(&fault, &["line 2: ", "nested more than 1000 deep"]);
    }
    let cyclic = "fn f() { let g; g = || g; let n = 0; for i in 0..3000 { n += i; } n }";
    assert_eq!(value(cyclic, "f()"), "4498500");
}

#[test]
fn a_script_reports_the_params_that_it_reads() {
    let read = |code: &str| {
        let options = Options { rules: Rules::Research.into(), memory: MEMORY, interpret: true };
        let source = format!("const D = 2.5; fn place(game) {{ {code} }}");
        let params = load("bot.rhai", &source, &Params::new(), options).unwrap().1.params?;
        let show = |(key, default): &(String, Option<String>)| {
            format!("{key}={}", default.as_deref().unwrap_or("?"))
        };
        Some(params.iter().map(show).collect::<Vec<_>>().join(" "))
    };
    for (code, expected) in [
        ("0 // params.unused\n", Some("")),
        (
            "[params.a ?? -4, params[\"b\"] ?? 0.5, params.c ?? D, params.d ?? -D]",
            Some("a=-4 b=0.5 c=2.5 d=-2.5"),
        ),
        ("params.a; params.a ?? true; game.board.set(params.b ?? 3.0, 0, 0)", Some("a=true b=3.0")),
        ("\"a\" in params; params.b ?? 1 + D; `${params.c ?? \"x\"}`", Some("a=? b=? c=x")),
        ("params.keys()", None),
        ("params[game]", None),
    ] {
        assert_eq!(read(code).as_deref(), expected, "{code}");
    }
}

#[test]
fn a_place_script_rates_candidates_with_rate() {
    let place = "let n = 0; fn place(game) { [0, this.n] }";
    let rate = "fn rate(game, candidate) { this.n += 1; game.board.width + candidate.column }";
    for (source, expected) in [(place.into(), None), (format!("{place} {rate}"), Some(13.0))] {
        let Ok(Loaded::Player(mut player)) = load_with(&source, &[]) else { panic!("{source}") };
        let game = Game::new(&Setup::standard(Rules::Homework), &Order::Uniform, 1);
        assert_eq!(player.rate(&game, tetris_sdk::Placement::new(Turn::NONE, 3)), expected);
        assert_eq!(
            player.place(
                &game,
                &mut Clock::new(Counter::of_this_machine(), tetris_player::Budget::NONE)
            ),
            Ok(tetris_player::Answer::new(0, 0))
        );
    }
}
