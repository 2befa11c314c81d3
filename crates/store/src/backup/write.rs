use std::io::Write;

use aws_lc_rs::digest::{Context, SHA256};
use data_encoding::HEXLOWER;
use flate2::{Compression, write::GzEncoder};
use guildhall_model::Cell;
use serde::Serialize;

use super::{Header, Line};
use crate::{Frozen, Result, Row, StoreError, Stored};

/// The bytes of uncompressed text in one chunk. Making a chunk of this size takes about a
/// millisecond.
const CHUNK_BYTES: usize = 64 * 1024;

/// Yields a backup in chunks. After an error it never writes the last line, so a partial backup
/// cannot be mistaken for a complete one.
pub struct Writer {
    contents: Frozen,
    text: Vec<u8>,
    unfinished: Option<(GzEncoder<Vec<u8>>, Context)>,
}

impl Writer {
    pub fn new(header: &Header, contents: Frozen) -> Self {
        let gzip = GzEncoder::new(Vec::new(), Compression::fast());
        let mut text = Vec::new();
        append(&mut text, header);
        Self { contents, text, unfinished: Some((gzip, Context::new(&SHA256))) }
    }

    fn chunk(&mut self, mut gzip: GzEncoder<Vec<u8>>, mut hash: Context) -> Result<Vec<u8>> {
        while self.text.len() < CHUNK_BYTES
            && let Some(stored) = self.contents.next()
        {
            append(&mut self.text, &line(stored?)?);
        }
        let mut text = std::mem::take(&mut self.text);
        hash.update(&text);
        if text.len() < CHUNK_BYTES {
            append(&mut text, &Line::End { sha256: HEXLOWER.encode(hash.finish().as_ref()) });
            return Ok(gzip
                .write_all(&text)
                .and_then(|()| gzip.finish())
                .expect("it is in memory"));
        }
        gzip.write_all(&text).expect("it is in memory");
        let chunk = std::mem::take(gzip.get_mut());
        self.unfinished = Some((gzip, hash));
        Ok(chunk)
    }
}

impl Iterator for Writer {
    type Item = Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.unfinished.take().map(|(gzip, hash)| self.chunk(gzip, hash))
    }
}

fn append(text: &mut Vec<u8>, line: &impl Serialize) {
    serde_json::to_writer(&mut *text, line).expect("a line is plain data");
    text.push(b'\n');
}

fn line(stored: Stored) -> Result<Line> {
    Ok(match stored {
        Stored::Cell { topic, cell } => {
            let Cell { r#type, key, value, timestamp, expires_at, deleted, .. } = cell;
            Line::Cell {
                topic: topic.to_string(),
                r#type,
                key,
                value,
                timestamp,
                expires_at,
                deleted,
            }
        }
        Stored::Record { key, row: Row { version, value }, purge_time } => {
            let value = String::from_utf8(value);
            let value = value.map_err(|_| StoreError(format!("the record {key:?} is damaged")))?;
            Line::Record { key, version, value, purge_time }
        }
    })
}
