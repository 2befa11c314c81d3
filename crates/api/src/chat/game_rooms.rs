//! The rooms that a game's server runs, which may hold all its players.

use std::sync::Arc;

use guildhall_model::{
    Error, Result, Topic,
    limits::OPEN_ROOMS_PER_GAME_MAX,
    names::{MEMBER, ROOM, check_name},
    proto::{
        self, ChatResponse, PutGameRoomRequest, Room, RoomRequest, RoomResponse, RoomRoleRequest,
    },
};

use crate::{
    Api, accounts,
    auth::{Actor, GameServer},
    concurrently,
    rosters::{self, Kind, Member, Role, Roster, not_a_member},
};

pub fn seat_id(room: &str, player: &str) -> String {
    format!("{room}.{player}")
}

pub async fn put(
    api: Arc<Api>,
    server: GameServer,
    request: PutGameRoomRequest,
) -> Result<RoomResponse> {
    let (PutGameRoomRequest { key, name, open }, game) = (request, server.game.clone());
    check_name("key", &key)?;
    rosters::check_title(&api, &Actor::Game(server), &name).await?;
    let room_id = api.auth.secret.derive(&["game room", &game, &key]);
    let opened = api.values::<Room>(&Topic::game(&game), ROOM).await?;
    if open && opened.iter().filter(|room| room.id != room_id).count() >= OPEN_ROOMS_PER_GAME_MAX {
        return Err(Error::resource_exhausted(format!(
            "a game is limited to {OPEN_ROOMS_PER_GAME_MAX} open rooms"
        )));
    }
    let new = Roster { kind: Kind::GameRoom, game, name, open, ..Roster::default() };
    rosters::change(&api, &room_id, |room, _| {
        room.clone_from(&new);
        Ok(())
    })
    .await?;
    Ok(RoomResponse { room_id })
}

/// The members go first, so that a call that fails half-way can be repeated.
pub async fn delete(
    api: Arc<Api>,
    server: GameServer,
    RoomRequest { room_id }: RoomRequest,
) -> Result<ChatResponse> {
    if rosters::read(&api, &room_id).await?.value.kind != Kind::Void {
        check_owns(&api, &server, &room_id).await?;
        let members =
            api.values::<proto::Member>(&rosters::members_topic(&room_id), MEMBER).await?;
        let seats =
            Vec::from_iter(members.iter().map(|member| seat_id(&room_id, &member.player_id)));
        concurrently(seats.iter().map(|seat| clear(&api, seat))).await?;
        // The same key gives the same room again.
        api.wipe(&Topic::chat(&room_id)).await?;
        clear(&api, &room_id).await?;
    }
    Ok(ChatResponse {})
}

pub async fn add_member(
    api: Arc<Api>,
    server: GameServer,
    request: RoomRoleRequest,
) -> Result<ChatResponse> {
    let (role, room) = (request.role.parse()?, request.room_id);
    check_owns(&api, &server, &room).await?;
    let player = accounts::id_in_game(&api, &request.player_id, &server.game).await?;
    rosters::change_membership(&api, &seat_id(&room, &player), &player, |seat, now| {
        (seat.kind, seat.game) = (Kind::GameRoomSeat { room: room.clone() }, server.game.clone());
        seat.members
            .entry(player.clone())
            .or_insert(Member { joined_at: now, ..Member::default() })
            .role = role;
        Ok(())
    })
    .await
    .map(|_| ChatResponse {})
}

/// Of a caller who has entered the room.
pub(super) async fn role(api: &Api, actor: &Actor, room: &str) -> Result<Role> {
    let Some(player) = actor.player() else { return Ok(Role::GameServer) };
    let seat = rosters::read(api, &seat_id(room, player)).await?.value;
    Ok(seat.role(Some(player), actor.game()).unwrap_or_default())
}

pub(super) async fn kick(api: &Api, actor: &Actor, room: &str, player: &str) -> Result<()> {
    let (by, player) = (role(api, actor, room).await?, accounts::current_id(api, player).await?);
    if rosters::read(api, room).await?.value.open {
        return Err(Error::failed_precondition(
            "every player of the game is in an open room; mute the player instead",
        ));
    }
    let seat = seat_id(room, &player);
    rosters::change_membership(api, &seat, &player, |seat, now| seat.kick(&player, by, now)).await
}

async fn check_owns(api: &Api, server: &GameServer, room: &str) -> Result<()> {
    let room = rosters::read(api, room).await?.value;
    (room.kind == Kind::GameRoom && room.game == server.game).then_some(()).ok_or_else(not_a_member)
}

async fn clear(api: &Api, id: &str) -> Result<Roster> {
    rosters::change(api, id, |roster, _| {
        *roster = Roster::default();
        Ok(())
    })
    .await
}
