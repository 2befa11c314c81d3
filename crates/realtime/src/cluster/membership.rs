//! Keeps a node in the cluster: renews its lease, reads the map, watches the others' leases, and
//! takes the map's next step when it is due.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::future::try_join_all;
use guildhall_model::{
    Result, Timestamp,
    proto::{ClusterStatus, NodeStatus},
};
use guildhall_store::{Records, Versioned};
use tokio::time::{Instant, sleep};

use super::{
    Hold, LEASE_PERIOD, Lease, Map, Member, NodeId,
    lease::{RENEWAL_INTERVAL, Watch},
};
use crate::Node;

const TICK: Duration = Duration::from_millis(500);
const TICK_WHILE_CHANGING: Duration = Duration::from_millis(200);
const JOIN_ATTEMPTS: usize = 5;
/// A node stops trusting its lease this much early, in case its clock runs slow.
const HOLD_MARGIN: Duration = Duration::from_millis(500);

pub struct Membership {
    node: Arc<Node>,
    member: Member,
    /// False from taking a new id until it is in the map.
    joined: bool,
    /// What the last renewal said, and when it began.
    renewed: Option<(Lease, Instant)>,
    surveyed_at: Option<Instant>,
    map_seen: Timestamp,
    watch: Watch,
}

impl Membership {
    pub fn new(node: Arc<Node>, member: Member) -> Self {
        Self {
            node,
            member,
            joined: false,
            renewed: None,
            surveyed_at: None,
            map_seen: 0,
            watch: Watch::default(),
        }
    }

    /// For the only process that can use its store: every earlier run is dead, and this one never is.
    pub async fn take_over(self) -> Result<()> {
        let id = self.node.id();
        let alone = |map: Option<&Map>| {
            let mut map = map.cloned().unwrap_or_default();
            map.dead
                .extend(std::mem::take(&mut map.members).into_keys().filter(|node| *node != id));
            map.members.insert(id.clone(), self.member.clone());
            Ok(Some(Map {
                version: map.version + 1,
                routers: vec![id.clone()],
                change: None,
                ..map
            }))
        };
        let map = self.node.records.update("", alone).await?.expect("it has just been written");
        let mut view = self.node.view.write();
        (view.hold, view.is_heir) = (Hold::Always, true);
        drop(view);
        self.node.follow_map(map.value);
        Ok(())
    }

    pub async fn run(mut self) {
        loop {
            if let Err(error) = self.tick().await {
                tracing::debug!(%error, "the lease could not be looked after");
                self.watch.interrupt();
            }
            let changing = self.node.view.read().map.change.is_some();
            sleep(if changing { TICK_WHILE_CHANGING } else { TICK }).await;
        }
    }

    /// Nodes that start together race for the map, and a close race can fail a call to the store.
    pub async fn join(&mut self) -> Result<()> {
        for _ in 1..JOIN_ATTEMPTS {
            if self.tick().await.is_ok() || self.joined {
                return Ok(());
            }
            sleep(TICK).await;
        }
        self.tick().await
    }

    async fn tick(&mut self) -> Result<()> {
        let (report, started) = (self.node.report(), Instant::now());
        let is_news = |last: &Lease| {
            (last.adopted, last.leaving, &last.reaches)
                != (report.adopted, report.leaving, &report.reaches)
        };
        let news = self.renewed.as_ref().is_none_or(|(last, _)| is_news(last));
        if news || self.renewed.as_ref().is_some_and(|(_, at)| started - *at >= RENEWAL_INTERVAL) {
            if !self.renew(&report).await? {
                tracing::warn!(id = %self.node.id(), "this node was declared dead, and joins again under a new id");
                self.node.take_new_id();
                (self.joined, self.renewed) = (false, None);
                return Ok(());
            }
            self.renewed = Some((report, started));
        }

        // The lease comes before the map, so that no step can pass this node by.
        let map = self.read_map().await?;
        self.follow(&map);
        if let Some((_, renewal_began)) = self.renewed {
            self.node.view.write().hold = Hold::Until(renewal_began + LEASE_PERIOD - HOLD_MARGIN);
        }
        let survey_due = self.surveyed_at.is_none_or(|at| started - at >= RENEWAL_INTERVAL);
        if survey_due || news || map.value.change.is_some() {
            self.survey(map).await?;
            self.surveyed_at = Some(started);
        }
        Ok(())
    }

    /// False if the node has been declared dead.
    async fn renew(&self, report: &Lease) -> Result<bool> {
        let renew = |lease: Option<&Lease>| {
            let alive = lease.map_or(!self.joined, |lease| !lease.dead);
            Ok(alive.then(|| report.clone()))
        };
        let lease = self.node.records.update(&self.node.id(), renew).await?;
        Ok(lease.is_some_and(|lease| !lease.value.dead))
    }

