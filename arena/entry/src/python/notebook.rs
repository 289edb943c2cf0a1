//! Reads the code cells of a Jupyter notebook.

use anyhow::Result;
use serde_json::Value;
use tetris_common::{bad_input, text};

use crate::tree::SourceTree;

/// The cell magics whose body is Python.
const PYTHON_MAGICS: [&str; 4] = ["%%time", "%%capture", "%%prun", "%%writefile"];

pub struct Notebook {
    /// Each cell follows a line `# %% cell N`, by which the client names the place of an error.
    pub source: String,
    /// What its `pip install` lines ask for.
    pub installs: Vec<String>,
}

pub fn read(tree: &SourceTree, name: &str) -> Result<Notebook> {
    let refuse = |why: String| {
        bad_input!(
            "{} is not a notebook ({why}); save it again from Jupyter, or send a .py file",
            tree.shown(name)
        )
    };
    let file: Value = serde_json::from_str(&text::decode(&tree.bytes(name)?))
        .map_err(|error| refuse(error.to_string()))?;
    let cells = file["cells"].as_array().ok_or_else(|| refuse("it has no cells".into()))?;
    let mut notebook = Notebook { source: String::new(), installs: Vec::new() };
    for (number, cell) in (1..).zip(cells).filter(|(_, cell)| cell["cell_type"] == "code") {
        let parts =
            cell["source"].as_array().map_or(std::slice::from_ref(&cell["source"]), Vec::as_slice);
        let code: String = parts.iter().filter_map(Value::as_str).collect();
        let first = code.split_whitespace().next().unwrap_or_default();
        if !first.starts_with("%%") || PYTHON_MAGICS.contains(&first) {
            notebook.source += &format!("# %% cell {number}\n");
            code.lines().for_each(|line| notebook.add(line));
        }
    }
    Ok(notebook)
}

impl Notebook {
    /// A magic, a shell command or a call for help becomes `pass`, so lines keep their numbers.
    fn add(&mut self, line: &str) {
        let code = line.trim_start();
        let command = code.trim_start_matches(['%', '!']);
        let is_magic = code.starts_with("%%")
            || code.starts_with('!') && !code.starts_with("!=")
            || command != code && command.starts_with(char::is_alphabetic);
        let is_help = code.contains('?')
            && code
                .trim()
                .trim_matches('?')
                .chars()
                .all(|sign| sign.is_alphanumeric() || "._".contains(sign));
        if !is_magic && !is_help {
            self.source.extend([line, "\n"]);
            return;
        }
        self.source.extend([&line[..line.len() - code.len()], "pass\n"]);
        let words = shlex::split(command).unwrap_or_default();
        if let Some(at) =
            words.windows(2).position(|pair| pair[0].starts_with("pip") && pair[1] == "install")
        {
            let names = words[at + 2..].iter().take_while(|word| {
                !word.starts_with(['>', '|', '&', ';']) && !word.starts_with("2>")
            });
            self.installs.extend(
                names.filter(|word| !word.starts_with('-') && !word.ends_with(".txt")).cloned(),
            );
        }
    }
}
