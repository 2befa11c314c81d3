//! What has happened in a run so far, by which the promises are judged.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use guildhall_model::Topic;
use tokio::time::Instant;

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
    pub acknowledged: BTreeMap<(Topic, String, String), u32>,
    /// The values that calls which failed may have stored while their player was invisible.
    pub failed_hidden_values: BTreeSet<String>,
    /// The ids of the acknowledged messages of each chat topic.
    pub messages: BTreeMap<Topic, BTreeSet<String>>,
    /// Who revoked whose access to what, and when. It holds until that same party may grant it.
    pub revocations: BTreeMap<(String, String, Topic), Instant>,
    /// Each block ever tried, and whether it certainly stands.
    pub blocks: BTreeMap<(String, String), bool>,
    /// Which of the faults made a node's clock wrong by hours.
    wrong_clocks: Vec<usize>,
    /// The type and the player of each webhook whose cause was acknowledged.
    pub webhooks_owed: Vec<(&'static str, String)>,
    /// The ids of the webhooks that have been posted at least once.
    pub webhooks_tried: BTreeSet<String>,
    /// The jobs and wills of an unknown kind that have been stored.
    pub unknown_tasks: Vec<String>,
    /// So much time has passed that even what a wrong clock put off is due.
    pub has_aged: bool,
}

impl Ledger {
    pub fn begin_fault(&mut self) -> usize {
        self.faults.push(None);
        self.faults.len() - 1
    }

    pub fn end_fault(&mut self, index: usize) {
        self.faults[index] = Some(Instant::now());
    }

    /// While a clock is wrong by hours, stamps cannot order calls, and a kick may end at once. So
    /// nothing that depends on the order of calls is certain any more.
    pub fn begin_wrong_clock(&mut self, fault: usize) {
        self.wrong_clocks.push(fault);
        self.has_aged = false;
        self.revocations.clear();
        self.acknowledged.clear();
        self.blocks.values_mut().for_each(|stands| *stands = false);
    }

    pub fn are_clocks_right_since(&self, time: Instant) -> bool {
        let is_over = |fault: &usize| self.faults[*fault].is_some_and(|end| end + AFTERMATH < time);
        self.wrong_clocks.iter().all(is_over)
    }

    /// A job that a wrong clock scheduled is due hours late.
    pub fn are_jobs_on_time(&self) -> bool {
        self.wrong_clocks.is_empty() || self.has_aged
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

    pub fn is_calm_but_for(&self, fault: Option<usize>, since: Instant) -> bool {
        let is_over = |end: &Option<Instant>| end.is_some_and(|end| end + AFTERMATH < since);
        self.faults.iter().enumerate().all(|(index, end)| Some(index) == fault || is_over(end))
    }

    /// Notes a revocation by a call that began at `started`.
    pub fn revoked(&mut self, by: &str, viewer: &str, topic: &Topic, started: Instant) {
        if !self.are_clocks_right_since(started) {
            return;
        }
        self.revocations.entry((by.into(), viewer.into(), topic.clone())).or_insert(Instant::now());
    }

    pub fn may_grant(&mut self, by: &str, views: &[(&str, &Topic)]) {
        for (viewer, topic) in views {
            self.revocations.remove(&(by.into(), (*viewer).into(), (*topic).clone()));
        }
    }

    pub fn ended_friendship(&mut self, player: &str, other: &str, blocked: bool, started: Instant) {
        self.revoked(player, player, &Topic::player(other), started);
        // A blocked player's calls do not touch the blocker's side, whose own call may be unfinished.
        if !self.blocks.contains_key(&(other.into(), player.into())) {
            self.revoked(player, other, &Topic::player(player), started);
        }
        if blocked && self.are_clocks_right_since(started) {
            self.blocks.insert((player.into(), other.into()), true);
        }
    }
}
