//! One subscription for each topic at each router that may take its writes, and the check of their
//! sequence numbers. It tells the hub when a topic may be read, or must be read again. No I/O.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
};

use foldhash::fast::RandomState;
use guildhall_model::Topic;
use indexmap::IndexMap;

use crate::{
    cluster::{Map, NodeId},
    peer::Request,
};

#[derive(Debug, PartialEq)]
pub enum Output {
    Send(NodeId, Request),
    /// Writes from now on will arrive, but earlier ones may have been missed.
    Sync(Topic),
}

#[derive(Default)]
pub struct Subscriptions {
    map: Arc<Map>,
    topics: IndexMap<Topic, Entry, RandomState>,
    wire: Wire,
}

#[derive(Default)]
struct Wire {
    /// The routers whose streams are up.
    up: BTreeSet<NodeId>,
    tickets: u64,
    outputs: VecDeque<Output>,
}

struct Entry {
    routes: Vec<Route>,
    /// The hub has been told that it may read the topic.
    released: bool,
    /// It is to be told once no answer is outstanding.
    owes_sync: bool,
}

struct Route {
    router: NodeId,
    /// Of the last request, to tell its answer from an earlier one's.
    ticket: u64,
    /// `None` until the router has confirmed.
    sequence: Option<u64>,
    /// The router may have taken writes while this was not confirmed.
    missed: bool,
    /// The router takes no more writes, and has been asked to confirm that it has sent the last.
    retiring: bool,
}

impl Wire {
    fn subscribe(&mut self, topic: &Topic, route: &mut Route) {
        if self.up.contains(&route.router) {
            self.tickets += 1;
            route.ticket = self.tickets;
            self.send(
                &route.router,
                Request::Subscribe { topic: topic.clone(), ticket: route.ticket },
            );
        }
    }

    fn send(&mut self, router: &NodeId, request: Request) {
        if self.up.contains(router) {
            self.outputs.push_back(Output::Send(router.clone(), request));
        }
    }

    fn open(&mut self, topic: &Topic, router: &NodeId, missed: bool) -> Route {
        let mut route =
            Route { router: router.clone(), ticket: 0, sequence: None, missed, retiring: false };
        self.subscribe(topic, &mut route);
        route
    }

    /// A first read waits for the routers that can answer. A later one waits for none, so that a
    /// slow router cannot hold back a revocation.
    fn settle(&mut self, topic: &Topic, entry: &mut Entry) {
        let awaited = |route: &Route| route.sequence.is_none() && self.up.contains(&route.router);
        if entry.owes_sync && (entry.released || !entry.routes.iter().any(awaited)) {
            (entry.released, entry.owes_sync) = (true, false);
            self.outputs.push_back(Output::Sync(topic.clone()));
        }
    }
}

impl Subscriptions {
    pub fn subscribe(&mut self, topic: Topic) {
        let feeders = self.map.feeders(&topic);
        let mut routes = Vec::with_capacity(feeders.len());
        routes.extend(feeders.into_iter().map(|router| self.wire.open(&topic, router, true)));
        let mut entry = Entry { routes, released: false, owes_sync: true };
        self.wire.settle(&topic, &mut entry);
        self.topics.insert(topic, entry);
    }

    pub fn unsubscribe(&mut self, topic: &Topic) {
        for route in self.topics.swap_remove(topic).into_iter().flat_map(|entry| entry.routes) {
            self.wire.send(&route.router, Request::Unsubscribe { topic: topic.clone() });
        }
    }

    /// A new stream is a new epoch: its numbers have nothing to do with the last one's.
    pub fn handle_router_up(&mut self, router: &NodeId) {
        self.wire.up.insert(router.clone());
        for (topic, entry) in &mut self.topics {
            for route in entry.routes.iter_mut().filter(|route| route.router == *router) {
                self.wire.subscribe(topic, route);
            }
        }
    }

    pub fn handle_router_down(&mut self, router: &NodeId) {
        self.wire.up.remove(router);
        for (topic, entry) in &mut self.topics {
            let Some(index) = entry.routes.iter().position(|route| route.router == *router) else {
                continue;
            };
            let route = &mut entry.routes[index];
            route.missed |= route.sequence.take().is_some();
            if route.retiring {
                entry.routes.remove(index);
                entry.owes_sync = true;
            }
            self.wire.settle(topic, entry);
        }
    }

    /// `missed` says that new routers may be taking writes already, this proxy not being waited for.
    pub fn handle_map(&mut self, map: Arc<Map>, missed: bool) {
        self.wire.up.retain(|router| map.members.contains_key(router));
        for (topic, entry) in &mut self.topics {
            let (mut wanted, wire) = (map.feeders(topic), &mut self.wire);
            entry.routes.retain_mut(|route| {
                if wanted.remove(&route.router) {
                    route.retiring = false;
                } else if route.sequence.is_none() || !map.members.contains_key(&route.router) {
                    entry.owes_sync |= route.missed || route.sequence.is_some();
                    wire.send(&route.router, Request::Unsubscribe { topic: topic.clone() });
                    return false;
                } else if !std::mem::replace(&mut route.retiring, true) {
                    wire.subscribe(topic, route);
                }
                true
            });
            entry.routes.extend(wanted.into_iter().map(|router| wire.open(topic, router, missed)));
            wire.settle(topic, entry);
        }
        self.map = map;
    }

    /// Whether a subscription that the last map added is still unconfirmed.
    pub fn is_adopting(&self) -> bool {
        self.topics
            .values()
            .flat_map(|entry| &entry.routes)
            .any(|route| route.sequence.is_none() && !route.missed)
    }

