//! Release 0.1.0 kept each message's retry key in a record. Those records are read for a day after
//! the upgrade, so that a retry across it makes no second message.

use std::sync::OnceLock;

use guildhall_core::prelude::*;
use guildhall_model::peer::Appended;

use super::Chat;

/// The time after which no such record is left. It is unknown for a moment after a start.
pub type OldRetries = OnceLock<Timestamp>;

/// The first node that runs on a store writes this.
#[derive(Serialize, Deserialize)]
struct OldRetriesEnd(Timestamp);

impl Record for OldRetriesEnd {
    const KIND: &'static str = "old-retries-end";
}

#[derive(Serialize, Deserialize)]
struct OldRetry {
    id: String,
    content_hash: String,
}

impl Record for OldRetry {
    const KIND: &'static str = "entry";
}

impl Chat {
    pub(super) async fn note_upgrade(self: Arc<Self>) {
        loop {
            if let Ok(OldRetriesEnd(end)) = self.old_retries_end().await {
                self.old_retries.get_or_init(|| end);
                return;
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    async fn old_retries_end(&self) -> Result<OldRetriesEnd> {
        let is_new_store = !self.games.are_there_any().await?;
        let end = if is_new_store { 0 } else { self.core.now() + micros(MARKER_HORIZON) };
        self.core.records.get_or_create("", || OldRetriesEnd(end)).await
    }

    /// Returns the message that release 0.1.0 stored for a retry key.
    pub(super) async fn sent_before_upgrade(
        &self,
        room: &str,
        retry_key: &str,
    ) -> Result<Option<Appended>> {
        if self.old_retries.get().is_some_and(|end| *end < self.core.now()) {
            return Ok(None);
        }
        let Some(OldRetry { id, content_hash }) = self.core.records.get(retry_key).await? else {
            return Ok(None);
        };
        let stored = self.core.cell(&Topic::chat(room), &id, MESSAGE).await?;
        Ok(stored.map(|_| Appended { id, content_hash }))
    }
}
