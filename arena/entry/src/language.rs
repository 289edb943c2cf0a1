//! Tells the language of a file.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::Result;
use tetris_common::{bad_input, text};

use super::sources::{file_name, folder_of, names_in};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Library,
    Rhai,
    C,
    Cpp,
    Pascal,
    Rust,
    Crate,
    Java,
    Python,
    Notebook,
}

const EXTENSIONS: &[(&str, Language)] = &[
    ("rhai", Language::Rhai),
    ("c", Language::C),
    ("cpp", Language::Cpp),
    ("cc", Language::Cpp),
    ("cp", Language::Cpp),
    ("cxx", Language::Cpp),
    ("c++", Language::Cpp),
    ("pas", Language::Pascal),
    ("p", Language::Pascal),
    ("pp", Language::Pascal),
    ("lpr", Language::Pascal),
    ("dpr", Language::Pascal),
    ("rs", Language::Rust),
    ("java", Language::Java),
    ("py", Language::Python),
    ("ipynb", Language::Notebook),
    ("so", Language::Library),
    ("dylib", Language::Library),
];

impl Language {
    /// By its name, or else by the first bytes of a library.
    pub fn detect(file: &Path) -> Result<Self> {
        Self::by_name(file).or_else(|| is_native(file).then_some(Self::Library)).ok_or_else(|| {
            bad_input!(
                "{} is not a library, nor source that the arena builds ({}, a folder, .zip or \
                 .tar.gz); {}",
                file.display(),
                Self::extensions(),
                Self::hint(file).unwrap_or_else(|| Self::command_hint([file_name(file).as_str()]))
            )
        })
    }

    pub fn extensions() -> String {
        EXTENSIONS.iter().map(|(ending, _)| format!(".{ending}")).collect::<Vec<_>>().join(" ")
    }

    /// The fix for a file that looks like an entry in a form which the arena does not take.
    pub fn hint(file: &Path) -> Option<String> {
        let (name, stem) = (file_name(file), file.file_stem()?);
        match file.extension()?.to_ascii_lowercase().to_str()? {
            "rar" | "7z" | "sit" | "sitx" | "hqx" | "bz2" | "xz" | "zst" | "gz" => {
                Some(format!("unpack {name}, or pack it again as .zip or .tar.gz"))
            }
            "zip" | "tgz" | "tar" => Some("send one archive, not several".into()),
            "exe" | "dll" | "class" | "jar" | "o" => Some(format!("send the source of {name}")),
            _ => {
                Self::by_name(stem.as_ref()).map(|_| format!("rename {name} to {}", stem.display()))
            }
        }
    }

    /// How an entry in any other language plays, with an example that suits these files.
    pub fn command_hint<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
        const INTERPRETERS: [(&str, &str); 7] = [
            (".js", "node"),
            (".mjs", "node"),
            (".rb", "ruby"),
            (".pl", "perl"),
            (".lua", "lua"),
            (".php", "php"),
            (".sh", "sh"),
        ];
        let example = names.into_iter().find_map(|name| {
            let (_, program) = INTERPRETERS.iter().find(|(ending, _)| name.ends_with(ending))?;
            Some(format!("{program} {name}"))
        });
        format!(
            "a program in any other language can speak the arena's protocol: put it in a folder with a file entry.yaml that has a line such as `command: {}`",
            example.as_deref().unwrap_or("./bot")
        )
    }

    /// What makes a file in this language the contestant.
    pub fn expectation(self) -> &'static str {
        match self {
            Self::C | Self::Cpp => {
                "a C or C++ file that defines InitTetris, TermTetris, and Tetris or PlaceTetris"
            }
            Self::Pascal => "a Pascal unit with InitTetris, TermTetris, and Tetris or PlaceTetris",
            Self::Rust | Self::Crate => "a Rust file that calls `tetris_sdk::export!`",
            Self::Java => {
                "a Java class that implements TickPlayer, PlacePlayer or QualityPlayer, or has the \
                 methods InitTetris, Tetris and TermTetris"
            }
            Self::Python | Self::Notebook => {
                "a Python file that defines tetris, place or compute_move_quality"
            }
            Self::Rhai => {
                "a Rhai script that defines tetris, place, compute_move_quality or weights"
            }
            Self::Library => "one shared library",
        }
    }

    pub fn by_name(file: &Path) -> Option<Self> {
        if file.file_name()? == "Cargo.toml" {
            return Some(Self::Crate);
        }
        let extension = file.extension()?;
        let known = EXTENSIONS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known));
        known.map(|(_, language)| *language)
    }
}

/// Whether its name is that of a source file, a header or compiled Java.
pub fn is_code(file: &Path) -> bool {
    const ENDINGS: [&str; 11] =
        ["h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tpp", "def", "class", "jar"];
    let ending = file.extension().unwrap_or_default();
    Language::by_name(file).is_some()
        || ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
}

/// Whether it is machine code: a library or a program.
pub fn is_native(file: &Path) -> bool {
    const ELF_AND_MACH_O: [[u8; 4]; 3] = [*b"\x7fELF", *b"\xcf\xfa\xed\xfe", *b"\xca\xfe\xba\xbe"];
    let mut start = [0; 4];
    fs::File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && ELF_AND_MACH_O.contains(&start)
}

/// Refuses all but a file or a folder.
pub fn must_exist(path: &Path) -> Result<()> {
    match fs::metadata(path) {
        Ok(found) if found.is_file() || found.is_dir() => Ok(()),
        Ok(_) => Err(bad_input!("{} is neither a file nor a folder", path.display())),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let beside = names_in(folder_of(path));
            let hint = text::nearest(&file_name(path), beside.iter().map(String::as_str))
                .map(|name| format!("; did you mean `{name}`?"));
            Err(bad_input!("{} does not exist{}", path.display(), hint.unwrap_or_default()))
        }
        Err(error) => Err(super::shortage::read_error(path, &error)),
    }
}
