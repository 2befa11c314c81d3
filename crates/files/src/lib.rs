//! The files that a studio brings, as people and spreadsheets save them. A row that is at fault is
//! rejected by its line, and a file that could be read in two ways is refused whole.

mod columns;
mod dates;
mod decoration;
mod graph;
mod header;
mod ids;
mod pairs;
mod rows;
mod tables;
#[cfg(test)]
mod tests;

use std::{fs::File, path::Path};

use anyhow::{Context, Result};

pub use self::{
    graph::Graph,
    header::Header,
    pairs::{blocks, friends},
    tables::{bans, deletions, end_of_ban, players},
};

/// Each row comes with the number of its line.
pub struct Sheet<T> {
    pub rows: Vec<(u64, T)>,
    pub rejected: Vec<(u64, String)>,
    pub ignored_columns: Vec<String>,
}

impl<T> Sheet<T> {
    pub fn read(path: &Path, parse: impl FnOnce(File) -> Result<Self>) -> Result<Self> {
        let read = || parse(File::open(path)?);
        read().with_context(|| path.display().to_string())
    }

    /// `parse` gives `None` for a row that only repeats an earlier one.
    fn of(rows: &[rows::Row], mut parse: impl FnMut(&rows::Row) -> Result<Option<T>>) -> Self {
        let mut sheet =
            Self { rows: Vec::new(), rejected: Vec::new(), ignored_columns: Vec::new() };
        for row in rows {
            match parse(row) {
                Ok(parsed) => sheet.rows.extend(parsed.map(|parsed| (row.line, parsed))),
                Err(error) => sheet.rejected.push((row.line, format!("{error:#}"))),
            }
        }
        sheet
    }
}
