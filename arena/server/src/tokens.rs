//! The secrets in private links and in cookies. Only their hashes are stored.

use anyhow::Result;
use sha2::{Digest, Sha256};
use tetris_common::host_failure;

pub fn draw() -> Result<String> {
    let mut bytes = [0; 20];
    getrandom::fill(&mut bytes).map_err(|error| host_failure!("cannot draw a token: {error}"))?;
    Ok(hex(&bytes))
}

/// A token is random, so a plain hash keeps it as well as a slow one would.
pub fn hash(token: &str) -> String {
    hex(&Sha256::digest(token))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The private link with this token, on the site at `address`.
pub fn link(address: &str, token: &str) -> String {
    format!("{address}/enter/{token}")
}
