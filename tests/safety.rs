//! With default settings nothing of the organiser's leaks, and no entry is blamed for the machine.

#![cfg(target_os = "linux")]

use std::process::Command;

use rustix::process::Signal;

use crate::store::tools::{SHORT, column, finish, send, wait_until};
use crate::support::{ARENA, Ran, TestDir, assert_has, checkout};

const ONE_PIECE: &str = "--games 1 --max-pieces 1 --time none";
/// Its only function of its own is `turns`.
const PLACER: &str = "void InitTetris(void) {} void TermTetris(void) {}
unsigned PlaceTetris(void) { return turns(); }";
const RUST_PLACER: &str = "#[unsafe(no_mangle)] extern \"C\" fn InitTetris() {}
#[unsafe(no_mangle)] extern \"C\" fn TermTetris() {}
#[unsafe(no_mangle)] extern \"C\" fn PlaceTetris() -> u32 { TURNS }";
const CRATE: &str = "[package]\nname = \"bot\"\nedition = \"2021\"\n";

/// The arena under a program of `fixtures/misbehaving`, which gets these arguments first.
fn wrapped(dir: &TestDir, wrapper: &str, first: &[String], arguments: &str) -> Command {
    let source = checkout(&format!("tests/fixtures/misbehaving/{wrapper}.c"));
    Ran::of(dir.program("cc").arg(source).args(["-o", wrapper])).ok();
    let mut command = dir.program(format!("./{wrapper}"));
    command.args(first).arg(ARENA).args(shlex::split(arguments).unwrap());
    command
}

#[test]
fn no_command_builds_a_folder_or_a_file_with_the_users_rights() {
    let dir = TestDir::new();
    let secret = dir.write("private/notes.txt", "swordfish").display().to_string();
    dir.write("absolute/bot.c", format!("#include \"{secret}\"\n{PLACER}"));
    dir.write("relative/bot.c", format!("#include \"../private/notes.txt\"\n{PLACER}"));
    dir.write("lone.c", format!("#include \"private/notes.txt\"\n{PLACER}"));
    dir.write("linked/bot.c", format!("#include \"a.h\"\n{PLACER}"));
    std::os::unix::fs::symlink(&secret, dir.path("linked/a.h")).unwrap();
    dir.write("lone.rs", format!("compile_error!(include_str!({secret:?}));"));
    dir.write("crate/Cargo.toml", CRATE);
    dir.write("crate/src/lib.rs", RUST_PLACER);
    dir.write(
        "crate/build.rs",
        format!("fn main() {{ panic!(\"{{:?}}\", std::fs::read_to_string({secret:?})) }}"),
    );
    dir.write("board.txt", "piece: T\n..........");
    let mut commands: Vec<_> = ["absolute", "relative", "lone.c", "linked", "lone.rs", "crate"]
        .map(|it| format!("run {it}"))
        .into();
    commands.extend(
        ["check", "tune", "compare lowest", "ask --board board.txt"]
            .map(|it| format!("{it} relative")),
    );
    for command in commands {
        let ran = dir.arena(&command).refused(&["--build-files", "--confine-build=false"]);
        assert!(!ran.stderr.contains("swordfish"), "{command}: {}", ran.stderr);
    }
    dir.arena("check relative --confine-build=false").refused(&["swordfish"]);
}

