//! Divides a teacher's files among the students.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::bad_input;
use tetris_entry::homework::{self, Framework};
use tetris_entry::{entry_stem, is_archive};

use super::names::{self, Account, Upload};
use super::submission::Submission;
use super::tree::{Content, Node};

/// Folders that hold one project's code, and so are not named after a student.
const PROJECT_FOLDERS: [&str; 6] = ["src", "source", "main", "java", "code", "app"];
/// Among students' files, a file of these kinds is the teacher's own.
const TEACHERS_FILES: [&str; 10] =
    ["txt", "md", "csv", "tsv", "xls", "xlsx", "json", "yaml", "yml", "html"];

/// Every file is in one of the two lists.
pub struct Found {
    pub submissions: Vec<Submission>,
    /// The files that belong to no student.
    pub strays: Vec<PathBuf>,
}

pub fn find(paths: &[PathBuf], framework: &Framework) -> Result<Found> {
    let (paths, nodes) = read(paths)?;
    let mut finder =
        Finder { framework, uploads: BTreeMap::new(), others: Vec::new(), strays: Vec::new() };
    // A shell pattern can name the files of a download, but a download's own name can look like one.
    let uploads = names::uploads(&nodes).unwrap_or_default();
    for (index, (path, node)) in paths.into_iter().zip(&nodes).enumerate() {
        let is_whole = holds_download(node) || nodes.len() == 1 && finder.is_class(node, true);
        match uploads.get(index).cloned().flatten().filter(|_| !is_whole) {
            Some(upload) => finder.add_upload(upload, node),
            None if node.is_container() => finder.search(path, node, true),
            None if node.java().is_some_and(|file| framework.has_copy(file)) => {
                finder.strays.push(path)
            }
            None => {
                let submission = Submission::from_node(node, homework::helpers_beside(&path));
                finder.others.push((path, submission));
            }
        }
    }
    Ok(finder.finish())
}

/// All of these paths as the work of one student.
pub fn find_one(paths: &[PathBuf]) -> Result<Submission> {
    let (paths, mut nodes) = read(paths)?;
    if let ([path], [node]) = (&paths[..], &nodes[..]) {
        let beside = if node.is_container() { Vec::new() } else { homework::helpers_beside(path) };
        return Ok(Submission::from_node(node, beside));
    }
    let folder = Node { name: String::new(), content: Content::Folder(std::mem::take(&mut nodes)) };
    Ok(Submission::from_node(&folder, Vec::new()))
}

fn read(paths: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<Node>)> {
    let (mut seen, mut found) = (HashSet::new(), (Vec::new(), Vec::new()));
    for path in paths {
        let real = path.canonicalize().map_err(|error| tetris_entry::read_error(path, &error))?;
        // A link keeps its own name, which is likelier to be the student's.
        let path = if path.file_name().is_some() { std::path::absolute(path)? } else { real };
        if seen.insert(path.clone()) {
            let node = Node::read(&path)?;
            if let (Content::Unreadable(why), 1) = (&node.content, paths.len()) {
                return Err(bad_input!("{why}"));
            }
            found.extend([(path, node)]);
        }
    }
    Ok(found)
}

fn holds_download(node: &Node) -> bool {
    names::uploads(node.children()).is_some() || node.children().iter().any(holds_download)
}

struct Finder<'a> {
    framework: &'a Framework,
    uploads: BTreeMap<Account, Vec<(Upload, Node)>>,
    /// The submissions that are named after their paths.
    others: Vec<(PathBuf, Submission)>,
    strays: Vec<PathBuf>,
}

