//! The homework's grader: course downloads in, marks and feedback out. This crate knows nothing of
//! matches or result files, and promises no API.

mod allowance;
mod case;
mod class;
mod games;
mod marks;
pub mod output;
mod own_rules;
mod patch;
mod repair;
mod script;
mod solution;
mod work;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use tetris_common::{Host, bad_input, host_failure, text};
use tetris_entry::homework::{self, Compiler, Framework, JavaFile};
use tetris_entry::is_archive;
use tetris_entry::program::File;

use self::class::{Code, Found, Submission};
use self::marks::TestSuite;
use self::work::Work;

pub use allowance::Allowance;
pub use class::{System, java_files};
pub use games::Games;
pub use marks::Rubric;
pub use own_rules::{Disagreement, OwnRules};
pub use script::{ROLE, serve};

/// Every submission, marked.
pub struct Class {
    works: Vec<Work>,
    /// The mean score of the reference solution.
    reference: Option<f64>,
    /// The marks that a submission can get.
    worth: marks::Marks,
}

pub struct Grader {
    suite: TestSuite,
    rubric: Rubric,
    framework: Framework,
    games: Games,
    /// As YYYYMMDDHHMMSS.
    due: Option<u64>,
    allowance: Allowance,
    compiler: Compiler,
    /// Empty until a Java solution needs them.
    adaptors: Mutex<Vec<File>>,
}

impl Grader {
    /// `framework` holds the teacher's sources, if there are any.
    pub fn new(
        rubric: Rubric,
        framework: Vec<JavaFile>,
        games: Games,
        due: Option<u64>,
        allowance: Allowance,
    ) -> Result<Self> {
        let is_teachers = !framework.is_empty();
        let (suite, framework) = (TestSuite::new(), Framework::new(framework));
        let grader = Self {
            suite,
            rubric,
            framework,
            games,
            due,
            allowance,
            compiler: Compiler::default(),
            adaptors: Mutex::default(),
        };
        if is_teachers {
            grader.check_framework()?;
        }
        Ok(grader)
    }

    /// A fault in the teacher's files must not become a mark of 0 for every student.
    fn check_framework(&self) -> Result<()> {
        let probe = "class ArenaProbe { TetrisLogic logic; TetrisFrame frame; \
                     boolean isLegalPosition(Cell[][] a, Cell[][] b, Position c) { return true; } }";
        let loaded =
            work::load(&Code::Java(vec![JavaFile::new("ArenaProbe.java", probe)]), &[], self)?;
        loaded.map(drop).map_err(|why| bad_input!("the framework cannot be used: {why}"))
    }

    fn adaptors(&self) -> Result<Vec<File>> {
        let mut adaptors = self.adaptors.lock().unwrap_or_else(PoisonError::into_inner);
        if adaptors.is_empty() {
            *adaptors = homework::adaptors(&self.compiler)?;
        }
        Ok(adaptors.clone())
    }

    /// Finds the students in these paths, and marks each.
    pub fn grade(
        &self,
        paths: &[PathBuf],
        jobs: usize,
        allow_unconfined: bool,
        host: &dyn Host,
    ) -> Result<Class> {
        let Found { submissions, strays } = class::find(paths, &self.framework)?;
        let has_work =
            |one: &Submission| one.account.is_some() || one.select(&self.framework).code.is_ok();
        if !submissions.iter().any(has_work) {
            return Err(bad_input!(
                "found no homework in {}; give a course download, .java files that implement TetrisLogic, \
                 .rhai files, or folders or archives of them",
                paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
            ));
        }
        let is_own = |one: &Submission| one.account.is_none();
        let is_own = matches!(&submissions[..], [one] if is_own(one))
            && !paths.iter().any(|path| is_archive(path));
        if let Some(lack) =
            tetris_sandbox::missing_guards().first().filter(|_| !is_own && !allow_unconfined)
        {
            return Err(bad_input!(
                "these are other people's programs, and {lack}; grade them on a current Linux, or \
                 trust them with --allow-unconfined"
            ));
        }
        for stray in strays {
            host.warn(&format!(
                "{} belongs to no student, and is not graded",
                text::printable(&stray.display().to_string())
            ));
        }
        let is_blackboard = |one: &Submission| {
            one.account.as_ref().is_some_and(|account| account.system == System::Blackboard)
        };
        if self.due.is_some() && !submissions.iter().any(is_blackboard) {
            host.warn(
                "--due is ignored, since only Blackboard's file names give the time of an attempt",
            );
        }
        if submissions.len() > 1 {
            host.note(&format!("marking {} submissions", submissions.len()));
        }
        self.mark_all(&submissions, jobs, host)
    }

    /// Marks all that these paths hold as the work of one student.
    pub fn grade_one(&self, paths: &[PathBuf], host: &dyn Host) -> Result<Class> {
        let has_several =
            |found: Found| found.submissions.iter().filter(|one| one.account.is_some()).count() > 1;
        if class::find(paths, &self.framework).is_ok_and(has_several) {
            return Err(bad_input!(
                "this download has several students; --format gradescope is for one submission"
            ));
        }
        self.mark_all(&[class::find_one(paths)?], 1, host)
    }

    fn mark_all(&self, submissions: &[Submission], jobs: usize, host: &dyn Host) -> Result<Class> {
        let (next, (done, results)) = (AtomicUsize::new(0), crossbeam_channel::unbounded());
        let mut works: Vec<_> = submissions.iter().map(|_| None).collect();
        std::thread::scope(|scope| {
            for _ in 0..jobs.min(submissions.len()) {
                let (next, done) = (&next, done.clone());
                let mark = move || {
                    let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                    let mut queue =
                        indices.map_while(|index| Some((index, submissions.get(index)?)));
                    let _ = queue.try_for_each(|(index, one)| {
                        done.send((index, Work::mark(one, self))).ok()
                    });
                };
                std::thread::Builder::new().spawn_scoped(scope, mark).map_err(|error| {
                    host_failure!("cannot start a thread: {error}; raise `ulimit -u`")
                })?;
            }
            drop(done);
            let mut progress = host.progress(submissions.len() as u64, "submissions");
            // An error drops the receiver, which stops the other threads.
            for ((index, work), done) in results.into_iter().zip(1..) {
                works[index] = Some(work?);
                progress(done);
            }
            anyhow::Ok(())
        })?;
        let works = works.into_iter().flatten().collect();
        Ok(Class { works, reference: self.games.reference(), worth: self.rubric.total() })
    }
}
