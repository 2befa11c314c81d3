//! Topics as a game's server and its players use them directly.

mod links;
mod publish;
mod read;
mod sizes;
mod turns;

use guildhall_model::{Cell, CellMap, Error, Timestamp};

pub use self::{
    links::{LINK_REASON, close, link, open, unlink},
    publish::publish,
    read::{read, read_for_admin},
    sizes::Sizes,
    turns::Turns,
};
use crate::stamps;

/// Stamps each cell as [`stamps::for_write`] says, against its version in `known`. Merges them into
/// `known`, and returns one for each address.
pub fn stamp(cells: Vec<Cell>, known: &mut CellMap, now: Timestamp) -> Vec<Cell> {
    let mut batch = CellMap::default();
    for mut cell in cells {
        cell.timestamp = stamps::for_write(cell.timestamp, known.get(&cell.r#type, &cell.key), now);
        known.merge(cell.clone());
        batch.merge(cell);
    }
    batch.into_cells()
}

/// Puts the path to a field in front of an error that starts with the field's name.
pub fn in_field(path: &str, error: Error) -> Error {
    Error::new(error.code, format!("{path}{}", error.message.unwrap_or_default()))
}
