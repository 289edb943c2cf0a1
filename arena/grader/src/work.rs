//! One student's work: loaded, marked method by method, and played.

use anyhow::Result;
use tetris_entry::homework::{self, JavaFile};

use super::Grader;
use super::case::{Language, Method};
use super::class::{Account, Code, Selection, Submission};
use super::marks::challenge::{self, GoodPlay};
use super::marks::{Marks, MethodResult, Property};
use super::patch::patched;
use super::solution::Solution;

pub struct Work {
    pub student: String,
    pub account: Option<Account>,
    /// See [`Selection::order`].
    pub upload: u64,
    pub is_late: Option<bool>,
    /// Each file, and what was done with it.
    pub files: Vec<(String, &'static str)>,
    pub language: Language,
    pub has_solution: bool,
    /// One for each method.
    pub results: Vec<MethodResult>,
    pub mean: Option<f64>,
    pub notes: Vec<String>,
    /// These are not shown to the student.
    pub teacher_notes: Vec<String>,
}

impl Work {
    pub fn total(&self) -> Marks {
        self.results.iter().map(MethodResult::earned).sum()
    }

    /// An error is a failure of the machine. Whatever is the student's fault becomes a note.
    pub fn mark(submission: &Submission, grader: &Grader) -> Result<Self> {
        let selection = submission.select(&grader.framework);
        let is_late = submission.is_late(&selection, grader.due);
        let Selection { code, files, mut notes, changed_copies, order } = selection;
        notes.splice(..0, (is_late == Some(true)).then(|| "Handed in late.".into()));
        let mut work = Self {
            student: submission.student.clone(),
            account: submission.account.clone(),
            upload: order,
            is_late,
            files,
            language: if let Ok(Code::Rhai { .. }) = code {
                Language::Rhai
            } else {
                Language::Java
            },
            has_solution: code.is_ok(),
            results: Method::ALL
                .map(|method| MethodResult::untested(method, &grader.rubric))
                .into(),
            mean: None,
            notes,
            teacher_notes: Vec::new(),
        };
        let failure = match code {
            Ok(code) => work.test(&code, grader)?.err(),
            Err(why) => Some(why),
        };
        if let Some(why) = failure {
            work.notes.push(format!("No marks: {why}"));
            if work.has_solution && !changed_copies.is_empty() {
                work.teacher_notes.push(format!(
                    "Its own {} was ignored. If that is the course's version, name it with --framework.",
                    changed_copies.join(", ")
                ));
            }
        }
        Ok(work)
    }

    /// The inner error says why the solution cannot be run.
    fn test(&mut self, code: &Code, grader: &Grader) -> Result<Result<(), String>> {
        let mut solution = match load(code, &[], grader)? {
            Ok(solution) => solution,
            Err(why) => return Ok(Err(why)),
        };
        if matches!(code, Code::Java(files) if !files.iter().any(|file| file.implements_logic)) {
            self.notes.push(
                "Its class does not say `implements TetrisLogic`, so it was marked by its methods."
                    .into(),
            );
        }
        let test = |method, solution: &mut _| {
            MethodResult::test(method, &grader.suite, &grader.rubric, solution)
        };
        let first_two = [
            test(Method::IsLegalPosition, &mut solution)?,
            test(Method::CollapseRows, &mut solution)?,
        ];
        let wrong: Vec<_> = first_two
            .iter()
            .filter(|result| result.has_failures())
            .map(|result| result.method)
            .collect();

        let mut quality = test(Method::ComputeMoveQuality, &mut solution)?;
        let mut with_patch = None;
        if quality.has_failures() && !wrong.is_empty() {
            with_patch = load(code, &wrong, grader)?.ok();
        }
        if let Some(patched) = &mut with_patch {
            quality = std::cmp::max_by_key(
                quality,
                test(Method::ComputeMoveQuality, patched)?,
                MethodResult::earned,
            );
        }
        let player = with_patch.as_mut().unwrap_or(&mut solution);
        if quality.has_wrong_answers()
            && !quality.is_understood
            && !quality.is_constant
            && !player.has_hung()
            && let Some(play) = challenge::judge(player)?
        {
            self.credit(play, &mut quality, grader);
        }
        drop(with_patch);
        self.results = first_two.into_iter().chain([quality]).collect();

        if solution.has_hung() {
            self.notes.push("It hangs, so it played no automatic games.".into());
        } else if grader.games.count > 0 {
            // The trials on other sizes may have left something in its static fields.
            let mut properties = self.results.iter().flat_map(|result| &result.properties);
            if properties.any(|one| one.property == Property::AnySize && one.has_lost()) {
                solution.stop();
            }
            let (mean, note) = grader.games.play(&mut solution)?;
            self.mean = Some(mean);
            self.notes.extend(note);
        }
        Ok(Ok(()))
    }

    fn credit(
        &mut self,
        GoodPlay { ratio, uses_next_piece }: GoodPlay,
        quality: &mut MethodResult,
        grader: &Grader,
    ) {
        quality.credit_play(
            if uses_next_piece { 1.0 } else { grader.rubric.good_play_share() },
            &grader.rubric,
        );
        if uses_next_piece {
            self.notes.push(format!(
                "It solves the challenge problem, so its qualities are judged by its play: the next piece \
                 changes its moves, and it scored {ratio:.2} times the reference on the fixed games."
            ));
        } else {
            self.notes.push(format!(
                "Its quality does not order moves by h, but it scored {ratio:.2} times the reference on the \
                 fixed games, so it keeps most of those marks. The challenge problem also asks that the next \
                 piece changes the moves."
            ));
            self.teacher_notes.push("It plays well without using the next piece; you may want to review its quality marks.".into());
        }
    }
}

/// With correct methods in place of the `wrong` ones. The inner error is the student's fault.
pub fn load(code: &Code, wrong: &[Method], grader: &Grader) -> Result<Result<Solution, String>> {
    let mut solution = match code {
        Code::Rhai { name, text } => {
            Solution::rhai(name, patched(text, wrong, Language::Rhai).into())?
        }
        Code::Java(files) => {
            let patch = |file: &JavaFile| {
                JavaFile::new(&file.name, patched(&file.text, wrong, Language::Java))
            };
            let files: Vec<_> = files.iter().map(patch).collect();
            let adaptors = grader.adaptors()?;
            match homework::compile(
                &files.iter().collect::<Vec<_>>(),
                &grader.framework,
                &grader.compiler,
            )? {
                Ok(classes) => Solution::java([adaptors, vec![classes]].concat()),
                Err(why) => return Ok(Err(why)),
            }
        }
    };
    solution.allowance = grader.allowance;
    Ok(solution.load()?.map(|()| solution))
}
