//! Places under overhangs, which a contestant in each language can ask for.

use crate::support::{TestDir, assert_has};

/// Each of these plays the first of the deepest slides, or else of the deepest drops.
const DEEPEST: [(&str, &str); 5] = [
    (
        "script.rhai",
        "fn worth(c) { c.landing.row + if c.slides { 99 } else { 0 } }
        fn place(game) { game.reachable.reduce(|best, c| if worth(c) > worth(best) { c } else { best }, game.candidates[0]) }",
    ),
    (
        "python.py",
        "import tetris_arena\nneeds_reachable = True\ndef place(view):\n    return view.choose(lambda c: c.landing.row + 99 * c.slides, view.reachable)\ntetris_arena.play()\n",
    ),
    (
        "Java.java",
        "import arena.*; public class Java implements PlacePlayer { public boolean needsReachable() { return true; }
        public Placement place(View view) { return view.choose(c -> c.landing().row() + (c.slides() ? 99 : 0), view.reachable()); } }",
    ),
    (
        "c.c",
        "#include \"tetris.h\"\nstatic const TetrisHost *host; void ConnectTetris(const TetrisHost *h) { host = h; }
        void InitTetris(short w, short h, short n, const Piece p[], long t) {} void TermTetris(void) {}
        Placement PlaceTetris(const Board board, short piece, short next, long points, long time) {
          int drops = host->measure(host, board, piece, 0)->count;
          const TetrisBatch *all = host->reachable(host, board, piece); int best = all->count > drops ? drops : 0;
          for (int i = best; i < all->count; i++) if (all->landingRow[i] > all->landingRow[best]) best = i;
          if (all->count) host->land(host, all->landingRow[best]);
          return all->placements[best]; }",
    ),
    (
        "rust.rs",
        "use tetris_sdk::*; #[derive(Default)] struct Bot;
        impl ReachPlayer for Bot { fn choose(&mut self, view: &View) -> Candidate {
          view.reachable().into_iter().min_by_key(|it| (!it.slides, -it.landing.row)).unwrap() } }
        export!(reach: Bot);",
    ),
];

#[test]
fn every_language_slides_alike() {
    let dir = TestDir::new();
    DEEPEST.iter().for_each(|(name, code)| _ = dir.write(name, code));
    dir.write("straight.rhai", DEEPEST[0].1.replace("reachable", "candidates"));
    let names = DEEPEST.map(|it| it.0).join(" ");
    for rules in ["challenge", "research"] {
        let games = dir.games(&format!(
            "straight.rhai {names} --rules {rules} --games 1 --time none --max-pieces 25"
        ));
        let results: Vec<_> = games
            .iter()
            .map(|game| ["points", "ticks", "rows", "end"].map(|key| &game[key]))
            .collect();
        assert_eq!(results[1][3], "piece_limit", "{games:#?}");
        assert!(results[2..].iter().all(|result| *result == results[1]), "{games:#?}");
        assert_eq!(results[0] == results[1], rules == "research", "{games:#?}");
    }
}

#[test]
fn a_landing_row_that_cannot_be_reached_is_illegal() {
    let dir = TestDir::new();
    for (rules, row) in
        [("challenge", "5"), ("challenge", "-9"), ("challenge", "1 << 40"), ("research", "5")]
    {
        dir.write(
            "bot.rhai",
            format!("fn place(game) {{ #{{ turns: 0, column: 0, landing_row: {row} }} }}"),
        );
        let game = dir.games(&format!("bot.rhai --games 1 --rules {rules}")).remove(0);
        assert_eq!(game["end"], "illegal_placement");
        assert_has(game["detail"].as_str().unwrap(), &["cannot lock there"]);
    }
}
