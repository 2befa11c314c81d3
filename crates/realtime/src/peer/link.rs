//! A node's end of its stream to one router. That router may be in the same process.

use std::{
    collections::BTreeMap,
    convert::Infallible,
    future::poll_fn,
    io,
    sync::{Arc, Weak},
    time::Duration,
};

use guildhall_env::{Backoff, Env};
use guildhall_metrics::METRICS;
use guildhall_model::{
    Topic,
    peer::{self, Replies, Reply, Request, Requests, reply::Kind},
};
use parking_lot::Mutex;
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, timeout},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    Security,
    wire::{
        BATCH_BYTES, HEARTBEAT_INTERVAL, Reader, Writer, decode_outcome, encode_subscription,
        request_weight,
    },
};
use crate::{
    cluster::NodeId,
    proxy::{Proxy, Subscription},
    router::{Call, CallError, Notice, NoticeKind, Outcome, Router},
};

/// A router that has not been heard for this long has missed two heartbeats.
const HEARTBEAT_OVERDUE_AFTER: Duration = Duration::from_millis(600);

/// A connection to one router. It reconnects by itself until it is dropped. It is unrelated to the
/// link cells that a proxy follows.
pub struct Link {
    target: Target,
    _stop: DropGuard,
}

enum Target {
    Local(Arc<Router>),
    Remote(Arc<Mutex<Remote>>),
}

struct Remote {
    /// This is `None` while the stream is down. The queue needs no limit of its own: it is never
    /// longer than the node's calls and topics together, and it is thrown away when the stream
    /// stalls.
    requests: Option<mpsc::UnboundedSender<Request>>,
    calls: BTreeMap<u64, oneshot::Sender<Outcome>>,
    last_ticket: u64,
    heard_at: Instant,
    /// This is alive until the proxy has subscribed to all its topics on the new stream. Until then,
    /// heartbeats do not prove that updates are arriving.
    subscribing: Weak<()>,
    /// When the router was last heard before that.
    heard_before: Instant,
}

impl Remote {
    fn heard_at(&self) -> Instant {
        if self.subscribing.strong_count() > 0 { self.heard_before } else { self.heard_at }
    }
}

impl Link {
    /// Connects to this node's own router. The messages are the same as between nodes, but they are
    /// never encoded.
    pub fn local(env: &Env, id: &NodeId, router: &Arc<Router>, proxy: &Arc<Proxy>) -> Arc<Self> {
        let id = id.clone();
        let feed = Arc::new(router.open_feed());
        let proxy = proxy.clone();
        let own_feed = Arc::downgrade(&feed);
        let subscribe = move |Subscription { topic, shard, ticket }| {
            let Some(feed) = own_feed.upgrade() else { return };
            match ticket {
                Some(ticket) => feed.subscribe(topic, shard, ticket),
                None => feed.unsubscribe(&topic, shard),
            }
        };
        Self::start(env, Target::Local(router.clone()), async move {
            proxy.handle_router_up(&id, Arc::new(subscribe), Arc::default()).await;
            loop {
                let notices = poll_fn(|cx| feed.poll_notices(cx)).await;
                proxy.handle_notices(&id, notices).await;
            }
        })
    }

    pub fn dial(
        env: &Env,
        id: &NodeId,
        address: &str,
        security: &Arc<Security>,
        proxy: &Arc<Proxy>,
    ) -> Arc<Self> {
        let remote = Remote {
            requests: None,
            calls: BTreeMap::new(),
            last_ticket: 0,
            heard_at: Instant::now(),
            subscribing: Weak::new(),
            heard_before: Instant::now(),
        };
        let remote = Arc::new(Mutex::new(remote));
        let dialler = Dialler {
            env: env.clone(),
            id: id.clone(),
            address: address.into(),
            security: security.clone(),
            proxy: proxy.clone(),
            remote: remote.clone(),
        };
        Self::start(env, Target::Remote(remote), dialler.run())
    }

    fn start(
        env: &Env,
        target: Target,
        task: impl Future<Output = ()> + Send + 'static,
    ) -> Arc<Self> {
        let stop = CancellationToken::new();
        let task = stop.clone().run_until_cancelled_owned(task);
        env.spawn(async {
            task.await;
        });
        Arc::new(Self { target, _stop: stop.drop_guard() })
    }

    /// Returns how long the router has not been heard. Returns `None` if it is connected and its
    /// heartbeats are on time.
    pub fn silence(&self) -> Option<Duration> {
        let Target::Remote(remote) = &self.target else { return None };
        let remote = remote.lock();
        Some(remote.heard_at().elapsed())
            .filter(|silence| remote.requests.is_none() || *silence > HEARTBEAT_OVERDUE_AFTER)
    }

