//! The ways into a team, and out of it.

use std::{sync::Arc, time::Duration};

use guildhall_model::{
    Error, Result, Timestamp, micros,
    names::check_optional_name,
    proto::{
        CreateTeamCodeRequest, JoinTeamRequest, TeamCode, TeamMemberRequest, TeamRequest,
        TeamResponse, join_team_request::By,
    },
};
use guildhall_store::Record;
use serde::{Deserialize, Serialize};

use crate::{
    Api,
    accounts::{self, typed},
    auth::{Actor, Player, Rate},
    friends, game_settings,
    jobs::{self, Job},
    presence,
    rosters::{self, Role, Roster},
};

const CODE_CHARS: usize = 8;
const CODE_LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// How long a party keeps the seat of a player who has not connected since joining.
pub const UNCONNECTED_GRACE: Duration = Duration::from_secs(3600);

/// Leads from the hash of a code to a team, which says whether the code still holds.
#[derive(Serialize, Deserialize)]
struct Code(String);

impl Record for Code {
    const KIND: &'static str = "team-code";

    fn lifetime(&self) -> Option<Duration> {
        Some(CODE_LIFETIME)
    }
}

fn hash(api: &Api, game: &str, code: &str) -> String {
    api.auth.secret.derive(&["team code", game, code])
}

pub async fn create_code(
    api: Arc<Api>,
    player: Player,
    request: CreateTeamCodeRequest,
) -> Result<TeamCode> {
    let (CreateTeamCodeRequest { team_id, client_id }, actor) =
        (request, Actor::Player(player.clone()));
    check_optional_name("clientId", &client_id)?;
    let check = |team: &Roster| team.check_may_invite(team.role_of(&actor, Roster::is_team)?);
    check(&rosters::read(&api, &team_id).await?.value)?;
    api.auth.rates.spend(Rate::TEAM_CODES, &player.id)?;
    let mut seed = api.unguessable(&format!("{team_id}/{}", player.id), &client_id);
    let code = loop {
        let code = typed::spell(&api.auth.secret.derive_bytes(&["team code", &seed])[..CODE_CHARS]);
        seed = hash(&api, &player.game, &code);
        if api.records.get_or_create(&seed, || Code(team_id.clone())).await?.0 == team_id {
            break code;
        }
    };
    let team = rosters::change(&api, &team_id, |team, now| {
        team.code.take_if(|(old, _)| *old != seed);
        team.code.get_or_insert((seed.clone(), now + micros(CODE_LIFETIME)));
        check(team)
    });
    let expires_at = team.await?.code.map_or(0, |(_, expiry)| expiry);
    Ok(TeamCode { code: typed::in_groups(&code, CODE_CHARS / 2), expires_at })
}

pub async fn join(api: Arc<Api>, player: Player, request: JoinTeamRequest) -> Result<TeamResponse> {
    let (team_id, code) = match request.by {
        Some(By::TeamId(id)) => (id, None),
        Some(By::Code(typed)) => {
            api.auth.rates.spend(Rate::TEAM_CODES, &player.id)?;
            let hash = hash(&api, &player.game, &typed::code("code", &typed, CODE_CHARS)?);
            let found = api.records.get::<Code>(&hash).await?;
            (
                found.ok_or_else(|| Error::not_found("no team of this game has this code"))?.0,
                Some(hash),
            )
        }
        None => return Err(Error::invalid_argument("one of teamId and code is required")),
    };
    let seen = rosters::read(&api, &team_id).await?.value;
    let members =
        Vec::from_iter(seen.members.keys().map(String::as_str).filter(|_| seen.open_to_friends));
    let friends = friends::friends_among(&api, &player.id, &members).await?;
    rosters::change_membership(&api, &team_id, &player.id, |team, now| {
        check_reaches(team, &player)?;
        let is_welcome = team.open
            || team.open_to_friends
                && friends.iter().any(|friend| team.members.contains_key(friend))
            || team.code.as_ref().is_some_and(|(hash, _)| Some(hash) == code.as_ref());
        team.join(&player.id, is_welcome, now)
    })
    .await?;
    Ok(TeamResponse { team_id })
}

