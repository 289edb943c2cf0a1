//! Plays a match as a Slurm job array: submits it, follows it, and merges its files.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tetris_common::error::is_bad_input;
use tetris_common::{Host, Severity, bad_input};

use super::folder::Folder;
use super::shard::{Shard, list, ranges};
use super::slurm::{self, Request, Task};
use crate::model::spec::Match;
use crate::runner::Scheduler;
use crate::schedule::Plan;
use crate::store::Store;

/// Slurm's manual asks that `squeue` be called seldom, so the pauses grow from one to the other.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A job that is pending for longer than this is explained.
const PENDING_PATIENCE: Duration = Duration::from_secs(3);
/// How long cancelled tasks get to close their files.
const CANCEL_PATIENCE: Duration = Duration::from_secs(5);

/// How a match is played as a job array.
#[derive(Clone, Debug)]
pub struct SlurmOptions {
    pub shards: u64,
    /// The user's own options for `sbatch`.
    pub sbatch: Vec<String>,
    /// Whether to prepare the array without submitting it.
    pub only_script: bool,
    /// Where `FILE.slurm` lies, if not beside the result file.
    pub folder: Option<PathBuf>,
}

/// The job arrays of one result file, whose folders lie in `FILE.slurm`.
pub struct Cluster<'a> {
    store: &'a Store,
    home: PathBuf,
    host: &'a dyn Host,
    _lock: File,
}

impl<'a> Cluster<'a> {
    /// Takes in the games of arrays that earlier runs left, and waits for any that is still queued.
    pub fn open(store: &'a Store, options: &SlurmOptions, host: &'a dyn Host) -> Result<Self> {
        let mut file = store.path().canonicalize()?;
        if let Some(folder) = &options.folder {
            let real = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
            let real = real.map_err(|error| {
                bad_input!("--slurm-dir: cannot use {}: {error}", folder.display())
            })?;
            file = real.join(file.file_name().unwrap_or_default());
        }
        let mut home = file.into_os_string();
        home.push(".slurm");
        let home = PathBuf::from(home);
        // The folders in it hold the plan, with its seed, and every entry.
        let lock = fs::create_dir_all(&home)
            .and_then(|()| fs::set_permissions(&home, PermissionsExt::from_mode(0o700)))
            .and_then(|()| File::create(home.join("lock")))
            .with_context(|| format!("cannot write in {}", home.display()))?;
        // Where the file system has no locks, the user is on trust.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(bad_input!(
                "another `arena run --slurm` is using {}; wait for it, or name another file with --db",
                store.path().display()
            ));
        }
        let cluster = Self { store, home, host, _lock: lock };
        for folder in Folder::all_in(&cluster.home)? {
            let has_slurm = which::which("squeue").is_ok();
            let mut tasks = if has_slurm { slurm::tasks(&folder)? } else { Vec::new() };
            if let Some(task) = tasks.iter().find(|task| !task.has_ended()) {
                host.note(&format!(
                    "waiting for Slurm job {}, which an earlier run left",
                    task.array
                ));
                tasks = follow(&folder, None, store, host)?;
            }
            cluster.collect(&folder)?;
            if tasks.iter().all(Task::has_ended) {
                remove(&folder, host);
            }
        }
        Ok(cluster)
    }

    /// Makes the folder and the script of an array that plays the `wanted` slots.
    pub fn prepare(
        &self,
        plan: &Plan,
        wanted: &[bool],
        shards: u64,
        scheduler: &Scheduler,
        options: &[String],
    ) -> Result<Array<'_>> {
        let folder = Folder::create(&self.home, plan, wanted)
            .with_context(|| format!("cannot prepare the array in {}", self.home.display()))?;
        let array = list(&ranges(busy_shards(&plan.of, wanted, shards).into_iter()), ",");
        let request = Request {
            folder,
            shards,
            array,
            scheduler: scheduler.clone(),
            options: options.into(),
        };
        let script = request.script().inspect_err(|_| remove(&request.folder, self.host))?;
        fs::write(request.folder.script(), &script)?;
        Ok(Array { cluster: self, request, script })
    }

    fn collect(&self, folder: &Folder) -> Result<()> {
        for file in folder.result_files(None)? {
            let merged = Store::with_abandoned(&file, |from| {
                from.check_in_full()?;
                Ok(self.store.merge(from))
            });
            match merged {
                Ok(merged) => drop(merged.transpose()?),
                // Its node died while writing it. Its games count as missing, and are played again.
                Err(error) if is_bad_input(&error) => {
                    self.host.warn(&format!("left out: {error:#}"))
                }
                Err(error) => return Err(error),
            }
        }
        self.store.flush()
    }
}

/// A job array that is ready to submit.
pub struct Array<'a> {
    cluster: &'a Cluster<'a>,
    request: Request,
    pub script: String,
}

