//! The rules for who is in a roster, and at which rank. No I/O.
//!
//! Every rule can be applied twice, since a call may be shown its own result. The players whom a rule
//! names must have been loaded.

use std::cmp::Reverse;

use guildhall_core::prelude::*;
use guildhall_identity::games::Permission;

use super::{
    admission::{INVITATION_LIFETIME, not_open},
    archive::hash_of,
    ranks::Level,
    record::{ApplicationState, Kind, Member, Role, Roster},
};

/// A player who was kicked needs an invitation for this long.
pub const KICK_LIFETIME: Duration = Duration::from_mins(10);
const BANS_MAX: usize = 1000;
/// The stamp of a member's deleted key is kept for longer than any call is retried.
const DELETED_KEY_LIFETIME: Duration = Duration::from_mins(5);

impl Roster {
    /// Returns the rank of a caller who is in `game`. No player means that game's server.
    pub fn level(&self, player: Option<&str>, game: &str) -> Result<Level> {
        let level = match player {
            Some(player) => {
                let member = self.members.get(player).filter(|_| self.is_in(game));
                member.map(|member| self.ranks.level(member))
            }
            None => (self.game == game && self.exists()).then_some(Level::GAME_SERVER),
        };
        level.ok_or_else(not_a_member)
    }

    /// Forgets what has run out, and the times that a wrong clock gave.
    pub fn forget_expired(&mut self, now: Timestamp) {
        let is_young = |at: Timestamp| now < at + micros(INVITATION_LIFETIME);
        self.invited.retain(|_, invitation| is_young(invitation.at));
        self.asking.retain(|_, at| is_young(*at));
        self.applications.retain(|_, applied| is_young(applied.at));
        self.kicked.retain(|_, at| now < *at + micros(KICK_LIFETIME));
        self.code.take_if(|(_, expiry)| *expiry <= now);
        if stamps::is_from_a_wrong_clock(self.led_since, now) {
            self.led_since = now;
        }
        let mut members = Vec::from_iter(self.members.values_mut());
        members.sort_by_key(|member| Reverse(member.joined_at));
        for (juniors, member) in (1..).zip(members) {
            // They keep their order, since the lead passes to whoever has been there longest.
            if stamps::is_from_a_wrong_clock(member.joined_at, now) {
                member.joined_at = now - juniors;
            }
            if stamps::is_from_a_wrong_clock(member.ready_stamp, now) {
                member.ready_stamp = 0;
            }
            member.values.retain(|_, (stamp, value)| {
                value.is_some() || now < *stamp + micros(DELETED_KEY_LIFETIME)
            });
            // The game may have changed what the member's rank allows.
            if !member.rank.is_empty() {
                member.role = self.ranks.role(self.ranks.level(member));
            }
        }
    }

    /// Becomes `new`, with its first member, unless it has been created before.
    pub fn found(&mut self, new: &Self, leader: &str, now: Timestamp) {
        if self.kind == Kind::Void {
            let member = Member { role: Role::Leader, joined_at: now, ..Member::default() };
            let members = [(leader.into(), member)].into();
            *self = Self { members, loaded: std::mem::take(&mut self.loaded), ..new.clone() };
        }
    }

    /// Gives a member a rank. If that is the leader's, the former leader gets `former_leaders_level`.
    pub(super) fn give_rank(&mut self, player: &str, level: Level, former_leaders_level: Level) {
        let ranks = &self.ranks;
        let demote = |member: &mut Member, level| {
            member.role = ranks.role(level);
            member.rank = ranks.own_name(level).into();
            member.role_before_lead = Role::Member;
        };
        let gives_lead = level == ranks.leader();
        for (id, member) in &mut self.members {
            if id != player {
                if gives_lead && member.role == Role::Leader {
                    demote(member, former_leaders_level);
                }
            } else if !gives_lead {
                demote(member, level);
            } else if member.role != Role::Leader {
                member.role_before_lead = std::mem::replace(&mut member.role, Role::Leader);
            }
        }
    }

