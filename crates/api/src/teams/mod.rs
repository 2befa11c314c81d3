//! Teams: rosters with a capacity, ready marks and shared keys.

mod joining;
mod signing;

use std::sync::Arc;

use guildhall_model::{
    Cell, Error, Result, Topic,
    limits::TEAM_MEMBERS_MAX,
    names::{ROOM, VALUE, check_optional_name},
    proto::*,
};
use guildhall_store::{Scan, read_all};

pub use self::{joining::*, signing::sign_roster};
use crate::{
    Api,
    auth::{Actor, Player, Rate},
    concurrently, game_settings, presence,
    rosters::{self, Kind, Role, Roster},
};

pub async fn create(
    api: Arc<Api>,
    player: Player,
    request: CreateTeamRequest,
) -> Result<TeamResponse> {
    let CreateTeamRequest { capacity, open, open_to_friends, kind, name, client_id } = request;
    check_optional_name("clientId", &client_id)?;
    rosters::check_title(&api, &Actor::Player(player.clone()), &name).await?;
    let TeamKind { name: kind, lasting } =
        game_settings::of(&api, &player.game).await?.team_kind(&kind)?;
    let (kind, game, capacity) =
        (Kind::Team { name: kind, lasting }, player.game.clone(), checked(capacity, 1)?);
    let new = Roster { kind, game, name, capacity, open, open_to_friends, ..Roster::default() };
    api.auth.rates.spend(Rate::NEW_ROOMS, &player.id)?;
    let team_id = api.unguessable(&format!("team/{}/{}", player.game, player.id), &client_id);
    rosters::change_membership(&api, &team_id, &player.id, |roster, now| {
        roster.found(&new, &player.id, now);
        Ok(())
    })
    .await?;
    Ok(TeamResponse { team_id })
}

fn checked(capacity: u32, members: usize) -> Result<usize> {
    let fits = (members..=TEAM_MEMBERS_MAX).contains(&(capacity as usize));
    fits.then_some(capacity as usize).ok_or_else(|| {
        Error::invalid_argument(format!("capacity must be from {members} to {TEAM_MEMBERS_MAX}"))
    })
}

pub async fn get(api: Arc<Api>, actor: Actor, request: TeamRequest) -> Result<Team> {
    let roster = rosters::read(&api, &request.team_id).await?.value;
    roster.role_of(&actor, Roster::is_team)?;
    view(&api, &request.team_id, roster).await
}

pub async fn list(api: Arc<Api>, player: Player, _: ListTeamsRequest) -> Result<ListTeamsResponse> {
    let mut rooms = api.values::<Room>(&Topic::home(&player.id), ROOM).await?;
    rooms.retain(|room| room.kind == "team" && room.game == player.game);
    let team =
        async |room: &Room| view(&api, &room.id, rosters::read(&api, &room.id).await?.value).await;
    let mut teams = concurrently(rooms.iter().map(team)).await?;
    teams.retain(|team| team.members.iter().any(|member| member.player_id == player.id));
    Ok(ListTeamsResponse { teams })
}

async fn view(api: &Api, id: &str, mut roster: Roster) -> Result<Team> {
    roster.tidy(api.env.now());
    let values = read_all(&*api.store, &Topic::room(id), Scan::of_type(VALUE)).await?;
    let values = values
        .into_iter()
        .filter(|cell| !cell.deleted)
        .map(|cell| (cell.key, cell.value))
        .collect();
    let mut members =
        Vec::from_iter(roster.members.iter().map(|(player, member)| member.shown(player)));
    members.sort_by_key(|member| member.joined_at);
    Ok(Team { members, values, asking: roster.asking.keys().cloned().collect(), ..roster.info(id) })
}

pub async fn update(
    api: Arc<Api>,
    actor: Actor,
    request: UpdateTeamRequest,
) -> Result<TeamResponse> {
    let UpdateTeamRequest { team_id, name, capacity, open, open_to_friends } = request;
    rosters::check_title(&api, &actor, name.as_deref().unwrap_or_default()).await?;
    rosters::change(&api, &team_id, |team, _| {
        team.role_of(&actor, Roster::is_team)?.check_at_least(Role::Leader)?;
        team.capacity =
            capacity.map_or(Ok(team.capacity), |capacity| checked(capacity, team.members.len()))?;
        team.name = name.clone().unwrap_or(team.name.clone());
        team.open = open.unwrap_or(team.open);
        team.open_to_friends = open_to_friends.unwrap_or(team.open_to_friends);
        Ok(())
    })
    .await?;
    Ok(TeamResponse { team_id })
}

pub async fn set_role(
    api: Arc<Api>,
    actor: Actor,
    request: TeamRoleRequest,
) -> Result<TeamResponse> {
    let TeamRoleRequest { team_id, player_id, role } = request;
    rosters::set_role(&api, &actor, &team_id, (&player_id, &role), Roster::is_team).await?;
    Ok(TeamResponse { team_id })
}

pub async fn set_ready(
    api: Arc<Api>,
    player: Player,
    request: SetReadyRequest,
) -> Result<TeamResponse> {
    let (SetReadyRequest { team_id, ready, timestamp }, actor) =
        (request, Actor::Player(player.clone()));
    Cell::check_timestamp(timestamp, api.env.now())?;
    rosters::change(&api, &team_id, |team, _| {
        team.role_of(&actor, Roster::is_team)?;
        if let Some(me) = team
            .members
            .get_mut(&player.id)
            .filter(|me| timestamp == 0 || timestamp > me.ready_stamp)
        {
            (me.ready, me.ready_stamp) = (ready, timestamp.max(me.ready_stamp));
        }
        Ok(())
    })
    .await?;
    Ok(TeamResponse { team_id })
}

pub async fn set_values(
    api: Arc<Api>,
    actor: Actor,
    request: SetTeamValuesRequest,
) -> Result<TeamResponse> {
    let SetTeamValuesRequest { team_id, values, remove, timestamp } = request;
    let cells = presence::keys::changes(&api, VALUE, values, &remove, timestamp)?;
    let topic = Topic::room(&team_id);
    let _turn = api.turns.take(&topic).await;
    rosters::read(&api, &team_id).await?.value.role_of(&actor, Roster::is_team)?;
    let cells = presence::keys::stamp_within_limits(
        &api,
        presence::keys::read(&api, &topic, VALUE).await?,
        "a team's set of values",
        cells,
    )?;
    api.post_all([(topic, cells)].into()).await.map(|()| TeamResponse { team_id })
}
