//! One student's work: loaded, marked method by method, and played.

use anyhow::Result;
use tetris_entry::homework::{self, JavaFile};

use super::Grader;
use super::case::{Language, Method};
use super::class::{Account, Code, Selection, Submission};
use super::marks::challenge::{self, GoodPlay};
use super::marks::{Marks, MethodResult, Property, source_causes};
use super::patch::patched;
use super::repair::{Repaired, repair};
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
            results: Method::ALL
                .map(|method| MethodResult::untested(method, &grader.rubric))
                .into(),
            mean: None,
            notes,
            teacher_notes: Vec::new(),
        };
        let failure = match code {
            Ok(code) => work.test(&code, &changed_copies, grader)?.err(),
            Err(why) => Some(why),
        };
        if let Some(why) = failure {
            work.notes.push(format!("No marks: {why}"));
        }
        Ok(work)
    }

    /// The inner error says why the solution cannot be run.
    fn test(
        &mut self,
        code: &Code,
        changed_copies: &[String],
        grader: &Grader,
    ) -> Result<Result<(), String>> {
        let why = match load(code, &[], grader)? {
            Ok(solution) => {
                if matches!(code, Code::Java(files) if !files.iter().any(|file| file.implements_logic))
                {
                    self.notes.push(
                "Its class does not say `implements TetrisLogic`, so it was marked by its methods."
                    .into(),
            );
                }
                return self.test_methods(code, solution, &[], grader).map(Ok);
            }
            Err(why) => why,
        };
        if !changed_copies.is_empty() {
            self.teacher_notes.push(format!(
                "Its own {} was ignored. If that is the course's version, name it with --framework.",
                changed_copies.join(", ")
            ));
        }
        let error = |code: &Code| match code {
            Code::Java(files) => Ok(compile(files, grader)?.err()),
            Code::Rhai { .. } => Ok(load(code, &[], grader)?.err()),
        };
        let may_repair = grader.rubric.separate_methods && error(code)?.is_some();
        let repaired = if may_repair { repair(code, self.language, error)? } else { None };
        let Some(Repaired { code, broken }) = repaired else { return Ok(Err(why)) };
        let mut lost = Method::ALL.to_vec();
        lost.retain(|method| broken.iter().any(|(name, _)| name == method.name_in(self.language)));
        let replaced: Vec<_> =
            lost.iter().copied().filter(|&it| it != Method::ComputeMoveQuality).collect();
        let solution = match load(&code, &replaced, grader)? {
            Ok(solution) if lost.len() < Method::ALL.len() => solution,
            _ => return Ok(Err(why)),
        };
        for (name, why) in &broken {
            let is_graded = lost.iter().any(|method| method.name_in(self.language) == name);
            let (lead, message) = (
                if is_graded {
                    format!("No marks for {name}")
                } else {
                    format!("Every call of {name} fails")
                },
                why,
            );
            self.notes.push(format!("{lead}: {message}"));
        }
        self.notes.extend(
            broken
                .is_empty()
                .then(|| format!("Its methods were marked one by one, but as a whole {why}")),
        );
        self.teacher_notes.push("It does not compile as it was handed in, and the methods that do were marked. `separate_methods: false` in the rubric gives such work no marks.".into());
        self.test_methods(&code, solution, &lost, grader).map(Ok)
    }

    /// The `broken` methods did not compile, and earn nothing.
    fn test_methods(
        &mut self,
        code: &Code,
        mut solution: Solution,
        broken: &[Method],
        grader: &Grader,
    ) -> Result<()> {
        let test = |method, solution: &mut _| {
            if broken.contains(&method) {
                return Ok(MethodResult::untested(method, &grader.rubric));
            }
            let mut result = MethodResult::test(method, &grader.suite, &grader.rubric, solution)?;
            let causes = source_causes(code, method);
            if !causes.is_empty() && (result.has_wrong_answers() || result.is_constant) {
                result.causes = causes;
            }
            anyhow::Ok(result)
        };
        let first_two = [
            test(Method::IsLegalPosition, &mut solution)?,
            test(Method::CollapseRows, &mut solution)?,
        ];
        let wrong: Vec<_> = first_two
            .iter()
            .filter(|result| result.has_failures() || broken.contains(&result.method))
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

        let changes_arguments = |result: &&MethodResult| {
            result
                .properties
                .iter()
                .any(|one| one.property == Property::Unchanged && one.failed.0 > 0)
        };
        let changer = self
            .results
            .iter()
            .find(changes_arguments)
            .map(|result| result.method.name_in(self.language));
        if !broken.is_empty() {
            return Ok(());
        } else if solution.has_hung() {
            self.notes.push("It hangs, so it played no automatic games.".into());
        } else if grader.games.count > 0 {
            // The trials on other sizes may have left something in its static fields.
            let mut properties = self.results.iter().flat_map(|result| &result.properties);
            if properties.any(|one| one.property == Property::AnySize && one.has_lost()) {
                solution.stop();
            }
            let (mean, note) = grader.games.play(&mut solution)?;
            self.mean = Some(mean);
            // A board that one method has spoilt makes the others give answers that look wrong.
            let blamed = |name| {
                format!(
                    "Its automatic games go wrong, because {name} changes the board that it is given."
                )
            };
            let misled = (wrong == [Method::CollapseRows]).then(|| format!("Its automatic games go wrong, because they go on with the board that {} returns.", wrong[0].name_in(self.language)));
            self.notes.extend(note.map(|note| changer.map(blamed).or(misled).unwrap_or(note)));
        }
        Ok(())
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
            match compile(&files, grader)? {
                Ok(classes) => Solution::java([adaptors, vec![classes]].concat()),
                Err(why) => return Ok(Err(why)),
            }
        }
    };
    solution.allowance = grader.allowance;
    Ok(solution.load()?.map(|()| solution))
}

fn compile(
    files: &[JavaFile],
    grader: &Grader,
) -> Result<Result<tetris_entry::program::File, String>> {
    homework::compile(&files.iter().collect::<Vec<_>>(), &grader.framework, &grader.compiler)
}
