//! `arena feedback`.

use std::collections::HashSet;
use std::fs::{DirBuilder, Permissions};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use tetris_common::text::counted;
use tetris_common::{bad_input, file};
use tetris_engine::feedback::{self, Feedback};
use tetris_engine::store::Store;

use crate::console::interrupt;
use crate::flags::{DbFlag, WorkerFlags};
use crate::note;

/// File systems allow 255 bytes, and a character has up to four.
const MAX_NAME_CHARACTERS: usize = 55;

/// Write a private file for each entrant of a match
///
/// It has the build's errors, the result of `arena check`, and errors from games on public seeds.
/// It is safe to send while the match is sealed.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena feedback spring --out feedback")]
#[command(mut_arg("in_process", |flag| flag.hide(true)))]
pub struct Args {
    /// The match's name
    #[arg(value_name = "MATCH")]
    name: String,

    /// The folder for the files
    #[arg(short, long, value_name = "FOLDER", conflicts_with = "in_process")]
    out: PathBuf,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    workers: WorkerFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (store, mut taken) = (Store::open_existing(&args.db.path)?, HashSet::new());
    interrupt::install()?;
    feedback::for_match(
        &store,
        &args.name,
        &args.workers.scheduler(),
        |Feedback { name, text }| {
            let made = DirBuilder::new().recursive(true).mode(0o700).create(&args.out);
            made.map_err(|error| {
                bad_input!("--out: cannot create {}: {error}", args.out.display())
            })?;
            let mend =
                |sign: char| if sign.is_alphanumeric() || " -".contains(sign) { sign } else { '_' };
            let stem: String = name.chars().map(mend).take(MAX_NAME_CHARACTERS).collect();
            let mut names = (1..).map(|count| {
                if count == 1 { format!("{stem}.txt") } else { format!("{stem}.{count}.txt") }
            });
            // Some file systems ignore letter case.
            let name = names
                .find(|name| taken.insert(name.to_lowercase()))
                .expect("the names never run out");
            file::write_with(&args.out.join(name), |file| {
                file.set_permissions(Permissions::from_mode(0o600))?;
                Ok(file.write_all(text.as_bytes())?)
            })
        },
    )?;
    note!("wrote {} to {}", counted(taken.len() as u64, "file"), args.out.display());
    Ok(ExitCode::SUCCESS)
}
