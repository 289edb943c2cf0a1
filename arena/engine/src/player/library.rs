//! Opens a shared library and finds the functions of `tetris.h` in it.

#![allow(unsafe_code)]

use std::error::Error;
use std::ffi::c_int;
use std::path::Path;

use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};
use tetris_player::Refusal;
use tetris_sdk::abi::{self, Table};

/// A loaded library.
pub struct Library(unix::Library);

impl Library {
    /// Runs the library's initialisers, which are the contestant's code.
    pub fn open(path: &Path) -> Result<Self, Refusal> {
        // SAFETY: loading foreign code is the job; the runner process is what contains it.
        // RTLD_NOW makes a missing symbol fail here, and not in the middle of a game.
        unsafe { unix::Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Self).map_err(
            |error| {
                let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
                let cause = cause.strip_prefix(&format!("{}: ", path.display())).unwrap_or(&cause);
                let fix = match cause.ends_with("executable") {
                    true => "; name a program with --command, or with --tbp if it speaks the Tetris Bot Protocol",
                    false => "",
                };
                Refusal::new(format!("it cannot be loaded as a shared library: {cause}{fix}"))
            },
        )
    }

    /// Valid only while the library lives, so [`super::native::Native`] borrows it.
    pub(super) fn table(&self) -> Result<Table, Refusal> {
        let missing = |name| {
            let fix = "define it as in tetris.h, or in Rust use `tetris_sdk::export!`";
            Refusal::new(format!("the library has no function `{name}`; {fix}"))
        };
        // SAFETY: each function is given the type that tetris.h declares for its name.
        unsafe {
            let version = self
                .find::<unsafe extern "C" fn() -> c_int>("TetrisAbiVersion", "v")
                .map_or(1, |ask| ask());
            if !(1..=abi::VERSION).contains(&version) {
                let known = abi::VERSION;
                return Err(Refusal::new(format!(
                    "it was built for ABI version {version}, and this arena knows version {known}; update the arena"
                )));
            }
            let mut table = Table::new(
                self.find("InitTetris", "sssPA7_A7_?l").ok_or_else(|| missing("InitTetris"))?,
                self.find("TermTetris", "v").ok_or_else(|| missing("TermTetris"))?,
            );
            table.tetris = self.find("Tetris", "PA256_?ssll");
            table.place = self.find("PlaceTetris", "PA256_?ssll");
            table.configure = self.find("ConfigureTetris", "PKcS0_");
            table.error = self.find("TetrisError", "v");
            table.rate = self.find("RateTetris", "PA256_?ss9Placement");
            table.connect = self.find("ConnectTetris", "PK10TetrisHost");
            table.versus = self.find("VersusTetris", "PK10VersusView");
            if table.tetris.is_none() && table.place.is_none() && table.versus.is_none() {
                return Err(missing("Tetris` or `PlaceTetris"));
            }
            Ok(table)
        }
    }

    /// Looks for the C name, then for the names that C++ makes of it with no `extern "C"`. In the
    /// mangled `arguments`, `?` is a `char`, which an entry's own types may make const or signed.
    ///
    /// # Safety
    /// `F` is the function's type.
    unsafe fn find<F: Copy>(&self, name: &str, arguments: &str) -> Option<F> {
        let mangled = ["Kc", "c", "Ka", "a"]
            .map(|cell| format!("_Z{}{name}{}", name.len(), arguments.replace('?', cell)));
        // SAFETY: by this function's contract.
        let look_up =
            |name: &str| unsafe { self.0.get::<F>(name.as_bytes()) }.ok().map(|symbol| *symbol);
        look_up(name).or_else(|| mangled.iter().find_map(|name| look_up(name)))
    }
}
