use guildhall_model::{
    Cell, Timestamp,
    names::{PLAYED, SETTING},
    proto::PlayerSettings,
};
use serde::{Deserialize, Serialize};

use super::{Account, profile::Field};

/// Each is empty until the player sets it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub friend_requests: Field,
    pub messages: Field,
    pub invisible: Field,
    /// When the player last turned visible again.
    pub revealed_at: Timestamp,
    /// When [`Account::own_cells`] last changed. It stamps them.
    pub changed_at: Timestamp,
}

impl Settings {
    pub fn is_invisible(&self) -> bool {
        self.invisible.value == "true"
    }

    pub fn shown(&self) -> PlayerSettings {
        let or_anyone = |field: &Field| {
            if field.value.is_empty() { "anyone".into() } else { field.value.clone() }
        };
        PlayerSettings {
            friend_requests: or_anyone(&self.friend_requests),
            messages: or_anyone(&self.messages),
            invisible: self.is_invisible(),
        }
    }
}

impl Account {
    pub fn set_invisible(&mut self, invisible: bool, stamp: Timestamp, now: Timestamp) {
        let was = self.settings.is_invisible();
        self.settings.invisible.set(&invisible.to_string(), None, stamp);
        if was != self.settings.is_invisible() {
            // Has every connection read the account again.
            self.revoked_at = now;
            self.settings.revealed_at = if was { now } else { self.settings.revealed_at };
        }
    }

    /// What the player's own devices are told. Most accounts have none, which keeps a sign-up cheap.
    pub fn own_cells(&self, stamp: Timestamp) -> Vec<Cell> {
        let Settings { friend_requests, messages, invisible, .. } = &self.settings;
        let settings =
            [("friendRequests", friend_requests), ("messages", messages), ("invisible", invisible)];
        let settings = settings.into_iter().filter(|(_, field)| !field.value.is_empty());
        let games = self
            .games
            .keys()
            .filter(|_| self.games.len() > 1)
            .map(|game| Cell::new(PLAYED, game, "", stamp));
        settings
            .map(|(key, field)| Cell::new(SETTING, key, &field.value, stamp))
            .chain(games)
            .collect()
    }
}
