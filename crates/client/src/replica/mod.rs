//! A client's copy of its topics. A `sync` event replaces a topic, an `update` merges cells into
//! it, and a `drop` removes it. This module does no I/O.

mod change;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use guildhall_model::{
    Cell, CellMap, Timestamp, TopicKind, digest,
    limits::{DIGESTS_MAX, LOG_WINDOW_CELLS, MARKER_HORIZON, REACTIONS_MAX, TIMESTAMP_AHEAD_MAX},
    micros,
    names::{HIDDEN_PREFIX, ONLINE, PROFILE, RELATION, Relation, presence_type},
    proto::{Card, SyncEvent, event::Kind},
    views,
};

pub use self::change::Change;
use self::change::difference;

/// When a chat topic has this many cells, and twice as many as its last sync, the older half is dropped.
const LOG_CELLS_MAX: usize = 2000;

type Changes = VecDeque<Change>;

/// A `Replica` is the local copy of the topics that a player follows.
///
/// Read it through [`crate::Live`]. Its methods send nothing to the server.
#[derive(Default)]
pub struct Replica {
    /// The most cells in a sync of a log. Zero means the usual number.
    window: usize,
    topics: BTreeMap<String, TopicCopy>,
    /// These cells belong to a snapshot whose last part has not arrived yet.
    arriving: Vec<Cell>,
    ready: bool,
    /// Expiries have been applied up to this time on the server's clock.
    now: Timestamp,
    /// This set orders the topics by their `next_expiry`.
    expiries: BTreeSet<(Timestamp, String)>,
    swept_at: Timestamp,
}

/// The local copy of one topic.
#[derive(Default)]
struct TopicCopy {
    cells: CellMap,
    /// The current connection has sent this topic, or confirmed that it is unchanged.
    mentioned: bool,
    online: bool,
    /// A chat topic keeps no message before this id, because that could leave a gap.
    first_kept: String,
    synced_cells: usize,
    /// No cell of the topic expires before this time.
    next_expiry: Option<Timestamp>,
}

impl Replica {
    /// Returns true if the copy is complete and the stream is connected.
    pub fn is_ready(&self) -> bool {
        self.ready
    }

