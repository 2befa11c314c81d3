//! Takes one node's writes to a topic in turn, where each must see the one before to keep a limit.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use guildhall_model::Topic;
use tokio::sync::{Mutex, OwnedMutexGuard};

#[derive(Default)]
pub struct Turns(parking_lot::Mutex<HashMap<Topic, Weak<Mutex<()>>>>);

impl Turns {
    /// Whoever needs several turns takes them in order of topic.
    pub async fn take(&self, topic: &Topic) -> OwnedMutexGuard<()> {
        let turn = {
            let mut turns = self.0.lock();
            if turns.len() == turns.capacity() {
                turns.retain(|_, turn| turn.strong_count() > 0);
            }
            let slot = turns.entry(topic.clone()).or_default();
            let turn = slot.upgrade().unwrap_or_default();
            *slot = Arc::downgrade(&turn);
            turn
        };
        turn.lock_owned().await
    }
}
