//! A player is online while any connection of theirs has an `online` key. Each key has a will, so
//! a crash leaves no ghosts and an idle player costs no writes.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use futures::{StreamExt, stream};
use guildhall_model::{
    Cell, Error, Result, Timestamp, Topic,
    limits::CONNECTIONS_PER_PLAYER_MAX,
    names::{ONLINE, SEEN},
};
use guildhall_realtime::NodeId;
use guildhall_store::Will;
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{Api, CONCURRENCY, auth::Player, cleanup::Cleanup, stamps, teams};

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
    is_invisible: bool,
    /// The will of its `online` key, and the id that the node had when it made it.
    key: Option<(Will, NodeId)>,
    /// The stamp of the last key that was begun for it.
    newest_stamp: Timestamp,
}

/// An `online` key, as its will names it. Part of the data format.
#[derive(Serialize, Deserialize)]
pub struct Key {
    player: String,
    game: String,
    key: String,
    timestamp: Timestamp,
    is_invisible: bool,
}

impl Key {
    fn topic(&self) -> Topic {
        if self.is_invisible { Topic::home(&self.player) } else { Topic::player(&self.player) }
    }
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

    /// Moves the key between the player's topic and their home topic, which only they follow.
    pub async fn set_invisible(&self, is_invisible: bool) -> Result<()> {
        let replace = |open: &mut Open| std::mem::replace(&mut open.is_invisible, is_invisible);
        let was = self.api.connections.0.lock().open.get_mut(&self.number).map(replace);
        if was == Some(is_invisible) {
            Ok(())
        } else {
            Box::pin(write_key(&self.api, self.number)).await
        }
    }

    fn register(api: &Arc<Api>, Player { id, game, is_invisible, .. }: &Player) -> Result<Self> {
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
        registry.open.insert(
            number,
            Open {
                player,
                game: game.as_str().into(),
                place,
                is_invisible: *is_invisible,
                key: None,
                newest_stamp: 0,
            },
        );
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
    let key = {
        let mut registry = api.connections.0.lock();
        // Above the stamp of the place's last use, whose marker must lose.
        registry.last_stamp = api.env.now().max(registry.last_stamp + 1);
        let timestamp = registry.last_stamp;
        let Some(open) = registry.open.get_mut(&number) else { return Ok(()) };
        open.newest_stamp = timestamp;
        Key {
            player: open.player.to_string(),
            game: open.game.to_string(),
            key: format!("{}-{}", &node[..NODE_CHARS], open.place),
            timestamp,
            is_invisible: open.is_invisible,
        }
    };
    let (topic, cell) = (key.topic(), Cell::new(ONLINE, &key.key, &key.game, key.timestamp));
    let timestamp = key.timestamp;
    let will = Cleanup::Online(key).store(api).await?;
    api.post(topic, vec![cell]).await?;
    // If the player has turned invisible meanwhile, the newer key stands and this one is deleted.
    if let Some(open) = api.connections.0.lock().open.get_mut(&number)
        && open.newest_stamp == timestamp
    {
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
pub async fn end_online(api: &Api, key: &Key) -> Result<()> {
    let (topic, mut cells) = (key.topic(), vec![Cell::marker(ONLINE, &key.key, key.timestamp)]);
    let stored = api.store.get(&topic, &[(ONLINE, &key.key), (SEEN, &key.game)]).await?;
    if stored[0].as_ref().is_some_and(|cell| !cell.deleted && cell.timestamp == key.timestamp) {
        let timestamp = stamps::for_write(0, stored[1].as_ref(), api.env.now());
        let left_at = stamps::time_of(timestamp, api.env.now());
        Box::pin(teams::note_disconnection(api, &key.player, &key.game, left_at)).await?;
        cells.push(Cell::new(SEEN, &key.game, left_at.to_string(), timestamp));
    }
    api.post(topic, cells).await
}

/// `None` while the player is connected to the game, visibly or not, and zero if they never were.
pub async fn away_since(api: &Api, player: &str, game: &str) -> Result<Option<Timestamp>> {
    let mut since = 0;
    for topic in [Topic::player(player), Topic::home(player)] {
        if super::keys::read(api, &topic, ONLINE).await?.iter().any(|cell| cell.value == game) {
            return Ok(None);
        }
        let seen = api.cell(&topic, SEEN, game).await?;
        since = since.max(seen.and_then(|seen| seen.value.parse().ok()).unwrap_or(0));
    }
    Ok(Some(since))
}
