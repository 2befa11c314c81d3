//! One shard of the proxy. This module does its I/O: it passes the routers' notices and snapshots to
//! the [`hub`](super::hub) and the [`subscriptions`](super::subscriptions).

use std::{
    collections::BTreeMap,
    future::poll_fn,
    sync::Arc,
    task::{Poll, Waker},
    time::Duration,
};

use futures::{StreamExt, stream::FuturesUnordered, task::AtomicWaker};
use guildhall_env::Env;
use guildhall_model::{Timestamp, Topic, limits::TIMESTAMP_AHEAD_MAX, micros};
use parking_lot::Mutex;
use tokio::{
    sync::mpsc,
    task::yield_now,
    time::{Instant, sleep},
};

use super::{
    Snapshots, Subscribe, Subscription,
    client::Client,
    event::Event,
    hub::{ClientId, Hub, Interest, Read},
    pacer::Pacer,
    subscriptions::{Output, Subscriptions},
};
use crate::{
    cluster::{Map, NodeId, View},
    router::{Notice, NoticeKind},
};

/// When this many batches of notices are waiting, the streams from the routers wait too.
const INPUTS_MAX: usize = 16;
/// The most snapshots that a shard asks for at once.
const READS_MAX: usize = 64;
const CLOCK_CHECK_INTERVAL: Duration = Duration::from_secs(1);
const READ_RETRY_PAUSE: Duration = Duration::from_millis(500);
/// A map change waits this long for a shard that makes no progress with its new subscriptions. After
/// that the change goes on, and the unconfirmed topics are synced.
const ADOPTION_DEADLINE: Duration = Duration::from_secs(3);

/// What happens on the stream to one router.
pub enum Input {
    Up { subscribe: Subscribe, subscribing: Arc<()> },
    Down,
    Notices(Arc<Vec<Notice>>),
}

pub struct Shard {
    env: Env,
    number: usize,
    pub state: Mutex<State>,
    view: View,
    inputs: mpsc::Sender<(NodeId, Input)>,
    reader_waker: AtomicWaker,
    reviewer_waker: AtomicWaker,
    pacer_waker: AtomicWaker,
}

#[derive(Default)]
pub struct State {
    pub hub: Hub,
    subscriptions: Subscriptions,
    routers: BTreeMap<NodeId, Subscribe>,
    /// The routers at which this shard is still subscribing again.
    subscribing: BTreeMap<NodeId, Arc<()>>,
    /// The version of the map that [`Shard::adopted_version`] reports.
    adopted: u64,
    /// A newer version of the map that is not adopted yet, and when that last made progress.
    adopting: Option<(u64, Instant)>,
    /// The latest clock reading that has been used to decide whether cells have expired.
    latest_time: Timestamp,
}

impl State {
    /// Returns the connections that have this first root, and can have missed no update to it.
    pub fn current_clients<'a>(&'a self, root: &'a Topic) -> impl Iterator<Item = &'a Client> {
        self.hub.current_clients(root).filter(|_| self.subscriptions.is_confirmed(root))
    }
}

impl Shard {
    pub fn start(env: &Env, number: usize, snapshots: Arc<dyn Snapshots>, view: View) -> Arc<Self> {
        let (inputs, receiver) = mpsc::channel(INPUTS_MAX);
        let shard = Arc::new(Self {
            env: env.clone(),
            number,
            state: Mutex::default(),
            view,
            inputs,
            reader_waker: AtomicWaker::new(),
            reviewer_waker: AtomicWaker::new(),
            pacer_waker: AtomicWaker::new(),
        });
        env.spawn(shard.clone().deliver(receiver));
        env.spawn(shard.clone().review_subscriptions());
        env.spawn(shard.clone().read_snapshots(snapshots));
        env.spawn(shard.clone().sync_when_the_clock_goes_back());
        shard
    }

    pub async fn send(&self, router: &NodeId, input: Input) {
        // This fails only when the process is ending.
        let _ = self.inputs.send((router.clone(), input)).await;
    }

    /// Queues events that answer a client.
    pub fn reply(&self, id: ClientId, events: impl IntoIterator<Item = Arc<Event>>) {
        self.state.lock().hub.reply(id, events);
        self.pacer_waker.wake();
    }

    pub fn follow_map(&self, map: &Arc<Map>) {
        let holds_lease = self.view.read().holds_lease();
        self.change(|state| {
            if map.version != state.adopting.map_or(state.adopted, |(version, _)| version) {
                state.adopting = Some((map.version, Instant::now()));
            }
            let is_awaited = holds_lease && map.change.is_some() && !map.has_switched();
            state.routers.retain(|router, _| map.members.contains_key(router));
            state.subscribing.retain(|router, _| map.members.contains_key(router));
            state.subscriptions.handle_map(map.clone(), is_awaited);
        });
    }

    pub fn adopted_version(&self) -> u64 {
        let mut state = self.state.lock();
        if let Some((version, progressed_at)) = state.adopting
            && (progressed_at.elapsed() > ADOPTION_DEADLINE || !state.subscriptions.is_adopting())
        {
            state.subscriptions.finish_adopting();
            state.adopted = version;
            state.adopting = None;
        }
        state.adopted
    }

