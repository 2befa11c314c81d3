//! An entity is stored with the ids of its latest changes that had tasks. From those, a will can
//! tell whether its change was made. No I/O.

use guildhall_model::views;

use crate::basics::*;

/// This many ids are kept however old they are.
const IDS_MIN: usize = 16;
/// A busy entity keeps more, for as long as a dead node's wills may take to run.
const IDS_MAX: usize = 256;
const BUSY_PERIOD: Duration = Duration::from_secs(300);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "Value", bound = "E: Record")]
pub struct Logged<E> {
    #[serde(flatten)]
    pub entity: E,
    /// The newest comes first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub recent_changes: Vec<String>,
}

impl<E: Record> TryFrom<Value> for Logged<E> {
    type Error = serde_json::Error;

    fn try_from(stored: Value) -> serde_json::Result<Self> {
        let recent_changes = Vec::deserialize(&stored["recent_changes"]).unwrap_or_default();
        Ok(Self { entity: E::deserialize(stored)?, recent_changes })
    }
}

impl<E: Record> Record for Logged<E> {
    const KIND: &'static str = E::KIND;

    fn purge_time(&self, version: Timestamp) -> Option<Timestamp> {
        self.entity.purge_time(version)
    }
}

impl<E> Logged<E> {
    /// Adds the id of a change, which begins with its time.
    pub fn log(&mut self, change_id: &str, now: Timestamp) {
        self.recent_changes.insert(0, change_id.into());
        let is_young = |id: &&String| views::time_of(id) > Some(now - micros(BUSY_PERIOD));
        let young = self.recent_changes.iter().take_while(is_young).count();
        self.recent_changes.truncate(young.clamp(IDS_MIN, IDS_MAX));
    }
}
