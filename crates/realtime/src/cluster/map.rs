//! This module defines the members, the shard map, and the steps by which the map changes. It does
//! no I/O.
//!
//! A proxy must be subscribed at every router that may acknowledge a write. A change therefore
//! takes three steps. First the change is announced, and proxies subscribe under both the old and
//! the new map. Once all proxies have done so, and all routers know of the change, writes switch to
//! the new map. Once every router knows of the switch, the old map is forgotten.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use guildhall_model::Topic;
use guildhall_store::Record;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Lease;

/// A node takes a new id each time it starts, and again if it finds that it was declared dead.
pub type NodeId = Arc<str>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Roles {
    pub api: bool,
    pub proxy: bool,
    pub router: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub roles: Roles,
    /// The address at which the member's router listens for other nodes.
    pub address: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pub version: u64,
    pub members: BTreeMap<NodeId, Member>,
    /// A dead router stays in this list until a map change removes it, because proxies must first
    /// subscribe at its successor.
    pub routers: Vec<NodeId>,
    pub change: Option<Change>,
    /// The former members whose wills have not all been carried out.
    pub dead: BTreeSet<NodeId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub routers: Vec<NodeId>,
    pub switched: bool,
}

impl Record for Map {
    const KIND: &'static str = "cluster";
}

/// Returns a node's score for rendezvous hashing. A key goes to the node with the highest score.
pub fn score(node: &NodeId, key: &str) -> u64 {
    xxh3_64_with_seed(key.as_bytes(), xxh3_64(node.as_bytes()))
}

impl Map {
    /// The id of the map's record. A cluster has only one map, so the id is empty.
    pub const ID: &'static str = "";

    /// Returns the members that share tasks and dead nodes' wills. They are the API nodes that
    /// reach every router. If there are none, the next best members carry out the wills, so that a
    /// dead node's players do not stay online.
    pub fn workers(&self, leases: &BTreeMap<NodeId, Lease>, silent: &[NodeId]) -> Vec<NodeId> {
        let mut by_rank = BTreeMap::<_, Vec<NodeId>>::new();
        for (node, lease) in leases.iter().filter(|(node, _)| !silent.contains(node)) {
            let rank = (lease.stale, !self.members[node].roles.api);
            by_rank.entry(rank).or_default().push(node.clone());
        }
        by_rank.into_values().next().unwrap_or_default()
    }

