//! The proxy's logic, without I/O. Inputs are `handle_*` and outputs are `poll_*`.
//!
//! Sync is the one repair: subscribe, hold updates back, read the store, send the snapshot. A write
//! is stored before it is broadcast, so it is either in a read that began after the subscription
//! or in an update. Clients share a read only if it began after they all asked for it, so none is
//! sent anything older than it has seen elsewhere.

use std::{
    collections::{BTreeMap, VecDeque},
    task::Waker,
};

use foldhash::fast::RandomState;
use guildhall_metrics::METRICS;
use guildhall_model::{
    Cell, CellMap, Digest, Timestamp, Topic, digest,
    link::Access,
    names::{ACCESS, LINK},
};
use indexmap::IndexMap;
use slab::Slab;

use super::{
    client::{Client, Follower, Stage},
    event::{Event, Frame},
    expired::LeftOut,
    links::Links,
};

pub type ClientId = usize;

#[derive(Debug, PartialEq)]
pub enum Interest {
    Subscribe(Topic),
    Unsubscribe(Topic),
}

/// A read of the store that the hub wants.
#[derive(Debug)]
pub struct Read {
    pub topic: Topic,
    id: u64,
}

#[derive(Default)]
pub struct Hub {
    topics: IndexMap<Topic, Followed, RandomState>,
    clients: Slab<Client>,
    interests: VecDeque<Interest>,
    /// Root topics come first, since they say what else may be read. Entries may be out of date.
    root_reads: VecDeque<Topic>,
    other_reads: VecDeque<Topic>,
    /// Writers with updates to send, in line to be woken.
    due_writers: VecDeque<Waker>,
    reads_begun: u64,
    deliveries: u64,
    stale: bool,
}

#[derive(Default)]
struct Followed {
    followers: BTreeMap<ClientId, Follower>,
    subscribed: bool,
    /// Includes every follower that is `Queued`.
    queued: Vec<ClientId>,
    reading: Option<Box<Reading>>,
    left_out: LeftOut,
}

struct Reading {
    id: u64,
    /// Includes every follower that is `Reading`.
    clients: Vec<ClientId>,
    held_back: CellMap,
}

