//! A small map that clients set key by key: a player's presence in one game, or a team's values.
//! No I/O.

use guildhall_core::{in_field, prelude::*};
use guildhall_identity::games::is_reserved;

/// A player's presence goes to every friend at every connect, so it stays small.
const KEYS_MAX: usize = 128;
const BYTES_MAX: usize = 64 * 1024;

/// Checks a caller's changes, and returns them as cells.
pub fn changes(
    r#type: &str,
    values: impl IntoIterator<Item = (String, String)>,
    remove: &[String],
    timestamp: Timestamp,
    now: Timestamp,
) -> Result<Vec<Cell>> {
    Cell::check_timestamp(timestamp, now)?;
    let mut cells = Vec::from_iter(
        values.into_iter().map(|(key, value)| Cell::new(r#type, key, value, timestamp)),
    );
    if cells.len() + remove.len() > KEYS_MAX {
        return Err(too_many_keys("a call"));
    }
    if cells.iter().any(|cell| remove.contains(&cell.key)) {
        bail!(invalid_argument, "a key is in both values and remove");
    }
    cells.extend(remove.iter().map(|key| Cell::marker(r#type, key, timestamp)));
    for cell in &cells {
        let field = if cell.deleted { "remove: a " } else { "values: a " };
        cell.check(now).map_err(|error| in_field(field, error))?;
    }
    Ok(cells)
}

/// Refuses a player's changes to keys that are reserved for the game's server.
pub fn check_not_reserved(changes: &[Cell], reserved: &[String]) -> Result<()> {
    if let Some(Cell { key, .. }) = changes.iter().find(|cell| is_reserved(&cell.key, reserved)) {
        bail!(
            permission_denied,
            Reserved { name: key },
            "only the game's server may set the key {key:?}"
        );
    }
    Ok(())
}

/// Stamps changes against the `known` cells of the map, which an error calls `what`.
pub fn stamp_within_limits(
    what: &str,
    known: Vec<Cell>,
    changes: Vec<Cell>,
    now: Timestamp,
) -> Result<Vec<Cell>> {
    let mut known = CellMap::from_iter(known);
    let bytes = |keys: &CellMap| keys.iter().map(Cell::weight).sum::<usize>();
    // A map that is over a limit already may still be changed, as long as it does not grow.
    let keys_max = KEYS_MAX.max(known.len());
    let bytes_max = BYTES_MAX.max(bytes(&known));
    let changes = stamps::for_writes(changes, &mut known, now);
    if known.len() > keys_max {
        return Err(too_many_keys(what));
    }
    if bytes(&known) > bytes_max {
        bail!(
            resource_exhausted,
            LimitReached { what: "key_bytes", limit: BYTES_MAX },
            "{what} is limited to {BYTES_MAX} bytes"
        );
    }
    Ok(changes)
}

fn too_many_keys(what: &str) -> Error {
    refusal!(
        resource_exhausted,
        LimitReached { what: "keys", limit: KEYS_MAX },
        "{what} is limited to {KEYS_MAX} keys, counting those removed in the last 24 hours"
    )
}
