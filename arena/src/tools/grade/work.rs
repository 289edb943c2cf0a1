//! One student's work: loaded, and marked method by method.

use std::sync::Arc;

use anyhow::Result;
use tetris_engine::build::file_name;
use tetris_engine::build::homework::{self, Compiler, MAX_BYTES, has_extension};
use tetris_engine::common::text;
use tetris_engine::model::program::{File, Kind, Program, Version};

use super::case::Method;
use super::examinee::{Examinee, ROLE};
use super::marking::{Verdict, uses_next_piece};
use super::mend::mended;
use super::paper::Paper;
use super::submission::Submission;

#[derive(Default)]
pub struct Work {
    pub student: String,
    pub is_java: bool,
    /// One a method; none if the submission does not load.
    pub verdicts: Vec<Verdict>,
    /// What plays its automatic games, if it is fit to.
    pub version: Option<Arc<Version>>,
    /// Found out only if its quality has lost marks.
    pub uses_next_piece: bool,
    pub mean: Option<f64>,
    pub notes: Vec<String>,
}

impl Work {
    pub fn mark(submission: &Submission, paper: &Paper, compiler: &Compiler) -> Result<Self> {
        let is_java = submission.main.as_ref().is_some_and(|main| has_extension(main, "java"));
        let mut work = Self { student: submission.student.clone(), is_java, ..Self::default() };
        let (program, mut examinee) = match load(submission, &[], compiler)? {
            Ok(loaded) => loaded,
            Err(why) => return Ok(Self { notes: vec![format!("No marks: {why}")], ..work }),
        };
        let mut wrong = Vec::new();
        for method in [Method::IsLegalPosition, Method::CollapseRows] {
            let verdict = Verdict::of(method, paper, &mut examinee)?;
            wrong.extend(verdict.failures.first().map(|_| method));
            work.verdicts.push(verdict);
        }

        let rate = |examinee: &mut _| Verdict::of(Method::ComputeMoveQuality, paper, examinee);
        let mut quality = rate(&mut examinee)?;
        if !quality.failures.is_empty()
            && !wrong.is_empty()
            && let Ok((_, mut mended)) = load(submission, &wrong, compiler)?
        {
            quality = std::cmp::max_by_key(quality, rate(&mut mended)?, Verdict::marks);
        }
        work.uses_next_piece = !quality.failures.is_empty()
            && !examinee.has_hung()
            && uses_next_piece(paper, &mut examinee)?;
        work.verdicts.push(quality);

        if examinee.has_hung() {
            work.notes.push("It hangs, so it played no automatic games.".into());
        } else {
            work.version = Some(Arc::new(Version::new(program, Vec::new())));
        }
        Ok(work)
    }
}

/// With the reference's methods in place of the `wrong` ones. The inner error is the submission's
/// fault.
fn load(
    submission: &Submission,
    wrong: &[Method],
    compiler: &Compiler,
) -> Result<Result<(Program, Examinee), String>> {
    let Some(main) = &submission.main else {
        let why = "it has no class that implements TetrisLogic and no .rhai file; \
                   if it is an archive, unpack it";
        return Ok(Err(why.into()));
    };
    let (program, words) = if has_extension(main, "java") {
        match homework::build(&submission.path, main, |text| mended(text, wrong, true), compiler)? {
            Ok(built) => (built.program, built.examinee),
            Err(why) => return Ok(Err(why)),
        }
    } else {
        let bytes = match text::read(main, MAX_BYTES) {
            Ok(source) => mended(&source, wrong, false).into(),
            Err(error) => return Ok(Err(error.to_string())),
        };
        let program = Program::stage(Kind::Script, vec![File { name: file_name(main), bytes }])?;
        let arena = std::env::current_exe()?.to_string_lossy().into_owned();
        (program, vec![arena, ROLE.into(), file_name(main)])
    };
    Ok(Examinee::start(words, program.folder.clone())?.map(|examinee| (program, examinee)))
}