    /// Applies an input to the state. Then passes on the resulting outputs of the hub and the
    /// subscriptions, until there are no more.
    pub fn change<T>(&self, input: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let result = input(&mut state);
        let State { hub, subscriptions, routers, .. } = &mut *state;
        loop {
            match subscriptions.poll_output() {
                Some(Output::Sync(topic)) => hub.handle_subscribed(&topic),
                Some(Output::Send { router, topic, ticket }) => {
                    if let Some(subscribe) = routers.get(&router) {
                        subscribe(Subscription { topic, shard: self.number, ticket });
                    }
                }
                None => match hub.poll_interest() {
                    Some(Interest::Subscribe(topic)) => subscriptions.subscribe(topic),
                    Some(Interest::Unsubscribe(topic)) => subscriptions.unsubscribe(&topic),
                    None => break,
                },
            }
        }
        if subscriptions.can_review() {
            self.reviewer_waker.wake();
        }
        if hub.has_reads() {
            self.reader_waker.wake();
        }
        let State { subscribing, subscriptions, .. } = &mut *state;
        subscribing.retain(|router, _| !subscriptions.is_caught_up_with(router));
        result
    }

    /// Applies an input that may reach clients, after checking the lease. The check is needed
    /// because a process that was paused sees its input before any timer fires.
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

    /// Takes turns between handling inputs and waking the socket writers.
    ///
    /// One task does both, because Tokio runs a woken task on the thread that woke it. The shard's
    /// work therefore mostly stays on one thread, and its lock is seldom contended.
    async fn deliver(self: Arc<Self>, mut receiver: mpsc::Receiver<(NodeId, Input)>) {
        let mut pacer = Pacer::default();
        let mut inputs = Vec::new();
        loop {
            let writers = poll_fn(|cx| {
                self.pacer_waker.register(cx.waker());
                let _ = receiver.poll_recv_many(cx, &mut inputs, INPUTS_MAX);
                let has_inputs = !inputs.is_empty();
                inputs.drain(..).for_each(|(router, input)| self.handle_input(router, input));
                let writers = pacer.poll_writers(&mut self.state.lock().hub, cx);
                if has_inputs || !writers.is_empty() { Poll::Ready(writers) } else { Poll::Pending }
            });
            writers.await.into_iter().for_each(Waker::wake);
            yield_now().await;
        }
    }

    fn handle_input(&self, router: NodeId, input: Input) {
        match input {
            Input::Up { subscribe, subscribing } => self.change(|state| {
                state.subscriptions.handle_router_up(&router);
                state.routers.insert(router.clone(), subscribe);
                state.subscribing.insert(router, subscribing);
            }),
            Input::Down => self.change(|state| {
                state.subscriptions.handle_router_down(&router);
                state.routers.remove(&router);
                state.subscribing.remove(&router);
            }),
            Input::Notices(notices) => {
                for notice in notices.iter().filter(|notice| notice.is_for(self.number)) {
                    self.handle_notice(&router, notice);
                }
            }
        }
    }

    fn handle_notice(&self, router: &NodeId, Notice { topic, sequence, kind, .. }: &Notice) {
        self.forward(|State { hub, subscriptions, .. }, now| match kind {
            NoticeKind::Subscribed { ticket } => {
                subscriptions.handle_subscribed(router, topic, *ticket, *sequence);
            }
            NoticeKind::Lost => subscriptions.handle_lost(router, topic, *sequence),
            NoticeKind::Update(cells) => {
                if subscriptions.handle_update(router, topic, *sequence) {
                    hub.handle_update(topic, cells, now);
                }
            }
        });
    }

    /// Goes through the subscriptions after a map or a stream has changed. A full proxy has millions,
    /// so other work runs between the steps.
    async fn review_subscriptions(self: Arc<Self>) {
        loop {
            poll_fn(|cx| {
                self.reviewer_waker.register(cx.waker());
                if self.state.lock().subscriptions.can_review() {
                    Poll::Ready(())
                } else {
                    Poll::Pending
                }
            })
            .await;
            self.change(|state| {
                state.subscriptions.review_some();
                if let Some((_, progressed_at)) = &mut state.adopting {
                    *progressed_at = Instant::now();
                }
            });
            yield_now().await;
        }
    }

    /// Syncs every connection when the clock jumps back. While the clock was ahead, the proxy may
    /// have withheld cells that have not really expired.
    async fn sync_when_the_clock_goes_back(self: Arc<Self>) {
        loop {
            sleep(CLOCK_CHECK_INTERVAL).await;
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

    async fn read_snapshots(self: Arc<Self>, snapshots: Arc<dyn Snapshots>) {
        let mut reads = FuturesUnordered::new();
        poll_fn(|cx| {
            self.reader_waker.register(cx.waker());
            while let Poll::Ready(Some(())) = reads.poll_next_unpin(cx) {}
            let mut state = self.state.lock();
            while reads.len() < READS_MAX
                && let Some(read) = state.hub.poll_read()
            {
                reads.push(self.read(&*snapshots, read));
                cx.waker().wake_by_ref();
            }
            Poll::<()>::Pending
        })
        .await;
    }

    async fn read(&self, snapshots: &dyn Snapshots, read: Read) {
        let cells = snapshots.snapshot(&read.topic, read.older_cells).await;
        if cells.is_none() {
            sleep(READ_RETRY_PAUSE).await;
        }
        let cells = cells.as_ref().map(|cells| cells.as_slice());
        self.forward(|state, now| state.hub.handle_snapshot(read, cells, now));
    }
}
