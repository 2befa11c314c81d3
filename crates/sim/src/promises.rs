//! Checks the promises. A failure names its promise by the number that it has in `ARCHITECTURE.md`.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use guildhall_model::{
    Cell, Timestamp, Topic,
    limits::VALUE_BYTES_MAX,
    link,
    link::Access,
    micros,
    names::{HIDDEN_PREFIX, LINK, ONLINE, READ, RELATION, Relation, SEEN, TYPING},
};
use guildhall_realtime::LEASE_PERIOD;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use crate::{
    cluster::{Cluster, FRIENDS_MAX, SKEW_MAX},
    history::History,
    observer::Observer,
    store::{Database, version},
    workload::GAME,
    world::World,
};

fn number(cell: Option<&Cell>) -> u32 {
    cell.and_then(|cell| cell.value.parse().ok()).unwrap_or(0)
}

/// Checks whether a node with normal clock skew may consider the cell expired.
pub fn may_have_expired(cell: &Cell, now: Timestamp) -> bool {
    cell.expiry().is_some_and(|expiry| expiry <= now + micros(SKEW_MAX))
}

/// Checks whether a marker or an expired cell is so old that the store and the clients may drop it.
pub fn may_be_forgotten(cell: &Cell, now: Timestamp) -> bool {
    cell.purge_time(0).is_some_and(|time| time <= now + micros(SKEW_MAX))
}

