//! A simulated store in memory. Its calls take time and may fail. A write that times out may still
//! be applied later.
//!
//! Data expires as it does in CQL. A lifetime is calculated on the writer's clock, and counted down
//! on the database's clock. A purged cell leaves a tombstone for some days.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use async_trait::async_trait;
use guildhall_env::Env;
use guildhall_model::{Address, Cell, CellMap, Timestamp, Topic, micros};
use guildhall_store::{Horizon, Result, Row, Scan, Store, StoreError, Stored, Visitor};
use tokio::time::{Instant, sleep};

use crate::{guilds, world::World};

/// This is the default lifetime of a tombstone in both Cassandra and ScyllaDB.
const TOMBSTONE_LIFETIME: Duration = Duration::from_secs(10 * 24 * 3600);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Cell(Topic, String, String),
    Record(String),
}

#[derive(Default)]
pub struct Database {
    pub topics: BTreeMap<Topic, CellMap>,
    pub records: BTreeMap<String, Row>,
    /// The true time at which each cell or record is purged.
    purge_times: BTreeMap<Place, Timestamp>,
    /// The same entries as `purge_times`, ordered by time.
    purges: BTreeSet<(Timestamp, Place)>,
    /// The timestamp of each purged cell, and the time at which its tombstone expires.
    tombstones: BTreeMap<Place, (Timestamp, Timestamp)>,
    /// The time at which each version was first written, and the machine that wrote it.
    pub first_writes: BTreeMap<Version, (Instant, Arc<str>)>,
    /// The last version of each cell that had an expiry.
    last_expiring: BTreeMap<(Topic, String, String), Cell>,
    /// The time until which each machine's calls may fail, and the probability that a call fails.
    pub store_faults: BTreeMap<Arc<str>, (Instant, f64)>,
    /// Every write that has timed out is applied by this time, if it is applied at all.
    pub last_late_write: Option<Instant>,
    /// The id of a guild and its new record, for each swap of one, in order.
    pub guild_changes: Vec<(String, serde_json::Value)>,
    /// While this is `Some`, each operation is added to it, with its topic or its record's key.
    pub operations: Option<Vec<(Operation, String)>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Read,
    Write,
    Swap,
}

/// Identifies one version of a cell by its topic, type, key, timestamp and `deleted` flag.
pub type Version = (Topic, String, String, Timestamp, bool);

