//! The topics in which a write may still land, although its call has failed. They are kept apart
//! from the copies, because such a topic may have no copy yet. This module does no I/O.

use std::time::Duration;

use foldhash::HashMap;
use guildhall_model::Topic;
use tokio::time::Instant;

/// Nearly all such writes land within this time. A copy that is loaded sooner after a failed write,
/// or after a router's death, is therefore loaded once more.
pub const DOUBT_PERIOD: Duration = Duration::from_secs(30);
/// When more topics than this are in doubt, all are.
const TOPICS_MAX: usize = 64 * 1024;

#[derive(Default)]
pub struct Doubts {
    topics: HashMap<Topic, Instant>,
    all_at: Option<Instant>,
}

impl Doubts {
    pub fn add(&mut self, topic: &Topic) {
        if self.topics.len() == TOPICS_MAX {
            self.topics.retain(|_, time| time.elapsed() < DOUBT_PERIOD);
            if self.topics.len() > TOPICS_MAX / 2 {
                self.add_all();
            }
        }
        self.topics.insert(topic.clone(), Instant::now());
    }

    pub fn add_all(&mut self) {
        self.topics.clear();
        self.all_at = Some(Instant::now());
    }

    /// Returns when the topic was last doubted. A time that is long past may have been forgotten.
    pub fn last_time(&self, topic: &Topic) -> Option<Instant> {
        self.topics.get(topic).copied().max(self.all_at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_recent_doubt_is_forgotten_and_the_memory_is_bounded() {
        let topic = |number: usize| Topic::player(&number.to_string());
        let mut doubts = Doubts::default();
        doubts.add(&topic(0));
        assert!(doubts.last_time(&topic(0)).is_some() && doubts.last_time(&topic(1)).is_none());
        (1..=TOPICS_MAX).for_each(|number| doubts.add(&topic(number)));
        assert!(doubts.last_time(&topic(0)).is_some() && doubts.topics.len() == 1);
    }
}
