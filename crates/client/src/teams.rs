//! Parties, clans and whatever other kinds of team a game has.

use connectrpc::Spec;
use guildhall_model::{
    Result,
    proto::{self, join_team_request::By, *},
};

use crate::{GameServer, Player, RoomRef, actor::Actor, endpoint::Request};

/// The calls on one team. Its live state is in [`crate::Live`].
#[derive(Clone)]
pub struct TeamRef {
    actor: Actor,
    id: String,
}

impl Player {
    /// Makes no call.
    pub fn team(&self, team_id: &str) -> TeamRef {
        TeamRef { actor: Actor::Player(self.clone()), id: team_id.into() }
    }

    /// The SDK gives it a client id.
    pub async fn create_team(&self, team: CreateTeamRequest) -> Result<TeamRef> {
        self.enter(
            proto::TEAM_SERVICE_CREATE_SPEC,
            CreateTeamRequest { client_id: self.client_id(), ..team },
        )
        .await
    }

    /// One that is open to the player, or that has invited them.
    pub async fn join_team(&self, team_id: &str) -> Result<TeamRef> {
        self.enter(
            proto::TEAM_SERVICE_JOIN_SPEC,
            JoinTeamRequest { by: Some(By::TeamId(team_id.into())) },
        )
        .await
    }

    pub async fn join_team_by_code(&self, code: &str) -> Result<TeamRef> {
        self.enter(
            proto::TEAM_SERVICE_JOIN_SPEC,
            JoinTeamRequest { by: Some(By::Code(code.into())) },
        )
        .await
    }

    /// The player's teams in this game.
    pub async fn teams(&self) -> Result<Vec<Team>> {
        Ok(self
            .call::<ListTeamsResponse>(proto::TEAM_SERVICE_LIST_SPEC, ListTeamsRequest {})
            .await?
            .teams)
    }

    async fn enter(&self, spec: Spec, request: impl Request) -> Result<TeamRef> {
        Ok(self.team(&self.call::<TeamResponse>(spec, request).await?.team_id))
    }
}

impl GameServer {
    /// One of this game's teams, in which the server outranks the leader. Makes no call.
    pub fn team(&self, team_id: &str) -> TeamRef {
        TeamRef { actor: Actor::Game(self.clone()), id: team_id.into() }
    }
}

impl TeamRef {
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The team's own chat.
    pub fn room(&self) -> RoomRef {
        RoomRef { actor: self.actor.clone(), id: self.id.clone() }
    }

    pub async fn get(&self) -> Result<Team> {
        self.actor.call(proto::TEAM_SERVICE_GET_SPEC, self.itself()).await
    }

    pub async fn ask_to_join(&self) -> Result<()> {
        self.call(proto::TEAM_SERVICE_ASK_TO_JOIN_SPEC, self.itself()).await
    }

    /// Also declines an invitation, or withdraws a request to join.
    pub async fn leave(&self) -> Result<()> {
        self.call(proto::TEAM_SERVICE_LEAVE_SPEC, self.itself()).await
    }

    pub async fn invite(&self, player_id: &str) -> Result<()> {
        self.call(proto::TEAM_SERVICE_INVITE_SPEC, self.member(player_id)).await
    }

    /// Seats a player who has asked to join.
    pub async fn admit(&self, player_id: &str) -> Result<()> {
        self.call(proto::TEAM_SERVICE_ADMIT_SPEC, self.member(player_id)).await
    }

    /// Also ends an invitation, or turns down a request to join.
    pub async fn kick(&self, player_id: &str) -> Result<()> {
        self.call(proto::TEAM_SERVICE_KICK_SPEC, self.member(player_id)).await
    }

    /// The role is `member`, `moderator`, or `leader` to hand over the lead.
    pub async fn set_role(&self, player_id: &str, role: &str) -> Result<()> {
        let request = TeamRoleRequest {
            team_id: self.id.clone(),
            player_id: player_id.into(),
            role: role.into(),
        };
        self.call(proto::TEAM_SERVICE_SET_ROLE_SPEC, request).await
    }

    /// For [`Player::join_team_by_code`]. It replaces any earlier one.
    pub async fn create_code(&self) -> Result<TeamCode> {
        let request =
            CreateTeamCodeRequest { team_id: self.id.clone(), client_id: self.actor.client_id() };
        self.actor.call(proto::TEAM_SERVICE_CREATE_CODE_SPEC, request).await
    }

    /// Changes the fields that are given.
    pub async fn update(&self, changes: UpdateTeamRequest) -> Result<()> {
        self.call(
            proto::TEAM_SERVICE_UPDATE_SPEC,
            UpdateTeamRequest { team_id: self.id.clone(), ..changes },
        )
        .await
    }

    pub async fn set_ready(&self, ready: bool) -> Result<()> {
        let request = SetReadyRequest { team_id: self.id.clone(), ready, timestamp: 0 };
        self.actor
            .call_stamped::<TeamResponse>(proto::TEAM_SERVICE_SET_READY_SPEC, request)
            .await
            .map(drop)
    }

    /// Changes some of the shared keys. `None` deletes one.
    pub async fn set_values(&self, changes: &[(&str, Option<&str>)]) -> Result<()> {
        let values =
            changes.iter().filter_map(|&(key, value)| Some((key.into(), value?.into()))).collect();
        let remove = changes
            .iter()
            .filter(|(_, value)| value.is_none())
            .map(|&(key, _)| key.into())
            .collect();
        let request =
            SetTeamValuesRequest { team_id: self.id.clone(), values, remove, timestamp: 0 };
        self.actor
            .call_stamped::<TeamResponse>(proto::TEAM_SERVICE_SET_VALUES_SPEC, request)
            .await
            .map(drop)
    }

    /// For the leader, once all are ready: a token for [`crate::Verifier::verify_roster`].
    pub async fn sign_roster(&self) -> Result<String> {
        Ok(self
            .actor
            .call::<SignedRoster>(proto::TEAM_SERVICE_SIGN_ROSTER_SPEC, self.itself())
            .await?
            .token)
    }

    fn itself(&self) -> TeamRequest {
        TeamRequest { team_id: self.id.clone() }
    }

    fn member(&self, player_id: &str) -> TeamMemberRequest {
        TeamMemberRequest { team_id: self.id.clone(), player_id: player_id.into() }
    }

    async fn call(&self, spec: Spec, request: impl Request) -> Result<()> {
        self.actor.call::<TeamResponse>(spec, request).await.map(drop)
    }
}
