//! The roster record, and the rules for changing it. No I/O. Its fields are part of the data format.
//! Every rule can be applied twice, since a call may be shown its own result.

use std::{cmp::Reverse, collections::BTreeMap, str::FromStr, time::Duration};

use guildhall_model::{
    Error, Reason, Result, Timestamp,
    limits::{INVITATION_LIFETIME, MARKER_HORIZON, PENDING_MAX},
    micros,
};
use guildhall_store::Record;
use serde::{Deserialize, Serialize};

use crate::stamps;

const KICK_LIFETIME: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Never created, or deleted.
    #[default]
    Void,
    Direct,
    Group,
    Team {
        name: String,
        lasting: bool,
    },
    /// It may have too many members for one record, so each has a roster of their own.
    GameRoom,
    GameRoomSeat {
        room: String,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    Member,
    Moderator,
    Leader,
    /// Never stored.
    GameServer,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Member {
    pub role: Role,
    pub joined_at: Timestamp,
    pub ready: bool,
    /// The newest stamp that the player has given `ready`.
    pub ready_stamp: Timestamp,
    /// In a direct room, which is followed and listed only for a time after its last message.
    pub linked_until: Timestamp,
    pub listed_until: Timestamp,
    pub with_stranger: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Roster {
    pub kind: Kind,
    /// Empty for a room that is in all games.
    pub game: String,
    pub name: String,
    pub capacity: usize,
    pub open: bool,
    pub open_to_friends: bool,
    /// The hash of the code for joining, and when it expires.
    pub code: Option<(String, Timestamp)>,
    pub members: BTreeMap<String, Member>,
    /// Each with when, and by whom.
    pub invited: BTreeMap<String, (Timestamp, String)>,
    pub asking: BTreeMap<String, Timestamp>,
    pub kicked: BTreeMap<String, Timestamp>,
    /// A direct room is forgotten after this. Zero is never.
    pub kept_until: Timestamp,
}

impl Record for Roster {
    const KIND: &'static str = "roster";

    fn purge_time(&self, version: Timestamp) -> Option<Timestamp> {
        let ends = !self.exists() || self.kept_until != 0;
        // It outlives the markers that it projects.
        ends.then(|| version.max(self.kept_until) + 2 * micros(MARKER_HORIZON))
    }
}

impl Role {
    pub fn as_str(self) -> &'static str {
        ["member", "moderator", "leader", "game's server"][self as usize]
    }

    pub fn check_at_least(self, least: Self) -> Result<()> {
        if self < least {
            return Err(Error::permission_denied(format!(
                "this needs the role \"{}\"",
                least.as_str()
            )));
        }
        Ok(())
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let role = [Self::Member, Self::Moderator, Self::Leader]
            .into_iter()
            .find(|role| name.is_empty() || role.as_str() == name);
        role.ok_or_else(|| {
            Error::invalid_argument("role is \"member\", \"moderator\" or \"leader\"")
        })
    }
}

impl Roster {
    pub fn exists(&self) -> bool {
        self.kind == Kind::GameRoom || !self.members.is_empty()
    }

    pub fn is_team(&self) -> bool {
        matches!(self.kind, Kind::Team { .. })
    }

    pub fn is_party(&self) -> bool {
        matches!(self.kind, Kind::Team { lasting: false, .. })
    }

    pub fn is_in(&self, game: &str) -> bool {
        self.game.is_empty() || self.game == game
    }

    pub fn leader(&self) -> Option<&String> {
        self.members.iter().find(|(_, member)| member.role == Role::Leader).map(|(id, _)| id)
    }

    /// Of a player who is in a game, or with no player of that game's server.
    pub fn role(&self, player: Option<&str>, game: &str) -> Result<Role> {
        let role = match player {
            Some(player) => {
                self.members.get(player).filter(|_| self.is_in(game)).map(|member| member.role)
            }
            None => (self.game == game && self.exists()).then_some(Role::GameServer),
        };
        role.ok_or_else(not_a_member)
    }

    pub fn check_may_invite(&self, role: Role) -> Result<()> {
        role.check_at_least(if self.is_party() { Role::Member } else { Role::Moderator })
    }

    /// Forgets what has run out, and the times that a wrong clock gave.
    pub fn tidy(&mut self, now: Timestamp) {
        self.invited.retain(|_, (at, _)| now < *at + micros(INVITATION_LIFETIME));
        self.asking.retain(|_, at| now < *at + micros(INVITATION_LIFETIME));
        self.kicked.retain(|_, at| now < *at + micros(KICK_LIFETIME));
        self.code.take_if(|(_, expiry)| *expiry <= now);
        let mut members = Vec::from_iter(self.members.values_mut());
        members.sort_by_key(|member| std::cmp::Reverse(member.joined_at));
        for (juniors, member) in (1..).zip(members) {
            // They keep their order, since the lead passes to whoever has been there longest.
            if stamps::is_from_a_wrong_clock(member.joined_at, now) {
                member.joined_at = now - juniors;
            }
            if stamps::is_from_a_wrong_clock(member.ready_stamp, now) {
                member.ready_stamp = 0;
            }
        }
    }

    /// Becomes `new`, with its first member, unless it has been created before.
    pub fn found(&mut self, new: &Self, leader: &str, now: Timestamp) {
        if self.kind == Kind::Void {
            let leader =
                (leader.into(), Member { role: Role::Leader, joined_at: now, ..Member::default() });
            *self = Self { members: [leader].into(), ..new.clone() };
        }
    }

    /// `is_welcome` says whether the player may come without an invitation.
    pub fn join(&mut self, player: &str, is_welcome: bool, now: Timestamp) -> Result<()> {
        if self.members.contains_key(player) {
            return Ok(());
        }
        let is_welcome = is_welcome && self.exists() && !self.kicked.contains_key(player);
        if !is_welcome && !self.invited.contains_key(player) {
            return Err(not_open());
        }
        if self.members.len() >= self.capacity {
            let message = format!("it is full; the capacity is {}", self.capacity);
            return Err(Reason::Full.explains(Error::resource_exhausted(message)));
        }
        self.remove(player);
        self.members.insert(player.into(), Member { joined_at: now, ..Member::default() });
        Ok(())
    }

    pub fn invite(&mut self, player: &str, by: &str, now: Timestamp) -> Result<()> {
        if !self.members.contains_key(player) {
            // The invited player may have blocked whoever asked before.
            let invitation = self.invited.entry(player.into()).or_default();
            if invitation.1 != by {
                *invitation = (now, by.into());
            }
        }
        check_pending(self.invited.len(), "invitations")
    }

    pub fn ask(&mut self, player: &str, now: Timestamp) -> Result<()> {
        if !self.exists() || self.kicked.contains_key(player) {
            return Err(not_open());
        }
        if !self.members.contains_key(player) {
            self.asking.entry(player.into()).or_insert(now);
        }
        check_pending(self.asking.len(), "requests to join")
    }

    /// Ends all that a player has to do with it. The lead goes to the highest and longest-standing.
    pub fn remove(&mut self, player: &str) {
        self.invited.retain(|invited, (_, by)| invited != player && by != player);
        self.asking.remove(player);
        if self.members.remove(player).is_some_and(|member| member.role == Role::Leader) {
            let heir = self
                .members
                .values_mut()
                .min_by_key(|member| (Reverse(member.role), member.joined_at));
            heir.into_iter().for_each(|heir| heir.role = Role::Leader);
        }
        if !self.exists() {
            *self = Self { kind: self.kind.clone(), game: self.game.clone(), ..Self::default() };
        }
    }

    pub fn kick(&mut self, player: &str, by: Role, now: Timestamp) -> Result<()> {
        by.check_at_least(Role::Moderator)?;
        if self.members.get(player).is_some_and(|member| member.role >= by) {
            return Err(Error::permission_denied("only a member of a lower role can be kicked"));
        }

        self.remove(player);
        // Also one who has just left, so that leaving first dodges nothing.
        if self.exists() && self.kicked.len() < PENDING_MAX {
            self.kicked.entry(player.into()).or_insert(now);
        }
        Ok(())
    }

    pub fn set_role(&mut self, player: &str, role: Role, by: Role) -> Result<()> {
        let member = self
            .members
            .get(player)
            .ok_or_else(|| Error::failed_precondition("this player is not a member"))?;
        // A leader who has just handed over is a moderator by the time of a retry.
        if member.role == role && by >= Role::Moderator {
            return Ok(());
        }
        by.check_at_least(Role::Leader)?;
        if member.role == Role::Leader {
            return Err(Error::failed_precondition("make another member the leader first"));
        }
        for (id, member) in &mut self.members {
            if id == player {
                member.role = role;
            } else if role == Role::Leader && member.role == Role::Leader {
                member.role = Role::Moderator;
            }
        }
        Ok(())
    }

    /// For a merge of two accounts. Invitations and requests end.
    pub fn replace(&mut self, from: &str, into: &str) {
        if let Some(old) = self.members.remove(from) {
            self.invited.remove(into);
            self.asking.remove(into);
            let new = self.members.entry(into.into()).or_insert(old.clone());
            new.role = new.role.max(old.role);
        }
        self.remove(from);
    }
}

fn check_pending(count: usize, what: &str) -> Result<()> {
    if count > PENDING_MAX {
        return Err(Error::resource_exhausted(format!(
            "the limit is {PENDING_MAX} unanswered {what}"
        )));
    }
    Ok(())
}

/// The same whether or not it exists.
pub fn not_a_member() -> Error {
    Error::permission_denied("you are in no room or team with this id")
}

/// The same whether it is closed, gone, or has a member who blocks the caller.
pub fn not_open() -> Error {
    Error::permission_denied("no team or group with this id is open to you")
}
