//! What a room's moderators set: slow mode, the guard against repeated text, and pinned messages.

use guildhall_core::prelude::*;
use guildhall_identity::games::Permission;

use super::{Chat, history::unfiltered_messages, messages::message_in};
use crate::rosters::{Involved, Ranks, RoomKind, Roster, not_a_member};

const SECONDS_MAX: u32 = 6 * 3600;
const PINNED_MAX: usize = 10;
/// A change takes this long to reach the other nodes.
const CACHE_AGE_MAX: Duration = Duration::from_secs(1);

pub fn checked_seconds(field: &str, seconds: u32) -> Result<u32> {
    if seconds > SECONDS_MAX {
        bail!(
            invalid_argument,
            OutOfRange { field: field, min: 0, max: SECONDS_MAX },
            "{field} must be from 0 to {SECONDS_MAX}"
        );
    }
    Ok(seconds)
}

impl Chat {
    /// Returns a room's settings. For a room that is in use, this needs no read.
    pub(super) async fn settings_of(&self, room: &str) -> Result<Arc<RoomSettings>> {
        let load = async {
            let cells = self.core.node.cells_at(&Topic::room(room), &[(ROOM_SETTINGS, "")]).await?;
            Ok(cells[0].as_ref().and_then(|cell| cell.parse(self.core.now())).unwrap_or_default())
        };
        self.settings_cache.get(room, CACHE_AGE_MAX, Box::pin(load)).await
    }

    /// Checks that a caller who is in a room may moderate it.
    pub(super) async fn check_moderates(&self, actor: &Actor, room: &Room) -> Result<()> {
        if RoomKind::of(room) == RoomKind::Game {
            let level = self.level_in_game_room(actor, &room.id).await?;
            return Ranks::default().check(level, Permission::Moderate);
        }
        let roster = self.rosters.get(&room.id, &Involved::caller(actor)).await?;
        roster.ranks.check(roster.level(actor.player(), actor.game())?, Permission::Moderate)
    }

    async fn check_may_configure(&self, actor: &Actor, id: &str) -> Result<()> {
        let room = self.check_member(actor, id).await?;
        match actor {
            // Both players may, as long as they may write to each other.
            Actor::Player(player) if RoomKind::of(&room) == RoomKind::Direct => {
                self.check_may_speak(player, &room).await
            }
            _ => self.check_moderates(actor, &room).await,
        }
    }

    async fn change_settings(
        &self,
        id: &str,
        decide: impl Fn(&mut RoomSettings) -> Result<()> + Sync,
    ) -> Result<()> {
        let decide = |room: &mut Roster, _| {
            if room.exists() { decide(&mut room.settings) } else { Err(not_a_member()) }
        };
        self.rosters.change(id, &Involved::nobody(), decide).await?;
        self.settings_cache.forget(&id.into());
        Ok(())
    }

    pub(super) async fn configure(
        &self,
        actor: Actor,
        request: ConfigureRoomRequest,
    ) -> Result<()> {
        self.check_may_configure(&actor, &request.room_id).await?;
        let configure = |settings: &mut RoomSettings| {
            if let Some(seconds) = request.slow_mode_seconds {
                settings.slow_mode_seconds = checked_seconds("slowModeSeconds", seconds)?;
            }
            if let Some(seconds) = request.repeat_guard_seconds {
                settings.repeat_guard_seconds = checked_seconds("repeatGuardSeconds", seconds)?;
            }
            Ok(())
        };
        self.change_settings(&request.room_id, configure).await
    }

    pub(super) async fn pin(&self, actor: Actor, request: PinRequest) -> Result<()> {
        let PinRequest { room_id, message_id, remove } = request;
        self.check_may_configure(&actor, &room_id).await?;
        let entry = self.entry(&room_id, &message_id).await?;
        if remove {
            return self.unpin(&room_id, &[message_id]).await;
        }
        message_in(&entry, self.core.now())?;
        // Messages that have expired or been erased make room.
        let mut gone = Vec::new();
        for (id, entry) in self.pinned_entries(&room_id).await? {
            gone.extend(message_in(&entry, self.core.now()).is_err().then_some(id));
        }
        let pin = |settings: &mut RoomSettings| {
            let pinned = &mut settings.pinned_message_ids;
            pinned.retain(|id| !gone.contains(id));
            if !pinned.contains(&message_id) {
                pinned.push(message_id.clone());
            }
            if pinned.len() > PINNED_MAX {
                bail!(
                    resource_exhausted,
                    LimitReached { what: "pinned_messages", limit: PINNED_MAX },
                    "a room is limited to {PINNED_MAX} pinned messages"
                );
            }
            Ok(())
        };
        self.change_settings(&room_id, pin).await
    }

    pub(super) async fn unpin(&self, room: &str, ids: &[String]) -> Result<()> {
        let unpin =
            |room: &mut Roster| room.settings.pinned_message_ids.retain(|id| !ids.contains(id));
        self.rosters.edit(room, &Involved::nobody(), unpin).await.map(drop)
    }

    /// Returns the id and the cells of each pinned message.
    async fn pinned_entries(&self, room: &str) -> Result<Vec<(String, Vec<Cell>)>> {
        let ids = self.rosters.get(room, &Involved::nobody()).await?.settings.pinned_message_ids;
        let read = async |id: String| self.entry(room, &id).await.map(|entry| (id, entry));
        concurrently(ids.into_iter().map(read)).await
    }

    pub(super) async fn list_pinned(
        &self,
        actor: Actor,
        RoomRequest { room_id }: RoomRequest,
    ) -> Result<HistoryResponse> {
        self.check_member(&actor, &room_id).await?;
        let mut messages = Vec::new();
        for (_, entry) in self.pinned_entries(&room_id).await? {
            messages.extend(match &actor {
                Actor::Player(player) => self.shown_to(player, &room_id, &entry).await?,
                Actor::Game(_) => unfiltered_messages(&room_id, &entry, self.core.now()),
            });
        }
        Ok(HistoryResponse { messages, next_page_token: String::new() })
    }
}
