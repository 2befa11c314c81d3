//! This module defines the bytes on disk. Any change here needs a new [`VERSION`] and a migration.
//!
//! | keyspace  | key                             | value                                         |
//! |-----------|---------------------------------|-----------------------------------------------|
//! | `cells`   | topic, 0, type, 0, key          | purge time, timestamp, expiry, deleted, value |
//! | `records` | key                             | purge time, version, value                    |
//! | `purges`  | purge time, table, the row's key | nothing                                      |
//! | `meta`    | `format`                        | the version, in decimal                       |
//!
//! Times are big-endian 64-bit microseconds, and zero means never. `deleted` and `table` are one
//! byte each.

use guildhall_model::{Address, Cell, Timestamp, Topic};

use crate::{Result, Row, StoreError};

pub const VERSION: u32 = 2;
/// Format 1 has the same layout as format 2. The version was raised because a build of format 1
/// would misread some of the newer records.
pub const FIRST_VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Table {
    Cells = 0,
    Records = 1,
}

pub fn cell_key(topic: &Topic, (r#type, key): Address<'_>) -> Vec<u8> {
    [topic.as_str().as_bytes(), r#type.as_bytes(), key.as_bytes()].join(&0)
}

/// Returns the first key that sorts after all the keys of a topic.
pub fn topic_end(topic: &Topic) -> Vec<u8> {
    [topic.as_str().as_bytes(), &[1]].concat()
}

/// Splits a cell's key into its topic and its address.
pub fn split_cell_key(key: &[u8]) -> Result<(&str, Address<'_>)> {
    let (topic, address) = text(key)?.split_once('\0').ok_or_else(damaged)?;
    Ok((topic, address.split_once('\0').ok_or_else(damaged)?))
}

pub fn encode_cell(cell: &Cell, purge_time: Option<Timestamp>) -> Vec<u8> {
    let times = [purge_time.unwrap_or(0), cell.timestamp, cell.expires_at].map(i64::to_be_bytes);
    [times.as_flattened(), &[u8::from(cell.deleted)], cell.value.as_bytes()].concat()
}

pub fn decode_cell((r#type, key): Address<'_>, bytes: &[u8]) -> Result<Cell> {
    let (_purge_time, bytes) = take_time(bytes)?;
    let (timestamp, bytes) = take_time(bytes)?;
    let (expires_at, bytes) = take_time(bytes)?;
    let (deleted, value) = bytes.split_first().ok_or_else(damaged)?;
    Ok(Cell {
        expires_at,
        deleted: *deleted != 0,
        ..Cell::new(r#type, key, text(value)?, timestamp)
    })
}

pub fn encode_row(row: &Row, purge_time: Option<Timestamp>) -> Vec<u8> {
    let times = [purge_time.unwrap_or(0), row.version].map(i64::to_be_bytes);
    [times.as_flattened(), &row.value].concat()
}

pub fn decode_row(bytes: &[u8]) -> Result<Row> {
    let (_purge_time, bytes) = take_time(bytes)?;
    let (version, value) = take_time(bytes)?;
    Ok(Row { version, value: value.to_vec() })
}

/// Decodes a record. A record whose purge time has come counts as absent, even if the purge has not
/// run yet.
pub fn current_row(stored: Option<&[u8]>, now: Timestamp) -> Result<Option<Row>> {
    match stored {
        Some(bytes) if purge_time(bytes)?.is_none_or(|time| now < time) => {
            decode_row(bytes).map(Some)
        }
        _ => Ok(None),
    }
}

/// Reads the purge time from the stored value of a cell or a record.
pub fn purge_time(value: &[u8]) -> Result<Option<Timestamp>> {
    Ok(Some(take_time(value)?.0).filter(|time| *time != 0))
}

pub fn purge_key(time: Timestamp, table: Table, key: &[u8]) -> Vec<u8> {
    [&time.to_be_bytes()[..], &[table as u8], key].concat()
}

pub fn purge_target(purge_key: &[u8]) -> Result<(Table, &[u8])> {
    match take_time(purge_key)?.1 {
        [0, key @ ..] => Ok((Table::Cells, key)),
        [1, key @ ..] => Ok((Table::Records, key)),
        _ => Err(damaged()),
    }
}

fn take_time(bytes: &[u8]) -> Result<(Timestamp, &[u8])> {
    let (time, rest) = bytes.split_first_chunk().ok_or_else(damaged)?;
    Ok((i64::from_be_bytes(*time), rest))
}

pub fn text(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| damaged())
}

fn damaged() -> StoreError {
    StoreError("a row in the data folder is damaged".into())
}
