//! A store in memory whose calls take time, fail, or time out and land later.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use guildhall_model::{Address, Cell, CellMap, Timestamp, Topic};
use guildhall_store::{Result, Row, Scan, Store, StoreError, Stored, Visitor};
use tokio::time::{Instant, sleep};

use crate::world::World;

#[derive(Default)]
pub struct Database {
    pub topics: BTreeMap<Topic, CellMap>,
    pub records: BTreeMap<String, Row>,
    /// No run lasts long enough to reach one.
    purge_times: BTreeMap<String, Option<Timestamp>>,
    /// When, and by which machine, each version was first written.
    pub history: BTreeMap<Version, (Instant, Arc<str>)>,
    /// For a machine: until when its calls fail, and how likely each is to.
    pub trouble: BTreeMap<Arc<str>, (Instant, f64)>,
    /// No write that has timed out lands after this.
    pub last_landing: Option<Instant>,
}

pub type Version = (Topic, String, String, Timestamp, bool);

pub fn version(topic: &Topic, cell: &Cell) -> Version {
    (topic.clone(), cell.r#type.clone(), cell.key.clone(), cell.timestamp, cell.deleted)
}

impl Database {
    pub fn cells(&self, topic: &Topic) -> impl DoubleEndedIterator<Item = &Cell> {
        self.topics.get(topic).into_iter().flat_map(CellMap::iter)
    }

    pub fn cell(&self, topic: &Topic, r#type: &str, key: &str) -> Option<&Cell> {
        self.topics.get(topic)?.get(r#type, key)
    }
}

/// One machine's connection to the database.
pub struct Connection {
    pub world: Arc<World>,
    pub machine: Arc<str>,
}

impl Connection {
    fn latency(&self) -> Duration {
        self.world.millis(if self.world.chance(0.03) { 10..80 } else { 0..4 })
    }

    fn fails(&self) -> bool {
        let trouble = self.world.database.lock().trouble.get(&self.machine).copied();
        trouble.is_some_and(|(until, probability)| {
            Instant::now() < until && self.world.chance(probability)
        })
    }

    async fn time_out<T>(&self) -> Result<T> {
        sleep(self.world.millis(if self.world.chance(0.5) { 0..20 } else { 20..4000 })).await;
        Err(StoreError("timed out".into()))
    }

    async fn read<T>(&self, read: impl FnOnce(&Database) -> T) -> Result<T> {
        if self.fails() {
            return self.time_out().await;
        }
        sleep(self.latency()).await;
        let answer = read(&self.world.database.lock());
        sleep(self.latency()).await;
        Ok(answer)
    }

    /// Once sent, a write lands even if its sender dies.
    async fn write<T: Send + 'static>(
        &self,
        write: impl FnOnce(&mut Database) -> T + Send + 'static,
    ) -> Result<T> {
        let (world, fails) = (self.world.clone(), self.fails());
        if fails && world.chance(0.4) {
            return self.time_out().await;
        }
        let delay =
            if fails && world.chance(0.5) { world.millis(0..20_000) } else { self.latency() };
        if fails {
            let last_landing = &mut world.database.lock().last_landing;
            *last_landing = Some(Instant::now() + delay).max(*last_landing);
        }
        let landing = self.world.runtime.spawn(async move {
            sleep(delay).await;
            write(&mut world.database.lock())
        });
        if fails {
            return self.time_out().await;
        }
        let answer = landing.await.map_err(|error| StoreError(error.to_string()))?;
        sleep(self.latency()).await;
        Ok(answer)
    }
}

#[async_trait]
impl Store for Connection {
    async fn apply(&self, topic: &Topic, cells: &[Cell]) -> Result<Vec<Cell>> {
        let (world, machine, topic, cells) =
            (self.world.clone(), self.machine.clone(), topic.clone(), cells.to_vec());
        self.write(move |database| {
            let mut standing = Vec::new();
            for cell in cells {
                let Cell { r#type, key, value, deleted, .. } = &cell;
                world.note(format_args!(
                    "{machine} stores {topic} {type} {key} {value:?} deleted={deleted}"
                ));
                database
                    .history
                    .entry(version(&topic, &cell))
                    .or_insert((Instant::now(), machine.clone()));
                let stored = database.topics.entry(topic.clone()).or_default();
                stored.merge(cell.clone());
                standing.extend(stored.get(r#type, key).cloned());
            }
            standing
        })
        .await
    }

    async fn get(&self, topic: &Topic, addresses: &[Address<'_>]) -> Result<Vec<Option<Cell>>> {
        self.read(|database| {
            addresses
                .iter()
                .map(|(r#type, key)| database.cell(topic, r#type, key).cloned())
                .collect()
        })
        .await
    }

    async fn scan(&self, topic: &Topic, scan: &Scan) -> Result<Vec<Cell>> {
        let reaches = |cell: &Cell, (r#type, key): &(String, String)| {
            cell.address() >= (r#type.as_str(), key.as_str())
        };
        let within = |cell: &&Cell| {
            reaches(cell, &scan.from)
                && !scan.until.as_ref().is_some_and(|until| reaches(cell, until))
        };
        self.read(|database| {
            let cells = database.cells(topic).filter(within).cloned();
            if scan.descending {
                cells.rev().take(scan.limit).collect()
            } else {
                cells.take(scan.limit).collect()
            }
        })
        .await
    }

    async fn record(&self, key: &str) -> Result<Option<Row>> {
        self.read(|database| database.records.get(key).cloned()).await
    }

    async fn swap(
        &self,
        key: &str,
        expected: Option<Timestamp>,
        row: Row,
        purge_time: Option<Timestamp>,
    ) -> Result<bool> {
        let (world, machine, key) = (self.world.clone(), self.machine.clone(), key.to_owned());
        self.write(move |database| {
            let matches = database.records.get(&key).map(|stored| stored.version) == expected;
            // The signing key is the one thing that does not come from the seed.
            if matches && !key.starts_with("signing-key") {
                world.note(format_args!(
                    "{machine} swaps {key} {}",
                    String::from_utf8_lossy(&row.value)
                ));
            }
            if matches {
                database.purge_times.insert(key.clone(), purge_time);
                database.records.insert(key, row);
            }
            matches
        })
        .await
    }

    async fn dump(&self, visit: Visitor<'_>) -> Result<()> {
        let database = self.world.database.lock();
        for (topic, cells) in &database.topics {
            cells
                .iter()
                .for_each(|cell| visit(Stored::Cell { topic: topic.clone(), cell: cell.clone() }));
        }
        for (key, row) in &database.records {
            visit(Stored::Record {
                key: key.clone(),
                row: row.clone(),
                purge_time: database.purge_times[key],
            });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    guildhall_store::conformance_tests!((
        Arc::new(Connection { world: World::new(0, false), machine: "test".into() }),
        ()
    ));
}
