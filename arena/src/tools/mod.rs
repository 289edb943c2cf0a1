//! The tools for authors and teachers.

pub mod check;
pub mod compare;
pub mod grade;
pub mod new;
pub mod tune;
