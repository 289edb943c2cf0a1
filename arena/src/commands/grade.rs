//! `arena grade`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use tetris_common::numbers::{count, duration};
use tetris_common::{file, machine};
use tetris_engine::model::spec::SEED_LIMIT;
use tetris_grader::output::autograder;
use tetris_grader::output::gradebook::Gradebook;
use tetris_grader::{Allowance, Games, Grader, Rubric, System, java_files};

use crate::console::Console;
use crate::output::Format;

/// Mark homework submissions in Java or Rhai, and play each in automatic mode
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  arena grade submissions.zip --feedback feedback --gradebook marks.csv\n  \
                        arena grade --print-rubric > rubric.yaml\n  \
                        arena grade --autograder autograder.zip --rubric rubric.yaml"
)]
pub struct Args {
    /// A Canvas, Moodle or Blackboard download; a .java or .rhai file; a student's folder or
    /// archive; or a folder of those
    #[arg(value_name = "PATH", required_unless_present_any = ["print_rubric", "autograder"])]
    paths: Vec<PathBuf>,

    /// Your course's Java classes, to use in place of the arena's: a file, a folder or an archive.
    /// May be repeated
    #[arg(long, value_name = "PATH")]
    framework: Vec<PathBuf>,

    /// A YAML file with the marks for each property
    #[arg(long, value_name = "FILE")]
    rubric: Option<PathBuf>,

    /// Print the rubric, to be saved and edited
    #[arg(long, conflicts_with_all = ["paths", "autograder"])]
    print_rubric: bool,

    /// Mark Blackboard attempts after this time as late, such as "2026-03-01 23:59"
    #[arg(long, value_name = "TIME", value_parser = due)]
    due: Option<u64>,

    /// Write one feedback file for each student into this folder
    #[arg(long, value_name = "FOLDER", requires = "paths")]
    feedback: Option<PathBuf>,

    /// The gradebook or grading worksheet that you downloaded, to fill in one column. For Canvas it
    /// may also be a new file
    #[arg(long, value_name = "FILE", requires = "paths")]
    gradebook: Option<PathBuf>,

    /// The assignment whose column takes the marks [default: the one with Tetris in its name]
    #[arg(long, value_name = "NAME")]
    assignment: Option<String>,

    /// Mark other people's submissions although this system cannot confine them
    #[arg(long)]
    allow_unconfined: bool,

    /// Write a Gradescope autograder that uses this framework, rubric and games
    #[arg(long, value_name = "ZIP", conflicts_with = "paths")]
    autograder: Option<PathBuf>,

    /// The Linux build of the arena to put in the autograder [default: this one]
    #[arg(long, value_name = "FILE", requires = "autograder")]
    arena_binary: Option<PathBuf>,

    /// Automatic games for each submission's mean; 0 plays none. No game flag changes a mark
    #[arg(long, value_name = "N", default_value = "5", value_parser = |text: &str| count(text, 0..=100_000))]
    games: u64,

    /// The first game's seed
    #[arg(long, default_value = "1", value_parser = |text: &str| count(text, 0..=SEED_LIMIT - 100_000))]
    seed: u64,

    /// End a game after this many pieces
    #[arg(long, value_name = "N", default_value = "500", value_parser = |text: &str| count(text, 1..=1 << 40))]
    max_pieces: u64,

    /// A submission's time for one game
    #[arg(long, default_value = "10s", value_parser = duration)]
    time: Duration,

    /// Submissions to mark at once [default: the physical cores]
    #[arg(short, long, value_name = "N", value_parser = |text: &str| count(text, 1..=1024))]
    jobs: Option<u64>,

    /// How to print the results
    #[arg(long, value_name = "FORMAT", default_value = "table", ignore_case = true)]
    format: Output,

    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Output {
    Table,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
    Canvas,
    Moodle,
    Blackboard,
    Gradescope,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let rubric = args.rubric.as_deref().map_or_else(|| Ok(Rubric::default()), Rubric::read)?;
    if args.print_rubric {
        io::stdout().write_all(rubric.to_yaml().as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    let games = Games {
        count: args.games,
        first_seed: args.seed,
        max_pieces: args.max_pieces,
        time: args.time,
    };
    let framework = java_files(&args.framework)?;
    let gradebook = Gradebook::open(args.gradebook.as_deref(), args.assignment.as_deref())?;
    let allowance = if args.format == Output::Gradescope {
        Allowance::gradescope()
    } else {
        Allowance::default()
    };
    let grader = Grader::new(rubric.clone(), framework.clone(), games, args.due, allowance)?;
    if let Some(path) = &args.autograder {
        let arena = args.arena_binary.map_or_else(std::env::current_exe, Ok)?;
        autograder::write(path, &arena, &rubric, &framework, games, &Console)?;
        crate::note!("wrote {}; upload it under Configure Autograder", path.display());
        return Ok(ExitCode::SUCCESS);
    }

    tetris_entry::cache::tidy()?;
    tetris_sandbox::warn_of_missing_guards(&Console);
    let class = match args.format {
        Output::Gradescope => grader.grade_one(&args.paths, &Console)?,
        _ => {
            let jobs = args.jobs.map_or_else(machine::cores, |jobs| jobs as usize);
            grader.grade(&args.paths, jobs, args.allow_unconfined, &Console)?
        }
    };
    // A closed standard output must not lose the files, nor a full disk the printed marks.
    let feedback = args.feedback.map_or(Ok(()), |folder| class.write_feedback(&folder));
    let system = match args.format {
        Output::Canvas => Some(System::Canvas),
        Output::Moodle => Some(System::Moodle),
        Output::Blackboard => Some(System::Blackboard),
        _ => None,
    };
    let filled = || class.gradebook(&gradebook, system);
    let written = args.gradebook.map_or(Ok(()), |path| file::write(&path, &filled()?));
    let print = |format| {
        crate::output::print_table(
            &class.table(format != Format::Table, format == Format::Json),
            format,
        )
    };
    let printed = match if args.json { Output::Json } else { args.format } {
        Output::Table => print(Format::Table)
            .and_then(|()| Ok(io::stdout().write_all(class.findings().as_bytes())?)),
        Output::Json => print(Format::Json),
        Output::Csv => print(Format::Csv),
        Output::Markdown => print(Format::Markdown),
        Output::Canvas | Output::Moodle | Output::Blackboard => {
            filled().and_then(|bytes| Ok(io::stdout().write_all(&bytes)?))
        }
        Output::Gradescope => crate::output::print_json(&class.gradescope()),
    };
    feedback.and(written).and(printed).map(|()| ExitCode::SUCCESS)
}

/// As YYYYMMDDHHMMSS. A day or a minute is due at its end.
fn due(typed: &str) -> Result<u64, String> {
    let typed = typed.trim();
    let whole = format!("{typed}{}", "0000-00-00 23:59:59".get(typed.len()..).unwrap_or_default());
    let digits = whole.replace(|sign: char| !sign.is_ascii_digit(), "");
    let is_time =
        typed.len() >= 10 && digits.len() == 14 && humantime::parse_rfc3339_weak(&whole).is_ok();
    digits
        .parse()
        .ok()
        .filter(|_| is_time)
        .ok_or_else(|| "expected a time such as 2026-03-01 or \"2026-03-01 23:59\"".into())
}
