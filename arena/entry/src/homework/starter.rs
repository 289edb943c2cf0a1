//! The files that come with the homework, each as its name and its text.

/// One of the files in `assets/homework`.
macro_rules! asset {
    ($name:literal $(in $folder:literal)?) => {
        ($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/homework/", $($folder, "/",)? $name)))
    };
}

/// The classes that a Java solution is compiled with, unless the teacher has others.
pub const FRAMEWORK: [(&str, &str); 4] = [
    asset!("Cell.java"),
    asset!("Position.java"),
    asset!("TetrisFrame.java"),
    asset!("TetrisLogic.java"),
];

/// What a patched solution calls.
pub const REFERENCE: [(&str, &str); 3] = [
    asset!("Fault.java" in "adaptors"),
    asset!("Framework.java" in "adaptors"),
    asset!("Reference.java" in "adaptors"),
];

/// With [`REFERENCE`], what connects a Java solution to the arena.
pub const ADAPTORS: [(&str, &str); 4] = [
    asset!("Automatic.java" in "adaptors"),
    asset!("Player.java" in "adaptors"),
    asset!("Session.java" in "adaptors"),
    asset!("Solution.java" in "adaptors"),
];

pub const COMPILER: (&str, &str) = asset!("ArenaCompiler.java" in "adaptors");

pub const JAVA_STARTER: (&str, &str) = asset!("Tetris.java");
pub const RHAI_STARTER: (&str, &str) = asset!("student.rhai");

/// The student's file comes first.
pub fn java_starter() -> Vec<(&'static str, &'static str)> {
    [JAVA_STARTER].into_iter().chain(FRAMEWORK).collect()
}

pub fn rhai_starter() -> Vec<(&'static str, &'static str)> {
    vec![RHAI_STARTER]
}
