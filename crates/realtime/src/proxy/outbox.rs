//! What one connection has yet to send. It is bounded, whether or not the client reads.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
    task::Waker,
};

use super::event::{EVENTS_BYTES_MAX, Event, Frame};

/// Past this, queued updates are thrown away and their topics are synced instead. It is above the
/// largest batch, so that one batch cannot overflow a client that keeps up.
pub const UPDATE_BYTES_MAX: usize = 2 * 1024 * 1024;

/// No read is started for a connection that has this much of snapshots queued...
const SNAPSHOT_BYTES_TO_START: usize = 256 * 1024;
/// ...and a finished read is thrown away at this much.
pub const SNAPSHOT_BYTES_MAX: usize = 1024 * 1024;

#[derive(Default)]
pub struct Outbox {
    events: VecDeque<Arc<Event>>,
    update_bytes: usize,
    other_bytes: usize,
    /// It overflowed, and the client has read nothing since.
    stalled: bool,
    waker: Option<Waker>,
}

impl Outbox {
    pub fn push(&mut self, event: Arc<Event>) {
        *self.bytes_like(&event) += event.bytes;
        self.events.push_back(event);
    }

    pub fn wake(&mut self) {
        self.take_waker().into_iter().for_each(Waker::wake);
    }

    /// That of the writer, if it sleeps and has something to send.
    pub fn take_waker(&mut self) -> Option<Waker> {
        self.waker.take_if(|_| !self.events.is_empty())
    }

    pub fn wants_snapshots(&self) -> bool {
        !self.stalled && self.other_bytes < SNAPSHOT_BYTES_TO_START
    }

    pub fn takes_snapshot(&self) -> bool {
        self.other_bytes < SNAPSHOT_BYTES_MAX
    }

    pub fn fills_a_frame(&self) -> bool {
        self.update_bytes + self.other_bytes >= EVENTS_BYTES_MAX
    }

    pub fn has_overflowed(&self) -> bool {
        self.update_bytes > UPDATE_BYTES_MAX
    }

    /// Throws the queued updates away, and returns their topics.
    pub fn discard_updates(&mut self) -> BTreeSet<String> {
        let topics: BTreeSet<_> = self.events.iter().filter_map(|e| e.updated_topic()).collect();
        let topics = topics.into_iter().map(String::from).collect();
        self.events.retain(|event| event.updated_topic().is_none());
        (self.update_bytes, self.stalled) = (0, true);
        topics
    }

    /// Takes as many events as fit in a frame. If there are none, `waker` is kept for `wake`.
    pub fn take(&mut self, waker: &Waker) -> Option<Frame> {
        self.stalled = false;
        let (mut events, mut room) = (Vec::new(), EVENTS_BYTES_MAX);
        while let Some(event) = self.events.pop_front_if(|event| event.bytes <= room) {
            room -= event.bytes;
            *self.bytes_like(&event) -= event.bytes;
            events.push(event);
        }
        if events.is_empty() {
            self.events.shrink_to(4);
            self.waker = Some(waker.clone());
            return None;
        }
        Some(Frame(events))
    }

    fn bytes_like(&mut self, event: &Event) -> &mut usize {
        if event.updated_topic().is_some() { &mut self.update_bytes } else { &mut self.other_bytes }
    }
}
