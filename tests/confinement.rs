//! Each guard, tried on files, listeners and processes that the test itself has made.

#![cfg(target_os = "linux")]

use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::path::Path;

use crate::support::{ARENA, Ran, TestDir, assert_has, checkout};

/// A dir with the trespasser, as source for a library and as a program.
struct Trial(TestDir);

impl Trial {
    fn new() -> Self {
        let dir = TestDir::new();
        dir.copy("tests/fixtures/misbehaving/trespasser.c");
        Ran::of(dir.program("cc").args(["trespasser.c", "-pthread", "-o", "trespasser"])).ok();
        Self(dir)
    }

    fn allowed(ran: Ran) -> bool {
        assert!(
            ran.stderr.contains("<allowed") != ran.stderr.contains("<denied"),
            "{}",
            ran.stderr
        );
        ran.stderr.contains("<allowed")
    }

    fn run(&self, contestant: &str) -> Ran {
        Ran::of(self.0.command(&format!("run {contestant} --memory 100MiB")).env("SECRET", "1"))
    }

    fn library(&self, deed: &str, target: &str) -> Ran {
        self.run(&format!("trespasser.c --params target={target} --params deed={deed}"))
    }

    fn command(&self, deed: &str, target: &str) -> Ran {
        // In one word with the deed, the target is not taken for one of the command's files.
        self.run(&format!("--command \"sh -c './trespasser {deed} {target}'\" --files trespasser"))
    }

    /// Last comes the proof that the deed works where nothing forbids it.
    #[track_caller]
    fn assert_denied(&self, deed: &str, target: impl ToString) {
        let target = target.to_string();
        assert!(!Self::allowed(self.library(deed, &target)), "a library could {deed} {target}");
        assert!(!Self::allowed(self.command(deed, &target)), "a command could {deed} {target}");
        let free = Ran::of(self.0.program("./trespasser").args([deed, &target]).env("SECRET", "1"));
        assert!(Self::allowed(free), "{deed} {target} fails even unconfined");
    }
}

#[test]
fn the_store_the_manifest_and_other_entries_cannot_be_read() {
    let trial = Trial::new();
    trial.0.write("m.yaml", "contestants: [{path: rival.rhai}]");
    trial.0.write("rival.rhai", "fn weights() { #{holes: -1.0} }");
    trial.0.games("m.yaml --max-pieces 1 --games 1");
    for file in ["arena.db", "m.yaml", "rival.rhai"] {
        trial.assert_denied("read", trial.0.path(file).display());
    }
    trial.assert_denied("list", trial.0.path("").display());
    trial.assert_denied(
        "list",
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache/programs").display(),
    );
    trial.assert_denied("read", format!("/proc/{}/cmdline", std::process::id()));
    trial.assert_denied("environment", "SECRET");
}

#[test]
fn files_outside_the_scratch_folder_cannot_be_changed() {
    let trial = Trial::new();
    trial.assert_denied("create", trial.0.path("new").display());
    for deed in ["write", "truncate", "chmod", "remove"] {
        trial.assert_denied(deed, trial.0.write("victim", "text").display());
    }
}

#[test]
fn the_scratch_folder_is_new_each_time_and_then_removed() {
    let trial = Trial::new();
    std::fs::create_dir(trial.0.path("tmp")).unwrap();
    let library = "trespasser.c --params target=x --params deed=scratch";
    for contestant in [library, library, "--command './trespasser scratch x'"] {
        let mut run = trial.0.command(&format!("run {contestant}"));
        let ran = Ran::of(run.env("TMPDIR", trial.0.path("tmp")));
        assert_has(&ran.stderr, &["<allowed $TMPDIR/"]);
        assert_eq!(trial.0.names("tmp"), [""; 0]);
    }
}

#[test]
fn there_is_no_network() {
    let trial = Trial::new();
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let _unix = UnixListener::bind(trial.0.path("socket")).unwrap();
    trial.assert_denied("tcp", tcp.local_addr().unwrap().port());
    trial.assert_denied("udp", udp.local_addr().unwrap().port());
    trial.assert_denied("unix", trial.0.path("socket").display());
}

#[test]
fn other_processes_cannot_be_signalled_or_slowed() {
    let trial = Trial::new();
    let mut bystander = trial.0.program("sleep").arg("60").spawn().unwrap();
    trial.assert_denied("signal", bystander.id());
    trial.assert_denied("renice", bystander.id());
    trial.assert_denied("outlive", "x");
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

#[test]
fn memory_is_limited() {
    let trial = Trial::new();
    trial.assert_denied("memory", "x");
    let roomy = trial.0.arena("run trespasser.c --params deed=memory --memory 210MiB");
    assert!(Trial::allowed(roomy), "the limit is the contestant's own, on top of the runner's");
}

#[test]
fn a_library_gets_no_threads_or_children_and_a_command_only_so_many() {
    let trial = Trial::new();
    for deed in ["thread", "child"] {
        assert!(!Trial::allowed(trial.library(deed, "x")), "{deed}");
        assert!(Trial::allowed(trial.command(deed, "x")), "{deed}");
    }
    trial.0.write("crowd.sh", "for n in $(seq 140); do sleep 60 & done; wait");
    trial
        .0
        .arena("run --command 'sh crowd.sh' --startup 50s")
        .refused(&["more than 128 threads and processes"]);
}

#[test]
fn a_commands_processes_share_one_memory_limit() {
    let dir = TestDir::new();
    dir.write(
        "hogs.sh",
        "for n in 1 2 3 4; do dd if=/dev/zero bs=40M count=1 | sleep 60 & done; wait",
    );
    dir.arena("run --command 'sh hogs.sh' --memory 100MiB --startup 50s")
        .refused(&["limits.memory is 100 MiB"]);
}

#[test]
fn without_guards_the_arena_says_so_and_still_plays() {
    let dir = TestDir::new();
    Ran::of(
        dir.program("cc")
            .arg(checkout("tests/fixtures/misbehaving/old_kernel.c"))
            .args(["-o", "old"]),
    )
    .ok();
    let arguments = "run dellacherie --games 1 --max-pieces 9 --time none --json";
    let ran = Ran::of(dir.program("./old").arg(ARENA).args(arguments.split(' '))).ok();
    assert_has(&ran.stderr, &["no Landlock", "no seccomp"]);
    assert_eq!(ran.json()["games"][0]["pieces"], 9);
    assert!(!dir.arena(arguments).ok().stderr.contains("warning"));
}
