//! A large snapshot is sent in parts. Clients that read slowly keep theirs in memory for long, so
//! equal parts of different snapshots are kept only once. This module does no I/O.

use std::sync::{Arc, Weak};

use foldhash::HashMap;

use super::event::Event;

#[derive(Default)]
pub struct SharedParts(HashMap<u64, Weak<Event>>);

impl SharedParts {
    /// Replaces each part of a snapshot by an equal one that another client is still being sent.
    pub fn share(&mut self, mut parts: Vec<Arc<Event>>) -> Vec<Arc<Event>> {
        if parts.len() == 1 {
            return parts;
        }
        // Parts that have been sent are forgotten only when the map would otherwise grow.
        if self.0.len() + parts.len() > self.0.capacity() {
            self.0.retain(|_, part| part.strong_count() > 0);
        }
        for part in &mut parts {
            let known = self.0.entry(part.content_hash()).or_default();
            match known.upgrade().filter(|known| known.has_same_content(part)) {
                Some(known) => *part = known,
                None => *known = Arc::downgrade(part),
            }
        }
        parts
    }
}
