//! The table records which proxy is subscribed to which topic, and queues the notices for each
//! proxy. It does no I/O.

use std::{
    collections::VecDeque,
    sync::Arc,
    task::{Context, Poll, Waker},
};

use foldhash::fast::RandomState;
use guildhall_metrics::METRICS;
use guildhall_model::{Cell, Topic};
use indexmap::IndexMap;
use parking_lot::Mutex;

use crate::striped::Striped;

/// A proxy that is this many bytes behind loses further updates, and syncs their topics instead.
const FEED_BYTES_MAX: usize = 64 * 1024 * 1024;

/// A proxy takes about this many bytes at a time. The limit keeps one batch of its work, or one
/// message between nodes, short.
const TAKE_BYTES_MAX: usize = 256 * 1024;

/// Each shard of a proxy has its own subscriptions, but an update is sent only once to the node. A
/// set of shards is one bit for each.
type Shards = u64;
pub const SHARDS_MAX: usize = Shards::BITS as usize;

/// A message from a router to a proxy. Each topic's updates are numbered, so that the proxy can
/// detect a gap.
#[derive(Debug, PartialEq)]
pub struct Notice {
    pub topic: Topic,
    pub sequence: u64,
    pub shards: Shards,
    pub kind: NoticeKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum NoticeKind {
    /// The subscription is active. The shard will get every write that the router finishes from now
    /// on, numbered from `sequence + 1`.
    Subscribed {
        ticket: u64,
    },
    Update(Arc<Vec<Cell>>),
    /// The topic has reached `sequence`, and its last update will not arrive.
    Lost,
}

impl Notice {
    pub fn is_for(&self, shard: usize) -> bool {
        self.shards & (1 << shard) != 0
    }

    fn weight(&self) -> usize {
        match &self.kind {
            NoticeKind::Update(cells) => 128 + cells.iter().map(Cell::weight).sum::<usize>(),
            _ => 128,
        }
    }
}

#[derive(Default)]
pub struct Table {
    topics: Striped<IndexMap<Topic, Subscribers, RandomState>>,
    queues: Mutex<Vec<SharedQueue>>,
}

#[derive(Default)]
struct Subscribers {
    sequence: u64,
    feeds: Vec<(SharedQueue, Shards)>,
}

type SharedQueue = Arc<Mutex<Queue>>;

#[derive(Default)]
struct Queue {
    notices: VecDeque<Notice>,
    bytes: usize,
    /// The sequence number of each topic's last lost update, and the shards that have lost any.
    lost: IndexMap<Topic, (u64, Shards)>,
    waker: Option<Waker>,
}

impl Queue {
    fn push(&mut self, notice: Notice) {
        self.bytes += notice.weight();
        self.notices.push_back(notice);
        self.wake();
    }

    fn push_update(&mut self, notice: Notice) {
        if notice.kind != NoticeKind::Lost && self.bytes < FEED_BYTES_MAX {
            return self.push(notice);
        }
        METRICS.router_lost_updates_total.inc();
        let (sequence, shards) = self.lost.entry(notice.topic).or_default();
        *sequence = notice.sequence;
        *shards |= notice.shards;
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
        self.topics.each().map(|topics| topics.len()).sum()
    }

    pub fn longest_feed_bytes(&self) -> usize {
        self.queues.lock().iter().map(|queue| queue.lock().bytes).max().unwrap_or(0)
    }

    /// Sends stored cells to the topic's subscribers. `None` stands for a write that may or may not
    /// have been stored. Such a write also takes a sequence number, so that the subscribers see a
    /// gap and sync.
    pub fn broadcast(&self, topic: &Topic, cells: Option<Vec<Cell>>) {
        let mut topics = self.topics.lock(topic.as_str());
        let Some(subscribers) = topics.get_mut(topic) else { return };
        subscribers.sequence += 1;
        let sequence = subscribers.sequence;
        let kind = cells.map_or(NoticeKind::Lost, |cells| NoticeKind::Update(cells.into()));
        for (queue, shards) in &subscribers.feeds {
            let notice =
                Notice { topic: topic.clone(), sequence, shards: *shards, kind: kind.clone() };
            queue.lock().push_update(notice);
        }
    }
}

/// One proxy's subscriptions at a router.
pub struct Feed {
    table: Arc<Table>,
    queue: SharedQueue,
}

impl Feed {
    pub fn open(table: Arc<Table>) -> Self {
        let queue = SharedQueue::default();
        table.queues.lock().push(queue.clone());
        Self { table, queue }
    }

    fn is_own(&self, queue: &SharedQueue) -> bool {
        Arc::ptr_eq(queue, &self.queue)
    }

