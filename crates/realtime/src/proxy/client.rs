//! The hub's state for one connection, and for one topic that it follows.

use std::{collections::BTreeSet, task::Waker, time::Duration};

use guildhall_model::{
    Cell, Digest, Timestamp, Topic,
    limits::LOG_WINDOW_CELLS,
    link::Access,
    names::ACCESS,
    proto::{ReadyEvent, StaleEvent},
};
use tokio::time::Instant;

use super::{
    event::Event,
    labels::{Reader, Tag},
    links::Links,
    outbox::Outbox,
};

/// The most reads that one connection may have under way. Without this limit, a player with
/// thousands of friends would delay everyone who connects after them.
const READS_PER_CLIENT_MAX: usize = 64;

/// An update reaches a connection well within this time.
const UPDATE_DELAY_MAX: Duration = Duration::from_secs(1);

/// What a new connection asks for.
#[derive(Default)]
pub struct Interests<'a> {
    /// Links for other games are not followed.
    pub game: &'a str,
    pub roots: &'a [Topic],
    /// The digests of the topics that the client already holds, which need not be sent.
    pub held: &'a [Digest],
    /// The most cells in a sync of a log. Zero means the usual window.
    pub log_window: usize,
    /// The tags that do not come from the cells of the first root.
    pub tags: &'a [Tag],
    /// To fill a window that rules have left short, up to this many older cells are read.
    pub older_cells_max: usize,
}

/// The progress of the sync of one topic for one client.
#[derive(Clone, Copy, PartialEq)]
pub enum SyncState {
    /// The client needs a snapshot, but has no room for one yet.
    Waiting,
    /// The client will share the topic's next read.
    Queued,
    /// The client shares the read that is under way.
    Reading,
    /// The client needs no snapshot.
    Live,
}

pub struct Follower {
    pub access: Access,
    pub state: SyncState,
    /// The client holds some version of the topic.
    pub sent: bool,
    /// Updates are sent to the client. They continue during a sync that repairs a gap, so that a
    /// failover delays nothing.
    pub gets_updates: bool,
    /// A rule has concerned the client here, so a change to its tags may change what it sees.
    pub is_filtered: bool,
    pub is_root: bool,
}

/// A root is a topic whose links the client follows. The first few come with the connection. Any
/// others have shared links, and are roots for as long as a link in the first root says so.
pub struct Root {
    pub topic: Topic,
    pub links: Links,
    /// The links are up to date: no update to them can have been missed.
    pub current: bool,
    pub is_shared: bool,
}

impl Root {
    pub fn new(topic: &Topic, is_shared: bool) -> Self {
        Self { topic: topic.clone(), links: Links::default(), current: false, is_shared }
    }
}

#[derive(Default)]
pub struct Client {
    pub game: Box<str>,
    pub roots: Vec<Root>,
    pub outbox: Outbox,
    pub reader: Reader,
    pub log_window: usize,
    pub older_cells_max: usize,
    /// When this node last changed the links or the `access` cell in the first root.
    changed_at: Option<Instant>,
    waiting: BTreeSet<Topic>,
    reads: usize,
    needs_ready: bool,
    /// The client went stale, and its first root has not been read since. That root says whether
    /// the client may stay connected.
    is_recovering: bool,
    /// The sorted digests of the topics that the client held when it connected.
    digests: Box<[Digest]>,
    /// The newest stamp of the `access` cell in the first root.
    access_stamp: Timestamp,
    /// The newest stamp of that cell for which the connection has been authorised.
    admitted_as_of: Timestamp,
    must_check_again: bool,
    access_waker: Option<Waker>,
    /// The connection is ending, and is sent only the replies to its last calls.
    is_ending: bool,
    idle_waker: Option<Waker>,
}

impl Client {
    pub fn new(interests: &Interests<'_>) -> Self {
        let &Interests { game, roots, held, log_window, tags, older_cells_max } = interests;
        let mut digests = Box::<[Digest]>::from(held);
        digests.sort_unstable();
        Self {
            game: game.into(),
            roots: roots.iter().map(|topic| Root::new(topic, false)).collect(),
            log_window: if log_window == 0 {
                LOG_WINDOW_CELLS
            } else {
                log_window.min(LOG_WINDOW_CELLS)
            },
            reader: Reader::new(tags),
            older_cells_max,
            needs_ready: true,
            digests,
            ..Self::default()
        }
    }

    /// Returns whether a snapshot that has just been read can be sent now. A snapshot of the first
    /// root also ends the client's recovery.
    pub fn takes_snapshot(&mut self, topic: &Topic) -> bool {
        self.is_recovering &= self.roots[0].topic != *topic;
        // A shared root is read early for its links, but the link to it may have been revoked.
        let is_in_doubt = !self.roots[0].current && self.is_shared_root(topic.as_str());
        !self.is_recovering && !is_in_doubt && self.outbox.takes_snapshot()
    }

    pub fn holds(&self, digest: impl FnOnce() -> Digest) -> bool {
        !self.digests.is_empty() && self.digests.binary_search(&digest()).is_ok()
    }

    /// Forgets which topics the client held when it connected. The client discards topics when it
    /// gets `drop` or `ready`, so its digests are then out of date.
    pub fn forget_digests(&mut self) {
        self.digests = Box::default();
    }

    pub fn root(&self, topic: &str) -> Option<usize> {
        self.roots.iter().position(|root| root.topic.as_str() == topic)
    }

    pub fn is_shared_root(&self, topic: &str) -> bool {
        self.root(topic).is_some_and(|root| self.roots[root].is_shared)
    }

    /// Whether a link in the first root says to follow the links in this topic.
    pub fn follows_links_in(&self, topic: &str) -> bool {
        self.roots[0].links.grants(topic).any(|access| access == Access::AllAndLinks)
    }

