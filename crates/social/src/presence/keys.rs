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
        return Err(Limits::PRESENCE.too_many_keys("a call"));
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

/// The limits of one kind of map.
#[derive(Clone, Copy)]
pub struct Limits {
    /// This many deleted keys are free. Any more count as keys for as long as their markers are kept.
    pub markers_max: usize,
}

impl Limits {
    pub const PRESENCE: Self = Self { markers_max: 0 };

    /// Stamps changes against the `known` cells of the map, which an error calls `what`.
    pub fn stamp(
        self,
        what: &str,
        known: Vec<Cell>,
        changes: Vec<Cell>,
        now: Timestamp,
    ) -> Result<Vec<Cell>> {
        let mut known = CellMap::from_iter(known);
        let (old_keys, old_bytes) = self.size(&known);
        let changes = stamps::for_writes(changes, &mut known, now);
        let (keys, bytes) = self.size(&known);
        // A map that is over a limit already may still be changed, as long as it does not grow.
        if keys > KEYS_MAX.max(old_keys) {
            return Err(self.too_many_keys(what));
        }
        if bytes > BYTES_MAX.max(old_bytes) {
            bail!(
                resource_exhausted,
                LimitReached { what: "key_bytes", limit: BYTES_MAX },
                "{what} is limited to {BYTES_MAX} bytes"
            );
        }
        Ok(changes)
    }

    /// Returns how many keys and bytes count towards the limits.
    fn size(self, map: &CellMap) -> (usize, usize) {
        let markers = map.iter().filter(|cell| cell.deleted).skip(self.markers_max);
        let counted = map.iter().filter(|cell| !cell.deleted).chain(markers);
        counted.fold((0, 0), |(keys, bytes), cell| (keys + 1, bytes + cell.weight()))
    }

    fn too_many_keys(self, what: &str) -> Error {
        let removed = match self.markers_max {
            0 => "those removed in the last 24 hours".into(),
            free => format!("any beyond {free} that were removed in the last 24 hours"),
        };
        refusal!(
            resource_exhausted,
            LimitReached { what: "keys", limit: KEYS_MAX },
            "{what} is limited to {KEYS_MAX} keys, counting {removed}"
        )
    }
}
