//! What matters about a reader, and what a cell can be about. No I/O.

use guildhall_core::{Tag, prelude::*};
use xxhash_rust::xxh3::xxh3_64;

const CODE_SEPARATOR: char = '_';
const CODE_DIGITS: usize = 8;

enum Kind {
    InGame,
    FriendsOnly,
    ChatOff,
    Is,
    Blocks,
    FriendOf,
    Unrelated,
    Game,
    PlayersText,
}

pub fn in_game(game: &str) -> Tag {
    Tag::hiding(Kind::InGame as u8, game)
}

pub fn friends_only() -> Tag {
    Tag::hiding(Kind::FriendsOnly as u8, "")
}

pub fn chat_off() -> Tag {
    Tag::hiding(Kind::ChatOff as u8, "")
}

pub fn is(player: &str) -> Tag {
    Tag::exempting(Kind::Is as u8, player)
}

/// Returns the tag of a reader to whom `other` has this relation.
pub fn related(other: &str, relation: Option<Relation>) -> Tag {
    match relation {
        Some(Relation::Blocked) => Tag::hiding(Kind::Blocks as u8, other),
        Some(Relation::Friend) => Tag::exempting(Kind::FriendOf as u8, other),
        _ => Tag::exempting(Kind::Unrelated as u8, other),
    }
}

/// This is the subject of every message and name.
pub fn players_text() -> Tag {
    Tag::exempting(Kind::PlayersText as u8, "")
}

/// A marker has no value, so only its key can say which game it is about. Such keys have this short
/// hash of the game's id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct GameCode(u32);

impl GameCode {
    pub fn of(game: &str) -> Self {
        Self(xxh3_64(game.as_bytes()) as u32)
    }

    /// Finds the code in a key that has an id from [`with_game_code`].
    pub fn find_in(key: &str) -> Option<Self> {
        let digits = key.split_once(CODE_SEPARATOR)?.1.get(..CODE_DIGITS)?;
        u32::from_str_radix(digits, 16).ok().map(Self)
    }

    pub fn subject(self) -> Tag {
        Tag::exempting(Kind::Game as u8, self.0.to_le_bytes())
    }
}

/// Marks an id as belonging to a game, so that its markers are hidden while the game is private.
pub fn with_game_code(id: &str, game: &str) -> String {
    format!("{id}{CODE_SEPARATOR}{:0CODE_DIGITS$x}", GameCode::of(game).0)
}
