//! The router: store, then broadcast, then answer.

mod table;

use std::{
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use guildhall_env::{Backoff, Env};
use guildhall_metrics::METRICS;
use guildhall_model::{Cell, Topic};
use guildhall_store::{Store, StoreError};
use parking_lot::Mutex;
use tokio::{
    sync::{Semaphore, oneshot},
    time::Instant,
};

pub use self::table::Notice;
use self::table::{FeedId, Table};
use crate::{cluster::View, meter::Timings};

/// Past this, writes are refused until some finish.
const IN_FLIGHT_BYTES_MAX: usize = 256 * 1024 * 1024;
const STORE_ATTEMPTS: usize = 2;

/// In either case the write may have been stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PostError {
    /// This router cannot answer for the topic now. Another may, or a later attempt.
    NotTaken,
    StoreFailed,
}

pub struct Router {
    env: Env,
    store: Arc<dyn Store>,
    view: View,
    table: Mutex<Table>,
    in_flight: Arc<Semaphore>,
    writes: Mutex<Timings>,
}

impl Router {
    pub fn new(env: Env, store: Arc<dyn Store>, view: View) -> Arc<Self> {
        let in_flight = Arc::new(Semaphore::new(IN_FLIGHT_BYTES_MAX));
        let writes = Mutex::default();
        Arc::new(Self { env, store, view, table: Mutex::default(), in_flight, writes })
    }

    pub async fn post(self: &Arc<Self>, topic: Topic, cells: Arc<[Cell]>) -> Result<(), PostError> {
        let (answer, outcome) = oneshot::channel();
        self.begin_post(topic, cells, |result| answer.send(result).unwrap_or(()));
        outcome.await.unwrap_or(Err(PostError::NotTaken))
    }

    pub fn begin_post(
        self: &Arc<Self>,
        topic: Topic,
        cells: Arc<[Cell]>,
        answer: impl FnOnce(Result<(), PostError>) + Send + 'static,
    ) {
        let bytes = 4096 + cells.iter().map(Cell::weight).sum::<usize>();
        let room = self.in_flight.clone().try_acquire_many_owned(bytes as u32).ok();
        let Some(room) = room.filter(|_| self.view.read().may_write(&topic)) else {
            METRICS.router_writes_refused_total.inc();
            return answer(Err(PostError::NotTaken));
        };
        let (router, started) = (self.clone(), Instant::now());
        // A task of its own, so that a caller who gives up cannot leave it stored but unsent.
        self.env.spawn(async move {
            answer(router.store_and_broadcast(&topic, &cells).await);
            router.writes.lock().record(started.elapsed());
            drop(room);
        });
    }

    /// How many topics have subscribers.
    pub fn topics(&self) -> u64 {
        self.table.lock().topics() as u64
    }

    pub fn set_gauges(&self) {
        METRICS.router_topics.set(self.topics() as i64);
        METRICS.router_feed_bytes.set(self.table.lock().longest_feed_bytes() as i64);
        METRICS
            .router_write_bytes
            .set((IN_FLIGHT_BYTES_MAX - self.in_flight.available_permits()) as i64);
    }

    /// The recent writes a second, and their median and 99th percentile in microseconds.
    pub fn writes(&self) -> (u64, [u64; 2]) {
        self.writes.lock().read()
    }

    async fn store_and_broadcast(&self, topic: &Topic, cells: &[Cell]) -> Result<(), PostError> {
        let standing = self.store(topic, cells).await;
        let standing = standing.inspect_err(|error| tracing::warn!(%error, "a write failed")).ok();
        let stored = standing.is_some();
        self.table.lock().broadcast(topic, standing);
        if !stored {
            return Err(PostError::StoreFailed);
        }
        // Checked after the broadcast: if the lease or the topic has gone meanwhile, proxies may
        // have stopped listening here, and the caller must post to a router that they do hear.
        if self.view.read().may_write(topic) { Ok(()) } else { Err(PostError::NotTaken) }
    }

    async fn store(&self, topic: &Topic, cells: &[Cell]) -> Result<Vec<Cell>, StoreError> {
        let mut backoff = Backoff::new(Duration::from_millis(50), Duration::from_secs(1));
        for _ in 1..STORE_ATTEMPTS {
            match self.store.apply(topic, cells).await {
                Ok(standing) => return Ok(standing),
                Err(_) => backoff.wait(&self.env).await,
            }
        }
        self.store.apply(topic, cells).await
    }

    pub fn open_feed(self: &Arc<Self>) -> Feed {
        Feed { id: self.table.lock().open_feed(), router: self.clone() }
    }
}

/// One proxy's subscriptions at a router.
pub struct Feed {
    router: Arc<Router>,
    id: FeedId,
}

impl Feed {
    pub fn subscribe(&self, topic: Topic, ticket: u64) {
        self.router.table.lock().subscribe(self.id, topic, ticket);
    }

    pub fn unsubscribe(&self, topic: &Topic) {
        self.router.table.lock().unsubscribe(self.id, topic);
    }

    pub fn poll_notices(&self, cx: &mut Context<'_>) -> Poll<Vec<Notice>> {
        let notices = self.router.table.lock().take(self.id, cx.waker());
        if notices.is_empty() { Poll::Pending } else { Poll::Ready(notices) }
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.router.table.lock().close_feed(self.id);
    }
}
