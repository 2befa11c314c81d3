//! Locks by name. They put one node's calls in order, and do nothing between nodes.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use guildhall_realtime::Striped;
use tokio::sync::Mutex;

#[derive(Default)]
pub struct Locks(Striped<HashMap<String, Weak<Mutex<()>>>>);

impl Locks {
    pub fn get(&self, name: &str) -> Arc<Mutex<()>> {
        let mut locks = self.0.lock(name);
        // Unused locks are forgotten only when the map would otherwise grow.
        if locks.len() == locks.capacity() {
            locks.retain(|_, lock| lock.strong_count() > 0);
        }
        let slot = locks.entry(name.into()).or_default();
        let lock = slot.upgrade().unwrap_or_default();
        *slot = Arc::downgrade(&lock);
        lock
    }
}
