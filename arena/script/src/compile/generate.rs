//! Writes random scripts from a seed, for comparing compiled code with the interpreter.

use tetris_sdk::{Feature, Rng};

const PRELUDE: &str = "const N = params.n ?? 3; const W = params.w ?? -0.5; const BIG = 1 << 62;
const INTS = [3, -1, 4, 1, 5, 9]; const FLOATS = [0.0, 0.3, 1.2, -2.7]; const MIXED = [0, 0.5, 2];
const GRID = [[1, 2, 3], [4, 5, 6]]; const MAP = #{ a: 2, b: 0.25, t: [7, 8] };
let field = 2; let log = [1]; let mode = \"a\"; let stats = #{ count: 0 };
fn twice(x) { x + x }
fn least(a, b) { if a < b { return a; } b }
fn total(items) { let sum = 0; for item in items { sum += item; } sum }
fn bump(items, at) { items[at] += 1; items[at] }
fn sorted(items) { items.sort(); items.reverse(); items }
fn shuffled(items, by) { items.sort(|a, b| (a - 2 * b + by) % 3); items }
fn note(x) { this.log.push(x); if this.log.len() > 5 { this.log.shift(); } this.log.len() }
fn steps(x) { if x <= 0 { [] } else { steps(x / 2) + [x % 2] } }
fn down(n, x) { if n <= 0 { x } else { down(n - 1, x + n) } }
";

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Int,
    /// An integer or a float, which may differ from path to path.
    Number,
    Bool,
    Array,
    Board,
    Candidate,
}

pub struct Generator {
    rng: Rng,
    /// The variables in scope, and whether each may be assigned.
    variables: Vec<(String, Sort, bool)>,
    names: usize,
    loops: usize,
    /// Whether to use what keeps a rating off vectors, and what is likely to be an error.
    uses_runtime: bool,
    is_reckless: bool,
    /// Whether to use state, output, closures and arrays of arrays.
    has_effects: bool,
}

