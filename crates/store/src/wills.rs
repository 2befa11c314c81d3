//! A will describes how to clean up after some work. It is stored before the work begins, so that
//! it can still be run after a crash.
//!
//! A will is a cell in the topic `will/<node>/<shard>`, which no client can follow. Its key is the
//! number of a slot. Slots are emptied and reused rather than deleted, because each deletion leaves
//! a tombstone in the database.

use std::{collections::VecDeque, sync::Arc};

use futures::future::try_join_all;
use guildhall_env::Env;
use guildhall_model::{Cell, Timestamp, Topic, limits::BATCH_CELLS_MAX};
use indexmap::IndexSet;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{Result, Scan, Store, read_all};

/// Shards spread a busy node's wills over the database's partitions. This number is part of the
/// data format.
pub const WILL_SHARDS: u32 = 16;
const RUN_AT_ONCE: usize = 256;
const TYPE: &str = "will";

/// The wills of one process. If its node id changes, other nodes carry out those of the old id.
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
    /// These slots are free, but each may still hold a finished will. Running that will again would
    /// be harmless.
    finished: IndexSet<u32>,
    empty: Vec<u32>,
    abandoned: VecDeque<(u32, String)>,
}

impl Slots {
    /// Returns a stamp that is greater than every earlier one. A delayed write to a slot therefore
    /// loses to the slot's next use.
    fn stamp(&mut self, now: Timestamp) -> Timestamp {
        self.last_stamp = now.max(self.last_stamp + 1);
        self.last_stamp
    }
}

/// A stored will. If it is dropped without [`Will::finish`], this node carries it out. An error or
/// a cancelled call is therefore cleaned up in the same way as a crash.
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
        // The will gets its text only once it is stored. If storing fails, no work has begun, so
        // there is nothing to clean up.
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

    /// Empties the slots of finished wills. This is done only now and then, because a busy node
    /// reuses most slots first, which saves the write that would empty them.
    pub async fn empty_finished(&self, node: &str) -> Result<()> {
        let (finished, stamp) = {
            let mut slots = self.slots.lock();
            (std::mem::take(&mut slots.finished), slots.stamp(self.env.now()))
        };
        let emptied = try_join_all((0..WILL_SHARDS).map(|shard| {
            let slots = finished.iter().filter(move |slot| *slot % WILL_SHARDS == shard);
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

    /// Calls `run` for each will in one shard of a dead node. The last pass also deletes the wills.
    pub async fn run_shard<F, E>(
        &self,
        node: &str,
        shard: u32,
        is_last_pass: bool,
        run: impl Fn(String) -> F,
    ) -> Result<(), E>
    where
        F: Future<Output = Result<(), E>>,
        E: From<crate::StoreError>,
    {
        for slots in self.slots_in(node, shard).await?.chunks(RUN_AT_ONCE) {
            let wills = slots.iter().filter(|slot| !slot.value.is_empty());
            try_join_all(wills.map(|will| run(will.value.clone()))).await?;
            if is_last_pass {
                // A marker gets the stamp of the will that it deletes. If the node was only paused
                // and stores a later will in the slot, that will beats the marker.
                let markers =
                    slots.iter().map(|slot| Cell::marker(TYPE, &slot.key, slot.timestamp));
                self.write(topic(node, shard), markers.collect()).await?;
            }
        }
        Ok(())
    }

    /// Returns whether the last pass has been made over every shard of a node.
    pub async fn are_all_gone(&self, node: &str) -> Result<bool> {
        for shard in 0..WILL_SHARDS {
            if !self.slots_in(node, shard).await?.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn slots_in(&self, node: &str, shard: u32) -> Result<Vec<Cell>> {
        let mut slots = read_all(&*self.store, &topic(node, shard), Scan::all()).await?;
        slots.retain(|slot| !slot.deleted);
        Ok(slots)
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

    /// Marks the work as complete, so that this node does not carry out the will.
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
    Topic::trusted(format!("will/{node}/{}", slot % WILL_SHARDS))
}