fn check_reaches(team: &Roster, player: &Player) -> Result<()> {
    if team.is_team() && team.game == player.game {
        Ok(())
    } else if team.is_team() && (team.open || team.invited.contains_key(&player.id)) {
        Err(Error::failed_precondition(format!(
            "this team is in the game \"{}\"; sign in to that",
            team.game
        )))
    } else {
        Roster::default().join(&player.id, false, 0)
    }
}

pub async fn ask(
    api: Arc<Api>,
    player: Player,
    TeamRequest { team_id }: TeamRequest,
) -> Result<TeamResponse> {
    api.auth.rates.spend(Rate::INVITATIONS, &player.id)?;
    let mut seen = rosters::read(&api, &team_id).await?.value;
    check_reaches(&seen, &player).and_then(|()| seen.ask(&player.id, 0))?;
    // It then looks like any other request that gets no answer.
    if let Some(leader) = seen.leader()
        && friends::either_blocks(&api, &player.id, leader).await?
    {
        return Ok(TeamResponse { team_id });
    }
    rosters::change(&api, &team_id, |team, now| team.ask(&player.id, now)).await?;
    Ok(TeamResponse { team_id })
}

pub async fn admit(
    api: Arc<Api>,
    actor: Actor,
    request: TeamMemberRequest,
) -> Result<TeamResponse> {
    let (player, team_id) = (accounts::open_id(&api, &request.player_id).await?, request.team_id);
    rosters::change_membership(&api, &team_id, &player, |team, now| {
        team.role_of(&actor, Roster::is_team)?.check_at_least(Role::Moderator)?;
        if !team.asking.contains_key(&player) && !team.members.contains_key(&player) {
            return Err(Error::failed_precondition("this player has not asked to join"));
        }
        team.join(&player, true, now)
    })
    .await?;
    Ok(TeamResponse { team_id })
}

pub async fn invite(
    api: Arc<Api>,
    player: Player,
    request: TeamMemberRequest,
) -> Result<TeamResponse> {
    rosters::invite(&api, &player, &request.team_id, &request.player_id, Roster::is_team).await?;
    Ok(TeamResponse { team_id: request.team_id })
}

pub async fn leave(
    api: Arc<Api>,
    player: Player,
    TeamRequest { team_id }: TeamRequest,
) -> Result<TeamResponse> {
    rosters::leave(&api, &player, &team_id).await.map(|()| TeamResponse { team_id })
}

pub async fn kick(api: Arc<Api>, actor: Actor, request: TeamMemberRequest) -> Result<TeamResponse> {
    rosters::kick(&api, &actor, &request.team_id, &request.player_id, Roster::is_team).await?;
    Ok(TeamResponse { team_id: request.team_id })
}

/// Looks at the player's parties again when the grace is over.
pub async fn note_disconnection(api: &Api, player: &str, game: &str, at: Timestamp) -> Result<()> {
    for team in rosters::parties_in(api, player, game).await? {
        let due = at + game_settings::of(api, game).await?.party_grace();
        jobs::schedule(api, due, &Job::FreeSeat { team, player: player.into() }).await?;
    }
    Ok(())
}

/// The job.
pub async fn free_seat(api: &Api, team: &str, player: &str, now: Timestamp) -> Result<()> {
    let roster = rosters::read(api, team).await?.value;
    let Some(joined_at) = roster.members.get(player).map(|member| member.joined_at) else {
        return Ok(());
    };
    let due = match presence::away_since(api, player, &roster.game).await? {
        None => return Ok(()),
        Some(since) if since > joined_at => {
            since + game_settings::of(api, &roster.game).await?.party_grace()
        }
        Some(_) => joined_at + micros(UNCONNECTED_GRACE),
    };
    if now < due {
        return jobs::schedule(
            api,
            due,
            &Job::FreeSeat { team: team.into(), player: player.into() },
        )
        .await;
    }
    rosters::change(api, team, |team, _| {
        if team.members.get(player).is_some_and(|member| member.joined_at <= joined_at) {
            team.remove(player);
        }
        Ok(())
    })
    .await
    .map(drop)
}
