//! The link cells of one topic, as they apply to one connection.

use guildhall_model::{
    Cell, Timestamp, Topic,
    limits::MARKER_HORIZON,
    link::{self, Access},
    micros,
};
use xxhash_rust::xxh3::xxh3_64;

/// The links, sorted by topic and reason. A removed link stays for a while, so that a late update
/// cannot restore it. This is a flat list to save memory, because a proxy holds one entry for each
/// friend of each connection.
#[derive(Default)]
pub struct Links(Vec<Link>);

struct Link {
    /// The name's memory is shared with the other links to the same topic.
    topic: Topic,
    /// A hash of the reason is enough, because the reason only tells one topic's links apart.
    reason: u64,
    timestamp: Timestamp,
    access: Option<Access>,
}

impl Link {
    fn from_cell(cell: &Cell, game: &str, shared: impl Fn(&str) -> Topic) -> Option<Self> {
        let (topic, reason) = link::target(cell)?;
        let topic = shared(topic);
        let reason = xxh3_64(reason.as_bytes());
        Some(Self { topic, reason, timestamp: cell.timestamp, access: link::access(cell, game) })
    }

    fn order(&self) -> (&str, u64) {
        (self.topic(), self.reason)
    }

    fn topic(&self) -> &str {
        self.topic.as_str()
    }
}

impl Links {
    pub fn from_snapshot(cells: &[Cell], game: &str, shared: impl Fn(&str) -> Topic) -> Self {
        let mut links = Vec::with_capacity(cells.iter().filter_map(link::target).count());
        links.extend(cells.iter().filter_map(|cell| Link::from_cell(cell, game, &shared)));
        links.sort_by(|left, right| left.order().cmp(&right.order()));
        Self(links)
    }

    /// Merges a cell, which may be of any type. If the cell is a link and wins the merge, returns
    /// the topic that it links to.
    pub fn merge<'a>(&mut self, cell: &'a Cell, game: &str) -> Option<&'a str> {
        let link = Link::from_cell(cell, game, |name| Topic::trusted(name))?;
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

    /// Returns the access that each link to `topic` grants.
    pub fn grants<'a>(&'a self, topic: &'a str) -> impl Iterator<Item = Access> + 'a {
        let first = self.0.partition_point(|link| link.topic() < topic);
        let links = self.0[first..].iter().take_while(move |link| link.topic() == topic);
        links.filter_map(|link| link.access.clone())
    }

    /// Returns the logs to which a link grants access.
    pub fn logs(&self) -> impl Iterator<Item = &Topic> {
        let granting = self.0.iter().filter(|link| link.access.is_some());
        granting.map(|link| &link.topic).filter(|topic| topic.is_log())
    }

    /// Returns the topics to which a link grants access. A topic may appear more than once.
    pub fn topics(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|link| link.access.is_some()).map(Link::topic)
    }
}
