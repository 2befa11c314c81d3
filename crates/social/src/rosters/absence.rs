//! The rules for members whose accounts are closed or banned. No I/O.

use super::record::{Role, Roster};

/// Past this, only a leader's place is remembered, so that throwaway accounts cannot fill the record.
const ABSENT_MAX: usize = 100;

impl Roster {
    /// Takes a player out whose account has been closed, and remembers their place for a restore.
    pub fn suspend(&mut self, player: &str) {
        self.arrive(player);
        self.withdraw_invitations(player);
        self.withdraw_code_of(player);
        if !self.has_a_lead() {
            return;
        }
        let Some(mut member) = self.members.remove(player) else { return };
        // One who only stood in for an absent leader has no claim to the lead.
        if member.role == Role::Leader
            && self.absent.values().any(|absent| absent.role == Role::Leader)
        {
            member.role = member.role_before_lead;
        }
        if member.role == Role::Leader || self.absent.len() < ABSENT_MAX {
            member.ready = false;
            self.absent.insert(player.into(), member);
        }
        self.pass_lead_if_needed();
    }

    /// Puts a player back whose account has been restored, if there is room. A leader leads again.
    pub fn resume(&mut self, player: &str) {
        let Some(member) = self.absent.remove(player) else { return };
        if self.seats_taken() >= self.capacity {
            return;
        }
        for stand_in in self.members.values_mut() {
            if member.role == Role::Leader && stand_in.role == Role::Leader {
                stand_in.role = stand_in.role_before_lead;
            }
        }
        self.members.insert(player.into(), member);
        self.pass_lead_if_needed();
    }

    /// Notes whether a player is banned for ever. They stay a member, but lead only if nobody else can.
    pub fn set_banned(&mut self, player: &str, is_banned: bool) {
        if is_banned {
            self.withdraw_invitations(player);
            self.withdraw_code_of(player);
        }
        if let Some(member) = self.members.get_mut(player) {
            member.is_banned = is_banned;
        }
        self.pass_lead_if_needed();
    }
}