/// Checks that an acknowledged write of a number is stored, and records it in the history. Its call
/// began at `started`.
pub fn check_acknowledged(
    world: &World,
    topic: &Topic,
    (r#type, key): (&str, &str),
    written: u32,
    started: Instant,
) {
    if !world.history.lock().are_clocks_right_since(started) {
        return;
    }
    if number(world.database.lock().cell(topic, r#type, key)) < written {
        world.fail(format!(
            "promise 1: {topic} {key}={written} was acknowledged, and is not stored"
        ));
    }
    world.history.lock().acknowledged.insert((topic.clone(), r#type.into(), key.into()), written);
}

/// Checks that `viewer` was allowed to see a version of a cell that was stored at `stored_at`.
pub fn check_access(world: &World, viewer: &str, topic: &Topic, stored_at: Instant) {
    let history = world.history.lock();
    for (_, revoked_at) in
        history.revocations.iter().filter(|((_, who, what), _)| who == viewer && what == topic)
    {
        let allowed = if history.is_fault_free_since(*revoked_at) {
            Duration::from_secs(1)
        } else {
            2 * LEASE_PERIOD
        };
        let late = stored_at.duration_since(*revoked_at);
        if late > allowed {
            world.fail(format!(
                "promise 4: {viewer} saw a write to {topic} made {late:?} after losing access"
            ));
        }
    }
}

/// Spawns a check that runs two lease periods after `machine` was killed. By then, none of that
/// machine's connections may still show as online.
pub fn expect_players_go_offline(world: &Arc<World>, machine: &Arc<str>, fault: usize) {
    let database = world.database.lock();
    let killed_at = Instant::now();
    let mut wills = Vec::new();
    for (topic, cells) in database.topics.iter().filter(|(topic, _)| topic.kind().is_none()) {
        let made_here =
            cells.iter().filter(|cell| database.first_writes[&version(topic, cell)].1 == *machine);
        wills.extend(made_here.filter_map(|cell| serde_json::from_str::<Value>(&cell.value).ok()));
    }
    let check = {
        let world = world.clone();
        let machine = machine.clone();
        async move {
            sleep(2 * LEASE_PERIOD).await;
            for online in wills.iter().filter_map(|will| will.get("online")) {
                let [player, key] =
                    ["player", "key"].map(|field| online[field].as_str().unwrap_or_default());
                let is_invisible = online["is_invisible"] == true;
                let topic = if is_invisible { Topic::home(player) } else { Topic::player(player) };
                let is_still_online = world
                    .database
                    .lock()
                    .cell(&topic, ONLINE, key)
                    .is_some_and(|cell| !cell.deleted);
                if is_still_online
                    && world.history.lock().is_fault_free_except(Some(fault), killed_at)
                {
                    world.fail(format!(
                        "promise 6: {player} is online two lease periods after {machine} died"
                    ));
                }
            }
        }
    };
    world.runtime.spawn(check);
}

/// Checks what must be true after the faults have stopped and the cluster has had time to recover.
pub fn check_at_rest(cluster: &Cluster, observers: &[Observer]) -> Result<(), String> {
    let nodes = cluster.nodes();
    if let Some(node) = nodes.iter().find(|node| !node.is_ready()) {
        return Err(format!("{} has not recovered", node.process.name));
    }
    let world = &cluster.world;
    world.database.lock().purge(world.now());
    let database = world.database.lock();
    let history = world.history.lock();
    for observer in observers {
        check_converged(&database, &history, observer, world.now())?;
        check_friends(&database, &history, &observer.player)?;
        let connections = observers.iter().filter(|other| other.player == observer.player).count();
        check_online(&database, &observer.player, connections)?;
    }
    let map = record(&database, "cluster/");
    let members = map["members"].as_object().map_or(0, |members| members.len());
    if members != nodes.len() || map["dead"] != serde_json::json!([]) || !map["change"].is_null() {
        return Err(format!("promise 7: the map has not settled: {map}"));
    }
    check_bounded(&database, &map)
}

/// Checks that a player has one `online` key for each connection. The keys of an invisible player
/// must be in the home topic, where others cannot see them.
fn check_online(database: &Database, player: &str, connections: usize) -> Result<(), String> {
    let account = record(database, &format!("account/{player}"));
    let is_invisible = account["settings"]["invisible"]["value"] == "true";
    let home = Topic::home(player);
    let shown = Topic::player(player);
    let expected = if is_invisible { [connections, 0] } else { [0, connections] };
    let keys = [&home, &shown].map(|topic| {
        database.cells(topic).filter(|cell| cell.r#type == ONLINE && !cell.deleted).count()
    });
    if keys != expected {
        return Err(format!(
            "promise 6: {player} has {keys:?} hidden and shown online keys, not {expected:?}"
        ));
    }
    Ok(())
}

/// Checks that the jobs are done. Every expected webhook must have arrived. Every task of an
/// unknown kind must be set aside, or be a will of a live node.
pub fn check_jobs(world: &World) -> Result<(), String> {
    let database = world.database.lock();
    let history = world.history.lock();
    let outside = world.outside.lock();
    let is_missing = |(r#type, player): &&(&str, String)| !outside.has_event(r#type, player);
    if let Some(expected) =
        history.webhooks_expected.iter().find(is_missing).filter(|_| history.are_jobs_on_time())
    {
        return Err(format!("promise 1: the webhook {expected:?} never came"));
    }
    let map = record(&database, "cluster/");
    for text in &history.unknown_tasks {
        let holds = |topic: &&Topic| database.cells(topic).any(|cell| cell.value == *text);
        let places = Vec::from_iter(database.topics.keys().filter(holds));
        let is_right = |topic: &&Topic| {
            topic.as_str() == "set-aside"
                || will_owner(topic).is_some_and(|node| map["members"].get(node).is_some())
        };
        if places.is_empty() || !places.iter().all(is_right) {
            return Err(format!("promise 7: the unknown task {text} is in {places:?}"));
        }
    }
    Ok(())
}

/// Returns the node whose wills this topic holds. `None` means that it is not a topic of wills.
fn will_owner(topic: &Topic) -> Option<&str> {
    topic.as_str().strip_prefix("will/")?.split('/').next()
}

/// Checks that no stored value is over the size limit. It also checks that a live node keeps only
/// the wills for its connections, apart from those of an unknown kind.
fn check_bounded(database: &Database, map: &Value) -> Result<(), String> {
    for (topic, cells) in &database.topics {
        let has_wills = will_owner(topic).is_some_and(|node| map["members"].get(node).is_some());
        for cell in cells.iter() {
            let may_stay =
                [r#"{"online""#, r#"{"unknown""#].iter().any(|kind| cell.value.starts_with(kind));
            let is_left_over = has_wills && !cell.value.is_empty() && !may_stay;
            if is_left_over || topic.kind().is_some() && cell.value.len() > VALUE_BYTES_MAX {
                return Err(format!("promise 7: {topic} keeps {cell:?}"));
            }
        }
    }
    Ok(())
}

/// Returns the links in a home topic, and the shared links that those lead to.
fn links_of<'a>(database: &'a Database, home: &Topic) -> Vec<&'a Cell> {
    let links_in = |topic: &str| {
        let cells = database.topics.get(topic).into_iter().flat_map(|cells| cells.of_type(LINK));
        Vec::from_iter(cells.filter(|cell| !cell.deleted))
    };
    let own = links_in(home.as_str());
    let rooms = own.iter().filter(|cell| link::access(cell, GAME) == Some(Access::AllAndLinks));
    let mut shared = Vec::from_iter(
        rooms.filter_map(|it| link::target(it)).flat_map(|(room, _)| links_in(room)),
    );
    shared.retain(|link| own.iter().all(|replacing| replacing.key != link.key));
    [own, shared].concat()
}

fn check_converged(
    database: &Database,
    history: &History,
    Observer { player, live, .. }: &Observer,
    now: Timestamp,
) -> Result<(), String> {
    let live = live.lock();
    let roots = Topic::roots(player, GAME);
    // A client may follow an expired link until its next sync, even after the store has purged the
    // link.
    let all_links = links_of(database, &roots[0]);
    let links = all_links.iter().copied().filter(|cell| !may_have_expired(cell, now));
    let links = links.filter_map(link::target).map(|(topic, _)| topic);
    let expected = BTreeSet::from_iter(links.chain(roots.iter().map(Topic::as_str)));
    let held_links = live.versions(roots[0].as_str()).into_iter().flat_map(|home| home.iter());
    let expired = held_links.filter(|cell| may_have_expired(cell, now)).filter_map(link::target);
    let expired = BTreeSet::from_iter(expired.map(|(topic, _)| topic));
    let followed =
        live.topics().filter(|topic| expected.contains(topic) || !expired.contains(topic));
    if !live.is_ready() || !followed.eq(expected.iter().copied()) {
        return Err(format!(
            "promise 2: {player} (ready: {}) follows {:?}, not {expected:?}",
            live.is_ready(),
            Vec::from_iter(live.topics())
        ));
    }
    for topic in expected.into_iter().map(Topic::trusted) {
        let grants = all_links.iter().filter(|cell| {
            !roots.contains(&topic)
                && link::target(cell).is_some_and(|(target, _)| target == topic.as_str())
        });
        let access = grants
            .filter_map(|cell| link::access(cell, GAME))
            .reduce(Access::union)
            .unwrap_or(Access::All);
        let versions = live.versions(topic.as_str());
        let is_phantom = |held: &&Cell| {
            let is_live = !held.deleted && !may_have_expired(held, now);
            // If the writer's clock was ahead, the cell expires on time in the store, but late on
            // the clients.
            let may_end_late = held.expiry().is_some() && !history.are_jobs_on_time();
            is_live && !may_end_late && database.cell(&topic, &held.r#type, &held.key).is_none()
        };
        if let Some(held) = versions.into_iter().flat_map(|cells| cells.iter()).find(is_phantom) {
            return Err(format!(
                "promise 2: {player} holds {held:?} of {topic}, and the store nothing"
            ));
        }
        for stored in database.cells(&topic).filter(|cell| access.allows(cell)) {
            let held = versions.and_then(|cells| cells.get(&stored.r#type, &stored.key));
            let is_withheld =
                |held: &Cell| held.timestamp == stored.timestamp || !held.is_live(now);
            if may_have_expired(stored, now) && held.is_none_or(is_withheld)
                || may_be_forgotten(stored, now) && held.is_none()
            {
                continue;
            }
            // A client may lack some stored cells. A numbered write or a message may have been
            // stored without a broadcast if its call failed. The same is true of a typing indicator
            // and a last-seen time, and of the marker for a read mark if the player has joined again.
            // Every other write is repeated until it is acknowledged.
            let address = (topic.clone(), stored.r#type.clone(), stored.key.clone());
            let is_numbered = stored.r#type != ONLINE && number(Some(stored)) > 0;
            let is_enough = is_numbered
                && number(held) >= history.acknowledged.get(&address).copied().unwrap_or(0);
            // A try that timed out may be stored after its retry. It then repeats a hidden value or a
            // marker with a later stamp, or a message with the time of another clock.
            let is_earlier_try = held.is_some_and(|held| {
                held.deleted && stored.deleted
                    || held.r#type.starts_with(HIDDEN_PREFIX) && held.value == stored.value
                    || topic.is_log() && !stored.deleted && held.timestamp == stored.timestamp
            });
            let is_unacknowledged = [SEEN, TYPING].contains(&stored.r#type.as_str())
                || is_earlier_try
                || stored.r#type == READ && stored.deleted && held.is_none()
                || history.failed_hidden_values.contains(&stored.value)
                || topic.is_log()
                    && !history
                        .messages
                        .get(&topic)
                        .is_some_and(|ids| ids.contains(&stored.r#type));
            if held != Some(stored) && !is_enough && !is_unacknowledged {
                return Err(format!(
                    "promise 2: {player} holds {held:?} of {topic}, and the store {stored:?}"
                ));
            }
        }
    }
    Ok(())
}

pub fn check_friends(database: &Database, history: &History, player: &str) -> Result<(), String> {
    let list = |player: &str, relation: Relation| {
        let home = Topic::home(player);
        let cells = database
            .cells(&home)
            .filter(|cell| cell.r#type == RELATION && cell.value == relation.as_str());
        Vec::from_iter(cells.map(|cell| cell.key.clone()))
    };
    let friends = list(player, Relation::Friend);
    let is_mutual =
        friends.iter().all(|friend| list(friend, Relation::Friend).iter().any(|id| id == player));
    if friends.len() > FRIENDS_MAX || !is_mutual {
        return Err(format!(
            "promise 5: the friends of {player} are too many or not mutual: {friends:?}"
        ));
    }
    for ((_, other), _) in
        history.blocks.iter().filter(|((by, _), is_certain)| by == player && **is_certain)
    {
        if !list(player, Relation::Blocked).contains(other) {
            return Err(format!("promise 5: the block of {other} by {player} is gone"));
        }
    }
    for relation in Relation::ALL {
        let seats = holders_of(database, &format!("seats/{player}/{}", relation.as_str()));
        if !seats.iter().eq(&list(player, *relation)) {
            return Err(format!(
                "promise 5: the {relation:?} seats of {player} are {seats:?}, for {:?}",
                list(player, *relation)
            ));
        }
    }
    Ok(())
}

/// Returns the holders that the record at `key` lists. It reads only the recent holders, because no
/// simulated list grows long enough to have an archive.
pub fn holders_of(database: &Database, key: &str) -> Vec<String> {
    let holders = record(database, key);
    holders["recent"].as_object().into_iter().flat_map(|recent| recent.keys()).cloned().collect()
}

pub fn record(database: &Database, key: &str) -> Value {
    database
        .records
        .get(key)
        .and_then(|row| serde_json::from_slice(&row.value).ok())
        .unwrap_or_default()
}
