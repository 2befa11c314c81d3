//! The proxy: drives the [`hub`] with a router's notices and the store's snapshots.

mod client;
mod event;
mod hub;
mod links;
mod outbox;
#[cfg(test)]
mod tests;

use std::{
    collections::HashMap,
    future::poll_fn,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use futures::{StreamExt, stream::FuturesUnordered, task::AtomicWaker};
use guildhall_env::Env;
use guildhall_model::Topic;
use guildhall_store::{Store, snapshot};
use parking_lot::Mutex;

pub use self::event::Frame;
use self::hub::{ClientId, Hub, Interest, Read};
use crate::router::{Feed, Notice, Router};

/// Paces syncs, so that a crowd connecting at once does not swamp the store.
const READS_MAX: usize = 128;
const READ_RETRY_PAUSE: Duration = Duration::from_millis(500);

pub struct Proxy {
    hub: Mutex<Hub>,
    store: Arc<dyn Store>,
    driver: AtomicWaker,
}

impl Proxy {
    pub fn start(env: &Env, store: Arc<dyn Store>, router: &Arc<Router>) -> Arc<Self> {
        let proxy = Arc::new(Self { hub: Mutex::default(), store, driver: AtomicWaker::new() });
        env.spawn(proxy.clone().drive(router.open_feed()));
        proxy
    }

    /// Follows `roots`, and whatever their links grant to a connection in `game`.
    pub fn connect(self: &Arc<Self>, game: &str, roots: &[Topic]) -> Connection {
        Connection { id: self.with_hub(|hub| hub.open(game, roots)), proxy: self.clone() }
    }

    fn with_hub<T>(&self, change: impl FnOnce(&mut Hub) -> T) -> T {
        let mut hub = self.hub.lock();
        let result = change(&mut hub);
        if hub.has_work() {
            self.driver.wake();
        }
        result
    }

    async fn drive(self: Arc<Self>, feed: Feed) {
        let mut sequences = HashMap::new();
        let mut reads = FuturesUnordered::new();
        poll_fn(|cx| {
            self.driver.register(cx.waker());
            if let Poll::Ready(notices) = feed.poll_notices(cx) {
                cx.waker().wake_by_ref();
                for notice in notices {
                    self.handle_notice(&mut sequences, notice);
                }
            }
            while let Poll::Ready(Some(())) = reads.poll_next_unpin(cx) {}

            let mut hub = self.hub.lock();
            while let Some(interest) = hub.poll_interest() {
                match interest {
                    Interest::Subscribe(topic) => feed.subscribe(topic),
                    Interest::Unsubscribe(topic) => {
                        sequences.remove(&topic);
                        feed.unsubscribe(&topic);
                    }
                }
            }
            while reads.len() < READS_MAX
                && let Some(read) = hub.poll_read()
            {
                reads.push(self.read(read));
                cx.waker().wake_by_ref();
            }
            Poll::<()>::Pending
        })
        .await;
    }

    fn handle_notice(&self, sequences: &mut HashMap<Topic, u64>, notice: Notice) {
        let mut hub = self.hub.lock();
        match notice {
            Notice::Subscribed { topic, sequence } | Notice::Lost { topic, sequence } => {
                hub.handle_subscribed(&topic);
                sequences.insert(topic, sequence);
            }
            Notice::Update { topic, sequence, cells } => {
                let Some(last) = sequences.get_mut(&topic) else { return };
                if std::mem::replace(last, sequence) + 1 != sequence {
                    hub.handle_subscribed(&topic);
                }
                hub.handle_update(&topic, &cells);
            }
        }
    }

    async fn read(&self, read: Read) {
        let cells = snapshot(&*self.store, &read.topic).await;
        if let Err(error) = &cells {
            tracing::debug!(%error, "a snapshot could not be read");
            tokio::time::sleep(READ_RETRY_PAUSE).await;
        }
        self.hub.lock().handle_snapshot(read, cells.ok());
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
        poll_fn(|cx| self.poll_frame(cx)).await
    }

    fn poll_frame(&self, cx: &mut Context<'_>) -> Poll<Frame> {
        let frame = self.proxy.with_hub(|hub| hub.poll_frame(self.id, cx.waker()));
        frame.map_or(Poll::Pending, Poll::Ready)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.proxy.with_hub(|hub| hub.close(self.id));
    }
}
