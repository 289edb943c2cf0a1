//! The homework: its starters, automatic play by a student's own functions, and the grader.

mod case;
mod counterexample;
mod examinee;
mod marking;
mod mend;
mod paper;
mod play;
mod report;
mod rubric;
mod shrink;
mod submission;
mod work;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use tetris_engine::build::homework;
use tetris_engine::model::program::{Program, Version};
use tetris_engine::runner::Workers;

pub use examinee::{ROLE, serve};
pub use play::Games;

use self::case::Method;
use self::paper::Paper;
use self::submission::Submission;
use self::work::Work;
use crate::console::Console;

/// How many times the reference's mean solves the challenge problem. Luck does not give that much.
const CHALLENGE_RATIO: f64 = 1.5;

/// Every submission, marked.
pub struct Class {
    works: Vec<Work>,
    /// The mean score of the reference solution.
    reference: Option<f64>,
}

impl Class {
    pub fn grade(paths: &[PathBuf], games: Games, jobs: usize) -> Result<Self> {
        let submissions = submission::find(paths)?;
        tetris_engine::sandbox::warn_of_missing_guards(&Console);
        if submissions.len() > 1 {
            crate::note!("marking {} submissions", submissions.len());
        }
        let mut class = Self { works: mark_all(&submissions, jobs)?, reference: None };
        if games.count > 0 {
            class.play(games, Workers { jobs, in_process: false, host: &Console })?;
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
    let (paper, compiler) = (Paper::new(), homework::Compiler::default());
    let (waiting, queue) = crossbeam_channel::unbounded();
    submissions.iter().enumerate().for_each(|one| _ = waiting.send(one));
    let mark_some = || -> Result<Vec<_>> {
        queue
            .try_iter()
            .map(|(index, one)| Ok((index, Work::mark(one, &paper, &compiler)?)))
            .collect()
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
