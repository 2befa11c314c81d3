use std::str::FromStr;

use guildhall_model::{Cell, Error, Timestamp, names::PROFILE};
use serde::{Deserialize, Serialize};

use super::Account;
use crate::stamps;

/// From the strictest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgeBand {
    Child,
    Teen,
    Adult,
}

impl AgeBand {
    pub fn as_str(self) -> &'static str {
        ["child", "teen", "adult"][self as usize]
    }
}

impl FromStr for AgeBand {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let band =
            [Self::Child, Self::Teen, Self::Adult].into_iter().find(|band| band.as_str() == name);
        band.ok_or_else(|| {
            Error::invalid_argument("an age band is \"child\", \"teen\" or \"adult\"")
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    pub value: String,
    /// For a field that is unique.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim: Option<String>,
    /// The newest stamp that a caller has given it.
    stamp: Timestamp,
}

impl Field {
    pub(super) fn fill_from(&mut self, other: &Self) {
        if self.value.is_empty() {
            self.set(&other.value, other.claim.clone(), 0);
        }
    }

    pub(super) fn forget_stamp_from_a_wrong_clock(&mut self, now: Timestamp) {
        if stamps::is_from_a_wrong_clock(self.stamp, now) {
            self.stamp = 0;
        }
    }

    /// A call that has been overtaken changes nothing.
    pub fn set(&mut self, value: &str, claim: Option<String>, stamp: Timestamp) {
        if stamp == 0 || stamp > self.stamp {
            *self = Self { value: value.into(), claim, stamp: stamp.max(self.stamp) };
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub display_name: Field,
    pub avatar: Field,
    pub handle: Field,
    /// Made when it is first asked for.
    pub friend_code: Field,
    /// When what others see last changed. It stamps the `profile` cells.
    pub shown_at: Timestamp,
}

impl Profile {
    pub(super) fn claims(&self) -> impl Iterator<Item = &String> {
        self.handle.claim.iter().chain(&self.friend_code.claim)
    }

    pub(super) fn fill_gaps_from(&mut self, other: &Self) {
        for (own, other) in [
            (&mut self.display_name, &other.display_name),
            (&mut self.avatar, &other.avatar),
            (&mut self.handle, &other.handle),
            (&mut self.friend_code, &other.friend_code),
        ] {
            own.fill_from(other);
        }
    }
}

impl Account {
    pub fn age_band(&self) -> Option<AgeBand> {
        self.games.values().flatten().min().copied()
    }

    /// What others see, by the keys of the `profile` cells.
    pub fn shown(&self) -> [(&'static str, &str); 3] {
        let Profile { display_name, avatar, handle, .. } = &self.profile;
        [("displayName", display_name), ("avatar", avatar), ("handle", handle)]
            .map(|(key, field)| (key, if self.is_open() { field.value.as_str() } else { "" }))
    }

    pub(super) fn profile_cells(&self) -> Vec<Cell> {
        let stamp = self.profile.shown_at;
        let cell = |(key, value): (&str, &str)| match value {
            "" => Cell::marker(PROFILE, key, stamp),
            _ => Cell::new(PROFILE, key, value, stamp),
        };
        self.shown().into_iter().filter(|_| stamp != 0).map(cell).collect()
    }
}
