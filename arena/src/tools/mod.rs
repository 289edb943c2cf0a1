//! The tools for authors and teachers.

pub mod ask;
pub mod check;
pub mod compare;
pub mod grade;
pub mod new;
pub mod tune;
