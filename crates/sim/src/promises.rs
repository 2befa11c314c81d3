//! The promises, by their numbers in `ARCHITECTURE.md`.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use guildhall_model::{
    Cell, Timestamp, Topic,
    limits::VALUE_BYTES_MAX,
    link,
    link::Access,
    micros,
    names::{ONLINE, RELATION, Relation, SEEN, TYPING},
};
use guildhall_realtime::LEASE_PERIOD;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use crate::{
    cluster::{Cluster, FRIENDS_MAX, SKEW_MAX},
    ledger::Ledger,
    observer::Observer,
    store::{Database, version},
    workload::GAME,
    world::World,
};

fn number(cell: Option<&Cell>) -> u32 {
    cell.and_then(|cell| cell.value.parse().ok()).unwrap_or(0)
}

/// Whether a node whose clock is within the usual skew may think that the cell has expired.
pub fn may_have_expired(cell: &Cell, now: Timestamp) -> bool {
    cell.expiry().is_some_and(|expiry| expiry <= now + micros(SKEW_MAX))
}

/// Whether a marker or an expired cell is so old that nobody has to hold it any longer.
pub fn may_be_forgotten(cell: &Cell, now: Timestamp) -> bool {
    cell.purge_time(0).is_some_and(|time| time <= now + micros(SKEW_MAX))
}

