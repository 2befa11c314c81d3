//! The hub is the proxy's logic, and does no I/O. Its inputs are named `handle_*` and its outputs
//! `poll_*`.
//!
//! A sync is the only way in which a client's copy is repaired. The hub subscribes to the topic,
//! holds updates back, asks a router for the snapshot, and sends it. A write is in every snapshot
//! that is read after its broadcast. It is therefore either in an update, or in the snapshot.
//!
//! Clients share a read only if it began after they all asked for it. No client is therefore sent
//! anything older than what it has seen elsewhere.

mod linking;
mod syncing;
mod tagging;

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
    task::Waker,
};

use foldhash::fast::RandomState;
use guildhall_metrics::METRICS;
use guildhall_model::{
    Cell, CellMap, Timestamp, Topic,
    link::Access,
    names::{ACCESS, LINK},
};
use indexmap::IndexMap;
use slab::Slab;

use super::{
    client::{Client, Follower, Interests, SyncState},
    event::{Event, Frame},
    expired::LeftOut,
    labels::{Labeller, Outcome, Outcomes, TagBits},
    shared_parts::SharedParts,
};

pub type ClientId = usize;

#[derive(Debug, PartialEq)]
pub enum Interest {
    Subscribe(Topic),
    Unsubscribe(Topic),
}

