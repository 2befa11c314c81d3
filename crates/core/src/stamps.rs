//! Stamps and times that stay sensible after a clock has been wrong. No I/O.
//!
//! A stamp only ever rises, so one that was made while a clock ran ahead stays ahead for as long as
//! the error was. No caller may stamp more than five minutes ahead, which is how such a stamp is
//! recognised.

use crate::basics::*;

pub fn is_from_a_wrong_clock(stamp: Timestamp, now: Timestamp) -> bool {
    stamp > now + micros(TIMESTAMP_AHEAD_MAX)
}

/// Returns the time of something that is stamped `stamp` now. Ends and lifetimes count from this.
pub fn time_of(stamp: Timestamp, now: Timestamp) -> Timestamp {
    if is_from_a_wrong_clock(stamp, now) { now } else { stamp }
}

/// Returns the stamp for a write that a caller stamped `asked`, where zero means no stamp.
///
/// The caller's stamp is kept, unless it could never win against `stored`. Otherwise the write is
/// stamped above both the clock and `stored`, so that it is not lost.
pub fn for_write(asked: Timestamp, stored: Option<&Cell>, now: Timestamp) -> Timestamp {
    let stored = stored.map_or(0, |cell| cell.timestamp);
    if asked == 0 || is_from_a_wrong_clock(stored, now) { now.max(stored + 1) } else { asked }
}

/// Stamps each cell as [`for_write`] says, against its version in `known`. Merges the cells into
/// `known`, and returns one for each address.
pub fn for_writes(cells: Vec<Cell>, known: &mut CellMap, now: Timestamp) -> Vec<Cell> {
    let mut batch = CellMap::default();
    for mut cell in cells {
        cell.timestamp = for_write(cell.timestamp, known.get(&cell.r#type, &cell.key), now);
        known.merge(cell.clone());
        batch.merge(cell);
    }
    batch.into_cells()
}

/// Whether a token or a code that was given `lifetime` is still good. One from a clock that ran
/// ahead is not, since it would otherwise last for hours.
pub fn is_unexpired(expires_at: Timestamp, lifetime: Duration, now: Timestamp) -> bool {
    now < expires_at && !is_from_a_wrong_clock(expires_at - micros(lifetime), now)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Timestamp = 1_800_000_000_000_000;
    const LATEST: Timestamp = NOW + micros(TIMESTAMP_AHEAD_MAX);

    #[test]
    fn a_callers_stamp_loses_only_to_one_that_a_caller_could_have_made() {
        let against = |asked, stored| for_write(asked, Some(&Cell::marker("t", "", stored)), NOW);
        assert_eq!([against(5, LATEST), against(5, LATEST + 1)], [5, LATEST + 2]);
        assert_eq!([against(0, 5), against(0, LATEST)], [NOW, LATEST + 1]);
    }

    #[test]
    fn what_a_wrong_clock_issued_has_expired() {
        let minute = Duration::from_secs(60);
        let is_good = |issued_at| is_unexpired(issued_at + micros(minute), minute, NOW);
        let issued = [NOW - micros(minute), NOW - 1, LATEST, LATEST + 1];
        assert_eq!(issued.map(is_good), [false, true, true, false]);
    }
}
