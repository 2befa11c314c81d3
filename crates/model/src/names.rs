//! Names: the cell types that Guildhall's own features use, and checks on names that callers bring.

use crate::{
    Error, Result,
    limits::{GAME_ID_BYTES_MAX, NAME_BYTES_MAX},
};

/// In a home or game topic: another topic to follow.
pub const LINK: &str = "link";
/// In a home topic: written anew by each sign-out or ban, so that connections are authorised again.
pub const ACCESS: &str = "access";
/// In a player topic: the keys `displayName`, `avatar` and `handle`.
pub const PROFILE: &str = "profile";
/// In a player topic: one key for each connection, with its game as the value.
pub const ONLINE: &str = "online";
/// In a home topic: one key for each other player, with a [`Relation`] as the value.
pub const RELATION: &str = "relation";
/// In a player topic, followed by a game's id: that game's own keys.
pub const PRESENCE_PREFIX: &str = "presence:";
/// In a player topic: one key for each game, with when the player last left it as the value.
pub const SEEN: &str = "seen";
/// In a player topic: one key for each team that friends may join, with a `Team` as the value.
pub const OPEN_TEAM: &str = "open-team";
/// In a home topic, followed by a type of the player topic: what an invisible player has changed.
pub const HIDDEN_PREFIX: &str = "hidden:";
/// In a home topic: the fields of `PlayerSettings` that have been set.
pub const SETTING: &str = "setting";
/// In a home topic: one key for each game, once the account has played two.
pub const PLAYED: &str = "played";
/// In a home or game topic: one key for each room, with a `Room` as the value.
pub const ROOM: &str = "room";
/// In a home topic: one key for each room, with the id of the last message read as the value.
pub const READ: &str = "read";
/// In a home topic: one key for each `Notification`.
pub const INBOX: &str = "inbox";
/// In a home topic: `read` or `dismissed`, for the notification with that key, if it is no older.
pub const INBOX_MARK: &str = "inbox-mark";
/// In a home topic: one key for each campaign that the player has dismissed.
pub const DISMISSED: &str = "dismissed";
/// In a game topic: one key for each running `Campaign`.
pub const PROMOTION: &str = "promotion";
/// In a room topic, with an empty key: a `Team` without members or values; only a name, if it is none.
pub const INFO: &str = "info";
/// In a room topic: one key for each `Member`.
pub const MEMBER: &str = "member";
/// In a room topic: one key for each player who is typing.
pub const TYPING: &str = "typing";
/// In a room topic: a team's shared keys.
pub const VALUE: &str = "value";
/// In a chat topic, whose types are message ids: the key of the `ChatMessage`.
pub const MESSAGE: &str = "message";
/// In a chat topic, followed by `<player>:<emoji>`: the key of a reaction.
pub const REACTION_PREFIX: &str = "reaction:";

pub fn presence_type(game: &str) -> String {
    format!("{PRESENCE_PREFIX}{game}")
}

/// What another player is to this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Relation {
    Friend,
    /// This player has asked to be friends.
    Sent,
    /// The other player has asked to be friends.
    Received,
    Blocked,
}

impl Relation {
    pub const ALL: &[Self] = &[Self::Friend, Self::Sent, Self::Received, Self::Blocked];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Friend => "friend",
            Self::Sent => "sent",
            Self::Received => "received",
            Self::Blocked => "blocked",
        }
    }

    pub fn parse(value: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|relation| relation.as_str() == value)
    }
}

/// Checks a string that may be empty. Stores rely on names having no control characters.
pub fn check_optional_name(field: &str, name: &str) -> Result<()> {
    if name.len() > NAME_BYTES_MAX {
        return Err(too_long(field, name.len(), NAME_BYTES_MAX));
    }
    if name.contains(char::is_control) {
        return Err(Error::invalid_argument(format!("{field} contains a control character")));
    }
    Ok(())
}

pub fn check_name(field: &str, name: &str) -> Result<()> {
    if name.is_empty() {
        return Err(Error::invalid_argument(format!("{field} is required")));
    }
    check_optional_name(field, name)
}

/// Checks what people write, which may have line breaks and tabs.
pub fn check_text(field: &str, text: &str, bytes_max: usize) -> Result<()> {
    if text.len() > bytes_max {
        return Err(too_long(field, text.len(), bytes_max));
    }
    if text.contains(|c: char| c.is_ascii_control() && !"\n\r\t".contains(c)) {
        return Err(Error::invalid_argument(format!("{field} contains a control character")));
    }
    Ok(())
}

pub fn check_count(field: &str, count: usize, limit: usize) -> Result<()> {
    if count > limit {
        return Err(Error::invalid_argument(format!(
            "{field} has {count} entries; the limit is {limit}"
        )));
    }
    Ok(())
}

pub fn check_game_id(field: &str, id: &str) -> Result<()> {
    check_name(field, id)?;
    if id.len() > GAME_ID_BYTES_MAX {
        return Err(too_long(field, id.len(), GAME_ID_BYTES_MAX));
    }
    if !id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_')) {
        return Err(Error::invalid_argument(format!(
            "{field} may contain only lower-case letters, digits, \"-\" and \"_\""
        )));
    }
    Ok(())
}

pub fn too_long(field: &str, bytes: usize, limit: usize) -> Error {
    Error::invalid_argument(format!("{field} has {bytes} bytes; the limit is {limit}"))
}
