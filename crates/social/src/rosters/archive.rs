//! A large roster keeps what it knows of each player in a cell, so that its record stays small and a
//! change costs the same whatever its size.
//!
//! The cells are part of the roster's projection. An entry that has changed stays in the record until a
//! later change has seen its cell stored. So the record is right about the players whom it names,
//! and the cells are right about all others. The leader never leaves the record.

use guildhall_core::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    activity::{ACTIVITY, ACTIVITY_LIFETIME},
    admission::INVITATION_LIFETIME,
    record::{Applied, Member, Role, Roster, is_default},
    rules::KICK_LIFETIME,
};

/// In a [`Focus`], this stands for every player.
pub const EVERYONE: &str = "*";
const ENTRY: &str = "player";
/// A lasting team has an archive from the start. Any other roster gets one past this many entries.
const ENTRIES_MAX: usize = 32;

/// The part of the record that is about the archive.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Archive {
    /// These count the members and the bans that are not at hand.
    pub members: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub bans: usize,
    /// The keys of the cells that may be out of date, each with the version that changed its entry.
    unconfirmed: BTreeMap<String, Timestamp>,
}

/// All that can be archived about one player. It is part of the data format.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Entry {
    player: String,
    #[serde(skip_serializing_if = "is_default")]
    member: Option<Member>,
    #[serde(skip_serializing_if = "is_default")]
    application: Option<Applied>,
    #[serde(skip_serializing_if = "is_default")]
    kicked_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    banned_at: Option<Timestamp>,
}

/// Returns the topic that has a roster's archive and its activity log. No client can follow it.
pub fn topic(id: &str) -> Topic {
    Topic::trusted(format!("archive/{id}"))
}

/// Stands for a player wherever the id itself could outlast their erasure.
pub fn hash_of(player: &str) -> String {
    format!("{:016x}", xxh3_64(player.as_bytes()))
}

impl Roster {
    /// Returns the players whose entries are at hand.
    pub(super) fn players_with_entries(&self) -> BTreeSet<&String> {
        let others = self.applications.keys().chain(self.kicked.keys()).chain(self.banned.keys());
        self.members.keys().chain(others).collect()
    }

    fn entry(&self, player: &str) -> Entry {
        Entry {
            player: player.into(),
            member: self.members.get(player).cloned(),
            application: self.applications.get(player).cloned(),
            kicked_at: self.kicked.get(player).copied(),
            banned_at: self.banned.get(player).copied(),
        }
    }

    /// Returns when a player's entry will have run out. Zero means never.
    pub(super) fn end_of_entry(&self, player: &str) -> Timestamp {
        if self.members.contains_key(player) || self.banned.contains_key(player) {
            return 0;
        }
        let applied = self.applications.get(player).map(|it| it.at + micros(INVITATION_LIFETIME));
        let kicked = self.kicked.get(player).map(|at| at + micros(KICK_LIFETIME));
        applied.max(kicked).unwrap_or(1)
    }

    /// Returns the players whose entries differ from those in `before`.
    pub(super) fn changed_entries(&self, before: &Self) -> Focus {
        let players = &self.players_with_entries() | &before.players_with_entries();
        players.into_iter().filter(|it| self.entry(it) != before.entry(it)).cloned().collect()
    }

    pub(super) fn start_archive_if_large(&mut self) {
        let movable = self.players_with_entries().iter().filter(|it| !self.must_stay(it)).count();
        if self.exists() && (self.is_lasting_team() || movable > ENTRIES_MAX) {
            self.archive.get_or_insert_default();
        }
    }

    /// Whether the projection needs a player's entry even when a change is about someone else.
    fn must_stay(&self, player: &str) -> bool {
        let member = self.members.get(player);
        member.is_some_and(|member| member.role == Role::Leader || self.is_party())
            || self.asking.contains_key(player)
            || self.invited.contains_key(player)
            || self.arriving.contains_key(player)
            || self.absent.contains_key(player)
    }

    pub(super) fn add_archive_cells(&self, cells: &mut Projection, id: &str) {
        for player in self.players_with_entries().into_iter().filter(|_| self.archive.is_some()) {
            let cell = Cell::new(ENTRY, hash_of(player), to_json(&self.entry(player)), 0);
            cells.add(&topic(id), cell.expiring(self.end_of_entry(player)));
        }
    }

