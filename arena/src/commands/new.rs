//! `arena new`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use crate::flags::contestant;
use anyhow::Result;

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
}

pub fn run(Args { name, lang, homework }: Args) -> Result<ExitCode> {
    let files = if homework { scaffold::homework(lang)? } else { scaffold::contestant(lang) };
    let source = Path::new(&name).join(&files[0].name);
    scaffold::write(files, &name)?;

    let bot = contestant::as_argument(&name);
    let next = if homework {
        [format!("grade {bot}"), format!("watch {bot} --rules homework")]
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