    /// Returns the members at hand in the order in which the lead would pass to them: by rank, and
    /// then by how long they have been there. Those who are banned come last.
    pub(super) fn line_of_succession(&self) -> Vec<&String> {
        let mut members = Vec::from_iter(&self.members);
        members.sort_by_key(|(_, member)| {
            (member.is_banned, Reverse(self.ranks.level(member)), member.joined_at)
        });
        members.into_iter().map(|(player, _)| player).collect()
    }

    /// Passes the lead on if the leader has gone or is banned.
    pub(super) fn pass_lead_if_needed(&mut self) {
        if self.has_a_lead()
            && let Some(first) = self.line_of_succession().first().map(|first| first.to_string())
        {
            self.give_rank(&first, self.ranks.leader(), Level::LOWEST);
        }
    }

    /// Ends the invitations to and from a player, and their request to join.
    pub(super) fn withdraw_invitations(&mut self, player: &str) {
        self.invited.retain(|invited, invitation| invited != player && invitation.by != player);
        self.asking.remove(player);
        self.applications.remove(player);
    }

    pub(super) fn withdraw_code_of(&mut self, player: &str) {
        if self.code_maker == hash_of(player) {
            self.code = None;
        }
    }

    /// Leaves no trace of a player's id, apart from the activity log.
    pub fn forget(&mut self, player: &str) {
        self.kicked.remove(player);
        self.banned.remove(player);
        self.remove(player);
    }

    /// Takes a player out.
    pub fn remove(&mut self, player: &str) {
        self.withdraw_invitations(player);
        self.members.remove(player);
        self.absent.remove(player);
        self.arriving.remove(player);
        self.pass_lead_if_needed();
        self.dissolve_if_empty();
    }

    pub(super) fn dissolve_if_empty(&mut self) {
        if !self.exists() {
            let Self { kind, game, external_id, ranks, loaded, kicked, .. } = std::mem::take(self);
            *self = Self { kind, game, external_id, ranks, loaded, ..Self::default() };
            // A seat is empty for as long as its player is kicked.
            if matches!(self.kind, Kind::GameRoomSeat { .. }) {
                self.kicked = kicked;
            }
        }
    }

    /// Removes a player, and ends all that they have set in motion.
    fn expel(&mut self, player: &str, by: Level, now: Timestamp) -> Result<()> {
        if let Some(member) = self.members.get(player).or(self.absent.get(player)) {
            let why = "only a member of a lower role can be kicked";
            self.ranks.check_above(by, self.ranks.level(member), why)?;
        }
        let application = self.applications.get(player).cloned();
        let was_asking = self.asking.contains_key(player);
        self.withdraw_code_of(player);
        self.remove(player);
        // An applicant keeps their answer. A member's old application ends with their membership.
        if let Some(applied) = application.filter(|it| it.state != ApplicationState::Accepted) {
            self.applications.insert(player.into(), applied);
        }
        if was_asking {
            self.answer(player, ApplicationState::Declined, now);
        }
        Ok(())
    }

    pub fn kick(&mut self, player: &str, by: Level, now: Timestamp) -> Result<()> {
        let has_applied = self.asking.contains_key(player)
            || self.applications.contains_key(player) && !self.members.contains_key(player);
        if !(has_applied && self.ranks.allows(by, Permission::Admit)) {
            self.ranks.check(by, Permission::Kick)?;
        }
        self.expel(player, by, now)?;
        // Also one who has just left, so that leaving first dodges nothing.
        if self.exists() || matches!(self.kind, Kind::GameRoomSeat { .. }) {
            self.kicked.entry(player.into()).or_insert(now);
        }
        Ok(())
    }

    pub fn ban(&mut self, player: &str, by: Level, now: Timestamp) -> Result<()> {
        self.ranks.check(by, Permission::Ban)?;
        self.expel(player, by, now)?;
        if self.exists() {
            self.banned.entry(player.into()).or_insert(now);
        }
        if self.banned.len() + self.archive.as_ref().map_or(0, |archive| archive.bans) > BANS_MAX {
            bail!(
                resource_exhausted,
                LimitReached { what: "team_bans", limit: BANS_MAX },
                "a team is limited to {BANS_MAX} bans"
            );
        }
        Ok(())
    }