impl Hub {
    pub fn open(&mut self, game: &str, roots: &[Topic], held: &[Digest]) -> ClientId {
        let id = self.clients.insert(Client::new(game, roots, held));
        for root in roots {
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

    /// From now on every write to the topic will arrive, but earlier ones may have been missed.
    pub fn handle_subscribed(&mut self, topic: &Topic) {
        let Some(followed) = self.topics.get_mut(topic) else { return };
        if std::mem::replace(&mut followed.subscribed, true) {
            self.resync(topic);
        } else {
            self.schedule(topic);
        }
    }

    pub fn handle_update(&mut self, topic: &Topic, cells: &[Cell], now: Timestamp) {
        let Some(followed) = self.topics.get_mut(topic) else { return };
        let cells = &*followed.left_out.filter(cells, now);
        if let Some(reading) = &mut followed.reading {
            for cell in cells {
                reading.held_back.merge(cell.clone());
            }
        }
        let alters_access = cells.iter().any(|cell| [LINK, ACCESS].contains(&cell.r#type.as_str()));
        let mut events = ByAccess::new(|access| Event::update(topic, cells, access));
        let (mut overflowed, mut relinked, before) = (Vec::new(), Vec::new(), self.deliveries);
        for (&id, follower) in &followed.followers {
            if follower.flowing {
                let outbox = &mut self.clients[id].outbox;
                for event in events.get(&follower.access) {
                    outbox.push(event.clone());
                    self.deliveries += 1;
                }
                self.due_writers.extend(outbox.take_waker());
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
            self.fall_behind(id);
        }
        for id in relinked {
            self.merge_links(id, topic, cells);
        }
    }

    /// Takes the result of a read: the topic's cells, or `None` to have it tried again.
    pub fn handle_snapshot(
        &mut self,
        Read { topic, id }: Read,
        cells: Option<Vec<Cell>>,
        now: Timestamp,
    ) {
        let Some(followed) = self.topics.get_mut(&topic) else { return };
        let Some(reading) = followed.reading.take_if(|reading| reading.id == id) else { return };
        let Reading { mut clients, held_back, .. } = *reading;
        clients.retain(|id| followed.followers.get(id).is_some_and(|f| f.stage == Stage::Reading));
        self.schedule(&topic);

        let Some(mut cells) = cells else {
            for id in clients {
                self.queue_read(id, &topic);
                self.clients[id].outbox.wake();
                self.suspend_if_unsure(id);
            }
            return;
        };
        if held_back.iter().next().is_some() {
            cells =
                CellMap::from_iter(cells.into_iter().chain(held_back.into_cells())).into_cells();
        }
        // A link that has expired is not followed from here on. Until a sync, it still is.
        self.topics[&topic].left_out = LeftOut::take_from(&mut cells, now);
        let mut events = ByAccess::new(|access| Event::sync(&topic, &cells, access));
        let mut digests = ByAccess::new(|access| {
            digest(topic.as_str(), cells.iter().filter(|cell| access.allows(cell)))
        });
        for id in clients {
            let Some((client, follower)) = self.follower(id, &topic) else { continue };
            if client.takes_snapshot(&topic) {
                if !follower.sent && client.holds(|| *digests.get(&follower.access)) {
                    client.outbox.push(Event::unchanged(&topic));
                } else {
                    events
                        .get(&follower.access)
                        .iter()
                        .for_each(|event| client.outbox.push(event.clone()));
                }
                (follower.sent, follower.flowing) = (true, true);
                client.set_stage(&topic, follower, Stage::Live);
            } else {
                client.set_stage(&topic, follower, Stage::Waiting);
            }
            self.replace_links(id, &topic, &cells);
            self.advance(id);
        }
    }

    pub fn poll_interest(&mut self) -> Option<Interest> {
        self.interests.pop_front()
    }

    /// The read must begin after this returns.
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
                Some(follower) if follower.stage == Stage::Queued => {
                    self.clients[*id].set_stage(&topic, follower, Stage::Reading);
                    true
                }
                _ => false,
            });
            if !clients.is_empty() {
                self.reads_begun += 1;
                METRICS.proxy_snapshots_total.inc();
                let (id, held_back) = (self.reads_begun, CellMap::default());
                followed.reading = Some(Box::new(Reading { id, clients, held_back }));
                return Some(Read { topic, id });
            }
        }
    }

    pub fn has_due_writers(&self) -> bool {
        !self.due_writers.is_empty()
    }

    pub fn poll_due_writers(&mut self, count: usize) -> Vec<Waker> {
        self.due_writers.drain(..count.min(self.due_writers.len())).collect()
    }

    /// The client's next frame. If there is none, `waker` is woken or becomes due when there is.
    pub fn poll_frame(&mut self, id: ClientId, waker: &Waker) -> Option<Frame> {
        let frame = self.clients[id].take_frame(waker);
        self.advance(id);
        frame
    }

    /// The stamp of the client's `access` cell, once that is later than `after`.
    pub fn poll_access(
        &mut self,
        id: ClientId,
        after: Timestamp,
        waker: &Waker,
    ) -> Option<Timestamp> {
        self.clients[id].poll_access(after, waker)
    }

    /// Whether the client waits for no read. If it does, `waker` is woken when that ends.
    pub fn poll_rest(&mut self, id: ClientId, waker: &Waker) -> bool {
        self.clients[id].poll_rest(waker)
    }

    pub fn queued_reads(&self) -> usize {
        self.root_reads.len() + self.other_reads.len()
    }

    /// Whether `poll_read` may have something.
    pub fn has_reads(&self) -> bool {
        !self.stale && self.queued_reads() > 0
    }

    pub fn clients(&self) -> usize {
        self.clients.len()
    }

    /// How many updates have been queued for clients.
    pub fn deliveries(&self) -> u64 {
        self.deliveries
    }

    pub fn is_stale(&self) -> bool {
        self.stale
    }

    /// A stale hub may be missing revocations, so it forwards nothing. Afterwards it syncs every
    /// topic, the roots first.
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
            let Some((client, follower)) = self.follower(id, topic) else { continue };
            if let Some(root) = client.root(topic.as_str()) {
                client.roots[root].current = false;
                self.queue_read(id, topic);
            } else if follower.stage != Stage::Queued {
                client.set_stage(topic, follower, Stage::Waiting);
                self.advance(id);
            }
        }
    }

    /// Links that may have been revoked, and cannot be read, grant nothing until they can.
    fn suspend_if_unsure(&mut self, id: ClientId) {
        let roots = &self.clients[id].roots;
        if roots.iter().all(|root| root.current) {
            return;
        }
        for topic in
            Vec::from_iter(roots.iter().flat_map(|root| root.links.topics()).map(Topic::trusted))
        {
            if let Some((client, follower)) =
                self.follower(id, &topic).filter(|(_, follower)| !follower.is_root)
            {
                client.suspend(&topic, follower);
            }
        }
    }

    fn fall_behind(&mut self, id: ClientId) {
        for topic in self.clients[id].outbox.discard_updates() {
            let topic = Topic::trusted(topic);
            if let Some((client, follower)) = self.follower(id, &topic) {
                client.interrupt(&topic, follower);
            }
        }
    }

    fn merge_links(&mut self, id: ClientId, root: &Topic, cells: &[Cell]) {
        let Some(root) = self.clients[id].root(root.as_str()) else { return };
        self.clients[id].note_access(root, cells);
        for cell in cells {
            let client = &mut self.clients[id];
            if let Some(topic) = client.roots[root].links.merge(cell, &client.game) {
                self.relink(id, topic);
            }
        }
        self.advance(id);
    }

    fn replace_links(&mut self, id: ClientId, root: &Topic, cells: &[Cell]) {
        let client = &mut self.clients[id];
        let Some(root) = client.root(root.as_str()) else { return };
        client.note_access(root, cells);
        let shared = |name: &str| {
            self.topics
                .get_key_value(name)
                .map_or_else(|| Topic::trusted(name), |(topic, _)| topic.clone())
        };
        let (root, links) =
            (&mut client.roots[root], Links::from_snapshot(cells, &client.game, shared));
        let old = std::mem::replace(&mut root.links, links);
        root.current = true;
        let live = cells.iter().filter(|cell| !cell.deleted);
        let new = live.filter_map(|cell| Some(guildhall_model::link::target(cell)?.0));
        for topic in old.topics().chain(new) {
            self.relink(id, topic);
        }
    }

    /// Makes what the client follows of a topic agree with its links.
    fn relink(&mut self, id: ClientId, name: &str) {
        let Some(access) = self.clients[id].access(name) else { return self.unfollow(id, name) };
        let topic = match self.topics.get_key_value(name) {
            Some((topic, _)) => topic.clone(),
            None => {
                let topic = Topic::trusted(name);
                self.interests.push_back(Interest::Subscribe(topic.clone()));
                topic
            }
        };
        let (client, followed) =
            (&mut self.clients[id], self.topics.entry(topic.clone()).or_default());
        if followed.followers.get(&id).is_some_and(|follower| follower.access == access) {
            return;
        }
        let is_root = client.root(name).is_some();
        let new = Follower {
            access: Access::All,
            stage: Stage::Live,
            sent: false,
            flowing: false,
            is_root,
        };
        let follower = followed.followers.entry(id).or_insert(new);
        follower.access = access;
        client.interrupt(&topic, follower);
    }

    fn unfollow(&mut self, id: ClientId, name: &str) {
        let Some((index, topic, followed)) = self.topics.get_full_mut(name) else { return };
        let Some(mut follower) = followed.followers.remove(&id) else { return };
        let client = &mut self.clients[id];
        client.set_stage(topic, &mut follower, Stage::Live);
        // A closing client has no roots, and nobody to tell.
        if follower.sent && !client.roots.is_empty() {
            client.forget_digests();
            client.outbox.push(Event::drop(topic));
            client.outbox.wake();
        }
        if followed.followers.is_empty() {
            self.interests.push_back(Interest::Unsubscribe(topic.clone()));
            self.topics.swap_remove_index(index);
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
        if follower.stage != Stage::Queued {
            self.clients[id].set_stage(topic, follower, Stage::Queued);
            followed.queued.push(id);
            if followed.queued.len() == 1 || follower.is_root {
                let reads =
                    if follower.is_root { &mut self.root_reads } else { &mut self.other_reads };
                reads.push_back(topic.clone());
            }
        }
    }

    /// Puts a topic that could not be read before in line again.
    fn schedule(&mut self, topic: &Topic) {
        let followed = &self.topics[topic];
        let is_root = |id| followed.followers.get(id).is_some_and(|follower| follower.is_root);
        if followed.queued.iter().any(is_root) {
            self.root_reads.push_back(topic.clone());
        } else if !followed.queued.is_empty() {
            self.other_reads.push_back(topic.clone());
        }
    }
}

/// Works something out once for each distinct access among a topic's followers.
struct ByAccess<F, T> {
    make: F,
    made: Vec<(Access, T)>,
}

impl<F: Fn(&Access) -> T, T> ByAccess<F, T> {
    fn new(make: F) -> Self {
        Self { make, made: Vec::new() }
    }

    fn get(&mut self, access: &Access) -> &T {
        let index = self.made.iter().position(|(made, _)| made == access).unwrap_or_else(|| {
            self.made.push((access.clone(), (self.make)(access)));
            self.made.len() - 1
        });
        &self.made[index].1
    }
}