    /// From here on, routers may take writes under the last map without waiting for this proxy.
    pub fn finish_adopting(&mut self) {
        for route in self.topics.values_mut().flat_map(|entry| &mut entry.routes) {
            route.missed |= route.sequence.is_none();
        }
    }

    pub fn handle_subscribed(
        &mut self,
        router: &NodeId,
        topic: &Topic,
        ticket: u64,
        sequence: u64,
    ) {
        let Some(entry) = self.topics.get_mut(topic) else { return };
        let answered = |route: &Route| route.router == *router && route.ticket == ticket;
        let Some(index) = entry.routes.iter().position(answered) else { return };
        let route = &mut entry.routes[index];
        let has_gap = route.sequence.replace(sequence).is_some_and(|last| last != sequence);
        entry.owes_sync |= std::mem::take(&mut route.missed) || has_gap;
        if route.retiring {
            entry.routes.remove(index);
            self.wire.send(router, Request::Unsubscribe { topic: topic.clone() });
        }
        self.wire.settle(topic, entry);
    }

    /// Takes the number of an update, or of one that was `lost`. Returns whether it is wanted.
    pub fn handle_sequence(
        &mut self,
        router: &NodeId,
        topic: &Topic,
        sequence: u64,
        lost: bool,
    ) -> bool {
        let Some(entry) = self.topics.get_mut(topic) else { return false };
        let route = entry.routes.iter_mut().find(|route| route.router == *router);
        let Some(last) = route.and_then(|route| route.sequence.as_mut()) else { return false };
        entry.owes_sync |= std::mem::replace(last, sequence) + 1 != sequence || lost;
        self.wire.settle(topic, entry);
        true
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        self.wire.outputs.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::map::{Change, tests::map};

    struct Rig(Subscriptions, Topic);

    impl Rig {
        /// Subscribed and confirmed at `routers`, with streams up to `r1` and `r2`.
        fn new(routers: &[&str]) -> Self {
            let mut rig = Self(Subscriptions::default(), Topic::game("a"));
            rig.0.handle_map(map(&["r1", "r2"], routers).into(), false);
            ["r1", "r2"].iter().for_each(|router| rig.0.handle_router_up(&(*router).into()));
            rig.0.subscribe(rig.1.clone());
            for (router, ticket) in routers.iter().zip(1..) {
                assert!(!rig.outputs().contains(&"sync".into()));
                rig.confirm(router, ticket, 0);
            }
            assert_eq!(rig.outputs(), ["sync"]);
            rig
        }

        fn confirm(&mut self, router: &str, ticket: u64, sequence: u64) {
            self.0.handle_subscribed(&router.into(), &self.1, ticket, sequence);
        }

        fn update(&mut self, router: &str, sequence: u64) -> bool {
            self.0.handle_sequence(&router.into(), &self.1, sequence, false)
        }

        fn outputs(&mut self) -> Vec<String> {
            let describe = |output| match output {
                Output::Sync(_) => "sync".into(),
                Output::Send(router, Request::Subscribe { ticket, .. }) => {
                    format!("subscribe {router} {ticket}")
                }
                Output::Send(router, _) => format!("unsubscribe {router}"),
            };
            std::iter::from_fn(|| self.0.poll_output()).map(describe).collect()
        }
    }

    #[test]
    fn a_gap_or_a_lost_last_update_makes_it_sync() {
        let mut rig = Rig::new(&["r1", "r2"]);
        assert!(rig.update("r1", 1) && rig.update("r2", 1) && rig.outputs().is_empty());
        rig.update("r1", 3);
        rig.0.handle_sequence(&"r2".into(), &rig.1.clone(), 2, true);
        assert_eq!(rig.outputs(), ["sync", "sync"]);
    }

    #[test]
    fn a_broken_stream_syncs_when_it_is_back_or_its_router_is_gone() {
        let mut rig = Rig::new(&["r1", "r2"]);
        rig.0.handle_router_down(&"r1".into());
        assert!(rig.update("r2", 1) && rig.outputs().is_empty());
        rig.0.handle_router_up(&"r1".into());
        rig.confirm("r1", 1, 0);
        assert_eq!(rig.outputs(), ["subscribe r1 3"]);
        rig.confirm("r1", 3, 0);
        assert_eq!(rig.outputs(), ["sync"]);
        rig.0.handle_map(map(&["r2"], &["r1", "r2"]).into(), false);
        assert_eq!(rig.outputs(), ["sync"]);
    }

    #[test]
    fn a_hand_over_needs_no_sync_unless_an_answer_is_late() {
        for late in [false, true] {
            let mut rig = Rig::new(&["r1"]);
            let change = Some(Change { routers: vec!["r2".into()], switched: false });
            rig.0.handle_map(Map { change, ..map(&["r1", "r2"], &["r1"]) }.into(), false);
            assert!(rig.outputs() == ["subscribe r2 2"] && rig.0.is_adopting());
            if late {
                rig.0.finish_adopting();
            }
            rig.confirm("r2", 2, 7);
            assert_eq!(rig.outputs().len(), usize::from(late));

            rig.0.handle_map(map(&["r1", "r2"], &["r2"]).into(), false);
            assert!(rig.update("r1", 1));
            rig.confirm("r1", 3, 1);
            assert_eq!(rig.outputs(), ["subscribe r1 3", "unsubscribe r1"]);
        }
    }
}
