//! Links: cells that make a connection follow another topic.
//!
//! A link's key is `<topic>#<reason>`, so that a friend who is also a teammate has two links and
//! stays followed until both are gone. Its value is a [`Scope`] as JSON.

use serde::{Deserialize, Serialize};

use crate::{Cell, Timestamp, Topic, names::LINK};

/// What a link is limited to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// Followed only by connections in this game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<String>,
    /// Only cells of these types are sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub types: Option<Vec<String>>,
}

/// The cell types of a topic that a reader may see.
#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    All,
    /// Boxed, because every followed topic of every connection holds an `Access`.
    #[allow(clippy::box_collection)]
    Types(Box<Vec<String>>),
}

impl Access {
    pub fn types(types: impl IntoIterator<Item = String>) -> Self {
        let mut types = Vec::from_iter(types);
        types.sort();
        types.dedup();
        Self::Types(Box::new(types))
    }

    pub fn allows(&self, cell: &Cell) -> bool {
        match self {
            Self::All => true,
            Self::Types(types) => types.contains(&cell.r#type),
        }
    }

    pub fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::Types(left), Self::Types(right)) => Self::types(left.into_iter().chain(*right)),
            _ => Self::All,
        }
    }
}

/// The link cell for `topic`, or its marker if there is no scope.
pub fn cell(topic: &Topic, reason: &str, scope: Option<&Scope>, timestamp: Timestamp) -> Cell {
    let key = format!("{topic}#{reason}");
    match scope {
        Some(scope) => Cell::new(LINK, key, serde_json::json!(scope).to_string(), timestamp),
        None => Cell::marker(LINK, key, timestamp),
    }
}

/// The topic and reason of a link cell, or `None` for any other cell.
pub fn target(cell: &Cell) -> Option<(&str, &str)> {
    (cell.r#type == LINK).then(|| cell.key.rsplit_once('#'))?
}

/// What a link cell grants to a connection in `game`.
pub fn access(cell: &Cell, game: &str) -> Option<Access> {
    if cell.deleted {
        return None;
    }
    let scope: Scope = serde_json::from_str(&cell.value).ok()?;
    let applies = scope.game.is_none_or(|only| only == game);
    applies.then(|| scope.types.map_or(Access::All, Access::types))
}