    /// Looks for the `access` cell among a root's cells, which come from an update or a snapshot.
    /// Only the first root counts.
    pub fn note_access(&mut self, root: usize, cells: &[Cell]) {
        for cell in cells.iter().filter(|cell| root == 0 && cell.r#type == ACCESS) {
            self.access_stamp = cell.timestamp.max(self.access_stamp);
            self.access_waker.take().into_iter().for_each(Waker::wake);
            self.pause_if_needed();
        }
    }

    pub fn access_stamp(&self) -> Timestamp {
        self.access_stamp
    }

    pub fn expect_update(&mut self) {
        self.changed_at = Some(Instant::now());
    }

    /// Returns whether `topic` is the first root, and no update to it is known to be missing.
    pub fn is_current_with(&self, topic: &Topic) -> bool {
        let expects_update = self.changed_at.is_some_and(|time| time.elapsed() < UPDATE_DELAY_MAX);
        self.roots[0].topic == *topic && self.roots[0].current && !expects_update
    }

    pub fn check_again(&mut self) {
        self.must_check_again = true;
        self.access_waker.take().into_iter().for_each(Waker::wake);
    }

    /// Returns the stamp of the `access` cell, once that stamp is later than `after`, or once the
    /// client must be checked again for another cause.
    pub fn poll_access(&mut self, after: Timestamp, waker: &Waker) -> Option<Timestamp> {
        self.access_waker = Some(waker.clone());
        self.admitted_as_of = after;
        self.pause_if_needed();
        let must_check_again = std::mem::take(&mut self.must_check_again);
        Some(self.access_stamp).filter(|stamp| *stamp > after || must_check_again)
    }

    /// Returns whether the client has no read queued or under way. If it has one, `waker` is woken
    /// when its last read ends.
    pub fn poll_idle(&mut self, waker: &Waker) -> bool {
        self.idle_waker = (self.reads > 0).then(|| waker.clone());
        self.reads == 0
    }

    /// Stops all events but replies while the connection must be authorised again, because it may
    /// have lost access long ago.
    fn pause_if_needed(&mut self) {
        let was_paused = self.outbox.is_paused;
        self.outbox.is_paused = self.is_ending || self.access_stamp > self.admitted_as_of;
        if was_paused {
            self.outbox.wake();
        }
    }

    pub fn send_only_replies(&mut self) {
        self.is_ending = true;
        self.pause_if_needed();
    }

    /// Returns what the client may see of a topic, which is the union of what its links grant.
    pub fn access(&self, topic: &str) -> Option<Access> {
        let own_roots = || self.roots.iter().filter(|root| !root.is_shared);
        if own_roots().any(|root| root.topic.as_str() == topic) {
            return Some(Access::All);
        }
        let own = own_roots().flat_map(|root| root.links.grants(topic));
        let shared_roots = self.roots.iter().filter(|root| root.is_shared);
        let shared =
            shared_roots.flat_map(|root| root.links.shared_grants(topic, &self.roots[0].links));
        own.chain(shared).reduce(Access::union)
    }

    pub fn set_state(&mut self, topic: &Topic, follower: &mut Follower, state: SyncState) {
        match std::mem::replace(&mut follower.state, state) {
            SyncState::Waiting => drop(self.waiting.remove(topic)),
            SyncState::Queued | SyncState::Reading => self.reads -= 1,
            SyncState::Live => {}
        }
        match state {
            SyncState::Waiting => drop(self.waiting.insert(topic.clone())),
            SyncState::Queued | SyncState::Reading => self.reads += 1,
            SyncState::Live => {}
        }
    }

    /// Stops a topic's updates until it has been synced.
    pub fn suspend(&mut self, topic: &Topic, follower: &mut Follower) {
        follower.gets_updates = false;
        self.set_state(topic, follower, SyncState::Waiting);
    }

    /// Stops a topic's updates as [`Self::suspend`] does, but keeps a read that is already queued
    /// or under way.
    pub fn interrupt(&mut self, topic: &Topic, follower: &mut Follower) {
        follower.gets_updates = false;
        if follower.state == SyncState::Live {
            self.set_state(topic, follower, SyncState::Waiting);
        }
    }

    /// Tells the client that it is stale. Returns its roots, which must be read again.
    pub fn go_stale(&mut self) -> Vec<Topic> {
        self.needs_ready = true;
        self.is_recovering = true;
        self.outbox.push(Event::signal(StaleEvent {}));
        self.outbox.wake();
        self.roots.iter_mut().for_each(|root| root.current = false);
        self.roots.iter().map(|root| root.topic.clone()).collect()
    }

    /// Returns the next topic to read. Returns `None` while the client has no room for a snapshot,
    /// or while its links may be out of date.
    pub fn next_to_read(&self) -> Option<Topic> {
        let has_room = self.reads < READS_PER_CLIENT_MAX && self.outbox.wants_snapshots();
        self.waiting
            .first()
            .filter(|_| has_room && self.roots.iter().all(|root| root.current))
            .cloned()
    }

    /// Queues `ready` if it is due. Wakes the writer, unless more snapshots are coming that could
    /// share the same write.
    pub fn flush(&mut self) {
        if self.needs_ready && self.reads == 0 && self.waiting.is_empty() {
            self.needs_ready = false;
            self.forget_digests();
            self.outbox.push(Event::signal(ReadyEvent {}));
        }
        self.idle_waker.take_if(|_| self.reads == 0).into_iter().for_each(Waker::wake);
        if self.reads == 0 || self.outbox.fills_a_frame() {
            self.outbox.wake();
        }
    }
}
