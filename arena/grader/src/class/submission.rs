//! One student's files, and which of them are graded.

use std::cmp::Reverse;

use tetris_entry::homework::{self, Framework, JavaFile, definitions};
use tetris_entry::java::tokens;

use super::names::{Account, RECEIPT, System, Upload};
use super::tree::{Content, Node};
use crate::case::Method;

/// A note lists no more files than this.
const MAX_LISTED: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Submission {
    pub student: String,
    pub account: Option<Account>,
    pub(super) files: Vec<SubmittedFile>,
    /// Other Java files in the folder of a solution that is a single file.
    pub(super) beside: Vec<JavaFile>,
}

#[derive(Clone, Debug)]
pub(super) struct SubmittedFile {
    /// As the student named it.
    path: String,
    node: Node,
    /// See [`Upload::order`].
    order: u64,
    is_late: bool,
}

/// The source files that are graded.
pub enum Code {
    /// The solution comes first.
    Java(Vec<JavaFile>),
    Rhai {
        name: String,
        text: String,
    },
}

pub struct Selection {
    /// The error says what was found in place of a solution.
    pub code: Result<Code, String>,
    /// Each file, and what was done with it.
    pub files: Vec<(String, &'static str)>,
    pub notes: Vec<String>,
    /// The names of the changed copies of framework classes.
    pub changed_copies: Vec<String>,
    /// The order of the latest upload that is graded.
    pub order: u64,
}

impl Submission {
    /// A file, a folder or an archive that no course system has named.
    pub(super) fn from_node(node: &Node, beside: Vec<JavaFile>) -> Self {
        let inside = node.children().iter().flat_map(|child| child.files(""));
        let files: Vec<_> = if node.is_container() { inside.collect() } else { node.files("") };
        let file = |(path, node): (String, &Node)| SubmittedFile {
            path,
            node: node.clone(),
            order: 0,
            is_late: false,
        };
        Self {
            student: node.name.clone(),
            account: None,
            files: files.into_iter().map(file).collect(),
            beside,
        }
    }

    pub(super) fn of_uploads(uploads: Vec<(Upload, Node)>) -> Self {
        let mut submission = Self::default();
        for (Upload { account, order, is_late, original }, mut node) in uploads {
            node.rename(&original);
            let file = |(path, node): (String, &Node)| SubmittedFile {
                path,
                node: node.clone(),
                order,
                is_late,
            };
            submission
                .files
                .extend(node.files("").into_iter().filter(|(path, _)| !path.is_empty()).map(file));
            (submission.student, submission.account) = (account.name.clone(), Some(account));
        }
        submission
    }

    pub(super) fn has_readable_file(&self) -> bool {
        self.files.is_empty()
            || self.files.iter().any(|file| !matches!(file.node.content, Content::Unreadable(_)))
    }

    /// Whether the graded attempt was late; `None` if the download does not say. `due` is in the
    /// form of [`Upload::order`].
    pub fn is_late(&self, selection: &Selection, due: Option<u64>) -> Option<bool> {
        match self.account.as_ref()?.system {
            System::Canvas => {
                Some(self.files.iter().any(|file| file.is_late && file.order >= selection.order))
            }
            System::Blackboard => due.map(|due| selection.order > due),
            System::Moodle => None,
        }
    }

    /// Chooses the latest solution, and the latest of each helper that it needs.
    pub fn select(&self, framework: &Framework) -> Selection {
        let java: Vec<_> = self.files.iter().filter_map(|file| file.node.java()).collect();
        let solutions = homework::solutions(&java, framework);
        let is_solution = |file: &&SubmittedFile| match &file.node.content {
            Content::Java(java) => solutions.iter().any(|solution| std::ptr::eq(*solution, java)),
            content => matches!(content, Content::Rhai(_)),
        };
        let mut candidates: Vec<_> = self.files.iter().filter(is_solution).collect();
        candidates.sort_by_key(|file| Reverse(file.rank(framework)));
        let (code, used) = match candidates.first() {
            Some(main) => self.code(main, framework),
            None => (Err(self.what_was_found()), Vec::new()),
        };
        let is_among =
            |files: &[&SubmittedFile], file| files.iter().any(|one| std::ptr::eq(*one, file));
        let latest =
            |files: &mut dyn Iterator<Item = &SubmittedFile>| files.map(|file| file.order).max();
        let last = latest(&mut self.files.iter()).unwrap_or(0);
        let order = latest(&mut used.iter().copied()).unwrap_or(last);
        let role = |file: &SubmittedFile| match &file.node.content {
            _ if is_among(&used, file) => "graded",
            Content::Java(java) if framework.has_copy(java) => "a copy of the framework, ignored",
            Content::Java(_) | Content::Rhai(_)
                if is_among(&candidates, file) && file.order < candidates[0].order =>
            {
                "an earlier attempt"
            }
            Content::Java(_) | Content::Rhai(_) if is_among(&candidates, file) => {
                "another solution, not graded"
            }
            Content::Java(_) => "not used by the solution",
            Content::Unreadable(_) => "cannot be read",
            _ if file.path == RECEIPT => "Blackboard's receipt",
            _ => "not code",
        };

        let mut notes = Vec::new();
        if let [main, others @ ..] = &candidates[..] {
            if !others.is_empty() {
                let which = if others.iter().all(|other| other.order < main.order) {
                    "the latest"
                } else {
                    "one"
                };
                let others = listed(others.iter().map(|file| file.path.as_str()));
                notes.push(format!(
                    "Graded {}, {which} of {} solutions, and not {others}.",
                    main.path,
                    candidates.len()
                ));
            }
            if last > main.order
                && self.account.as_ref().is_some_and(|account| account.system == System::Blackboard)
            {
                notes.push(
                    "The latest attempt has no solution, so an earlier attempt was graded.".into(),
                );
            }
            notes.extend(self.problems().map(|why| format!("A file was left out: {why}.")));
        }
        let is_changed =
            |java: &&JavaFile| framework.has_copy(java) && framework.has_changed_copy(java);
        let changed_copies = java
            .iter()
            .copied()
            .chain(&self.beside)
            .filter(is_changed)
            .map(|java| java.name.clone())
            .collect();
        let files = self.files.iter().map(|file| (file.path.clone(), role(file))).collect();
        Selection { code, files, notes, changed_copies, order }
    }

