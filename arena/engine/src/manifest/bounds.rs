//! How large a manifest and its match may be. Each bound is far above real use.

pub const FILE_BYTES: u64 = 2 << 20;
pub const CONTESTANTS: usize = 10_000;
/// Ratings take time with the cube of this.
pub const VERSUS_CONTESTANTS: usize = 500;
pub const SCENARIOS: usize = 1_000;
/// Contestants times scenarios times `games`.
pub const PLANNED_GAMES: u64 = 100_000_000;
pub const NAME_CHARACTERS: usize = 200;
pub const SIDE: u64 = 256;
pub const PIECE_TYPES: usize = 128;
pub const ORDER_LENGTH: usize = 4096;
