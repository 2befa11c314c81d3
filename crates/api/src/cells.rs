//! The reads and writes of cells that every feature makes.

use std::collections::BTreeMap;

use guildhall_model::{Cell, Result, Topic, limits::BATCH_CELLS_MAX};
use guildhall_store::{Scan, read_all};
use serde::de::DeserializeOwned;

use crate::{Api, concurrently};

impl Api {
    /// It may be a marker, or have expired.
    pub(crate) async fn cell(
        &self,
        topic: &Topic,
        r#type: &str,
        key: &str,
    ) -> Result<Option<Cell>> {
        Ok(self.store.get(topic, &[(r#type, key)]).await?.pop().flatten())
    }

    /// The live values of a type whose values are JSON.
    pub(crate) async fn values<T: DeserializeOwned>(
        &self,
        topic: &Topic,
        r#type: &str,
    ) -> Result<Vec<T>> {
        let cells = read_all(&*self.store, topic, Scan::of_type(r#type)).await?;
        Ok(cells.iter().filter_map(|cell| cell.parse(self.env.now())).collect())
    }

    /// Stores and broadcasts cells with distinct addresses.
    pub(crate) async fn post(&self, topic: Topic, cells: Vec<Cell>) -> Result<()> {
        self.node.post(topic, cells).await
    }

    pub(crate) async fn post_all(&self, topics: BTreeMap<Topic, Vec<Cell>>) -> Result<()> {
        let mut posts = Vec::new();
        for (topic, mut cells) in topics {
            while !cells.is_empty() {
                let rest = cells.split_off(cells.len().min(BATCH_CELLS_MAX));
                posts.push(self.post(topic.clone(), std::mem::replace(&mut cells, rest)));
            }
        }
        concurrently(posts).await.map(drop)
    }

    /// Deletes every cell.
    pub(crate) async fn wipe(&self, topic: &Topic) -> Result<()> {
        let mut scan = Scan::all();
        loop {
            let cells = self.store.scan(topic, &scan).await?;
            let Some(last) = cells.last() else { return Ok(()) };
            scan = scan.after(&last.r#type, &last.key);
            let values = cells.iter().filter(|cell| !cell.deleted);
            // Just above, since a keyspace of format 1 may hold a value that would win a tie.
            let markers =
                values.map(|cell| Cell::marker(&cell.r#type, &cell.key, cell.timestamp + 1));
            self.post_all([(topic.clone(), markers.collect())].into()).await?;
        }
    }
}
