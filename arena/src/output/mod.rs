//! Results on their way to standard output, in one file a format.

mod csv;
mod json;
mod markdown;
mod results;
mod table;
mod terminal;

pub use results::print_results;
pub use table::{Cell, Table};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
}

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct FormatFlags {
    /// How to print the results
    #[arg(long, value_name = "FORMAT", default_value = "table", ignore_case = true)]
    format: Format,

    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

impl FormatFlags {
    pub fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }
}
