//! The files that a student starts from, each as its name and its text.

/// One of the files in `assets/homework`.
macro_rules! asset {
    ($name:literal) => {
        ($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/homework/", $name)))
    };
}

/// The classes that every Java submission is compiled with.
pub const CLASSES: [(&str, &str); 4] = [
    asset!("Cell.java"),
    asset!("Position.java"),
    asset!("TetrisFrame.java"),
    asset!("TetrisLogic.java"),
];

pub fn java_starter() -> Vec<(&'static str, &'static str)> {
    [asset!("Student.java")].into_iter().chain(CLASSES).collect()
}

pub fn rhai_starter() -> Vec<(&'static str, &'static str)> {
    vec![asset!("student.rhai")]
}
