//! All that the arena says to Slurm: a batch script, `sbatch`, `squeue` and `scancel`.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tetris_common::bad_input;

use super::folder::Folder;
use crate::runner::Scheduler;

/// The states of squeue(1) that a task does not leave. One that is requeued has none of them.
const LAST_STATES: &[&str] = &[
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "REVOKED",
    "TIMEOUT",
];

const LOOKS_AFTER_TIMEOUT: u64 = 5;

/// What is asked of `sbatch`.
pub struct Request {
    pub folder: Folder,
    pub shards: u64,
    /// The shards that have games to play, as `--array` takes them.
    pub array: String,
    pub scheduler: Scheduler,
    /// The user's own options.
    pub options: Vec<String>,
}

impl Request {
    pub fn script(&self) -> Result<String> {
        // Slurm takes a backslash out of a log's path, and then fills in no pattern.
        let is_odd = |character: char| character.is_control() || character == '\\';
        let folder = self.folder.0.to_str().filter(|path| !path.contains(is_odd));
        let folder = folder.ok_or_else(|| {
            bad_input!("a batch script cannot name {:?}; give --db a plainer path", self.folder.0)
        })?;
        let options: Vec<_> = self.options.iter().map(|word| directive_word(word)).collect();
        let options = match options.is_empty() {
            true => String::new(),
            false => format!("#SBATCH {}\n", options.join(" ")),
        };
        let (Self { shards, array, .. }, jobs) = (self, self.scheduler.jobs());
        let in_process = if self.scheduler.in_process { " --in-process" } else { "" };
        // Slurm fills in patterns in the whole path, even the part that --chdir gives.
        let output =
            directive_word(&format!("--output={}/shard-%a.log", folder.replace('%', "%%")));
        let chdir = directive_word(&format!("--chdir={folder}"));
        let folder = shlex::try_quote(folder)?;
        Ok(format!(
            r#"#!/bin/sh
#SBATCH --job-name=arena
#SBATCH --array={array}
#SBATCH --ntasks=1
#SBATCH --cpus-per-task={jobs}
#SBATCH --requeue
#SBATCH {output}
#SBATCH --open-mode=append
{options}#SBATCH {chdir}

# Each task plays one shard into a file of its own. The same `arena run --slurm`, run again, waits
# for the tasks and merges their files.
cd {folder} || exit 1
export ARENA_CACHE="$PWD/cache"
exec ./arena run --slurm-task . --shard "$SLURM_ARRAY_TASK_ID/{shards}" \
    --jobs "${{SLURM_CPUS_PER_TASK:-1}}"{in_process}
"#
        ))
    }

    /// Submits the folder's script, and gives the array's id.
    pub fn submit(&self) -> Result<String> {
        let mut sbatch = Command::new("sbatch");
        // On the command line, options overrule the SBATCH_ variables, as directives do not.
        sbatch.arg("--parsable").arg(format!("--array={}", self.array)).args(&self.options);
        sbatch.arg("--chdir").arg(&self.folder.0).arg(self.folder.script());
        let output = sbatch.stdin(Stdio::null()).output().context("cannot run sbatch")?;
        let said = String::from_utf8_lossy(&output.stderr);
        let answer = String::from_utf8_lossy(&output.stdout);
        let answer = answer.lines().last().unwrap_or_default().trim();
        let (id, cluster) = answer.split_once(';').unwrap_or((answer, ""));
        if !output.status.success() || id.parse::<u64>().is_err() {
            if let Some(array) = self.find_accepted(&said) {
                self.scheduler
                    .host
                    .warn(&format!("sbatch failed, but Slurm has the job: {}", said.trim_end()));
                return Ok(array);
            }
            return Err(bad_input!(
                "sbatch did not queue the array of shards {}:\n{}\nGive it the options that your \
                 cluster needs with --sbatch. An array's last index must be below MaxArraySize, \
                 which is 1001 by default.",
                self.array,
                said.trim_end()
            ));
        }
        if !said.trim().is_empty() {
            self.scheduler.host.warn(said.trim_end());
        }
        fs::write(self.folder.cluster_file(), cluster)?;
        Ok(id.into())
    }

    /// A busy controller may accept a job and answer too late, or list it only after a while.
    fn find_accepted(&self, complaint: &str) -> Option<String> {
        let looks = if complaint.contains("timed out") { LOOKS_AFTER_TIMEOUT } else { 1 };
        (0..looks).take_while(|_| !self.scheduler.host.is_cancelled()).find_map(|look| {
            std::thread::sleep(Duration::from_secs(look));
            Some(tasks(&self.folder).ok()?.into_iter().next()?.array)
        })
    }
}

/// `sbatch` splits a directive at spaces outside quotes, and a backslash escapes what follows it.
fn directive_word(word: &str) -> String {
    let is_plain =
        |character: char| character.is_alphanumeric() || "-_=/.,:%+@".contains(character);
    match word.chars().all(is_plain) {
        true => word.into(),
        false => format!("\"{}\"", word.replace('\\', r"\\").replace('"', r#"\""#)),
    }
}

/// A task as `squeue` knows it.
pub struct Task {
    pub array: String,
    pub shard: Option<u64>,
    pub state: String,
    /// Why it is in that state, in Slurm's words.
    pub reason: String,
}

impl Task {
    pub fn has_ended(&self) -> bool {
        LAST_STATES.contains(&self.state.as_str())
    }

    /// Slurm's reason for not starting it, once Slurm has one.
    pub fn why_pending(&self) -> Option<&str> {
        (self.state == "PENDING" && self.reason != "None").then_some(&self.reason)
    }
}

/// The tasks that work in this folder, whoever submitted its script. Slurm forgets a task some
/// minutes after it ends.
pub fn tasks(folder: &Folder) -> Result<Vec<Task>> {
    let options =
        ["--me", "--all", "--array", "--states=all", "--noheader", "--format=%F|%K|%T|%r|%Z"];
    let task = |line: &str| match line.splitn(5, '|').collect::<Vec<_>>()[..] {
        [array, shard, state, reason, works_in] if folder.0.as_os_str() == works_in => Some(Task {
            array: array.into(),
            shard: shard.parse().ok(),
            state: state.into(),
            reason: reason.into(),
        }),
        _ => None,
    };
    Ok(ask("squeue", folder, &options)?.lines().filter_map(task).collect())
}

/// Cancels every task of the array with this id.
pub fn cancel(folder: &Folder, array: &str) -> Result<()> {
    ask("scancel", folder, &[array]).map(drop)
}

fn ask(program: &str, folder: &Folder, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new(program);
    // A user's own filters would hide tasks.
    let own = format!("{}_", program.to_uppercase());
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with(&own) {
            command.env_remove(name);
        }
    }
    let cluster = fs::read_to_string(folder.cluster_file()).unwrap_or_default();
    command.args((!cluster.is_empty()).then(|| format!("--clusters={cluster}"))).args(arguments);
    let output =
        command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {program}"))?;
    if !output.status.success() {
        bail!("{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim_end());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