    /// The code that begins at `main`, and the submitted files that it comes from.
    fn code<'a>(
        &'a self,
        main: &'a SubmittedFile,
        framework: &Framework,
    ) -> (Result<Code, String>, Vec<&'a SubmittedFile>) {
        let solution = match &main.node.content {
            Content::Java(solution) => solution,
            Content::Rhai(text) => {
                return (
                    Ok(Code::Rhai { name: main.node.name.clone(), text: text.clone() }),
                    vec![main],
                );
            }
            _ => unreachable!("only source files are solutions"),
        };
        let mut near: Vec<_> =
            self.files.iter().filter(|file| file.node.java().is_some()).collect();
        let shared = |file: &SubmittedFile| {
            file.path.split('/').zip(main.path.split('/')).take_while(|(a, b)| a == b).count()
        };
        near.sort_by_key(|file| Reverse((file.order, shared(file), copy_number(&file.node.name))));
        let helpers: Vec<_> =
            near.iter().filter_map(|file| file.node.java()).chain(&self.beside).cloned().collect();
        let used = homework::used(solution, &helpers, framework);
        let is_used = |(_, helper): &(&&SubmittedFile, &JavaFile)| {
            used.iter().any(|one| std::ptr::eq(*one, *helper))
        };
        let files = near
            .iter()
            .zip(&helpers)
            .filter(is_used)
            .map(|(file, _)| *file)
            .chain([main])
            .collect();
        (Ok(Code::Java(used.into_iter().cloned().collect())), files)
    }

    fn problems(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter_map(|file| match &file.node.content {
            Content::Unreadable(why) => Some(why.as_str()),
            _ => None,
        })
    }

    fn what_was_found(&self) -> String {
        let found = if self.files.is_empty() {
            "no files".into()
        } else {
            listed(self.files.iter().map(|file| file.path.as_str()))
        };
        let problems: String =
            self.problems().take(MAX_LISTED).map(|why| format!(" {why}.")).collect();
        format!(
            "it has no class that implements TetrisLogic, and no .rhai file. Found: {found}.{problems}"
        )
    }
}

impl SubmittedFile {
    /// Of several solutions, the one with the highest rank is graded.
    fn rank(&self, framework: &Framework) -> impl Ord + use<> {
        let (is_starter, is_whole) = match &self.node.content {
            Content::Java(java) => {
                (framework.has_starter(java), java.implements_logic || java.methods == 3)
            }
            Content::Rhai(text) => {
                let words = tokens(text);
                let is_starter = text.trim() == homework::starter::RHAI_STARTER.1.trim();
                (
                    is_starter,
                    Method::ALL
                        .iter()
                        .any(|method| !definitions(text, &words, method.name()).is_empty()),
                )
            }
            _ => (false, false),
        };
        let is_source = self.path.split('/').any(|part| part == "src");
        (
            !is_starter,
            is_whole,
            self.order,
            is_source,
            copy_number(&self.node.name),
            Reverse(self.path.len()),
        )
    }
}

/// The number that a browser or a course system adds to a later copy: `Tetris (2).java`, `Tetris-2.java`.
fn copy_number(name: &str) -> u32 {
    let stem = name.split('.').next().unwrap_or(name);
    stem.trim_end_matches(')')
        .rsplit_once(['-', '('])
        .and_then(|(_, number)| number.parse().ok())
        .unwrap_or(0)
}

fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = names.len().saturating_sub(MAX_LISTED);
    let shown = names.take(MAX_LISTED).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}
