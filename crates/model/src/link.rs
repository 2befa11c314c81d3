//! A link is a cell that makes a connection follow another topic.
//!
//! A link's value is a [`Scope`] as JSON, and its key is `<topic>#<reason>`. A friend who is also a
//! teammate therefore has two links, and is followed until both are gone.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Cell, Timestamp, Topic, names::LINK};

/// A `Scope` limits a link to one game, or to some cells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    /// If this is set, only connections in this game follow the link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<String>,
    /// If this is set, only cells of these types are sent, and those in `keys`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub types: Option<Vec<String>>,
    /// Of each of these types, the cell with this one key is sent.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub keys: BTreeMap<String, String>,
    /// If this is true in a home topic, the links in the linked topic are followed too. Those are
    /// **shared links**. They cost one write however many players follow them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub follows_links: bool,
    /// If this is true in a home topic, the link takes the place of the shared link with the same key.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replaces: bool,
}

/// A type of cell, and the one key of it that may be seen. Without a key, all may be.
type Selector = (String, Option<String>);

/// The cells of a topic that a reader may see.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    All,
    /// The reader sees all cells, and follows the links among them.
    AllAndLinks,
    /// The list is shared to keep `Access` small. Every connection holds one for each topic that it
    /// follows.
    Some(Arc<Vec<Selector>>),
}

impl Access {
    pub fn types(types: impl IntoIterator<Item = String>) -> Self {
        Self::selecting(types.into_iter().map(|r#type| (r#type, None)))
    }

    fn selecting(selectors: impl Iterator<Item = Selector>) -> Self {
        let mut selectors = Vec::from_iter(selectors);
        selectors.sort();
        selectors.dedup();
        Self::Some(Arc::new(selectors))
    }

    pub fn allows(&self, cell: &Cell) -> bool {
        let Self::Some(selectors) = self else { return true };
        selectors.iter().any(|(r#type, key)| {
            *r#type == cell.r#type && key.as_ref().is_none_or(|key| *key == cell.key)
        })
    }

    pub fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::Some(left), Self::Some(right)) => {
                Self::selecting(left.iter().chain(&*right).cloned())
            }
            (Self::AllAndLinks, _) | (_, Self::AllAndLinks) => Self::AllAndLinks,
            _ => Self::All,
        }
    }
}

impl Scope {
    /// Reads the scope of a link cell. A marker has none.
    pub fn of(cell: &Cell) -> Option<Self> {
        serde_json::from_str(&cell.value).ok()
    }

    /// Returns the access that it gives to a connection in `game`, or `None` if it gives none.
    pub fn access(self, game: &str) -> Option<Access> {
        if self.game.is_some_and(|only| only != game) {
            return None;
        }
        let Some(types) = self.types else {
            return Some(if self.follows_links { Access::AllAndLinks } else { Access::All });
        };
        let types = types.into_iter().map(|r#type| (r#type, None));
        let keys = self.keys.into_iter().map(|(r#type, key)| (r#type, Some(key)));
        Some(Access::selecting(types.chain(keys)))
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
    Scope::of(cell)?.access(game)
}
