//! Writes the library that exports a unit's routines.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use tetris_common::bad_input;

const WRAPPER: &str = include_str!("wrapper.pas");

/// The library that exports a unit's routines. The unit may have its own names for the types, so
/// the wrapper is told them by macros.
pub fn around(unit: &str, words: &[&str], file: &Path) -> Result<String> {
    let interface = words.split(|word| *word == "implementation").next().unwrap_or_default();
    let mut macros = format!("{{$macro on}}{{$define ENTRY_UNIT:={unit}}}");
    // Each routine, with the arguments whose types are the unit's own.
    let routines: [(&str, &[(usize, &str)]); 7] = [
        ("inittetris", &[(3, "PIECES")]),
        ("termtetris", &[]),
        ("tetris", &[(0, "TICK_BOARD")]),
        ("placetetris", &[(0, "PLACE_BOARD")]),
        ("ratetetris", &[(0, "RATE_BOARD"), (3, "RATE_PLACEMENT")]),
        ("configuretetris", &[]),
        ("tetriserror", &[]),
    ];
    for (routine, arguments) in routines {
        let Some(types) = argument_types(interface, routine) else { continue };
        write!(macros, "{{$define HAS_{routine}}}")?;
        for &(index, name) in arguments {
            match types.get(index).copied() {
                Some(["array", "of", .., own]) => write!(macros, "{{$define {name}_OF:={own}}}")?,
                Some([.., own]) => write!(macros, "{{$define {name}_TYPE:={own}}}")?,
                _ => {
                    return Err(bad_input!(
                        "{}: `{routine}` must have the arguments that tetris.h gives it, each with a type",
                        file.display()
                    ));
                }
            }
        }
    }
    Ok(macros + WRAPPER)
}

/// The type of each argument of a routine, if it is declared.
fn argument_types<'a>(interface: &'a [&'a str], routine: &str) -> Option<Vec<&'a [&'a str]>> {
    let declares =
        |pair: &[&str]| matches!(pair[0], "procedure" | "function") && pair[1] == routine;
    let rest = &interface[interface.windows(2).position(declares)? + 2..];
    let arguments =
        rest.strip_prefix(&["("]).unwrap_or_default().split(|word| *word == ")").next()?;
    let groups = arguments.split(|word| *word == ";").flat_map(|group| {
        let mut halves = group.split(|word| *word == ":");
        let names = halves.next().unwrap_or_default().split(|word| *word == ",");
        std::iter::repeat_n(halves.next().unwrap_or_default(), names.count())
    });
    Some(groups.collect())
}
