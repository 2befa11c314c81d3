//! Ids for things that are listed by time, such as reports. An id begins with its time.

use guildhall_model::names::check_optional_name;

use crate::{basics::*, context::Core};

const RANDOM_CHARS: usize = 8;

/// What the first call with one client id was given.
#[derive(Clone, Serialize, Deserialize)]
struct FirstCall {
    id: String,
}

impl Record for FirstCall {
    const KIND: &'static str = "entry";

    /// It must not outlast the marker of a deleted entry, or a retry could bring the entry back.
    fn lifetime(&self) -> Option<Duration> {
        Some(MARKER_HORIZON)
    }
}

impl Core {
    pub fn new_entry_id(&self, time: Timestamp) -> String {
        format!("{time:016x}{}", &self.env.random_id()[..RANDOM_CHARS])
    }

    /// Returns an id for a new entry. A retry with the same `owner` and `client_id` gets the same id.
    pub async fn entry_id(&self, owner: &[&str], client_id: &str) -> Result<String> {
        check_optional_name("clientId", client_id)?;
        let id = self.new_entry_id(self.now());
        if client_id.is_empty() {
            return Ok(id);
        }
        let key = self.secret.derive(&[owner, &[client_id]].concat());
        Ok(self.records.get_or_create(&key, || FirstCall { id: id.clone() }).await?.id)
    }
}
