use std::str::FromStr;

use guildhall_core::{hidden_in, prelude::*};

use super::Account;

/// The strictest band comes first.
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
        serde_json::from_value(name.into())
            .map_err(|_| Error::invalid_argument("an age band is \"child\", \"teen\" or \"adult\""))
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    pub value: String,
    /// A field whose value must be unique has a claim on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim: Option<String>,
    /// The claims on the values that look like this one.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub look_alikes: BTreeSet<String>,
    /// The games that have reset this value, or in which its author was silenced when they wrote it.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub hidden_in: hidden_in::Games,
    /// The newest stamp that a caller has given it.
    stamp: Timestamp,
}

impl Field {
    pub(super) fn fill_from(&mut self, other: &Self) {
        if self.value.is_empty() {
            *self = Self { stamp: self.stamp, ..other.clone() };
        }
    }

    pub(super) fn forget_stamp_from_a_wrong_clock(&mut self, now: Timestamp) {
        if stamps::is_from_a_wrong_clock(self.stamp, now) {
            self.stamp = 0;
        }
    }

    pub fn set_if_given(&mut self, value: &Option<String>, stamp: Timestamp) {
        if let Some(value) = value {
            self.set(value, None, stamp);
        }
    }

    /// Sets the value, unless a call with a later stamp has set it.
    pub fn set(&mut self, value: &str, claim: Option<String>, stamp: Timestamp) {
        if stamp == 0 || stamp > self.stamp {
            self.hidden_in.retain(|_| self.value == value);
            self.look_alikes.retain(|_| self.claim == claim);
            self.value = value.into();
            self.claim = claim;
            self.stamp = stamp.max(self.stamp);
        }
    }

    /// Whether [`Self::set`] would leave the value as it is.
    pub fn keeps(&self, value: &str, stamp: Timestamp) -> bool {
        self.value == value || stamp != 0 && stamp <= self.stamp
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub display_name: Field,
    pub avatar: Field,
    pub handle: Field,
    /// It is made when it is first asked for.
    pub friend_code: Field,
    /// When what others see last changed. It stamps the `profile` cells.
    pub shown_at: Timestamp,
}

impl Account {
    pub fn age_band(&self) -> Option<AgeBand> {
        self.games.values().flatten().min().copied()
    }

    /// Returns what others see, with this stamp.
    pub fn profile_cells(&self, stamp: Timestamp) -> [Cell; 3] {
        self.profile.fields().map(|(key, field)| {
            if field.value.is_empty() || !self.is_open() {
                return Cell::marker(PROFILE, key, stamp);
            }
            hidden_in::hide(Cell::new(PROFILE, key, &field.value, stamp), &field.hidden_in)
        })
    }
}

impl Profile {
    /// Returns the fields that others see, by the keys of the `profile` cells.
    pub fn fields(&self) -> [(&'static str, &Field); 3] {
        [("displayName", &self.display_name), ("avatar", &self.avatar), ("handle", &self.handle)]
    }

    /// Returns the same fields in the same order.
    pub fn fields_mut(&mut self) -> [&mut Field; 3] {
        [&mut self.display_name, &mut self.avatar, &mut self.handle]
    }
}
