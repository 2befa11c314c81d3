//! A small map that clients set key by key: a player's presence in one game, or a team's values.

use guildhall_model::{
    Cell, CellMap, Error, Result, Timestamp, Topic,
    limits::{PRESENCE_BYTES_MAX, PRESENCE_KEYS_MAX},
};
use guildhall_store::{Scan, read_all};

use crate::{Api, topics};

/// Checks a caller's changes.
pub fn changes(
    api: &Api,
    r#type: &str,
    values: impl IntoIterator<Item = (String, String)>,
    remove: &[String],
    timestamp: Timestamp,
) -> Result<Vec<Cell>> {
    let now = api.env.now();
    Cell::check_timestamp(timestamp, now)?;
    let mut cells = Vec::from_iter(
        values.into_iter().map(|(key, value)| Cell::new(r#type, key, value, timestamp)),
    );
    if cells.len() + remove.len() > PRESENCE_KEYS_MAX {
        return Err(too_many_keys("a call"));
    }
    if cells.iter().any(|cell| remove.contains(&cell.key)) {
        return Err(Error::invalid_argument("a key is in both values and remove"));
    }
    cells.extend(remove.iter().map(|key| Cell::marker(r#type, key, timestamp)));
    for cell in &cells {
        let field = if cell.deleted { "remove: a " } else { "values: a " };
        cell.check(now).map_err(|error| topics::in_field(field, error))?;
    }
    Ok(cells)
}

pub async fn read(api: &Api, topic: &Topic, r#type: &str) -> Result<CellMap> {
    Ok(CellMap::from_iter(read_all(&*api.store, topic, Scan::of_type(r#type)).await?))
}

pub fn stamp_within_limits(
    api: &Api,
    mut known: CellMap,
    what: &str,
    cells: Vec<Cell>,
) -> Result<Vec<Cell>> {
    let size = |keys: &CellMap| (keys.iter().count(), keys.iter().map(Cell::weight).sum::<usize>());
    let (count_before, bytes_before) = size(&known);
    let cells = topics::stamp(cells, &mut known, api.env.now());
    let (count, bytes) = size(&known);
    if count > PRESENCE_KEYS_MAX.max(count_before) {
        return Err(too_many_keys(what));
    }
    if bytes > PRESENCE_BYTES_MAX.max(bytes_before) {
        return Err(Error::resource_exhausted(format!(
            "{what} is limited to {PRESENCE_BYTES_MAX} bytes"
        )));
    }
    Ok(cells)
}

fn too_many_keys(what: &str) -> Error {
    Error::resource_exhausted(format!(
        "{what} is limited to {PRESENCE_KEYS_MAX} keys, counting those removed in the last 24 hours"
    ))
}
