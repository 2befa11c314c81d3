//! The cells that show an entity to clients. No I/O.

use crate::{
    basics::*,
    cells::{CellAddress, Posts},
};

/// The names of some parts of an entity, such as the players who join a team.
pub type Focus = BTreeSet<String>;

/// A cell whose stamp is zero gets the entity's version as its stamp. Versions only rise, so posting
/// a projection twice or late changes nothing.
#[derive(Clone, Default)]
pub struct Projection(pub BTreeMap<CellAddress, Cell>);

impl Projection {
    pub fn add(&mut self, topic: &Topic, cell: Cell) {
        self.0.insert((topic.to_string(), cell.r#type.clone(), cell.key.clone()), cell);
    }

    pub fn add_all(&mut self, topic: &Topic, cells: impl IntoIterator<Item = Cell>) {
        for cell in cells {
            self.add(topic, cell);
        }
    }

    /// Leaves out what `before` has too. Returns the places that only `before` has.
    pub(super) fn subtract(&mut self, before: Self) -> Vec<CellAddress> {
        let mut removed = Vec::new();
        for (place, old) in before.0 {
            match self.0.get(&place) {
                None => removed.push(place),
                Some(new) if *new == old => drop(self.0.remove(&place)),
                Some(_) => {}
            }
        }
        removed
    }

    /// Adds a marker at each of these places that has no cell.
    pub(super) fn with_markers(mut self, places: &[CellAddress]) -> Self {
        for place @ (_, r#type, key) in places {
            self.0.entry(place.clone()).or_insert_with(|| Cell::marker(r#type, key, 0));
        }
        self
    }

    pub(super) fn add_to(self, posts: &mut Posts, version: Timestamp) {
        for ((topic, ..), mut cell) in self.0 {
            if cell.timestamp == 0 {
                cell.timestamp = version;
            }
            posts.entry(Topic::trusted(topic)).or_default().push(cell);
        }
    }
}
