//! A node's end of its stream to one router, which may be its own.

use std::{
    collections::BTreeMap, convert::Infallible, future::poll_fn, io, sync::Arc, time::Duration,
};

use guildhall_env::{Backoff, Env};
use guildhall_metrics::METRICS;
use guildhall_model::{
    Cell, Topic,
    peer::{Replies, Requests},
};
use parking_lot::Mutex;
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, timeout},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    Security,
    wire::{BATCH_BYTES, HEARTBEAT_INTERVAL, Reader, Reply, Request, Writer},
};
use crate::{
    cluster::NodeId,
    proxy::Proxy,
    router::{Notice, PostError, Router},
};

/// Two heartbeats have been missed.
const QUIET: Duration = Duration::from_millis(600);

/// The ticket of a request that follows a new stream's subscriptions. Until it is answered,
/// heartbeats do not show that updates are arriving.
const BARRIER: u64 = 0;

/// Stays connected until it is dropped.
pub struct Link {
    target: Target,
    _stop: DropGuard,
}

enum Target {
    Local(Arc<Router>),
    Remote(Arc<Mutex<Remote>>),
}

struct Remote {
    /// `None` while the stream is down. Its queue is as long as the node's calls and topics at
    /// most, and is thrown away with a stream that stops moving.
    requests: Option<mpsc::UnboundedSender<Request>>,
    posts: BTreeMap<u64, oneshot::Sender<Result<(), PostError>>>,
    tickets: u64,
    heard_at: Instant,
}

impl Link {
    /// The same messages as between nodes, never encoded.
    pub fn local(env: &Env, id: &NodeId, router: &Arc<Router>, proxy: &Arc<Proxy>) -> Arc<Self> {
        let (sender, mut requests) = mpsc::unbounded_channel();
        let (id, feed, proxy) = (id.clone(), router.open_feed(), proxy.clone());
        proxy.handle_router_up(&id, sender);
        Self::start(env, Target::Local(router.clone()), async move {
            loop {
                tokio::select! {
                    biased;
                    Some(request) = requests.recv() => match request {
                        Request::Subscribe { topic, ticket } => feed.subscribe(topic, ticket),
                        Request::Unsubscribe { topic } => feed.unsubscribe(&topic),
                        Request::Post { .. } => unreachable!("a proxy does not post"),
                    },
                    notices = poll_fn(|cx| feed.poll_notices(cx)) => {
                        notices.into_iter().for_each(|notice| proxy.handle_notice(&id, notice));
                        tokio::task::coop::consume_budget().await;
                    }
                }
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
        let remote =
            Remote { requests: None, posts: BTreeMap::new(), tickets: 0, heard_at: Instant::now() };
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

    /// For how long the router has not been heard, or `None` if it is connected and on time.
    pub fn silence(&self) -> Option<Duration> {
        let Target::Remote(remote) = &self.target else { return None };
        let remote = remote.lock();
        Some(remote.heard_at.elapsed())
            .filter(|silence| remote.requests.is_none() || *silence > QUIET)
    }

    pub async fn post(&self, topic: Topic, cells: Arc<[Cell]>) -> Result<(), PostError> {
        let outcome = match &self.target {
            Target::Local(router) => return router.post(topic, cells).await,
            Target::Remote(remote) => {
                let (mut remote, (answer, outcome)) = (remote.lock(), oneshot::channel());
                remote.tickets += 1;
                let (ticket, requests) =
                    (remote.tickets, remote.requests.as_ref().ok_or(PostError::NotTaken)?);
                drop(requests.send(Request::Post { topic, ticket, cells }));
                remote.posts.insert(ticket, answer);
                outcome
            }
        };
        outcome.await.unwrap_or(Err(PostError::NotTaken))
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
        self.remote.lock().requests = Some(sender.clone());
        self.proxy.handle_router_up(&self.id, sender.clone());
        let nothing = Topic::trusted("");
        drop(sender.send(Request::Subscribe { topic: nothing.clone(), ticket: BARRIER }));
        drop(sender.send(Request::Unsubscribe { topic: nothing }));
        let ended = tokio::select! {
            biased;
            ended = self.read(reader) => ended,
            ended = write(writer, requests) => ended,
        };
        self.proxy.handle_router_down(&self.id);
        let mut remote = self.remote.lock();
        remote.requests = None;
        remote.posts.clear();
        ended
    }

    async fn read(&self, mut reader: Reader) -> io::Result<Infallible> {
        let mut resubscribed = false;
        loop {
            let replies: Replies = reader.receive().await?;
            for reply in replies.items.into_iter().filter_map(Reply::decode) {
                match reply {
                    Reply::Notice(Notice::Subscribed { ticket: BARRIER, .. }) => {
                        resubscribed = true
                    }
                    Reply::Notice(notice) => self.proxy.handle_notice(&self.id, notice),
                    Reply::Posted { ticket, outcome } => {
                        let answer = self.remote.lock().posts.remove(&ticket);
                        answer.map(|answer| answer.send(outcome));
                    }
                }
            }
            if resubscribed {
                self.remote.lock().heard_at = Instant::now();
            }
        }
    }
}

async fn write(
    mut writer: Writer,
    mut requests: mpsc::UnboundedReceiver<Request>,
) -> io::Result<Infallible> {
    loop {
        // With nothing waiting, the empty batch is the heartbeat.
        let (mut items, mut bytes) = (Vec::new(), 0);
        let mut next = match timeout(HEARTBEAT_INTERVAL, requests.recv()).await {
            Ok(None) => return Err(io::ErrorKind::ConnectionAborted.into()),
            first => first.ok().flatten(),
        };
        while let Some(request) = next {
            bytes += request.weight();
            items.push(request.encode());
            next = if bytes < BATCH_BYTES { requests.try_recv().ok() } else { None };
        }
        writer.send(&Requests { items }).await?;
    }
}
