//! The headers that the arena supplies: `tetris.h`, the Mac Toolbox's, and those of C++ before 1998.

use crate::program::File;
use crate::sources::file_name;
use crate::tokens::is_listed;

/// Where they lie in a build.
pub const FOLDER: &str = ".arena";
pub const TOOLBOX: &str = "arena_toolbox.h";

/// `memory.h` and `strings.h` in lower case are the system's own.
const TOOLBOX_HEADERS: &str = "Carbon ConditionalMacros CoreServices DateTimeUtils Errors Events \
    FixMath LowMem MacErrors MacHeaders MacMemory MacTypes Memory OSUtils QuickDraw Sound Strings \
    TextUtils Timer ToolUtils Types Dialogs Files Fonts Gestalt MacWindows Math64 Menus Processes \
    Resources SIOUX";
const C_HEADERS: &str = "assert complex ctype errno fcntl features fenv float inttypes limits \
    locale malloc math memory random search setjmp signal stdarg stdbool stddef stdint stdio stdlib \
    string strings time unistd wchar";
/// These had a `.h`, and no `namespace std`.
const OLD_CPP_HEADERS: &str = "algorithm bitset deque fstream functional iomanip iostream iterator \
    list map new queue set sstream stack utility vector";

const TOOLBOX_CALLS: &str = "NewPtr NewPtrClear DisposePtr NewHandle NewHandleClear DisposeHandle \
    BlockMove BlockMoveData BlockZero TickCount Microseconds Random DebugStr SysBeep __cntlzw";
const MACROS: [&str; 2] = ["DebugStr", "SysBeep"];
const TOOLBOX_TYPES: &str = "Boolean Byte SignedByte Ptr Handle OSErr SInt8 SInt16 SInt32 SInt64 \
    UInt8 UInt16 UInt32 UInt64 Point Rect Size nil noErr true false";

pub fn is_toolbox_call(word: &str) -> bool {
    is_listed(TOOLBOX_CALLS, word)
}

/// Whether a compiler's errors name one of the Toolbox's types or constants.
pub fn misses_toolbox(message: &str) -> bool {
    let errors = message.lines().filter_map(|line| Some(line.split_once("error: ")?.1));
    let mut words =
        errors.flat_map(|error| error.split(|sign: char| !sign.is_ascii_alphanumeric()));
    message.contains("pascal ") || words.any(|word| is_listed(TOOLBOX_TYPES, word))
}

/// Whether this is a header of the C or C++ library, spelled as the system spells it.
pub fn is_standard(path: &str) -> bool {
    path.strip_suffix(".h").map_or(!path.contains('.'), |stem| is_listed(C_HEADERS, stem))
}

/// The Toolbox's header, without the functions that the entry defines itself. On the Mac each was
/// in a header of its own, so an entry could have its own `Random`.
pub fn toolbox(is_own: impl Fn(&str) -> bool) -> File {
    let own = TOOLBOX_CALLS.split(' ').filter(|call| is_own(call) && !MACROS.contains(call));
    let (before, after): (String, String) = own
        .map(|call| (format!("#define {call} unused{call}\n"), format!("#undef {call}\n")))
        .unzip();
    let text = format!("{before}{}{after}", include_str!("toolbox.h"));
    File { name: format!("{FOLDER}/{TOOLBOX}"), bytes: text.into() }
}

/// The header that stands in for this one, named from [`FOLDER`].
pub fn header(path: &str) -> Option<File> {
    let name = file_name(path.as_ref());
    let lower = name.to_ascii_lowercase();
    let stem = lower.strip_suffix(".h")?;
    let folder = path.strip_suffix(&name)?;
    let is_toolbox = TOOLBOX_HEADERS.split(' ').any(|known| known.eq_ignore_ascii_case(stem));
    let text = match folder {
        _ if stem == "tetris" => {
            return Some(File { name: lower, bytes: tetris_sdk::abi::HEADER.into() });
        }
        _ if is_standard(path) => return None,
        "" | "Carbon/" | "CoreServices/" if is_toolbox => format!("#include <{TOOLBOX}>\n"),
        "" if is_listed(C_HEADERS, stem) => format!("#include <{lower}>\n"),
        "" if is_listed(OLD_CPP_HEADERS, stem) => {
            format!("#include <{stem}>\nusing namespace std;\n")
        }
        _ => return None,
    };
    Some(File { name: format!("old_{lower}"), bytes: text.into() })
}
