//! The machine's state never changes a mark.

use std::fs;
use std::process::Stdio;

use super::submissions::{edited, java};
use super::{marks, total};
use crate::support::{ARENA, Ran, TestDir, assert_has};

#[test]
#[ignore = "needs a JDK"]
fn names_outside_ascii_need_no_locale() {
    let dir = TestDir::new();
    dir.write("zoë/Tétris.java", edited(&java(), "class Solution", "class Tétris"));
    dir.write("hôme/tmp/.keep", "");
    let arena = |arguments: &str| {
        let mut command = dir.command(arguments);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        Ran::of(command.env("HOME", dir.path("hôme")).env("TMPDIR", dir.path("hôme/tmp")))
            .ok()
            .json()
    };
    let rows = arena("grade zoë --games 1 --json");
    assert_eq!(marks(&rows[0]), [20, 25, 30]);
    let games = arena("run zoë --rules homework --games 1 --startup 60s --json");
    assert_eq!(games["games"][0]["points"].as_f64().unwrap(), rows[0]["mean"].as_f64().unwrap());
}

#[test]
#[ignore = "needs a JDK"]
fn a_cache_that_is_deleted_or_emptied_costs_no_marks() {
    let dir = TestDir::new();
    (0..3).for_each(|index| {
        drop(dir.write(&format!("class/{index}.java"), format!("{}// {index}", java())))
    });
    let command = || {
        let mut command = dir.command("grade class --games 0 --json");
        command.env("ARENA_CACHE", dir.path("cache")).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    };
    let totals =
        |ran: Ran| ran.ok().json().as_array().unwrap().iter().map(total).collect::<Vec<_>>();
    let mut child = command().spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        let _ = fs::remove_dir_all(dir.path("cache"));
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert_eq!(totals(child.wait_with_output().unwrap().into()), [75; 3]);

    assert_eq!(totals(Ran::of(&mut command())), [75; 3]);
    let files = walkdir::WalkDir::new(dir.path("cache"))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let emptied = files.map(|file| {
        fs::remove_file(file.path()).and_then(|()| fs::write(file.path(), "")).unwrap()
    });
    assert!(emptied.count() > 3);
    assert_eq!(totals(Ran::of(&mut command())), [75; 3]);
}

#[test]
fn too_few_descriptors_give_an_error_and_never_a_lower_mark() {
    let dir = TestDir::new();
    dir.write("ann.rhai", super::submissions::short_script());
    let mut statuses = Vec::new();
    for limit in [5, 6, 7, 8, 9, 10, 12, 14, 64] {
        let script = format!("ulimit -n {limit}; exec \"$0\" grade ann.rhai --games 0 --json");
        let ran = Ran::of(dir.program("sh").args(["-c", &script, ARENA]));
        statuses.push(ran.status);
        match ran.status {
            Some(0) => assert_eq!(total(&ran.json()[0]), 20),
            _ => assert_has(&ran.exits(1).stderr, &["error"]),
        }
    }
    assert_eq!((statuses[0], statuses[8]), (Some(1), Some(0)));
}

#[test]
#[ignore = "needs a JDK"]
fn a_java_that_cannot_start_is_the_machines_failure() {
    let dir = TestDir::new();
    dir.write("ann.java", java());
    let java = dir.write("bin/java", "#!/bin/sh\nexit 1\n");
    fs::set_permissions(java, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", dir.path("bin").display(), std::env::var("PATH").unwrap());
    let ran = Ran::of(dir.command("grade ann.java").env("PATH", path));
    assert!(ran.status != Some(0) && ran.stdout.is_empty(), "{ran:?}");
    assert_has(&ran.stderr, &["java"]);
}
