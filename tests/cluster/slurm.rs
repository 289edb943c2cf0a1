//! `arena run --slurm`, on a real Slurm of one node that each test starts on loopback.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rustix::process::Signal;

use crate::store::run_examples;
use crate::store::tools::{column, finish, games_of, outcomes, send, wait_until};
use crate::support::{Ran, TestDir, assert_has};

/// Its daemons are stopped when it is dropped.
struct Slurm {
    home: TestDir,
    daemons: Vec<Child>,
}

impl Slurm {
    fn start() -> Self {
        let mut slurm = Self { home: TestDir::new(), daemons: Vec::new() };
        let home = slurm.home.path("").display().to_string();
        let permit = |path, mode| std::fs::set_permissions(path, PermissionsExt::from_mode(mode));
        permit(slurm.home.path(""), 0o755).unwrap();
        let mut key = [0; 64];
        getrandom::fill(&mut key).unwrap();
        permit(slurm.home.write("munge.key", key), 0o600).unwrap();
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [controller, node] = listeners.map(|listener| listener.local_addr().unwrap().port());
        let user = Ran::of(Command::new("id").arg("-un")).ok().stdout;
        let user = user.trim();
        let configuration = format!(
            "ClusterName=test
             SlurmctldHost=localhost
             SlurmctldPort={controller}
             SlurmdPort={node}
             CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
             # A requeued task waits for its old credential to expire.
             AuthInfo=socket={home}munge.socket,cred_expire=15
             SlurmUser={user}
             SlurmdUser={user}
             StateSaveLocation={home}state
             SlurmdSpoolDir={home}spool
             SlurmctldPidFile={home}slurmctld.pid
             SlurmdPidFile={home}slurmd.pid
             ProctrackType=proctrack/linuxproc
             TaskPlugin=task/none
             JobAcctGatherType=jobacct_gather/none
             SelectType=select/cons_tres
             SelectTypeParameters=CR_CPU
             SchedulerParameters=batch_sched_delay=0,sched_interval=1
             SlurmdParameters=config_overrides
             MailProg=/bin/true
             ReturnToService=2
             NodeName=node NodeAddr=127.0.0.1 NodeHostname=localhost CPUs=4
             PartitionName=short Nodes=node Default=YES State=UP\n"
        );
        slurm.home.write("slurm.conf", configuration);
        slurm.daemon(&format!(
            "munged --foreground --force --socket={home}munge.socket --key-file={home}munge.key \
             --pid-file={home}munge.pid --seed-file={home}munge.seed"
        ));
        wait_until("munged listens", || slurm.home.path("munge.socket").exists());
        slurm.daemon("slurmctld -D");
        slurm.daemon("slurmd -D -N node");
        wait_until("the node is idle", || slurm.ask("sinfo -h -o %t").stdout.trim() == "idle");
        slurm
    }

    fn configuration(&self) -> PathBuf {
        self.home.path("slurm.conf")
    }

    fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let mut command = self.home.program(&words[0]);
        let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap());
        command.args(&words[1..]).env("SLURM_CONF", self.configuration()).env("PATH", path);
        command
    }

    fn daemon(&mut self, line: &str) {
        let log = std::fs::File::create(self.home.path(&format!("{}.log", self.daemons.len())));
        let daemon = self.command(line).stdout(Stdio::null()).stderr(log.unwrap()).spawn();
        self.daemons.push(daemon.unwrap_or_else(|error| panic!("cannot run {line}: {error}")));
    }

    fn ask(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    fn is_idle(&self) -> bool {
        self.ask("squeue -h").stdout.is_empty()
    }

    /// Starts `arena run ARGUMENTS --json`.
    fn run(&self, dir: &TestDir, arguments: &str) -> Child {
        let mut run = dir.command(&format!("run {arguments} --json"));
        // A user's own filter must not hide the tasks from the arena.
        run.env("SLURM_CONF", self.configuration()).env("SQUEUE_PARTITION", "other");
        run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }
}

impl Drop for Slurm {
    fn drop(&mut self) {
        if self.daemons.len() == 3 {
            self.ask("scancel --me");
            for _ in (0..100).take_while(|_| !self.is_idle()) {
                std::thread::sleep(std::time::Duration::from_millis(100));
            }
        }
        for (index, mut daemon) in self.daemons.drain(..).enumerate().rev() {
            send(&daemon, Signal::TERM);
            let _ = daemon.wait();
            if std::thread::panicking() {
                eprintln!("{}", self.home.read(&format!("{index}.log")));
            }
        }
    }
}

