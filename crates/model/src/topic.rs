use std::{borrow::Borrow, fmt, sync::Arc};

use crate::{
    Error, Result,
    names::{check_game_id, check_name},
};

/// A topic's name. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Topic(Arc<str>);

/// A `TopicKind` says what a topic is for. The topic's name determines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TopicKind<'a> {
    Home {
        player: &'a str,
    },
    Player {
        player: &'a str,
    },
    Game {
        game: &'a str,
    },
    Custom {
        game: &'a str,
        name: &'a str,
    },
    /// This topic describes a room or a team.
    Room {
        room: &'a str,
    },
    /// This topic is a log of a room's messages. Each cell type is the id of one entry. An id
    /// starts with the entry's time as 16 hexadecimal digits.
    Chat {
        room: &'a str,
    },
}

impl Topic {
    /// Creates a topic without checking its name. Use it only for a name that this program made or
    /// has checked before.
    pub fn trusted(name: impl Into<Arc<str>>) -> Self {
        Self(name.into())
    }

    /// Checks a name that a caller gave, and creates the topic. An error names the request's
    /// `field`.
    pub fn parse(field: &str, name: &str) -> Result<Self> {
        match TopicKind::of(name) {
            Some(
                TopicKind::Home { player: id }
                | TopicKind::Player { player: id }
                | TopicKind::Room { room: id }
                | TopicKind::Chat { room: id },
            ) => check_name(&format!("the id in {field}"), id)?,
            Some(TopicKind::Game { game }) => check_game_id(&format!("the game in {field}"), game)?,
            Some(TopicKind::Custom { game, name }) => {
                check_game_id(&format!("the game in {field}"), game)?;
                check_name(&format!("the name in {field}"), name)?;
            }
            None => {
                return Err(Error::invalid_argument(format!(
                    "{field} must be custom/<game>/<name>, game/<game>, player/<id>, home/<id>, room/<id> or chat/<id>"
                )));
            }
        }
        Ok(Self::trusted(name))
    }

    pub fn home(player: &str) -> Self {
        Self::trusted(format!("home/{player}"))
    }

    pub fn player(player: &str) -> Self {
        Self::trusted(format!("player/{player}"))
    }

    pub fn game(game: &str) -> Self {
        Self::trusted(format!("game/{game}"))
    }

    pub fn room(room: &str) -> Self {
        Self::trusted(format!("room/{room}"))
    }

    pub fn chat(room: &str) -> Self {
        Self::trusted(format!("chat/{room}"))
    }

    /// Returns the three topics that every connection follows. A connection also follows the topics
    /// that their link cells name.
    pub fn roots(player: &str, game: &str) -> [Self; 3] {
        [Self::home(player), Self::game(game), Self::player(player)]
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns the topic's kind, or `None` for a topic that only the server uses.
    pub fn kind(&self) -> Option<TopicKind<'_>> {
        TopicKind::of(&self.0)
    }

    /// Returns true if the topic is a log. A sync sends only the newest cells of a log, but all
    /// cells of any other topic. The server's own logs have names that start with `log/`.
    pub fn is_log(&self) -> bool {
        matches!(self.kind(), Some(TopicKind::Chat { .. })) || self.0.starts_with("log/")
    }
}

impl<'a> TopicKind<'a> {
    pub fn of(topic: &'a str) -> Option<Self> {
        Some(match topic.split_once('/')? {
            ("home", player) => Self::Home { player },
            ("player", player) => Self::Player { player },
            ("game", game) => Self::Game { game },
            ("room", room) => Self::Room { room },
            ("chat", room) => Self::Chat { room },
            ("custom", rest) => {
                let (game, name) = rest.split_once('/')?;
                Self::Custom { game, name }
            }
            _ => return None,
        })
    }
}

impl Borrow<str> for Topic {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
