//! Which officers are notified of requests to join. No I/O.
//!
//! The record names them, so a request needs none of their entries. The leader is always notified.

use std::cmp::Reverse;

use guildhall_core::prelude::*;
use guildhall_identity::games::Permission;

use super::record::{Member, Role, Roster};

/// With the leader, these are 25. So one request cannot cost hundreds of writes. The other officers see
/// it in the team's list.
const NOTIFIED_OFFICERS_MAX: usize = 24;

impl Roster {
    /// Brings the notified officers up to date with the members at hand, after a change from `before`.
    /// A place that becomes free goes to the next officer whom a change is about, or who makes one.
    pub(super) fn choose_notified_officers(&mut self, before: &Self) {
        if !self.is_team() {
            return;
        }
        let mut candidates = BTreeMap::new();
        for (player, rank) in &self.notified {
            if !before.members.contains_key(player) {
                let officer =
                    Member { role: Role::Moderator, rank: rank.clone(), ..Member::default() };
                candidates.insert(player.clone(), officer);
            }
        }
        let below_leader = self.members.iter().filter(|(_, member)| member.role == Role::Moderator);
        candidates.extend(below_leader.map(|(player, member)| (player.clone(), member.clone())));

        let mut officers = Vec::from_iter(candidates);
        officers.retain(|(_, it)| self.ranks.allows(self.ranks.level(it), Permission::Admit));
        // Within a rank, those who are notified already keep their places.
        officers.sort_by_key(|(player, officer)| {
            (Reverse(self.ranks.level(officer)), !self.notified.contains_key(player))
        });
        officers.truncate(NOTIFIED_OFFICERS_MAX);
        self.notified = officers.into_iter().map(|(player, it)| (player, it.rank)).collect();
    }
}
