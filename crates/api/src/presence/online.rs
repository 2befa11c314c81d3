//! A player is online while any connection of theirs has an `online` key. Each key has a will, so
//! a crash leaves no ghosts and an idle player costs no writes.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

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
/// Enough to tell apart the few nodes that one player connects through.
const NODE_CHARS: usize = 10;
const RESTORING_INTERVAL: Duration = Duration::from_secs(1);

/// This node's connections.
#[derive(Default)]
pub struct Connections(Mutex<Registry>);

#[derive(Default)]
struct Registry {
    opened: u64,
    open: IndexMap<u64, Open>,
    per_player: HashMap<Arc<str>, Places>,
    last_stamp: Timestamp,
}

/// A key is the node's id and a place. Places are reused, since every deleted key leaves a
/// tombstone that the database must step over in each later read of the topic.
#[derive(Default)]
struct Places {
    connections: usize,
    /// Also by keys that linger.
    taken: BTreeSet<usize>,
}

struct Open {
    player: Arc<str>,
    game: Arc<str>,
    place: usize,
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

    fn register(api: &Arc<Api>, Player { id, game, .. }: &Player) -> Result<Self> {
        let (player, mut registry) = (Arc::<str>::from(id.as_str()), api.connections.0.lock());
        let places = registry.per_player.entry(player.clone()).or_default();
        if places.connections == CONNECTIONS_PER_PLAYER_MAX {
            return Err(Error::resource_exhausted(format!(
                "a player is limited to {CONNECTIONS_PER_PLAYER_MAX} connections at once"
            )));
        }
        let place =
            places.taken.iter().zip(0..).take_while(|(taken, place)| *taken == place).count();
        places.taken.insert(place);
        places.connections += 1;
        registry.opened += 1;
        let number = registry.opened;
        registry.open.insert(number, Open { player, game: game.as_str().into(), place, key: None });
        Ok(Self { api: api.clone(), number })
    }
}

impl Drop for Online {
    fn drop(&mut self) {
        let mut registry = self.api.connections.0.lock();
        let Some(Open { player, place, key, .. }) = registry.open.swap_remove(&self.number) else {
            return;
        };
        registry.per_player.entry(player.clone()).or_default().connections -= 1;
        drop(registry);
        let api = self.api.clone();
        self.api.env.spawn(async move {
            tokio::time::sleep(LINGER).await;
            drop(key);
            let mut registry = api.connections.0.lock();
            let places = registry.per_player.entry(player.clone()).or_default();
            places.taken.remove(&place);
            if places.taken.is_empty() {
                registry.per_player.remove(&player);
            }
        });
    }
}

/// Gives a connection a new key. Dropping the will of the old one deletes that.
async fn write_key(api: &Api, number: u64) -> Result<()> {
    let node = api.node.id();
    let (player, game, key, timestamp) = {
        let mut registry = api.connections.0.lock();
        // Above the stamp of the place's last use, whose marker must lose.
        registry.last_stamp = api.env.now().max(registry.last_stamp + 1);
        let Some(Open { player, game, place, .. }) = registry.open.get(&number) else {
            return Ok(());
        };
        (
            player.clone(),
            game.clone(),
            format!("{}-{place}", &node[..NODE_CHARS]),
            registry.last_stamp,
        )
    };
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
