//! Parses the command line, dispatches, and turns the result into an exit status.

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use tetris_common::{bad_input, error};
use tetris_engine::runner;
use tetris_sdk::Simd;

use crate::commands::*;
use crate::console;

/// An arena for Tetris AIs: plugins, scripts, a fair clock and a leaderboard
#[derive(Debug, Parser)]
#[command(name = "arena", version, max_term_width = 100)]
#[command(after_help = "Example:\n  arena new mine --lang rhai && arena run mine dellacherie")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one, for the life of the process")]
enum Command {
    Run(run::Args),
    Leaderboard(leaderboard::Args),
    Games(games::Args),
    History(history::Args),
    New(new::Args),
    Check(check::Args),
    Ask(ask::Args),
    Grade(grade::Args),
    Compare(compare::Args),
    Tune(tune::Args),
    Tbp(tbp::Args),
    Play(play::Args),
    Watch(watch::Args),
    Report(report::Args),
    Serve(serve::Args),
    Invite(invite::Args),
    Seal(seal::Args),
    Feedback(feedback::Args),
    Close(close::Args),
    Export(export::Args),
    Season(season::Args),
    Verify(verify::Args),
    Merge(merge::Args),
    Schema(schema::Args),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(arena completions bash)")]
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    // The arena starts itself in these roles once a game, so they skip the parser.
    let words: Vec<_> = std::env::args_os().collect();
    let result = match words.get(1).and_then(|role| role.to_str()) {
        Some(runner::ROLE) => runner::serve(),
        Some(tetris_sandbox::ROLE) => tetris_sandbox::serve(),
        Some(tetris_grader::ROLE) => return tetris_grader::serve(),
        _ => dispatch(Cli::parse_from(&words).command, &words[1..]),
    };
    result.unwrap_or_else(|error| {
        if crate::output::is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        console::message("error", &format!("{error:#}"));
        ExitCode::from(if error::is_bad_input(&error) { 2 } else { 1 })
    })
}

fn dispatch(command: Command, typed: &[std::ffi::OsString]) -> anyhow::Result<ExitCode> {
    Simd::cap().map_err(|error| bad_input!("{}: {error}", Simd::VARIABLE))?;
    match command {
        Command::Run(args) => run::run(args, typed),
        Command::Leaderboard(args) => leaderboard::run(args),
        Command::Games(args) => games::run(args),
        Command::History(args) => history::run(args),
        Command::New(args) => new::run(args),
        Command::Check(args) => check::run(args),
        Command::Ask(args) => ask::run(args),
        Command::Grade(args) => grade::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Tune(args) => tune::run(args),
        Command::Tbp(args) => tbp::run(args),
        Command::Play(args) => play::run(args),
        Command::Watch(args) => watch::run(args),
        Command::Report(args) => report::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Invite(args) => invite::run(args),
        Command::Seal(args) => seal::run(args),
        Command::Feedback(args) => feedback::run(args),
        Command::Close(args) => close::run(args),
        Command::Export(args) => export::run(args),
        Command::Season(args) => season::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Schema(args) => schema::run(args),
        Command::Completions { shell } => {
            // The generator panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "arena", &mut script);
            std::io::stdout().write_all(&script)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}
