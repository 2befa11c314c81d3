//! A player is online while any connection of theirs has an `online` key. Each key has a will, so
//! a crash leaves no ghosts and an idle player costs no writes.

use std::{collections::HashMap, sync::Arc, time::Duration};

use guildhall_model::{
    Cell, Error, Result, Timestamp, Topic, limits::CONNECTIONS_PER_PLAYER_MAX, names::ONLINE,
};
use guildhall_store::Will;
use parking_lot::Mutex;

use crate::{Api, auth::Player, cleanup::Cleanup};

/// A key outlives its connection by this much, so that a quick reconnect does not blink offline.
const LINGER: Duration = Duration::from_secs(3);

/// How many connections each player has to this node.
#[derive(Default)]
pub struct Connections(Mutex<HashMap<String, usize>>);

/// Keeps a player online for as long as it is held.
pub struct Online {
    api: Arc<Api>,
    player: String,
    will: Option<Will>,
}

impl Online {
    pub async fn begin(api: &Arc<Api>, player: &Player) -> Result<Self> {
        let mut online = Self::count(api, &player.id)?;
        let (key, timestamp) = (api.env.random_id(), api.env.now());
        let cell = Cell::new(ONLINE, &key, &player.game, timestamp);
        let will = Cleanup::Online { player: player.id.clone(), key, timestamp }.store(api).await?;
        api.post(Topic::player(&player.id), vec![cell]).await?;
        online.will = Some(will);
        Ok(online)
    }

    fn count(api: &Arc<Api>, player: &str) -> Result<Self> {
        let mut connections = api.connections.0.lock();
        let count = connections.entry(player.into()).or_default();
        if *count == CONNECTIONS_PER_PLAYER_MAX {
            return Err(Error::resource_exhausted(format!(
                "a player is limited to {CONNECTIONS_PER_PLAYER_MAX} connections at once"
            )));
        }
        *count += 1;
        Ok(Self { api: api.clone(), player: player.into(), will: None })
    }
}

impl Drop for Online {
    fn drop(&mut self) {
        let mut connections = self.api.connections.0.lock();
        match connections.get_mut(&self.player) {
            Some(count) if *count > 1 => *count -= 1,
            _ => drop(connections.remove(&self.player)),
        }
        drop(connections);
        let will = self.will.take();
        self.api.env.spawn(async move {
            tokio::time::sleep(LINGER).await;
            drop(will);
        });
    }
}

/// The will. At the key's own timestamp the marker wins, even if the key is stored after it.
pub async fn end_online(api: &Api, player: &str, key: &str, timestamp: Timestamp) -> Result<()> {
    api.post(Topic::player(player), vec![Cell::marker(ONLINE, key, timestamp)]).await
}
