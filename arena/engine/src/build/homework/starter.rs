//! The files that come with the homework, each as its name and its text.

/// One of the files in `assets/homework`.
macro_rules! asset {
    ($name:literal $(in $folder:literal)?) => {
        ($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/homework/", $($folder, "/",)? $name)))
    };
}

/// The classes that every Java submission is compiled with.
pub const CLASSES: [(&str, &str); 4] = [
    asset!("Cell.java"),
    asset!("Position.java"),
    asset!("TetrisFrame.java"),
    asset!("TetrisLogic.java"),
];

/// What connects a Java submission to the arena.
pub const ADAPTORS: [(&str, &str); 3] = [
    asset!("ArenaExaminee.java" in "adaptors"),
    asset!("ArenaPlayer.java" in "adaptors"),
    asset!("ArenaSubmission.java" in "adaptors"),
];

pub const COMPILER: (&str, &str) = asset!("ArenaCompiler.java" in "adaptors");

pub const JAVA_SOLUTION: &str = asset!("Solution.java" in "solution").1;
pub const RHAI_SOLUTION: &str = asset!("solution.rhai" in "solution").1;

pub fn java_starter() -> Vec<(&'static str, &'static str)> {
    [asset!("Student.java")].into_iter().chain(CLASSES).collect()
}

pub fn rhai_starter() -> Vec<(&'static str, &'static str)> {
    vec![asset!("student.rhai")]
}
