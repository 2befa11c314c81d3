//! Groups, and the calls on members that other rooms share with them.

use std::sync::Arc;

use guildhall_model::{
    Error, Result, Topic,
    limits::GROUP_MEMBERS_MAX,
    names::{MEMBER, check_optional_name},
    proto::*,
};
use guildhall_store::Scan;

use super::{enter, game_rooms};
use crate::{
    Api,
    auth::{Actor, Player, Rate},
    paging,
    rosters::{self, Kind, Role, Roster},
};

fn is_group(roster: &Roster) -> bool {
    roster.kind == Kind::Group
}

pub async fn create(
    api: Arc<Api>,
    player: Player,
    request: CreateGroupRequest,
) -> Result<RoomResponse> {
    let CreateGroupRequest { name, client_id } = request;
    check_optional_name("clientId", &client_id)?;
    rosters::check_title(&api, &Actor::Player(player.clone()), &name).await?;
    api.auth.rates.spend(Rate::NEW_ROOMS, &player.id)?;
    let new = Roster { kind: Kind::Group, name, capacity: GROUP_MEMBERS_MAX, ..Roster::default() };
    let room_id = api.unguessable(&format!("group/{}", player.id), &client_id);
    rosters::change_membership(&api, &room_id, &player.id, |roster, now| {
        roster.found(&new, &player.id, now);
        Ok(())
    })
    .await?;
    Ok(RoomResponse { room_id })
}

pub async fn rename(
    api: Arc<Api>,
    player: Player,
    request: RenameRoomRequest,
) -> Result<ChatResponse> {
    let actor = Actor::Player(player);
    rosters::check_title(&api, &actor, &request.name).await?;
    rosters::change(&api, &request.room_id, |group, _| {
        group.name.clone_from(&request.name);
        group.role_of(&actor, is_group)?.check_at_least(Role::Moderator)
    })
    .await
    .map(|_| ChatResponse {})
}

pub async fn invite(
    api: Arc<Api>,
    player: Player,
    request: RoomMemberRequest,
) -> Result<ChatResponse> {
    rosters::invite(&api, &player, &request.room_id, &request.player_id, is_group)
        .await
        .map(|()| ChatResponse {})
}

pub async fn join(api: Arc<Api>, player: Player, request: RoomRequest) -> Result<ChatResponse> {
    rosters::change_membership(&api, &request.room_id, &player.id, |group, now| {
        let mut nobodys = Roster::default();
        let group = if is_group(group) { group } else { &mut nobodys };
        group.join(&player.id, false, now)
    })
    .await
    .map(|_| ChatResponse {})
}

pub async fn leave(
    api: Arc<Api>,
    player: Player,
    RoomRequest { room_id }: RoomRequest,
) -> Result<ChatResponse> {
    let room = rosters::read(&api, &room_id).await?.value;
    let is_games = room.kind == Kind::GameRoom;
    if is_games && room.open {
        return Err(Error::failed_precondition("every player of the game is in an open room"));
    }
    let id = if is_games { game_rooms::seat_id(&room_id, &player.id) } else { room_id };
    rosters::leave(&api, &player, &id).await.map(|()| ChatResponse {})
}

pub async fn kick(api: Arc<Api>, actor: Actor, request: RoomMemberRequest) -> Result<ChatResponse> {
    let RoomMemberRequest { room_id, player_id } = request;
    if enter(&api, &actor, &room_id).await?.kind == "game" {
        game_rooms::kick(&api, &actor, &room_id, &player_id).await?;
    } else {
        rosters::kick(&api, &actor, &room_id, &player_id, |roster| roster.kind != Kind::Direct)
            .await?;
    }
    Ok(ChatResponse {})
}

pub async fn set_role(
    api: Arc<Api>,
    player: Player,
    request: RoomRoleRequest,
) -> Result<ChatResponse> {
    let RoomRoleRequest { room_id, player_id, role } = request;
    rosters::set_role(&api, &Actor::Player(player), &room_id, (&player_id, &role), is_group)
        .await
        .map(|()| ChatResponse {})
}

pub async fn list_members(
    api: Arc<Api>,
    actor: Actor,
    request: ListMembersRequest,
) -> Result<ListMembersResponse> {
    let room = enter(&api, &actor, &request.room_id).await?;
    let topic =
        if room.kind == "game" { rosters::members_topic(&room.id) } else { Topic::room(&room.id) };
    let (cells, next_page_token) =
        paging::page(&api, &topic, Scan::of_type(MEMBER), &request.page_token).await?;
    Ok(ListMembersResponse {
        members: cells.iter().filter_map(|cell| cell.parse(api.env.now())).collect(),
        next_page_token,
    })
}
