//! The result file.

use std::path::Path;

use anyhow::Result;

use crate::contestant::Version;
use crate::results::Results;

pub struct Store {}

impl Store {
    /// Creates the file if there is none.
    pub fn open(_path: &Path) -> Result<Self> {
        todo!()
    }

    /// A missing file is bad input.
    pub fn open_existing(_path: &Path) -> Result<Self> {
        todo!()
    }

    /// `selector` is `prev` or the start of a version's id. Its program is staged again.
    pub fn find_version(&self, _name: &str, _selector: &str) -> Result<Version> {
        todo!()
    }

    /// The match of this name as it was last run, or else the last match run.
    pub fn results(&self, _name: Option<&str>) -> Result<Results> {
        todo!()
    }
}
