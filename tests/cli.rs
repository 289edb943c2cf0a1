//! What all commands have in common.

use std::process::Stdio;

use crate::support::{Ran, TestDir, assert_has};

/// The commands that `arena --help` lists.
pub fn commands(dir: &TestDir) -> Vec<String> {
    let help = dir.arena("--help").ok().stdout;
    let list = help.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
    let names = list
        .lines()
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    names.filter(|&name| name != "help").map(String::from).collect()
}

#[test]
fn every_commands_help_has_an_example_of_it() {
    let dir = TestDir::new();
    let commands = commands(&dir);
    assert!(commands.len() >= 14, "{commands:?}");
    for command in commands {
        let help = dir.arena(&format!("{command} --help")).ok().stdout;
        assert_has(help.split_once("\nExample").expect(&help).1, &[&format!("arena {command}")]);
    }
}

#[test]
fn a_wrong_command_or_flag_is_bad_input() {
    let dir = TestDir::new();
    dir.arena("leaderbord").refused(&["leaderboard"]);
    dir.arena("run --jobs 0").refused(&["--jobs", "from 1"]);
    dir.arena("").refused(&["Usage"]);
}

#[test]
fn bash_completes_commands_and_flags() {
    let dir = TestDir::new();
    dir.write("arena.bash", dir.arena("completions bash").ok().stdout);
    for (line, completion) in [("arena lea", "leaderboard"), ("arena run --keep", "--keep-going")] {
        let script = format!(
            "source arena.bash; COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _arena arena \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD-1]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        assert_eq!(
            Ran::of(dir.program("bash").args(["-c", &script])).ok().stdout.trim(),
            completion
        );
    }
    for shell in ["zsh", "fish"] {
        assert_has(&dir.arena(&format!("completions {shell}")).ok().stdout, &["keep-going"]);
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let dir = TestDir::new();
    let run = "run lowest --games 1";
    for arguments in [
        run,
        "leaderboard --format csv",
        "games",
        "history lowest",
        "verify",
        "schema",
        "completions bash",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(dir.command(arguments).stdout(writer).stderr(Stdio::piped())).ok();
        assert!(
            !ran.stderr.contains("error") && !ran.stderr.contains("panic"),
            "{arguments}: {}",
            ran.stderr
        );
    }
}
