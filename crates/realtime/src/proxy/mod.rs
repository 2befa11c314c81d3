//! The proxy sends clients the topics that they follow.
//!
//! It has one [`shard`] for each core. A shard has its own connections, subscriptions and lock, so
//! the shards never wait for each other. All the connections of one player are in the same shard.

mod client;
mod event;
mod expired;
mod hub;
mod labels;
mod links;
mod outbox;
mod pacer;
mod shard;
mod shared_parts;
mod subscriptions;
#[cfg(test)]
mod tests;

use std::{
    future::poll_fn,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    task::Poll,
};

use async_trait::async_trait;
use guildhall_env::Env;
use guildhall_model::{
    Cell, Timestamp, Topic,
    proto::{ReplyEvent, WelcomeEvent},
};
use parking_lot::Mutex;
use tokio::sync::OwnedSemaphorePermit;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use self::{
    client::Interests,
    event::Frame,
    hub::alters_access,
    labels::{Label, Labeller, Labels, Outcome, Reader, Rule, Tag, TagBits},
};
use self::{
    event::Event,
    hub::ClientId,
    shard::{Input, Shard},
};
use crate::{
    cluster::{Map, NodeId, View},
    meter::Rate,
    router::{Notice, SHARDS_MAX},
};

/// Where the proxy reads a topic.
#[async_trait]
pub trait Snapshots: Send + Sync {
    /// Returns the cells that a sync is made from, or `None` if the read failed. For a log, they
    /// include up to `older_cells` from before its window.
    async fn snapshot(&self, topic: &Topic, older_cells: usize) -> Option<Arc<Vec<Cell>>>;
}

/// A shard's request to a router. It subscribes if it has a ticket, and unsubscribes if not.
pub struct Subscription {
    pub topic: Topic,
    pub shard: usize,
    pub ticket: Option<u64>,
}

/// Sends requests on the stream to one router.
pub type Subscribe = Arc<dyn Fn(Subscription) + Send + Sync>;

pub struct Proxy {
    shards: Box<[Arc<Shard>]>,
    deliveries: Mutex<Rate>,
    checks_asked: AtomicU64,
}

impl Proxy {
    pub fn start(env: &Env, snapshots: Arc<dyn Snapshots>, view: View) -> Arc<Self> {
        let start = |number| Shard::start(env, number, snapshots.clone(), view.clone());
        let shards = (0..env.cores().min(SHARDS_MAX)).map(start).collect();
        Arc::new(Self { shards, deliveries: Mutex::default(), checks_asked: AtomicU64::new(0) })
    }

    fn shard_of(&self, first_root: &Topic) -> &Arc<Shard> {
        let hash = xxh3_64_with_seed(first_root.as_str().as_bytes(), 1);
        &self.shards[hash as usize % self.shards.len()]
    }

    /// Opens a connection. Returns `None` while the proxy is stale.
    pub fn connect(&self, interests: &Interests<'_>) -> Option<Connection> {
        let shard = self.shard_of(&interests.roots[0]);
        let id =
            shard.change(|state| (!state.hub.is_stale()).then(|| state.hub.open(interests)))?;
        Some(Connection { id, shard: shard.clone() })
    }

    /// Returns the stamp of the `access` cell in a first root, if a connection is current with it.
    pub fn access_stamp(&self, root: &Topic) -> Option<Timestamp> {
        let state = self.shard_of(root).state.lock();
        state.current_clients(root).map(client::Client::access_stamp).next()
    }

    /// Returns true if a connection in `game` is current with its first root, and that root links
    /// to `topic`.
    pub fn is_linked(&self, root: &Topic, game: &str, topic: &Topic) -> bool {
        let state = self.shard_of(root).state.lock();
        let mut clients = state.current_clients(root).filter(|client| &*client.game == game);
        clients.any(|client| client.roots[0].links.grants(topic.as_str()).next().is_some())
    }

    /// Notes that this node has changed the access that a topic gives. Its connections do not count
    /// as current for a moment, so that the next call on this node sees the change.
    pub fn expect_update(&self, root: &Topic) {
        self.shard_of(root).state.lock().hub.expect_update(root);
    }

    /// Applies new rules to all that is sent from now on.
    pub fn set_labeller(&self, labeller: &Arc<dyn Labeller>) {
        self.shards.iter().for_each(|shard| shard.state.lock().hub.set_labeller(labeller.clone()));
    }

    /// Syncs the topics that have had a cell about `subject`, for all connections or for those with
    /// a tag.
    pub fn resync_about(&self, subject: Tag, readers: Option<Tag>) {
        for shard in &self.shards {
            shard.change(|state| state.hub.resync_about(subject, readers));
        }
    }

    /// Has the connections with a tag authorised again, as a new `access` cell would.
    pub fn check_again(&self, readers: Tag) {
        self.checks_asked.fetch_add(1, Ordering::SeqCst);
        self.shards.iter().for_each(|shard| shard.state.lock().hub.check_again(readers));
    }

