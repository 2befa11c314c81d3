//! Direct rooms. Their links expire, so an idle one costs nothing at a connect. The whole room
//! expires some time after its last message has.

use guildhall_core::prelude::*;

use super::Chat;
use crate::{
    friends::{Contact, contact_refused},
    rosters::{INDEXED_DIRECT, Involved, Kind, Member, NEW_ROOMS, Roster},
};

/// This counts the direct rooms with players who are not friends, apart from idle ones.
const STRANGER_CHATS_MAX: usize = 50;
/// A room's end is rounded up to a multiple of this many idle periods.
const KEPT_STEP_IDLE_PERIODS: i64 = 4;

/// The room that two players use in place of their usual one, since they had it before a merge.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Adopted {
    /// It is kept for as long as the room is.
    Until {
        room: String,
        kept_until: Timestamp,
    },
    ForEver(String),
}

impl Adopted {
    fn new(room: &str, kept_until: Timestamp) -> Self {
        match kept_until {
            0 => Self::ForEver(room.into()),
            _ => Self::Until { room: room.into(), kept_until },
        }
    }

    fn room(&self) -> &str {
        let (Self::Until { room, .. } | Self::ForEver(room)) = self;
        room
    }
}

impl Record for Adopted {
    const KIND: &'static str = "direct-room";

    fn purge_time(&self, version: Timestamp) -> Option<Timestamp> {
        let Self::Until { kept_until, .. } = self else { return None };
        Some(version.max(*kept_until) + micros(MARKER_HORIZON))
    }
}

impl Chat {
    fn usual_room_id(&self, mut players: [&str; 2]) -> String {
        players.sort();
        self.core.secret.derive(&["direct room", players[0], players[1]])
    }

    pub(super) async fn open_direct(
        &self,
        player: Player,
        request: OpenDirectRequest,
    ) -> Result<RoomResponse> {
        let other = self.accounts.id_if_open(&request.player_id).await?;
        if other == player.id {
            bail!(invalid_argument, Yourself, "playerId is your own");
        }
        let usual_id = self.usual_room_id([&player.id, &other]);
        let adopted = self.core.records.get::<Adopted>(&usual_id).await?;
        let room_id = adopted.map_or(usual_id, |adopted| adopted.room().into());
        self.core.rates.spend(NEW_ROOMS, &player.id)?;
        self.activate(&room_id, [&player.id, &other], None).await?;
        Ok(RoomResponse { room_id })
    }

    /// Links and lists a direct room for the first player. If there is a message, which is kept until
    /// a time, it does so for both. Most messages find nothing to do.
    pub(super) async fn activate(
        &self,
        id: &str,
        players: [&str; 2],
        message_kept_until: Option<Timestamp>,
    ) -> Result<()> {
        let is_stranger =
            !self.friends.check_contact(players[0], players[1], Contact::Message).await?;
        let idle = micros(self.idle_period);
        let now = self.core.now();
        let seen = self.rosters.get(id, &Involved::nobody()).await?;
        let activated = if message_kept_until.is_some() { &players[..] } else { &players[..1] };
        let is_active = |player: &&str| {
            seen.members.get(*player).is_some_and(|member| {
                member.linked_until > now + idle - idle / 8
                    && member.listed_until >= message_kept_until.unwrap_or(0)
                    && member.with_stranger == is_stranger
            })
        };
        if activated.iter().all(is_active) {
            return Ok(());
        }
        if is_stranger && !self.has_room_for_stranger(players[0], id).await? {
            bail!(
                resource_exhausted,
                LimitReached { what: "stranger_chats", limit: STRANGER_CHATS_MAX },
                "a player is limited to {STRANGER_CHATS_MAX} active chats with strangers; leave one first"
            );
        }
        if is_stranger
            && message_kept_until.is_some()
            && !self.has_room_for_stranger(players[1], id).await?
        {
            return Err(contact_refused());
        }

        let listed_until = message_kept_until.unwrap_or(now) + idle;
        let kept_until = if seen.exists() && seen.kept_until == 0 {
            // Release 0.1.0 did not record how long a room's messages last, so its rooms stay.
            0
        } else {
            // It is rounded up, so that the cells which expire with the room are seldom written again.
            let step = KEPT_STEP_IDLE_PERIODS * idle;
            let rounded =
                ((listed_until / step + 1) * step).min(now + micros(EXPIRY_AHEAD_MAX) + idle);
            rounded.max(listed_until).max(seen.kept_until)
        };
        let usual_id = self.usual_room_id(players);
        if usual_id != id && kept_until != seen.kept_until {
            let prolong = |adopted: Option<&Adopted>| {
                Ok(adopted
                    .filter(|adopted| adopted.room() == id)
                    .map(|_| Adopted::new(id, kept_until)))
            };
            self.core.records.update(&usual_id, prolong).await?;
        }
        let activate = |roster: &mut Roster, _| {
            roster.kept_until = roster.kept_until.max(kept_until);
            if roster.kind == Kind::Void {
                roster.kind = Kind::Direct;
                roster.members = players.map(|player| (player.into(), Member::default())).into();
            }
            for player in activated {
                let member = roster.members.get_mut(*player).ok_or_else(contact_refused)?;
                member.linked_until = member.linked_until.max(now + idle);
                member.listed_until = member.listed_until.max(listed_until);
                member.with_stranger = is_stranger;
            }
            Ok(())
        };
        self.rosters.change(id, &Involved::nobody(), activate).await.map(drop)
    }

    async fn has_room_for_stranger(&self, player: &str, room_id: &str) -> Result<bool> {
        let mut active = self.core.values::<Room>(&Topic::home(player), ROOM).await?;
        active.retain(|room| room.stranger && self.core.now() < room.active_until);
        let relations = self
            .friends
            .relations(player, active.iter().map(|room| &room.player_id).collect())
            .await?;
        active.retain(|room| relations.get(&room.player_id) != Some(&Relation::Blocked));
        Ok(active.len() < STRANGER_CHATS_MAX || active.iter().any(|room| room.id == room_id))
    }

    /// Moves an account's direct rooms to the account that it is merged into.
    pub(super) async fn merge_direct_rooms(&self, from: &str, into: &str) -> Result<()> {
        for id in self.core.indexed(from, INDEXED_DIRECT).await? {
            let room = self.rosters.get(&id, &Involved::nobody()).await?;
            if room.members.contains_key(from)
                && let Some(other) = room.members.keys().find(|other| *other != from)
            {
                let usual_id = self.usual_room_id([into, other]);
                if !self.rosters.get(&usual_id, &Involved::nobody()).await?.exists() {
                    self.core
                        .records
                        .get_or_create(&usual_id, || Adopted::new(&id, room.kept_until))
                        .await?;
                }
            }
            self.rosters
                .apply(&id, &Involved::nobody(), from, |room, from| room.replace(from, into))
                .await?;
        }
        Ok(())
    }
}
