//! The link cells of one topic, as they apply to one connection.

use guildhall_model::{
    Cell, Timestamp,
    limits::MARKER_HORIZON,
    link::{self, Access},
    micros,
};

/// Sorted by topic and reason. Removed links stay for a while, so that a late update cannot
/// restore one. A flat list, since a proxy holds one entry for each friend of each connection.
#[derive(Default)]
pub struct Links(Vec<Link>);

struct Link {
    key: Box<str>,
    topic_len: u16,
    timestamp: Timestamp,
    access: Option<Access>,
}

impl Link {
    fn from_cell(cell: &Cell, game: &str) -> Option<Self> {
        Some(Self {
            topic_len: link::target(cell)?.0.len().try_into().ok()?,
            key: cell.key.as_str().into(),
            timestamp: cell.timestamp,
            access: link::access(cell, game),
        })
    }

    fn order(&self) -> (&str, &str) {
        self.key.split_at(self.topic_len.into())
    }

    fn topic(&self) -> &str {
        self.order().0
    }
}

impl Links {
    pub fn from_snapshot(cells: &[Cell], game: &str) -> Self {
        let mut links: Vec<_> = cells.iter().filter_map(|c| Link::from_cell(c, game)).collect();
        links.sort_by(|left, right| left.order().cmp(&right.order()));
        links.shrink_to_fit();
        Self(links)
    }

    /// Merges a cell of any type. Returns its topic if it is a link that won.
    pub fn merge<'a>(&mut self, cell: &'a Cell, game: &str) -> Option<&'a str> {
        let link = Link::from_cell(cell, game)?;
        if self.0.len() == self.0.capacity() {
            let horizon = link.timestamp - micros(MARKER_HORIZON);
            self.0.retain(|held| held.access.is_some() || held.timestamp > horizon);
        }
        match self.0.binary_search_by(|held| held.order().cmp(&link.order())) {
            Ok(index) if (link.timestamp, cell.deleted) > (self.0[index].timestamp, false) => {
                self.0[index] = link;
            }
            Ok(_) => return None,
            Err(index) => self.0.insert(index, link),
        }
        Some(link::target(cell)?.0)
    }

    /// What each link to `topic` grants.
    pub fn grants<'a>(&'a self, topic: &'a str) -> impl Iterator<Item = Access> + 'a {
        let first = self.0.partition_point(|link| link.topic() < topic);
        let links = self.0[first..].iter().take_while(move |link| link.topic() == topic);
        links.filter_map(|link| link.access.clone())
    }

    /// The topics that a link grants, perhaps with repeats.
    pub fn topics(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|link| link.access.is_some()).map(Link::topic)
    }
}
