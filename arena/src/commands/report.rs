//! `arena report`.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use tetris_engine::bad_input;
use tetris_engine::common::text::grouped;
use tetris_engine::store::Store;

use super::flags::DbFlag;
use crate::report;

/// Write a stored match as one HTML file, with standings, plots and replays
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena report spring-cup --out spring-cup.html")]
pub struct Args {
    /// The match's name [default: the last match run]
    #[arg(value_name = "MATCH")]
    name: Option<String>,

    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    out: PathBuf,

    #[command(flatten)]
    db: DbFlag,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = Store::open_existing(&args.db.path)?;
    let shown = args.out.display();
    if holds_results(&args.out) {
        return Err(bad_input!(
            "{shown} holds results; give --out another file, such as report.html"
        ));
    }
    let html = report::html(&store, &store.results(args.name.as_deref())?)?;
    if args.out == Path::new("-") {
        std::io::stdout().write_all(html.as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    let folder = args.out.parent().map_or(Ok(()), std::fs::create_dir_all);
    let mut file = folder
        .and_then(|()| std::fs::File::create(&args.out))
        .map_err(|error| bad_input!("cannot write {shown}: {error}; give --out another file"))?;
    file.write_all(html.as_bytes()).with_context(|| format!("cannot write {shown}"))?;
    crate::note!("wrote {shown} ({} kB)", grouped(html.len().div_ceil(1000) as u64));
    Ok(ExitCode::SUCCESS)
}

/// Whether this is an SQLite file or its log, which a slip of `--out` for `--db` would destroy.
fn holds_results(path: &Path) -> bool {
    let mut start = [0; 16];
    let is_read = path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read && (start == *b"SQLite format 3\0" || start.starts_with(&[0x37, 0x7f, 0x06]))
}