    /// Notes which cells the change from `before` makes out of date.
    pub(super) fn note_changed_entries(&mut self, before: &Self, version: Timestamp) {
        let changed = match before.archive {
            Some(_) => self.changed_entries(before),
            None => self.players_with_entries().into_iter().cloned().collect(),
        };
        if let Some(archive) = &mut self.archive {
            archive.unconfirmed.extend(changed.iter().map(|player| (hash_of(player), version)));
        }
    }

    /// Takes out the entries that the archive is known to have.
    pub(super) fn leave_out_archived(&mut self) {
        self.activity.retain(|entry| !entry.is_stored);
        let Some(mut archive) = self.archive.take() else { return };
        for player in Vec::from_iter(self.players_with_entries().into_iter().cloned()) {
            if !self.must_stay(&player) && !archive.unconfirmed.contains_key(&hash_of(&player)) {
                archive.members += usize::from(self.members.remove(&player).is_some());
                archive.bans += usize::from(self.banned.remove(&player).is_some());
                self.applications.remove(&player);
                self.kicked.remove(&player);
            }
        }
        self.archive = Some(archive);
    }

    /// Reads the entries of some players, and confirms those of the latest changes. Returns the newest
    /// stamp that it has read.
    pub(super) async fn load_archive(
        &mut self,
        core: &Core,
        id: &str,
        focus: &Focus,
    ) -> Result<Timestamp> {
        let Some(archive) = &self.archive else {
            self.loaded = Focus::from([EVERYONE.into()]);
            return Ok(0);
        };
        let mut keys = BTreeSet::new();
        let mut cells = Vec::new();
        if focus.contains(EVERYONE) {
            cells = core.cells(&topic(id), Scan::of_type(ENTRY)).await?;
        } else {
            let at_hand = self.players_with_entries();
            keys.extend(focus.iter().filter(|it| !at_hand.contains(it)).map(|it| hash_of(it)));
            keys.extend(archive.unconfirmed.keys().cloned());
        }
        let mut addresses = Vec::from_iter(keys.iter().map(|key| (ENTRY, key.as_str())));
        addresses.extend(self.activity.iter().map(|entry| (ACTIVITY, entry.id.as_str())));
        if !addresses.is_empty() {
            cells.extend(core.store.get(&topic(id), &addresses).await?.into_iter().flatten());
        }
        let newest = cells.iter().map(|cell| cell.timestamp).max().unwrap_or(0);
        self.take_in(&CellMap::from_iter(cells), focus, core.now());
        Ok(newest)
    }

    fn take_in(&mut self, cells: &CellMap, focus: &Focus, now: Timestamp) {
        let Some(mut archive) = self.archive.take() else { return };
        let at_hand = Focus::from_iter(self.players_with_entries().into_iter().cloned());
        let keys_at_hand = BTreeSet::from_iter(at_hand.iter().map(|player| hash_of(player)));
        for cell in cells.of_type(ENTRY) {
            let is_overruled =
                keys_at_hand.contains(&cell.key) || archive.unconfirmed.contains_key(&cell.key);
            let Some(entry) = cell.parse::<Entry>(now).filter(|_| !is_overruled) else { continue };
            let Entry { player, member, application, kicked_at, banned_at } = entry;
            archive.members = archive.members.saturating_sub(usize::from(member.is_some()));
            archive.bans = archive.bans.saturating_sub(usize::from(banned_at.is_some()));
            self.members.extend(member.map(|member| (player.clone(), member)));
            self.applications.extend(application.map(|applied| (player.clone(), applied)));
            self.kicked.extend(kicked_at.map(|at| (player.clone(), at)));
            self.banned.extend(banned_at.map(|at| (player, at)));
        }
        archive.unconfirmed.retain(|key, version| match cells.get(ENTRY, key) {
            Some(cell) => cell.timestamp < *version,
            // The marker of a removed entry is forgotten after a time.
            None => keys_at_hand.contains(key) || now < *version + micros(MARKER_HORIZON),
        });
        for entry in &mut self.activity {
            entry.is_stored = cells.get(ACTIVITY, &entry.id).is_some()
                || entry.time + micros(ACTIVITY_LIFETIME) < now;
        }
        self.loaded = focus | &at_hand;
        self.archive = Some(archive);
    }
}