/// Each of two shards takes about five seconds, nearly all of it asleep.
const SLOW: &str =
    "slow.so lowest --params nap_ms=100 --rules homework --max-pieces 4 --games 24 --slurm 2";

fn slow() -> TestDir {
    let dir = TestDir::new();
    dir.column_bot("slow.so", 0);
    dir
}

/// Waits until shard 2 has finished some games, and gives how many it has reported.
fn wait_for_games(dir: &TestDir) -> usize {
    let done = || {
        let arrays = std::fs::read_dir(dir.path("arena.db.slurm")).into_iter().flatten().flatten();
        let read =
            |array: std::fs::DirEntry| std::fs::read_to_string(array.path().join("shard-2.done"));
        arrays.filter_map(|array| read(array).ok()?.parse::<usize>().ok()).sum()
    };
    let mut seen: usize = 0;
    wait_until("a task has played some games", || {
        seen = done();
        seen >= 2
    });
    seen
}

/// Asserts that the match is whole, and that no game was played twice or cut short.
#[track_caller]
fn assert_whole(dir: &TestDir, ran: &Ran) {
    assert_eq!(column(&games_of(ran), "end"), ["piece_limit"; 48]);
    assert_eq!(dir.stored("arena.db"), 48);
    assert_eq!(dir.names("arena.db.slurm"), ["lock"]);
}

#[test]
#[ignore = "needs Slurm and munge"]
fn an_array_gives_the_games_of_a_single_run() {
    let (slurm, dir) = (Slurm::start(), super::cup());
    let arguments = r#"cup.yaml --seed random --slurm 3 -j 2 --db "it's 100%a \"odd\"/a.db""#;
    let ran = finish(slurm.run(&dir, &format!("{arguments} --sbatch '-J \"my cup\" -t 5'"))).ok();
    let asked = slurm.ask("squeue -h -r -t all -o '%j,%l,%c,%T'").ok().stdout;
    assert_eq!(asked, "my cup,5:00,2,COMPLETED\n".repeat(3));
    let games = games_of(&ran);
    let single = dir.games(&format!("cup.yaml --seed {}", games[0]["seed"]));
    assert_eq!(outcomes(&games), outcomes(&single));

    let again = finish(slurm.run(&dir, arguments)).ok();
    assert!(games_of(&again) == games && !again.stderr.contains("submitted"));
    let longer = finish(slurm.run(&dir, &format!("{arguments} --games 8"))).ok();
    assert_has(&longer.stderr, &["4 games to play", "shards 2 of 3"]);
    let versus = "lowest random dellacherie --rules versus --time-per-piece none --games 4";
    let spread = finish(slurm.run(&dir, &format!("{versus} --slurm 2"))).ok();
    assert_eq!(outcomes(&games_of(&spread)), outcomes(&TestDir::new().games(versus)));
    for flags in ["--slurm 2 --sbatch=--partition=nowhere", "--slurm 1001 --games 1001"] {
        finish(slurm.run(&dir, &format!("cup.yaml {flags}"))).refused(&["sbatch: error"]);
    }
    assert_eq!(dir.names("arena.db.slurm"), ["lock"]);
}

#[test]
#[ignore = "needs Slurm and munge"]
fn a_task_that_is_cancelled_or_killed_loses_no_finished_game() {
    let slurm = Slurm::start();
    for how in ["", "--full --signal=KILL"] {
        let dir = slow();
        let run = slurm.run(&dir, SLOW);
        let done = wait_for_games(&dir);
        let array = slurm.ask("squeue -h -o %F").ok().stdout;
        slurm.ask(&format!("scancel {how} {}_2", array.lines().next().unwrap())).ok();
        let ran = finish(run).exits(1);
        assert_has(&ran.stderr, &["shard 2 did not finish", "shard-2.log", "again"]);
        let kept = games_of(&ran).len();
        assert!((24 + done..48).contains(&kept), "{kept} games were kept");
        let again = finish(slurm.run(&dir, SLOW)).ok();
        assert_has(&again.stderr, &[&format!("and {kept} stored"), "shards 2 of 2"]);
        assert_whole(&dir, &again);
    }
}

#[test]
#[ignore = "needs Slurm and munge"]
fn a_task_that_is_requeued_goes_on_from_where_it_was() {
    let (slurm, dir) = (Slurm::start(), slow());
    let run = slurm.run(&dir, SLOW);
    wait_for_games(&dir);
    slurm.ask("scontrol requeue 1_2").ok();
    assert_whole(&dir, &finish(run).ok());
    assert_has(&slurm.ask("scontrol show job 1_2").stdout, &["Restarts=1"]);
}

