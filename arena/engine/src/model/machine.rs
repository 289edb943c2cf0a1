//! The kind of machine that plays a game.

use tetris_common::machine::processor;
use tetris_sdk::Simd;

/// The kind of machine. Timed games are comparable only within one kind.
pub fn machine_kind() -> String {
    let cap = match Simd::is_capped() {
        true => format!(", capped at {}", Simd::current()),
        false => String::new(),
    };
    format!("{}{} {}{cap}", processor(), std::env::consts::ARCH, std::env::consts::OS)
}
