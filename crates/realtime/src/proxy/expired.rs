//! Expired cells stay in the store for a time. This module makes sure that their text is never
//! sent. It does no I/O.

use std::borrow::Cow;

use guildhall_model::{Cell, CellMap, Timestamp, limits::TIMESTAMP_AHEAD_MAX, micros};

/// An expiry that has passed on every clock.
const LONG_AGO: Timestamp = 1;

fn has_expired(cell: &Cell, now: Timestamp) -> bool {
    cell.expiry().is_some_and(|expiry| expiry <= now)
}

/// Returns a version without the text. It still beats every older version of the cell.
fn emptied(cell: &Cell) -> Cell {
    Cell::new(&cell.r#type, &cell.key, "", cell.timestamp).expiring(LONG_AGO)
}

/// The recent cells that a topic's last snapshot left out because they had expired.
///
/// An older version of such a cell may still be on its way from a router. A client that never got
/// the expired version would accept the older one. The proxy therefore filters the older one out.
#[derive(Default)]
pub struct LeftOut(Option<Box<CellMap>>);

impl LeftOut {
    /// Removes the expired cells from a snapshot, and remembers the recent ones.
    pub fn take_from(snapshot: &mut Cow<'_, [Cell]>, now: Timestamp) -> Self {
        if !snapshot.iter().any(|cell| has_expired(cell, now)) {
            return Self(None);
        }
        let expired = snapshot.to_mut().extract_if(.., |cell| has_expired(cell, now));
        let recent = expired.filter(|cell| cell.timestamp > now - micros(TIMESTAMP_AHEAD_MAX));
        let recent = CellMap::from_iter(recent.map(|cell| emptied(&cell)));
        Self((!recent.is_empty()).then(|| Box::new(recent)))
    }

    /// Returns the cells of an update as clients get them. An expired cell loses its text. A cell
    /// is dropped if it loses to one that was left out.
    pub fn filter<'a>(&self, update: &'a [Cell], now: Timestamp) -> Cow<'a, [Cell]> {
        let is_overtaken = |cell: &Cell| {
            let left_out = self.0.as_ref().and_then(|cells| cells.get(&cell.r#type, &cell.key));
            left_out.is_some_and(|left_out| left_out.beats(cell))
        };
        if !update.iter().any(|cell| has_expired(cell, now) || is_overtaken(cell)) {
            return Cow::Borrowed(update);
        }
        let current = update.iter().filter(|cell| !is_overtaken(cell));
        current
            .map(|cell| if has_expired(cell, now) { emptied(cell) } else { cell.clone() })
            .collect()
    }
}
