//! The roster record, and the rules for changing it. No I/O. Its fields are part of the data format.
//! Every rule can be applied twice, since a call may be shown its own result.

use std::{cmp::Reverse, str::FromStr};

use guildhall_core::prelude::*;

/// This is counted apart for a roster's invitations, its requests to join, and a player's invitations.
pub const PENDING_MAX: usize = 100;
pub const INVITATION_LIFETIME: Duration = days(7);
/// A player who was kicked needs an invitation for this long.
const KICK_LIFETIME: Duration = Duration::from_mins(10);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// It was never created, or has been deleted.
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
    /// This one is never stored.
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
    /// The player is banned for ever from the team's game, or from all games.
    #[serde(skip_serializing_if = "is_default")]
    pub is_banned: bool,
    /// The role that a leader goes back to if an earlier leader's account is restored.
    #[serde(skip_serializing_if = "is_default")]
    pub role_before_lead: Role,
    /// A direct room is followed and listed only for a time after its last message.
    pub linked_until: Timestamp,
    pub listed_until: Timestamp,
    pub with_stranger: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Roster {
    pub kind: Kind,
    /// It is empty for a room that is in all games.
    pub game: String,
    pub name: String,
    /// The games in which whoever gave the name was muted or banned.
    #[serde(skip_serializing_if = "is_default")]
    pub name_hidden_in: BTreeSet<String>,
    pub capacity: usize,
    pub open: bool,
    pub open_to_friends: bool,
    /// The hash of the code for joining, and when it expires.
    pub code: Option<(String, Timestamp)>,
    pub members: BTreeMap<String, Member>,
    /// The members whose accounts are closed. They come back if their accounts are restored.
    #[serde(skip_serializing_if = "is_default")]
    pub absent: BTreeMap<String, Member>,
    /// Each invited player, with when they were invited and by whom.
    pub invited: BTreeMap<String, (Timestamp, String)>,
    pub asking: BTreeMap<String, Timestamp>,
    pub kicked: BTreeMap<String, Timestamp>,
    /// A direct room is forgotten after this. Zero means never.
    pub kept_until: Timestamp,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Returns the id of the roster that is one player's seat in a game's room.
pub fn game_room_seat_id(room: &str, player: &str) -> String {
    format!("{room}.{player}")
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
            bail!(
                permission_denied,
                RoleNeeded { role: least.as_str() },
                "this needs the role \"{}\"",
                least.as_str()
            );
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
        self.kind == Kind::GameRoom || !self.members.is_empty() || !self.absent.is_empty()
    }

    pub fn is_team(&self) -> bool {
        matches!(self.kind, Kind::Team { .. })
    }

    /// Whether it always has exactly one leader among its members.
    pub(super) fn has_a_lead(&self) -> bool {
        self.kind == Kind::Group || self.is_team()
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

    /// Returns the role of a caller who is in `game`. No player means that game's server.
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
    pub fn forget_expired(&mut self, now: Timestamp) {
        self.invited.retain(|_, (at, _)| now < *at + micros(INVITATION_LIFETIME));
        self.asking.retain(|_, at| now < *at + micros(INVITATION_LIFETIME));
        self.kicked.retain(|_, at| now < *at + micros(KICK_LIFETIME));
        self.code.take_if(|(_, expiry)| *expiry <= now);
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
        let is_welcome =
            is_welcome && !self.members.is_empty() && !self.kicked.contains_key(player);
        if !is_welcome && !self.invited.contains_key(player) {
            return Err(not_open());
        }
        if self.members.len() >= self.capacity {
            let capacity = self.capacity;
            bail!(
                resource_exhausted,
                Full { capacity: capacity },
                "it is full; the capacity is {capacity}"
            );
        }
        self.remove(player);
        self.members.insert(player.into(), Member { joined_at: now, ..Member::default() });
        self.pass_lead_if_needed();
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
        if self.members.is_empty() || self.kicked.contains_key(player) {
            return Err(not_open());
        }
        if !self.members.contains_key(player) {
            self.asking.entry(player.into()).or_insert(now);
        }
        check_pending(self.asking.len(), "requests to join")
    }

    /// Gives a member a role. If that is the lead, the former leader gets `former_leaders_role`.
    fn give_role(&mut self, player: &str, role: Role, former_leaders_role: Role) {
        for (id, member) in &mut self.members {
            if id == player && member.role != role {
                member.role_before_lead =
                    if role == Role::Leader { member.role } else { Role::Member };
                member.role = role;
            } else if id != player && role == Role::Leader && member.role == Role::Leader {
                member.role = former_leaders_role;
            }
        }
    }

    /// If the leader has gone or is banned, the lead goes to the longest-standing member of the highest
    /// role. Those who are banned come last.
    pub(super) fn pass_lead_if_needed(&mut self) {
        let rank = |(_, member): &(&String, &Member)| {
            (member.is_banned, Reverse(member.role), member.joined_at)
        };
        if self.has_a_lead()
            && let Some((first, _)) = self.members.iter().min_by_key(rank)
        {
            self.give_role(&first.clone(), Role::Leader, Role::Member);
        }
    }

    /// Ends the invitations to and from a player, and their request to join.
    pub(super) fn withdraw_invitations(&mut self, player: &str) {
        self.invited.retain(|invited, (_, by)| invited != player && by != player);
        self.asking.remove(player);
    }

    /// Leaves no trace of a player's id.
    pub fn forget(&mut self, player: &str) {
        self.kicked.remove(player);
        self.remove(player);
    }

    /// Takes a player out. The roster is dissolved if nobody is left.
    pub fn remove(&mut self, player: &str) {
        self.withdraw_invitations(player);
        self.members.remove(player);
        self.absent.remove(player);
        self.pass_lead_if_needed();
        if !self.exists() {
            *self = Self { kind: self.kind.clone(), game: self.game.clone(), ..Self::default() };
        }
    }

    pub fn kick(&mut self, player: &str, by: Role, now: Timestamp) -> Result<()> {
        by.check_at_least(Role::Moderator)?;
        let member = self.members.get(player).or(self.absent.get(player));
        if member.is_some_and(|member| member.role >= by) {
            bail!(
                permission_denied,
                RoleNeeded { role: "leader" },
                "only a member of a lower role can be kicked"
            );
        }

        self.remove(player);
        // Also one who has just left, so that leaving first dodges nothing.
        if self.exists() && self.kicked.len() < PENDING_MAX {
            self.kicked.entry(player.into()).or_insert(now);
        }
        Ok(())
    }

    pub fn set_role(&mut self, player: &str, role: Role, by: Role) -> Result<()> {
        let member = self.members.get(player).ok_or_else(|| {
            refusal!(failed_precondition, OtherNotAMember, "this player is not a member")
        })?;
        // A leader who has just handed over is a moderator by the time of a retry.
        if member.role == role && by >= Role::Moderator {
            return Ok(());
        }
        by.check_at_least(Role::Leader)?;
        if member.role == Role::Leader {
            bail!(failed_precondition, LeaderNeeded, "make another member the leader first");
        }
        if role == Role::Leader && member.is_banned {
            bail!(
                failed_precondition,
                MemberCannotPlay { player: player },
                "a player who is banned for ever cannot lead"
            );
        }
        self.give_role(player, role, Role::Moderator);
        Ok(())
    }

    /// Puts one account in the place of another that is merged into it. Invitations and requests end.
    pub fn replace(&mut self, from: &str, into: &str) {
        if let Some(old) = self.members.remove(from) {
            self.invited.remove(into);
            self.asking.remove(into);
            let new = self.members.entry(into.into()).or_insert(old.clone());
            new.role = new.role.max(old.role);
        }
        self.forget(from);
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

/// The error is the same whether or not the roster exists.
pub fn not_a_member() -> Error {
    refusal!(permission_denied, NotAMember, "you are in no room or team with this id")
}

/// The error is the same whether the roster is closed, is gone, or has a member who blocks the caller.
pub fn not_open() -> Error {
    refusal!(permission_denied, NotOpen, "no team or group with this id is open to you")
}
