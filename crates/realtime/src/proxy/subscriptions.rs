//! This module subscribes to each topic at every router that may take the topic's writes, and
//! checks the sequence numbers of the updates. It tells the hub when a topic may be read, or must
//! be read again. It does no I/O.
//!
//! A change of the map or of a stream only starts a **review**. That goes through the topics a few
//! at a time, and brings the subscriptions of each up to date.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use foldhash::fast::RandomState;
use guildhall_model::Topic;
use indexmap::IndexMap;

use crate::cluster::{Map, NodeId};

/// One step of a review takes well under a millisecond.
const TOPICS_PER_STEP: usize = 512;
/// A review pauses while a router has this many subscriptions to confirm, so that they never queue
/// for long ahead of the calls and updates on the same stream.
const UNCONFIRMED_MAX: usize = 1024;

pub enum Output {
    /// Subscribes with a ticket, or unsubscribes without one.
    Send { router: NodeId, topic: Topic, ticket: Option<u64> },
    /// The topic must be synced. Its writes will arrive from now on, but earlier ones may have been
    /// missed.
    Sync(Topic),
}

#[derive(Default)]
pub struct Subscriptions {
    map: Arc<Map>,
    topics: IndexMap<Topic, Entry, RandomState>,
    /// The topics before this index have yet to be reviewed. A review goes from the end to the
    /// start, because removing a topic moves the last one into its place.
    unreviewed: usize,
    /// The cluster waits for this proxy before the map's new routers take writes.
    is_awaited: bool,
    /// The last ticket that had been sent when the cluster last stopped waiting.
    last_awaited_ticket: u64,
    streams: Streams,
}

#[derive(Default)]
struct Streams {
    /// The streams that are up.
    up: BTreeMap<NodeId, Stream>,
    last_ticket: u64,
    outputs: VecDeque<Output>,
}

#[derive(Default)]
struct Stream {
    /// Lower tickets were sent on earlier streams.
    first_ticket: u64,
    last_sent: u64,
    last_sent_by_review: u64,
    /// A router confirms subscriptions in the order in which it gets them.
    last_confirmed: u64,
    unconfirmed: usize,
}

struct Entry {
    routes: Vec<Route>,
    /// The hub has been told that it may read the topic.
    is_readable: bool,
    /// The hub must be told to sync the topic. [`Streams::sync_if_due`] decides when.
    needs_sync: bool,
}

/// One topic's subscription at one router.
struct Route {
    router: NodeId,
    /// The ticket of the last request. It tells the answer to that request apart from earlier
    /// answers.
    ticket: u64,
    /// The number of the last update. It is `None` until the router has confirmed the subscription.
    sequence: Option<u64>,
    /// The router may have taken writes while the subscription was not confirmed.
    missed: bool,
    /// The router takes no more writes to the topic. It has been asked to confirm that it has sent
    /// its last update.
    retiring: bool,
}

impl Streams {
    /// Returns whether the route was requested on a stream that is still up.
    fn carry(&self, route: &Route) -> bool {
        self.up.get(&route.router).is_some_and(|stream| route.ticket >= stream.first_ticket)
    }

    fn subscribe(&mut self, topic: &Topic, route: &mut Route) {
        let Some(stream) = self.up.get_mut(&route.router) else {
            route.missed = true;
            return;
        };
        self.last_ticket += 1;
        route.ticket = self.last_ticket;
        stream.last_sent = route.ticket;
        stream.unconfirmed += 1;
        let router = route.router.clone();
        self.outputs.push_back(Output::Send {
            router,
            topic: topic.clone(),
            ticket: Some(route.ticket),
        });
    }

    fn unsubscribe(&mut self, topic: &Topic, route: &Route) {
        if self.carry(route) {
            let router = route.router.clone();
            self.outputs.push_back(Output::Send { router, topic: topic.clone(), ticket: None });
        }
    }

    fn open(&mut self, topic: &Topic, router: &NodeId, missed: bool) -> Route {
        let mut route =
            Route { router: router.clone(), ticket: 0, sequence: None, missed, retiring: false };
        self.subscribe(topic, &mut route);
        route
    }

    /// Brings one topic's routes up to date with the map and the streams.
    fn review(&mut self, map: &Map, topic: &Topic, entry: &mut Entry, is_awaited: bool) {
        let mut wanted = map.subscription_routers(topic);
        entry.routes.retain_mut(|route| {
            let is_wanted = wanted.remove(&route.router);
            if !self.carry(route) {
                // The sequence numbers of a new stream are unrelated to those of the last one.
                route.sequence = None;
                route.missed = true;
            }
            if is_wanted {
                route.retiring = false;
                if !self.carry(route) {
                    self.subscribe(topic, route);
                }
            } else if route.sequence.is_none() {
                entry.needs_sync = true;
                self.unsubscribe(topic, route);
                return false;
            } else if !std::mem::replace(&mut route.retiring, true) {
                self.subscribe(topic, route);
            }
            true
        });
        entry.routes.reserve_exact(wanted.len());
        entry.routes.extend(wanted.into_iter().map(|router| self.open(topic, router, !is_awaited)));
        self.sync_if_due(topic, entry);
    }