#[test]
fn an_authors_neighbouring_files_work_or_need_one_flag() {
    let dir = TestDir::new();
    dir.write("common/turns.h", "#define turns() 1");
    dir.write("common/beside.c", format!("#include \"turns.h\"\n{PLACER}"));
    dir.write("c/bot.c", format!("#include \"../common/turns.h\"\n{PLACER}"));
    dir.write("common/helper/Cargo.toml", CRATE.replace("bot", "helper"));
    dir.write("common/helper/src/lib.rs", "pub const TURNS: u32 = 1;");
    let library = format!("use helper::TURNS; {RUST_PLACER}");
    dir.write(
        "rust/Cargo.toml",
        format!("{CRATE}[dependencies]\nhelper.path = \"../common/helper\""),
    );
    dir.write("rust/src/lib.rs", &library);
    dir.games(&format!("common/beside.c {ONE_PIECE}"));
    for entry in ["c", "rust"] {
        dir.arena(&format!("run {entry}")).refused(&["outside the entry", "--build-files"]);
        dir.write("m.yaml", format!("contestants: [{{path: {entry}, build_files: common}}]"));
        let by_key = dir.games(&format!("m.yaml {ONE_PIECE}"));
        assert_eq!(dir.games(&format!("{entry} --build-files common {ONE_PIECE}")), by_key);
    }

    // A member of a workspace needs no flag, and an edit is built even if its date is older.
    dir.write(
        "Cargo.toml",
        "[workspace]\nmembers = [\"mem*\"]\npackage.edition = \"2021\"\n\
         dependencies.helper.path = \"common/helper\"",
    );
    dir.write("member/Cargo.toml", "[package]\nname = \"m\"\nedition.workspace = true\n[dependencies]\nhelper.workspace = true");
    dir.write("member/src/lib.rs", &library);
    let points = [0, 1].map(|turns| {
        let helper =
            dir.write("common/helper/src/lib.rs", format!("pub const TURNS: u32 = {turns};"));
        std::fs::File::open(helper).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        dir.games(&format!("member {ONE_PIECE} --pieces '####'")).remove(0)["points"].clone()
    });
    assert_ne!(points[0], points[1]);
}

#[test]
fn a_single_file_is_not_given_the_result_file_beside_it() {
    let dir = TestDir::new();
    dir.arena("seal cup --db cup.results").ok();
    dir.write("weights.txt", "1");
    dir.write(
        "bot.c",
        format!("#include <stdio.h>\n#define turns() (fopen(\"cup.results\", \"r\") || !fopen(\"weights.txt\", \"r\") ? 9 : 0)\n{PLACER}"),
    );
    assert_eq!(dir.games(&format!("bot.c {ONE_PIECE}"))[0]["end"], "piece_limit");
}

#[test]
fn without_guards_other_peoples_entries_are_refused_unless_the_organiser_opts_out() {
    let dir = TestDir::new();
    dir.write("entries/ann.rhai", "fn weights() { #{holes: -1} }");
    dir.write("entries/bo.rhai", "fn is_legal_position(board, piece, position) { true }");
    let run = |arguments: &str| Ran::of(&mut wrapped(&dir, "old_kernel", &[], arguments));
    run("run 'entries/a*' lowest --keep-going").refused(&["no Landlock", "--confine-build=false"]);
    assert!(!dir.path("arena.db").exists());
    run(&format!("run 'entries/a*' --confine-build=false {ONE_PIECE}")).ok();
    run("grade entries --games 0").refused(&["no Landlock", "--allow-unconfined"]);
    run("grade entries --games 0 --allow-unconfined").ok();
    run("grade entries/bo.rhai --games 0").ok();
}

#[test]
fn a_file_system_that_landlock_cannot_open_is_named_and_nobody_is_blamed() {
    let dir = TestDir::new();
    dir.write("bot.c", format!("#define turns() 0 /* {:?} */\n{PLACER}", dir.path("")));
    dir.write("bot.sh", "cat");
    // Each rule is accepted and has no effect, as on a Windows drive under WSL 2.
    let ignored = [libc::SYS_landlock_add_rule.to_string(), "0".into()];
    for entry in ["lowest", "bot.c", "--command 'sh bot.sh'"] {
        let ran = Ran::of(&mut wrapped(
            &dir,
            "failing_call",
            &ignored,
            &format!("run {entry} --keep-going"),
        ));
        assert_has(
            &ran.exits(1).stderr,
            &["WSL 2", "ARENA_CACHE and TMPDIR", "fault of the machine"],
        );
    }
}

