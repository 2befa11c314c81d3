//! How a primary learns what other routers have done to its topics.
//!
//! A backup also takes writes and reads, which the primary's copy would miss. So a router logs the
//! name of every topic that it serves in place of the primary, before it shows anyone the result.
//! Before a primary uses a copy, it fetches the logs of the topic's other routers, and drops the
//! copies that they name. All the calls that are waiting share one fetch. No clock is involved.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use guildhall_env::Reloading;
use guildhall_model::{
    Topic,
    peer::{Changes, ChangesSince},
};
use parking_lot::{Mutex, RwLock};
use tokio::time::timeout;

use super::{Answer, Call, CallError, Outcome, Router};
use crate::cluster::NodeId;

/// A primary that falls further behind than this drops all its copies.
const LOGGED_TOPICS_MAX: usize = 64 * 1024;
/// Reading the store is quicker than waiting any longer for another router.
const FETCH_DEADLINE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct ChangeLog {
    topics: VecDeque<Topic>,
    /// How many topics have been logged in all.
    next: u64,
}

impl ChangeLog {
    fn add(&mut self, topic: &Topic) {
        if self.topics.len() == LOGGED_TOPICS_MAX {
            self.topics.pop_front();
        }
        self.topics.push_back(topic.clone());
        self.next += 1;
    }

    pub fn since(&self, ChangesSince { position }: ChangesSince) -> Changes {
        // A router that asks for the first time has no copy that could be out of date.
        let count = position.map_or(0, |position| self.next.saturating_sub(position) as usize);
        let Some(first) = self.topics.len().checked_sub(count) else {
            return Changes { next: self.next, topics: Vec::new(), is_incomplete: true };
        };
        let topics = self.topics.range(first..).map(Topic::to_string).collect();
        Changes { next: self.next, topics, is_incomplete: false }
    }
}

/// How far this router has read each other router's log.
#[derive(Default)]
pub struct Cursors(RwLock<BTreeMap<NodeId, Arc<Cursor>>>);

struct Cursor {
    position: Mutex<Option<u64>>,
    fetches: Reloading<(), CallError>,
}

/// A proof that the router has caught up with a topic's other routers, under the map with this
/// number. It is good for one call.
#[derive(Clone, Copy)]
pub struct CaughtUp {
    pub map_number: u64,
}

impl Router {
    /// Logs that this router has written or read a topic, if another router may have a copy of it.
    pub(super) fn log_change(&self, topic: &Topic) {
        let view = self.view.read();
        if view.map.primaries(topic).into_iter().any(|primary| *primary != view.id) {
            self.change_log.lock().add(topic);
        }
    }

    /// Drops the copies that the topic's other routers have made out of date. Returns `None` if no
    /// copy may be used, because this router is not the primary or cannot hear the others.
    pub(super) async fn catch_up(&self, topic: &Topic) -> Option<CaughtUp> {
        let (caught_up, others) = {
            let view = self.view.read();
            if !view.is_primary(topic) {
                return None;
            }
            let routers = view.map.subscription_routers(topic).into_iter();
            let others = Vec::from_iter(routers.filter(|router| **router != view.id).cloned());
            (CaughtUp { map_number: view.history.number }, others)
        };
        for router in others {
            let cursor = self.cursor(&router);
            // This is boxed, so that it makes the calls of a node that runs alone no larger.
            Box::pin(cursor.fetches.reload(self.fetch_changes(&router, &cursor))).await.ok()?;
        }
        Some(caught_up)
    }

    fn cursor(&self, router: &NodeId) -> Arc<Cursor> {
        if let Some(cursor) = self.cursors.0.read().get(router) {
            return cursor.clone();
        }
        let mut cursors = self.cursors.0.write();
        let map = self.view.read().map.clone();
        cursors.retain(|router, _| map.members.contains_key(router));
        let new = Cursor { position: Mutex::new(None), fetches: Reloading::new(Duration::ZERO) };
        cursors.entry(router.clone()).or_insert(Arc::new(new)).clone()
    }

    async fn fetch_changes(&self, router: &NodeId, cursor: &Cursor) -> Outcome<()> {
        let call = Call::ListChanges(ChangesSince { position: *cursor.position.lock() });
        let outcome = timeout(FETCH_DEADLINE, self.ask(router, &Topic::trusted(""), call)).await;
        let Ok(Some(Ok(Answer::Changes(changes)))) = outcome else {
            return Err(CallError::NotTaken);
        };
        if changes.is_incomplete {
            self.copies.clear();
        }
        for topic in changes.topics {
            self.copies.doubt(&Topic::trusted(topic));
        }
        *cursor.position.lock() = Some(changes.next);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_gets_each_change_once_or_learns_that_it_fell_behind() {
        let mut log = ChangeLog::default();
        let since = |log: &ChangeLog, position| log.since(ChangesSince { position });
        log.add(&Topic::game("a"));
        assert_eq!(since(&log, None), Changes { next: 1, ..Changes::default() });
        log.add(&Topic::game("b"));
        assert_eq!(since(&log, Some(1)).topics, ["game/b"]);
        assert_eq!(since(&log, Some(2)), Changes { next: 2, ..Changes::default() });

        (0..LOGGED_TOPICS_MAX).for_each(|_| log.add(&Topic::game("c")));
        assert_eq!(since(&log, Some(2)).topics.len(), LOGGED_TOPICS_MAX);
        assert!(since(&log, Some(1)).is_incomplete);
    }
}
