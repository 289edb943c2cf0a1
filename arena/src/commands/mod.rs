//! One file a command: its flags, and the parts that it joins.

pub mod ask;
pub mod check;
pub mod close;
pub mod compare;
pub mod export;
pub mod feedback;
pub mod games;
pub mod grade;
pub mod history;
pub mod invite;
pub mod leaderboard;
pub mod merge;
mod moves;
pub mod new;
pub mod play;
pub mod report;
pub mod run;
pub mod schema;
pub mod seal;
pub mod season;
pub mod serve;
pub mod tbp;
pub mod tune;
pub mod verify;
pub mod watch;