#[test]
fn a_crate_builds_on_the_first_landlock() {
    let dir = TestDir::new();
    dir.write(
        "bot/Cargo.toml",
        format!("{CRATE}# {:?}\n[dependencies]\nhelper.path = \"helper\"", dir.path("")),
    );
    dir.write(
        "bot/build.rs",
        format!(
            "fn main() {{ assert!(std::fs::rename(\"build.rs\", {:?}).is_err()) }}",
            dir.path("moved")
        ),
    );
    dir.write("bot/helper/Cargo.toml", CRATE.replace("bot", "helper"));
    dir.write("bot/helper/src/lib.rs", "pub const TURNS: u32 = 1;");
    dir.write("bot/src/lib.rs", format!("use helper::TURNS; {RUST_PLACER}"));
    Ran::of(dir.command(&format!("run bot {ONE_PIECE}")).env("ARENA_LANDLOCK", "1")).ok();
    assert!(!dir.path("moved").exists());
}

#[test]
fn on_older_kernels_a_command_can_signal_its_own_processes_and_no_others() {
    let dir = TestDir::new();
    let mut bystander = dir.program("cat").stdin(std::process::Stdio::piped()).spawn().unwrap();
    dir.write(
        "bot.sh",
        format!(
            r#"sleep 600 & kill $! && ! wait $! && ! kill {} && ! kill -0 $PPID || exit 3
               mkdir $TMPDIR/a $TMPDIR/b && touch $TMPDIR/a/x; ln $TMPDIR/a/x $TMPDIR/b/x || exit 4
               read -r line; echo '{{"protocol":1,"level":"place"}}'; read -r line; echo '{{}}'
               read -r line; echo '{{"turns":0,"column":0}}'"#,
            bystander.id()
        ),
    );
    for version in ["1", "4", "6"] {
        let mut run = dir
            .command(&format!("run --command 'sh bot.sh' {ONE_PIECE} --fresh --json --startup 1m"));
        assert_eq!(
            Ran::of(run.env("ARENA_LANDLOCK", version)).ok().json()["games"][0]["end"],
            "piece_limit"
        );
    }
    assert!(bystander.try_wait().unwrap().is_none());
    bystander.wait().unwrap();
}

