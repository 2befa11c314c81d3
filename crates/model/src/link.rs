//! A link is a cell that makes a connection follow another topic.
//!
//! A link's value is a [`Scope`] as JSON, and its key is `<topic>#<reason>`. A friend who is also a
//! teammate therefore has two links, and is followed until both are gone.

use serde::{Deserialize, Serialize};

use crate::{Cell, Timestamp, Topic, names::LINK};

/// A `Scope` limits a link to one game, or to some cell types.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// If this is set, only connections in this game follow the link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<String>,
    /// If this is set, only cells of these types are sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub types: Option<Vec<String>>,
}

/// The cell types of a topic that a reader may see.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    All,
    /// The list is boxed to keep `Access` small. Every connection holds one for each topic that it
    /// follows.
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

/// Returns the link cell for `topic`. If `scope` is `None`, it returns the marker that deletes the
/// link.
pub fn cell(topic: &Topic, reason: &str, scope: Option<&Scope>, timestamp: Timestamp) -> Cell {
    let key = format!("{topic}#{reason}");
    match scope {
        Some(scope) => Cell::new(LINK, key, serde_json::json!(scope).to_string(), timestamp),
        None => Cell::marker(LINK, key, timestamp),
    }
}

/// Returns the topic and the reason of a link cell, or `None` for any other cell.
pub fn target(cell: &Cell) -> Option<(&str, &str)> {
    (cell.r#type == LINK).then(|| cell.key.rsplit_once('#'))?
}

/// Returns the access that a link cell gives to a connection in `game`, or `None` if it gives none.
pub fn access(cell: &Cell, game: &str) -> Option<Access> {
    if cell.deleted {
        return None;
    }
    let scope: Scope = serde_json::from_str(&cell.value).ok()?;
    let applies = scope.game.is_none_or(|only| only == game);
    applies.then(|| scope.types.map_or(Access::All, Access::types))
}
