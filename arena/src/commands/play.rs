//! `arena play`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{Arg, ArgPredicate};
use tetris_common::bad_input;

use crate::flags::{DbFlag, MatchFlags};
use crate::tui::{self, Contender, Lineup, Play, Versus};

const OTHER_SOURCES: [&str; 5] = ["against", "builtin", "path", "command", "tbp"];

/// Play by hand in the terminal, or let a contestant take over
///
/// Left and right move the piece, up turns it, and space drops it. `a` switches between manual and
/// automatic mode, and `?` lists every key. With --against, you play versus against a contestant.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena play\n  \
                        arena play --bot dellacherie --pieces pentominoes --width 12\n  arena play --against champion")]
#[command(mut_args = adapt)]
pub struct Args {
    /// Who plays in automatic mode: a path, a builtin's name, NAME@prev or NAME@HASH. A homework
    /// solution's isLegalPosition and collapseRows are also used in manual mode
    #[arg(long, default_value = "lowest", conflicts_with_all = OTHER_SOURCES)]
    #[arg(default_value_ifs = OTHER_SOURCES.map(|flag| (flag, ArgPredicate::IsPresent, None)))]
    bot: Option<String>,

    /// Play versus against this contestant. The game goes in turns, so you have no clock
    #[arg(long, value_name = "BOT")]
    against: Option<String>,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    keys: MatchFlags,
}

fn adapt(flag: Arg) -> Arg {
    match flag.get_id().as_str() {
        "rules" => flag.default_value("homework").default_value_ifs(
            ["against", "tbp"].map(|it| (it, ArgPredicate::IsPresent, "versus")),
        ),
        "seed" => Lineup::adapt(flag).default_value("random").help("The game's seed, or `random`"),
        "builtin" | "path" => flag.hide(true),
        "command" => flag.help("In place of --bot: a program that speaks the arena's protocol"),
        "params" => flag.help("A param for the contestant. May be repeated"),
        _ => Lineup::adapt(flag),
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    tui::require_terminal("play", "let contestants play with `arena run`")?;
    let Lineup { contenders, is_seed_fixed } = Lineup::admit(
        args.against.as_ref().or(args.bot.as_ref()).cloned().as_slice(),
        &args.keys,
        &args.db.path,
    )?;
    let Ok([Contender { entry, job }]) = <[_; 1]>::try_from(contenders) else {
        return Err(bad_input!("one contestant can take over; `arena watch` shows several"));
    };
    let summary = match (job.scenario.is_versus, args.against) {
        (true, _) => Versus::live(vec![Contender { entry, job }], false).run()?.join("\n"),
        (false, None) => Play::new(job, entry.name, is_seed_fixed, args.db.path)?.run()?,
        (false, Some(_)) => return Err(bad_input!("--against plays versus; leave --rules out")),
    };
    writeln!(io::stdout(), "{summary}")?;
    Ok(ExitCode::SUCCESS)
}
