//! A backup consists of gzipped lines of JSON. The first line is a [`Header`]. Then there is one
//! line for each cell and record. The last line holds the SHA-256 of all the lines before it.

mod read;
mod restore;
#[cfg(test)]
mod tests;
mod write;

use guildhall_model::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::{
    read::{Reader, Summary},
    restore::{check_whole, has_been_served, restore},
    write::Writer,
};

/// Any change to the lines needs a new version, and a way to read the old one. Format 1 has the
/// same lines as format 2, but a build of format 1 would misread some of the newer records.
const VERSION: u64 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    #[serde(rename = "guildhall_backup")]
    version: u64,
    pub taken_at: Timestamp,
    /// This value shows whether a given cluster secret is the one that the data needs. The backup
    /// does not include the secret itself.
    pub secret_check: String,
}

impl Header {
    pub fn new(taken_at: Timestamp, secret_check: String) -> Self {
        Self { version: VERSION, taken_at, secret_check }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Cell {
        topic: String,
        r#type: String,
        key: String,
        value: String,
        timestamp: Timestamp,
        /// Zero means that the cell never expires.
        expires_at: Timestamp,
        deleted: bool,
    },
    Record {
        key: String,
        version: Timestamp,
        value: String,
        purge_time: Option<Timestamp>,
    },
    End {
        sha256: String,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("this is not a Guildhall backup")]
    NotABackup,
    #[error("it has backup format {0}, and this version of Guildhall reads formats 1 to {VERSION}")]
    UnknownFormat(u64),
    #[error("the backup is damaged or cut off: {0}")]
    Damaged(String),
    #[error("{0}")]
    Store(String),
}
