//! Python's packages, data files and environments.

use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde_json::json;

use super::{FLAT, UPRIGHT, pieces, run, stored_games};
use crate::support::{Ran, TestDir, checkout};

/// A contestant that runs `imports`, and then turns each bar as `turns` says.
fn bot(imports: &str, turns: &str) -> String {
    format!(
        "from tetris_arena import play\n{imports}\ndef place(view): return {turns}, 0\nplay()\n"
    )
}

/// Makes a virtual environment, and returns its `site-packages`.
fn venv(dir: &TestDir, name: &str, option: &str) -> PathBuf {
    Ran::of(dir.program("python3").args(["-m", "venv", "--without-pip", option, name])).ok();
    let version = std::fs::read_dir(dir.path(name).join("lib")).unwrap().next().unwrap();
    version.unwrap().path().join("site-packages")
}

#[test]
#[ignore = "needs python3"]
fn the_samples_play_as_they_were_sent() {
    let dir = TestDir::new();
    let samples = checkout("tests/fixtures/commands/as-sent");
    for sample in ["python-data", "python-data/bot.py", "pool.py", "raw.py"] {
        let game = &run(&dir, json!({"path": samples.join(sample)})).ok().json()["games"][0];
        assert_eq!(game["end"], "piece_limit", "{sample}: {game}");
    }
}

#[test]
#[ignore = "needs python3"]
fn data_is_part_of_the_version() {
    let dir = TestDir::new();
    let imports = "from pathlib import Path\nfile = Path(__file__).parent / 'data' / 'turns.txt'";
    dir.write("contest/entry/bot.py", bot(imports, "int(file.read_text())"));
    for path in ["entry", "entry/bot.py"] {
        for (turns, expected) in [("0", FLAT), ("1", UPRIGHT)] {
            dir.write("contest/entry/data/turns.txt", turns);
            assert_eq!(pieces(&dir, json!({"path": path})), expected, "{path}");
        }
    }
}

#[test]
#[ignore = "needs python3"]
fn a_lone_file_gets_no_manifest_result_or_rival_by_naming_it() {
    let dir = TestDir::new();
    for (name, content) in [("rival.py", ""), ("old.db", ""), (".env", ""), ("mine.txt", "")] {
        dir.write(&format!("contest/{name}"), content);
    }
    dir.write("outside.txt", "");
    let names = "['match.json', 'rival.py', 'old.db', '.env', '../outside.txt', 'mine.txt']";
    let imports =
        format!("import os\nassert list(filter(os.path.exists, {names})) == ['mine.txt']");
    dir.write("contest/bot.py", bot(&imports, "0"));
    assert_eq!(pieces(&dir, json!({"path": "bot.py"})), FLAT);
}

#[test]
#[ignore = "needs python3"]
fn a_package_plays_however_it_is_named() {
    let dir = TestDir::new();
    let package = "contest/entry/src/brain";
    dir.write(&format!("{package}/__init__.py"), "");
    dir.write(&format!("{package}/turns.txt"), "1");
    let settings = "import pkgutil\nTURNS = int(pkgutil.get_data('brain', 'turns.txt'))";
    dir.write(&format!("{package}/settings.py"), settings);
    let imports = "from . import settings\nimport brain.settings";
    dir.write(&format!("{package}/main.py"), bot(imports, "settings.TURNS"));
    for contestant in [
        json!({"path": "entry"}),
        json!({"path": "entry/src/brain/main.py"}),
        json!({"command": "PYTHONPATH=entry/src python3 -m brain.main"}),
        json!({"command": "PYTHONPATH=entry/src python3 -X utf8 -um brain.main"}),
    ] {
        assert_eq!(pieces(&dir, contestant.clone()), UPRIGHT, "{contestant}");
    }
}

#[test]
#[ignore = "needs python3"]
fn a_linked_source_has_the_helpers_beside_its_target() {
    let dir = TestDir::new();
    let target = dir.write("elsewhere/real.py", bot("import helper", "helper.TURNS"));
    dir.write("elsewhere/helper.py", "TURNS = 1");
    std::fs::create_dir(dir.path("contest")).unwrap();
    symlink(target, dir.path("contest/bot.py")).unwrap();
    assert_eq!(pieces(&dir, json!({"path": "bot.py"})), UPRIGHT);
    assert_eq!(pieces(&dir, json!({"command": "python3 bot.py"})), UPRIGHT);
}

