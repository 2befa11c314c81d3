//! The proxy: drives the [`hub`] and the [`subscriptions`] with routers' notices and the store's
//! snapshots.

mod client;
mod event;
mod expired;
mod hub;
mod links;
mod outbox;
mod subscriptions;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    future::poll_fn,
    sync::Arc,
    task::{Poll, Waker},
    time::Duration,
};

use futures::{StreamExt, stream::FuturesUnordered, task::AtomicWaker};
use guildhall_env::Env;
use guildhall_model::{Digest, Timestamp, Topic, limits::TIMESTAMP_AHEAD_MAX, micros};
use guildhall_store::{Store, snapshot};
use parking_lot::Mutex;
use tokio::{sync::mpsc::UnboundedSender, time::Instant};

pub use self::event::Frame;
use self::{
    hub::{ClientId, Hub, Interest, Read},
    subscriptions::{Output, Subscriptions},
};
use crate::{
    cluster::{Map, NodeId, View},
    meter::Rate,
    peer::Request,
    router::Notice,
};

/// Paces syncs, so that a crowd connecting at once does not swamp the store.
const READS_MAX: usize = 32;
/// About a millisecond of system calls.
const WRITERS_PER_TURN: usize = 64;
const CLOCK_CHECK_INTERVAL: Duration = Duration::from_secs(1);
const READ_RETRY_PAUSE: Duration = Duration::from_millis(500);
/// A step of the map waits this long for a new router to confirm. After it, those topics are synced.
const ADOPTION_DEADLINE: Duration = Duration::from_secs(3);

pub struct Proxy {
    env: Env,
    state: Mutex<State>,
    store: Arc<dyn Store>,
    view: View,
    reader: AtomicWaker,
    pacer: AtomicWaker,
}

#[derive(Default)]
struct State {
    hub: Hub,
    subscriptions: Subscriptions,
    routers: BTreeMap<NodeId, UnboundedSender<Request>>,
    deliveries: Rate,
    adopted: u64,
    /// A newer version of the map, and when it came.
    adopting: Option<(u64, Instant)>,
    /// The latest time by which cells have been judged to have expired.
    latest_time: Timestamp,
}

impl Proxy {
    pub fn start(env: &Env, store: Arc<dyn Store>, view: View) -> Arc<Self> {
        let proxy = Arc::new(Self {
            env: env.clone(),
            state: Mutex::default(),
            store,
            view,
            reader: AtomicWaker::new(),
            pacer: AtomicWaker::new(),
        });
        env.spawn(proxy.clone().read_snapshots());
        env.spawn(proxy.clone().pace_writers());
        env.spawn(proxy.clone().sync_when_the_clock_goes_back());
        proxy
    }

    /// `None` while the proxy is stale.
    pub fn connect(
        self: &Arc<Self>,
        game: &str,
        roots: &[Topic],
        held: &[Digest],
    ) -> Option<Connection> {
        let id = self
            .change(|state| (!state.hub.is_stale()).then(|| state.hub.open(game, roots, held)))?;
        Some(Connection { id, proxy: self.clone() })
    }

    pub fn connections(&self) -> u64 {
        self.state.lock().hub.clients() as u64
    }

    pub fn queued_reads(&self) -> usize {
        self.state.lock().hub.queued_reads()
    }

    pub fn deliveries_per_second(&self) -> u64 {
        let State { hub, deliveries, .. } = &mut *self.state.lock();
        deliveries.advance(hub.deliveries());
        deliveries.per_second()
    }

    pub fn is_stale(&self) -> bool {
        self.state.lock().hub.is_stale()
    }

    pub fn set_stale(&self, stale: bool) {
        self.change(|state| state.hub.set_stale(stale));
    }

    pub fn follow_map(&self, map: Arc<Map>) {
        let holds_lease = self.view.read().holds_lease();
        self.change(|state| {
            if map.version != state.adopting.map_or(state.adopted, |(version, _)| version) {
                state.adopting = Some((map.version, Instant::now()));
            }
            let is_awaited =
                holds_lease && map.change.as_ref().is_some_and(|change| !change.switched);
            state.routers.retain(|router, _| map.members.contains_key(router));
            state.subscriptions.handle_map(map, !is_awaited);
            if !is_awaited {
                state.subscriptions.finish_adopting();
            }
        });
    }

    /// The newest version of the map under which routers may take writes without waiting further.
    pub fn adopted_version(&self) -> u64 {
        let mut state = self.state.lock();
        if let Some((version, since)) = state.adopting
            && (since.elapsed() > ADOPTION_DEADLINE || !state.subscriptions.is_adopting())
        {
            state.subscriptions.finish_adopting();
            (state.adopted, state.adopting) = (version, None);
        }
        state.adopted
    }

    pub fn handle_router_up(&self, router: &NodeId, requests: UnboundedSender<Request>) {
        self.change(|state| {
            state.routers.insert(router.clone(), requests);
            state.subscriptions.handle_router_up(router);
        });
    }

    pub fn handle_router_down(&self, router: &NodeId) {
        self.change(|state| {
            state.routers.remove(router);
            state.subscriptions.handle_router_down(router);
        });
    }