    /// Tells the hub to sync the topic, if that is needed. The first sync waits until every
    /// connected router has confirmed. A later sync waits for no router, so that a slow router
    /// cannot delay a revocation.
    fn sync_if_due(&mut self, topic: &Topic, entry: &mut Entry) {
        let awaited =
            |route: &Route| route.sequence.is_none() && self.up.contains_key(&route.router);
        if entry.needs_sync && (entry.is_readable || !entry.routes.iter().any(awaited)) {
            entry.is_readable = true;
            entry.needs_sync = false;
            self.outputs.push_back(Output::Sync(topic.clone()));
        }
    }
}

impl Subscriptions {
    pub fn subscribe(&mut self, topic: Topic) {
        let mut entry = Entry { routes: Vec::new(), is_readable: false, needs_sync: true };
        self.streams.review(&self.map, &topic, &mut entry, false);
        self.topics.insert(topic, entry);
    }

    pub fn unsubscribe(&mut self, topic: &Topic) {
        for route in self.topics.swap_remove(topic).into_iter().flat_map(|entry| entry.routes) {
            self.streams.unsubscribe(topic, &route);
        }
        self.unreviewed = self.unreviewed.min(self.topics.len());
    }

    pub fn handle_router_up(&mut self, router: &NodeId) {
        let stream = Stream { first_ticket: self.streams.last_ticket + 1, ..Stream::default() };
        self.streams.up.insert(router.clone(), stream);
        self.unreviewed = self.topics.len();
    }

    pub fn handle_router_down(&mut self, router: &NodeId) {
        self.streams.up.remove(router);
        self.unreviewed = self.topics.len();
    }

    /// Starts to move the subscriptions to the routers of a new map. `is_awaited` is false if the
    /// cluster is not waiting for this proxy, so that new routers may be taking writes already.
    pub fn handle_map(&mut self, map: Arc<Map>, is_awaited: bool) {
        let streams_before = self.streams.up.len();
        self.streams.up.retain(|router, _| map.members.contains_key(router));
        if !map.has_same_routers(&self.map) || self.streams.up.len() < streams_before {
            self.unreviewed = self.topics.len();
        }
        self.map = map;
        self.is_awaited = is_awaited;
        if !is_awaited {
            self.finish_adopting();
        }
    }

    pub fn can_review(&self) -> bool {
        let has_room = |stream: &Stream| stream.unconfirmed < UNCONFIRMED_MAX;
        self.unreviewed > 0 && self.streams.up.values().all(has_room)
    }

    pub fn review_some(&mut self) {
        let start = self.unreviewed.saturating_sub(TOPICS_PER_STEP);
        for (topic, entry) in &mut self.topics[start..self.unreviewed] {
            self.streams.review(&self.map, topic, entry, self.is_awaited);
        }
        self.unreviewed = start;
        for stream in self.streams.up.values_mut() {
            stream.last_sent_by_review = stream.last_sent;
        }
    }

    /// Returns whether the review has ended, and the router has confirmed all that it asked for.
    pub fn is_caught_up_with(&self, router: &NodeId) -> bool {
        let is_confirmed = |stream: &Stream| stream.last_confirmed >= stream.last_sent_by_review;
        self.unreviewed == 0 && self.streams.up.get(router).is_none_or(is_confirmed)
    }

    /// Returns whether the cluster must still wait for subscriptions that the last map added.
    pub fn is_adopting(&self) -> bool {
        let is_behind = |router| !self.is_caught_up_with(router);
        self.is_awaited && (self.unreviewed > 0 || self.streams.up.keys().any(is_behind))
    }

    /// Notes that routers may now take writes under the last map without waiting for this proxy. A
    /// subscription that is still unconfirmed will therefore need a sync.
    pub fn finish_adopting(&mut self) {
        self.is_awaited = false;
        self.last_awaited_ticket = self.streams.last_ticket;
    }

    /// Returns whether every router that may take the topic's writes is sending them here.
    pub fn is_confirmed(&self, topic: &Topic) -> bool {
        let Some((index, _, entry)) = self.topics.get_full(topic) else { return false };
        let is_confirmed = |route: &Route| route.sequence.is_some() && self.streams.carry(route);
        let is_reviewed = index >= self.unreviewed || self.is_awaited;
        is_reviewed && entry.routes.iter().all(is_confirmed)
    }