#[test]
#[ignore = "needs python3 and its venv module"]
fn a_package_in_a_virtual_environment_is_part_of_the_version() {
    for option in ["--symlinks", "--copies"] {
        let dir = TestDir::new();
        let helper = venv(&dir, "contest/entry/.venv", option).join("helper.py");
        dir.write("contest/entry/bot.py", bot("import helper", "helper.TURNS"));
        for contestant in
            [json!({"path": "entry"}), json!({"command": "entry/.venv/bin/python entry/bot.py"})]
        {
            for (turns, expected) in [(0, FLAT), (1, UPRIGHT), (0, FLAT)] {
                std::fs::write(&helper, format!("TURNS = {turns}")).unwrap();
                assert_eq!(pieces(&dir, contestant.clone()), expected, "{option} {contestant}");
            }
        }
        assert_eq!(stored_games(&dir), 4, "the same content is the same version");
    }
}

#[test]
#[ignore = "needs python3 and its venv module"]
fn an_editable_installation_is_frozen() {
    let dir = TestDir::new();
    let site = venv(&dir, "env", "--symlinks");
    std::fs::write(site.join("project.pth"), dir.path("project").to_str().unwrap()).unwrap();
    dir.write("project/brain/__init__.py", "");
    for (turns, expected) in [("0", FLAT), ("1", UPRIGHT)] {
        dir.write("project/brain/__main__.py", bot("", turns));
        assert_eq!(pieces(&dir, json!({"command": "../env/bin/python -m brain"})), expected);
    }
}

#[test]
#[ignore = "needs python3"]
fn an_environment_from_another_machine_gives_its_packages() {
    let dir = TestDir::new();
    dir.write("contest/entry/venv/pyvenv.cfg", "home = C:\\Python312\r\n");
    dir.write("contest/entry/venv/Lib/site-packages/helper/__init__.py", "from other import TURNS");
    dir.write("contest/entry/venv/Lib/site-packages/other.py", "TURNS = 1");
    dir.write("contest/entry/bot.py", bot("import helper", "helper.TURNS"));
    assert_eq!(pieces(&dir, json!({"path": "entry"})), UPRIGHT);
}

#[test]
#[ignore = "needs python3"]
fn numerical_libraries_are_told_to_use_one_thread() {
    let dir = TestDir::new();
    let turns = "int(os.environ['OPENBLAS_NUM_THREADS']) * int(os.environ['OMP_NUM_THREADS'])";
    dir.write("contest/bot.py", bot("import os", turns));
    assert_eq!(pieces(&dir, json!({"path": "bot.py"})), UPRIGHT);
    assert_eq!(pieces(&dir, json!({"command": "OMP_NUM_THREADS=2 python3 bot.py"})), FLAT);
}

#[test]
#[ignore = "needs python3"]
fn workers_share_locks_whichever_way_they_start() {
    let dir = TestDir::new();
    let source = "import multiprocessing as mp\nfrom tetris_arena import play\n\
        def configure(key, method):\n    global turns\n\
        \x20   with mp.get_context(method).Pool(2) as pool: turns = sum(pool.map(abs, [0, -1]))\n\
        def place(view): return turns, 0\n\
        if __name__ == '__main__': play()\n";
    dir.write("contest/bot.py", source);
    for method in ["fork", "spawn"] {
        assert_eq!(pieces(&dir, json!({"path": "bot.py", "params": {"by": method}})), UPRIGHT);
        // A command that plays in /dev/shm gets no other, as where namespaces are forbidden.
        #[cfg(target_os = "linux")]
        {
            let scratch = tempfile::tempdir_in("/dev/shm").unwrap();
            let mut arena = dir.command("run contest/match.json --db other.db --json");
            let ran = Ran::of(arena.env("TMPDIR", scratch.path())).ok();
            assert_eq!(ran.json()["games"][0]["pieces"], UPRIGHT, "{method}");
            // A pool ends its workers with a signal, which Landlock 4 cannot keep within a command.
            let mut arena = dir.command("run contest/match.json --fresh --json");
            let ran = Ran::of(arena.env("ARENA_LANDLOCK", "4")).ok();
            assert_eq!(ran.json()["games"][0]["pieces"], UPRIGHT, "{method}");
        }
    }
}
