use std::{borrow::Borrow, fmt, sync::Arc};

use crate::{
    Error, Result,
    names::{check_game_id, check_name},
};

/// A topic's name. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Topic(Arc<str>);

/// What a topic is for, which its name tells.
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
    /// A room or a team.
    Room {
        room: &'a str,
    },
    /// A log: each type is one entry, and starts with its time as 16 hexadecimal digits.
    Chat {
        room: &'a str,
    },
}

impl Topic {
    /// Takes a name that this program made or has checked before.
    pub fn trusted(name: impl Into<Arc<str>>) -> Self {
        Self(name.into())
    }

    /// Checks a name that a caller gave in `field`.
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

    /// The topics that every connection follows, and whose links it follows too.
    pub fn roots(player: &str, game: &str) -> [Self; 3] {
        [Self::home(player), Self::game(game), Self::player(player)]
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// `None` for the topics that the server keeps for itself.
    pub fn kind(&self) -> Option<TopicKind<'_>> {
        TopicKind::of(&self.0)
    }

    /// A log topic is sent as its newest window, and any other topic whole. The server's own logs
    /// are under `log/`.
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
