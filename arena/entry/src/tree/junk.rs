//! Tells an author's files from what editors, build tools and operating systems leave beside them.

use std::path::Path;

use crate::language::Language;
use crate::sources::file_name;
use crate::tokens::is_listed;

/// All names and extensions here are in lower case.
const JUNK_NAMES: &str =
    "__macosx __pycache__ node_modules cmakefiles thumbs.db desktop.ini pax_global_header icon\r";
const JUNK_EXTENSIONS: &str = "bak orig swp swo tmp pyc";
/// A folder that has one of these was made by a tool.
const TOOL_FOLDER_MARKS: [&str; 4] = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "maven-status"];

const NOT_DATA_STEMS: &str = "readme license licence copying changelog authors makefile \
    gnumakefile cmakelists cmakecache dockerfile gradlew mvnw requirements";
const NOT_DATA_NAMES: &str = "entry.yaml entry.yml match.yaml pom.xml build.xml cargo.lock \
    pyproject.toml setup.cfg uv.lock poetry.lock compile_commands.json";
const NOT_DATA_EXTENSIONS: &str = "h hh hpp hxx inc pyi md rst pdf doc docx odt rtf html log \
    o a d obj ppu class jar dll exe mk cmake gradle kts iml sln vcxproj lpi lps mcp";

/// Whether no entry needs this file or folder.
pub fn is_junk(path: &Path) -> bool {
    is_junk_name(&file_name(path))
        || path.is_dir() && TOOL_FOLDER_MARKS.iter().any(|mark| path.join(mark).exists())
}

pub(super) fn is_junk_name(name: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with('.')
        || name.starts_with("arena.db")
        || name.starts_with("~$")
        || name.ends_with('~')
        || name.starts_with('#') && name.ends_with('#')
        || is_listed(JUNK_NAMES, &name)
        || name.rsplit_once('.').is_some_and(|(_, extension)| is_listed(JUNK_EXTENSIONS, extension))
}

pub(super) fn is_data(path: &str) -> bool {
    let name = file_name(path.as_ref()).to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    Language::by_name(path.as_ref()).is_none()
        && !is_listed(NOT_DATA_STEMS, stem)
        && !is_listed(NOT_DATA_NAMES, &name)
        && !is_listed(NOT_DATA_EXTENSIONS, extension)
}