impl Array<'_> {
    /// Submits it, waits for it and merges its games. Says whether it played them all.
    pub fn play(self, fresh: bool) -> Result<bool> {
        let Request { folder, shards, array, .. } = &self.request;
        let host = self.cluster.host;
        let id = self.request.submit().inspect_err(|_| remove(folder, host))?;
        host.report(
            Severity::Status,
            &format!("submitted Slurm job {id}, with shards {array} of {shards}"),
        );
        let tasks = follow(folder, Some(&id), self.cluster.store, host)?;
        self.cluster.collect(folder)?;

        let ticket = folder.ticket()?;
        self.cluster.store.ensure_still_open(&ticket.plan.of.name)?;
        let mut left = self.cluster.store.missing(&ticket.plan.of, None)?;
        // Under --fresh, an older game may stand in for one that was not played.
        let is_whole = !left.contains(&true) && (!fresh || folder.games_done() >= ticket.games());
        if is_whole {
            remove(folder, host);
        } else if !host.is_cancelled() {
            left.iter_mut().zip(ticket.wanted()).for_each(|(left, wanted)| *left &= wanted);
            let mut unfinished = busy_shards(&ticket.plan.of, &left, *shards);
            let failed = tasks.iter().filter(|task| task.state != "COMPLETED");
            unfinished.extend(failed.filter_map(|task| task.shard));
            explain(folder, &tasks, &unfinished, host);
        }
        Ok(is_whole)
    }
}

/// The numbers of the shards that have any of the `wanted` slots.
fn busy_shards(of: &Match, wanted: &[bool], count: u64) -> BTreeSet<u64> {
    let mut numbers = BTreeSet::new();
    for index in (0..wanted.len()).filter(|&index| wanted[index]) {
        numbers.insert(Shard::of_slot(of, index, count).number);
    }
    numbers
}

/// Shows progress until every task has ended. Ctrl-C cancels them, and so does closing the match.
/// Gives their last known states.
fn follow(folder: &Folder, id: Option<&str>, store: &Store, host: &dyn Host) -> Result<Vec<Task>> {
    let ticket = folder.ticket()?;
    let (total, name) = (ticket.games(), &ticket.plan.of.name);
    let mut progress = host.progress(ticket.plan.of.games_in(total), "games");
    let (started, mut done, mut has_warned) = (Instant::now(), 0, false);
    let (mut asked, mut counted, mut reasons) = (started, started, BTreeSet::new());
    while !host.is_cancelled() && store.ensure_still_open(name).is_ok() {
        std::thread::sleep(Duration::from_millis(50));
        let pause = (started.elapsed() / 10).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        if counted.elapsed() >= (pause / 6).max(FIRST_PAUSE / 2) {
            (done, counted) = (folder.games_done().max(done), Instant::now());
            progress(ticket.plan.of.games_in(done));
        }
        if asked.elapsed() >= if done >= total { (pause / 6).max(FIRST_PAUSE) } else { pause } {
            match slurm::tasks(folder) {
                Ok(tasks) if tasks.iter().all(Task::has_ended) => return Ok(tasks),
                Ok(tasks) if started.elapsed() >= PENDING_PATIENCE => {
                    for (task, reason) in
                        tasks.iter().filter_map(|task| Some((task, task.why_pending()?)))
                    {
                        if reasons.insert(reason.to_owned()) {
                            host.note(&format!(
                                "Slurm job {} is pending; Slurm's reason is: {reason}",
                                task.array
                            ));
                        }
                    }
                }
                // Tasks go on while Slurm's controller restarts.
                Err(error) if !has_warned && !host.is_cancelled() => {
                    host.warn(&format!("{error:#}; still waiting"));
                    has_warned = true;
                }
                _ => {}
            }
            asked = Instant::now();
        }
    }
    drop(progress);
    cancel(folder, id, host)
}

fn cancel(folder: &Folder, id: Option<&str>, host: &dyn Host) -> Result<Vec<Task>> {
    let arrays: BTreeSet<String> = match id {
        Some(id) => [id.into()].into(),
        None => slurm::tasks(folder)?.into_iter().map(|task| task.array).collect(),
    };
    for array in arrays {
        slurm::cancel(folder, &array)
            .with_context(|| format!("Slurm job {array} may still run"))?;
        host.note(&format!("cancelled Slurm job {array}"));
    }
    let deadline = Instant::now() + CANCEL_PATIENCE;
    loop {
        std::thread::sleep(FIRST_PAUSE);
        let tasks = slurm::tasks(folder)?;
        if tasks.iter().all(Task::has_ended) || Instant::now() >= deadline {
            return Ok(tasks);
        }
    }
}

/// Says what became of the first few shards that did not finish.
fn explain(folder: &Folder, tasks: &[Task], unfinished: &BTreeSet<u64>, host: &dyn Host) {
    const MAX_EXPLAINED: usize = 5;
    const LOG_LINES: usize = 3;
    for &shard in unfinished.iter().take(MAX_EXPLAINED) {
        let task = tasks.iter().find(|task| task.shard == Some(shard));
        let state = task.map_or(String::new(), |task| format!(" ({})", task.state));
        let log = folder.log(shard);
        let story = match fs::read(&log) {
            Ok(bytes) => {
                let text = String::from_utf8_lossy(&bytes);
                let lines: Vec<_> = text.lines().collect();
                let last = lines[lines.len().saturating_sub(LOG_LINES)..].join("\n  ");
                format!("{} ends:\n  {last}", log.display())
            }
            Err(_) => {
                format!("it left no log; if it started, can its node see {}?", folder.0.display())
            }
        };
        host.warn(&format!("shard {shard} did not finish{state}; {story}"));
    }
    if unfinished.len() > MAX_EXPLAINED {
        host.warn(&format!("{} more shards did not finish", unfinished.len() - MAX_EXPLAINED));
    }
}

fn remove(folder: &Folder, host: &dyn Host) {
    if let Err(error) = fs::remove_dir_all(&folder.0) {
        host.warn(&format!("cannot remove {}: {error}", folder.0.display()));
    }
}
