//! The hub's state for one connection, and for one topic that it follows.

use std::{collections::BTreeSet, task::Waker};

use guildhall_model::{
    Cell, Digest, Timestamp, Topic,
    link::Access,
    names::ACCESS,
    proto::{ReadyEvent, StaleEvent},
};

use super::{
    event::{Event, Frame},
    links::Links,
    outbox::Outbox,
};

/// Reads that one connection may have under way, so that a player with thousands of friends does
/// not hold up everyone who connects after them.
const READS_PER_CLIENT_MAX: usize = 64;

/// How far a client's copy of a topic is from current.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// It needs a snapshot, and the client has no room for one yet.
    Waiting,
    /// It will share the topic's next read.
    Queued,
    /// It shares the read that is under way.
    Reading,
    /// It needs no snapshot.
    Live,
}

pub struct Follower {
    pub access: Access,
    pub stage: Stage,
    /// The client holds some version of the topic.
    pub sent: bool,
    /// It gets updates. They go on during a sync that repairs a gap, so a failover delays nothing.
    pub flowing: bool,
    pub is_root: bool,
}

/// A topic that the client follows by right, and whose links it follows too.
pub struct Root {
    pub topic: Topic,
    pub links: Links,
    /// No update to the links can have been missed.
    pub current: bool,
}

pub struct Client {
    pub game: Box<str>,
    pub roots: Box<[Root]>,
    pub outbox: Outbox,
    waiting: BTreeSet<Topic>,
    reads: usize,
    owes_ready: bool,
    /// It went stale, and the first root, which says whether it may stay, has not been read since.
    is_recovering: bool,
    /// Of what the client held when it connected, sorted.
    digests: Box<[Digest]>,
    /// The newest stamp of the `access` cell in the first root.
    access_stamp: Timestamp,
    /// The newest that the connection is known to have outlived.
    admitted_as_of: Timestamp,
    access_waker: Option<Waker>,
    /// The writer, while it waits for a new admission. The outbox would wake it over and over.
    held_writer: Option<Waker>,
    rest_waker: Option<Waker>,
}

impl Client {
    pub fn new(game: &str, roots: &[Topic], held: &[Digest]) -> Self {
        let mut digests = Box::<[Digest]>::from(held);
        digests.sort_unstable();
        let root =
            |topic: &Topic| Root { topic: topic.clone(), links: Links::default(), current: false };
        Self {
            game: game.into(),
            roots: roots.iter().map(root).collect(),
            outbox: Outbox::default(),
            waiting: BTreeSet::new(),
            reads: 0,
            owes_ready: true,
            is_recovering: false,
            digests,
            access_stamp: 0,
            admitted_as_of: 0,
            access_waker: None,
            held_writer: None,
            rest_waker: None,
        }
    }

    /// Whether a snapshot that has just been read can be sent now.
    pub fn takes_snapshot(&mut self, topic: &Topic) -> bool {
        self.is_recovering &= self.roots[0].topic != *topic;
        !self.is_recovering && self.outbox.takes_snapshot()
    }

    pub fn holds(&self, digest: impl FnOnce() -> Digest) -> bool {
        !self.digests.is_empty() && self.digests.binary_search(&digest()).is_ok()
    }

    /// At `drop` and `ready` the client forgets topics, so what it said no longer holds.
    pub fn forget_digests(&mut self) {
        self.digests = Box::default();
    }

    pub fn root(&self, topic: &str) -> Option<usize> {
        self.roots.iter().position(|root| root.topic.as_str() == topic)
    }

    /// Takes cells of a root, from an update or a snapshot.
    pub fn note_access(&mut self, root: usize, cells: &[Cell]) {
        for cell in cells.iter().filter(|cell| root == 0 && cell.r#type == ACCESS) {
            self.access_stamp = cell.timestamp.max(self.access_stamp);
            self.access_waker.take().into_iter().for_each(Waker::wake);
        }
    }

    pub fn poll_access(&mut self, after: Timestamp, waker: &Waker) -> Option<Timestamp> {
        self.access_waker = Some(waker.clone());
        if std::mem::replace(&mut self.admitted_as_of, after) < after {
            self.held_writer.take().into_iter().for_each(Waker::wake);
        }
        Some(self.access_stamp).filter(|stamp| *stamp > after)
    }

    pub fn poll_rest(&mut self, waker: &Waker) -> bool {
        self.rest_waker = (self.reads > 0).then(|| waker.clone());
        self.reads == 0
    }

    /// None while the connection must be authorised again, since it may have lost access long ago.
    pub fn take_frame(&mut self, waker: &Waker) -> Option<Frame> {
        if self.access_stamp > self.admitted_as_of {
            self.held_writer = Some(waker.clone());
            return None;
        }
        self.outbox.take(waker)
    }

    /// What the client may see of a topic, by all its links together.
    pub fn access(&self, topic: &str) -> Option<Access> {
        if self.root(topic).is_some() {
            return Some(Access::All);
        }
        self.roots.iter().flat_map(|root| root.links.grants(topic)).reduce(Access::union)
    }

    pub fn set_stage(&mut self, topic: &Topic, follower: &mut Follower, stage: Stage) {
        match std::mem::replace(&mut follower.stage, stage) {
            Stage::Waiting => drop(self.waiting.remove(topic)),
            Stage::Queued | Stage::Reading => self.reads -= 1,
            Stage::Live => {}
        }
        match stage {
            Stage::Waiting => drop(self.waiting.insert(topic.clone())),
            Stage::Queued | Stage::Reading => self.reads += 1,
            Stage::Live => {}
        }
    }

    /// Stops a topic's updates until it has been synced.
    pub fn suspend(&mut self, topic: &Topic, follower: &mut Follower) {
        follower.flowing = false;
        self.set_stage(topic, follower, Stage::Waiting);
    }

    /// Like [`Self::suspend`], but a read that is already asked for will do.
    pub fn interrupt(&mut self, topic: &Topic, follower: &mut Follower) {
        follower.flowing = false;
        if follower.stage == Stage::Live {
            self.set_stage(topic, follower, Stage::Waiting);
        }
    }

    /// Tells the client, and returns the roots, which must be read again.
    pub fn go_stale(&mut self) -> Vec<Topic> {
        (self.owes_ready, self.is_recovering) = (true, true);
        self.outbox.push(Event::signal(StaleEvent {}));
        self.outbox.wake();
        self.roots.iter_mut().for_each(|root| root.current = false);
        self.roots.iter().map(|root| root.topic.clone()).collect()
    }

    /// The next topic to read, if there is room and the links that grant it can be trusted.
    pub fn next_to_read(&self) -> Option<Topic> {
        let has_room = self.reads < READS_PER_CLIENT_MAX && self.outbox.wants_snapshots();
        self.waiting
            .first()
            .filter(|_| has_room && self.roots.iter().all(|root| root.current))
            .cloned()
    }

    /// Says `ready` if it is due, and wakes the writer unless more snapshots could share its write.
    pub fn flush(&mut self) {
        if self.owes_ready && self.reads == 0 && self.waiting.is_empty() {
            self.owes_ready = false;
            self.forget_digests();
            self.outbox.push(Event::signal(ReadyEvent {}));
        }
        self.rest_waker.take_if(|_| self.reads == 0).into_iter().for_each(Waker::wake);
        if self.reads == 0 || self.outbox.fills_a_frame() {
            self.outbox.wake();
        }
    }
}