#[test]
fn a_contestant_that_fills_its_scratch_folder_crashes_and_the_round_goes_on() {
    let dir = TestDir::new();
    let hog = std::fs::read_to_string(dir.copy("tests/fixtures/safety/as-sent/hog.c")).unwrap();
    dir.copy("tests/fixtures/safety/as-sent/honest.c");
    dir.write("hidden.c", hog.replace("fclose(file);", "remove(name);"));
    dir.write("many.c", hog.replace("i < 64", "i < 9999").replace("k < 32", "k < 0"));
    dir.write(
        "hog.sh",
        "read -r a; echo '{\"protocol\":1,\"level\":\"place\"}'; read -r a
        for n in 1 2 3; do head -c 30M /dev/zero > $TMPDIR/$n; done",
    );
    let games =
        dir.games(&format!("hog.c hidden.c many.c honest.c --command 'sh hog.sh' {ONE_PIECE}"));
    assert_eq!(column(&games, "end"), ["crashed", "crashed", "crashed", "piece_limit", "crashed"]);
    for game in games.iter().filter(|game| game["end"] == "crashed") {
        assert_has(game["detail"].as_str().unwrap(), &["limit of 64 MiB or 4096 files"]);
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn a_disk_without_the_promised_room_is_the_machines_fault() {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/safety/as-sent/honest.c");
    let line = "mkdir small; mount -t tmpfs -o size=20m tmpfs small; TMPDIR=$PWD/small exec \"$@\"";
    let mut run = dir.program("unshare");
    run.args(["-Urm", "sh", "-ec", line, "-", ARENA, "run", "honest.c", "--keep-going"]);
    assert_has(
        &Ran::of(run.args(ONE_PIECE.split(' '))).exits(1).stderr,
        &["64 MiB free", "fault of the machine"],
    );
    assert_eq!(dir.stored("arena.db"), 0);
}

#[test]
fn a_native_crash_names_its_function_and_line() {
    let dir = TestDir::new();
    let deeds = [
        ("*(volatile int *)8 = 1", "SIGSEGV"),
        ("abort()", "SIGABRT"),
        ("volatile int zero = 0, big = 7; zero = big / zero", "SIGFPE"),
    ];
    for (deed, signal) in deeds.into_iter().take(if cfg!(target_arch = "x86_64") { 3 } else { 2 }) {
        dir.write(
            "bot/src/choose.c",
            format!("#include <stdlib.h>\nint turns(void) {{\n  {deed};\n  return 0;\n}}"),
        );
        dir.write("bot/bot.c", format!("int turns(void);\n{PLACER}"));
        let game = dir.games(&format!("bot {ONE_PIECE}")).remove(0);
        assert_has(game["detail"].as_str().unwrap(), &[signal, "in turns at src/choose.c:3"]);
    }
}

#[test]
fn a_computed_name_may_search_the_table_that_its_function_reads() {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/safety/as-sent/lookup.rhai");
    assert_eq!(dir.games(&format!("lookup.rhai {ONE_PIECE}"))[0]["end"], "piece_limit");
}

#[test]
fn errors_and_output_show_paths_within_the_entry() {
    let dir = TestDir::new();
    dir.write("bot.sh", r#"read -r a; echo '{"protocol":1,"level":"place"}'; read -r a; echo "$PWD/lib/a.py in $PWD" >&2; echo "$PWD/b""#);
    dir.games(&format!("--command 'sh bot.sh' {ONE_PIECE}"));
    let game = dir.listed("games").remove(0);
    assert_eq!(game["output"], "lib/a.py in .\n");
    assert!(!game["detail"].to_string().contains("cache"), "{game}");
}

#[test]
fn a_killed_runs_games_are_folded_in_and_a_copy_without_them_is_not_complete() {
    let dir = TestDir::new();
    let run = format!("run lowest {SHORT} --name cup -j 1 --games");
    dir.arena(&format!("{run} 2")).ok();
    let child = dir.start(&format!("{run} 100000"));
    wait_until("games are stored", || dir.stored("arena.db") >= 9);
    send(&child, Signal::KILL);
    finish(child);
    dir.write("early.db", dir.bytes("arena.db"));
    let notes = |db: &str| {
        dir.arena(&format!("leaderboard --json --db {db}")).ok().json()["notes"].to_string()
    };
    assert_has(&notes("early.db"), &["incomplete_copy"]);
    assert_has(&dir.arena("verify --db early.db").exits(1).stderr, &["without its `-wal` file"]);
    dir.arena("close cup --db early.db").refused(&["-wal", "--incomplete"]);
    dir.arena("export cup --db early.db --out public.db").refused(&["-wal"]);
    dir.arena(&format!("{run} 3 --db early.db")).ok();
    dir.arena("verify --db early.db").ok();

    let stored = dir.listed("games").len();
    assert!(stored >= 9 && !dir.path("arena.db-wal").exists());
    dir.write("late.db", dir.bytes("arena.db"));
    assert_eq!(dir.listed("games --db late.db").len(), stored);
    assert!(!notes("late.db").contains("incomplete_copy"));
}

#[test]
fn the_cache_keeps_to_its_limit_and_a_killed_builds_folder_is_removed() {
    let dir = TestDir::new();
    let arena = |arguments: &str| {
        let mut command = dir.command(arguments);
        command.env("ARENA_CACHE", dir.path("cache")).env("ARENA_CACHE_LIMIT", "1MiB");
        command
    };
    dir.write("slow/Cargo.toml", CRATE);
    dir.write("slow/src/lib.rs", RUST_PLACER);
    dir.write("slow/build.rs", "fn main() { loop { std::thread::park() } }");
    let mut building = arena("run slow").stderr(std::process::Stdio::null()).spawn().unwrap();
    wait_until("it builds", || dir.path("cache/crates").exists());
    Ran::of(&mut arena(&format!("run lowest {ONE_PIECE}"))).ok();
    assert_eq!(dir.names("cache/workshops").len(), 1, "a build that still runs keeps its folder");
    building.kill().unwrap();
    building.wait().unwrap();
    for edit in 0..8 {
        dir.write(
            "bot.rhai",
            format!("fn weights() {{ #{{holes: {edit}}} }} // {}", "x".repeat(400_000)),
        );
        Ran::of(&mut arena(&format!("run bot.rhai {ONE_PIECE}"))).ok();
    }
    assert_eq!((dir.names("cache/workshops").len(), dir.names("cache/programs").len()), (0, 3));
}
