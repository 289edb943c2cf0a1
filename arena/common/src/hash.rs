//! Content hashes: what names a program, a version or a game's key.

use sha2::{Digest, Sha256};

/// SHA-256 over a list of parts. Each part carries its length, so no two lists collide.
#[derive(Clone, Default)]
pub struct Hasher(Sha256);

impl Hasher {
    pub fn part(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.update((bytes.as_ref().len() as u64).to_le_bytes());
        self.0.update(bytes);
        self
    }

    pub fn bytes(&self) -> [u8; 32] {
        self.0.clone().finalize().into()
    }

    /// The first 128 bits, as 32 hex digits.
    pub fn hex(&self) -> String {
        self.bytes()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
