//! This crate stores cells and records durably. A write to a cell is merged with the stored
//! version. A write to a record is a compare-and-set.
//!
//! [`Store`] requires only what CQL can do. Writes are atomic within one topic, a scan stays within
//! one topic, and a compare-and-set touches one record.

pub mod backup;
pub mod conformance;
mod cql;
mod embedded;
#[cfg(test)]
mod fuzz;
mod horizon;
mod metered;
mod records;
mod scan;
mod wills;

use std::sync::Arc;

use async_trait::async_trait;
use guildhall_model::{Address, Cell, Timestamp, Topic};

pub use cql::{Cql, CqlOptions};
pub use embedded::{Embedded, OpenError};
pub use horizon::Horizon;
pub use metered::Metered;
pub use records::{Record, Records, Versioned};
pub use scan::{LOG_CELLS_READ, Scan, read_all, snapshot, snapshot_within, window};
pub use wills::{WILL_SHARDS, Will, Wills};

/// The store did not answer. A write that fails with this error may have been stored, or may still
/// be stored later.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub String);

impl From<StoreError> for guildhall_model::Error {
    fn from(error: StoreError) -> Self {
        // The cause may name hosts and paths. Only the operator may see those, so it is only
        // logged.
        tracing::warn!(%error, "the store failed");
        Self::unavailable("the store is not answering; try again")
    }
}

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

/// A record as it is stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The version rises with every change.
    pub version: Timestamp,
    pub value: Vec<u8>,
}

/// A cell or a record, as a dump or a backup lists it.
#[derive(Clone, Debug, PartialEq)]
pub enum Stored {
    Cell { topic: Topic, cell: Cell },
    Record { key: String, row: Row, purge_time: Option<Timestamp> },
}

/// An iterator over everything that a store held at one instant.
pub type Frozen = Box<dyn Iterator<Item = Result<Stored>> + Send>;

pub type Visitor<'a> = &'a mut (dyn FnMut(Stored) + Send);

/// A database of cells and records. A cell does not name its topic, so the methods take the topic
/// separately. A read sees every write that succeeded before the read began.
#[async_trait]
pub trait Store: Send + Sync {
    /// Merges cells into a topic, durably. The cells must have distinct addresses.
    ///
    /// Returns the winning version of each cell, in the same order. That is the cell itself, or the
    /// stored version that beat it. A cell stamped in the last minute may be returned even though
    /// it lost. This is harmless, because every reader still holds the version that beat it.
    ///
    /// In a log topic, an expiring value must not replace one that never expires.
    async fn apply(&self, topic: &Topic, cells: &[Cell]) -> Result<Vec<Cell>>;

    /// Returns the cells at these addresses, markers included, in the same order.
    async fn get(&self, topic: &Topic, addresses: &[Address<'_>]) -> Result<Vec<Option<Cell>>>;

    /// Returns cells in the scan's order, markers included. If there are fewer than the scan's
    /// limit, the range has no more cells.
    async fn scan(&self, topic: &Topic, scan: &Scan) -> Result<Vec<Cell>>;

    async fn record(&self, key: &str) -> Result<Option<Row>>;

    /// Writes the record if its version is `expected`, and returns whether it wrote. An `expected`
    /// of `None` means that the record must be absent. From about `purge_time` on, the record is
    /// absent.
    async fn swap(
        &self,
        key: &str,
        expected: Option<Timestamp>,
        row: Row,
        purge_time: Option<Timestamp>,
    ) -> Result<bool>;

    /// Visits every cell and record, in no particular order.
    async fn dump(&self, visit: Visitor<'_>) -> Result<()>;

    /// Returns a handle to the same store with a queue of its own. It is for the few calls that
    /// must not wait behind the others. `None` means that this store needs no such handle.
    fn urgent(&self) -> Option<Arc<dyn Store>> {
        None
    }

    /// Returns everything that the store holds at this instant, or `None` if it cannot do that.
    fn freeze(&self) -> Option<Frozen> {
        None
    }

    /// Returns the reason why writes are being refused, or `None` if they are accepted.
    fn trouble(&self) -> Option<&'static str> {
        None
    }
}
