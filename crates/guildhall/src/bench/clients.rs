//! The load generator's connected clients, and the check that their copies match the store.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, future::poll_fn, stream};
use guildhall_client::{Cell, Change, Env, GameServer, Live, Player, Transport};
use guildhall_model::names::ONLINE;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use super::{CONCURRENCY, KEY, deliveries::DeliveryStats};

pub struct Clients {
    pub players: Vec<Player>,
    pub stats: Arc<Mutex<DeliveryStats>>,
    streams: Vec<Arc<Mutex<Live>>>,
}

/// These counts say how the store and the clients differ from the expected state after the run.
#[derive(Default, PartialEq)]
pub struct Mismatches {
    pub lost_writes: usize,
    pub wrongly_online: usize,
    pub stale_copies: usize,
}

impl Clients {
    pub fn connect(players: Vec<Player>, friends: Vec<Vec<usize>>, transport: Transport) -> Self {
        let ids = players.iter().map(|player| player.id().to_owned());
        let stats = Arc::new(Mutex::new(DeliveryStats::new(ids, friends)));
        let connect = |(index, player): (usize, &Player)| {
            let live = Arc::new(Mutex::new(player.connect(transport)));
            Env::system().spawn(record_changes(index, live.clone(), stats.clone()));
            live
        };
        Self { streams: players.iter().enumerate().map(connect).collect(), players, stats }
    }

    pub fn ready(&self) -> usize {
        self.streams.iter().filter(|live| live.lock().is_ready()).count()
    }

    /// Compares the store with the acknowledged writes, and each client's copy with the store. For
    /// each player, `acknowledged` holds the last round that the server confirmed.
    pub async fn compare_with_store(
        &self,
        server: &GameServer,
        acknowledged: &[u32],
    ) -> Result<Mismatches> {
        let topics =
            Vec::from_iter(self.players.iter().map(|player| format!("player/{}", player.id())));
        let stored: Vec<Vec<Cell>> = stream::iter(&topics)
            .map(|topic| server.read(topic))
            .buffered(CONCURRENCY)
            .try_collect()
            .await?;

        let mut mismatches = Mismatches::default();
        for (index, cells) in stored.iter().enumerate() {
            let round =
                cells.iter().find(|cell| cell.key == KEY).and_then(|cell| cell.value.parse().ok());
            mismatches.lost_writes += usize::from(round.unwrap_or(0) < acknowledged[index]);
            mismatches.wrongly_online +=
                usize::from(cells.iter().filter(|cell| cell.r#type == ONLINE).count() != 1);

            let friends = self.stats.lock().friends[index].clone();
            let live = self.streams[index].lock();
            let differs = |player: &usize| !live.cells(&topics[*player]).eq(&stored[*player]);
            mismatches.stale_copies +=
                friends.iter().chain([&index]).filter(|player| differs(player)).count();
            mismatches.stale_copies +=
                usize::from(!live.is_ready() || live.friends().count() != friends.len());
        }
        Ok(mismatches)
    }
}

/// Records every change that one client receives, until its stream ends.
async fn record_changes(index: usize, live: Arc<Mutex<Live>>, stats: Arc<Mutex<DeliveryStats>>) {
    let mut connected = false;
    // The stream is locked only while it is polled, so that `compare_with_store` can read the
    // client's copy between polls.
    while let Ok(change) = poll_fn(|cx| live.lock().poll_next(cx)).await {
        let now = Instant::now();
        let mut stats = stats.lock();
        match change {
            Change::Presence { player_id, value, .. } => {
                let round = value.and_then(|value| value.parse().ok()).unwrap_or(0);
                stats.record_update(index, &player_id, Some(round), now);
            }
            Change::Online { player_id, .. } => stats.record_update(index, &player_id, None, now),
            Change::Ready => connected = true,
            Change::Disconnected(_) => {
                stats.reconnects += u64::from(std::mem::take(&mut connected))
            }
            _ => {}
        }
    }
}

/// Waits until `remaining` returns zero. It gives up if the value does not change for `patience`.
pub async fn wait_for(patience: Duration, mut remaining: impl FnMut() -> u64) {
    let mut last = remaining();
    let mut changed_at = Instant::now();
    while last > 0 && changed_at.elapsed() < patience {
        sleep(Duration::from_millis(50)).await;
        let now = remaining();
        if std::mem::replace(&mut last, now) != now {
            changed_at = Instant::now();
        }
    }
}
