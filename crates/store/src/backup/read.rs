use std::io::{BufRead, BufReader, Read};

use aws_lc_rs::digest::{Context, SHA256};
use data_encoding::HEXLOWER;
use flate2::read::MultiGzDecoder;
use guildhall_model::{Cell, Topic};
use serde_json::Value;

use super::{BackupError, Header, LINES_VERSION_MAX, Line};
use crate::{Row, Stored};

/// This limit is far above the size of the largest record, which is a list of 20,000 friends.
const LINE_BYTES_MAX: u64 = 16 * 1024 * 1024;

/// Describes a backup that has been read to its end and found intact.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub header: Header,
    pub cells: u64,
    pub records: u64,
    pub sha256: String,
}

/// Yields the cells and records of a backup. They are known to be correct only once the reader has
/// reached the end without an error.
pub struct Reader<R> {
    text: BufReader<MultiGzDecoder<R>>,
    hash: Context,
    summary: Summary,
    is_done: bool,
}

impl<R: Read> Reader<R> {
    pub fn open(file: R) -> Result<Self, BackupError> {
        let mut text = BufReader::new(MultiGzDecoder::new(file));
        let mut hash = Context::new(&SHA256);
        let mut line = Vec::new();
        // A small backup is unpacked whole by the first read, so damage anywhere in it may show here.
        if let Err(error) = text.by_ref().take(LINE_BYTES_MAX).read_until(b'\n', &mut line) {
            let is_gzip = text.get_ref().header().is_some();
            return Err(if is_gzip { damaged(error) } else { BackupError::NotABackup });
        }
        hash.update(&line);
        // The version is checked first, because a later format may have other fields.
        let header: Value = serde_json::from_slice(&line).map_err(|_| BackupError::NotABackup)?;
        match header["guildhall_backup"].as_u64().ok_or(BackupError::NotABackup)? {
            1..=LINES_VERSION_MAX => {}
            other => return Err(BackupError::UnknownFormat(other)),
        }
        let header = serde_json::from_value(header).map_err(damaged)?;
        let summary = Summary { header, cells: 0, records: 0, sha256: String::new() };
        Ok(Self { text, hash, summary, is_done: false })
    }

    /// Reads the rest of the backup, and returns its summary if it is intact.
    pub fn verify(mut self) -> Result<Summary, BackupError> {
        self.try_for_each(|stored| stored.map(drop))?;
        Some(self.summary)
            .filter(|summary| !summary.sha256.is_empty())
            .ok_or(damaged("it has no end"))
    }

    fn read(&mut self) -> Result<Option<Stored>, BackupError> {
        let mut line = Vec::new();
        self.text.by_ref().take(LINE_BYTES_MAX).read_until(b'\n', &mut line).map_err(damaged)?;
        if !line.ends_with(b"\n") {
            return Err(damaged("a line has no end"));
        }
        let stored = match serde_json::from_slice(&line)
            .map_err(|_| damaged("a line is malformed"))?
        {
            Line::Cell { topic, r#type, key, value, timestamp, expires_at, deleted } => {
                self.summary.cells += 1;
                let cell = Cell { expires_at, deleted, ..Cell::new(r#type, key, value, timestamp) };
                Stored::Cell { topic: Topic::trusted(topic), cell }
            }
            Line::Record { key, version, value, purge_time } => {
                self.summary.records += 1;
                Stored::Record { key, row: Row { version, value: value.into() }, purge_time }
            }
            Line::End { sha256 } => return self.finish(sha256).map(|()| None),
        };
        self.hash.update(&line);
        Ok(Some(stored))
    }

    fn finish(&mut self, sha256: String) -> Result<(), BackupError> {
        if HEXLOWER.encode(self.hash.clone().finish().as_ref()) != sha256 {
            return Err(damaged("its checksum is wrong"));
        }
        if !self.text.fill_buf().map_err(damaged)?.is_empty() {
            return Err(damaged("something follows its end"));
        }
        self.summary.sha256 = sha256;
        Ok(())
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Stored, BackupError>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = if self.is_done { None } else { self.read().transpose() };
        self.is_done = !matches!(next, Some(Ok(_)));
        next
    }
}

fn damaged(cause: impl std::fmt::Display) -> BackupError {
    BackupError::Damaged(cause.to_string())
}
