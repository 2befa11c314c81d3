//! Wills: clean-up steps that are stored before the work they clean up after.
//!
//! A will is a cell in the topic `will/<node>/<shard>`, which no client can follow. Its key is a
//! slot. Slots are emptied and reused rather than deleted, to spare the database tombstones.

use std::{collections::VecDeque, sync::Arc};

use futures::future::try_join_all;
use guildhall_env::Env;
use guildhall_model::{Cell, Timestamp, Topic, limits::BATCH_CELLS_MAX};
use indexmap::IndexSet;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{Result, Scan, Store, read_all};

/// Spreads a busy node's wills over the database's partitions. Part of the data format.
const SHARDS: u32 = 16;
const INHERITED_AT_ONCE: usize = 256;
const TYPE: &str = "will";

/// The wills of one process. Its node id may change, and the old id's heirs then have the old ones.
pub struct Wills {
    env: Env,
    store: Arc<dyn Store>,
    slots: Mutex<Slots>,
    abandoned: Notify,
}

#[derive(Default)]
struct Slots {
    count: u32,
    last_stamp: Timestamp,
    /// Free, but a finished will may still be stored in them. Running it again would be harmless.
    finished: IndexSet<u32>,
    empty: Vec<u32>,
    abandoned: VecDeque<(u32, String)>,
}

impl Slots {
    /// Above every earlier stamp, so that a delayed write to a slot loses to its next use.
    fn stamp(&mut self, now: Timestamp) -> Timestamp {
        self.last_stamp = now.max(self.last_stamp + 1);
        self.last_stamp
    }
}

/// A stored will. Dropping it without [`Will::finish`] makes this node carry it out, so an error
/// or a cancelled call cleans up just as a crash does.
pub struct Will {
    wills: Arc<Wills>,
    slot: u32,
    text: Option<String>,
}

impl Wills {
    pub fn new(env: Env, store: Arc<dyn Store>) -> Arc<Self> {
        Arc::new(Self { env, store, slots: Mutex::default(), abandoned: Notify::new() })
    }

    /// Stores a will. Carrying it out must be harmless at any time, any number of times.
    pub async fn make(self: &Arc<Self>, node: &str, text: String) -> Result<Will> {
        let (slot, stamp) = {
            let mut slots = self.slots.lock();
            let slot = slots.finished.pop().or_else(|| slots.empty.pop()).unwrap_or_else(|| {
                slots.count += 1;
                slots.count - 1
            });
            (slot, slots.stamp(self.env.now()))
        };
        let cell = Cell::new(TYPE, slot.to_string(), text.clone(), stamp);
        // Until it is stored, nothing has been done that needs cleaning up.
        let mut will = Will { wills: self.clone(), slot, text: None };
        self.store.apply(&topic(node, slot), &[cell]).await?;
        will.text = Some(text);
        Ok(will)
    }

    pub fn abandoned(&self) -> usize {
        self.slots.lock().abandoned.len()
    }

    /// Waits for a will that was dropped unfinished.
    pub async fn next_abandoned(self: &Arc<Self>) -> Will {
        loop {
            if let Some((slot, text)) = self.slots.lock().abandoned.pop_front() {
                return Will { wills: self.clone(), slot, text: Some(text) };
            }
            self.abandoned.notified().await;
        }
    }

    /// Empties the slots of finished wills. Called now and then, since on a busy node most slots
    /// are reused first and need no write of their own.
    pub async fn empty_finished(&self, node: &str) -> Result<()> {
        let (finished, stamp) = {
            let mut slots = self.slots.lock();
            (std::mem::take(&mut slots.finished), slots.stamp(self.env.now()))
        };
        let emptied = try_join_all((0..SHARDS).map(|shard| {
            let slots = finished.iter().filter(move |slot| *slot % SHARDS == shard);
            let cells = slots.map(|slot| Cell::new(TYPE, slot.to_string(), "", stamp)).collect();
            self.write(topic(node, shard), cells)
        }));
        let result = emptied.await.map(drop);
        let mut slots = self.slots.lock();
        match result {
            Ok(()) => slots.empty.extend(finished),
            Err(_) => slots.finished.extend(finished),
        }
        result
    }

    /// Has `execute` carry out the wills that another node left, and deletes them the last time.
    pub async fn inherit<F, E>(
        &self,
        node: &str,
        last_time: bool,
        execute: impl Fn(String) -> F,
    ) -> Result<(), E>
    where
        F: Future<Output = Result<(), E>>,
        E: From<crate::StoreError>,
    {
        for topic in (0..SHARDS).map(|shard| topic(node, shard)) {
            let mut cells = read_all(&*self.store, &topic, Scan::all()).await?;
            cells.retain(|cell| !cell.deleted);
            for cells in cells.chunks(INHERITED_AT_ONCE) {
                let wills = cells.iter().filter(|cell| !cell.value.is_empty());
                try_join_all(wills.map(|cell| execute(cell.value.clone()))).await?;
                if !last_time {
                    continue;
                }
                // At each will's own stamp, so that one stored later by a paused node survives.
                let markers =
                    cells.iter().map(|cell| Cell::marker(TYPE, &cell.key, cell.timestamp));
                self.write(topic.clone(), markers.collect()).await?;
            }
        }
        Ok(())
    }

    async fn write(&self, topic: Topic, cells: Vec<Cell>) -> Result<()> {
        for cells in cells.chunks(BATCH_CELLS_MAX) {
            self.store.apply(&topic, cells).await?;
        }
        Ok(())
    }
}

impl Will {
    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// Says that nothing is left to clean up.
    pub fn finish(mut self) {
        self.text = None;
    }
}

impl Drop for Will {
    fn drop(&mut self) {
        let mut slots = self.wills.slots.lock();
        if let Some(text) = self.text.take() {
            slots.abandoned.push_back((self.slot, text));
            self.wills.abandoned.notify_one();
        } else {
            slots.finished.insert(self.slot);
        }
    }
}

fn topic(node: &str, slot: u32) -> Topic {
    Topic::trusted(format!("will/{node}/{}", slot % SHARDS))
}
