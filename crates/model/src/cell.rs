//! What a cell means: which version wins, when it is visible, and how long it is kept.

use crate::{
    Cell, Error, Result, Timestamp,
    limits::{
        EXPIRY_AHEAD_MAX, MARKER_HORIZON, ONLINE_MARKER_HORIZON, TIMESTAMP_AHEAD_MAX,
        VALUE_BYTES_MAX,
    },
    micros,
    names::{ONLINE, TYPING, check_name, check_optional_name, too_long},
};

/// A cell's type and key. Within a topic, cells are ordered by it.
pub type Address<'a> = (&'a str, &'a str);

impl Cell {
    pub fn new(
        r#type: impl Into<String>,
        key: impl Into<String>,
        value: impl Into<String>,
        timestamp: Timestamp,
    ) -> Self {
        let (r#type, key, value) = (r#type.into(), key.into(), value.into());
        Self { r#type, key, value, timestamp, ..Self::default() }
    }

    /// A deletion marker.
    pub fn marker(r#type: impl Into<String>, key: impl Into<String>, timestamp: Timestamp) -> Self {
        Self { deleted: true, ..Self::new(r#type, key, "", timestamp) }
    }

    /// Names the cell's topic, as `Publish` needs.
    pub fn in_topic(self, topic: impl Into<String>) -> Self {
        Self { topic: topic.into(), ..self }
    }

    pub fn expiring(self, expires_at: Timestamp) -> Self {
        Self { expires_at, ..self }
    }

    /// The value, where that is a message as JSON and the cell is live.
    pub fn parse<T: serde::de::DeserializeOwned>(&self, now: Timestamp) -> Option<T> {
        self.is_live(now).then(|| serde_json::from_str(&self.value).ok())?
    }

    pub fn address(&self) -> Address<'_> {
        (&self.r#type, &self.key)
    }

    /// Whether this version replaces `other`. It is a strict total order on versions, so merging
    /// by it is commutative, associative and idempotent.
    pub fn beats(&self, other: &Self) -> bool {
        self.rank() > other.rank()
    }

    fn rank(&self) -> (Timestamp, bool, &str, Timestamp) {
        (self.timestamp, self.deleted, &self.value, self.expiry().unwrap_or(Timestamp::MAX))
    }

    pub fn expiry(&self) -> Option<Timestamp> {
        (self.expires_at != 0).then_some(self.expires_at)
    }

    /// Neither deleted nor expired.
    pub fn is_live(&self, now: Timestamp) -> bool {
        !self.deleted && self.expiry().is_none_or(|expiry| now < expiry)
    }

    /// When a store that writes this version at `now` may forget it. A marker with an old stamp
    /// still gets a whole horizon.
    pub fn purge_time(&self, now: Timestamp) -> Option<Timestamp> {
        let dead_from = if self.deleted { self.timestamp } else { self.expiry()? };
        let horizon = if [ONLINE, TYPING].contains(&self.r#type.as_str()) {
            ONLINE_MARKER_HORIZON
        } else {
            MARKER_HORIZON
        };
        Some(dead_from.max(now) + micros(horizon))
    }

    /// What the cell counts towards limits in bytes: its text, and 64 for the rest.
    pub fn weight(&self) -> usize {
        self.r#type.len() + self.key.len() + self.value.len() + 64
    }

    /// Checks a cell from a caller. An error's message starts with the field at fault.
    pub fn check(&self, now: Timestamp) -> Result<()> {
        check_name("type", &self.r#type)?;
        check_optional_name("key", &self.key)?;
        if self.value.len() > VALUE_BYTES_MAX {
            return Err(too_long("value", self.value.len(), VALUE_BYTES_MAX));
        }
        Self::check_timestamp(self.timestamp, now)?;
        if !(0..=now + micros(EXPIRY_AHEAD_MAX)).contains(&self.expires_at) {
            return Err(Error::invalid_argument(
                "expiresAt must be microseconds since 1970, at most 10 years ahead",
            ));
        }
        if self.deleted && (!self.value.is_empty() || self.expires_at != 0) {
            return Err(Error::invalid_argument("deleted cannot go with a value or expiresAt"));
        }
        Ok(())
    }

    pub fn check_timestamp(timestamp: Timestamp, now: Timestamp) -> Result<()> {
        if (0..=now + micros(TIMESTAMP_AHEAD_MAX)).contains(&timestamp) {
            return Ok(());
        }
        Err(Error::invalid_argument(format!(
            "timestamp must be microseconds since 1970, at most 5 minutes ahead of the server's \
             clock, which reads {now}"
        )))
    }
}