/// Checks a numbered write whose call began at `started`, and has been acknowledged.
pub fn acknowledged(
    world: &World,
    topic: &Topic,
    (r#type, key): (&str, &str),
    written: u32,
    started: Instant,
) {
    if !world.ledger.lock().are_clocks_right_since(started) {
        return;
    }
    if number(world.database.lock().cell(topic, r#type, key)) < written {
        world.fail(format!(
            "promise 1: {topic} {key}={written} was acknowledged, and is not stored"
        ));
    }
    world.ledger.lock().acknowledged.insert((topic.clone(), r#type.into(), key.into()), written);
}

/// `viewer` has been shown a version of a cell that was stored at `stored_at`.
pub fn check_access(world: &World, viewer: &str, topic: &Topic, stored_at: Instant) {
    let ledger = world.ledger.lock();
    for (_, revoked_at) in
        ledger.revocations.iter().filter(|((_, who, what), _)| who == viewer && what == topic)
    {
        let allowed = if ledger.is_calm_since(*revoked_at) {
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

/// Checks, two lease periods on, the connections that a killed machine had.
pub fn expect_no_ghosts(world: &Arc<World>, machine: &Arc<str>, fault: usize) {
    let (database, killed_at) = (world.database.lock(), Instant::now());
    let mut wills = Vec::new();
    for (topic, cells) in database.topics.iter().filter(|(topic, _)| topic.kind().is_none()) {
        let made_here =
            cells.iter().filter(|cell| database.history[&version(topic, cell)].1 == *machine);
        wills.extend(made_here.filter_map(|cell| serde_json::from_str::<Value>(&cell.value).ok()));
    }
    let check = {
        let (world, machine) = (world.clone(), machine.clone());
        async move {
            sleep(2 * LEASE_PERIOD).await;
            for online in wills.iter().filter_map(|will| will.get("online")) {
                let [player, key] =
                    ["player", "key"].map(|field| online[field].as_str().unwrap_or_default());
                let is_invisible = online["is_invisible"] == true;
                let topic = if is_invisible { Topic::home(player) } else { Topic::player(player) };
                let is_ghost = world
                    .database
                    .lock()
                    .cell(&topic, ONLINE, key)
                    .is_some_and(|cell| !cell.deleted);
                if is_ghost && world.ledger.lock().is_calm_but_for(Some(fault), killed_at) {
                    world.fail(format!(
                        "promise 6: {player} is online two lease periods after {machine} died"
                    ));
                }
            }
        }
    };
    world.runtime.spawn(check);
}

/// What must hold once faults have stopped and the cluster has had time.
pub fn check_at_rest(cluster: &Cluster, observers: &[Observer]) -> Result<(), String> {
    let nodes = cluster.nodes();
    if let Some(node) = nodes.iter().find(|node| !node.is_ready()) {
        return Err(format!("{} has not recovered", node.process.name));
    }
    let world = &cluster.world;
    world.database.lock().purge(world.now());
    let (database, ledger) = (world.database.lock(), world.ledger.lock());
    for observer in observers {
        check_converged(&database, &ledger, observer, world.now())?;
        check_friends(&database, &ledger, &observer.player)?;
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

/// A player has one `online` key for each connection, where others see it only if they may.
fn check_online(database: &Database, player: &str, connections: usize) -> Result<(), String> {
    let account = record(database, &format!("account/{player}"));
    let is_invisible = account["settings"]["invisible"]["value"] == "true";
    let (home, shown) = (Topic::home(player), Topic::player(player));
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

/// The jobs are done: each webhook that is owed has come, and nothing of an unknown kind is in the way.
pub fn check_jobs(world: &World) -> Result<(), String> {
    let (database, ledger) = (world.database.lock(), world.ledger.lock());
    let outside = world.outside.lock();
    let is_missing = |(r#type, player): &&(&str, String)| !outside.has_event(r#type, player);
    if let Some(owed) =
        ledger.webhooks_owed.iter().find(is_missing).filter(|_| ledger.are_jobs_on_time())
    {
        return Err(format!("promise 1: the webhook {owed:?} never came"));
    }
    let map = record(&database, "cluster/");
    for text in &ledger.unknown_tasks {
        let holds = |topic: &&Topic| database.cells(topic).any(|cell| cell.value == *text);
        let places = Vec::from_iter(database.topics.keys().filter(holds));
        let is_right = |topic: &&Topic| {
            topic.as_str() == "set-aside"
                || owner(topic).is_some_and(|node| map["members"].get(node).is_some())
        };
        if places.is_empty() || !places.iter().all(is_right) {
            return Err(format!("promise 7: the unknown task {text} is in {places:?}"));
        }
    }
    Ok(())
}

/// The node whose wills a topic holds.
fn owner(topic: &Topic) -> Option<&str> {
    topic.as_str().strip_prefix("will/")?.split('/').next()
}

/// Nothing over a limit was stored, and no live node keeps a will but for its connections.
fn check_bounded(database: &Database, map: &Value) -> Result<(), String> {
    for (topic, cells) in &database.topics {
        let has_wills = owner(topic).is_some_and(|node| map["members"].get(node).is_some());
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

fn check_converged(
    database: &Database,
    ledger: &Ledger,
    Observer { player, live, .. }: &Observer,
    now: Timestamp,
) -> Result<(), String> {
    let (live, roots) = (live.lock(), Topic::roots(player, GAME));
    // A link that has expired may be followed until the next sync, also after it has been purged.
    let links =
        database.cells(&roots[0]).filter(|cell| !cell.deleted && !may_have_expired(cell, now));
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
        let grants = database
            .cells(&roots[0])
            .filter(|cell| link::target(cell).is_some_and(|(target, _)| target == topic.as_str()));
        let access = grants
            .filter_map(|cell| link::access(cell, GAME))
            .reduce(Access::union)
            .unwrap_or(Access::All);
        let versions = live.versions(topic.as_str());
        let is_phantom = |held: &&Cell| {
            let is_live = !held.deleted && !may_have_expired(held, now);
            // A lifetime from a clock that ran ahead ends on time in the store, and late for clients.
            let may_end_late = held.expiry().is_some() && !ledger.are_jobs_on_time();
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
            // A numbered write or a message whose call failed may have landed unseen, as may typing
            // and a time last seen. Everything else is repeated until it has been acknowledged.
            let address = (topic.clone(), stored.r#type.clone(), stored.key.clone());
            let is_numbered = stored.r#type != ONLINE && number(Some(stored)) > 0;
            let is_enough = is_numbered
                && number(held) >= ledger.acknowledged.get(&address).copied().unwrap_or(0);
            let is_unacknowledged = [SEEN, TYPING].contains(&stored.r#type.as_str())
                || ledger.failed_hidden_values.contains(&stored.value)
                || topic.is_log()
                    && !ledger.messages.get(&topic).is_some_and(|ids| ids.contains(&stored.r#type));
            if held != Some(stored) && !is_enough && !is_unacknowledged {
                return Err(format!(
                    "promise 2: {player} holds {held:?} of {topic}, and the store {stored:?}"
                ));
            }
        }
    }
    Ok(())
}

pub fn check_friends(database: &Database, ledger: &Ledger, player: &str) -> Result<(), String> {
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
    for ((_, other), _) in ledger.blocks.iter().filter(|((by, _), stands)| by == player && **stands)
    {
        if !list(player, Relation::Blocked).contains(other) {
            return Err(format!("promise 5: the block of {other} by {player} is gone"));
        }
    }
    for relation in Relation::ALL {
        let seats = record(database, &format!("seats/{player}/{}", relation.as_str()));
        if !seats
            .as_object()
            .into_iter()
            .flat_map(|seats| seats.keys())
            .eq(&list(player, *relation))
        {
            return Err(format!(
                "promise 5: the {relation:?} seats of {player} are {seats}, for {:?}",
                list(player, *relation)
            ));
        }
    }
    Ok(())
}

pub fn record(database: &Database, key: &str) -> Value {
    database
        .records
        .get(key)
        .and_then(|row| serde_json::from_slice(&row.value).ok())
        .unwrap_or_default()
}
