//! A router's copies of the topics that were used most recently, within a limit on their memory.
//!
//! Everything that the router learns from the store is merged into the topic's copy before anyone
//! is shown it. When in doubt, the router drops the copy and reads the store again.

use std::{sync::Arc, time::Duration};

use foldhash::fast::RandomState;
use guildhall_env::Env;
use guildhall_metrics::METRICS;
use guildhall_model::{Cell, Topic};
use guildhall_store::{Store, snapshot_within};
use quick_cache::{
    Weighter,
    unsync::{Cache, DefaultLifecycle},
};
use tokio::{
    sync::{Mutex, Semaphore},
    time::{Instant, timeout},
};

use super::{
    CallError, Outcome,
    attempts::RecentKeys,
    changes::CaughtUp,
    copy::TopicCopy,
    doubts::{DOUBT_PERIOD, Doubts},
};
use crate::{cluster::View, striped::Striped};

/// A heavier topic is read from the store each time.
const TOPIC_WEIGHT_MAX: usize = 2 * 1024 * 1024;
/// The bytes that a copy takes in memory, apart from its cells.
const COPY_OVERHEAD: usize = 320;
/// The memory is split among several locks, but each part must have room for many large topics.
const STRIPE_BYTES_MIN: u64 = 16 * 1024 * 1024;
const STRIPES_MAX: u64 = 64;

/// A write whose call failed may land at any time. It shows after this long at the latest.
const COPY_AGE_MAX: Duration = Duration::from_hours(12);
const TOO_LARGE_PERIOD: Duration = Duration::from_mins(10);

/// Loads get only a part of the store's capacity, so that a cold router does not hold up writes.
const LOADS_PER_CORE: usize = 16;
const LOAD_DEADLINE: Duration = Duration::from_secs(5);

/// A topic's cells, or `None` if there are too many to copy.
pub type Snapshot = Option<Arc<Vec<Cell>>>;

pub struct Copies {
    env: Env,
    store: Arc<dyn Store>,
    view: View,
    slots: Striped<Cache<Topic, Slot, ByMemory, RandomState>>,
    doubts: parking_lot::Mutex<Doubts>,
    loads: Semaphore,
}

struct Slot {
    copy: TopicCopy,
    state: State,
    /// The topic is known to have had the same routers from its load up to this map.
    map_number: u64,
    trusted_until: Instant,
    recent_keys: Option<Arc<RecentKeys>>,
    /// The memory of `recent_keys`, when it was last counted.
    recent_keys_bytes: usize,
}

enum State {
    /// Callers take turns through this lock, so that only the first reads the store.
    Loading(Arc<Mutex<()>>),
    Loaded,
    TooLarge,
}

#[derive(Clone)]
struct ByMemory;

impl Weighter<Topic, Slot> for ByMemory {
    fn weight(&self, _: &Topic, slot: &Slot) -> u64 {
        (COPY_OVERHEAD + slot.copy.memory() + slot.recent_keys_bytes) as u64
    }
}

impl Slot {
    fn new(topic: &Topic, map_number: u64, trusted_until: Instant) -> Self {
        Self {
            copy: TopicCopy::new(topic.is_log()),
            state: State::Loading(Arc::default()),
            map_number,
            trusted_until,
            recent_keys: None,
            recent_keys_bytes: 0,
        }
    }

    /// Returns the cells, or else the lock for loading them.
    fn snapshot(&self) -> Result<Snapshot, Arc<Mutex<()>>> {
        match &self.state {
            State::Loading(turn) => Err(turn.clone()),
            State::Loaded => Ok(Some(self.copy.cells())),
            State::TooLarge => Ok(None),
        }
    }

    /// Merges cells from the store. `None` means that there were too many to read.
    fn merge(&mut self, cells: Option<&[Cell]>) {
        if matches!(self.state, State::TooLarge) {
            return;
        }
        self.copy.merge(cells.unwrap_or_default());
        // A log's window is always kept, since the next id depends on it. It has few cells.
        if cells.is_none() || self.copy.weight() > TOPIC_WEIGHT_MAX && !self.copy.is_log() {
            self.copy = TopicCopy::new(false);
            self.state = State::TooLarge;
            self.trusted_until = Instant::now() + TOO_LARGE_PERIOD;
        }
    }
}

impl Copies {
    pub fn new(env: Env, store: Arc<dyn Store>, view: View, bytes: u64) -> Self {
        let stripes = (bytes / STRIPE_BYTES_MIN).clamp(1, STRIPES_MAX);
        let stripe = || {
            let capacity = bytes / stripes;
            let items = capacity as usize / 1024;
            Cache::with(
                items,
                capacity,
                ByMemory,
                RandomState::default(),
                DefaultLifecycle::default(),
            )
        };
        let loads = Semaphore::new(LOADS_PER_CORE * env.cores().max(2));
        let slots = Striped::new(stripes as usize, stripe);
        Self { env, store, view, slots, doubts: Default::default(), loads }
    }

    pub fn bytes(&self) -> u64 {
        self.slots.each().map(|slots| slots.weight()).sum()
    }