    async fn read_map(&mut self) -> Result<Versioned<Map>> {
        let id = self.node.id();
        let join = |map: Option<&Map>| {
            let mut map = map.cloned().unwrap_or_default();
            let is_new =
                !self.joined && map.members.insert(id.clone(), self.member.clone()).is_none();
            Ok(is_new.then_some(map))
        };
        let map = self.node.records.update("", join).await?;
        self.joined = true;
        Ok(map.unwrap_or(Versioned { version: 0, value: Map::default() }))
    }

    fn follow(&mut self, map: &Versioned<Map>) {
        if map.version > self.map_seen {
            self.map_seen = map.version;
            self.node.follow_map(map.value.clone());
        }
    }

    async fn survey(&mut self, map: Versioned<Map>) -> Result<()> {
        let records = self.node.records.clone();
        let mut leases = live_leases(&records, &map.value).await?;
        self.watch.observe(
            leases.iter().map(|(node, lease)| (node.clone(), lease.version)),
            Instant::now(),
        );
        for node in self.watch.expired() {
            let (seen, value) =
                (Some(leases[&node].version), Lease { dead: true, ..Lease::default() });
            if records
                .swap(&node, seen, &Versioned { version: records.next_version(seen), value })
                .await?
            {
                tracing::warn!(%node, "declared a node dead");
                leases.remove(&node);
            }
        }

        let leases =
            BTreeMap::from_iter(leases.into_iter().map(|(node, lease)| (node, lease.value)));
        let next = Versioned {
            version: records.next_version(Some(map.version)),
            value: map.value.advanced(&leases),
        };
        {
            let mut view = self.node.view.write();
            view.silent = self.watch.overdue();
            let responsive = leases.iter().filter(|(node, _)| !view.silent.contains(node));
            view.is_heir = responsive
                .min_by_key(|(_, lease)| lease.stale)
                .is_some_and(|(node, _)| *node == view.id);
            view.is_last_router =
                next.value.wanted_routers(&leases).iter().all(|router| *router == view.id);
        }
        if next.value != map.value && records.swap("", Some(map.version), &next).await? {
            self.follow(&next);
        }
        Ok(())
    }
}

async fn live_leases(records: &Records, map: &Map) -> Result<BTreeMap<NodeId, Versioned<Lease>>> {
    let leases = try_join_all(map.members.keys().map(|node| records.read::<Lease>(node))).await?;
    let leases =
        map.members.keys().zip(leases).filter_map(|(node, lease)| Some((node.clone(), lease?)));
    Ok(leases.filter(|(_, lease)| !lease.value.dead).collect())
}

pub async fn status(node: &Node) -> Result<ClusterStatus> {
    let map = node.records.get::<Map>("").await?.unwrap_or_default();
    let leases = live_leases(&node.records, &map).await?.into_iter();
    let mut leases = BTreeMap::from_iter(leases.map(|(id, lease)| (id, lease.value)));
    leases.insert(node.id(), node.report());
    let silent = node.view.read().silent.clone();
    let describe = |(id, Member { roles, address }): (&NodeId, &Member)| {
        let Lease { leaving, stale, load, .. } = leases.get(id)?;
        let states = [
            (silent.contains(id), "silent"),
            (*leaving, "draining"),
            (*stale, "stale"),
            (roles.router && !map.routers.contains(id), "joining"),
        ];
        let names = [(roles.api, "api"), (roles.proxy, "proxy"), (roles.router, "router")];
        Some(NodeStatus {
            id: id.to_string(),
            roles: names.into_iter().filter(|(has, _)| *has).map(|(_, name)| name.into()).collect(),
            peer_address: address.clone(),
            state: states
                .into_iter()
                .find(|(is, _)| *is)
                .map_or("serving", |(_, name)| name)
                .into(),
            connections: load.connections,
            topics: load.topics,
            writes_per_second: load.writes_per_second,
            deliveries_per_second: load.deliveries_per_second,
            write_micros_p50: load.write_micros[0],
            write_micros_p99: load.write_micros[1],
        })
    };
    let nodes = map.members.iter().filter_map(describe).collect();
    Ok(ClusterStatus { map_version: map.version, map_changing: map.change.is_some(), nodes })
}

/// For a store that has just been restored. The first node to start then carries out their wills.
pub async fn declare_all_dead(records: &Records) -> Result<()> {
    let bury = |map: Option<&Map>| {
        let Map { version, members, mut dead, .. } = map.cloned().unwrap_or_default();
        dead.extend(members.into_keys());
        Ok(Some(Map { version: version + 1, dead, ..Map::default() }))
    };
    records.update("", bury).await.map(drop)
}
