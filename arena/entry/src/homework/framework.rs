//! The course's classes, which every Java solution is compiled with.

use std::collections::HashSet;

use super::source::JavaFile;
use super::starter::{FRAMEWORK, JAVA_STARTER};

/// The ways in which a `Position` may give its row and its column, ours first.
const ACCESSORS: [(&str, &str); 9] = [
    ("getRow()", "getRow"),
    ("getRow()", "getY"),
    ("getRow()", "row"),
    ("getRow()", "y"),
    ("getColumn()", "getColumn"),
    ("getColumn()", "getCol"),
    ("getColumn()", "getX"),
    ("getColumn()", "column"),
    ("getColumn()", "col"),
];

#[derive(Clone, Debug)]
pub struct Framework {
    /// These replace a student's classes of the same names.
    pub(super) files: Vec<JavaFile>,
    /// Starters. They are used only if the framework names a class that the student has renamed.
    pub(super) starters: Vec<JavaFile>,
}

impl Default for Framework {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl Framework {
    /// A teacher's files, and ours for each of the four classes that they lack.
    pub fn new(teachers: Vec<JavaFile>) -> Self {
        let is_starter = |file: &JavaFile| file.may_be_solution() && !file.types().any(is_standard);
        let (mut starters, mut files): (Vec<_>, Vec<_>) =
            teachers.into_iter().partition(is_starter);
        let position =
            files.iter().find(|file| file.types().any(|name| name == "Position")).cloned();
        for (name, text) in FRAMEWORK {
            let class = name.trim_end_matches(".java");
            if !files.iter().any(|file| file.types().any(|name| name == class)) {
                let text = position.as_ref().map_or_else(|| text.into(), |own| adapted(text, own));
                files.push(JavaFile::new(name, text));
            }
        }
        starters.push(JavaFile::new(JAVA_STARTER.0, JAVA_STARTER.1));
        Self { files, starters }
    }

    pub fn declares(&self, class: &str) -> bool {
        self.files.iter().any(|file| file.types().any(|name| name == class))
    }

    /// Whether the file declares only classes of the framework.
    pub fn has_copy(&self, file: &JavaFile) -> bool {
        file.types().next().is_some() && file.types().all(|name| self.declares(name))
    }

    /// Whether the file is a copy of a framework class with code that the original lacks.
    pub fn has_changed_copy(&self, file: &JavaFile) -> bool {
        let words = |file: &JavaFile| -> HashSet<String> {
            let words = crate::java::tokens(&file.text).into_iter();
            words
                .skip_while(|word| !matches!(*word, "class" | "interface"))
                .map(String::from)
                .collect()
        };
        let is_original =
            |own: &&JavaFile| own.types().any(|name| file.types().any(|other| other == name));
        self.files.iter().find(is_original).is_some_and(|own| !words(file).is_subset(&words(own)))
    }

    /// Whether the file is a starter as it was handed out.
    pub fn has_starter(&self, file: &JavaFile) -> bool {
        self.starters.iter().any(|starter| starter.text.trim() == file.text.trim())
    }
}

fn is_standard(class: &str) -> bool {
    FRAMEWORK.iter().any(|(name, _)| name.strip_suffix(".java") == Some(class))
}

/// One of our files, reading positions in the way that the teacher's `Position` offers.
fn adapted(text: &str, position: &JavaFile) -> String {
    let words = crate::java::tokens(&position.text);
    let is_method = |name: &str| words.windows(3).any(|found| found == [name, "(", ")"]);
    ["getRow()", "getColumn()"].into_iter().fold(text.into(), |text: String, ours| {
        let names = || ACCESSORS.iter().filter(|pair| pair.0 == ours).map(|pair| pair.1);
        let method = names().find(|name| is_method(name)).map(|name| format!("{name}()"));
        let field = || names().find(|name| position.uses(name)).map(String::from);
        method.or_else(field).map_or_else(|| text.clone(), |theirs| text.replace(ours, &theirs))
    })
}
