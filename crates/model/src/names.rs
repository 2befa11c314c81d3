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
