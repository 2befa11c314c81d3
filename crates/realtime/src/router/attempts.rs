//! How a log takes an entry only once, without a transaction.
//!
//! Each try to append an entry is an **attempt**, and has an id of its own. A router first lists the
//! attempt in the author's index, then looks there for other attempts with the same retry key, and
//! only then stores the entry. Of any two attempts, at least one therefore sees the other:
//!
//! - If the other's entry is stored, that entry is the answer.
//! - If the other has a lower id, it is cancelled by a marker that is stored with this entry. The
//!   marker wins even if the other's write lands much later.
//! - If the other has a higher id, this attempt ends, and a new one starts above it.
//!
//! So exactly one entry remains, whichever routers the attempts reach and however long they pause.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use guildhall_model::{
    Cell, Timestamp, Topic,
    limits::{LOG_BUCKET_CHARS, MARKER_HORIZON, TIMESTAMP_AHEAD_MAX},
    micros,
    peer::{Appended, Entry},
    views::time_of,
};
use guildhall_store::{Scan, Store, StoreError, read_all};
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

/// A retry key must not outlast the marker of a deleted entry, or a retry could bring the entry
/// back.
const RETRY_PERIOD: Timestamp = micros(MARKER_HORIZON);
/// An id is a time in 16 digits, followed by this many characters of the retry key.
const TAG_CHARS: usize = 8;
/// The retry keys of an author with more entries in a day are looked up one by one.
const LISTED_ENTRIES_MAX: usize = 256;
const RECENT_KEYS_MAX: usize = 50_000;

pub struct Attempt<'a> {
    pub entry: &'a Entry,
    pub id: String,
    time: Timestamp,
}

/// What an attempt must do, given the other attempts.
pub enum Verdict {
    /// Store these cells, and give this answer.
    Store(Vec<Cell>, Appended),
    /// Start again with an id above this time.
    StartAbove(Timestamp),
}

/// The content hash of each attempt with one retry key, by the attempt's id.
pub type Attempts = BTreeMap<String, String>;

impl<'a> Attempt<'a> {
    pub fn new(entry: &'a Entry, time: Timestamp) -> Self {
        Self { entry, id: format!("{time:016x}{}", tag(&entry.retry_key)), time }
    }

    pub fn index(&self) -> Topic {
        Topic::trusted(self.entry.index_topic.as_str())
    }

    /// Returns the two cells for the author's index. The first lists the entry for as long as that
    /// is kept. The second finds the attempt by its retry key. It has expired from the start, so the
    /// store keeps it for just a day.
    pub fn index_cells(&self, now: Timestamp) -> [Cell; 2] {
        let Entry { index_key, index_value, retry_key, content_hash, lifetime, .. } = self.entry;
        let key = format!("{retry_key} {}", self.id);
        [
            Cell::new(&self.id, index_key, index_value, now).expiring(self.sent_at(now) + lifetime),
            Cell::new(attempts_type(self.time), key, content_hash, now).expiring(now),
        ]
    }

    /// An id can lie far ahead after a clock has run ahead. The entry's time must not.
    fn sent_at(&self, now: Timestamp) -> Timestamp {
        let latest = now + micros(TIMESTAMP_AHEAD_MAX);
        if self.time > latest { now } else { self.time }
    }

