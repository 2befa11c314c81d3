//! One topic's cells in a router's memory. This module does no I/O.

use std::sync::Arc;

use guildhall_model::{Address, Cell, Timestamp, limits::ONLINE_MARKER_HORIZON, peer::Selection};
use guildhall_store::LOG_CELLS_READ;
use tokio::time::Instant;

/// The bytes that a cell takes in memory, in addition to its weight.
const CELL_OVERHEAD: usize = 96;

/// A copy has all the cells of a state topic, or the newest cells of a log. Merging is free of
/// order, so writes can be merged before the store's cells have been loaded.
pub struct TopicCopy {
    /// They are sorted by address. Snapshots share them until the next write.
    cells: Arc<Vec<Cell>>,
    is_log: bool,
    weight: usize,
    /// No cell is due to be purged before this time.
    next_purge: Timestamp,
    /// When the copy was last given a cell that it may purge.
    last_purgeable_at: Instant,
    created_at: Instant,
}

impl TopicCopy {
    pub fn new(is_log: bool) -> Self {
        Self {
            cells: Arc::default(),
            is_log,
            weight: 0,
            next_purge: Timestamp::MAX,
            last_purgeable_at: Instant::now(),
            created_at: Instant::now(),
        }
    }

    pub fn cells(&self) -> Arc<Vec<Cell>> {
        self.cells.clone()
    }

    pub fn is_log(&self) -> bool {
        self.is_log
    }

    pub fn weight(&self) -> usize {
        self.weight
    }

    pub fn memory(&self) -> usize {
        self.weight + self.cells.capacity() * CELL_OVERHEAD
    }

    /// Merges cells that have distinct addresses.
    pub fn merge(&mut self, new_cells: &[Cell]) {
        let cells = Arc::make_mut(&mut self.cells);
        let mut added = Vec::new();
        for cell in new_cells {
            match position(cells, cell.address()) {
                Ok(index) if cell.beats(&cells[index]) => {
                    self.weight -= cells[index].weight();
                    cells[index].clone_from(cell);
                }
                Ok(_) => continue,
                Err(_) => added.push(cell.clone()),
            }
            self.weight += cell.weight();
            if let Some(time) = purge_time(cell) {
                self.next_purge = self.next_purge.min(time);
                self.last_purgeable_at = Instant::now();
            }
        }
        insert(cells, added);
        if self.is_log {
            let excess = cells.len().saturating_sub(LOG_CELLS_READ);
            self.weight -= cells.drain(..excess).map(|cell| cell.weight()).sum::<usize>();
        }
    }

    /// Removes the short-lived markers that the store has purged by now. Returns false if the copy
    /// must be loaded again instead.
    pub fn purge(&mut self, now: Timestamp) -> bool {
        if now < self.next_purge {
            return true;
        }
        // The clock may be ahead, so a marker goes only after the copy has had it for a whole
        // horizon. In a topic that keeps getting markers, only the store knows which are that old.
        if self.last_purgeable_at.elapsed() < ONLINE_MARKER_HORIZON {
            return self.created_at.elapsed() < ONLINE_MARKER_HORIZON;
        }
        let cells = Arc::make_mut(&mut self.cells);
        cells.retain(|cell| purge_time(cell).is_none_or(|time| now < time));
        self.weight = cells.iter().map(Cell::weight).sum();
        self.next_purge = cells.iter().filter_map(purge_time).min().unwrap_or(Timestamp::MAX);
        true
    }
}

/// Other cells are not purged from a copy. They go when it is next loaded, within half a day.
fn purge_time(cell: &Cell) -> Option<Timestamp> {
    cell.purge_time(0).filter(|_| cell.is_short_lived())
}

fn position(cells: &[Cell], address: Address<'_>) -> Result<usize, usize> {
    cells.binary_search_by(|cell| cell.address().cmp(&address))
}

/// Adds cells at addresses that `cells` does not have yet.
fn insert(cells: &mut Vec<Cell>, mut added: Vec<Cell>) {
    let by_address = |one: &Cell, other: &Cell| one.address().cmp(&other.address());
    added.sort_by(by_address);
    let Some(first) = added.first() else { return };
    let start = cells.partition_point(|cell| cell.address() < first.address());
    // Most topics never grow again, so spare room would be wasted.
    cells.reserve_exact(added.len());
    cells.extend(added);
    cells[start..].sort_by(by_address);
}

/// Returns the selected cells among some that are sorted by address.
pub fn select(cells: &[Cell], selection: &Selection) -> Vec<Cell> {
    let mut selected = Vec::with_capacity(selection.addresses.len());
    if let Some(r#type) = &selection.r#type {
        let start = cells.partition_point(|cell| cell.r#type < *r#type);
        selected.extend(cells[start..].iter().take_while(|cell| cell.r#type == *r#type).cloned());
    }
    for address in &selection.addresses {
        let index = position(cells, (&address.r#type, &address.key));
        selected.extend(index.ok().map(|index| cells[index].clone()));
    }
    selected
}

#[cfg(test)]
mod tests {
    use guildhall_model::{CellMap, limits::MARKER_HORIZON, micros, names::ONLINE};
    use tokio::time::advance;

    use super::*;

    const NOW: Timestamp = 1_800_000_000_000_000;

    #[test]
    fn a_copy_has_what_the_store_would_return_whatever_the_order_of_the_writes() {
        let cell = |number: usize| {
            let r#type = format!("{:03}", number * 37 % 300);
            Cell::new(r#type, "", "v".repeat(number % 5), (number * 7 % 11) as i64)
        };
        for is_log in [false, true] {
            let mut copy = TopicCopy::new(is_log);
            let mut stored = CellMap::default();
            for batch in Vec::from_iter((0..900).map(cell)).chunks(7) {
                copy.merge(batch);
                batch.iter().for_each(|cell| _ = stored.merge(cell.clone()));
                let left_out = if is_log { stored.len().saturating_sub(LOG_CELLS_READ) } else { 0 };
                assert!(copy.cells.iter().eq(stored.iter().skip(left_out)));
                assert_eq!(copy.weight, copy.cells.iter().map(Cell::weight).sum::<usize>());
            }
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_marker_is_kept_for_its_horizon_even_if_the_clock_is_ahead() {
        let mut copy = TopicCopy::new(false);
        copy.merge(&[Cell::marker(ONLINE, "k", NOW), Cell::marker("t", "k", NOW)]);
        let far_ahead = NOW + 2 * micros(MARKER_HORIZON);
        assert!(copy.purge(far_ahead) && copy.cells.len() == 2);
        advance(ONLINE_MARKER_HORIZON).await;
        assert!(copy.purge(far_ahead) && copy.cells.len() == 1);

        copy.merge(&[Cell::marker(ONLINE, "k", NOW)]);
        assert!(!copy.purge(far_ahead), "the store must say whether the marker is old");
    }
}
