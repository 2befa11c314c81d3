//! The account record, and the rules for changing it. No I/O.
//!
//! Everything that decides who may get in is in this one record, so no two changes to it can race.
//! Its fields, and those of the types in it, are part of the data format.

mod bans;
mod codes;
mod merge;
mod profile;
mod restore;
mod settings;
mod sign_ins;
#[cfg(test)]
mod tests;
mod ways;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::Duration,
};

use guildhall_model::{
    Cell, Error, Result, Timestamp, Topic,
    limits::{MARKER_HORIZON, SIGN_IN_IDLE_MAX, TRANSFER_CODE_LIFETIME},
    micros,
    names::ACCESS,
};
use guildhall_store::Record;
use serde::{Deserialize, Serialize};

pub use self::{
    bans::{Ban, Sanction},
    codes::{CodeKind, Codes, wrong_code},
    profile::{AgeBand, Profile},
    sign_ins::{Method, SignIn, signed_out},
    ways::{Way, WayIn},
};
use crate::stamps;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Never created. It is written only to make a sign-up that is under way fail.
    #[default]
    Void,
    Active,
    /// Frozen, while another account takes in what it holds.
    Merging {
        attempt: String,
    },
    Merged {
        into: String,
    },
    /// Closed, and still restorable.
    Deleting {
        erase_at: Timestamp,
    },
    Erasing,
    Erased {
        at: Timestamp,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alias {
    /// The account that it was merged into, which may be an alias too by now.
    pub into: String,
    pub at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    pub state: State,
    pub created_at: Timestamp,
    /// The games signed in to, each with the age band that its server has set.
    pub games: BTreeMap<String, Option<AgeBand>>,
    pub ways_in: Vec<WayIn>,
    /// Those that support can still restore.
    pub removed_ways_in: Vec<WayIn>,
    pub sign_ins: Vec<SignIn>,
    pub codes: BTreeMap<CodeKind, Codes>,
    pub profile: Profile,
    pub settings: settings::Settings,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unverified_email: Option<String>,
    /// What imports have offered, each of which is taken at most once.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub imported: BTreeSet<String>,
    /// And mutes.
    pub bans: Vec<Ban>,
    pub aliases: BTreeMap<String, Alias>,
    /// When someone last lost access, or the player's visibility changed. It stamps the `access` cell.
    pub revoked_at: Timestamp,
    pub restored_at: Timestamp,
    /// The ids of the last changes that had a will, from which the will tells whether they were made.
    pub recent_changes: VecDeque<String>,
}

impl Record for Account {
    const KIND: &'static str = "account";

    fn lifetime(&self) -> Option<Duration> {
        (self.state == State::Void).then_some(MARKER_HORIZON)
    }
}

impl Account {
    pub fn new(way_in: WayIn, now: Timestamp) -> Self {
        let ways_in = vec![WayIn { added_at: now, ..way_in }];
        Self { state: State::Active, created_at: now, ways_in, ..Self::default() }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.state, State::Active | State::Merging { .. })
    }

    /// Open, or closed but not yet erased.
    pub fn exists(&self) -> bool {
        self.is_open() || matches!(self.state, State::Deleting { .. })
    }

    pub fn plays(&self, game: &str) -> bool {
        self.is_open() && self.games.contains_key(game)
    }

    /// The names of everything unique that the account holds.
    pub fn claims(&self) -> BTreeSet<&String> {
        let ways = self.ways_in.iter().map(|way_in| &way_in.id);
        let codes = self.codes.values().map(|codes| &codes.claim);
        ways.chain(codes).chain(self.profile.claims()).collect()
    }

    pub fn holds(&self, claim: &String) -> bool {
        self.claims().contains(claim)
    }

    /// Forgets what has run out, and the stamps that a wrong clock gave.
    pub fn tidy(&mut self, now: Timestamp, undo_period: Duration) {
        self.removed_ways_in.retain(|way_in| now < way_in.removed_at + micros(undo_period));
        self.sign_ins.retain(|sign_in| now < sign_in.used_at + micros(SIGN_IN_IDLE_MAX));
        let is_unexpired = |expiry| stamps::is_unexpired(expiry, TRANSFER_CODE_LIFETIME, now);
        self.codes.retain(|_, codes| codes.expires_at.is_none_or(is_unexpired));
        self.bans.retain(|ban| ban.is_in_force(now));
        let Profile { display_name, avatar, handle, .. } = &mut self.profile;
        let settings::Settings { friend_requests, messages, invisible, .. } = &mut self.settings;
        for field in [display_name, avatar, handle, friend_requests, messages, invisible] {
            field.forget_stamp_from_a_wrong_clock(now);
        }
    }

    /// Gives the new version to whatever differs from `old` and stamps cells. The rules put the
    /// time there, which is lower than the version after a clock has run ahead.
    pub fn stamp_changes(&mut self, old: &Self, version: Timestamp) {
        if self.shown() != old.shown() || self.profile.shown_at != old.profile.shown_at {
            self.profile.shown_at = version;
        }
        if self.own_cells(0) != old.own_cells(0) {
            self.settings.changed_at = version;
        }
        if self.revoked_at != old.revoked_at {
            self.revoked_at = version;
        }
    }

    /// Closes the account. Deleting again can only bring the erasure forward.
    pub fn delete(&mut self, now: Timestamp, erase_at: Timestamp) -> Result<()> {
        match self.state {
            State::Active => {}
            State::Deleting { erase_at: due } if erase_at < due => {}
            State::Deleting { .. } | State::Erasing | State::Erased { .. } => return Ok(()),
            _ => return Err(no_such_player()),
        }
        self.remove_ways(now, |_| true);
        self.revoke_everything(now);
        self.state = State::Deleting { erase_at };
        Ok(())
    }

    /// What is left of an account that has been merged or erased: nothing about the person.
    pub fn reduce_to(&mut self, state: State, now: Timestamp) {
        let Self { aliases, recent_changes, .. } = std::mem::take(self);
        *self = Self { state, aliases, recent_changes, revoked_at: now, ..Self::default() };
        self.profile.shown_at = now;
    }

    fn revoke_everything(&mut self, now: Timestamp) {
        self.sign_ins.clear();
        self.codes.clear();
        self.revoked_at = now;
    }

    pub fn project(&self, player: &str) -> BTreeMap<Topic, Vec<Cell>> {
        let access = (self.revoked_at != 0).then(|| match self.is_open() {
            true => Cell::new(ACCESS, "", "", self.revoked_at),
            false => Cell::marker(ACCESS, "", self.revoked_at),
        });
        BTreeMap::from([
            (
                Topic::home(player),
                access.into_iter().chain(self.own_cells(self.settings.changed_at)).collect(),
            ),
            (Topic::player(player), self.profile_cells()),
        ])
    }
}

pub fn no_such_player() -> Error {
    Error::not_found("there is no such player")
}
