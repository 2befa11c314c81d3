//! The roster record. No I/O. Its fields are part of the data format.

use guildhall_core::{hidden_in, prelude::*};

use super::{activity::Activity, archive::Archive, ranks::Ranks};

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
    /// It may have any number of members, so each has a roster of their own.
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
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Member {
    pub role: Role,
    /// The name of one of the game's own ranks. A leader keeps here the one that they had before.
    #[serde(skip_serializing_if = "is_default")]
    pub rank: String,
    pub joined_at: Timestamp,
    #[serde(skip_serializing_if = "is_default")]
    pub ready: bool,
    /// The newest stamp that the player has given `ready`.
    #[serde(skip_serializing_if = "is_default")]
    pub ready_stamp: Timestamp,
    /// The member's keys, each with its stamp. A deleted key has no value.
    #[serde(skip_serializing_if = "is_default")]
    pub values: BTreeMap<String, (Timestamp, Option<String>)>,
    /// The player is banned for ever from the team's game, or from all games.
    #[serde(skip_serializing_if = "is_default")]
    pub is_banned: bool,
    /// The role that a leader goes back to if an earlier leader's account is restored.
    #[serde(skip_serializing_if = "is_default")]
    pub role_before_lead: Role,
    /// The time of the last swap to another team that was called off.
    #[serde(skip_serializing_if = "is_default")]
    pub cancelled_swap: Timestamp,
    /// A direct room is followed and listed only for a time after its last message.
    #[serde(skip_serializing_if = "is_default")]
    pub linked_until: Timestamp,
    #[serde(skip_serializing_if = "is_default")]
    pub listed_until: Timestamp,
    #[serde(skip_serializing_if = "is_default")]
    pub with_stranger: bool,
}

/// Release 0.1.0 stored the first two fields as a list, which reads as this too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Invitation {
    pub at: Timestamp,
    pub by: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub metadata: String,
}

/// What an applicant is shown of their request to join.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Applied {
    pub state: ApplicationState,
    /// When it got this state.
    pub at: Timestamp,
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
    /// The games in which the applicant was muted or banned.
    #[serde(skip_serializing_if = "is_default")]
    pub hidden_in: hidden_in::Games,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApplicationState {
    #[default]
    Pending,
    Accepted,
    Declined,
}

/// A seat that is kept for a player who is swapping teams.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    pub at: Timestamp,
    /// The team that the player leaves, and when they joined that.
    pub old_team: String,
    pub joined_old_team_at: Timestamp,
    /// The new team's only member, if it had just one.
    pub sole_member: Option<String>,
}

/// What a team says of itself, beside its name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TeamCard {
    /// Since when it has been listed, if it is.
    #[serde(skip_serializing_if = "is_default")]
    pub listed_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub tag: String,
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    #[serde(skip_serializing_if = "is_default")]
    pub badge: String,
    #[serde(skip_serializing_if = "is_default")]
    pub language: String,
    #[serde(skip_serializing_if = "is_default")]
    pub closed_to_requests: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub numbers: BTreeMap<String, i64>,
}

/// What an instance of a channel knows of the channel. A seat in the instance has a copy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Instance {
    /// The channel's id, which is that of its first instance.
    pub channel: String,
    pub number: u32,
    pub frees_seats: bool,
    /// Only the first instance has this, and lists the channel with it.
    #[serde(skip_serializing_if = "is_default")]
    pub listing: Option<Channel>,
}