impl Finder<'_> {
    fn add_upload(&mut self, upload: Upload, node: &Node) {
        self.uploads.entry(upload.account.clone()).or_default().push((upload, node.clone()));
    }

    /// `is_top` while nothing shows that the folder belongs to one student.
    fn search(&mut self, path: PathBuf, folder: &Node, is_top: bool) {
        if !holds_download(folder) && !self.is_class(folder, is_top) {
            return self.others.push((path, Submission::from_node(folder, Vec::new())));
        }
        let children = folder.children();
        let uploads = names::uploads(children).unwrap_or_default();
        let helpers =
            children.iter().filter_map(Node::java).filter(|file| file.is_named_after_class());
        let helpers: Vec<_> = helpers.cloned().collect();
        for (index, child) in children.iter().enumerate() {
            let path = path.join(&child.name);
            let is_wrapped_download = children.len() == 1 && holds_download(child);
            match uploads.get(index).cloned().flatten().filter(|_| !is_wrapped_download) {
                Some(upload) => self.add_upload(upload, child),
                None if child.is_container() => {
                    self.search(path, child, is_top && children.len() == 1)
                }
                None if self.is_stray(child) => self.strays.push(path),
                None => self.others.push((path, Submission::from_node(child, helpers.clone()))),
            }
        }
    }

    fn is_stray(&self, file: &Node) -> bool {
        match &file.content {
            Content::Java(file) => self.framework.has_copy(file),
            Content::Rhai(_) => false,
            _ => file
                .name
                .rsplit_once('.')
                .is_some_and(|(_, kind)| TEACHERS_FILES.contains(&&*kind.to_lowercase())),
        }
    }

    /// Whether the folder holds the work of several students.
    fn is_class(&self, folder: &Node, is_top: bool) -> bool {
        // An archive among other students' work is one student's, whatever it holds.
        if !is_top && matches!(folder.content, Content::Archive(_)) {
            return false;
        }
        let children = folder.children();
        if let [only] = children {
            return only.is_container() && self.is_class(only, is_top);
        }
        let own = self.own_solutions(folder);
        let holders: Vec<_> = children.iter().filter(|child| self.holds_solution(child)).collect();
        let is_project = |child: &Node| {
            let is_package = |(_, file): &(String, &Node)| {
                file.java().is_some_and(|file| file.package.split('.').next() == Some(&child.name))
            };
            PROJECT_FOLDERS.contains(&&*child.name.to_lowercase())
                || child.files("").iter().any(is_package)
        };
        match (&own[..], &holders[..]) {
            ([] | [_], []) => false,
            // The only student who handed in code, or a project with its code in one folder.
            ([], [only]) if self.is_class(only, false) => true,
            ([], [only]) => {
                is_top
                    && !is_project(only)
                    && children
                        .iter()
                        .filter(|child| child.is_container() || is_archive(Path::new(&child.name)))
                        .count()
                        > 1
            }
            (_, []) => is_top || !are_versions(&own),
            // A project beside a backup or a build of itself.
            _ => is_top || !holders.iter().any(|child| PROJECT_FOLDERS.contains(&&*child.name)),
        }
    }

    /// The names of the solutions that lie in the folder itself.
    fn own_solutions<'a>(&self, folder: &'a Node) -> Vec<&'a str> {
        let java: Vec<_> = folder.children().iter().filter_map(Node::java).collect();
        let scripts =
            folder.children().iter().filter(|child| matches!(child.content, Content::Rhai(_)));
        let java =
            homework::solutions(&java, self.framework).into_iter().map(|file| file.name.as_str());
        java.chain(scripts.map(|script| script.name.as_str())).collect()
    }

    fn holds_solution(&self, node: &Node) -> bool {
        !self.own_solutions(node).is_empty()
            || node.children().iter().any(|child| self.holds_solution(child))
    }

    fn finish(self) -> Found {
        let mut submissions: Vec<_> =
            self.uploads.into_values().map(Submission::of_uploads).collect();
        let paths: Vec<_> = self.others.iter().map(|(path, _)| path.as_path()).collect();
        let is_opened = |index: usize| self.others[index].1.has_readable_file();
        let students = students(&paths, is_opened);
        submissions.extend(
            self.others
                .into_iter()
                .zip(students)
                .map(|((_, one), student)| Submission { student, ..one }),
        );
        // Namesakes are told apart by their ids.
        let mut counts = HashMap::new();
        submissions.iter().for_each(|one| *counts.entry(one.student.clone()).or_insert(0) += 1);
        for one in submissions.iter_mut().filter(|one| counts[&one.student] > 1) {
            one.student.extend(one.account.iter().map(|account| format!(" ({})", account.id)));
        }
        Found { submissions, strays: self.strays }
    }
}

/// Whether these are names such as `Tetris.java`, `TetrisOld.java` and `Tetris (1).java`.
fn are_versions(names: &[&str]) -> bool {
    let stems = || names.iter().map(|name| name.split('.').next().unwrap_or(name));
    let shortest = stems().min_by_key(|stem| stem.len()).unwrap_or_default();
    let is_version = |stem: &str| {
        stem.strip_prefix(shortest).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    stems().all(is_version)
        || stems().all(|stem| stem.to_lowercase().contains("tetris") && !stem.contains(['_', '-']))
}

/// What tells the paths apart: without the parts that all begin or end with.
fn students(paths: &[&Path], is_opened: impl Fn(usize) -> bool) -> Vec<String> {
    let bare = |(index, path): (usize, &&Path)| {
        let is_code = path.extension().is_some_and(|kind| {
            kind.eq_ignore_ascii_case("java") || kind.eq_ignore_ascii_case("rhai")
        });
        if is_code || is_archive(path) && is_opened(index) {
            path.with_file_name(entry_stem(path))
        } else {
            path.to_path_buf()
        }
    };
    let bare: Vec<_> = paths.iter().enumerate().map(bare).collect();
    let parts = |(path, own): (&&Path, &PathBuf)| {
        let path = if bare.iter().filter(|other| *other == own).count() == 1 {
            own.as_path()
        } else {
            path
        };
        path.iter().map(|part| part.to_string_lossy().into_owned()).collect::<Vec<_>>()
    };
    let mut all: Vec<Vec<String>> = paths.iter().zip(&bare).map(parts).collect();
    while !all.is_empty() && all.iter().all(|parts| parts.len() > 1 && parts[0] == all[0][0]) {
        all.iter_mut().for_each(|parts| drop(parts.remove(0)));
    }
    while !all.is_empty()
        && all.iter().all(|parts| parts.len() > 1 && parts.last() == all[0].last())
    {
        all.iter_mut().for_each(|parts| drop(parts.pop()));
    }
    all.into_iter()
        .map(|parts| parts.into_iter().collect::<PathBuf>().display().to_string())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_student_is_named_by_what_tells_the_paths_apart() {
        for (paths, expected) in [
            ("/a/ann.java", "ann"),
            ("/a/ann.java /a/bo.rhai /a/c.lee /a/di.tar.gz", "ann bo c.lee di"),
            ("/a/ann/src/Student.java /a/bo/src/Student.java", "ann bo"),
            ("/a/ann.java /a/ann.rhai", "ann.java ann.rhai"),
            ("/a/mon/ann /a/tue/ann /a/tue/bo", "mon/ann tue/ann tue/bo"),
        ] {
            assert_eq!(
                students(&paths.split(' ').map(Path::new).collect::<Vec<_>>(), |_| true).join(" "),
                expected
            );
        }
    }
}
