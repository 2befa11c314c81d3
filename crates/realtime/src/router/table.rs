//! Who is subscribed to what, and what each subscriber has yet to take. No I/O.

use std::{collections::VecDeque, sync::Arc, task::Waker};

use foldhash::fast::RandomState;
use guildhall_metrics::METRICS;
use guildhall_model::{Cell, Topic};
use indexmap::{IndexMap, IndexSet};
use slab::Slab;

/// A proxy this far behind loses updates, and syncs those topics instead.
const FEED_BYTES_MAX: usize = 64 * 1024 * 1024;

/// Keeps one turn of a proxy, or one message between nodes, short.
const TAKE_BYTES_MAX: usize = 256 * 1024;

pub type FeedId = usize;

/// What a router tells a proxy. Each topic's updates are numbered, so a gap shows.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// Every write that the router finishes from now on will follow, from `sequence + 1`.
    Subscribed {
        topic: Topic,
        sequence: u64,
        ticket: u64,
    },
    Update {
        topic: Topic,
        sequence: u64,
        cells: Arc<[Cell]>,
    },
    /// The topic has reached `sequence`, and its last update will not arrive.
    Lost {
        topic: Topic,
        sequence: u64,
    },
}

impl Notice {
    fn weight(&self) -> usize {
        match self {
            Self::Update { cells, .. } => 128 + cells.iter().map(Cell::weight).sum::<usize>(),
            _ => 128,
        }
    }
}

#[derive(Default)]
pub struct Table {
    topics: IndexMap<Topic, Subscribers, RandomState>,
    feeds: Slab<Queue>,
}

#[derive(Default)]
struct Subscribers {
    sequence: u64,
    feeds: Vec<FeedId>,
}

#[derive(Default)]
struct Queue {
    notices: VecDeque<Notice>,
    bytes: usize,
    lost: IndexSet<Topic>,
    waker: Option<Waker>,
}

impl Queue {
    fn push(&mut self, notice: Notice) {
        self.bytes += notice.weight();
        self.notices.push_back(notice);
        self.wake();
    }

    fn wake(&mut self) {
        if let Some(waker) = self.waker.take() {
            waker.wake();
        }
    }
}

impl Table {
    pub fn topics(&self) -> usize {
        self.topics.len()
    }

    pub fn longest_feed_bytes(&self) -> usize {
        self.feeds.iter().map(|(_, queue)| queue.bytes).max().unwrap_or(0)
    }

    pub fn open_feed(&mut self) -> FeedId {
        self.feeds.insert(Queue::default())
    }

    pub fn close_feed(&mut self, feed: FeedId) {
        self.feeds.remove(feed);
        self.topics.retain(|_, subscribers| {
            subscribers.feeds.retain(|other| *other != feed);
            !subscribers.feeds.is_empty()
        });
    }

    pub fn subscribe(&mut self, feed: FeedId, topic: Topic, ticket: u64) {
        let subscribers = self.topics.entry(topic.clone()).or_default();
        if !subscribers.feeds.contains(&feed) {
            subscribers.feeds.push(feed);
        }
        self.feeds[feed].push(Notice::Subscribed { topic, sequence: subscribers.sequence, ticket });
    }

    pub fn unsubscribe(&mut self, feed: FeedId, topic: &Topic) {
        let Some(subscribers) = self.topics.get_mut(topic) else { return };
        subscribers.feeds.retain(|other| *other != feed);
        if subscribers.feeds.is_empty() {
            self.topics.swap_remove(topic);
        }
        self.feeds[feed].lost.swap_remove(topic);
    }

    /// Sends stored cells to the topic's subscribers. `None` is a write that may or may not have
    /// been stored: it takes a number too, so that they sync.
    pub fn broadcast(&mut self, topic: &Topic, cells: Option<Vec<Cell>>) {
        let Some(subscribers) = self.topics.get_mut(topic) else { return };
        subscribers.sequence += 1;
        let cells = cells.map(Arc::<[Cell]>::from);
        for feed in &subscribers.feeds {
            let queue = &mut self.feeds[*feed];
            match cells.clone().filter(|_| queue.bytes < FEED_BYTES_MAX) {
                Some(cells) => queue.push(Notice::Update {
                    topic: topic.clone(),
                    sequence: subscribers.sequence,
                    cells,
                }),
                None => {
                    METRICS.router_lost_updates_total.inc();
                    queue.lost.insert(topic.clone());
                    queue.wake();
                }
            }
        }
    }

    /// Takes the feed's oldest notices. If there are none, `waker` is woken when there are.
    pub fn take(&mut self, feed: FeedId, waker: &Waker) -> Vec<Notice> {
        let queue = &mut self.feeds[feed];
        if queue.bytes < FEED_BYTES_MAX / 2 {
            for topic in std::mem::take(&mut queue.lost) {
                let sequence = self.topics[&topic].sequence;
                queue.push(Notice::Lost { topic, sequence });
            }
        }
        let (mut notices, bytes_before) = (Vec::new(), queue.bytes);
        while bytes_before - queue.bytes < TAKE_BYTES_MAX
            && let Some(notice) = queue.notices.pop_front()
        {
            queue.bytes -= notice.weight();
            notices.push(notice);
        }
        if notices.is_empty() {
            queue.waker = Some(waker.clone());
        }
        notices
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drain(table: &mut Table, feed: FeedId) -> Vec<Notice> {
        let take = || Some(table.take(feed, Waker::noop())).filter(|notices| !notices.is_empty());
        std::iter::from_fn(take).flatten().collect()
    }

    #[test]
    fn updates_are_numbered_and_reach_only_subscribers() {
        let (mut table, topic) = (Table::default(), Topic::game("a"));
        let (first, second) = (table.open_feed(), table.open_feed());
        let cells = vec![Cell::new("t", "k", "v", 1)];
        let update = |sequence| Notice::Update {
            topic: topic.clone(),
            sequence,
            cells: cells.clone().into(),
        };
        let subscribed =
            |sequence| Notice::Subscribed { topic: topic.clone(), sequence, ticket: 9 };

        table.subscribe(first, topic.clone(), 9);
        table.broadcast(&topic, Some(cells.clone()));
        table.broadcast(&Topic::game("b"), Some(cells.clone()));
        table.subscribe(second, topic.clone(), 9);
        table.unsubscribe(first, &topic);
        table.broadcast(&topic, Some(cells.clone()));
        table.broadcast(&topic, None);

        assert_eq!(drain(&mut table, first), [subscribed(0), update(1)]);
        let lost = Notice::Lost { topic: topic.clone(), sequence: 3 };
        assert_eq!(drain(&mut table, second), [subscribed(1), update(2), lost]);
        table.close_feed(second);
        assert!(table.topics.is_empty());
    }

    #[test]
    fn a_feed_that_is_not_read_stays_bounded_and_learns_what_it_lost() {
        let (mut table, topic) = (Table::default(), Topic::game("a"));
        let feed = table.open_feed();
        table.subscribe(feed, topic.clone(), 9);
        for _ in 0..100 {
            table.broadcast(&topic, Some(vec![Cell::new("t", "k", "v".repeat(1 << 20), 1)]));
        }
        assert!(table.feeds[feed].bytes < FEED_BYTES_MAX + (2 << 20));
        assert_eq!(drain(&mut table, feed).pop(), Some(Notice::Lost { topic, sequence: 100 }));
    }
}