/// Returns whether an update to a root can change what its clients may see. A cell that gives a tag
/// must therefore be written together with a link.
pub fn alters_access(cells: &[Cell]) -> bool {
    cells.iter().any(|cell| [LINK, ACCESS].contains(&cell.r#type.as_str()))
}

/// A snapshot that the hub wants.
pub struct Read {
    pub topic: Topic,
    /// For a log, this many cells are wanted from before its window.
    pub older_cells: usize,
    id: u64,
}

#[derive(Default)]
pub struct Hub {
    topics: IndexMap<Topic, Followed, RandomState>,
    clients: Slab<Client>,
    interests: VecDeque<Interest>,
    /// Root topics are read first, because their links say what else may be read. Both queues may
    /// name topics that no longer need a read.
    root_reads: VecDeque<Topic>,
    other_reads: VecDeque<Topic>,
    /// The clients that have been given updates since [`Hub::release_held`] was last called.
    held: Vec<ClientId>,
    /// The queue of socket writers that have something to send and are waiting to be woken.
    due_writers: VecDeque<Waker>,
    shared_parts: SharedParts,
    labeller: Option<Arc<dyn Labeller>>,
    reads_begun: u64,
    deliveries: u64,
    stale: bool,
}

#[derive(Default)]
struct Followed {
    followers: BTreeMap<ClientId, Follower>,
    subscribed: bool,
    /// This list includes every follower that is `Queued`, and may include others.
    queued: Vec<ClientId>,
    reading: Option<Box<Reading>>,
    left_out: LeftOut,
    /// What the cells that clients may hold are about.
    subjects: TagBits,
    /// The next read must go this far back before the window.
    older_cells: usize,
}

struct Reading {
    id: u64,
    /// This list includes every follower that is `Reading`, and may include others.
    clients: Vec<ClientId>,
    held_back: CellMap,
}

impl Hub {
    pub fn open(&mut self, interests: &Interests<'_>) -> ClientId {
        let id = self.clients.insert(Client::new(interests));
        for root in interests.roots {
            self.relink(id, root.as_str());
            self.queue_read(id, root);
        }
        id
    }

    pub fn close(&mut self, id: ClientId) {
        for root in std::mem::take(&mut self.clients[id].roots) {
            for topic in root.links.topics().chain([root.topic.as_str()]) {
                self.unfollow(id, topic);
            }
        }
        self.clients.remove(id);
    }

    /// Handles a confirmed subscription. From now on every write to the topic will arrive, but
    /// earlier writes may have been missed.
    pub fn handle_subscribed(&mut self, topic: &Topic) {
        let Some(followed) = self.topics.get_mut(topic) else { return };
        if std::mem::replace(&mut followed.subscribed, true) {
            self.resync(topic);
        } else {
            self.requeue_read(topic);
        }
    }

    pub fn handle_update(&mut self, topic: &Topic, stored: &[Cell], now: Timestamp) {
        // The labels come from the stored cells, since an expired one no longer says what it is about.
        let labels = self.label(topic, stored);
        let Some(followed) = self.topics.get_mut(topic) else { return };
        followed.subjects.add(labels.subjects);
        let cells = &*followed.left_out.filter(stored, now);
        if let Some(reading) = &mut followed.reading {
            for cell in cells {
                reading.held_back.merge(cell.clone());
            }
        }
        let alters_access = alters_access(cells);
        let mut events = Updates::default();
        let mut overflowed = Vec::new();
        let mut relinked = Vec::new();
        let before = self.deliveries;
        for (&id, follower) in &mut followed.followers {
            if follower.gets_updates {
                let Client { outbox, reader, .. } = &mut self.clients[id];
                let outcomes = labels.judge(reader);
                follower.is_filtered |= !outcomes.is_empty();
                let make_events = |access: &Access, outcomes: &[Outcome]| {
                    let shown = labels.apply(stored, outcomes);
                    Event::update(topic, &followed.left_out.filter(&shown, now), access)
                };
                for event in events.get(&follower.access, outcomes, make_events) {
                    outbox.push(event.clone());
                    self.deliveries += 1;
                }
                if outbox.hold() {
                    self.held.push(id);
                }
                if outbox.has_overflowed() {
                    overflowed.push(id);
                }
            }
            // Links take effect even while the client is not reading.
            if alters_access && follower.is_root {
                relinked.push(id);
            }
        }
        METRICS.proxy_deliveries_total.inc_by(self.deliveries - before);
        for id in overflowed {
            METRICS.proxy_overflows_total.inc();
            self.discard_backlog(id);
        }
        for id in relinked {
            self.merge_links(id, topic, cells);
        }
    }

    pub fn poll_interest(&mut self) -> Option<Interest> {
        self.interests.pop_front()
    }

    /// Returns the next read to make. The caller must begin that read after this call, not before.
    pub fn poll_read(&mut self) -> Option<Read> {
        if self.stale {
            return None;
        }
        loop {
            let topic = self.root_reads.pop_front().or_else(|| self.other_reads.pop_front())?;
            let Some(followed) = self.topics.get_mut(&topic) else { continue };
            if !followed.subscribed || followed.reading.is_some() {
                continue;
            }
            let mut clients = std::mem::take(&mut followed.queued);
            clients.retain(|id| match followed.followers.get_mut(id) {
                Some(follower) if follower.state == SyncState::Queued => {
                    self.clients[*id].set_state(&topic, follower, SyncState::Reading);
                    true
                }
                _ => false,
            });
            if !clients.is_empty() {
                self.reads_begun += 1;
                METRICS.proxy_snapshots_total.inc();
                let id = self.reads_begun;
                let held_back = CellMap::default();
                followed.reading = Some(Box::new(Reading { id, clients, held_back }));
                let older_cells = std::mem::take(&mut followed.older_cells);
                return Some(Read { topic, older_cells, id });
            }
        }
    }

    /// Queues events that answer the client, and that no topic has to do with.
    pub fn reply(&mut self, id: ClientId, events: impl IntoIterator<Item = Arc<Event>>) {
        let outbox = &mut self.clients[id].outbox;
        events.into_iter().for_each(|event| outbox.push_reply(event));
        self.due_writers.extend(outbox.take_waker());
    }

    pub fn has_held(&self) -> bool {
        !self.held.is_empty()
    }

    /// Makes the writers due whose clients have been given updates.
    pub fn release_held(&mut self) {
        for id in self.held.drain(..) {
            let client = self.clients.get_mut(id);
            self.due_writers.extend(client.and_then(|client| client.outbox.release()));
        }
    }

    pub fn poll_due_writers(&mut self, count: usize) -> Vec<Waker> {
        self.due_writers.drain(..count.min(self.due_writers.len())).collect()
    }

    /// Returns the client's next frame. If there is none, `waker` is kept. When a frame is ready,
    /// the waker is either woken or returned by [`Self::poll_due_writers`].
    pub fn poll_frame(&mut self, id: ClientId, waker: &Waker) -> Option<Frame> {
        let frame = self.clients[id].outbox.take(waker);
        self.advance(id);
        frame
    }

    pub fn client(&mut self, id: ClientId) -> &mut Client {
        &mut self.clients[id]
    }

    /// Returns the clients that have this first root, and are current with it.
    pub fn current_clients<'a>(&'a self, root: &'a Topic) -> impl Iterator<Item = &'a Client> {
        let followed = self.topics.get(root).filter(|_| !self.stale);
        let ids = followed.into_iter().flat_map(|followed| followed.followers.keys());
        ids.map(|id| &self.clients[*id]).filter(|client| client.is_current_with(root))
    }

    /// Tells the clients with this first root that an update to it is on its way.
    pub fn expect_update(&mut self, root: &Topic) {
        let Some(followed) = self.topics.get(root) else { return };
        for id in followed.followers.keys() {
            let client = &mut self.clients[*id];
            if client.roots[0].topic == *root {
                client.expect_update();
            }
        }
    }

    pub fn queued_reads(&self) -> usize {
        self.root_reads.len() + self.other_reads.len()
    }

    /// Returns whether `poll_read` may have a read to return.
    pub fn has_reads(&self) -> bool {
        !self.stale && self.queued_reads() > 0
    }

    pub fn clients(&self) -> usize {
        self.clients.len()
    }

    /// Returns how many updates have been queued for clients.
    pub fn deliveries(&self) -> u64 {
        self.deliveries
    }

    pub fn is_stale(&self) -> bool {
        self.stale
    }

    /// A stale hub may be missing revocations, so it forwards nothing. When it stops being stale,
    /// it syncs every topic, starting with the roots.
    pub fn set_stale(&mut self, stale: bool) {
        if std::mem::replace(&mut self.stale, stale) || !stale {
            return;
        }
        for (topic, followed) in &mut self.topics {
            for (id, follower) in &mut followed.followers {
                self.clients[*id].suspend(topic, follower);
            }
        }
        for id in Vec::from_iter(self.clients.iter().map(|(id, _)| id)) {
            for root in self.clients[id].go_stale() {
                self.queue_read(id, &root);
            }
        }
    }

    fn follower(&mut self, id: ClientId, topic: &Topic) -> Option<(&mut Client, &mut Follower)> {
        let follower = self.topics.get_mut(topic)?.followers.get_mut(&id)?;
        Some((&mut self.clients[id], follower))
    }

    /// Syncs every follower of a topic whose updates may have been missed.
    fn resync(&mut self, topic: &Topic) {
        let Some(followed) = self.topics.get(topic) else { return };
        for id in Vec::from_iter(followed.followers.keys().copied()) {
            self.resync_for(id, topic);
        }
    }

    fn resync_for(&mut self, id: ClientId, topic: &Topic) {
        let Some((client, follower)) = self.follower(id, topic) else { return };
        if let Some(root) = client.root(topic.as_str()) {
            client.roots[root].current = false;
            self.queue_read(id, topic);
        } else if follower.state != SyncState::Queued {
            client.set_state(topic, follower, SyncState::Waiting);
            self.advance(id);
        }
    }

    /// Suspends the client's linked topics if one of its roots is not current. It is called after a
    /// failed read: the links may have been revoked, so they grant nothing until they can be read.
    fn suspend_if_unsure(&mut self, id: ClientId) {
        let roots = &self.clients[id].roots;
        if roots.iter().all(|root| root.current) {
            return;
        }
        for topic in
            Vec::from_iter(roots.iter().flat_map(|root| root.links.topics()).map(Topic::trusted))
        {
            let Some((client, follower)) = self.follower(id, &topic) else { continue };
            if !follower.is_root {
                client.suspend(&topic, follower);
            } else if client.is_shared_root(topic.as_str()) {
                // Its read must go on, since nothing else is read until every root is current.
                client.interrupt(&topic, follower);
            }
        }
    }

    fn discard_backlog(&mut self, id: ClientId) {
        for topic in self.clients[id].outbox.discard_updates() {
            if let Some((client, follower)) = self.follower(id, &topic) {
                client.interrupt(&topic, follower);
            }
        }
    }

    /// Starts the reads that the client has room for.
    fn advance(&mut self, id: ClientId) {
        while let Some(topic) = self.clients[id].next_to_read() {
            self.queue_read(id, &topic);
        }
        self.clients[id].flush();
    }

    fn queue_read(&mut self, id: ClientId, topic: &Topic) {
        let followed = &mut self.topics[topic];
        let follower = followed.followers.get_mut(&id).expect("only followers are queued");
        if follower.state != SyncState::Queued {
            self.clients[id].set_state(topic, follower, SyncState::Queued);
            followed.queued.push(id);
            if followed.queued.len() == 1 || follower.is_root {
                let reads =
                    if follower.is_root { &mut self.root_reads } else { &mut self.other_reads };
                reads.push_back(topic.clone());
            }
        }
    }

    /// Queues a topic's read again. `poll_read` skips a topic that is not subscribed yet, or that
    /// is already being read.
    fn requeue_read(&mut self, topic: &Topic) {
        let followed = &self.topics[topic];
        let is_root = |id| followed.followers.get(id).is_some_and(|follower| follower.is_root);
        if followed.queued.iter().any(is_root) {
            self.root_reads.push_back(topic.clone());
        } else if !followed.queued.is_empty() {
            self.other_reads.push_back(topic.clone());
        }
    }
}

/// The events of one update, for each way in which the topic's followers see it. There are only a few.
#[derive(Default)]
struct Updates(Vec<(Access, Outcomes, Vec<Arc<Event>>)>);

impl Updates {
    fn get(
        &mut self,
        access: &Access,
        outcomes: Outcomes,
        make: impl FnOnce(&Access, &[Outcome]) -> Vec<Arc<Event>>,
    ) -> &[Arc<Event>] {
        let made = self.0.iter().position(|made| made.0 == *access && made.1 == outcomes);
        let index = made.unwrap_or_else(|| {
            let events = make(access, &outcomes);
            self.0.push((access.clone(), outcomes, events));
            self.0.len() - 1
        });
        &self.0[index].2
    }
}
