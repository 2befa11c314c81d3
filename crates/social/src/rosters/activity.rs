//! What a change to a team has done, for its activity log and for webhooks. No I/O.

use guildhall_core::prelude::*;

use super::{
    archive,
    record::{Roster, TeamCard, is_default},
};

/// This is the type of an entry in the log, and of the cell for it in each named player's index.
pub const ACTIVITY: &str = "activity";
pub const ACTIVITY_LIFETIME: Duration = days(30);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Happening {
    Founded,
    Joined,
    Left,
    Kicked,
    Banned,
    Unbanned,
    RankChanged,
    #[default]
    Updated,
}

/// An entry of the log. It is stored with the field names of the message `TeamActivity`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Activity {
    pub id: String,
    pub kind: Happening,
    #[serde(skip_serializing_if = "is_default")]
    pub player_id: String,
    #[serde(skip_serializing_if = "is_default")]
    pub actor_id: String,
    #[serde(skip_serializing_if = "is_default")]
    pub rank: String,
    pub time: Timestamp,
    /// The log is known to have it, so the record need not keep it.
    #[serde(skip)]
    pub is_stored: bool,
}

impl Roster {
    /// Returns what has happened since `before`, and to whom.
    pub(super) fn happenings<'a>(&'a self, before: &'a Self) -> Vec<(Happening, &'a str)> {
        let mut happenings = Vec::new();
        for player in &self.players_with_entries() | &before.players_with_entries() {
            let [was_banned, is_banned] = [before, self].map(|it| it.banned.contains_key(player));
            let [old, new] = [before, self].map(|it| it.members.get(player));
            let happening = match (old, new) {
                _ if is_banned && !was_banned => Happening::Banned,
                (None, Some(_)) if !before.exists() && self.leader() == Some(player) => {
                    Happening::Founded
                }
                (None, Some(_)) => Happening::Joined,
                (Some(_), None) if self.kicked.contains_key(player) => Happening::Kicked,
                (Some(_), None) => Happening::Left,
                (Some(old), Some(new)) if self.ranks.level(old) != self.ranks.level(new) => {
                    Happening::RankChanged
                }
                _ if was_banned && !is_banned && self.exists() => Happening::Unbanned,
                _ => continue,
            };
            happenings.push((happening, player.as_str()));
        }
        // The game's server may change the numbers all the time.
        let settings = |it: &'a Self| {
            let card = TeamCard { numbers: BTreeMap::new(), ..it.card.clone() };
            (&it.name, it.capacity, it.open, it.open_to_friends, card)
        };
        if before.exists() && self.exists() && settings(before) != settings(self) {
            happenings.push((Happening::Updated, ""));
        }
        // A leader's leaving comes before the lead passes on.
        happenings.sort_by_key(|(happening, _)| *happening as u8);
        happenings
    }

    pub(super) fn rank_of(&self, player: &str) -> &str {
        self.members.get(player).map_or("", |member| self.ranks.name(self.ranks.level(member)))
    }

    /// Adds the entries for a change from `before` to a lasting team's log.
    pub(super) fn log_activity(
        &mut self,
        before: &Self,
        actor: &str,
        change: &Change,
        is_wanted: impl Fn(Happening) -> bool,
    ) {
        if !self.is_lasting_team() || !self.exists() || self.is_disbanded {
            return;
        }
        let mut happenings = self.happenings(before);
        happenings.retain(|(kind, _)| is_wanted(*kind));
        let is_actor_gone = !self.members.contains_key(actor);
        let entry = |(index, (kind, player)): (usize, (Happening, &str))| Activity {
            // No two changes replace the same version, and versions rise whatever the clocks do.
            id: format!("{:016x}{index:03x}", change.base_version),
            kind,
            player_id: player.into(),
            actor_id: if actor == player || is_actor_gone { "" } else { actor }.into(),
            rank: if kind == Happening::RankChanged { self.rank_of(player) } else { "" }.into(),
            time: change.now,
            is_stored: false,
        };
        let entries = Vec::from_iter(happenings.into_iter().enumerate().map(entry));
        self.activity.extend(entries);
    }

    pub(super) fn add_activity_cells(&self, cells: &mut Projection, id: &str) {
        for entry in self.activity.iter().filter(|entry| !entry.is_stored) {
            let end = entry.time + micros(ACTIVITY_LIFETIME);
            let cell = Cell::new(ACTIVITY, &entry.id, to_json(entry), 0);
            cells.add(&archive::topic(id), cell.expiring(end));
            for player in
                [&entry.player_id, &entry.actor_id].into_iter().filter(|it| !it.is_empty())
            {
                let indexed = Cell::new(ACTIVITY, format!("{id} {}", entry.id), "", 0);
                cells.add(&index::topic(player), indexed.expiring(end));
            }
        }
    }
}