    pub fn unban(&mut self, player: &str, by: Level) -> Result<()> {
        self.ranks.check(by, Permission::Ban)?;
        self.banned.remove(player);
        Ok(())
    }

    pub fn set_rank(&mut self, player: &str, wanted: Level, by: Level) -> Result<()> {
        let member = self.members.get(player).ok_or_else(other_not_a_member)?;
        let present = self.ranks.level(member);
        // A leader who has just handed over has the rank below by the time of a retry.
        if present == wanted && by >= self.ranks.below_leader() {
            return Ok(());
        }
        self.ranks.check(by, Permission::Promote)?;
        if by < self.ranks.leader() {
            let why = "both the old and the new rank must be below your own";
            self.ranks.check_above(by, present.max(wanted), why)?;
        }
        if member.role == Role::Leader {
            bail!(failed_precondition, LeaderNeeded, "make another member the leader first");
        }
        if wanted == self.ranks.leader() && member.is_banned {
            bail!(
                failed_precondition,
                MemberCannotPlay { player: player },
                "a player who is banned for ever cannot lead"
            );
        }
        self.give_rank(player, wanted, self.ranks.below_leader());
        Ok(())
    }

    /// Closes the team to everyone new. A task then removes the members.
    pub fn disband(&mut self, by: Level, now: Timestamp) -> Result<()> {
        self.ranks.check_at_least(by, self.ranks.leader())?;
        for player in std::mem::take(&mut self.asking).into_keys() {
            self.answer(&player, ApplicationState::Declined, now);
        }
        self.is_disbanded = true;
        self.code = None;
        self.invited.clear();
        self.absent.clear();
        self.arriving.clear();
        self.dissolve_if_empty();
        Ok(())
    }

    /// Puts one account in the place of another that is merged into it. Invitations and requests end.
    pub fn replace(&mut self, from: &str, into: &str) {
        self.arrive(from);
        if self.code_maker == hash_of(from) {
            self.code_maker = hash_of(into);
        }
        if let Some(old) = self.members.remove(from) {
            self.invited.remove(into);
            self.asking.remove(into);
            self.arriving.remove(into);
            self.applications.remove(into);
            let new = self.members.entry(into.into()).or_insert(old.clone());
            if self.ranks.level(&old) > self.ranks.level(new) {
                new.role = old.role;
                new.rank = old.rank;
            }
        }
        if let Some(at) = self.kicked.get(from).copied()
            && !self.members.contains_key(into)
            && self.has_a_lead()
        {
            self.kicked.entry(into.into()).or_insert(at);
        }
        self.merge_bans(from, into);
        self.forget(from);
    }

    /// A ban of either account puts out the merged one, unless its rank could have lifted the ban.
    fn merge_bans(&mut self, from: &str, into: &str) {
        let Some(at) = self.banned.remove(into).or(self.banned.remove(from)) else { return };
        let level = self.members.get(into).map(|member| self.ranks.level(member));
        if !level.is_some_and(|level| self.ranks.allows(level, Permission::Ban)) {
            self.withdraw_code_of(into);
            self.banned.insert(into.into(), at);
            self.remove(into);
        }
    }

    /// Refuses a player whom nothing can let in.
    pub(super) fn check_not_shut_out(&self, player: &str) -> Result<()> {
        if self.banned.contains_key(player) || self.is_disbanded { Err(not_open()) } else { Ok(()) }
    }
}

/// The error is the same whether or not the roster exists.
pub fn not_a_member() -> Error {
    refusal!(permission_denied, NotAMember, "you are in no room or team with this id")
}

pub fn other_not_a_member() -> Error {
    refusal!(failed_precondition, OtherNotAMember, "this player is not a member")
}
