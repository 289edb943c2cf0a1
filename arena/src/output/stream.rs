//! A table that is printed while its rows are made, so that its length costs no memory.

use std::io::{self, BufWriter, StdoutLock, Write};

use anyhow::Result;

use super::{Cell, Format, Table, csv, json, markdown};

/// How many rows are written together.
const BATCH_ROWS: usize = 256;

/// Prints the same text as a [`Table`] of the same rows.
pub struct TableStream {
    /// The rows that have not been written yet.
    pending: Table,
    format: Format,
    has_started: bool,
    out: BufWriter<StdoutLock<'static>>,
}

impl TableStream {
    pub fn new(keys: impl IntoIterator<Item = impl Into<String>>, format: Format) -> Self {
        let out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
        Self { pending: Table::new(keys), format, has_started: false, out }
    }

    /// Adds a row, which has a cell for each key.
    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) -> Result<()> {
        // A terminal's columns are as wide as their widest cell, so all its rows must wait.
        if self.pending.rows.len() == BATCH_ROWS && self.format != Format::Table {
            self.write_pending()?;
        }
        self.pending.row(cells);
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.write_pending()?;
        if self.format == Format::Json {
            writeln!(self.out, "]")?;
        }
        Ok(self.out.flush()?)
    }

    fn write_pending(&mut self) -> Result<()> {
        let (out, table, is_first) = (&mut self.out, &self.pending, !self.has_started);
        match self.format {
            Format::Table => super::print_table(table, Format::Table)?,
            Format::Json => {
                out.write_all(if is_first { b"[" } else { b"," })?;
                json::objects(out, table)?;
            }
            Format::Csv if is_first => csv::table(out, table)?,
            Format::Csv => csv::rows(out, table)?,
            Format::Markdown if is_first => markdown::table(out, table)?,
            Format::Markdown => markdown::rows(out, table)?,
        }
        self.pending.rows.clear();
        self.has_started = true;
        Ok(())
    }
}
