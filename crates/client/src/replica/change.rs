//! What a change to a cell means to a game.

use guildhall_model::{Cell, Error, TopicKind, names::*};

/// Something that the player can see has changed. A value of `None` was deleted, has expired, or
/// is no longer the player's to see.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Change {
    /// The copy is complete and current.
    Ready,
    /// The copy may fall behind until the next `Ready`. The SDK reconnects by itself.
    Disconnected(Error),
    /// The server is cut off from its cluster, and the copy may fall behind until the next `Ready`.
    Stale,
    /// A block also changes which messages are shown.
    Relation {
        player_id: String,
        relation: Option<Relation>,
    },
    Online {
        player_id: String,
        online: bool,
    },
    Presence {
        player_id: String,
        game: String,
        key: String,
        value: Option<String>,
    },
    /// The key is `displayName`, `avatar` or `handle`.
    Profile {
        player_id: String,
        key: String,
        value: Option<String>,
    },
    /// The games that a player is online in, when they were last seen, or their open teams.
    Whereabouts {
        player_id: String,
    },
    /// The player's settings, or their own presence while they are invisible.
    Settings,
    /// Anything about a room or a team but its messages, including whether the player is in it.
    Room {
        room_id: String,
    },
    /// It is new, edited or deleted, or its reactions have changed.
    Message {
        room_id: String,
        message_id: String,
    },
    Inbox {
        notification_id: String,
    },
    Promotions,
    /// A cell of the game's topic or of a custom topic.
    Cell {
        topic: String,
        r#type: String,
        key: String,
        value: Option<String>,
    },
    /// The player no longer follows this topic. The removal of its values comes first.
    Dropped {
        topic: String,
    },
}

/// The change, if the player would notice one, when a cell's value goes from `before` to `after`.
pub fn difference(
    topic: &str,
    cell: &Cell,
    before: Option<&str>,
    after: Option<&str>,
) -> Option<Change> {
    use TopicKind::{Chat, Custom, Game, Home, Player, Room};
    if before == after {
        return None;
    }
    let (r#type, key, value) = (cell.r#type.as_str(), cell.key.clone(), after.map(String::from));
    Some(match (TopicKind::of(topic)?, r#type) {
        (Home { .. }, RELATION) => {
            Change::Relation { player_id: key, relation: after.and_then(Relation::parse) }
        }
        (Home { .. }, ROOM | READ) | (Game { .. }, ROOM) => Change::Room { room_id: key },
        (Home { .. }, INBOX | INBOX_MARK) => Change::Inbox { notification_id: key },
        (Home { .. }, PLAYED | DISMISSED) | (Game { .. }, PROMOTION) => Change::Promotions,
        (Home { .. }, _) if r#type == SETTING || r#type.starts_with(HIDDEN_PREFIX) => {
            Change::Settings
        }
        (Player { player }, PROFILE) => Change::Profile { player_id: player.into(), key, value },
        (Player { player }, ONLINE | SEEN | OPEN_TEAM) => {
            Change::Whereabouts { player_id: player.into() }
        }
        (Player { player }, _) => Change::Presence {
            player_id: player.into(),
            game: r#type.strip_prefix(PRESENCE_PREFIX)?.into(),
            key,
            value,
        },
        (Room { room }, _) => Change::Room { room_id: room.into() },
        (Chat { room }, _) => Change::Message { room_id: room.into(), message_id: r#type.into() },
        (Game { .. }, LINK) => return None,
        (Game { .. } | Custom { .. }, _) => {
            Change::Cell { topic: topic.into(), r#type: r#type.into(), key, value }
        }
        _ => return None,
    })
}
