//! The rules for a cell: which version wins, when the cell is visible, and how long it is kept.

use crate::{
    Cell, Error, Result, Timestamp,
    limits::{
        EXPIRY_AHEAD_MAX, MARKER_HORIZON, ONLINE_MARKER_HORIZON, TIMESTAMP_AHEAD_MAX,
        VALUE_BYTES_MAX,
    },
    micros,
    names::{ONLINE, TYPING, check_name, check_optional_name, check_size},
};

/// An address is a cell's type and key. Within a topic, cells are ordered by address.
pub type Address<'a> = (&'a str, &'a str);

impl Cell {
    /// Creates a cell that has no expiry and names no topic.
    ///
    /// `timestamp` is in microseconds since 1970.
    pub fn new(
        r#type: impl Into<String>,
        key: impl Into<String>,
        value: impl Into<String>,
        timestamp: Timestamp,
    ) -> Self {
        let r#type = r#type.into();
        let key = key.into();
        let value = value.into();
        Self { r#type, key, value, timestamp, ..Self::default() }
    }

    /// Creates a deletion marker. It deletes older versions of the cell with this type and key.
    pub fn marker(r#type: impl Into<String>, key: impl Into<String>, timestamp: Timestamp) -> Self {
        Self { deleted: true, ..Self::new(r#type, key, "", timestamp) }
    }

    /// Sets the cell's topic. A cell must name its topic to be published.
    pub fn in_topic(self, topic: impl Into<String>) -> Self {
        Self { topic: topic.into(), ..self }
    }

    /// Sets when the cell expires, in microseconds since 1970. Zero means never.
    pub fn expiring(self, expires_at: Timestamp) -> Self {
        Self { expires_at, ..self }
    }

    /// Parses the value as JSON. Returns `None` if that fails, or the cell is deleted or expired.
    pub fn parse<T: serde::de::DeserializeOwned>(&self, now: Timestamp) -> Option<T> {
        self.is_live(now).then(|| serde_json::from_str(&self.value).ok())?
    }

    /// Returns the cell's type and key, which identify it within its topic.
    pub fn address(&self) -> Address<'_> {
        (&self.r#type, &self.key)
    }

    /// Returns true if this version of a cell replaces the version `other`.
    ///
    /// The greater timestamp wins. A tie goes to a deletion, then to the greater value, and then to
    /// the later expiry. This is a strict total order, so versions can be merged in any order, and
    /// more than once, with the same result.
    pub fn beats(&self, other: &Self) -> bool {
        self.rank() > other.rank()
    }

    fn rank(&self) -> (Timestamp, bool, &str, Timestamp) {
        (self.timestamp, self.deleted, &self.value, self.expiry().unwrap_or(Timestamp::MAX))
    }

    /// Returns when the cell expires, or `None` if it never does.
    pub fn expiry(&self) -> Option<Timestamp> {
        (self.expires_at != 0).then_some(self.expires_at)
    }

    /// Returns true if the cell is neither deleted nor expired at the time `now`.
    pub fn is_live(&self, now: Timestamp) -> bool {
        !self.deleted && self.expiry().is_none_or(|expiry| now < expiry)
    }

    /// Returns when a store that writes this version at `now` may forget it. `None` means never.
    ///
    /// A deleted or expired cell is kept for 24 hours, or for 5 minutes if its type is `online` or
    /// `typing`. That time starts no earlier than `now`, even if the timestamp is old.
    pub fn purge_time(&self, now: Timestamp) -> Option<Timestamp> {
        let dead_from = if self.deleted { self.timestamp } else { self.expiry()? };
        let horizon = if self.is_short_lived() { ONLINE_MARKER_HORIZON } else { MARKER_HORIZON };
        Some(dead_from.max(now) + micros(horizon))
    }

    /// Returns whether the cell is of a type whose markers are purged within minutes.
    pub fn is_short_lived(&self) -> bool {
        [ONLINE, TYPING].contains(&self.r#type.as_str())
    }

    /// Returns how many bytes the cell counts towards size limits: its type, key and value, plus
    /// 64.
    pub fn weight(&self) -> usize {
        self.r#type.len() + self.key.len() + self.value.len() + 64
    }

    /// Checks that a cell from a caller is well formed and within the limits.
    ///
    /// Fails with `InvalidArgument`. The error's message starts with the name of the wrong field.
    pub fn check(&self, now: Timestamp) -> Result<()> {
        check_name("type", &self.r#type)?;
        check_optional_name("key", &self.key)?;
        check_size("value", &self.value, VALUE_BYTES_MAX)?;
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

    /// Checks that a timestamp is not negative, and is at most five minutes ahead of `now`.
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
