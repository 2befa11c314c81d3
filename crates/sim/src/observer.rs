//! A connected client that checks every change as it arrives.

use std::{collections::BTreeMap, future::poll_fn, sync::Arc, time::Duration};

use guildhall_client::{Cell, Change, Live, Player, Reason, Transport};
use guildhall_model::{Timestamp, Topic, micros};
use parking_lot::Mutex;
use tokio::{task::AbortHandle, time::Instant};

use crate::{cluster::SKEW_MAX, promises, store::version, world::World};

/// Without faults, a cell reaches a client in much less than this time.
const DELIVERY_MAX: Duration = Duration::from_secs(5);

/// A player's connection, with the task that checks it. Dropping this value closes the connection.
pub struct Observer {
    /// The name under which the history records this client. It is usually the player's id.
    pub player: String,
    pub live: Arc<Mutex<Live>>,
    watching: AbortHandle,
}

impl Observer {
    /// Connects a player. The run fails if the stream ends for any reason other than `may_end`.
    pub fn connect(
        world: &Arc<World>,
        player: &Player,
        name: &str,
        may_end: Option<Reason>,
    ) -> Self {
        let transport = if world.chance(0.5) { Transport::WebSocket } else { Transport::Grpc };
        let live = Arc::new(Mutex::new(player.connect(transport)));
        let watcher = Watcher {
            world: world.clone(),
            player: name.into(),
            newest: BTreeMap::new(),
            checked_at: world.now(),
        };
        let watching = world.runtime.spawn(watcher.watch(live.clone(), may_end)).abort_handle();
        Self { player: name.into(), live, watching }
    }

    /// Returns the reason why the stream has ended permanently. `None` means that it has not ended,
    /// or that its error gives no reason.
    pub fn ending(&self) -> Option<Reason> {
        Reason::of(&self.live.lock().try_next().err()?)
    }
}

impl Drop for Observer {
    fn drop(&mut self) {
        self.watching.abort();
    }
}

/// Maps a type and key to the newest version of that cell that the client has seen, and to whether
/// the client still holds it.
type Seen = BTreeMap<(String, String), (Cell, bool)>;

struct Watcher {
    world: Arc<World>,
    player: String,
    newest: BTreeMap<Topic, Seen>,
    /// The time of the last check. A cell that causes no visible change triggers no check, so it
    /// may have arrived at any time since then.
    checked_at: Timestamp,
}

impl Watcher {
    async fn watch(mut self, live: Arc<Mutex<Live>>, may_end: Option<Reason>) {
        let world = self.world.clone();
        let player = self.player.clone();
        loop {
            match poll_fn(|cx| live.lock().poll_next(cx)).await {
                // This change is traced without its debug form. That form includes the real date
                // from an HTTP header, which would differ between runs.
                Ok(Change::Disconnected(error)) => {
                    world.note(format_args!("{player} is disconnected: {error}"));
                    if world.history.lock().is_only_a_router_down() {
                        world.fail(format!("the loss of a router disconnected {player}"));
                    }
                }
                Ok(change) => {
                    world.note(format_args!("{player} sees {change:?}"));
                    if let Change::Dropped { topic } = change {
                        let seen = self.newest.entry(Topic::trusted(topic)).or_default();
                        seen.values_mut().for_each(|(_, is_held)| *is_held = false);
                    }
                }
                Err(error) if may_end.is_some() && Reason::of(&error) == may_end => return,
                Err(error) => return world.fail(format!("{player} was signed out: {error}")),
            }
            let live = live.lock();
            for name in live.topics() {
                self.check(&Topic::trusted(name), live.versions(name).expect("it is listed"));
            }
            self.checked_at = world.now();
        }
    }

    fn check(&mut self, topic: &Topic, held: &guildhall_model::CellMap) {
        let world = &self.world;
        let player = &self.player;
        let newest = self.newest.entry(topic.clone()).or_default();
        let mut seen = newest.iter_mut().peekable();
        let mut changed = Vec::new();
        for cell in held.iter().map(Some).chain([None]) {
            // `held` and `seen` are both sorted by address. A seen cell that the loop skips is
            // therefore one that the client no longer holds.
            let is_before = |((r#type, key), _): &(&(String, String), _)| {
                cell.is_none_or(|cell| (r#type.as_str(), key.as_str()) < cell.address())
            };
            while let Some((_, (gone, is_held))) = seen.next_if(is_before) {
                if std::mem::take(is_held) && !may_vanish(world, topic, gone) {
                    world.fail(format!("promise 3: {gone:?} of {topic} vanished for {player}"));
                }
            }
            let Some(cell) = cell else { break };
            match seen.next_if(|(_, (seen, _))| seen.address() == cell.address()) {
                Some((_, (seen, is_held))) if seen == cell => *is_held = true,
                // The server sends an expired value without its text, so this is the same version.
                Some((_, (seen, _)))
                    if seen.timestamp == cell.timestamp && cell.expires_at == 1 => {}
                Some((_, (seen, _))) if seen.beats(cell) => {
                    world.fail(format!("promise 3: {topic} went from {seen:?} to {cell:?}"));
                }
                _ => changed.push(cell),
            }
        }
        for cell in changed {
            check_new(world, player, topic, cell, self.checked_at);
            newest.insert((cell.r#type.clone(), cell.key.clone()), (cell.clone(), true));
        }
    }
}

/// Checks whether a cell may disappear from a client's copy. A sync leaves out the cells that have
/// expired or that the store has purged. The SDK also drops old cells by itself.
fn may_vanish(world: &World, topic: &Topic, cell: &Cell) -> bool {
    if promises::may_be_forgotten(cell, world.now()) {
        return true;
    }
    let stored = world.database.lock().cell(topic, &cell.r#type, &cell.key).cloned();
    let may_be_early = !world.history.lock().are_clocks_right_since(Instant::now());
    let is_dead = |cell: &Cell| {
        promises::may_have_expired(cell, world.now()) || may_be_early && cell.expiry().is_some()
    };
    // The stored cell may have changed after the sync read it.
    if world.database.lock().expiring_successor(topic, cell).is_some_and(is_dead) {
        return true;
    }
    stored.is_none_or(|stored| {
        is_dead(&stored) || stored != *cell && (cell.deleted || cell.expiry().is_some())
    })
}

fn check_new(world: &World, player: &str, topic: &Topic, cell: &Cell, came_after: Timestamp) {
    let stored =
        world.database.lock().first_writes.get(&version(topic, cell)).map(|(time, _)| *time);
    match stored {
        Some(time) => promises::check_access(world, player, topic, time),
        None => {
            world.fail(format!("promise 1: {cell:?} of {topic} was shown before it was stored"))
        }
    }
    let has_expired = !cell.is_live(came_after - micros(SKEW_MAX + DELIVERY_MAX));
    if has_expired
        && !cell.value.is_empty()
        && world.history.lock().is_fault_free_since(Instant::now())
    {
        world.fail(format!("{player} was sent {cell:?} of {topic}, which had expired"));
    }
}