/// Of `members`, `kicked`, `banned` and `applications`, a large roster has only some at hand. The
/// others are in its [`Archive`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Roster {
    pub kind: Kind,
    /// It is empty for a room that is in all games.
    pub game: String,
    pub name: String,
    /// The games in which whoever gave the name was muted or banned.
    #[serde(skip_serializing_if = "is_default")]
    pub name_hidden_in: hidden_in::Games,
    pub capacity: usize,
    pub open: bool,
    pub open_to_friends: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub card: TeamCard,
    /// These say that the name or the tag was given while the game wanted it to be unique.
    #[serde(skip_serializing_if = "is_default")]
    pub has_unique_name: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub has_unique_tag: bool,
    /// The game's own id for an imported team.
    #[serde(skip_serializing_if = "is_default")]
    pub external_id: String,
    #[serde(skip_serializing_if = "is_default")]
    pub instance: Option<Instance>,
    #[serde(skip_serializing_if = "is_default")]
    pub settings: RoomSettings,
    /// The hash of the code for joining, and when it expires.
    pub code: Option<(String, Timestamp)>,
    /// The hash of the id of the member who made the code.
    #[serde(skip_serializing_if = "is_default")]
    pub code_maker: String,

    pub members: BTreeMap<String, Member>,
    /// The members whose accounts are closed. They come back if their accounts are restored.
    #[serde(skip_serializing_if = "is_default")]
    pub absent: BTreeMap<String, Member>,
    #[serde(skip_serializing_if = "is_default")]
    pub arriving: BTreeMap<String, Arrival>,
    pub invited: BTreeMap<String, Invitation>,
    /// The requests to join that the officers see.
    pub asking: BTreeMap<String, Timestamp>,
    /// The officers below the leader who are notified of those requests, each with their rank.
    #[serde(skip_serializing_if = "is_default")]
    pub notified: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub applications: BTreeMap<String, Applied>,
    pub kicked: BTreeMap<String, Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub banned: BTreeMap<String, Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub archive: Option<Archive>,
    /// The newest entries of the activity log, until a later change has seen them stored.
    #[serde(skip_serializing_if = "is_default")]
    pub activity: Vec<Activity>,

    /// When the leader got the lead.
    #[serde(skip_serializing_if = "is_default")]
    pub led_since: Timestamp,
    /// The team or the channel is being emptied, and nobody can join.
    #[serde(skip_serializing_if = "is_default")]
    pub is_disbanded: bool,
    /// Release 0.1.0 linked every pair of teammates. Its teams get shared links, and their place in
    /// the directory, with their next change.
    #[serde(skip_serializing_if = "is_default")]
    pub shares_links: bool,
    /// A direct room is forgotten after this. Zero means never.
    pub kept_until: Timestamp,

    /// These come from the game's settings.
    #[serde(skip)]
    pub ranks: Ranks,
    /// The players who have been looked up in the archive.
    #[serde(skip)]
    pub loaded: Focus,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Returns the id of the roster that is one player's seat in a game's room. A player has one seat for
/// all the instances of a channel.
pub fn game_room_seat_id(room: &str, player: &str) -> String {
    let first_instance = room.split('-').next().unwrap_or_default();
    format!("{first_instance}.{player}")
}

pub fn instance_id(channel: &str, number: u32) -> String {
    if number == 1 { channel.into() } else { format!("{channel}-{number}") }
}

impl Record for Roster {
    const KIND: &'static str = "roster";

    fn purge_time(&self, version: Timestamp) -> Option<Timestamp> {
        // An imported team's id stays, so that a repeated import does not bring the team back.
        let ends = !self.exists() && self.external_id.is_empty() || self.kept_until != 0;
        // It outlives the markers that it projects.
        ends.then(|| version.max(self.kept_until) + 2 * micros(MARKER_HORIZON))
    }
}

impl Roster {
    pub fn exists(&self) -> bool {
        self.kind == Kind::GameRoom || self.seats_taken() > 0 || !self.absent.is_empty()
    }

    /// This counts the members who are not at hand too.
    pub fn member_count(&self) -> usize {
        self.members.len() + self.archive.as_ref().map_or(0, |archive| archive.members)
    }

    pub fn seats_taken(&self) -> usize {
        self.member_count() + self.arriving.len()
    }

    /// Whether it has members, and is not being disbanded.
    pub fn is_active(&self) -> bool {
        self.member_count() > 0 && !self.is_disbanded
    }

    /// Returns the name of a team's kind, or nothing for any other roster.
    pub fn team_kind(&self) -> &str {
        if let Kind::Team { name, .. } = &self.kind { name } else { "" }
    }

    pub fn is_team(&self) -> bool {
        matches!(self.kind, Kind::Team { .. })
    }

    pub fn is_party(&self) -> bool {
        matches!(self.kind, Kind::Team { lasting: false, .. })
    }

    pub fn is_lasting_team(&self) -> bool {
        matches!(self.kind, Kind::Team { lasting: true, .. })
    }

    pub fn is_listed(&self) -> bool {
        self.card.listed_at.is_some() && self.is_active()
    }

    /// Returns the channel that this room is the first instance of.
    pub fn channel(&self) -> Option<&Channel> {
        self.instance.as_ref()?.listing.as_ref()
    }

    /// Does the same, unless the channel is being deleted.
    pub fn open_channel(&self) -> Option<&Channel> {
        self.channel().filter(|_| !self.is_disbanded)
    }

    /// Whether a member who goes offline loses their seat.
    pub(super) fn frees_seats(&self) -> bool {
        self.is_party() || self.instance.as_ref().is_some_and(|instance| instance.frees_seats)
    }

    /// Whether it always has exactly one leader among its members.
    pub(super) fn has_a_lead(&self) -> bool {
        self.kind == Kind::Group || self.is_team()
    }

    pub fn is_in(&self, game: &str) -> bool {
        self.game.is_empty() || self.game == game
    }

    /// The leader is always at hand.
    pub fn leader(&self) -> Option<&String> {
        self.members.iter().find(|(_, member)| member.role == Role::Leader).map(|(id, _)| id)
    }
}
