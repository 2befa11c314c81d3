//! The members and the shard map, and the steps by which it changes. No I/O.
//!
//! A proxy must be subscribed at every router that may acknowledge a write. So a change is first
//! announced, and proxies subscribe under both maps. Once they all have, writes switch to the new
//! one. Once every router knows that, the old one is forgotten.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use guildhall_model::Topic;
use guildhall_store::Record;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Lease;

/// New for each run of a node, and again if it finds itself declared dead.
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
    /// Where its router listens for other nodes.
    pub address: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pub version: u64,
    pub members: BTreeMap<NodeId, Member>,
    /// A dead router stays here until a step removes it: proxies must subscribe at its successor.
    pub routers: Vec<NodeId>,
    pub change: Option<Change>,
    /// Former members whose wills are not done with.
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

impl Map {
    /// The topic's primary and then its backup, if they are alive.
    pub fn writers<'a>(&'a self, topic: &Topic) -> impl Iterator<Item = &'a NodeId> + use<'a> {
        let switched = self.change.as_ref().filter(|change| change.switched);
        self.choose(switched.map_or(&self.routers, |change| &change.routers), topic)
    }

    /// The routers at which a proxy subscribes to the topic.
    pub fn feeders(&self, topic: &Topic) -> BTreeSet<&NodeId> {
        self.lists().flat_map(|routers| self.choose(routers, topic)).collect()
    }

    /// Whether the node is a router under either map.
    pub fn routes_through(&self, node: &NodeId) -> bool {
        self.lists().any(|routers| routers.contains(node))
    }

    fn lists(&self) -> impl Iterator<Item = &Vec<NodeId>> {
        [&self.routers].into_iter().chain(self.change.as_ref().map(|change| &change.routers))
    }

    /// Rendezvous hashing: adding or removing a router moves only that router's topics.
    fn choose<'a>(
        &'a self,
        routers: &'a [NodeId],
        topic: &Topic,
    ) -> impl Iterator<Item = &'a NodeId> + use<'a> {
        let score = |router: &NodeId| {
            xxh3_64_with_seed(topic.as_str().as_bytes(), xxh3_64(router.as_bytes()))
        };
        let mut ranked =
            Vec::from_iter(routers.iter().map(|router| (Reverse(score(router)), router)));
        ranked.sort_unstable();
        ranked
            .into_iter()
            .take(2)
            .map(|(_, router)| router)
            .filter(|router| self.members.contains_key(*router))
    }

    pub fn bury(&mut self, node: &NodeId) {
        if self.members.remove(node).is_some() {
            self.dead.insert(node.clone());
        }
    }

    /// The routers that should be serving. `leases` has those of the members that are alive. A new
    /// one must first be reached by half the proxies: in the map, it would make them all stale.
    pub fn wanted_routers(&self, leases: &BTreeMap<NodeId, Lease>) -> Vec<NodeId> {
        let with = |has_role: fn(Roles) -> bool| {
            let members = self.members.iter().filter(move |(_, member)| has_role(member.roles));
            members.filter_map(|(node, _)| leases.get_key_value(node))
        };
        let is_reached = |router: &NodeId| {
            let others = with(|roles| roles.proxy).filter(|(proxy, _)| *proxy != router);
            let (reaching, not): (Vec<_>, Vec<_>) =
                others.partition(|(_, lease)| lease.reaches.contains(router));
            reaching.len() >= not.len()
        };
        with(|roles| roles.router)
            .filter(|(router, lease)| {
                !lease.leaving && (self.routes_through(router) || is_reached(router))
            })
            .map(|(router, _)| router.clone())
            .collect()
    }

    /// The map without its dead members, and one step on if everyone concerned is ready.
    pub fn advanced(&self, leases: &BTreeMap<NodeId, Lease>) -> Self {
        let mut next = self.clone();
        self.members
            .keys()
            .filter(|node| !leases.contains_key(*node))
            .for_each(|node| next.bury(node));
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
            Some(Change { routers, switched: false }) if all_adopted(|roles| roles.proxy) => {
                next.change = Some(Change { routers, switched: true });
            }
            Some(Change { routers, switched: true }) if all_adopted(|roles| roles.router) => {
                (next.routers, next.change) = (routers, None);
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

    /// Nodes whose names start with `r` are routers, and the others proxies.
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
        assert_eq!((announced.writers(&topic).count(), announced.feeders(&topic).len()), (1, 2));
        assert_eq!(announced.advanced(&leases(&[("p", 0), ("r1", 1), ("r2", 1)])), announced);

        let switched = announced.advanced(&leases(&[("p", 1), ("r1", 0), ("r2", 0)]));
        assert_eq!(switched.writers(&topic).count(), 2);
        assert_eq!(switched.advanced(&leases(&[("p", 2), ("r1", 1), ("r2", 2)])), switched);

        let settled = switched.advanced(&leases(&[("p", 1), ("r2", 2)]));
        assert_eq!((settled.version, &settled.change, settled.routers.len()), (3, &None, 2));
        assert_eq!(Vec::from_iter(settled.writers(&topic)), [&"r2".into()]);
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
        let (three, four) = (map(&all, &all[..3]), map(&all, &all));
        let mut shares = BTreeMap::<_, usize>::new();
        for topic in (0..4000).map(|index| Topic::player(&index.to_string())) {
            let (before, after) =
                (three.writers(&topic).next().unwrap(), four.writers(&topic).next().unwrap());
            assert!(before == after || &**after == "r4");
            *shares.entry(after).or_default() += 1;
        }
        assert!(
            shares.len() == 4 && shares.values().all(|share| (900..1100).contains(share)),
            "{shares:?}"
        );
    }
}