    pub fn handle_subscribed(
        &mut self,
        router: &NodeId,
        topic: &Topic,
        ticket: u64,
        sequence: u64,
    ) {
        let Some(stream) = self.streams.up.get_mut(router) else { return };
        if ticket < stream.first_ticket {
            return;
        }
        stream.last_confirmed = ticket;
        stream.unconfirmed = stream.unconfirmed.saturating_sub(1);
        let Some(entry) = self.topics.get_mut(topic) else { return };
        let answered = |route: &Route| route.router == *router && route.ticket == ticket;
        let Some(index) = entry.routes.iter().position(answered) else { return };
        let route = &mut entry.routes[index];
        let has_gap = match route.sequence.replace(sequence) {
            Some(last) => last != sequence,
            None => ticket <= self.last_awaited_ticket,
        };
        entry.needs_sync |= std::mem::take(&mut route.missed) || has_gap;
        if route.retiring {
            self.streams.unsubscribe(topic, &entry.routes.remove(index));
        }
        self.streams.sync_if_due(topic, entry);
    }

    /// Checks the sequence number of an update. Returns whether the update belongs to a confirmed
    /// subscription, and so should be forwarded.
    pub fn handle_update(&mut self, router: &NodeId, topic: &Topic, sequence: u64) -> bool {
        self.advance(router, topic, sequence, false)
    }

    pub fn handle_lost(&mut self, router: &NodeId, topic: &Topic, sequence: u64) {
        self.advance(router, topic, sequence, true);
    }

    fn advance(&mut self, router: &NodeId, topic: &Topic, sequence: u64, is_lost: bool) -> bool {
        let Some(entry) = self.topics.get_mut(topic) else { return false };
        let route = entry.routes.iter_mut().find(|route| route.router == *router);
        let Some(last) = route.and_then(|route| route.sequence.as_mut()) else { return false };
        entry.needs_sync |= is_lost || *last + 1 != sequence;
        // The notice of a lost update may come after later updates.
        *last = sequence.max(*last);
        self.streams.sync_if_due(topic, entry);
        true
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        self.streams.outputs.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::map::{Change, tests::map};

    struct Rig(Subscriptions, Topic);

    impl Rig {
        /// Creates a rig with streams to `r1` and `r2`, and a confirmed subscription at each of
        /// `routers`.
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
            self.0.handle_update(&router.into(), &self.1, sequence)
        }

        fn outputs(&mut self) -> Vec<String> {
            while self.0.can_review() {
                self.0.review_some();
            }
            let describe = |output| match output {
                Output::Sync(_) => "sync".into(),
                Output::Send { router, ticket: Some(ticket), .. } => {
                    format!("subscribe {router} {ticket}")
                }
                Output::Send { router, .. } => format!("unsubscribe {router}"),
            };
            std::iter::from_fn(|| self.0.poll_output()).map(describe).collect()
        }
    }

    #[test]
    fn a_gap_or_a_lost_last_update_makes_it_sync() {
        let mut rig = Rig::new(&["r1", "r2"]);
        assert!(rig.update("r1", 1) && rig.update("r2", 1) && rig.outputs().is_empty());
        rig.update("r1", 3);
        rig.0.handle_lost(&"r2".into(), &rig.1.clone(), 2);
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
            rig.0.handle_map(Map { change, ..map(&["r1", "r2"], &["r1"]) }.into(), true);
            assert!(rig.outputs() == ["subscribe r2 2"] && rig.0.is_adopting());
            if late {
                rig.0.finish_adopting();
            }
            rig.confirm("r2", 2, 7);
            assert_eq!(rig.outputs().len(), usize::from(late));

            rig.0.handle_map(map(&["r1", "r2"], &["r2"]).into(), false);
            assert_eq!(rig.outputs(), ["subscribe r1 3"]);
            assert!(rig.update("r1", 1));
            rig.confirm("r1", 3, 1);
            assert_eq!(rig.outputs(), ["unsubscribe r1"]);
        }
    }

    #[test]
    fn a_review_waits_for_the_router_and_misses_no_topic_when_others_are_removed() {
        let mut rig = Rig::new(&["r1"]);
        let topic = |number: usize| Topic::player(&number.to_string());
        let count = 5 * UNCONFIRMED_MAX;
        rig.0.handle_router_down(&"r1".into());
        (0..count).for_each(|number| rig.0.subscribe(topic(number)));
        rig.outputs();
        rig.0.handle_router_up(&"r1".into());

        let mut removed = 0;
        while !rig.0.is_caught_up_with(&"r1".into()) {
            while rig.0.can_review() {
                rig.0.review_some();
            }
            let outputs = Vec::from_iter(std::iter::from_fn(|| rig.0.poll_output()));
            assert!(outputs.len() < 3 * UNCONFIRMED_MAX);
            for output in outputs {
                if let Output::Send { router, topic, ticket: Some(ticket) } = output {
                    rig.0.handle_subscribed(&router, &topic, ticket, 0);
                }
            }
            rig.0.unsubscribe(&topic(removed));
            removed += 1;
        }
        assert!(removed > 2 && (removed..count).all(|number| rig.0.is_confirmed(&topic(number))));
    }
}
