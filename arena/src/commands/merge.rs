//! `arena merge`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use tetris_common::text::{counted, grouped, printable};
use tetris_engine::schedule::cluster;
use tetris_engine::store::{Commitments, Merged, Store};

use crate::flags::DbFlag;
use crate::warn;

/// Join result files, such as those of `arena run --shard I/N`, into the one that --db names
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena merge shard-*.db --db cup.db")]
pub struct Args {
    /// The files to take in, which are left untouched
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    db: DbFlag,
}

/// For each match, and each contestant in it, the versions that the files have.
type Versions = BTreeMap<String, BTreeMap<String, BTreeSet<String>>>;

pub fn run(args: Args) -> Result<ExitCode> {
    // Every file is checked before anything is written. There may be too many to hold open.
    let mut matches = Versions::new();
    let (existing, mut commitments) = (Store::open_if_any(&args.db.path)?, Commitments::default());
    existing.map_or(Ok(()), |store| commitments.add(&store))?;
    for file in &args.files {
        let from = Store::open_existing(file)?;
        from.check_in_full()?;
        commitments.add(&from)?;
        if from.lacks_log() {
            warn!("{}", from.describe_lost_log());
        }
        for name in from.match_names()? {
            let contestants = from.stored_match(&name)?.contestants;
            let versions = matches.entry(name).or_default();
            for contestant in contestants {
                versions.entry(contestant.name).or_default().insert(contestant.version);
            }
        }
    }
    let (store, mut total) =
        (Store::open(&args.db.path, crate::console::host())?, Merged::default());
    for file in args.files.iter().filter(|file| !is_same_file(file, &args.db.path)) {
        let Merged { new, known } = store.merge(&Store::open_existing(file)?)?;
        total = Merged { new: total.new + new, known: total.known + known };
    }
    // The user may now delete the files that were taken in.
    store.flush()?;

    let mut out = std::io::stdout().lock();
    let (new, known) = (counted(total.new, "new game"), grouped(total.known));
    writeln!(out, "{}: {new}, and {known} that it had already", args.db.path.display())?;
    for (name, versions) in &matches {
        let (of, missing) = store.missing_from(name)?;
        let report = cluster::describe_missing(&of, &missing);
        let whole = || format!("complete, with {}", counted(missing.len() as u64, "game"));
        writeln!(out, "{}: {}", printable(name), report.clone().unwrap_or_else(whole))?;
        let mixed = versions.iter().filter(|(_, versions)| versions.len() > 1 && report.is_some());
        for (contestant, _) in mixed {
            warn!(
                "the files have different versions of `{}`, and only the last one run counts; \
                 build it once, and give every shard that build",
                printable(contestant)
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(a) == identity(b)
}
