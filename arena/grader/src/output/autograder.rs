//! The zip file that sets up a Gradescope autograder.

use std::io::{self, Read, Seek, Write};
use std::path::Path;

use anyhow::Result;
use tetris_common::{bad_input, file};
use tetris_entry::homework::JavaFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::{Games, Rubric};

const SETUP: &str = include_str!("gradescope/setup.sh");
const RUN: &str = include_str!("gradescope/run_autograder.sh");

/// `arena` is a build for Linux, which the zip carries so that the setup needs only Java.
pub fn write(
    path: &Path,
    arena: &Path,
    rubric: &Rubric,
    framework: &[JavaFile],
    games: Games,
    host: &dyn tetris_common::Host,
) -> Result<()> {
    let mut binary = std::fs::File::open(arena)
        .map_err(|error| bad_input!("cannot read {}: {error}", arena.display()))?;
    let mut header = [0; 20];
    if binary.read_exact(&mut header).is_err() || !header.starts_with(b"\x7fELF") {
        return Err(bad_input!(
            "{} is not a Linux program, and Gradescope runs Linux; name a Linux build of the arena with --arena-binary",
            arena.display()
        ));
    }
    if u16::from_le_bytes([header[18], header[19]]) != X86_64 {
        host.warn(
            "Gradescope's machines are x86-64; name such a build of the arena with --arena-binary",
        );
    }
    binary.rewind()?;
    let Games { count, first_seed, max_pieces, time } = games;
    let mut flags = format!(
        "--games={count}\n--seed={first_seed}\n--max-pieces={max_pieces}\n--time={}ms\n",
        time.as_millis().max(1)
    );
    flags += if framework.is_empty() {
        "--rubric=rubric.yaml\n"
    } else {
        "--rubric=rubric.yaml\n--framework=framework\n"
    };
    file::write_with(path, |file| {
        let mut zip = ZipWriter::new(io::BufWriter::new(file));
        let mut add = |name: &str, mode: u32, content: &mut dyn Read| {
            let options =
                SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
            zip.start_file(name, options.compression_level(Some(1)).unix_permissions(mode))?;
            anyhow::Ok(io::copy(content, &mut zip)?)
        };
        add("setup.sh", 0o755, &mut SETUP.as_bytes())?;
        add("run_autograder", 0o755, &mut RUN.as_bytes())?;
        add("flags.txt", 0o644, &mut flags.as_bytes())?;
        add("rubric.yaml", 0o644, &mut rubric.to_yaml().as_bytes())?;
        // Each has a folder of its own, since two files may have one name.
        for (index, source) in framework.iter().enumerate() {
            add(
                &format!("framework/{index:04}/{}", source.name),
                0o644,
                &mut source.text.as_bytes(),
            )?;
        }
        add("arena", 0o755, &mut binary)?;
        Ok(zip.finish()?.flush()?)
    })
}

/// The machine's number in an ELF header.
const X86_64: u16 = 62;
