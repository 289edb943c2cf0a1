//! The SDK against the rules: cases worked by hand, and properties against a plain referee.

mod arbitrary;
mod boards;
mod choosing;
mod games;
mod header;
mod pieces;
mod plain;
mod plugin;
mod reach;
mod versus;
mod worked;