    pub async fn call(&self, topic: &Topic, call: Call) -> Outcome {
        let outcome = match &self.target {
            Target::Local(router) => return Box::pin(router.call(topic, call)).await,
            Target::Remote(remote) => {
                let mut remote = remote.lock();
                let (answer, outcome) = oneshot::channel();
                remote.last_ticket += 1;
                let ticket = remote.last_ticket;
                let requests = remote.requests.as_ref().ok_or(CallError::NotTaken)?;
                let kind = Some(peer::Call { ticket, kind: Some(call) }.into());
                drop(requests.send(Request { topic: topic.to_string(), shard: 0, kind }));
                remote.calls.insert(ticket, answer);
                outcome
            }
        };
        outcome.await.unwrap_or(Err(CallError::NotTaken))
    }
}

struct Dialler {
    env: Env,
    id: NodeId,
    address: String,
    security: Arc<Security>,
    proxy: Arc<Proxy>,
    remote: Arc<Mutex<Remote>>,
}

impl Dialler {
    async fn run(self) {
        let mut backoff = Backoff::new(Duration::from_millis(50), Duration::from_secs(1));
        let mut reported = false;
        loop {
            let error = match self.security.dial(&self.env, &self.address, &self.id).await {
                Ok((reader, writer)) => {
                    backoff.reset();
                    reported = false;
                    let Err(error) = self.exchange(reader, writer).await;
                    error
                }
                Err(error) => error,
            };
            METRICS.cluster_link_failures_total.inc();
            if !std::mem::replace(&mut reported, true) {
                tracing::warn!(router = %self.id, address = %self.address, %error, "a router cannot be reached");
            }
            backoff.wait(&self.env).await;
        }
    }

    async fn exchange(&self, reader: Reader, writer: Writer) -> io::Result<Infallible> {
        let (sender, requests) = mpsc::unbounded_channel();
        let subscribing = Arc::new(());
        {
            let mut remote = self.remote.lock();
            remote.requests = Some(sender.clone());
            remote.subscribing = Arc::downgrade(&subscribing);
            remote.heard_before = remote.heard_at;
        }
        // This is answered like a heartbeat, but at once.
        let first_call =
            peer::Call { ticket: 0, kind: Some(Call::ListChanges(Default::default())) };
        drop(sender.send(Request { kind: Some(first_call.into()), ..Request::default() }));
        let subscribe = move |subscription| drop(sender.send(encode_subscription(subscription)));
        self.proxy.handle_router_up(&self.id, Arc::new(subscribe), subscribing).await;
        let ended = tokio::select! {
            biased;
            ended = self.read(reader) => ended,
            ended = write(writer, requests) => ended,
        };
        {
            let mut remote = self.remote.lock();
            remote.heard_at = remote.heard_at();
            remote.requests = None;
            remote.calls.clear();
        }
        self.proxy.handle_router_down(&self.id).await;
        ended
    }

    async fn read(&self, mut reader: Reader) -> io::Result<Infallible> {
        loop {
            let replies: Replies = reader.receive().await?;
            let mut notices = Vec::new();
            let mut answers = Vec::new();
            for Reply { topic, sequence, shards, kind } in replies.items {
                let kind = match kind {
                    Some(Kind::Subscribed(ticket)) => NoticeKind::Subscribed { ticket },
                    Some(Kind::Update(update)) => NoticeKind::Update(update.cells.into()),
                    Some(Kind::Lost(_)) => NoticeKind::Lost,
                    Some(Kind::Answer(answer)) => {
                        answers.push(answer);
                        continue;
                    }
                    None => continue,
                };
                notices.push(Notice { topic: Topic::trusted(topic), sequence, shards, kind });
            }
            self.proxy.handle_notices(&self.id, notices).await;

            let mut remote = self.remote.lock();
            remote.heard_at = Instant::now();
            for answer in answers {
                let caller = remote.calls.remove(&answer.ticket);
                caller.map(|caller| caller.send(decode_outcome(answer)));
            }
        }
    }
}

async fn write(
    mut writer: Writer,
    mut requests: mpsc::UnboundedReceiver<Request>,
) -> io::Result<Infallible> {
    loop {
        // If no request is waiting, an empty batch is sent as the heartbeat.
        let mut items = Vec::new();
        let mut bytes = 0;
        let mut next = match timeout(HEARTBEAT_INTERVAL, requests.recv()).await {
            Ok(None) => return Err(io::ErrorKind::ConnectionAborted.into()),
            first => first.ok().flatten(),
        };
        while let Some(request) = next {
            bytes += request_weight(&request);
            items.push(request);
            next = if bytes < BATCH_BYTES { requests.try_recv().ok() } else { None };
        }
        writer.send(&Requests { items }).await?;
    }
}
