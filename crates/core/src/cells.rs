//! Reading and writing cells.

use guildhall_store::LOG_CELLS_READ;
use serde::de::DeserializeOwned;

use crate::{basics::*, context::Core, hidden_in, util::concurrently};

/// Where a cell is: its topic, its type and its key.
pub type CellAddress = (String, String, String);

/// Cells to write, by topic.
pub type Posts = BTreeMap<Topic, Vec<Cell>>;

/// Returns the marker that deletes this version of a cell, and no later one.
pub fn marker_for(cell: &Cell) -> Cell {
    Cell::marker(&cell.r#type, &cell.key, cell.timestamp)
}

impl Core {
    /// Reads one cell. It may be a marker, or have expired.
    pub async fn cell(&self, topic: &Topic, r#type: &str, key: &str) -> Result<Option<Cell>> {
        Ok(self.store.get(topic, &[(r#type, key)]).await?.pop().flatten())
    }

    /// Reads one cell whose value is JSON, if it is live.
    pub async fn value<T: DeserializeOwned>(
        &self,
        topic: &Topic,
        r#type: &str,
        key: &str,
    ) -> Result<Option<T>> {
        Ok(self
            .cell(topic, r#type, key)
            .await?
            .and_then(|cell| hidden_in::parse(&cell, self.now())))
    }

    /// Reads a whole range of cells, with markers and expired cells.
    pub async fn cells(&self, topic: &Topic, scan: Scan) -> Result<Vec<Cell>> {
        Ok(guildhall_store::read_all(&*self.store, topic, scan).await?)
    }

    /// Reads the live cells of a type whose values are JSON.
    pub async fn values<T: DeserializeOwned>(&self, topic: &Topic, r#type: &str) -> Result<Vec<T>> {
        let cells = self.cells(topic, Scan::of_type(r#type)).await?;
        Ok(cells.iter().filter_map(|cell| hidden_in::parse(cell, self.now())).collect())
    }

    /// Stores cells with distinct addresses, and sends them to everyone who follows the topic.
    pub async fn post(&self, topic: Topic, mut cells: Vec<Cell>) -> Result<()> {
        while !cells.is_empty() {
            let rest = cells.split_off(cells.len().min(BATCH_CELLS_MAX));
            if topic.kind().is_some() {
                self.node.post(&topic, cells).await?;
            } else {
                // No client can follow the server's own topics, so they need no router.
                self.store.apply(&topic, &cells).await?;
            }
            cells = rest;
        }
        Ok(())
    }

    pub fn post_one(&self, topic: Topic, cell: Cell) -> impl Future<Output = Result<()>> {
        self.post(topic, vec![cell])
    }

    pub async fn post_all(&self, posts: Posts) -> Result<()> {
        concurrently(posts.into_iter().map(|(topic, cells)| self.post(topic, cells))).await?;
        Ok(())
    }

    /// Stores cells in a log, and sends only those within its window. A sync would show no older
    /// entry either, so changing thousands of them floods nobody.
    pub async fn post_in_bulk(&self, log: Topic, mut cells: Vec<Cell>) -> Result<()> {
        if log.kind().is_some() && log.is_log() && !cells.is_empty() {
            let newest = self.node.snapshot(&log).await?;
            let oldest_kept = newest.first().filter(|_| newest.len() == LOG_CELLS_READ);
            let is_older =
                |cell: &mut Cell| oldest_kept.is_some_and(|oldest| cell.r#type < oldest.r#type);
            let older = Vec::from_iter(cells.extract_if(.., is_older));
            for batch in older.chunks(BATCH_CELLS_MAX) {
                self.store.apply(&log, batch).await?;
            }
        }
        self.post(log, cells).await
    }

    /// Returns the live cells of `from` that `into` has no version of.
    pub async fn cells_missing_in(&self, into: &Topic, from: &Topic) -> Result<Vec<Cell>> {
        let mut cells = self.cells(from, Scan::all()).await?;
        let held = CellMap::from_iter(self.cells(into, Scan::all()).await?);
        cells
            .retain(|cell| cell.is_live(self.now()) && held.get(&cell.r#type, &cell.key).is_none());
        Ok(cells)
    }

    /// Deletes every cell of a topic.
    pub async fn wipe(&self, topic: Topic) -> Result<()> {
        let mut scan = Scan::all();
        loop {
            let cells = self.store.scan(&topic, &scan).await?;
            let values = cells.iter().filter(|cell| !cell.deleted);
            // A keyspace of format 1 may hold a value that wins a tie, so the stamp is one higher.
            let markers =
                values.map(|cell| Cell::marker(&cell.r#type, &cell.key, cell.timestamp + 1));
            self.post_in_bulk(topic.clone(), markers.collect()).await?;
            let Some(last) = cells.get(scan.limit - 1) else { return Ok(()) };
            scan = scan.after(&last.r#type, &last.key);
        }
    }
}