    /// Returns the routers that take the topic's writes: first the primary, and then the backup. A
    /// dead router is left out.
    pub fn write_routers<'a>(
        &'a self,
        topic: &Topic,
    ) -> impl Iterator<Item = &'a NodeId> + use<'a> {
        let switched = self.change.as_ref().filter(|change| change.switched);
        self.choose(switched.map_or(&self.routers, |change| &change.routers), topic)
    }

    /// Returns the routers at which a proxy subscribes to the topic.
    pub fn subscription_routers(&self, topic: &Topic) -> BTreeSet<&NodeId> {
        self.router_lists().flat_map(|routers| self.choose(routers, topic)).collect()
    }

    /// Returns the topic's primary. While a change moves the topic, it also returns the new one.
    pub fn primaries(&self, topic: &Topic) -> BTreeSet<&NodeId> {
        self.router_lists().filter_map(|routers| self.choose(routers, topic).next()).collect()
    }

    /// Returns whether every topic has the same [`Self::subscription_routers`] under both maps.
    pub fn has_same_routers(&self, other: &Self) -> bool {
        let is_alike =
            |router| self.members.contains_key(router) == other.members.contains_key(router);
        self.router_lists().eq(other.router_lists()) && self.router_lists().flatten().all(is_alike)
    }

    /// Returns whether a change is under way whose new routers take the writes already.
    pub fn has_switched(&self) -> bool {
        self.change.as_ref().is_some_and(|change| change.switched)
    }

    /// Returns whether a router has died, and no change has removed it yet.
    pub fn has_dead_router(&self) -> bool {
        self.router_lists().flatten().any(|router| !self.members.contains_key(router))
    }

    /// Returns whether the node is a router under the old or the new map.
    pub fn routes_through(&self, node: &NodeId) -> bool {
        self.router_lists().any(|routers| routers.contains(node))
    }

    fn router_lists(&self) -> impl Iterator<Item = &Vec<NodeId>> {
        [&self.routers].into_iter().chain(self.change.as_ref().map(|change| &change.routers))
    }

    /// Chooses the topic's primary and backup by rendezvous hashing. With that method, adding or
    /// removing a router moves only that router's topics.
    fn choose<'a>(
        &'a self,
        routers: &'a [NodeId],
        topic: &Topic,
    ) -> impl Iterator<Item = &'a NodeId> + use<'a> {
        let mut best = None;
        let mut second = None;
        for router in routers {
            let candidate = Some((score(router, topic.as_str()), router));
            second = second.max(candidate.min(best));
            best = best.max(candidate);
        }
        let chosen = [best, second].into_iter().flatten().map(|(_, router)| router);
        chosen.filter(|router| self.members.contains_key(*router))
    }

    pub fn mark_dead(&mut self, node: &NodeId) {
        if self.members.remove(node).is_some() {
            self.dead.insert(node.clone());
        }
    }

    /// Makes the next version of the map, in which every member is dead and there are no routers.
    pub fn mark_all_dead(&mut self) {
        self.dead.extend(std::mem::take(&mut self.members).into_keys());
        self.routers.clear();
        self.change = None;
        self.version += 1;
    }

    /// Returns the routers that should be serving. `leases` has the leases of the live members.
    ///
    /// A new router counts only once half of the proxies can reach it. An unreachable router in the
    /// map would make all the proxies stale.
    pub fn wanted_routers(&self, leases: &BTreeMap<NodeId, Lease>) -> Vec<NodeId> {
        let leases_with = |has_role: fn(Roles) -> bool| {
            let members = self.members.iter().filter(move |(_, member)| has_role(member.roles));
            members.filter_map(|(node, _)| leases.get_key_value(node))
        };
        let is_reached = |router: &NodeId| {
            let others = leases_with(|roles| roles.proxy).filter(|(proxy, _)| *proxy != router);
            let (reaching, not_reaching): (Vec<_>, Vec<_>) =
                others.partition(|(_, lease)| lease.reaches.contains(router));
            reaching.len() >= not_reaching.len()
        };
        leases_with(|roles| roles.router)
            .filter(|(router, lease)| {
                !lease.leaving && (self.routes_through(router) || is_reached(router))
            })
            .map(|(router, _)| router.clone())
            .collect()
    }

    /// Returns the map without its dead members. Also takes the next step of a change, if every
    /// node that the step concerns is ready.
    pub fn advanced(&self, leases: &BTreeMap<NodeId, Lease>) -> Self {
        let mut next = self.clone();
        self.members
            .keys()
            .filter(|node| !leases.contains_key(*node))
            .for_each(|node| next.mark_dead(node));
        let all_adopted = |concerned: fn(Roles) -> bool| {
            next.members.iter().all(|(node, member)| {
                !concerned(member.roles) || leases[node].adopted >= self.version
            })
        };
        let wanted = next.wanted_routers(leases);
        match self.change.clone() {
            None if !wanted.is_empty() && wanted != self.routers => {
                next.change = Some(Change { routers: wanted, switched: false });
            }
            Some(Change { routers, switched: false })
                if all_adopted(|roles| roles.proxy || roles.router) =>
            {
                next.change = Some(Change { routers, switched: true });
            }
            Some(Change { routers, switched: true }) if all_adopted(|roles| roles.router) => {
                next.routers = routers;
                next.change = None;
            }
            _ => return next,
        }
        next.version += 1;
        next
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// Builds a map in which the nodes whose names start with `r` are routers, and the others are
    /// proxies.
    pub fn map(members: &[&str], routers: &[&str]) -> Map {
        let member = |name: &&str| {
            let roles =
                Roles { api: false, proxy: !name.starts_with('r'), router: name.starts_with('r') };
            (NodeId::from(*name), Member { roles, address: String::new() })
        };
        let routers = routers.iter().map(|name| NodeId::from(*name)).collect();
        Map { members: members.iter().map(member).collect(), routers, ..Map::default() }
    }

    fn leases(adopted: &[(&str, u64)]) -> BTreeMap<NodeId, Lease> {
        adopted
            .iter()
            .map(|(node, adopted)| {
                (
                    (*node).into(),
                    Lease { adopted: *adopted, reaches: vec!["r2".into()], ..Lease::default() },
                )
            })
            .collect()
    }

    #[test]
    fn each_step_waits_for_those_it_concerns_or_for_their_death() {
        let announced =
            map(&["p", "r1", "r2"], &["r1"]).advanced(&leases(&[("p", 0), ("r1", 0), ("r2", 0)]));
        let topic = Topic::game("a");
        assert_eq!(
            (announced.write_routers(&topic).count(), announced.subscription_routers(&topic).len()),
            (1, 2)
        );
        assert_eq!(announced.advanced(&leases(&[("p", 0), ("r1", 1), ("r2", 1)])), announced);
        assert_eq!(announced.advanced(&leases(&[("p", 1), ("r1", 0), ("r2", 1)])), announced);

        let switched = announced.advanced(&leases(&[("p", 1), ("r1", 1), ("r2", 1)]));
        assert_eq!(switched.write_routers(&topic).count(), 2);
        assert_eq!(switched.advanced(&leases(&[("p", 2), ("r1", 1), ("r2", 2)])), switched);

        let settled = switched.advanced(&leases(&[("p", 1), ("r2", 2)]));
        assert_eq!((settled.version, &settled.change, settled.routers.len()), (3, &None, 2));
        assert_eq!(Vec::from_iter(settled.write_routers(&topic)), [&"r2".into()]);
        assert_eq!(settled.dead, BTreeSet::from(["r1".into()]));
    }

    #[test]
    fn a_router_that_the_proxies_cannot_reach_stays_out_of_the_map() {
        let before = map(&["p", "r1", "r3"], &["r1"]);
        assert_eq!(before.advanced(&leases(&[("p", 0), ("r1", 0), ("r3", 0)])), before);
    }

    #[test]
    fn topics_spread_evenly_and_a_new_router_takes_only_its_share() {
        let all = ["r1", "r2", "r3", "r4"];
        let three = map(&all, &all[..3]);
        let four = map(&all, &all);
        let mut shares = BTreeMap::<_, usize>::new();
        for topic in (0..4000).map(|index| Topic::player(&index.to_string())) {
            let before = three.write_routers(&topic).next().unwrap();
            let after = four.write_routers(&topic).next().unwrap();
            assert!(before == after || &**after == "r4");
            *shares.entry(after).or_default() += 1;
        }
        assert!(
            shares.len() == 4 && shares.values().all(|share| (900..1100).contains(share)),
            "{shares:?}"
        );
    }
}
