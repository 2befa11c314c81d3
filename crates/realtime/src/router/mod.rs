//! The router: store, then broadcast, then answer.

mod table;

use std::{
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use guildhall_env::{Backoff, Env};
use guildhall_model::{Cell, Error, Result, Topic};
use guildhall_store::{Store, StoreError};
use parking_lot::Mutex;
use tokio::sync::{Semaphore, oneshot};

pub(crate) use self::table::Notice;
use self::table::{FeedId, Table};

/// Writes wait for room above this many bytes in flight.
const IN_FLIGHT_BYTES_MAX: usize = 64 * 1024 * 1024;
const STORE_ATTEMPTS: usize = 2;

pub struct Router {
    env: Env,
    store: Arc<dyn Store>,
    table: Mutex<Table>,
    in_flight: Arc<Semaphore>,
}

impl Router {
    pub fn new(env: Env, store: Arc<dyn Store>) -> Arc<Self> {
        let in_flight = Arc::new(Semaphore::new(IN_FLIGHT_BYTES_MAX));
        Arc::new(Self { env, store, table: Mutex::default(), in_flight })
    }

    /// Success means that the cells are on disk and on their way to every subscriber. Posting
    /// them again does no harm.
    pub async fn post(self: &Arc<Self>, topic: Topic, cells: Vec<Cell>) -> Result<()> {
        let bytes = 1024 + cells.iter().map(Cell::weight).sum::<usize>();
        let room = self.in_flight.clone().acquire_many_owned(bytes as u32).await;
        let (reply, answer) = oneshot::channel();
        let router = self.clone();
        // A task of its own, so that a caller who gives up cannot leave it stored but unsent.
        self.env.spawn(async move {
            let (standing, result) = match router.store(&topic, &cells).await {
                Ok(standing) => (Some(standing), Ok(())),
                Err(error) => (None, Err(error.into())),
            };
            router.table.lock().broadcast(&topic, standing);
            drop((reply.send(result), room));
        });
        answer.await.map_err(|_| Error::unavailable("the router is stopping; try again"))?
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

    pub(crate) fn open_feed(self: &Arc<Self>) -> Feed {
        Feed { id: self.table.lock().open_feed(), router: self.clone() }
    }
}

/// One proxy's subscriptions at a router.
pub(crate) struct Feed {
    router: Arc<Router>,
    id: FeedId,
}

impl Feed {
    pub fn subscribe(&self, topic: Topic) {
        self.router.table.lock().subscribe(self.id, topic);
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
