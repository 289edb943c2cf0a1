//! `arena seal`.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use tetris_common::bad_input;
use tetris_common::text::printable;
use tetris_engine::manifest;
use tetris_engine::model::spec::Seed;
use tetris_engine::store::Store;

use crate::flags::DbFlag;
use crate::note;

/// Draw a match's secret seed before it is run, and print the hash that commits to it
///
/// `arena run` does this by itself for `seed: sealed`. Use this command to publish the commitment
/// before entries arrive, or to give every shard the same seed. Asking again prints the same hash.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena seal spring-cup --db cup.db")]
pub struct Args {
    /// The match's name, or its manifest
    #[arg(value_name = "MATCH | MANIFEST")]
    name: String,

    #[command(flatten)]
    db: DbFlag,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let name = match_name(args.name)?;
    let store = Store::open(&args.db.path, crate::console::host())?;
    let secret = store.secret(&name)?;
    // Once the commitment has been shown, a power cut must not lose its seed.
    store.flush()?;
    writeln!(std::io::stdout(), "{}", secret.commitment())?;
    note!(
        "{} holds the secret seed of `{}`; only you can read it",
        args.db.path.display(),
        printable(&name)
    );
    Ok(ExitCode::SUCCESS)
}

fn match_name(argument: String) -> Result<String> {
    if !manifest::is_manifest(Path::new(&argument)) {
        return match argument.trim() {
            "" => Err(bad_input!("the match's name is empty")),
            name => Ok(name.into()),
        };
    }
    let manifest = manifest::load(std::slice::from_ref(&argument), &Default::default())?.manifest;
    if manifest.seed != Seed::Sealed {
        return Err(bad_input!("{} is not sealed; give it `seed: sealed`", printable(&argument)));
    }
    Ok(manifest.name)
}