#[test]
#[ignore = "needs Slurm and munge"]
fn a_task_that_times_out_loses_no_finished_game() {
    let (slurm, dir) = (Slurm::start(), slow());
    // Slurm looks at time limits every 30 seconds, so the task must last longer than that.
    let run = slurm.run(&dir, &SLOW.replace("--games 24", "--games 900"));
    let done = wait_for_games(&dir);
    slurm.ask("scontrol update JobId=1 TimeLimit=1").ok();
    let ran = finish(run).exits(1);
    assert_has(&ran.stderr, &["did not finish (TIMEOUT)"]);
    let games = games_of(&ran);
    assert!(games.len() > done && games.iter().all(|game| game["end"] == "piece_limit"));
}

#[test]
#[ignore = "needs Slurm and munge"]
fn ctrl_c_cancels_the_array_and_keeps_its_games() {
    let (slurm, dir) = (Slurm::start(), slow());
    let run = slurm.run(&dir, SLOW);
    let done = wait_for_games(&dir);
    send(&run, Signal::INT);
    let ran = finish(run).exits(1);
    assert_has(&ran.stderr, &["cancelled Slurm job 1"]);
    assert!((done..48).contains(&games_of(&ran).len()));
    wait_until("the queue is empty", || slurm.is_idle());
    assert_eq!(slurm.ask("squeue -h -r -t all -o %T").stdout, "CANCELLED\n".repeat(2));
    assert_whole(&dir, &finish(slurm.run(&dir, SLOW)).ok());
}

#[test]
#[ignore = "needs Slurm and munge"]
fn an_array_outlives_its_submitter_and_is_not_submitted_twice() {
    let (slurm, dir) = (Slurm::start(), slow());
    let run = slurm.run(&dir, SLOW);
    wait_for_games(&dir);
    finish(slurm.run(&dir, SLOW)).refused(&["another `arena run --slurm`"]);
    send(&run, Signal::KILL);
    finish(run);
    let again = finish(slurm.run(&dir, SLOW)).ok();
    assert!(!again.stderr.contains("submitted"), "{}", again.stderr);
    assert_whole(&dir, &again);
}

#[test]
#[ignore = "needs Slurm and munge"]
fn a_printed_script_can_be_submitted_by_hand() {
    let (slurm, dir) = (Slurm::start(), super::cup());
    let arguments = r#"cup.yaml --slurm 2 --db "it's #1 \"odd\"/a.db""#;
    let script = finish(slurm.run(&dir, &format!("{arguments} --print-script"))).ok().stdout;
    assert!(slurm.ask("squeue -h -t all").ok().stdout.is_empty());
    slurm.home.write("job.sh", script);
    slurm.ask("sbatch job.sh").ok();
    let ran = finish(slurm.run(&dir, arguments)).ok();
    assert!(games_of(&ran).len() == 28 && !ran.stderr.contains("submitted"), "{}", ran.stderr);
}

#[test]
#[ignore = "needs Slurm and munge"]
fn the_manuals_examples_of_slurm_run() {
    let slurm = Slurm::start();
    let set = [("SLURM_CONF", &*slurm.configuration())];
    run_examples(
        &super::manuals_desk(),
        "docs/cluster.md",
        |block| block.contains("--slurm"),
        &set,
    );
}

#[test]
#[ignore = "needs Slurm"]
fn a_job_that_was_accepted_as_sbatch_timed_out_is_found_and_its_wait_is_explained() {
    let (slurm, dir) = (Slurm::start(), TestDir::new());
    let real = which::which("sbatch").unwrap();
    let sbatch = dir.write(
        "bin/sbatch",
        format!(
            "#!/bin/sh\n{real:?} \"$@\" >/dev/null\n\
             echo 'sbatch: error: Socket timed out on send/recv operation' >&2\nexit 1\n"
        ),
    );
    std::fs::set_permissions(sbatch, PermissionsExt::from_mode(0o755)).unwrap();
    let mut run =
        dir.command("run lowest --games 2 --time none --slurm 1 --sbatch=--begin=now+6 --json");
    let path = format!("{}:{}", dir.path("bin").display(), std::env::var("PATH").unwrap());
    let ran = Ran::of(run.env("SLURM_CONF", slurm.configuration()).env("PATH", path)).ok();
    assert_has(&ran.stderr, &["Slurm has the job", "Slurm's reason is: BeginTime"]);
    assert_eq!(ran.json()["games"].as_array().unwrap().len(), 2);
}
