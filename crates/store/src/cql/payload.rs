//! A cell as one column, whose write time is the cell's timestamp.
//!
//! The database settles a tie by preferring a TTL and then the greater bytes. A marker has a TTL
//! and the greatest first byte, and a plain value is compared as itself, which is the merge order.

use guildhall_model::{Cell, Timestamp};

use crate::{Result, StoreError};

const VALUE: u8 = 0;
/// Followed by the expiry as a big-endian 64-bit number, and then the value.
const EXPIRING: u8 = 1;
const MARKER: u8 = 2;

pub fn encode(cell: &Cell) -> Vec<u8> {
    match cell.expiry() {
        _ if cell.deleted => vec![MARKER],
        Some(expiry) => [&[EXPIRING][..], &expiry.to_be_bytes(), cell.value.as_bytes()].concat(),
        None => [&[VALUE], cell.value.as_bytes()].concat(),
    }
}

pub fn decode(r#type: &str, key: &str, payload: &[u8], timestamp: Timestamp) -> Result<Cell> {
    let damaged = || StoreError("a cell in the database is damaged".into());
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
