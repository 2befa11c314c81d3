//! The promises, by their numbers in `ARCHITECTURE.md`, and the ledger that they are judged by.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use guildhall_model::{
    Cell, Topic,
    limits::VALUE_BYTES_MAX,
    link,
    link::Access,
    names::{ONLINE, RELATION, Relation, SEEN},
};
use guildhall_realtime::LEASE_PERIOD;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use crate::{
    cluster::{Cluster, FRIENDS_MAX},
    observer::Observer,
    store::{Database, version},
    workload::GAME,
    world::World,
};

/// For this long after a fault, the cluster may still be noticing it and recovering.
const AFTERMATH: Duration = Duration::from_secs(25);

#[derive(Default)]
pub struct Ledger {
    /// When each fault ended, or `None` while it lasts.
    faults: Vec<Option<Instant>>,
    /// A router with no other role has been killed.
    pub has_killed_a_router: bool,
    pub has_drained: bool,
    /// The greatest acknowledged number of each topic, type and key.
    acknowledged: BTreeMap<(Topic, String, String), u32>,
    /// The ids of the acknowledged messages of each chat topic.
    pub messages: BTreeMap<Topic, BTreeSet<String>>,
    /// Who revoked whose access to what, and when. It holds until that same party may grant it.
    revocations: BTreeMap<(String, String, Topic), Instant>,
    /// Each block ever tried, and whether it certainly stands.
    pub blocks: BTreeMap<(String, String), bool>,
}

impl Ledger {
    pub fn begin_fault(&mut self) -> usize {
        self.faults.push(None);
        self.faults.len() - 1
    }

    pub fn end_fault(&mut self, index: usize) {
        self.faults[index] = Some(Instant::now());
    }

    pub fn is_calm_since(&self, time: Instant) -> bool {
        self.is_calm_but_for(None, time)
    }

    /// Whether nothing has happened but the death of one router, which its backups must cover.
    pub fn is_only_a_router_down(&self) -> bool {
        self.has_killed_a_router && self.has_one_fault()
    }

    pub fn has_one_fault(&self) -> bool {
        self.faults.len() == 1 && !self.has_drained
    }

    fn is_calm_but_for(&self, fault: Option<usize>, since: Instant) -> bool {
        let is_over = |end: &Option<Instant>| end.is_some_and(|end| end + AFTERMATH < since);
        self.faults.iter().enumerate().all(|(index, end)| Some(index) == fault || is_over(end))
    }

    pub fn revoked(&mut self, by: &str, viewer: &str, topic: &Topic) {
        self.revocations.entry((by.into(), viewer.into(), topic.clone())).or_insert(Instant::now());
    }

    pub fn may_grant(&mut self, by: &str, views: &[(&str, &Topic)]) {
        for (viewer, topic) in views {
            self.revocations.remove(&(by.into(), (*viewer).into(), (*topic).clone()));
        }
    }

    pub fn ended_friendship(&mut self, player: &str, other: &str, blocked: bool) {
        self.revoked(player, player, &Topic::player(other));
        // A blocked player's calls do not touch the blocker's side, whose own call may be unfinished.
        if !self.blocks.contains_key(&(other.into(), player.into())) {
            self.revoked(player, other, &Topic::player(player));
        }
        if blocked {
            self.blocks.insert((player.into(), other.into()), true);
        }
    }
}

fn number(cell: Option<&Cell>) -> u32 {
    cell.and_then(|cell| cell.value.parse().ok()).unwrap_or(0)
}

pub fn acknowledged(world: &World, topic: &Topic, r#type: &str, key: &str, written: u32) {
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
                let is_ghost = world
                    .database
                    .lock()
                    .cell(&Topic::player(player), ONLINE, key)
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
pub fn check_at_rest(cluster: &Cluster, observers: &[Arc<Observer>]) -> Result<(), String> {
    let nodes = cluster.nodes();
    if let Some(node) = nodes.iter().find(|node| !node.is_ready()) {
        return Err(format!("{} has not recovered", node.process.name));
    }
    let (database, ledger) = (cluster.world.database.lock(), cluster.world.ledger.lock());
    for observer in observers {
        check_converged(&database, &ledger, observer)?;
        check_friends(&database, &ledger, &observer.player)?;
        let connections = observers.iter().filter(|other| other.player == observer.player).count();
        let topic = Topic::player(&observer.player);
        let keys =
            database.cells(&topic).filter(|cell| cell.r#type == ONLINE && !cell.deleted).count();
        if keys != connections {
            return Err(format!(
                "promise 6: {topic} has {keys} online keys for {connections} connections"
            ));
        }
    }
    let map = record(&database, "cluster/");
    let members = map["members"].as_object().map_or(0, |members| members.len());
    if members != nodes.len() || map["dead"] != serde_json::json!([]) || !map["change"].is_null() {
        return Err(format!("promise 7: the map has not settled: {map}"));
    }
    check_bounded(&database, &map)
}

/// Nothing over a limit was stored, and no live node keeps a will but for its connections.
fn check_bounded(database: &Database, map: &Value) -> Result<(), String> {
    for (topic, cells) in &database.topics {
        let owner = topic.as_str().strip_prefix("will/").and_then(|rest| rest.split('/').next());
        let has_wills = owner.is_some_and(|node| map["members"].get(node).is_some());
        for cell in cells.iter() {
            let is_left_over =
                has_wills && !cell.value.is_empty() && !cell.value.starts_with(r#"{"online""#);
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
    Observer { player, live }: &Observer,
) -> Result<(), String> {
    let (live, roots) = (live.lock(), Topic::roots(player, GAME));
    let links = database.cells(&roots[0]).filter(|cell| !cell.deleted).filter_map(link::target);
    let expected =
        BTreeSet::from_iter(links.map(|(topic, _)| topic).chain(roots.iter().map(Topic::as_str)));
    if !live.is_ready() || !live.topics().eq(expected.iter().copied()) {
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
        for stored in database.cells(&topic).filter(|cell| access.allows(cell)) {
            let held = live
                .versions(topic.as_str())
                .and_then(|cells| cells.get(&stored.r#type, &stored.key));
            // A numbered write or a message whose call failed may have landed unseen, as may a
            // time last seen. Everything else is repeated until it has been acknowledged.
            let address = (topic.clone(), stored.r#type.clone(), stored.key.clone());
            let is_numbered = stored.r#type != ONLINE && number(Some(stored)) > 0;
            let is_enough = is_numbered
                && number(held) >= ledger.acknowledged.get(&address).copied().unwrap_or(0);
            let is_unacknowledged = stored.r#type == SEEN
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
