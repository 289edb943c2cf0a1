//! The network that rates 10x10 boards, and the search over it.
//!
//! The trainer compiles this module too, so that it learns from exactly the play that ships. The
//! module therefore uses nothing else of this crate.

pub mod inputs;
pub mod network;
pub mod search;
pub mod simd;
pub mod stack;