    pub fn is_loaded(&self, topic: &Topic) -> bool {
        let slots = self.slots.lock(topic.as_str());
        slots.peek(topic).is_some_and(|slot| matches!(slot.state, State::Loaded))
    }

    /// Returns the topic's cells from its copy, which is loaded first if need be.
    pub async fn get_or_load(&self, topic: &Topic, caught_up: CaughtUp) -> Outcome<Snapshot> {
        match self.look_up(topic, caught_up) {
            Ok(snapshot) => Ok(snapshot),
            Err(turn) => Box::pin(within_deadline(self.load(topic, turn))).await,
        }
    }

    /// Reads the store without trusting the copy.
    pub async fn read_through(&self, topic: &Topic) -> Outcome<Snapshot> {
        let cells = within_deadline(self.read(topic)).await?;
        self.change(topic, |slot| slot.merge(cells.as_deref()));
        Ok(cells.map(Arc::new))
    }

    /// Takes in cells that have just been stored.
    pub fn merge(&self, topic: &Topic, cells: &[Cell]) {
        self.change(topic, |slot| slot.merge(Some(cells)));
    }

    /// Drops a copy that may lack a write.
    pub fn doubt(&self, topic: &Topic) {
        self.doubts.lock().add(topic);
        self.change(topic, |slot| {
            *slot = Slot::new(topic, slot.map_number, Instant::now() + DOUBT_PERIOD);
        });
    }

    pub fn clear(&self) {
        self.doubts.lock().add_all();
        self.slots.each().for_each(|mut slots| slots.clear());
    }

    /// Returns the retry keys that go with a log's copy. They are dropped with the copy.
    pub fn recent_keys(&self, log: &Topic, caught_up: CaughtUp) -> Option<Arc<RecentKeys>> {
        self.look_up(log, caught_up).ok()?;
        self.change(log, |slot| {
            slot.recent_keys.take_if(|keys| keys.is_full());
            let keys = slot.recent_keys.get_or_insert_default().clone();
            slot.recent_keys_bytes = keys.memory();
            keys
        })
    }

    /// Returns the topic's cells, or else the lock for loading them.
    fn look_up(&self, topic: &Topic, caught_up: CaughtUp) -> Result<Snapshot, Arc<Mutex<()>>> {
        let now = Instant::now();
        let mut slots = self.slots.lock(topic.as_str());
        let history = &self.view.read().history;
        if let Some(mut slot) = slots.get_mut(topic)
            && now < slot.trusted_until
            && history.is_unmoved_since(slot.map_number.min(caught_up.map_number), topic)
            && slot.copy.purge(self.env.now())
        {
            slot.map_number = history.number;
            return slot.snapshot();
        }
        let doubted_at = self.doubts.lock().last_time(topic).max(history.router_died_at);
        let end_of_doubt = doubted_at.map(|time| time + DOUBT_PERIOD);
        let trusted_until = end_of_doubt.filter(|end| now < *end).unwrap_or(now + COPY_AGE_MAX);
        let slot = Slot::new(topic, caught_up.map_number, trusted_until);
        let turn = slot.snapshot();
        slots.insert(topic.clone(), slot);
        turn
    }

    async fn load(&self, topic: &Topic, turn: Arc<Mutex<()>>) -> Outcome<Snapshot> {
        let _turn = turn.lock().await;
        // The slot may have been dropped and made again, and only its own callers may fill it.
        let is_own = |slot: &Slot| slot.snapshot().is_err_and(|lock| Arc::ptr_eq(&lock, &turn));
        if let Some(Ok(snapshot)) = self.change(topic, |slot| slot.snapshot()) {
            return Ok(snapshot);
        }
        let cells = self.read(topic).await?;
        let merged = self.change(topic, |slot| {
            if is_own(slot) {
                slot.state = State::Loaded;
            }
            slot.merge(cells.as_deref());
            slot.snapshot().ok()
        });
        Ok(merged.flatten().unwrap_or_else(|| cells.map(Arc::new)))
    }

    async fn read(&self, topic: &Topic) -> Outcome<Option<Vec<Cell>>> {
        let _permit = self.loads.acquire().await;
        METRICS.router_loads_total.inc();
        Ok(snapshot_within(&*self.store, topic, TOPIC_WEIGHT_MAX).await?)
    }

    /// Changes the topic's slot, if it has one.
    fn change<T>(&self, topic: &Topic, change: impl FnOnce(&mut Slot) -> T) -> Option<T> {
        let mut slots = self.slots.lock(topic.as_str());
        let result = change(&mut *slots.peek_mut(topic)?);
        // The cache evicts nothing when an entry grows in place. Setting the capacity makes it
        // evict.
        let capacity = slots.capacity();
        if slots.weight() > capacity {
            slots.set_capacity(capacity);
        }
        Some(result)
    }
}

async fn within_deadline<T>(load: impl Future<Output = Outcome<T>>) -> Outcome<T> {
    timeout(LOAD_DEADLINE, load).await.unwrap_or(Err(CallError::StoreFailed))
}
