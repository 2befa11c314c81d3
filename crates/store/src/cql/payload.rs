//! This module encodes a cell into the two value columns of a row.
//!
//! When two writes have the same write time, the database picks the winner by its own rule. It
//! prefers a value with a TTL, then the TTL that ends later, and only then the greater bytes.
//!
//! - `payload` holds markers and values that never expire. Its write time is the cell's timestamp.
//!   A marker has a TTL and the greatest first byte, so the database's rule agrees with our merge
//!   rule.
//! - `expiring` holds values that expire, because the database's rule would pick the wrong one. The
//!   column is a map, so all versions with the same timestamp are kept, and the reader merges them.

use std::collections::BTreeMap;

use guildhall_model::{Cell, Timestamp};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Result, StoreError};

const VALUE: u8 = 0;
/// This tag is followed by the expiry as a big-endian 64-bit number, and then by the value. Format
/// 1 kept such bytes in the `payload` column, and they are still read from there.
const EXPIRING: u8 = 1;
pub const MARKER: u8 = 2;

/// The `expiring` column. Each key is a hash of its value, which is a big-endian 64-bit timestamp
/// followed by a payload.
pub type Versions = BTreeMap<i64, Vec<u8>>;

/// A row's type and key, its `payload` column, the write time of that column, and its `expiring`
/// column.
pub type Columns<'a> = (&'a str, &'a str, Option<&'a [u8]>, Option<Timestamp>, Option<Versions>);

pub fn encode(cell: &Cell) -> Vec<u8> {
    match cell.expiry() {
        _ if cell.deleted => vec![MARKER],
        Some(expiry) => [&[EXPIRING][..], &expiry.to_be_bytes(), cell.value.as_bytes()].concat(),
        None => [&[VALUE], cell.value.as_bytes()].concat(),
    }
}

pub fn encode_expiring(cell: &Cell) -> Versions {
    let version = [&cell.timestamp.to_be_bytes()[..], &encode(cell)].concat();
    Versions::from([(xxh3_64(&version) as i64, version)])
}

/// Returns the winner among all the versions in a row.
pub fn decode_row(columns: Columns<'_>) -> Result<Cell> {
    let (r#type, key, payload, write_time, expiring) = columns;
    let mut versions = Vec::new();
    if let (Some(payload), Some(timestamp)) = (payload, write_time) {
        versions.push(decode(r#type, key, payload, timestamp)?);
    }
    for version in expiring.unwrap_or_default().values() {
        let (timestamp, payload) = version.split_first_chunk().ok_or_else(damaged)?;
        versions.push(decode(r#type, key, payload, i64::from_be_bytes(*timestamp))?);
    }
    let winner = |best: Cell, next: Cell| if next.beats(&best) { next } else { best };
    versions.into_iter().reduce(winner).ok_or_else(damaged)
}

pub fn decode(r#type: &str, key: &str, payload: &[u8], timestamp: Timestamp) -> Result<Cell> {
    let (expires_at, value) = match payload {
        [MARKER] => return Ok(Cell::marker(r#type, key, timestamp)),
        [VALUE, value @ ..] => (0, value),
        [EXPIRING, rest @ ..] => {
            let (expiry, value) = rest.split_first_chunk().ok_or_else(damaged)?;
            (i64::from_be_bytes(*expiry), value)
        }
        _ => return Err(damaged()),
    };
    let value = str::from_utf8(value).map_err(|_| damaged())?;
    Ok(Cell { expires_at, ..Cell::new(r#type, key, value, timestamp) })
}

fn damaged() -> StoreError {
    StoreError("a cell in the database is damaged".into())
}