    fn cell(&self, now: Timestamp) -> Cell {
        let sent_at = self.sent_at(now);
        let fields = self.entry.value.strip_prefix('{').unwrap_or("}");
        let prefix = &self.entry.prefix;
        let value = format!(r#"{prefix}{{"id":"{}","sentAt":"{sent_at}",{fields}"#, self.id);
        Cell::new(&self.id, &self.entry.key, value, self.time)
            .expiring(sent_at + self.entry.lifetime)
    }

    /// Reads the other attempts of the last day.
    pub async fn others(&self, store: &dyn Store) -> Result<Attempts, StoreError> {
        let mut attempts = read_attempts(store, self.entry, self.time).await?;
        attempts.remove(&self.id);
        Ok(attempts)
    }

    /// Decides what to do when none of the `others` has stored its entry.
    pub fn overtake(&self, others: &Attempts, now: Timestamp) -> Verdict {
        let time = |id: &String| time_of(id).unwrap_or_default();
        if let Some(higher) = others.keys().next_back().filter(|id| **id > self.id) {
            return Verdict::StartAbove(time(higher));
        }
        let markers = others.keys().map(|id| Cell::marker(id, &self.entry.key, time(id)));
        let cells = markers.chain([self.cell(now)]).collect();
        let content_hash = self.entry.content_hash.clone();
        Verdict::Store(cells, Appended { id: self.id.clone(), content_hash })
    }

    /// Reads the ids of the author's attempts of the last day in this log. Returns `None` if the
    /// author has made too many.
    pub async fn recent_ids(&self, store: &dyn Store) -> Result<Option<Vec<String>>, StoreError> {
        let bound = |time: Timestamp| (format!("{time:016x}"), String::new());
        let scan = Scan {
            from: bound(self.time - RETRY_PERIOD),
            until: Some(bound(self.time + RETRY_PERIOD)),
            descending: true,
            limit: LISTED_ENTRIES_MAX,
        };
        let cells = store.scan(&self.index(), &scan).await?;
        let is_complete = cells.len() < scan.limit;
        let in_this_log = cells.into_iter().filter(|cell| cell.key == self.entry.index_key);
        Ok(is_complete.then(|| in_this_log.map(|cell| cell.r#type).collect()))
    }
}

fn tag(retry_key: &str) -> &str {
    retry_key.get(..TAG_CHARS).unwrap_or(retry_key)
}

/// Returns the type of the cells that find attempts. They lie in the same bucket as the attempt's
/// id, so that one write stores both of its cells.
fn attempts_type(time: Timestamp) -> String {
    format!("{}-", &format!("{time:016x}")[..LOG_BUCKET_CHARS])
}

async fn read_attempts(
    store: &dyn Store,
    entry: &Entry,
    time: Timestamp,
) -> Result<Attempts, StoreError> {
    let index = Topic::trusted(entry.index_topic.as_str());
    let mut attempts = Attempts::new();
    // Another router's clock may be ahead of this one.
    for r#type in BTreeSet::from([time - RETRY_PERIOD, time + RETRY_PERIOD].map(attempts_type)) {
        for cell in read_all(store, &index, Scan::under(&r#type, &entry.retry_key, b' ')).await? {
            let id = &cell.key[entry.retry_key.len() + 1..];
            if !cell.deleted && time_of(id) > Some(time - RETRY_PERIOD) {
                attempts.insert(id.into(), cell.value);
            }
        }
    }
    Ok(attempts)
}

/// Returns the entry that one of these attempts has stored, as it is now. It may have been edited
/// or deleted since.
pub async fn stored_entry(
    store: &dyn Store,
    log: &Topic,
    entry: &Entry,
    attempts: &Attempts,
) -> Result<Option<Cell>, StoreError> {
    if attempts.is_empty() {
        return Ok(None);
    }
    let addresses = Vec::from_iter(attempts.keys().map(|id| (id.as_str(), entry.key.as_str())));
    let cells = store.get(log, &addresses).await?;
    // The marker that cancels an attempt has the stamp of its id. A deletion has a later one.
    let is_cancelled = |cell: &Cell| cell.deleted && time_of(&cell.r#type) == Some(cell.timestamp);
    Ok(cells.into_iter().flatten().rfind(|cell| !is_cancelled(cell)))
}

/// Finds an entry that was appended at about `time`. Returns `None` if it was never stored.
/// It also returns the entry's cell, which may not have been broadcast. The entry needs only its
/// `key`, `retry_key` and `index_topic`.
pub async fn find_entry(
    store: &dyn Store,
    log: &Topic,
    entry: &Entry,
    time: Timestamp,
) -> Result<Option<(Appended, Cell)>, StoreError> {
    let attempts = read_attempts(store, entry, time).await?;
    let stored = stored_entry(store, log, entry, &attempts).await?;
    Ok(stored.map(|cell| {
        let content_hash = attempts[&cell.r#type].clone();
        (Appended { id: cell.r#type.clone(), content_hash }, cell)
    }))
}

/// The retry keys that a log's primary knows of. With them, an author's later entries need no read.
#[derive(Default)]
pub struct RecentKeys(Mutex<Keys>);

#[derive(Default)]
struct Keys {
    /// The hashes of the tags. Two keys with the same hash only cost a read.
    tags: HashSet<u64>,
    /// For the hash of each author's index that has been read, whether `tags` has all its attempts.
    is_complete: HashMap<u64, bool>,
}

impl RecentKeys {
    /// Adds the tag of an attempt's id. Returns whether it is new.
    pub fn add(&self, id: &str) -> bool {
        self.0.lock().tags.insert(xxh3_64(id.get(16..).unwrap_or_default().as_bytes()))
    }

    /// Returns whether all the author's attempts are known, or `None` before their index is read.
    pub fn is_complete(&self, entry: &Entry) -> Option<bool> {
        self.0.lock().is_complete.get(&xxh3_64(entry.index_topic.as_bytes())).copied()
    }

    /// Takes in the result of [`Attempt::recent_ids`].
    pub fn add_author(&self, entry: &Entry, ids: Option<Vec<String>>) {
        for id in ids.iter().flatten() {
            self.add(id);
        }
        self.0.lock().is_complete.insert(xxh3_64(entry.index_topic.as_bytes()), ids.is_some());
    }

    pub fn is_full(&self) -> bool {
        self.0.lock().tags.len() > RECENT_KEYS_MAX
    }

    pub fn memory(&self) -> usize {
        let keys = self.0.lock();
        16 * keys.tags.len() + 32 * keys.is_complete.len()
    }
}
