//! The link cells of one topic, as they apply to one connection.

use guildhall_model::{
    Cell, Timestamp, Topic,
    limits::MARKER_HORIZON,
    link::{self, Access, Scope},
    micros,
    names::LINK,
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
    grant: Grant,
}

/// What a link's value means for one connection.
#[derive(Clone, Default)]
struct Grant {
    access: Option<Access>,
    replaces: bool,
}

impl Grant {
    fn of(cell: &Cell, game: &str) -> Self {
        let Some(scope) = Scope::of(cell) else { return Self::default() };
        Self { replaces: scope.replaces, access: scope.access(game) }
    }
}

impl Link {
    fn new(cell: &Cell, grant: Grant, shared: impl Fn(&str) -> Topic) -> Option<Self> {
        let (topic, reason) = link::target(cell)?;
        let topic = shared(topic);
        let reason = xxh3_64(reason.as_bytes());
        Some(Self { topic, reason, timestamp: cell.timestamp, grant })
    }

    fn grants_access(&self) -> bool {
        self.grant.access.is_some()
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
        // Hundreds of links in a row may have the same value, which is then read and held only once.
        let mut last = ("", Grant::default());
        for cell in cells.iter().filter(|cell| cell.r#type == LINK) {
            if !cell.deleted && cell.value != last.0 {
                last = (&cell.value, Grant::of(cell, game));
            }
            let grant = if cell.deleted { Grant::default() } else { last.1.clone() };
            links.extend(Link::new(cell, grant, &shared));
        }
        links.sort_by(|left, right| left.order().cmp(&right.order()));
        Self(links)
    }

    /// Merges a cell, which may be of any type. If the cell is a link and wins the merge, returns
    /// the topic that it links to.
    pub fn merge<'a>(&mut self, cell: &'a Cell, game: &str) -> Option<&'a str> {
        let (topic, _) = link::target(cell)?;
        let link = Link::new(cell, Grant::of(cell, game), |name| Topic::trusted(name))?;
        if self.0.len() == self.0.capacity() {
            let horizon = link.timestamp - micros(MARKER_HORIZON);
            self.0.retain(|held| held.grants_access() || held.timestamp > horizon);
        }
        match self.0.binary_search_by(|held| held.order().cmp(&link.order())) {
            Ok(index) if (link.timestamp, cell.deleted) > (self.0[index].timestamp, false) => {
                self.0[index] = link;
            }
            Ok(_) => return None,
            Err(index) => self.0.insert(index, link),
        }
        Some(topic)
    }

    /// Returns the access that each link to `topic` grants.
    pub fn grants<'a>(&'a self, topic: &'a str) -> impl Iterator<Item = Access> + 'a {
        self.to(topic).filter_map(|link| link.grant.access.clone())
    }

    /// Does the same for shared links, apart from those that a link in `home` replaces.
    pub fn shared_grants<'a>(
        &'a self,
        topic: &'a str,
        home: &'a Self,
    ) -> impl Iterator<Item = Access> + 'a {
        let is_replaced = |shared: &Link| {
            home.to(topic).any(|own| own.grant.replaces && own.reason == shared.reason)
        };
        self.to(topic)
            .filter(move |link| !is_replaced(link))
            .filter_map(|it| it.grant.access.clone())
    }

    fn to<'a>(&'a self, topic: &'a str) -> impl Iterator<Item = &'a Link> {
        let first = self.0.partition_point(|link| link.topic() < topic);
        self.0[first..].iter().take_while(move |link| link.topic() == topic)
    }

    /// Returns the logs to which a link grants access.
    pub fn logs(&self) -> impl Iterator<Item = &Topic> {
        let granting = self.0.iter().filter(|link| link.grants_access());
        granting.map(|link| &link.topic).filter(|topic| topic.is_log())
    }

    /// Returns the topics to which a link grants access. A topic may appear more than once.
    pub fn topics(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|link| link.grants_access()).map(Link::topic)
    }
}
