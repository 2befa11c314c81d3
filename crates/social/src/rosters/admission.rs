//! The rules for the ways into a roster: joining, invitations, requests and swaps. No I/O.

use guildhall_core::prelude::*;

use super::{
    archive::hash_of,
    ranks::Level,
    record::{ApplicationState, Applied, Arrival, Invitation, Member, Roster},
};

/// This is counted apart for a roster's invitations, its requests to join, and a player's invitations.
pub const PENDING_MAX: usize = 100;
pub const INVITATION_LIFETIME: Duration = days(7);

/// Whether a player may come without an invitation.
#[derive(Clone, Copy, PartialEq)]
pub enum Welcome {
    No,
    /// They may, unless they have just been kicked.
    Yes,
    /// The game's server has said so, which counts as an invitation.
    ByGameServer,
}

impl From<bool> for Welcome {
    fn from(is_welcome: bool) -> Self {
        if is_welcome { Self::Yes } else { Self::No }
    }
}

impl Roster {
    fn check_may_join(&self, player: &str, welcome: Welcome) -> Result<()> {
        self.check_not_shut_out(player)?;
        let is_welcome = match welcome {
            Welcome::No => false,
            Welcome::Yes => self.is_active() && !self.kicked.contains_key(player),
            Welcome::ByGameServer => self.exists(),
        };
        if !is_welcome && !self.invited.contains_key(player) {
            return Err(not_open());
        }
        if self.seats_taken() >= self.capacity && !self.arriving.contains_key(player) {
            return Err(full(self.capacity));
        }
        Ok(())
    }

    pub fn join(&mut self, player: &str, welcome: Welcome, now: Timestamp) -> Result<()> {
        if !self.members.contains_key(player) {
            self.check_may_join(player, welcome)?;
            self.seat(player, now);
        }
        Ok(())
    }

    /// Does the same, and gives a new member a rank below the leader's.
    pub fn join_at_rank(&mut self, player: &str, level: Level, now: Timestamp) -> Result<()> {
        if !self.members.contains_key(player) {
            self.join(player, Welcome::ByGameServer, now)?;
            self.give_rank(player, level.min(self.ranks.below_leader()), Level::LOWEST);
            self.pass_lead_if_needed();
        }
        Ok(())
    }

    fn seat(&mut self, player: &str, now: Timestamp) {
        self.invited.remove(player);
        self.absent.remove(player);
        self.arriving.remove(player);
        self.kicked.remove(player);
        if self.asking.remove(player).is_some() {
            self.answer(player, ApplicationState::Accepted, now);
        } else {
            self.applications.remove(player);
        }
        self.members.insert(player.into(), Member { joined_at: now, ..Member::default() });
        self.pass_lead_if_needed();
    }

    pub fn invite(&mut self, player: &str, invitation: &Invitation) -> Result<()> {
        if self.banned.contains_key(player) {
            return Err(banned_from_team());
        }
        self.check_not_shut_out(player)?;
        // It replaces an earlier one, which the player may have dismissed, or whose sender they block.
        if !self.members.contains_key(player) {
            self.invited.insert(player.into(), invitation.clone());
        }
        check_pending(self.invited.len(), "invitations")
    }

    pub fn set_code(&mut self, hash: &str, expires_at: Timestamp, by: &str) {
        if self.code.as_ref().is_none_or(|(old, _)| old != hash) {
            self.code = Some((hash.into(), expires_at));
            self.code_maker = hash_of(by);
        }
    }

    /// If `is_shown` is false, only the applicant sees the request.
    pub fn ask(&mut self, player: &str, applied: &Applied, is_shown: bool) -> Result<()> {
        self.check_not_shut_out(player)?;
        if self.members.contains_key(player) {
            return Ok(());
        }
        if !self.is_active() || self.kicked.contains_key(player) || self.card.closed_to_requests {
            return Err(not_open());
        }
        let is_asking = self.asking.contains_key(player);
        check_pending(self.asking.len() + usize::from(!is_asking), "requests to join")?;
        let is_repeat = self
            .applications
            .get(player)
            .is_some_and(|old| old.state == ApplicationState::Pending && old.text == applied.text);
        if is_repeat && (is_asking || !is_shown) {
            return Ok(());
        }
        self.applications.insert(player.into(), applied.clone());
        self.asking.remove(player);
        if is_shown {
            self.asking.insert(player.into(), applied.at);
        }
        Ok(())
    }

    pub(super) fn answer(&mut self, player: &str, state: ApplicationState, at: Timestamp) {
        self.applications.insert(player.into(), Applied { state, at, ..Applied::default() });
    }

    /// Keeps a seat for a player who must first leave `old_team`. This decides the swap.
    pub fn reserve_seat(
        &mut self,
        player: &str,
        welcome: Welcome,
        (old_team, joined_old_team_at): (&str, Timestamp),
        now: Timestamp,
    ) -> Result<()> {
        if self.members.contains_key(player) || self.arriving.contains_key(player) {
            return Ok(());
        }
        self.check_may_join(player, welcome)?;
        let sole_member = self.leader().filter(|_| self.member_count() == 1).cloned();
        let arrival =
            Arrival { at: now, old_team: old_team.into(), joined_old_team_at, sole_member };
        self.arriving.insert(player.into(), arrival);
        Ok(())
    }

    /// Takes a player out of their old team, unless the swap is called off.
    ///
    /// Two players who are alone and accept each other's invitations want to be together. So a player
    /// stays if the other has come to them. If both are on their way, the one with the greater id stays.
    pub(super) fn leave_for(&mut self, player: &str, arrival: &Arrival) {
        let is_visited = arrival.sole_member.as_ref().is_some_and(|other| {
            self.members.contains_key(other)
                || self.arriving.contains_key(other) && other.as_str() < player
        });
        let Some(member) = self.members.get_mut(player) else { return };
        if member.joined_at > arrival.joined_old_team_at || member.cancelled_swap == arrival.at {
            return;
        }
        if is_visited {
            member.cancelled_swap = arrival.at;
        } else {
            self.remove(player);
        }
    }

    /// Gives a player the seat that was kept for them, if there is one.
    pub(super) fn arrive(&mut self, player: &str) {
        if let Some(arrival) = self.arriving.get(player) {
            self.seat(player, arrival.at);
        }
    }

    pub(super) fn cancel_arrival(&mut self, player: &str) {
        self.arriving.remove(player);
        self.dissolve_if_empty();
    }
}

fn check_pending(count: usize, what: &str) -> Result<()> {
    if count > PENDING_MAX {
        bail!(
            resource_exhausted,
            LimitReached { what: what.replace(' ', "_"), limit: PENDING_MAX },
            "the limit is {PENDING_MAX} unanswered {what}"
        );
    }
    Ok(())
}

pub fn full(capacity: usize) -> Error {
    refusal!(
        resource_exhausted,
        Full { capacity: capacity },
        "it is full; the capacity is {capacity}"
    )
}

pub fn banned_from_team() -> Error {
    refusal!(failed_precondition, BannedFromTeam, "this player is banned from the team")
}

/// The error is the same whether the roster is closed, is gone, or has a member who blocks the caller.
pub fn not_open() -> Error {
    refusal!(permission_denied, NotOpen, "no team or group with this id is open to you")
}
