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

/// This is the version of the lines themselves. Every release's `guildhall backup` checks the lines
/// that a later server sends, so a new version would break those commands.
const LINES_VERSION: u64 = 1;
/// Version 2 has the same lines as version 1. No release writes it.
const LINES_VERSION_MAX: u64 = 2;
/// This is the format of the cells and records. Only a restore needs to know it.
const DATA_FORMAT: u64 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    #[serde(rename = "guildhall_backup")]
    lines_version: u64,
    pub taken_at: Timestamp,
    /// Release 0.1.0 does not know `data`, and would misread newer records. So a backup with `data`
    /// has a text here that matches no secret, which makes that release refuse to restore it.
    secret_check: String,
    data: Option<DataNeeds>,
}

/// This says what a build needs to restore the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct DataNeeds {
    format: u64,
    /// This shows whether a cluster secret is the right one. It does not reveal the secret.
    secret_check: String,
}

impl Header {
    pub fn new(taken_at: Timestamp, secret_check: String) -> Self {
        Self {
            lines_version: LINES_VERSION,
            taken_at,
            secret_check: "restoring this needs a release after 0.1.0".into(),
            data: Some(DataNeeds { format: DATA_FORMAT, secret_check }),
        }
    }

    /// Fails unless this build can use the data, with the cluster secret that has this check.
    pub fn check_restorable(&self, secret_check: &str) -> Result<(), BackupError> {
        let expected = match &self.data {
            Some(data) if data.format > DATA_FORMAT => {
                return Err(BackupError::UnknownFormat(data.format));
            }
            Some(data) => &data.secret_check,
            None => &self.secret_check,
        };
        if secret_check == expected { Ok(()) } else { Err(BackupError::WrongSecret) }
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
    #[error(
        "it has backup format {0}, and this version of Guildhall reads formats 1 to {DATA_FORMAT}"
    )]
    UnknownFormat(u64),
    #[error("the cluster secret is not that of the server which the backup was taken from")]
    WrongSecret,
    #[error("the backup is damaged or cut off: {0}")]
    Damaged(String),
    #[error("{0}")]
    Store(String),
}
