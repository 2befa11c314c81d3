//! The connected players, and comparing what they hold with what the store holds.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, future::poll_fn, stream};
use guildhall_client::{Cell, Change, Env, GameServer, Live, Player, Transport};
use guildhall_model::names::ONLINE;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use super::{CONCURRENCY, KEY, tally::Tally};

pub struct Crowd {
    pub players: Vec<Player>,
    pub tally: Arc<Mutex<Tally>>,
    lives: Vec<Arc<Mutex<Live>>>,
}

/// How the store and the clients differ from what the run should have left.
#[derive(Default, PartialEq)]
pub struct Audit {
    pub lost_writes: usize,
    pub wrongly_online: usize,
    pub stale_copies: usize,
}

impl Crowd {
    pub fn connect(players: Vec<Player>, friends: Vec<Vec<usize>>, transport: Transport) -> Self {
        let ids = players.iter().map(|player| player.id().to_owned());
        let tally = Arc::new(Mutex::new(Tally::new(ids, friends)));
        let listen = |(index, player): (usize, &Player)| {
            let live = Arc::new(Mutex::new(player.connect(transport)));
            Env::system().spawn(listen(index, live.clone(), tally.clone()));
            live
        };
        Self { lives: players.iter().enumerate().map(listen).collect(), players, tally }
    }

    pub fn ready(&self) -> usize {
        self.lives.iter().filter(|live| live.lock().is_ready()).count()
    }

    /// `acknowledged` is the last round of each player that the server confirmed.
    pub async fn audit(&self, server: &GameServer, acknowledged: &[u32]) -> Result<Audit> {
        let topics =
            Vec::from_iter(self.players.iter().map(|player| format!("player/{}", player.id())));
        let stored: Vec<Vec<Cell>> = stream::iter(&topics)
            .map(|topic| server.read(topic))
            .buffered(CONCURRENCY)
            .try_collect()
            .await?;

        let mut audit = Audit::default();
        for (index, cells) in stored.iter().enumerate() {
            let round =
                cells.iter().find(|cell| cell.key == KEY).and_then(|cell| cell.value.parse().ok());
            audit.lost_writes += usize::from(round.unwrap_or(0) < acknowledged[index]);
            audit.wrongly_online +=
                usize::from(cells.iter().filter(|cell| cell.r#type == ONLINE).count() != 1);

            let friends = self.tally.lock().friends(index).to_vec();
            let live = self.lives[index].lock();
            let differs = |player: &usize| !live.cells(&topics[*player]).eq(&stored[*player]);
            audit.stale_copies +=
                friends.iter().chain([&index]).filter(|player| differs(player)).count();
            audit.stale_copies +=
                usize::from(!live.is_ready() || live.friends().count() != friends.len());
        }
        Ok(audit)
    }
}

async fn listen(index: usize, live: Arc<Mutex<Live>>, tally: Arc<Mutex<Tally>>) {
    let mut connected = false;
    // Locked only while it is polled, so that the audit can look at the copy in between.
    while let Ok(change) = poll_fn(|cx| live.lock().poll_next(cx)).await {
        let (now, mut tally) = (Instant::now(), tally.lock());
        match change {
            Change::Presence { player_id, value, .. } => {
                let round = value.and_then(|value| value.parse().ok()).unwrap_or(0);
                tally.heard(index, &player_id, Some(round), now);
            }
            Change::Online { player_id, .. } => tally.heard(index, &player_id, None, now),
            Change::Ready => connected = true,
            Change::Disconnected(_) => {
                tally.reconnects += u64::from(std::mem::take(&mut connected))
            }
            _ => {}
        }
    }
}

/// Waits for `remaining` to reach zero, for as long as it keeps changing within `patience`.
pub async fn wait_for(patience: Duration, mut remaining: impl FnMut() -> u64) {
    let (mut last, mut changed_at) = (remaining(), Instant::now());
    while last > 0 && changed_at.elapsed() < patience {
        sleep(Duration::from_millis(50)).await;
        let now = remaining();
        if std::mem::replace(&mut last, now) != now {
            changed_at = Instant::now();
        }
    }
}