    pub fn handle_notice(&self, router: &NodeId, notice: Notice) {
        self.forward(|State { hub, subscriptions, .. }, now| match notice {
            Notice::Subscribed { topic, sequence, ticket } => {
                subscriptions.handle_subscribed(router, &topic, ticket, sequence);
            }
            Notice::Lost { topic, sequence } => {
                subscriptions.handle_sequence(router, &topic, sequence, true);
            }
            Notice::Update { topic, sequence, cells } => {
                if subscriptions.handle_sequence(router, &topic, sequence, false) {
                    hub.handle_update(&topic, &cells, now);
                }
            }
        });
    }

    /// For input that reaches clients. A process that was paused sees it before any timer fires.
    fn forward(&self, input: impl FnOnce(&mut State, Timestamp)) {
        let now = self.env.now();
        let holds_lease = self.view.read().holds_lease();
        self.change(|state| {
            if !holds_lease {
                state.hub.set_stale(true);
            }
            state.latest_time = state.latest_time.max(now);
            input(state, now);
        });
    }

    /// Applies an input, and passes on all that follows from it.
    fn change<T>(&self, input: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let result = input(&mut state);
        let State { hub, subscriptions, routers, .. } = &mut *state;
        loop {
            match subscriptions.poll_output() {
                Some(Output::Sync(topic)) => hub.handle_subscribed(&topic),
                Some(Output::Send(router, request)) => {
                    drop(routers.get(&router).map(|router| router.send(request)))
                }
                None => match hub.poll_interest() {
                    Some(Interest::Subscribe(topic)) => subscriptions.subscribe(topic),
                    Some(Interest::Unsubscribe(topic)) => subscriptions.unsubscribe(&topic),
                    None => break,
                },
            }
        }
        if hub.has_reads() {
            self.reader.wake();
        }
        if hub.has_due_writers() {
            self.pacer.wake();
        }
        result
    }

    /// A write to a socket costs as much as a hundred updates in it. Waking a few writers at a time
    /// delays none on an idle node. On a busy one, calls do not queue behind thousands of writes,
    /// and each write carries all that came while it waited.
    async fn pace_writers(self: Arc<Self>) {
        loop {
            let writers = poll_fn(|cx| {
                self.pacer.register(cx.waker());
                let writers = self.state.lock().hub.poll_due_writers(WRITERS_PER_TURN);
                if writers.is_empty() { Poll::Pending } else { Poll::Ready(writers) }
            });
            writers.await.into_iter().for_each(Waker::wake);
            tokio::task::yield_now().await;
        }
    }

    /// A clock that was ahead has made the proxy withhold cells that have not expired after all.
    async fn sync_when_the_clock_goes_back(self: Arc<Self>) {
        loop {
            tokio::time::sleep(CLOCK_CHECK_INTERVAL).await;
            let now = self.env.now();
            self.change(|State { hub, latest_time, .. }| {
                if *latest_time > now + micros(TIMESTAMP_AHEAD_MAX) {
                    tracing::warn!("the clock has gone back, so every connection is synced");
                    *latest_time = now;
                    let was_stale = hub.is_stale();
                    hub.set_stale(true);
                    hub.set_stale(was_stale);
                }
            });
        }
    }

    async fn read_snapshots(self: Arc<Self>) {
        let mut reads = FuturesUnordered::new();
        poll_fn(|cx| {
            self.reader.register(cx.waker());
            while let Poll::Ready(Some(())) = reads.poll_next_unpin(cx) {}
            let mut state = self.state.lock();
            while reads.len() < READS_MAX
                && let Some(read) = state.hub.poll_read()
            {
                reads.push(self.read(read));
                cx.waker().wake_by_ref();
            }
            Poll::<()>::Pending
        })
        .await;
    }

    async fn read(&self, read: Read) {
        let cells = snapshot(&*self.store, &read.topic).await;
        if let Err(error) = &cells {
            tracing::debug!(%error, "a snapshot could not be read");
            tokio::time::sleep(READ_RETRY_PAUSE).await;
        }
        self.forward(|state, now| state.hub.handle_snapshot(read, cells.ok(), now));
    }
}

/// One client's place in the proxy, for as long as it is held.
pub struct Connection {
    proxy: Arc<Proxy>,
    id: ClientId,
}

impl Connection {
    /// Whatever is waiting, as far as it fits in one frame.
    pub async fn next_frame(&self) -> Frame {
        poll_fn(|cx| {
            let frame = self.proxy.change(|state| state.hub.poll_frame(self.id, cx.waker()));
            frame.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    /// Waits until nothing is being read for this client, who has it all or has stopped reading.
    pub async fn at_rest(&self) {
        poll_fn(|cx| match self.proxy.state.lock().hub.poll_rest(self.id, cx.waker()) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        })
        .await
    }

    /// Waits until the first root has an `access` cell stamped later than `after`, and returns its
    /// stamp. The connection must then be authorised again, and gets no frame until this is
    /// called with that stamp.
    pub async fn access_changed(&self, after: Timestamp) -> Timestamp {
        poll_fn(|cx| {
            let stamp = self.proxy.state.lock().hub.poll_access(self.id, after, cx.waker());
            stamp.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.proxy.change(|state| state.hub.close(self.id));
    }
}
