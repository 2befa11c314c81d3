//! Direct rooms. Their links expire, so an idle one costs nothing at a connect.

use std::sync::Arc;

use guildhall_model::{
    Error, Result, Timestamp, Topic,
    limits::STRANGER_CHATS_MAX,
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

/// The room that two players use in place of their own, having had it before a merge.
#[derive(Serialize, Deserialize)]
struct Adopted(String);

impl Record for Adopted {
    const KIND: &'static str = "direct-room";
}

fn own_id(api: &Api, mut players: [&str; 2]) -> String {
    players.sort();
    api.auth.secret.derive(&["direct room", players[0], players[1]])
}

pub async fn adopt_direct(api: &Api, players: [&str; 2], room: &str) -> Result<()> {
    let id = own_id(api, players);
    if !rosters::read(api, &id).await?.value.exists() {
        api.records.get_or_create(&id, || Adopted(room.into())).await?;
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
    let room_id = api.records.get::<Adopted>(&id).await?.map_or(id, |adopted| adopted.0);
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
    rosters::change(api, id, |roster, _| {
        if roster.kind == Kind::Void {
            roster.kind = Kind::Direct;
            roster.members = players.map(|player| (player.into(), Member::default())).into();
        }
        for player in woken {
            let member = roster.members.get_mut(*player).ok_or_else(unreachable)?;
            member.linked_until = member.linked_until.max(now + idle);
            member.listed_until = member.listed_until.max(kept_until.unwrap_or(now) + idle);
            member.with_stranger = is_stranger;
        }
        Ok(())
    })
    .await
    .map(drop)
}
