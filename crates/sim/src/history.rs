//! The history of a run so far. The checks use it to decide what the promises require.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use guildhall_model::Topic;
use tokio::time::Instant;

/// For this long after a fault ends, the cluster may still be detecting it or recovering from it.
const RECOVERY_TIME: Duration = Duration::from_secs(25);

#[derive(Default)]
pub struct History {
    /// The time at which each fault ended. `None` means that the fault is still active.
    faults: Vec<Option<Instant>>,
    /// Whether a fault has killed a node whose only role is router.
    pub has_killed_a_router: bool,
    pub has_drained: bool,
    /// The greatest number whose write was acknowledged, for each topic, type and key.
    pub acknowledged: BTreeMap<(Topic, String, String), u32>,
    /// The values that failed calls may have stored while their player was invisible.
    pub failed_hidden_values: BTreeSet<String>,
    /// The ids of the acknowledged messages in each chat topic.
    pub messages: BTreeMap<Topic, BTreeSet<String>>,
    /// The time of each revocation of access. The key is the party that revoked the access, the
    /// viewer who lost it, and the topic. An entry stays until the same party makes a call that may
    /// grant the access again.
    pub revocations: BTreeMap<(String, String, Topic), Instant>,
    /// Every block that was attempted, by blocker and blocked player. The value says whether the
    /// block is certainly in effect.
    pub blocks: BTreeMap<(String, String), bool>,
    /// The indexes of the faults that made a node's clock wrong by hours.
    wrong_clocks: Vec<usize>,
    /// The webhooks that must arrive, because the call that causes them was acknowledged. Each
    /// entry is an event type and a player.
    pub webhooks_expected: Vec<(&'static str, String)>,
    /// The ids of the webhooks that have been posted at least once.
    pub webhooks_tried: BTreeSet<String>,
    /// The jobs and wills of an unknown kind that have been stored.
    pub unknown_tasks: Vec<String>,
    /// Whether so much time has passed that even the jobs that a wrong clock delayed are due.
    pub have_days_passed: bool,
}

impl History {
    pub fn begin_fault(&mut self) -> usize {
        self.faults.push(None);
        self.faults.len() - 1
    }

    pub fn end_fault(&mut self, index: usize) {
        self.faults[index] = Some(Instant::now());
    }

    /// Records that a fault makes a clock wrong by hours. Timestamps then cannot order calls, and a
    /// kick may expire at once. This function therefore discards every expectation that depends on
    /// the order of calls.
    pub fn begin_wrong_clock(&mut self, fault: usize) {
        self.wrong_clocks.push(fault);
        self.have_days_passed = false;
        self.revocations.clear();
        self.acknowledged.clear();
        self.blocks.values_mut().for_each(|is_certain| *is_certain = false);
    }

    pub fn are_clocks_right_since(&self, time: Instant) -> bool {
        let is_over =
            |fault: &usize| self.faults[*fault].is_some_and(|end| end + RECOVERY_TIME < time);
        self.wrong_clocks.iter().all(is_over)
    }

    /// Checks whether jobs can be expected to have run. A job that was scheduled on a wrong clock
    /// may be due hours late.
    pub fn are_jobs_on_time(&self) -> bool {
        self.wrong_clocks.is_empty() || self.have_days_passed
    }

    pub fn is_fault_free_since(&self, time: Instant) -> bool {
        self.is_fault_free_except(None, time)
    }

    /// Checks whether the only disturbance so far is the death of one router. The backup routers
    /// must hide that fault from clients.
    pub fn is_only_a_router_down(&self) -> bool {
        self.has_killed_a_router && self.has_one_fault()
    }

    pub fn has_one_fault(&self) -> bool {
        self.faults.len() == 1 && !self.has_drained
    }

    /// Checks that the cluster had recovered from every fault before `since`, and that no fault has
    /// begun after that. The fault with the index `fault` is ignored.
    pub fn is_fault_free_except(&self, fault: Option<usize>, since: Instant) -> bool {
        let is_over = |end: &Option<Instant>| end.is_some_and(|end| end + RECOVERY_TIME < since);
        self.faults.iter().enumerate().all(|(index, end)| Some(index) == fault || is_over(end))
    }

    /// Records that `by` revoked the access of `viewer` to `topic`, in a call that began at
    /// `started`.
    pub fn record_revocation(&mut self, by: &str, viewer: &str, topic: &Topic, started: Instant) {
        if !self.are_clocks_right_since(started) {
            return;
        }
        self.revocations.entry((by.into(), viewer.into(), topic.clone())).or_insert(Instant::now());
    }

    /// Forgets the revocations by `by` that its next call may undo. Each of the `views` is a viewer
    /// and a topic.
    pub fn record_possible_grant(&mut self, by: &str, views: &[(&str, &Topic)]) {
        for (viewer, topic) in views {
            self.revocations.remove(&(by.into(), (*viewer).into(), (*topic).clone()));
        }
    }

    pub fn record_ended_friendship(
        &mut self,
        player: &str,
        other: &str,
        blocked: bool,
        started: Instant,
    ) {
        self.record_revocation(player, player, &Topic::player(other), started);
        // If `other` may have blocked `player`, this call proves nothing about the access of
        // `other`. A blocked player's calls do not change the blocker's side, and the blocker's own
        // call may not have finished.
        if !self.blocks.contains_key(&(other.into(), player.into())) {
            self.record_revocation(player, other, &Topic::player(player), started);
        }
        if blocked && self.are_clocks_right_since(started) {
            self.blocks.insert((player.into(), other.into()), true);
        }
    }
}
