//! Slow mode, and the guard against repeated text.
//!
//! In a room that has either, a record keeps each author's latest messages. So the rules hold for
//! messages that race, and through whichever nodes they come. Other rooms pay nothing.

use guildhall_core::prelude::*;
use guildhall_identity::text;

use super::Chat;
use crate::rosters::RoomKind;

/// The guard remembers this many of an author's texts, so that taking turns with a few does not beat it.
const REMEMBERED_MAX: usize = 8;
/// This many characters of a hash tell a few messages apart.
const HASH_CHARS: usize = 10;

/// The newest message comes first.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Pace {
    sent: Vec<Sent>,
    kept_until: Timestamp,
}

#[derive(Clone, Serialize, Deserialize)]
struct Sent {
    at: Timestamp,
    retry_key: String,
    text_hash: String,
}

impl Record for Pace {
    const KIND: &'static str = "pace";

    fn purge_time(&self, version: Timestamp) -> Option<Timestamp> {
        Some(version.max(self.kept_until) + micros(TIMESTAMP_AHEAD_MAX))
    }
}

impl Pace {
    /// Returns the record with a new message, or `None` for a retry.
    fn after(&self, new: &Sent, settings: &RoomSettings) -> Result<Option<Self>> {
        if self.sent.iter().any(|old| old.retry_key == new.retry_key) {
            return Ok(None);
        }
        let seconds_left = |old: &Sent, seconds: u32| {
            let left = old.at.min(new.at) + i64::from(seconds) * 1_000_000 - new.at;
            let applies = left > 0 && !stamps::is_from_a_wrong_clock(old.at, new.at);
            applies.then(|| left.cast_unsigned().div_ceil(1_000_000))
        };
        let last = self.sent.first();
        if let Some(seconds) = last.and_then(|last| seconds_left(last, settings.slow_mode_seconds))
        {
            bail!(
                failed_precondition,
                SlowMode { seconds: seconds },
                "this room is in slow mode; try again in {seconds} s"
            );
        }
        let same = self.sent.iter().find(|old| old.text_hash == new.text_hash);
        if let Some(seconds) =
            same.and_then(|same| seconds_left(same, settings.repeat_guard_seconds))
        {
            bail!(
                failed_precondition,
                Repeated { seconds: seconds },
                "you have just sent this text; try again in {seconds} s"
            );
        }
        let sent = [new].into_iter().chain(&self.sent).take(REMEMBERED_MAX).cloned().collect();
        let longest = settings.slow_mode_seconds.max(settings.repeat_guard_seconds);
        Ok(Some(Self { sent, kept_until: new.at + i64::from(longest) * 1_000_000 }))
    }
}

impl Chat {
    /// Counts a message that is about to be stored, or refuses it.
    pub(super) async fn check_pace(
        &self,
        player: &Player,
        room: &Room,
        message: &ChatMessage,
        retry_key: &str,
    ) -> Result<()> {
        let settings = self.settings_of(&room.id).await?;
        if settings.slow_mode_seconds == 0 && settings.repeat_guard_seconds == 0 {
            return Ok(());
        }
        // Case, spaces and punctuation make no new text.
        let letters = text::search_words(&message.text).concat();
        let content =
            [&letters, &message.text, &message.metadata].into_iter().find(|it| !it.is_empty());
        let text_hash = self.core.secret.derive(&["repeated", content.map_or("", String::as_str)]);
        let new = Sent {
            at: self.core.now(),
            retry_key: retry_key[..HASH_CHARS].into(),
            text_hash: text_hash[..HASH_CHARS].into(),
        };
        let key = self.core.secret.derive(&["pace", &room.id, &player.id]);
        let count = |pace: Option<&Pace>| pace.unwrap_or(&Pace::default()).after(&new, &settings);
        let Err(error) = Box::pin(self.core.records.update(&key, count)).await else {
            return Ok(());
        };
        let is_exempt = error.code == ErrorCode::FailedPrecondition
            && RoomKind::of(room) != RoomKind::Direct
            && Box::pin(self.check_moderates(&Actor::from(player), room)).await.is_ok();
        if is_exempt { Ok(()) } else { Err(error) }
    }
}