pub fn version(topic: &Topic, cell: &Cell) -> Version {
    (topic.clone(), cell.r#type.clone(), cell.key.clone(), cell.timestamp, cell.deleted)
}

impl Database {
    /// Returns the last version with an expiry that has replaced this cell.
    pub fn expiring_successor(&self, topic: &Topic, cell: &Cell) -> Option<&Cell> {
        let place = (topic.clone(), cell.r#type.clone(), cell.key.clone());
        self.last_expiring.get(&place).filter(|later| later.beats(cell))
    }

    pub fn cells(&self, topic: &Topic) -> impl DoubleEndedIterator<Item = &Cell> {
        self.topics.get(topic).into_iter().flat_map(CellMap::iter)
    }

    pub fn cell(&self, topic: &Topic, r#type: &str, key: &str) -> Option<&Cell> {
        self.topics.get(topic)?.get(r#type, key)
    }

    /// Merges a cell into its topic, and returns the version that wins.
    pub fn merge(
        &mut self,
        world: &World,
        machine: &Arc<str>,
        topic: &Topic,
        cell: Cell,
        purge_time: Option<Timestamp>,
    ) -> Cell {
        let Cell { r#type, key, value, deleted, .. } = &cell;
        world.note(format_args!(
            "{machine} stores {topic} {type} {key} {value:?} deleted={deleted}"
        ));
        let place = Place::Cell(topic.clone(), r#type.clone(), key.clone());
        let is_covered_by_tombstone =
            |&(stamp, until): &_| cell.timestamp <= stamp && world.now() < until;
        let winner = if self.tombstones.get(&place).is_some_and(is_covered_by_tombstone) {
            let marker = Cell::marker(r#type, key, cell.timestamp);
            self.cell(topic, r#type, key).cloned().unwrap_or(marker)
        } else {
            let stored = self.topics.entry(topic.clone()).or_default();
            let is_new = stored.merge(cell.clone());
            let winner = stored.get(r#type, key).cloned().expect("it has just been merged");
            if is_new {
                self.set_purge_time(place, purge_time);
            }
            winner
        };
        if winner.expiry().is_some() {
            let place = (topic.clone(), winner.r#type.clone(), winner.key.clone());
            self.last_expiring.insert(place, winner.clone());
        }
        self.first_writes
            .entry(version(topic, &winner))
            .or_insert((Instant::now(), machine.clone()));
        winner
    }

    fn set_purge_time(&mut self, place: Place, time: Option<Timestamp>) {
        if let Some(old) = self.purge_times.remove(&place) {
            self.purges.remove(&(old, place.clone()));
        }
        if let Some(time) = time {
            self.purge_times.insert(place.clone(), time);
            self.purges.insert((time, place));
        }
    }

    /// Removes every cell and record whose purge time has come.
    pub fn purge(&mut self, now: Timestamp) {
        while let Some((time, place)) =
            self.purges.first().filter(|(time, _)| *time <= now).cloned()
        {
            self.set_purge_time(place.clone(), None);
            match &place {
                Place::Record(key) => drop(self.records.remove(key)),
                Place::Cell(topic, r#type, key) => {
                    let cells = self.topics.get_mut(topic).expect("it has a cell");
                    let stamp = cells.get(r#type, key).expect("it has not been purged").timestamp;
                    cells.retain(|cell| cell.address() != (r#type, key));
                    if cells.is_empty() {
                        self.topics.remove(topic);
                    }
                    self.tombstones.insert(place, (stamp, time + micros(TOMBSTONE_LIFETIME)));
                }
            }
        }
    }
}

/// Returns what a scan finds among a topic's cells.
pub fn scan<'a>(cells: impl DoubleEndedIterator<Item = &'a Cell>, scan: &Scan) -> Vec<Cell> {
    let reaches = |cell: &Cell, (r#type, key): &(String, String)| {
        cell.address() >= (r#type.as_str(), key.as_str())
    };
    let is_within = |cell: &&Cell| {
        reaches(cell, &scan.from) && !scan.until.as_ref().is_some_and(|until| reaches(cell, until))
    };
    let cells = cells.filter(is_within).cloned();
    if scan.descending {
        cells.rev().take(scan.limit).collect()
    } else {
        cells.take(scan.limit).collect()
    }
}

/// One machine's connection to the database.
pub struct Connection {
    pub world: Arc<World>,
    pub machine: Arc<str>,
    /// Provides the machine's clock.
    pub env: Env,
    pub horizon: Horizon,
}

impl Connection {
    /// Converts a time on this machine's clock to true time.
    fn in_true_time(&self, time: Option<Timestamp>) -> Option<Timestamp> {
        time.map(|time| time - self.env.now() + self.world.now())
    }

    fn count(&self, operation: Operation, name: &str) {
        if let Some(operations) = &mut self.world.database.lock().operations {
            operations.push((operation, name.into()));
        }
    }

    fn latency(&self) -> Duration {
        self.world.millis(if self.world.chance(0.03) { 10..80 } else { 0..4 })
    }

    fn fails(&self) -> bool {
        let store_faults = self.world.database.lock().store_faults.get(&self.machine).copied();
        store_faults.is_some_and(|(until, probability)| {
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
        self.world.database.lock().purge(self.world.now());
        let answer = read(&self.world.database.lock());
        sleep(self.latency()).await;
        Ok(answer)
    }

    /// Runs a write with a random delay or failure. The write runs in its own task, so that it is
    /// applied even if its sender dies after sending it.
    async fn write<T: Send + 'static>(
        &self,
        write: impl FnOnce(&mut Database) -> T + Send + 'static,
    ) -> Result<T> {
        let world = self.world.clone();
        let fails = self.fails();
        if fails && world.chance(0.4) {
            return self.time_out().await;
        }
        let delay =
            if fails && world.chance(0.5) { world.millis(0..20_000) } else { self.latency() };
        if fails {
            let last_late_write = &mut world.database.lock().last_late_write;
            *last_late_write = Some(Instant::now() + delay).max(*last_late_write);
        }
        let applying = self.world.runtime.spawn(async move {
            sleep(delay).await;
            world.database.lock().purge(world.now());
            write(&mut world.database.lock())
        });
        if fails {
            return self.time_out().await;
        }
        let answer = applying.await.map_err(|error| StoreError(error.to_string()))?;
        sleep(self.latency()).await;
        Ok(answer)
    }
}

#[async_trait]
impl Store for Connection {
    async fn apply(&self, topic: &Topic, cells: &[Cell]) -> Result<Vec<Cell>> {
        // A write that only empties finished wills is not counted. It happens once a second,
        // however many calls there were.
        if !topic.as_str().starts_with("will/") || cells.iter().any(|cell| !cell.value.is_empty()) {
            self.count(Operation::Write, topic.as_str());
        }
        let world = self.world.clone();
        let machine = self.machine.clone();
        let topic = topic.clone();
        let purge_time = |cell| self.in_true_time(self.horizon.purge_time(cell, self.env.now()));
        let cells = Vec::from_iter(cells.iter().map(|cell| (cell.clone(), purge_time(cell))));
        self.write(move |database| {
            let merge = |(cell, time)| database.merge(&world, &machine, &topic, cell, time);
            cells.into_iter().map(merge).collect()
        })
        .await
    }

    async fn get(&self, topic: &Topic, addresses: &[Address<'_>]) -> Result<Vec<Option<Cell>>> {
        self.count(Operation::Read, topic.as_str());
        self.read(|database| {
            addresses
                .iter()
                .map(|(r#type, key)| database.cell(topic, r#type, key).cloned())
                .collect()
        })
        .await
    }

    async fn scan(&self, topic: &Topic, scan: &Scan) -> Result<Vec<Cell>> {
        self.count(Operation::Read, topic.as_str());
        self.read(|database| self::scan(database.cells(topic), scan)).await
    }

    async fn record(&self, key: &str) -> Result<Option<Row>> {
        self.count(Operation::Read, key);
        self.read(|database| database.records.get(key).cloned()).await
    }

    async fn swap(
        &self,
        key: &str,
        expected: Option<Timestamp>,
        row: Row,
        purge_time: Option<Timestamp>,
    ) -> Result<bool> {
        self.count(Operation::Swap, key);
        let world = self.world.clone();
        let machine = self.machine.clone();
        let key = key.to_owned();
        let purge_time = self.in_true_time(purge_time);
        self.write(move |database| {
            let matches = database.records.get(&key).map(|stored| stored.version) == expected;
            // The signing key stays out of the trace, because it is the only value that does not
            // come from the seed.
            if matches && !key.starts_with("signing-key") {
                world.note(format_args!(
                    "{machine} swaps {key} {}",
                    String::from_utf8_lossy(&row.value)
                ));
            }
            if matches && let Some(id) = key.strip_prefix("roster/") {
                let record: serde_json::Value =
                    serde_json::from_slice(&row.value).unwrap_or_default();
                if record["kind"]["team"]["name"] == guilds::KIND {
                    database.guild_changes.push((id.into(), record));
                }
            }
            if matches {
                database.set_purge_time(Place::Record(key.clone()), purge_time);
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
                purge_time: database.purge_times.get(&Place::Record(key.clone())).copied(),
            });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    guildhall_store::conformance_tests!(|horizon| {
        let world = World::new(0, false);
        let env = crate::host::Process::new(&world, "test", Duration::ZERO).env();
        (Arc::new(Connection { world, machine: "test".into(), env: env.clone(), horizon }), env, ())
    });
}
