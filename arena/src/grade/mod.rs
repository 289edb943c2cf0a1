//! The homework: its starters, automatic play by a student's own functions, and the grader.

mod automatic;
mod case;
mod conversation;
mod counterexample;
mod examinee;
mod java;
mod marking;
mod paper;
mod play;
mod report;
mod rubric;
mod shrink;
mod starter;
mod submission;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

pub use automatic::{Automatic, Logic};
pub use examinee::{ROLE, serve};
pub use java::{is_java_homework, java_program};
pub use play::Games;
pub use starter::{java_starter, rhai_starter};

use self::case::Method;
use self::examinee::Examinee;
use self::marking::Verdict;
use self::paper::Paper;
use self::submission::{Submission, has_extension};
use crate::build::{self, BuildOptions};
use crate::contestant::{Program, Version};
use crate::error::is_bad_input;
use crate::runner::Workers;

/// How many times the reference's mean solves the challenge problem. Luck does not give that much.
const CHALLENGE_RATIO: f64 = 1.5;

/// Every submission, marked.
pub struct Class {
    works: Vec<Work>,
    /// The mean score of the reference solution.
    reference: Option<f64>,
}

#[derive(Default)]
struct Work {
    student: String,
    is_java: bool,
    /// One a method; none if the submission does not load.
    verdicts: Vec<Verdict>,
    /// What plays its automatic games, if it is fit to.
    version: Option<Arc<Version>>,
    uses_next_piece: bool,
    mean: Option<f64>,
    notes: Vec<String>,
}

impl Class {
    pub fn grade(paths: &[PathBuf], games: Games, jobs: usize) -> Result<Self> {
        let submissions = submission::find(paths)?;
        crate::sandbox::warn_of_missing_guards();
        if submissions.len() > 1 {
            crate::note!("marking {} submissions", submissions.len());
        }
        let mut class = Self { works: mark_all(&submissions, jobs)?, reference: None };
        if games.count > 0 {
            class.play(games, Workers { jobs, in_process: false })?;
        }
        Ok(class)
    }

    fn play(&mut self, games: Games, workers: Workers) -> Result<()> {
        let lowest = tetris_bots::find("lowest").context("the reference is not built in")?;
        let mut versions = vec![Arc::new(Version::new(Program::builtin(lowest), Vec::new()))];
        versions.extend(self.works.iter().filter_map(|work| work.version.clone()));
        let played = games.play(&versions, workers)?;
        let reference = *self.reference.insert(played[0].mean);
        let players = self.works.iter_mut().filter(|work| work.version.is_some());
        for (work, played) in players.zip(&played[1..]) {
            work.mean = Some(played.mean);
            if let Some((seed, end, detail)) = &played.mishap {
                let detail =
                    detail.as_ref().map_or_else(|| ".".into(), |detail| format!(": {detail}"));
                work.notes.push(format!("Its game with the seed {seed} ended {end}{detail}"));
            }
            let solves_challenge =
                work.uses_next_piece && played.mean >= CHALLENGE_RATIO * reference;
            if solves_challenge
                && work.verdicts[Method::ComputeMoveQuality as usize].forgive_order()
            {
                work.notes.push(
                    "It solves the challenge problem, so its qualities are judged by its play."
                        .into(),
                );
            }
        }
        Ok(())
    }
}

/// In the order given.
fn mark_all(submissions: &[Submission], jobs: usize) -> Result<Vec<Work>> {
    let (paper, compiler) = (Paper::new(), java::Compiler::default());
    let (waiting, queue) = crossbeam_channel::unbounded();
    submissions.iter().enumerate().for_each(|one| _ = waiting.send(one));
    let mark_some = || -> Result<Vec<_>> {
        queue.try_iter().map(|(index, one)| Ok((index, mark(one, &paper, &compiler)?))).collect()
    };
    let mut works = Vec::new();
    std::thread::scope(|scope| {
        let markers: Vec<_> =
            (0..jobs.min(submissions.len())).map(|_| scope.spawn(mark_some)).collect();
        markers.into_iter().try_for_each(|marker| {
            works.extend(marker.join().map_err(|_| anyhow!("a marker panicked"))??);
            anyhow::Ok(())
        })
    })?;
    works.sort_by_key(|(index, _)| *index);
    Ok(works.into_iter().map(|(_, work)| work).collect())
}

fn mark(submission: &Submission, paper: &Paper, compiler: &java::Compiler) -> Result<Work> {
    let is_java = submission.main.as_ref().is_some_and(|main| has_extension(main, "java"));
    let mut work = Work { student: submission.student.clone(), is_java, ..Work::default() };
    let (program, mut examinee) = match load(submission, compiler)? {
        Ok(loaded) => loaded,
        Err(why) => return Ok(Work { notes: vec![format!("No marks: {why}")], ..work }),
    };
    for method in Method::ALL {
        work.verdicts.push(Verdict::of(method, paper, &mut examinee)?);
    }
    if examinee.has_hung() {
        work.notes.push("It hangs, so it played no automatic games.".into());
        return Ok(work);
    }
    work.uses_next_piece = !work.verdicts[Method::ComputeMoveQuality as usize].failures.is_empty()
        && marking::uses_next_piece(paper, &mut examinee)?;
    work.version = Some(Arc::new(Version::new(program, Vec::new())));
    Ok(work)
}

/// The inner error is the submission's fault.
fn load(
    submission: &Submission,
    compiler: &java::Compiler,
) -> Result<Result<(Program, Examinee), String>> {
    let Some(main) = &submission.main else {
        return Ok(Err("it is neither Java that implements TetrisLogic nor a .rhai file; unpack an archive first".into()));
    };
    let (program, words) = if has_extension(main, "java") {
        match java::build(&submission.path, main, compiler)? {
            Ok(built) => (built.program, built.examinee),
            Err(why) => return Ok(Err(why)),
        }
    } else {
        let program = match build::path(main, BuildOptions::default()) {
            Err(error) if is_bad_input(&error) => return Ok(Err(format!("{error:#}"))),
            built => built?,
        };
        let arena = std::env::current_exe()?.to_string_lossy().into_owned();
        let words = [arena, ROLE.into()].into_iter().chain(program.files.clone()).collect();
        (program, words)
    };
    Ok(Examinee::start(words, program.folder.clone())?.map(|examinee| (program, examinee)))
}
