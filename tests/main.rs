//! The built `arena` binary, tried as its users would.

mod bad_input;
mod builtins;
mod check;
mod cli;
mod cluster;
mod compare;
mod confinement;
mod docs;
mod grade;
mod interruption;
mod languages;
mod leaderboard;
mod manifests;
mod misbehaving;
mod plugins;
mod protocol;
mod release;
mod report;
mod run;
mod scaffold;
mod scripts;
mod store;
mod support;
mod terminal;
mod tune;
mod verify;
