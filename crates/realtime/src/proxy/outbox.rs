//! The outbox queues the events that one connection has yet to send. Its size is bounded, whether
//! or not the client reads.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
    task::Waker,
};

use guildhall_model::Topic;

use super::event::{EVENTS_BYTES_MAX, Event, Frame};

/// When more bytes of updates than this are queued, they are thrown away and their topics are
/// synced instead. The limit is above the largest batch, so that one batch cannot overflow a client
/// that keeps up.
pub const UPDATE_BYTES_MAX: usize = 2 * 1024 * 1024;

/// No read is started for a connection that has this many bytes of snapshots queued.
const SNAPSHOT_BYTES_TO_START: usize = 256 * 1024;
/// A finished read is thrown away if the connection has this many bytes of snapshots queued.
pub const SNAPSHOT_BYTES_MAX: usize = 1024 * 1024;

#[derive(Default)]
pub struct Outbox {
    events: VecDeque<Arc<Event>>,
    /// Replies to calls. Whoever makes the calls limits how many can wait here.
    replies: VecDeque<Arc<Event>>,
    /// Replies and other events take turns to begin a frame, so that neither holds up the other.
    is_turn_of_events: bool,
    /// The last event was a part of a sync, and nothing may come before the next part.
    is_within_sync: bool,
    update_bytes: usize,
    other_bytes: usize,
    /// The outbox has overflowed, and the client has read nothing since.
    stalled: bool,
    /// While this is true, only replies are sent.
    pub is_paused: bool,
    /// The hub has noted that it must call [`Outbox::release`].
    is_held: bool,
    waker: Option<Waker>,
}

impl Outbox {
    pub fn push(&mut self, event: Arc<Event>) {
        *self.byte_count_for(&event) += event.bytes;
        self.events.push_back(event);
    }

    pub fn push_reply(&mut self, event: Arc<Event>) {
        self.replies.push_back(event);
    }

    pub fn wake(&mut self) {
        self.take_waker().into_iter().for_each(Waker::wake);
    }

    /// Takes the waker of the connection's writer, if the writer is asleep and has something to
    /// send.
    pub fn take_waker(&mut self) -> Option<Waker> {
        self.waker
            .take_if(|_| !self.replies.is_empty() || !self.is_paused && !self.events.is_empty())
    }

    /// Returns true if the writer is asleep, and nobody has undertaken to release it yet.
    pub fn hold(&mut self) -> bool {
        self.waker.is_some() && !std::mem::replace(&mut self.is_held, true)
    }

    pub fn release(&mut self) -> Option<Waker> {
        self.is_held = false;
        self.take_waker()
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
    pub fn discard_updates(&mut self) -> BTreeSet<Topic> {
        let topics =
            self.events.iter().filter_map(|event| event.updated_topic()).cloned().collect();
        self.events.retain(|event| event.updated_topic().is_none());
        self.update_bytes = 0;
        self.stalled = true;
        topics
    }

    /// Takes as many events as fit in a frame. If there are none, `waker` is kept for `wake`.
    pub fn take(&mut self, waker: &Waker) -> Option<Frame> {
        self.stalled &= self.is_paused;
        let mut frame = Frame::default();
        if !self.is_turn_of_events {
            self.add_replies(&mut frame);
        }
        self.add_events(&mut frame);
        self.add_replies(&mut frame);
        self.is_turn_of_events = !self.is_turn_of_events && !self.replies.is_empty();
        if frame.events.is_empty() {
            self.events.shrink_to(4);
            self.replies.shrink_to(0);
            self.waker = Some(waker.clone());
            return None;
        }
        Some(frame)
    }

    fn add_events(&mut self, frame: &mut Frame) {
        // A sync that has begun is finished even during a pause, since replies must wait for its end.
        while (!self.is_paused || self.is_within_sync)
            && let Some(event) = self.events.pop_front_if(|event| frame.has_room_for(event))
        {
            *self.byte_count_for(&event) -= event.bytes;
            self.is_within_sync = event.is_unfinished_sync();
            frame.push(event);
        }
    }

    fn add_replies(&mut self, frame: &mut Frame) {
        while !self.is_within_sync
            && let Some(reply) = self.replies.pop_front_if(|reply| frame.has_room_for(reply))
        {
            frame.push(reply);
        }
    }

    fn byte_count_for(&mut self, event: &Event) -> &mut usize {
        if event.updated_topic().is_some() { &mut self.update_bytes } else { &mut self.other_bytes }
    }
}