impl Generator {
    pub fn script(seed: u64) -> String {
        let mut rng = Rng::new(seed);
        let [is_place, uses_runtime, is_reckless, has_effects] =
            [4, 3, 4, 2].map(|odds| rng.below(odds) == 0);
        let variables = Vec::new();
        let mut g =
            Self { rng, variables, names: 0, loops: 0, uses_runtime, is_reckless, has_effects };
        g.variables.extend(["board", "after"].map(|name| (name.into(), Sort::Board, false)));
        // The compiler has no instructions for `to_binary`, so Rhai evaluates it.
        let fallback = (seed % 8 == 7).then(|| {
            format!("let {} = to_binary(position.column).len;\n", g.declare(Sort::Int, false))
        });
        let fallback = fallback.unwrap_or_default();
        if !is_place {
            let body = format!("{fallback}{}", g.block(3, true));
            return format!(
                "{PRELUDE}fn compute_move_quality(board, piece, position, next_piece) {{
                let after = board.after(piece, position);\n{body}\n}}"
            );
        }
        g.variables.push(("c".into(), Sort::Candidate, false));
        let body = format!("{fallback}{}", g.block(3, true));
        let answer = g.pick(&[
            "best",
            "[best.turns, best.column]",
            "#{ column: best.column, turns: best.turns }",
        ]);
        format!(
            "{PRELUDE}fn value(board, c, next_piece) {{
            let after = c.after; let piece = c.shape; let position = c.position;\n{body}\n}}
            fn place(game) {{ let best = (); let most = ();
            for c in game.candidates {{ let v = this.value(game.board, c, game.next_piece);
            if c.tops_out && best != () {{ continue; }}
            if most == () || v > most {{ most = v; best = c; }} }}\n{answer} }}"
        )
    }

    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.below(choices.len())].into()
    }

    fn variable(&mut self, sort: Sort, to_assign: bool) -> Option<String> {
        let fits = |it: &&(String, Sort, bool)| it.1 == sort && (it.2 || !to_assign);
        let found: Vec<_> = self.variables.iter().filter(fits).collect();
        (!found.is_empty()).then(|| found[self.rng.below(found.len())].0.clone())
    }

    fn declare(&mut self, sort: Sort, is_mutable: bool) -> String {
        self.names += 1;
        self.variables.push((format!("v{}", self.names), sort, is_mutable));
        format!("v{}", self.names)
    }

    /// Picks a template, and fills each `$x` with an expression of the sort `x`.
    fn fill(&mut self, templates: &[&str], depth: usize) -> String {
        let template = self.pick(templates);
        let mut parts = template.split('$');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            text += &match &part[..1] {
                "{" => "${".into(),
                "i" => self.int(depth),
                "n" => self.number(depth),
                "f" => format!("({}).to_float()", self.number(depth)),
                "b" => self.bool(depth),
                "a" => self.array(depth),
                "B" => self.board(depth),
                // For a closure, which may not capture the variable whose method it is given to.
                "e" => self
                    .variable(Sort::Int, false)
                    .unwrap_or_else(|| self.pick(&["1", "N", "piece.width"])),
                "x" if self.is_reckless => self.int(depth),
                "x" => format!("({} % 2)", self.int(depth)),
                "d" if self.is_reckless => self.int(depth),
                "d" => format!("(abs({}) + 1)", self.int(depth)),
                _ => Feature::ALL[1 + self.rng.below(Feature::ALL.len() - 1)].name().into(),
            };
            text += &part[1..];
        }
        text
    }

    fn int(&mut self, depth: usize) -> String {
        if depth == 0 || self.rng.below(5) == 0 {
            return match (self.rng.below(12), self.variable(Sort::Int, false)) {
                (0..=3, Some(name)) => name,
                (4, _) if self.is_reckless => {
                    self.pick(&["BIG", "2147483647", "(-BIG - BIG)", "1000003", "65536"])
                }
                (5, _) if let Some(c) = self.variable(Sort::Candidate, false) => {
                    c + self
                        .pick(&[
                            ".turns",
                            ".column",
                            ".landing.row",
                            ".position.row",
                            ".shape.width",
                            ".after.holes",
                        ])
                        .as_str()
                }
                (4..=6, _) => self.pick(&[
                    "0",
                    "1",
                    "2",
                    "(-1)",
                    "7",
                    "N",
                    "MAP.a",
                    "this.field",
                    "Move::Drop",
                    "global::N",
                ]),
                (7, _) => self.pick(&[
                    "position.row",
                    "position.column",
                    "piece.width",
                    "piece.height",
                    "board.width",
                ]),
                _ => self.fill(&["after.$F", "after.$F", "$B.$F", "$B.heights[1]"], 0),
            };
        }
        self.fill(&[
            "($i + $i)", "($i - $i)", "($i * $i)", "($i / $d)", "($i % $d)", "($i / 4)", "($i % 3)", "(-$i)",
            "($i & $i)", "($i | $i)", "($i ^ $i)", "($i << 3)", "($i >> 1)", "($i >> ($i & 63))", "(1 << ($i & 31))",
            "($i ** 2)", "(2 ** ($i & 7))", "min($i, $i)", "max($i, $i)", "abs($i)", "sign($i)", "INTS[$x]", "GRID[$x][$x]",
            "MAP.t[$x]", "$B.heights[$x]", "$B.column_height(abs($x))", "$a.len()", "[$i, $i][$x]", "twice($i)",
            "down(N, $i)", "(if $b { $i } else { $i })", "min(9.5, abs($n)).to_int()", "piece.cells[$x].row",
            "(switch $i { 0 => $i, 1 | N => $i, Move::Clockwise if $b => 5, 6..9 => $i, _ => -2 })",
            "(if $b { () } else { $i } ?? $i)", "(next_piece?.shape($i & 3)?.width ?? 0)",
            "board.landing(piece, position).row", "$a.index_of($i)", "$a.index_of(|x| x > $e)", "#{ p: $i, q: $n }.p",
        ], depth - 1)
    }

    fn number(&mut self, depth: usize) -> String {
        if depth == 0 || self.rng.below(5) == 0 {
            return match (self.rng.below(8), self.variable(Sort::Number, false)) {
                (0..=2, Some(name)) => name,
                (3, _) if self.is_reckless => {
                    self.pick(&["(1.0 / 0.0)", "(-1.0 / 0.0)", "(0.0 / 0.0)", "1e300", "1e-20"])
                }
                (3..=4, _) => {
                    self.pick(&["0.0", "(-0.0)", "0.5", "(-3.0)", "0.1", "W", "MAP.b", "12.63"])
                }
                (5, _) => self.fill(&["$B.landing_height"], 0),
                _ => self.int(0),
            };
        }
        self.fill(
            &[
                "$i",
                "($n + $n)",
                "($n - $n)",
                "($n * $n)",
                "($n + $n)",
                "($n - $n)",
                "($n * $n)",
                "($n / $f)",
                "(1.0 / $n)",
                "(-$n)",
                "($f % 2.5)",
                "($f ** 2)",
                "($i ** 1.5)",
                "($f ** 3)",
                "min($n, $n)",
                "max($n, $n)",
                "abs($n)",
                "sqrt(abs($f))",
                "$f.floor()",
                "$f.round",
                "ceiling($f)",
                "ln(1.0 + abs($i))",
                "exp(-abs($f))",
                "FLOATS[$x]",
                "MIXED[$x]",
                "$a[$x]",
                "total($a)",
                "$a.reduce(|sum, x, i| sum + x * i - $e, $n)",
                "($a.find(|x| x < $e) ?? $n)",
                "bump($a, $x)",
                "least($n, $n)",
                "twice($n)",
                "(if $b { $n } else { $n })",
            ],
            depth - 1,
        )
    }

    fn bool(&mut self, depth: usize) -> String {
        if self.rng.below(4) == 0
            && let Some(name) = self.variable(Sort::Bool, false)
        {
            return name;
        }
        let simple = [
            "($i < $i)",
            "($i == $i)",
            "($n > $n)",
            "($n <= $n)",
            "($n >= $n)",
            "($n != $n)",
            "$B.is_filled($i, $i)",
        ];
        if depth == 0 || self.rng.below(2) == 0 {
            return self.fill(&simple, depth.saturating_sub(1));
        }
        self.fill(
            &[
                "($b && $b)",
                "($b || $b)",
                "(!$b)",
                "($b ^ $b)",
                "($b == $b)",
                "($i in 1..4)",
                "($i in INTS)",
                "$i.is_odd",
                "(next_piece == ())",
                "piece.is_filled($i, $i)",
                "$B.is_filled(board.height - 1 - ($i & 3), $i & 7)",
                "(position == new_position(0, $i))",
                "(next_piece != () && piece == next_piece.shape(1))",
                "$f.is_nan()",
                "$a.some(|x| x > $e)",
                "$a.all(|x, i| x + i > $e)",
                "(type_of($n) == \"i64\")",
            ],
            depth - 1,
        )
    }

    fn array(&mut self, depth: usize) -> String {
        match self.variable(Sort::Array, false) {
            Some(name) if self.rng.below(2) == 0 => name,
            _ if depth > 0 && self.rng.below(4) == 0 => self.fill(
                &[
                    "$a.map(|x| x * $e)",
                    "([1, 2] + $a.filter(|x| x > $e))",
                    "([1, 2] + after.heights.extract($i, $i))",
                    "sorted($a.map(|x| x.to_float()))",
                    "sorted($B.heights)",
                    "shuffled($a, $i)",
                ],
                depth - 1,
            ),
            _ => self.fill(
                &["$B.heights", "[$n, $i]", "[1, 2, 0]", "INTS", "MIXED", "GRID[1]"],
                depth.saturating_sub(1),
            ),
        }
    }

    fn board(&mut self, depth: usize) -> String {
        if !self.uses_runtime || depth == 0 || self.rng.below(2) == 0 {
            return self.variable(Sort::Board, false).unwrap();
        }
        self.fill(
            &[
                "$B.after(piece, new_position($i - 2, $i))",
                "$B.after(piece, position)",
                "collapse_rows($B)",
                "(if $b { $B } else { $B })",
            ],
            depth - 1,
        )
    }

    /// Statements, and a number after them if `has_value`.
    fn block(&mut self, depth: usize, has_value: bool) -> String {
        let scope = self.variables.len();
        let mut text = String::new();
        if has_value {
            text = format!("let {} = 0;\n", self.declare(Sort::Number, true));
        }
        for _ in 0..1 + self.rng.below(depth + 2) {
            text += &(self.statement(depth) + "\n");
        }
        if has_value {
            let numbers = self.variables[scope..]
                .iter()
                .filter(|it| matches!(it.1, Sort::Int | Sort::Number));
            text += &numbers.map(|it| format!("{} + ", it.0)).collect::<String>();
            text += &self.number(2);
        }
        self.variables.truncate(scope);
        text
    }

    /// A statement that changes `this`, prints, or needs the heap. Most leave their result in `this`.
    fn effect(&mut self) -> String {
        let templates = [
            "this.field = ($i + this.note($i)) % 1000;",
            "this.stats.count += 1; if $b { this.stats.last = $n; }",
            "this.mode = switch this.mode { \"a\" if $b => \"b\", \"b\" => \"c\", _ => \"a\" };",
            "if $b && $b { print(`${this.mode} ${$i} ${$a}`); }",
            "this.rows = ($a).map(|x, i| #{ x: x, near: [i, $e] }); this.rows.sort(|a, b| b.x - a.x);",
            "{ let g = []; g.pad(2, $a); g[$x].push($n); let h = g; h[0].reverse(); this.grid = g + h; }",
            "{ let sum = $i; let add = |x| sum += x; for x in $a { add.call(x); } this.sum = sum; }",
            "this.bits = steps($i % 100); this.bits.dedup(); this.bits.insert($i, $n);",
            "{ let b = $a; b.retain(|x| x > $e); b.truncate($i); this.kept = [b.pop(), b.extract(0..$i)]; }",
            "if $b { debug([$n, this.stats]); }",
            "this.stats[`k${$i % 3}`] = $n;",
            "try { this.log[$i % 9 / 8] += 1; } catch { this.field = 0; }",
            "this.board = $B; this.holes = this.board.holes;",
        ];
        self.fill(&templates, 1)
    }

    fn statement(&mut self, depth: usize) -> String {
        if self.has_effects && self.rng.below(4) == 0 {
            return self.effect();
        }
        let sort = [Sort::Int, Sort::Number, Sort::Number, Sort::Bool, Sort::Array, Sort::Board]
            [self.rng.below(6)];
        let letter = ["$i", "$n", "$b", "$a", "$B"][sort as usize];
        match (self.rng.below(if depth == 0 { 7 } else { 12 }), self.variable(sort, true)) {
            (0..=3, Some(name)) => name + self.change(sort, letter).as_str(),
            (0..=3, None) if let Some(sum) = self.variable(Sort::Number, true) => {
                format!("{sum} += {};", self.number(2))
            }
            (4, _) if self.loops > 0 => self.fill(&["if $b { break; }", "if $b { continue; }"], 1),
            (5, _) if self.is_reckless => {
                self.fill(&["if $b && $b { throw $i; }", "if $b && $b { return; }", "$i;"], 1)
            }
            (5, _) => self.fill(&["if $b && $b { return $n; }"], 1),
            (0..=6, _) => {
                let value = self.fill(&[letter], 2);
                format!("let {} = {value};", self.declare(sort, true))
            }
            (7, _) => format!("if {} {{\n{}}}", self.bool(1), self.block(depth - 1, false)),
            (8, _) => {
                let (yes, no) = (self.block(depth - 1, false), self.block(depth - 1, false));
                format!("if {} {{\n{yes}}} else {{\n{no}}}", self.bool(1))
            }
            _ if self.loops < 2 => self.any_loop(depth - 1),
            _ => self.statement(0),
        }
    }

    fn change(&mut self, sort: Sort, letter: &str) -> String {
        let assignment = format!(" = {letter};");
        let changes: &[&str] = match sort {
            Sort::Int => &[&assignment, " += $i;", " -= $i;", " *= $i;", " |= $i;", " /= $d;"],
            Sort::Number => &[&assignment, " += $n;", " += $n;", " -= $n;", " *= $n;", " **= 2;"],
            Sort::Array if self.uses_runtime => {
                &[&assignment, ".push($n);", "[$x] += $n;", "[$x] = $i;", ".pad($i & 7, $n);"]
            }
            Sort::Array => &[&assignment, "[1] += $n;", ".push($i);"],
            Sort::Board if self.uses_runtime => &[
                &assignment,
                ".set(board.height - 1, $i & 3, $b);",
                ".add_piece(piece, new_position($i, $i));",
            ],
            _ => &[&assignment],
        };
        self.fill(changes, 2)
    }

    fn any_loop(&mut self, depth: usize) -> String {
        let scope = self.variables.len();
        let (head, tail) = match self.rng.below(8) {
            0..=2 => {
                let range = self.fill(
                    &[
                        "0..3",
                        "0..40",
                        "1..board.width",
                        "0..=($i & 3)",
                        "($i & 3)..5",
                        "range(7, $i & 3, -2)",
                    ],
                    1,
                );
                (format!("for {} in {range} {{", self.declare(Sort::Int, false)), "}".into())
            }
            3 => {
                let (array, item) = (self.array(1), self.declare(Sort::Number, true));
                (
                    format!("for ({item}, {}) in {array} {{", self.declare(Sort::Int, false)),
                    "}".into(),
                )
            }
            4 if self.uses_runtime && self.loops == 0 => {
                let (board, c) = (self.board(1), self.declare(Sort::Candidate, false));
                let after = self.declare(Sort::Board, false);
                let head = format!(
                    "if next_piece != () {{ for {c} in {board}.candidates(next_piece) {{ let {after} = {c}.after;"
                );
                (head, "} }".into())
            }
            form => {
                let (limit, n) = (self.fill(&["($i & 7)", "4"], 1), self.declare(Sort::Int, false));
                let stop = format!("{n} += 1; if {n} > 9 {{ break; }}");
                match form % 3 {
                    0 => {
                        (format!("{{ let {n} = 0; while {n} < {limit} {{ {n} += 1;"), "} }".into())
                    }
                    1 => (format!("{{ let {n} = 0; loop {{ {stop}"), "} }".into()),
                    _ => (
                        format!("{{ let {n} = 0; do {{ {stop}"),
                        format!("}} until {n} > {limit}; }}"),
                    ),
                }
            }
        };
        self.loops += 1;
        let body = self.block(depth, false);
        self.loops -= 1;
        self.variables.truncate(scope);
        format!("{head}\n{body}{tail}")
    }
}
