//! Whole copies of the small topics that many connections read, which the writer keeps current.
//! A scan of fjall costs several microseconds, and steps over every recent version of each cell.

use foldhash::{HashSet, fast::RandomState};
use guildhall_model::{Address, Cell, Timestamp, Topic, TopicKind};
use parking_lot::Mutex;
use quick_cache::{
    Weighter,
    unsync::{Cache, DefaultLifecycle},
};

use crate::Scan;

const CACHE_BYTES: u64 = 32 * 1024 * 1024;
const TOPIC_BYTES_MAX: usize = 512 * 1024;
/// What a cell takes in memory beyond its weight.
const CELL_OVERHEAD: usize = 96;

pub struct Hot(Mutex<State>);

struct State {
    topics: Cache<Topic, Copy, ByBytes, RandomState>,
    commits: u64,
    /// Those of the commit under way, which fjall may already show.
    changing: HashSet<Topic>,
}

struct Copy {
    /// In order of address.
    cells: Vec<Cell>,
    bytes: usize,
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<Topic, Copy> for ByBytes {
    fn weight(&self, _: &Topic, copy: &Copy) -> u64 {
        (copy.bytes + 2 * CELL_OVERHEAD) as u64
    }
}

fn bytes(cell: &Cell) -> usize {
    cell.weight() + CELL_OVERHEAD
}

impl Default for Hot {
    fn default() -> Self {
        let (hasher, lifecycle) = (RandomState::default(), DefaultLifecycle::default());
        let topics = Cache::with(32 * 1024, CACHE_BYTES, ByBytes, hasher, lifecycle);
        Self(Mutex::new(State { topics, commits: 0, changing: HashSet::default() }))
    }
}

impl Hot {
    /// A home topic has one reader, and a log grows for ever.
    pub fn suits(topic: &Topic) -> bool {
        !matches!(topic.kind(), None | Some(TopicKind::Home { .. } | TopicKind::Chat { .. }))
    }

    pub fn get(&self, topic: &Topic, addresses: &[Address<'_>]) -> Option<Vec<Option<Cell>>> {
        let state = self.0.lock();
        let cells = &state.topics.get(topic)?.cells;
        let find = |address: &Address<'_>| Some(cells[position(cells, *address).ok()?].clone());
        Some(addresses.iter().map(find).collect())
    }

    pub fn scan(&self, topic: &Topic, scan: &Scan) -> Option<Vec<Cell>> {
        let state = self.0.lock();
        let cells = &state.topics.get(topic)?.cells;
        let at = |(r#type, key): &(String, String)| {
            position(cells, (r#type, key)).unwrap_or_else(|absent| absent)
        };
        let range = cells[at(&scan.from)..scan.until.as_ref().map_or(cells.len(), at)].iter();
        Some(match scan.descending {
            true => range.rev().take(scan.limit).cloned().collect(),
            false => range.take(scan.limit).cloned().collect(),
        })
    }

    /// For each cell, whether it is known to replace nothing, or only an older value that has no
    /// purge time. The writer then need not read fjall.
    pub fn sure_to_win(&self, topic: &Topic, cells: &[Cell], now: Timestamp) -> Vec<bool> {
        let state = self.0.lock();
        let Some(Copy { cells: held, .. }) = state.topics.peek(topic) else {
            return vec![false; cells.len()];
        };
        let is_sure = |cell: &Cell| match position(held, cell.address()) {
            Ok(index) => cell.beats(&held[index]) && held[index].purge_time(now).is_none(),
            Err(_) => true,
        };
        cells.iter().map(is_sure).collect()
    }

    /// For the writer, before it changes a topic.
    pub fn expect_change(&self, topic: &Topic) {
        if Self::suits(topic) {
            self.0.lock().changing.insert(topic.clone());
        }
    }

    /// To be asked before a read whose result is then given to [`Self::keep`].
    pub fn commits(&self) -> u64 {
        self.0.lock().commits
    }

    /// A commit that ended during the read may be missing from it, and will not be applied again.
    pub fn keep(&self, topic: &Topic, cells: &[Cell], commits: u64) {
        let (bytes, mut state) = (cells.iter().map(bytes).sum(), self.0.lock());
        let is_current = state.commits == commits && !state.changing.contains(topic);
        if is_current && bytes <= TOPIC_BYTES_MAX && !state.topics.contains_key(topic) {
            state.topics.insert(topic.clone(), Copy { cells: cells.to_vec(), bytes });
        }
    }

    /// Takes a commit that is on disk and not yet acknowledged. `None` is a cell that is purged.
    pub fn apply<'a, F: FnOnce() -> Option<Cell>>(
        &self,
        changes: impl Iterator<Item = (&'a str, Address<'a>, F)>,
    ) {
        let mut state = self.0.lock();
        state.commits += 1;
        state.changing.clear();
        for (topic, address, cell) in changes {
            let Some(mut copy) = state.topics.peek_mut(topic) else { continue };
            copy.change(address, cell());
            if copy.bytes > TOPIC_BYTES_MAX {
                drop(copy);
                state.topics.remove(topic);
            }
        }
        // Copies that grow in place evict nothing by themselves.
        state.topics.set_capacity(CACHE_BYTES);
    }
}

impl Copy {
    fn change(&mut self, address: Address<'_>, cell: Option<Cell>) {
        self.bytes += cell.as_ref().map_or(0, bytes);
        let old = match (position(&self.cells, address), cell) {
            (Ok(index), Some(cell)) => std::mem::replace(&mut self.cells[index], cell),
            (Ok(index), None) => self.cells.remove(index),
            (Err(index), Some(cell)) => {
                self.cells.reserve_exact(1);
                return self.cells.insert(index, cell);
            }
            (Err(_), None) => return,
        };
        self.bytes -= bytes(&old);
    }
}

fn position(cells: &[Cell], address: Address<'_>) -> Result<usize, usize> {
    cells.binary_search_by(|cell| cell.address().cmp(&address))
}
