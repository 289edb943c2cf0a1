//! What marks are given for, and how a method earns them.

mod causes;
pub mod challenge;
mod counterexample;
mod generate;
mod mistakes;
mod property;
mod rubric;
mod run;
mod score;
mod shrink;
mod source_causes;
mod suite;

pub use counterexample::Counterexample;
pub use property::{Property, room};
pub use rubric::{Marks, Rubric};
pub use score::{MethodResult, PropertyResult};
pub use source_causes::source_causes;
pub use suite::TestSuite;
