//! The homework's challenge problem.

/// Not built yet.
pub type Lookahead = crate::Lowest;