    /// Counts the calls of [`Self::check_again`]. A connection that was being opened during one must
    /// ask for its own check.
    pub fn checks_asked(&self) -> u64 {
        self.checks_asked.load(Ordering::SeqCst)
    }

    pub fn connections(&self) -> u64 {
        self.sum(|hub| hub.clients() as u64)
    }

    pub fn queued_reads(&self) -> u64 {
        self.sum(|hub| hub.queued_reads() as u64)
    }

    pub fn deliveries_per_second(&self) -> u64 {
        let mut rate = self.deliveries.lock();
        rate.advance(self.sum(hub::Hub::deliveries));
        rate.per_second()
    }

    fn sum(&self, count: impl Fn(&hub::Hub) -> u64) -> u64 {
        self.shards.iter().map(|shard| count(&shard.state.lock().hub)).sum()
    }

    pub fn is_stale(&self) -> bool {
        self.shards.iter().any(|shard| shard.state.lock().hub.is_stale())
    }

    pub fn set_stale(&self, stale: bool) {
        for shard in &self.shards {
            shard.change(|state| state.hub.set_stale(stale));
        }
    }

    /// Starts to move the subscriptions to a new map. The shards do that work in the background.
    pub fn follow_map(&self, map: &Arc<Map>) {
        self.shards.iter().for_each(|shard| shard.follow_map(map));
    }

    /// Returns the newest version of the map that this proxy has adopted. Routers may take writes
    /// under that version without waiting any longer for this proxy.
    pub fn adopted_version(&self) -> u64 {
        self.shards.iter().map(|shard| shard.adopted_version()).min().unwrap_or_default()
    }

    /// Subscribes to the router's topics on a new stream. Each shard keeps `subscribing` until all
    /// its subscriptions are confirmed.
    pub async fn handle_router_up(
        &self,
        router: &NodeId,
        subscribe: Subscribe,
        subscribing: Arc<()>,
    ) {
        for shard in &self.shards {
            let input =
                Input::Up { subscribe: subscribe.clone(), subscribing: subscribing.clone() };
            shard.send(router, input).await;
        }
    }

    pub async fn handle_router_down(&self, router: &NodeId) {
        for shard in &self.shards {
            shard.send(router, Input::Down).await;
        }
    }

    /// Passes notices to the shards that they are for. It waits while a shard is far behind.
    pub async fn handle_notices(&self, router: &NodeId, notices: Vec<Notice>) {
        let notices = Arc::new(notices);
        for (number, shard) in self.shards.iter().enumerate() {
            if notices.iter().any(|notice| notice.is_for(number)) {
                shard.send(router, Input::Notices(notices.clone())).await;
            }
        }
    }
}

/// One client's connection to the proxy. Dropping it closes the connection.
pub struct Connection {
    shard: Arc<Shard>,
    id: ClientId,
}

impl Connection {
    /// Waits for events, and returns as many as fit in one frame.
    pub async fn next_frame(&self) -> Frame {
        poll_fn(|cx| {
            let frame = self.shard.change(|state| state.hub.poll_frame(self.id, cx.waker()));
            frame.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    /// Queues the first event. Call it before the first frame is taken.
    pub fn welcome(&self, welcome: WelcomeEvent) {
        self.shard.reply(self.id, [Event::signal(welcome)]);
    }

    /// Queues the parts of a reply, each with an upper bound on its size. `permit` is dropped when
    /// they have all been sent.
    pub fn reply(&self, parts: Vec<(ReplyEvent, usize)>, permit: OwnedSemaphorePermit) {
        let mut permit = Some(permit);
        let event = |(part, bytes): (ReplyEvent, usize)| {
            let permit = permit.take_if(|_| !part.more);
            Event::holding(part, bytes, permit)
        };
        let events = Vec::from_iter(parts.into_iter().map(event));
        self.shard.reply(self.id, events);
    }

    /// Replaces what [`Interests`] has said about the reader.
    pub fn give_tags(&self, tags: &[Tag], older_cells_max: usize) {
        self.shard.change(|state| state.hub.give_tags(self.id, tags, older_cells_max));
    }

    /// Makes [`Self::access_changed`] return once.
    pub fn check_again(&self) {
        self.shard.state.lock().hub.client(self.id).check_again();
    }

    /// Stops all other events for good.
    pub fn send_only_replies(&self) {
        self.shard.state.lock().hub.client(self.id).send_only_replies();
    }

    /// Waits until no read is queued or under way for this client. The client then has all its
    /// snapshots, or has stopped reading from its socket.
    pub async fn at_rest(&self) {
        poll_fn(|cx| match self.shard.state.lock().hub.client(self.id).poll_idle(cx.waker()) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        })
        .await
    }

    /// Waits until the first root has an `access` cell stamped later than `after`, and returns that
    /// stamp. The caller must then authorise the connection again. The connection gets only replies
    /// until this method is called with that stamp as `after`.
    pub async fn access_changed(&self, after: Timestamp) -> Timestamp {
        poll_fn(|cx| {
            let stamp = self.shard.state.lock().hub.client(self.id).poll_access(after, cx.waker());
            stamp.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.shard.change(|state| state.hub.close(self.id));
    }
}
