//! One job array's folder: all that its tasks read and write.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tetris_common::bad_input;

use crate::schedule::Plan;

const TICKET: &str = "plan.json";
const PREFIX: &str = "array-";

/// What the tasks are to play.
#[derive(Serialize, Deserialize)]
pub struct Ticket {
    pub plan: Plan,
    /// The lengths of runs of slots, by turns unwanted and wanted.
    runs: Vec<usize>,
}

impl Ticket {
    /// For each slot, whether it is to be played.
    pub fn wanted(&self) -> Vec<bool> {
        let runs = self.runs.iter().enumerate();
        runs.flat_map(|(at, &length)| std::iter::repeat_n(at % 2 == 1, length)).collect()
    }

    pub fn games(&self) -> u64 {
        self.runs.iter().skip(1).step_by(2).sum::<usize>() as u64
    }
}

/// Its path is absolute, and has no symbolic links.
pub struct Folder(pub PathBuf);

impl Folder {
    /// Makes a folder in `parent`, with its own copy of the arena and of each contestant, so that
    /// the nodes need neither the user's cache nor a compiler.
    pub fn create(parent: &Path, plan: &Plan, wanted: &[bool]) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(PREFIX).permissions(PermissionsExt::from_mode(0o700));
        let folder = Self(builder.tempdir_in(parent)?.keep());
        let mut plan = plan.clone();
        for version in &mut plan.versions {
            let program = &mut Arc::make_mut(version).program;
            if !program.folder.as_os_str().is_empty() {
                let copy = folder.cache().join("programs").join(&program.hash);
                if !copy.exists() {
                    fs::create_dir_all(&copy)?;
                    for name in &program.files {
                        share(&program.folder.join(name), &copy.join(name))?;
                    }
                    for link in tetris_entry::PACKAGE_LINKS {
                        let files =
                            walkdir::WalkDir::new(program.folder.join(link)).into_iter().flatten();
                        for file in files.filter(|file| file.file_type().is_file()) {
                            share(
                                file.path(),
                                &copy.join(file.path().strip_prefix(&program.folder)?),
                            )?;
                        }
                    }
                }
                program.folder = copy;
            }
        }
        share(&std::env::current_exe()?, &folder.0.join("arena"))?;
        let mut runs = if wanted.first() == Some(&true) { vec![0] } else { Vec::new() };
        runs.extend(wanted.chunk_by(PartialEq::eq).map(<[bool]>::len));
        let mut ticket =
            File::options().write(true).create_new(true).mode(0o600).open(folder.0.join(TICKET))?;
        ticket.write_all(&serde_json::to_vec(&Ticket { plan, runs })?)?;
        Ok(folder)
    }

    /// The folders that earlier runs left in `parent`.
    pub fn all_in(parent: &Path) -> Result<Vec<Self>> {
        Ok(entries(parent, |name| name.starts_with(PREFIX))?.into_iter().map(Self).collect())
    }

    pub fn ticket(&self) -> Result<Ticket> {
        let path = self.0.join(TICKET);
        let read = || anyhow::Ok(serde_json::from_reader(BufReader::new(File::open(&path)?))?);
        read().map_err(|error| bad_input!("cannot read {}: {error}", path.display()))
    }

    pub fn cache(&self) -> PathBuf {
        self.0.join("cache")
    }

    pub fn script(&self) -> PathBuf {
        self.0.join("job.sh")
    }

    /// Holds the name of the cluster, if `sbatch` gave one.
    pub fn cluster_file(&self) -> PathBuf {
        self.0.join("cluster")
    }

    pub fn log(&self, shard: u64) -> PathBuf {
        self.0.join(format!("shard-{shard}.log"))
    }

    /// A result file that no other attempt at any shard will write, not even one that Slurm has
    /// given up for dead.
    pub fn claim_result_file(&self, shard: u64) -> io::Result<PathBuf> {
        let mut attempt = 1;
        loop {
            let path = self.0.join(format!("shard-{shard}.{attempt}.db"));
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
                created => return created.map(|_| path),
            }
        }
    }

    /// The result files of every attempt at one shard, or at all.
    pub fn result_files(&self, shard: Option<u64>) -> Result<Vec<PathBuf>> {
        let start = shard.map_or("shard-".into(), |shard| format!("shard-{shard}."));
        entries(&self.0, |name| name.starts_with(&start) && name.ends_with(".db"))
    }

    /// Tells the submitter how far a shard is, since a result file has one user at a time.
    pub fn report_done(&self, shard: u64, games: usize) -> io::Result<()> {
        fs::write(self.0.join(format!("shard-{shard}.done")), games.to_string())
    }

    /// The games that all shards have reported. One that is being reported just now is left out.
    pub fn games_done(&self) -> u64 {
        let reports = entries(&self.0, |name| name.ends_with(".done")).unwrap_or_default();
        reports.iter().filter_map(|path| fs::read_to_string(path).ok()?.parse::<u64>().ok()).sum()
    }
}

fn entries(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?
    {
        let entry = entry?;
        if entry.file_name().to_str().is_some_and(&is_wanted) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

fn share(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::hard_link(from, to)
        .or_else(|_| fs::copy(from, to).map(drop))
        .with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}