    pub fn subscribe(&self, topic: Topic, shard: usize, ticket: u64) {
        let shards = 1 << shard;
        let mut topics = self.table.topics.lock(topic.as_str());
        let Subscribers { sequence, feeds } = topics.entry(topic.clone()).or_default();
        match feeds.iter_mut().find(|(queue, _)| self.is_own(queue)) {
            Some((_, subscribed)) => *subscribed |= shards,
            None => {
                // Most topics have subscribers on only one or two proxies.
                feeds.reserve_exact(1);
                feeds.push((self.queue.clone(), shards));
            }
        }
        let kind = NoticeKind::Subscribed { ticket };
        self.queue.lock().push(Notice { topic, sequence: *sequence, shards, kind });
    }

    pub fn unsubscribe(&self, topic: &Topic, shard: usize) {
        let mut topics = self.table.topics.lock(topic.as_str());
        let Some(Subscribers { feeds, .. }) = topics.get_mut(topic) else { return };
        let Some(index) = feeds.iter().position(|(queue, _)| self.is_own(queue)) else { return };
        feeds[index].1 &= !(1 << shard);
        if feeds[index].1 == 0 {
            feeds.swap_remove(index);
            self.queue.lock().lost.swap_remove(topic);
        }
        if feeds.is_empty() {
            topics.swap_remove(topic);
        }
    }

    /// Takes the feed's oldest notices.
    pub fn poll_notices(&self, cx: &Context<'_>) -> Poll<Vec<Notice>> {
        let mut queue = self.queue.lock();
        if queue.bytes < FEED_BYTES_MAX / 2 {
            for (topic, (sequence, shards)) in std::mem::take(&mut queue.lost) {
                queue.push(Notice { topic, sequence, shards, kind: NoticeKind::Lost });
            }
        }
        let mut notices = Vec::new();
        let bytes_before = queue.bytes;
        while bytes_before - queue.bytes < TAKE_BYTES_MAX
            && let Some(notice) = queue.notices.pop_front()
        {
            queue.bytes -= notice.weight();
            notices.push(notice);
        }
        if notices.is_empty() {
            queue.waker = Some(cx.waker().clone());
            return Poll::Pending;
        }
        Poll::Ready(notices)
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.table.queues.lock().retain(|queue| !self.is_own(queue));
        for mut topics in self.table.topics.each() {
            topics.retain(|_, subscribers| {
                subscribers.feeds.retain(|(queue, _)| !self.is_own(queue));
                !subscribers.feeds.is_empty()
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drain(feed: &Feed) -> Vec<(u64, Shards, NoticeKind)> {
        let mut notices = Vec::new();
        while let Poll::Ready(taken) = feed.poll_notices(&Context::from_waker(Waker::noop())) {
            notices.extend(
                taken.into_iter().map(|notice| (notice.sequence, notice.shards, notice.kind)),
            );
        }
        notices
    }

    #[test]
    fn updates_are_numbered_and_reach_only_subscribers() {
        let table = Arc::<Table>::default();
        let topic = Topic::game("a");
        let first = Feed::open(table.clone());
        let second = Feed::open(table.clone());
        let cells = vec![Cell::new("t", "k", "v", 1)];
        let update = |sequence| (sequence, 1, NoticeKind::Update(cells.clone().into()));
        let subscribed = |sequence| (sequence, 1, NoticeKind::Subscribed { ticket: 9 });

        first.subscribe(topic.clone(), 0, 9);
        table.broadcast(&topic, Some(cells.clone()));
        table.broadcast(&Topic::game("b"), Some(cells.clone()));
        second.subscribe(topic.clone(), 0, 9);
        first.unsubscribe(&topic, 0);
        table.broadcast(&topic, Some(cells.clone()));
        table.broadcast(&topic, None);

        assert_eq!(drain(&first), [subscribed(0), update(1)]);
        assert_eq!(drain(&second), [subscribed(1), update(2), (3, 1, NoticeKind::Lost)]);
        drop(second);
        assert_eq!(table.topics(), 0);
    }

    #[test]
    fn an_update_is_queued_once_for_all_the_shards_that_want_it() {
        let table = Arc::<Table>::default();
        let topic = Topic::game("a");
        let feed = Feed::open(table.clone());
        [0, 1, 63].into_iter().for_each(|shard| feed.subscribe(topic.clone(), shard, 9));
        feed.unsubscribe(&topic, 1);
        drain(&feed);
        table.broadcast(&topic, Some(Vec::new()));
        assert_eq!(drain(&feed), [(1, 1 << 63 | 1, NoticeKind::Update(Arc::default()))]);
    }

    #[test]
    fn a_feed_that_is_not_read_stays_bounded_and_learns_what_it_lost() {
        let table = Arc::<Table>::default();
        let topic = Topic::game("a");
        let feed = Feed::open(table.clone());
        feed.subscribe(topic.clone(), 0, 9);
        for _ in 0..100 {
            table.broadcast(&topic, Some(vec![Cell::new("t", "k", "v".repeat(1 << 20), 1)]));
        }
        assert!(table.longest_feed_bytes() < FEED_BYTES_MAX + (2 << 20));
        assert_eq!(drain(&feed).pop(), Some((100, 1, NoticeKind::Lost)));
    }
}
