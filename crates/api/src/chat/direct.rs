//! Direct rooms. Their links expire, so an idle one costs nothing at a connect. The whole room
//! expires some time after its last message has.

use std::sync::Arc;

use guildhall_model::{
    Error, Result, Timestamp, Topic,
    limits::{EXPIRY_AHEAD_MAX, MARKER_HORIZON, STRANGER_CHATS_MAX},
    micros,
    names::{ROOM, Relation},
    proto::{OpenDirectRequest, Room, RoomResponse},
};
use guildhall_store::Record;
use serde::{Deserialize, Serialize};

use crate::{
    Api, accounts,
    auth::{Player, Rate},
    friends::{self, unreachable},
    rosters::{self, Kind, Member},
};

const KEPT_STEP_IDLE_PERIODS: i64 = 4;

/// The room that two players use in place of their own, having had it before a merge.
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

fn own_id(api: &Api, mut players: [&str; 2]) -> String {
    players.sort();
    api.auth.secret.derive(&["direct room", players[0], players[1]])
}

pub async fn adopt_direct(api: &Api, players: [&str; 2], room: &str) -> Result<()> {
    let id = own_id(api, players);
    if !rosters::read(api, &id).await?.value.exists() {
        let kept_until = rosters::read(api, room).await?.value.kept_until;
        api.records.get_or_create(&id, || Adopted::new(room, kept_until)).await?;
    }
    Ok(())
}

/// Says whether the two are strangers.
pub(super) async fn check_reaches(api: &Api, player: &Player, other: &str) -> Result<bool> {
    Ok(!friends::check_contact(api, &player.id, other).await?)
}

pub async fn open(
    api: Arc<Api>,
    player: Player,
    request: OpenDirectRequest,
) -> Result<RoomResponse> {
    let other = accounts::open_id(&api, &request.player_id).await?;
    if other == player.id {
        return Err(Error::invalid_argument("playerId is your own"));
    }
    let (is_stranger, id) =
        (check_reaches(&api, &player, &other).await?, own_id(&api, [&player.id, &other]));
    let room_id =
        api.records.get::<Adopted>(&id).await?.map_or(id, |adopted| adopted.room().into());
    api.auth.rates.spend(Rate::NEW_ROOMS, &player.id)?;
    wake(&api, &room_id, [&player.id, &other], is_stranger, None).await?;
    Ok(RoomResponse { room_id })
}

/// Links and lists a room for the first player, and for both if there is a message, which is kept
/// until a time. Most messages find nothing to do.
pub(super) async fn wake(
    api: &Api,
    id: &str,
    players: [&str; 2],
    is_stranger: bool,
    kept_until: Option<Timestamp>,
) -> Result<()> {
    let (idle, now) = (micros(api.settings.chat_idle), api.env.now());
    let (seen, woken) =
        (rosters::read(api, id).await?.value, &players[..1 + usize::from(kept_until.is_some())]);
    let is_awake = |player: &&str| {
        seen.members.get(*player).is_some_and(|member| {
            member.linked_until > now + idle - idle / 8
                && member.listed_until >= kept_until.unwrap_or(0)
                && member.with_stranger == is_stranger
        })
    };
    if woken.iter().all(is_awake) {
        return Ok(());
    }
    for (index, player) in woken.iter().enumerate().filter(|_| is_stranger) {
        let rooms = api.values::<Room>(&Topic::home(player), ROOM).await?;
        let mut active =
            Vec::from_iter(rooms.iter().filter(|room| room.stranger && now < room.active_until));
        let relations = friends::relations(
            api,
            player,
            &Vec::from_iter(active.iter().map(|room| room.player_id.as_str())),
        )
        .await?;
        active.retain(|room| relations.get(&room.player_id) != Some(&Relation::Blocked));
        if active.len() >= STRANGER_CHATS_MAX && active.iter().all(|room| room.id != id) {
            let own = format!(
                "a player is limited to {STRANGER_CHATS_MAX} active chats with strangers; leave one first"
            );
            return Err(if index == 0 { Error::resource_exhausted(own) } else { unreachable() });
        }
    }
    let listed_until = kept_until.unwrap_or(now) + idle;
    // Rounded up, so that the cells which expire with the room are seldom written again.
    let step = KEPT_STEP_IDLE_PERIODS * idle;
    let room_kept_until = if seen.exists() && seen.kept_until == 0 {
        // Release 0.1.0 did not record how long a room's messages last, so its rooms stay.
        0
    } else {
        ((listed_until / step + 1) * step)
            .min(now + micros(EXPIRY_AHEAD_MAX) + idle)
            .max(listed_until.max(seen.kept_until))
    };
    let usual_id = own_id(api, players);
    if usual_id != id && room_kept_until != seen.kept_until {
        let prolong = |adopted: Option<&Adopted>| {
            let is_this_room = adopted.is_some_and(|adopted| adopted.room() == id);
            Ok(is_this_room.then(|| Adopted::new(id, room_kept_until)))
        };
        api.records.update(&usual_id, prolong).await?;
    }
    rosters::change(api, id, |roster, _| {
        roster.kept_until = roster.kept_until.max(room_kept_until);
        if roster.kind == Kind::Void {
            roster.kind = Kind::Direct;
            roster.members = players.map(|player| (player.into(), Member::default())).into();
        }
        for player in woken {
            let member = roster.members.get_mut(*player).ok_or_else(unreachable)?;
            member.linked_until = member.linked_until.max(now + idle);
            member.listed_until = member.listed_until.max(listed_until);
            member.with_stranger = is_stranger;
        }
        Ok(())
    })
    .await
    .map(drop)
}
