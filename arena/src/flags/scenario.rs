//! The flags that stand for the keys of a scenario and of `limits`.

use std::time::Duration;

use tetris_common::numbers;
use tetris_engine::manifest::values::{self, Cap, Pieces};
use tetris_engine::manifest::{LimitKeys, ScenarioKeys};
use tetris_engine::model::spec::Limits;
use tetris_player::RuleSet;
use tetris_sdk::Order;

// A doc comment on a group of flags would become the summary of a command that has none.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct ScenarioFlags {
    /// The rule set: `challenge`, `homework`, `research` or `versus`
    #[arg(long, value_parser = values::rules, help_heading = "Scenario")]
    rules: Option<RuleSet>,

    /// The board's columns, from 1 to 256 [default: 10]
    #[arg(long, value_parser = values::side, help_heading = "Scenario")]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    width: Option<usize>,

    /// The board's rows, from 1 to 256 [default: 20]
    #[arg(long, value_parser = values::side, help_heading = "Scenario")]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    height: Option<usize>,

    /// `tetrominoes`, `pentominoes`, or drawings such as '##/#.,###' [default: tetrominoes]
    #[arg(long, value_parser = values::pieces, help_heading = "Scenario")]
    pieces: Option<Pieces>,

    /// `uniform`, `bag`, or piece indices to repeat, such as 0,3,3 [default: uniform]
    #[arg(long, value_parser = values::order, help_heading = "Scenario")]
    order: Option<Order>,

    /// A contestant's time for a game, such as 500ms, or `none` [default: 1s for challenge, else none]
    #[arg(long, value_parser = values::time, help_heading = "Scenario")]
    #[arg(allow_negative_numbers = true)]
    time: Option<Cap<Duration>>,

    /// A contestant's time for each piece, such as 20ms. Setting it turns off the default `time` [default: 20ms for versus, else none]
    #[arg(long, value_parser = values::time, help_heading = "Scenario")]
    #[arg(value_name = "TIME", allow_negative_numbers = true)]
    time_per_piece: Option<Cap<Duration>>,

    /// End a game after this many pieces, or `none` [default: 100000 for homework, 1000 for versus, else none]
    #[arg(long, value_parser = values::max_pieces, help_heading = "Scenario")]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    max_pieces: Option<Cap<u64>>,
}

impl ScenarioFlags {
    pub fn keys(&self) -> ScenarioKeys {
        let Self { rules, width, height, pieces, order, time, time_per_piece, max_pieces } =
            self.clone();
        ScenarioKeys {
            name: None,
            rules,
            width,
            height,
            pieces,
            order,
            time,
            time_per_piece,
            max_pieces,
        }
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct LimitFlags {
    /// The memory that a contestant may use [default: 1GiB]
    #[arg(long, value_parser = numbers::size, help_heading = "Limits")]
    #[arg(value_name = "SIZE")]
    memory: Option<u64>,

    /// The time that loading may take; it is not charged [default: 5s]
    #[arg(long, value_parser = numbers::duration, help_heading = "Limits")]
    #[arg(value_name = "TIME")]
    startup: Option<Duration>,

    /// How long a call may overrun the clock before it is stopped [default: 1s]
    #[arg(long, value_parser = numbers::duration, help_heading = "Limits")]
    #[arg(value_name = "TIME")]
    grace: Option<Duration>,
}

impl LimitFlags {
    pub fn keys(&self) -> LimitKeys {
        LimitKeys { memory: self.memory, startup: self.startup, grace: self.grace }
    }

    pub fn limits(&self) -> Limits {
        self.keys().limits()
    }
}
