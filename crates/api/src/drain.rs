//! Leaving without losing anything: fail readiness, move the clients, and hand the topics over.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use guildhall_core::{Core, RECONNECT_TIME};
use guildhall_model::Error;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

/// A load balancer gets this long to see readiness fail, so that it sends nobody straight back.
const NOTICE: Duration = Duration::from_secs(2);
/// Clients are moved at 200 a second, or faster if the deadline needs it.
const SPACING: Duration = Duration::from_millis(5);
/// The last replies and close frames get this long to be written.
const FLUSH: Duration = Duration::from_millis(250);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A stream counts as open for as long as it has one of these.
pub type StreamToken = Arc<()>;

pub struct Drain {
    core: Arc<Core>,
    /// It is cancelled when the public listener closes, and streams begin to be ended.
    pub closing: CancellationToken,
    pub streams: StreamToken,
    /// The streams are ended at random times within this span.
    spread: OnceLock<Duration>,
}

impl Drain {
    pub fn new(core: Arc<Core>) -> Self {
        Self {
            core,
            closing: CancellationToken::new(),
            streams: Arc::new(()),
            spread: OnceLock::new(),
        }
    }

    pub async fn run(&self, deadline: Duration) {
        let node = &self.core.node;
        let everything = async {
            let moving =
                async { tokio::join!(biased; node.hand_over(), self.move_clients(deadline / 2)) };
            if timeout(deadline.mul_f64(0.9), moving).await.is_err() {
                tracing::warn!("the drain's time ran out before everything had moved");
            }
            if let Err(error) = node.stop().await {
                tracing::warn!(%error, "the other nodes will notice only when this one's lease ends");
            }
        };
        drop(timeout(deadline, everything).await);
    }

    fn open_streams(&self) -> u32 {
        Arc::strong_count(&self.streams) as u32 - 1
    }

    async fn move_clients(&self, within: Duration) {
        let is_alone = self.core.node.is_alone();
        let roles = self.core.node.roles();
        if !is_alone && (roles.api || roles.proxy) {
            sleep(NOTICE.min(within / 2)).await;
        }
        // A node that is alone has nowhere to send its clients, and they back off by themselves.
        let to_move = if is_alone { 0 } else { self.open_streams() };
        self.spread.get_or_init(|| within.min(SPACING * to_move));
        self.closing.cancel();
        while self.open_streams() > 0 {
            sleep(POLL_INTERVAL).await;
        }
        // This node's wills undo what its streams wrote, so the clients get time to open new ones.
        sleep(if to_move > 0 { RECONNECT_TIME } else { FLUSH }).await;
    }

    /// Waits until one stream is to be moved, and returns the error to end it with.
    pub async fn time_to_move(&self) -> Error {
        self.closing.cancelled().await;
        let spread = self.spread.get().copied().unwrap_or_default();
        Box::pin(sleep(spread.mul_f64(self.core.env.random_fraction()))).await;
        Error::unavailable("this node is shutting down; connect again")
    }
}
