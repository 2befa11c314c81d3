//! Leaving without losing anything: fail readiness, move the clients, hand the topics over.

use std::{sync::OnceLock, time::Duration};

use guildhall_model::Error;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::{Api, presence::LINGER};

/// For a load balancer to see readiness fail, so that it sends nobody straight back.
const NOTICE: Duration = Duration::from_secs(2);
/// Clients are moved at 200 a second, or faster if the deadline needs it.
const SPACING: Duration = Duration::from_millis(5);
/// For the last replies and close frames to be written.
const FLUSH: Duration = Duration::from_millis(250);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Drain {
    /// Cancelled when the public listener closes, and streams begin to be ended.
    pub closing: CancellationToken,
    spread: OnceLock<Duration>,
}

impl Api {
    /// Returns within `deadline`, whatever clients and other nodes do.
    pub async fn drain(&self, deadline: Duration) {
        let everything = async {
            let moving = async {
                tokio::join!(biased; self.node.hand_over(), self.move_clients(deadline / 2))
            };
            if timeout(deadline.mul_f64(0.9), moving).await.is_err() {
                tracing::warn!("the drain's time ran out before everything had moved");
            }
            if let Err(error) = self.node.stop().await {
                tracing::warn!(%error, "the other nodes will notice only when this one's lease ends");
            }
        };
        drop(timeout(deadline, everything).await);
    }

    async fn move_clients(&self, within: Duration) {
        let (alone, roles) = (self.node.is_alone(), self.node.roles());
        if !alone && (roles.api || roles.proxy) {
            sleep(NOTICE.min(within / 2)).await;
        }
        // A node that is alone has nowhere to send them, and they back off by themselves.
        let count = if alone { 0 } else { self.connections.count() as u32 };
        self.drain.spread.get_or_init(|| within.min(SPACING * count));
        self.drain.closing.cancel();
        while self.connections.count() > 0 {
            sleep(POLL_INTERVAL).await;
        }
        // Their `online` keys go with this node, so they get time to make new ones.
        sleep(if count > 0 { LINGER } else { FLUSH }).await;
    }

    /// Waits for one stream's turn to move, and gives the reason to end it with.
    pub(crate) async fn turn_to_move(&self) -> Error {
        self.drain.closing.cancelled().await;
        let spread = self.drain.spread.get().copied().unwrap_or_default();
        Box::pin(sleep(spread.mul_f64(self.env.random_fraction()))).await;
        Error::unavailable("this node is shutting down; connect again")
    }
}
