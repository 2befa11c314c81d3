//! Leases, and judging them. A node only ever measures on its own monotonic clock. No I/O.

use std::{collections::BTreeMap, time::Duration};

use guildhall_model::Timestamp;
use guildhall_store::Record;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::NodeId;

/// A node whose lease stands still for this long is declared dead.
pub const LEASE_PERIOD: Duration = Duration::from_secs(10);
pub const RENEWAL_INTERVAL: Duration = Duration::from_secs(2);
/// Two renewals have been missed.
const OVERDUE: Duration = Duration::from_secs(5);

/// One run of one node. The record's version is its counter. Renewing it and declaring it dead
/// are both compare-and-set, so only one of the two can follow any renewal.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lease {
    pub dead: bool,
    pub leaving: bool,
    /// It cannot reach a live router.
    pub stale: bool,
    /// The routers waiting to enter the map that it has a stream to.
    pub reaches: Vec<NodeId>,
    /// The version of the map that the node now acts on.
    pub adopted: u64,
    pub load: Load,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Load {
    pub connections: u64,
    pub topics: u64,
    pub writes_per_second: u64,
    pub deliveries_per_second: u64,
    /// The median and the 99th percentile.
    pub write_micros: [u64; 2],
}

impl Record for Lease {
    const KIND: &'static str = "lease";

    fn lifetime(&self) -> Option<Duration> {
        Some(Duration::from_secs(7 * 24 * 3600))
    }
}

/// For how long this node has seen each other node's counter stand still.
#[derive(Default)]
pub struct Watch {
    counters: BTreeMap<NodeId, (Timestamp, Instant)>,
    surveyed_at: Option<Instant>,
    /// From when its surveys will have gone well for long enough, if they go on going well.
    judges_from: Option<Instant>,
}

impl Watch {
    /// This node's own store calls have failed, so the others' may have too.
    pub fn interrupt(&mut self) {
        self.judges_from = None;
    }

    pub fn observe(&mut self, counters: impl Iterator<Item = (NodeId, Timestamp)>, now: Instant) {
        let gap = self.surveyed_at.replace(now).map_or(Duration::ZERO, |last| now - last);
        if self.judges_from.is_none() || gap >= OVERDUE {
            // After a real outage, the driver may take another node ten seconds more to reconnect.
            self.judges_from =
                Some(now + if gap >= OVERDUE { 2 * LEASE_PERIOD } else { LEASE_PERIOD });
        }
        let seen = |(node, counter): (NodeId, Timestamp)| {
            let unchanged = self.counters.get(&node).copied().filter(|(held, _)| *held == counter);
            (node, unchanged.unwrap_or((counter, now)))
        };
        self.counters = counters.map(seen).collect();
    }

    pub fn overdue(&self) -> Vec<NodeId> {
        self.still_for(OVERDUE)
    }

    pub fn expired(&self) -> Vec<NodeId> {
        let watched_enough = self.judges_from.is_some_and(|from| self.surveyed_at >= Some(from));
        if watched_enough { self.still_for(LEASE_PERIOD) } else { Vec::new() }
    }

    fn still_for(&self, period: Duration) -> Vec<NodeId> {
        let is_still = |since: Instant| self.surveyed_at.is_some_and(|last| last - since >= period);
        self.counters
            .iter()
            .filter(|(_, (_, since))| is_still(*since))
            .map(|(node, _)| node.clone())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first survey that finds a still counter expired, with surveys at these seconds.
    fn expiry(surveys: impl IntoIterator<Item = u64>, failure_before: u64) -> Option<u64> {
        let (mut watch, start) = (Watch::default(), Instant::now());
        surveys.into_iter().find(|second| {
            if *second == failure_before {
                watch.interrupt();
            }
            let counters = [("still".into(), 1), ("rising".into(), *second as i64)];
            watch.observe(counters.into_iter(), start + Duration::from_secs(*second));
            assert!(!watch.overdue().contains(&"rising".into()));
            watch.expired() == ["still".into()]
        })
    }

    #[test]
    fn a_node_is_dead_only_after_a_whole_period_of_successful_watching() {
        assert_eq!(expiry((0..40).step_by(2), 99), Some(10));
        assert_eq!(expiry((0..40).step_by(2), 8), Some(18));
        assert_eq!(expiry([0, 2].into_iter().chain((30..60).step_by(2)), 99), Some(50));
    }
}
