//! The horizon says how long a store keeps a cell that has been deleted or has expired.

use std::time::Duration;

use guildhall_model::{Cell, Timestamp, limits::MARKER_HORIZON, micros};

/// The longest time for which a deleted or expired cell is kept. A server always uses the default.
/// Tests use a short horizon, so that they can watch a real database purge cells.
#[derive(Clone, Copy, Debug)]
pub struct Horizon(pub Duration);

impl Default for Horizon {
    fn default() -> Self {
        Self(MARKER_HORIZON)
    }
}

impl Horizon {
    /// Returns when a store that writes `cell` at `now` may forget it. `None` means never.
    pub fn purge_time(self, cell: &Cell, now: Timestamp) -> Option<Timestamp> {
        let usual = cell.purge_time(now)?;
        let dead_from = cell.expiry().unwrap_or(cell.timestamp).max(now);
        Some(usual.min(dead_from + micros(self.0)))
    }
}