    /// Returns the player's friends, requests and blocks, each with the other player's id.
    pub fn relations(&self) -> impl Iterator<Item = (&str, Relation)> {
        let home = self
            .topics
            .keys()
            .find(|topic| matches!(TopicKind::of(topic), Some(TopicKind::Home { .. })));
        let cells =
            self.cells(home.map_or("", String::as_str)).filter(|cell| cell.r#type == RELATION);
        cells.filter_map(|cell| Some((cell.key.as_str(), Relation::parse(&cell.value)?)))
    }

    /// Returns the ids of the player's friends.
    pub fn friends(&self) -> impl Iterator<Item = &str> {
        self.relations().filter(|(_, relation)| *relation == Relation::Friend).map(|(id, _)| id)
    }

    /// Returns true if a player is online. It is false for a player whom this one does not follow.
    pub fn is_online(&self, player_id: &str) -> bool {
        self.topics.get(&format!("player/{player_id}")).is_some_and(|held| held.online)
    }

    /// Returns the value of one presence key of the player, a friend or a teammate.
    ///
    /// An invisible player still sees their own changes here.
    pub fn presence(&self, player_id: &str, game: &str, key: &str) -> Option<&str> {
        let r#type = presence_type(game);
        match self
            .versions(&format!("home/{player_id}"))
            .and_then(|home| home.get(&format!("{HIDDEN_PREFIX}{type}"), key))
        {
            Some(hidden) if !hidden.deleted => {
                views::hidden_value(hidden).filter(|_| hidden.is_live(self.now))
            }
            _ => self.value(&format!("player/{player_id}"), &r#type, key),
        }
    }

    /// Returns the card of the player, a friend or a teammate. For others it returns `None`.
    pub fn card(&self, player_id: &str) -> Option<Card> {
        let topic = format!("player/{player_id}");
        let [display_name, avatar, handle] = ["displayName", "avatar", "handle"]
            .map(|key| self.value(&topic, PROFILE, key).unwrap_or_default().into());
        self.topics.contains_key(&topic).then(|| Card {
            player_id: player_id.into(),
            display_name,
            avatar,
            handle,
        })
    }

    /// Returns the value of any cell, or `None` if the cell is unknown, deleted or expired.
    pub fn value(&self, topic: &str, r#type: &str, key: &str) -> Option<&str> {
        visible(self.versions(topic)?.get(r#type, key), self.now)
    }

    /// Returns the names of the topics in the copy.
    pub fn topics(&self) -> impl Iterator<Item = &str> {
        self.topics.keys().map(String::as_str)
    }

    /// Returns the cells of a topic that are neither deleted nor expired.
    pub fn cells<'a>(&'a self, topic: &str) -> impl Iterator<Item = &'a Cell> + use<'a> {
        self.versions(topic)
            .into_iter()
            .flat_map(CellMap::iter)
            .filter(|cell| cell.is_live(self.now))
    }

    /// Returns all cells that the copy has of a topic, including deletion markers and expired
    /// cells. Returns `None` if the topic is not in the copy.
    pub fn versions(&self, topic: &str) -> Option<&CellMap> {
        self.topics.get(topic).map(|held| &held.cells)
    }

    pub(crate) fn with_window(window: usize) -> Self {
        Self { window, ..Self::default() }
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.now
    }

    pub(crate) fn apply(&mut self, event: Kind, changes: &mut Changes) {
        match event {
            Kind::Sync(SyncEvent { topic, cells, more }) => {
                self.arriving.extend(cells);
                if !more {
                    let cells = CellMap::from_iter(std::mem::take(&mut self.arriving));
                    self.replace(&topic, cells, changes);
                }
            }
            Kind::Unchanged(same) => self.topics.entry(same.topic).or_default().mentioned = true,
            Kind::Update(update) => self.merge(&update.topic, update.cells, changes),
            Kind::Drop(drop) => self.forget(drop.topic, changes),
            Kind::Ready(_) => {
                let unmentioned = self.topics.iter().filter(|(_, held)| !held.mentioned);
                for topic in Vec::from_iter(unmentioned.map(|(topic, _)| topic.clone())) {
                    self.forget(topic, changes);
                }
                self.ready = true;
                changes.push_back(Change::Ready);
            }
            Kind::Stale(_) => {
                self.disconnect();
                changes.push_back(Change::Stale);
            }
            Kind::Error(_) | Kind::Reply(_) | Kind::Welcome(_) => {}
        }
    }

    pub(crate) fn disconnect(&mut self) {
        self.ready = false;
        self.arriving.clear();
        self.topics.values_mut().for_each(|held| held.mentioned = false);
    }

    pub(crate) fn digests(&self) -> Vec<u8> {
        self.topics
            .iter()
            .take(DIGESTS_MAX)
            .flat_map(|(topic, held)| {
                let is_sent = |cell: &&Cell| cell.deleted || cell.is_live(self.now);
                digest(topic, held.cells.iter().filter(is_sent))
            })
            .collect()
    }

    pub(crate) fn next_expiry(&self) -> Option<Timestamp> {
        self.expiries.first().map(|(time, _)| *time)
    }

    /// Applies the expiries up to `now`. About once an hour it also forgets old deletion markers.
    pub(crate) fn advance(&mut self, now: Timestamp, changes: &mut Changes) {
        let before = self.now;
        let mut due = BTreeSet::new();
        // A small step back is ignored. A large one means that the server's clock was wrong, and
        // that cells which seemed to have expired have not.
        let was_wrong = now < before - micros(TIMESTAMP_AHEAD_MAX);
        if was_wrong {
            due.extend(self.topics.keys().cloned());
        }
        let now = if was_wrong { now } else { now.max(before) };
        self.now = now;
        while self.next_expiry().is_some_and(|time| time <= now) {
            due.extend(self.expiries.pop_first().map(|(_, topic)| topic));
        }
        for topic in due {
            let Some(held) = self.topics.get_mut(&topic) else { continue };
            for cell in held.cells.iter() {
                let before = visible(Some(cell), before);
                let after = visible(Some(cell), now);
                changes.extend(difference(&topic, cell, before, after));
            }
            held.expect_expiry(&topic, held.first_expiry(now), &mut self.expiries);
        }
        if now - self.swept_at > micros(MARKER_HORIZON) / 24 {
            self.swept_at = now;
            for held in self.topics.values_mut() {
                held.cells.retain(|cell| {
                    cell.purge_time(0).is_none_or(|time| time + micros(MARKER_HORIZON) > now)
                });
            }
        }
    }

    fn replace(&mut self, topic: &str, cells: CellMap, changes: &mut Changes) {
        let held = self.topics.entry(topic.into()).or_default();
        let now = self.now;
        let old = std::mem::replace(&mut held.cells, cells);
        held.mentioned = true;
        held.synced_cells = held.cells.len();
        // A snapshot leaves out a message whose reactions do not all fit, so even a short
        // snapshot may lack earlier messages.
        let window =
            if self.window == 0 { LOG_WINDOW_CELLS } else { self.window.min(LOG_WINDOW_CELLS) };
        let may_be_cut = is_log(topic) && held.cells.len() + REACTIONS_MAX + 1 >= window;
        held.first_kept = held
            .cells
            .iter()
            .next()
            .filter(|_| may_be_cut)
            .map(|cell| cell.r#type.clone())
            .unwrap_or_default();
        for cell in old.iter().filter(|cell| held.cells.get(&cell.r#type, &cell.key).is_none()) {
            changes.extend(difference(topic, cell, visible(Some(cell), now), None));
        }
        for cell in held.cells.iter() {
            let before = visible(old.get(&cell.r#type, &cell.key), now);
            changes.extend(difference(topic, cell, before, visible(Some(cell), now)));
        }
        held.expect_expiry(topic, held.first_expiry(now), &mut self.expiries);
        held.update_online(topic, now, changes);
    }

    fn merge(&mut self, topic: &str, cells: Vec<Cell>, changes: &mut Changes) {
        let Some(held) = self.topics.get_mut(topic) else { return };
        let touches_online = cells.iter().any(|cell| cell.r#type == ONLINE);
        for cell in cells {
            let before = visible(held.cells.get(&cell.r#type, &cell.key), self.now);
            let change = difference(topic, &cell, before, visible(Some(&cell), self.now));
            let expiry = cell.expiry();
            if cell.r#type < held.first_kept {
                changes.extend(difference(topic, &cell, None, Some("")));
            } else if held.cells.merge(cell) {
                changes.extend(change);
                let first = expiry.into_iter().chain(held.next_expiry).min();
                held.expect_expiry(topic, first, &mut self.expiries);
            }
        }
        let cells_max = LOG_CELLS_MAX.max(2 * held.synced_cells);
        if held.cells.len() > cells_max && is_log(topic) {
            held.first_kept = held
                .cells
                .iter()
                .nth(cells_max / 2)
                .map(|cell| cell.r#type.clone())
                .unwrap_or_default();
            held.cells.retain(|cell| cell.r#type >= held.first_kept);
        }
        if touches_online {
            held.update_online(topic, self.now, changes);
        }
    }

    fn forget(&mut self, topic: String, changes: &mut Changes) {
        if self.topics.contains_key(&topic) {
            self.replace(&topic, CellMap::default(), changes);
            self.topics.remove(&topic);
            changes.push_back(Change::Dropped { topic });
        }
    }
}

impl TopicCopy {
    fn first_expiry(&self, after: Timestamp) -> Option<Timestamp> {
        self.cells.iter().filter_map(Cell::expiry).filter(|time| *time > after).min()
    }

    /// Sets the topic's `next_expiry`, and moves its entry in `expiries` to match.
    fn expect_expiry(
        &mut self,
        topic: &str,
        time: Option<Timestamp>,
        expiries: &mut BTreeSet<(Timestamp, String)>,
    ) {
        if let Some(old) = std::mem::replace(&mut self.next_expiry, time) {
            expiries.remove(&(old, topic.into()));
        }
        expiries.extend(time.map(|time| (time, topic.into())));
    }

    fn update_online(&mut self, topic: &str, now: Timestamp, changes: &mut Changes) {
        let Some(TopicKind::Player { player }) = TopicKind::of(topic) else { return };
        let online = self.cells.of_type(ONLINE).any(|cell| cell.is_live(now));
        if std::mem::replace(&mut self.online, online) != online {
            changes.push_back(Change::Online { player_id: player.into(), online });
        }
    }
}

fn is_log(topic: &str) -> bool {
    matches!(TopicKind::of(topic), Some(TopicKind::Chat { .. }))
}

fn visible(cell: Option<&Cell>, now: Timestamp) -> Option<&str> {
    cell.filter(|cell| cell.is_live(now)).map(|cell| cell.value.as_str())
}

#[cfg(test)]
mod tests;
