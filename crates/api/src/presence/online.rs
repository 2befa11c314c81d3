//! A player is online while any connection of theirs has an `online` key. Each key has a will, so
//! a crash leaves no ghosts and an idle player costs no writes.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures::{StreamExt, stream};
use guildhall_model::{
    Cell, Error, Result, Timestamp, Topic, limits::CONNECTIONS_PER_PLAYER_MAX, names::ONLINE,
};
use guildhall_realtime::NodeId;
use guildhall_store::Will;
use indexmap::IndexMap;
use parking_lot::Mutex;

use crate::{Api, CONCURRENCY, auth::Player, cleanup::Cleanup};

/// A key outlives its connection by this much, so that a quick reconnect does not blink offline.
pub const LINGER: Duration = Duration::from_secs(3);
const RESTORING_INTERVAL: Duration = Duration::from_secs(1);

/// This node's connections.
#[derive(Default)]
pub struct Connections(Mutex<Registry>);

#[derive(Default)]
struct Registry {
    opened: u64,
    open: IndexMap<u64, Open>,
    per_player: HashMap<Arc<str>, usize>,
}

struct Open {
    player: Arc<str>,
    game: Arc<str>,
    /// The will of its `online` key, and the id that the node had when it made it.
    key: Option<(Will, NodeId)>,
}

impl Connections {
    pub fn count(&self) -> usize {
        self.0.lock().open.len()
    }
}

/// Keeps a player online for as long as it is held.
pub struct Online {
    api: Arc<Api>,
    number: u64,
}

impl Online {
    pub async fn begin(api: &Arc<Api>, player: &Player) -> Result<Self> {
        let online = Self::register(api, player)?;
        write_key(api, online.number).await.map(|()| online)
    }

    fn register(api: &Arc<Api>, player: &Player) -> Result<Self> {
        let open = Open {
            player: player.id.as_str().into(),
            game: player.game.as_str().into(),
            key: None,
        };
        let mut registry = api.connections.0.lock();
        let count = registry.per_player.entry(open.player.clone()).or_default();
        if *count == CONNECTIONS_PER_PLAYER_MAX {
            return Err(Error::resource_exhausted(format!(
                "a player is limited to {CONNECTIONS_PER_PLAYER_MAX} connections at once"
            )));
        }
        *count += 1;
        registry.opened += 1;
        let number = registry.opened;
        registry.open.insert(number, open);
        Ok(Self { api: api.clone(), number })
    }
}

impl Drop for Online {
    fn drop(&mut self) {
        let mut registry = self.api.connections.0.lock();
        let Some(Open { player, key, .. }) = registry.open.swap_remove(&self.number) else {
            return;
        };
        match registry.per_player.get_mut(&player) {
            Some(count) if *count > 1 => *count -= 1,
            _ => drop(registry.per_player.remove(&player)),
        }
        drop(registry);
        self.api.env.spawn(async move {
            tokio::time::sleep(LINGER).await;
            drop(key);
        });
    }
}

/// Gives a connection a new key. Dropping the will of the old one deletes that.
async fn write_key(api: &Api, number: u64) -> Result<()> {
    let whose = |open: &Open| (open.player.clone(), open.game.clone());
    let Some((player, game)) = api.connections.0.lock().open.get(&number).map(whose) else {
        return Ok(());
    };
    let (node, key, timestamp) = (api.node.id(), api.env.random_id(), api.env.now());
    let cell = Cell::new(ONLINE, &key, &*game, timestamp);
    let will = Cleanup::Online { player: player.to_string(), key, timestamp }.store(api).await?;
    api.post(Topic::player(&player), vec![cell]).await?;
    if let Some(open) = api.connections.0.lock().open.get_mut(&number) {
        open.key = Some((will, node));
    }
    Ok(())
}

/// A node that was wrongly declared dead has had its players' keys deleted, and writes new ones.
pub async fn restore_online(api: Arc<Api>) {
    let first_id = api.node.id();
    loop {
        tokio::time::sleep(RESTORING_INTERVAL).await;
        let node = api.node.id();
        if node == first_id {
            continue;
        }
        let is_outdated =
            |open: &Open| open.key.as_ref().is_some_and(|(_, made_as)| *made_as != node);
        let outdated = Vec::from_iter(
            api.connections
                .0
                .lock()
                .open
                .iter()
                .filter(|(_, open)| is_outdated(open))
                .map(|(number, _)| *number),
        );
        // Those that fail are still outdated next time.
        stream::iter(outdated)
            .map(|number| write_key(&api, number))
            .buffer_unordered(CONCURRENCY)
            .count()
            .await;
    }
}

/// The will. At the key's own timestamp the marker wins, even if the key is stored after it.
pub async fn end_online(api: &Api, player: &str, key: &str, timestamp: Timestamp) -> Result<()> {
    api.post(Topic::player(player), vec![Cell::marker(ONLINE, key, timestamp)]).await
}
