//! `arena new`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use tetris_engine::manifest::values;
use tetris_player::RuleSet;

use crate::flags::contestant;
use crate::scaffold::{self, Language};

/// Write a working contestant to edit
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena new mine --lang rust && arena run mine dellacherie\n  \
                        arena new ada --lang java --homework")]
pub struct Args {
    /// The folder to make; its name is the contestant's
    name: String,

    /// The language; Rhai needs no compiler
    #[arg(long, value_name = "LANGUAGE", default_value = "rhai", ignore_case = true)]
    lang: Language,

    /// Write the homework's starter, in Java or Rhai, with its three functions left to do
    #[arg(long)]
    homework: bool,

    /// With `versus`, write a contestant that holds and spins. Any other plays every rule set
    #[arg(long, value_parser = values::rules, conflicts_with = "homework")]
    rules: Option<RuleSet>,
}

pub fn run(Args { name, lang, homework, rules }: Args) -> Result<ExitCode> {
    let rules = rules.unwrap_or_default();
    let files =
        if homework { scaffold::homework(lang)? } else { scaffold::contestant(lang, rules)? };
    let source = Path::new(&name).join(&files[0].name);
    scaffold::write(files, &name)?;

    let bot = contestant::as_argument(&name);
    let next = if homework {
        [format!("grade {bot}"), format!("watch {bot} --rules homework")]
    } else if rules == RuleSet::Versus {
        [
            format!("run {bot} dellacherie --rules versus"),
            format!("watch {bot} champion --rules versus"),
        ]
    } else {
        [format!("run {bot} dellacherie"), format!("check {bot}")]
    };
    writeln!(
        io::stdout(),
        "Edit {}, and try:\n  arena {}",
        source.display(),
        next.join("\n  arena ")
    )?;
    Ok(ExitCode::SUCCESS)
}
