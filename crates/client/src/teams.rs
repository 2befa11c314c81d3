//! The calls about teams, such as parties and clans.

use connectrpc::Spec;
use guildhall_model::{
    Result,
    proto::{self, join_team_request::By, *},
};

use crate::{GameServer, Player, RoomRef, actor::Actor, endpoint::Request};

/// A `TeamRef` makes the calls on one team. [`crate::Live::team`] has the team's live state.
#[derive(Clone)]
pub struct TeamRef {
    pub(crate) actor: Actor,
    id: String,
}

impl Player {
    /// Returns a handle to the team with this id. It sends nothing, so it does not check the id.
    pub fn team(&self, team_id: &str) -> TeamRef {
        TeamRef { actor: Actor::Player(self.clone()), id: team_id.into() }
    }

    /// Creates a team that this player leads. The SDK fills in `client_id`.
    ///
    /// The capacity is from 1 to 100, or to 500 for a lasting kind. Fails with
    /// [`crate::Reason::InTeam`] if the player is already in a team of this kind.
    pub async fn create_team(&self, team: CreateTeamRequest) -> Result<TeamRef> {
        self.enter(
            proto::TEAM_SERVICE_CREATE_SPEC,
            CreateTeamRequest { client_id: self.client_id(), ..team },
        )
        .await
    }

    /// Joins a team that is open to the player, or that has invited them.
    ///
    /// Fails with [`crate::Reason::Full`] if the team is full, and with [`crate::Reason::InTeam`]
    /// if the player is already in a team of this kind.
    pub async fn join_team(&self, team_id: &str) -> Result<TeamRef> {
        self.enter(
            proto::TEAM_SERVICE_JOIN_SPEC,
            JoinTeamRequest { by: Some(By::TeamId(team_id.into())), leave_current: false },
        )
        .await
    }

    /// Joins a team with a code from [`TeamRef::create_code`].
    ///
    /// Fails with [`crate::Reason::Full`] if the team is full, and with [`crate::Reason::InTeam`]
    /// if the player is already in a team of this kind.
    pub async fn join_team_by_code(&self, code: &str) -> Result<TeamRef> {
        self.enter(
            proto::TEAM_SERVICE_JOIN_SPEC,
            JoinTeamRequest { by: Some(By::Code(code.into())), leave_current: false },
        )
        .await
    }

    /// Joins a team, and leaves the player's team of the same kind in the same step.
    ///
    /// If the call is refused, the player stays where they were.
    pub async fn switch_team(&self, team_id: &str) -> Result<TeamRef> {
        let request = JoinTeamRequest { by: Some(By::TeamId(team_id.into())), leave_current: true };
        self.enter(proto::TEAM_SERVICE_JOIN_SPEC, request).await
    }

    /// Does what [`Self::switch_team`] does, with a code from [`TeamRef::create_code`].
    pub async fn switch_team_by_code(&self, code: &str) -> Result<TeamRef> {
        let request = JoinTeamRequest { by: Some(By::Code(code.into())), leave_current: true };
        self.enter(proto::TEAM_SERVICE_JOIN_SPEC, request).await
    }

    /// Fetches the player's teams in this game.
    pub async fn teams(&self) -> Result<Vec<Team>> {
        Ok(self
            .call::<ListTeamsResponse>(proto::TEAM_SERVICE_LIST_SPEC, ListTeamsRequest {})
            .await?
            .teams)
    }

    /// Makes a call that creates or joins a team, and returns a handle to that team.
    async fn enter(&self, spec: Spec, request: impl Request) -> Result<TeamRef> {
        Ok(self.team(&self.call::<TeamResponse>(spec, request).await?.team_id))
    }
}

impl GameServer {
    /// Returns a handle to one of this game's teams. The game's server outranks the team's leader.
    ///
    /// It sends nothing, so it does not check the id.
    pub fn team(&self, team_id: &str) -> TeamRef {
        TeamRef { actor: Actor::Game(self.clone()), id: team_id.into() }
    }
}

impl TeamRef {
    /// Returns the team's id, which is also the id of its chat room.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Returns a handle to the team's chat room.
    pub fn room(&self) -> RoomRef {
        RoomRef { actor: self.actor.clone(), id: self.id.clone() }
    }

    /// Fetches the team, with its members and shared keys. Only members and the game's server may
    /// do this.
    pub async fn get(&self) -> Result<Team> {
        self.actor.call(proto::TEAM_SERVICE_GET_SPEC, self.itself()).await
    }

    /// Asks to join the team. The officers are notified, and answer with [`Self::admit`] or
    /// [`Self::kick`].
    pub async fn ask_to_join(&self) -> Result<()> {
        self.call(proto::TEAM_SERVICE_ASK_TO_JOIN_SPEC, self.itself()).await
    }

    /// Leaves the team, declines an invitation to it, or withdraws a request to join it.
    ///
    /// The team ends when its last member leaves.
    pub async fn leave(&self) -> Result<()> {
        self.call(proto::TEAM_SERVICE_LEAVE_SPEC, self.itself()).await
    }

    /// Invites a player to the team. The invitation lasts seven days.
    ///
    /// It needs the permission `invite`, which by default moderators have, and any member of a party.
    pub async fn invite(&self, player_id: &str) -> Result<()> {
        self.call(proto::TEAM_SERVICE_INVITE_SPEC, self.member(player_id)).await
    }

    /// Invites a player like [`Self::invite`], with up to 512 bytes of the game's own text.
    ///
    /// The player gets that as the `metadata` of their notification.
    pub async fn invite_with(&self, player_id: &str, metadata: &str) -> Result<()> {
        let request = TeamMemberRequest { metadata: metadata.into(), ..self.member(player_id) };
        self.call(proto::TEAM_SERVICE_INVITE_SPEC, request).await
    }

    /// Adds a player who has asked to join. It needs the permission `admit`.
    pub async fn admit(&self, player_id: &str) -> Result<()> {
        self.call(proto::TEAM_SERVICE_ADMIT_SPEC, self.member(player_id)).await
    }

    /// Removes a member whose role is lower than the caller's. It also withdraws an invitation, or
    /// declines a request to join.
    ///
    /// For the next ten minutes, a removed player needs an invitation to come back.
    pub async fn kick(&self, player_id: &str) -> Result<()> {
        self.call(proto::TEAM_SERVICE_KICK_SPEC, self.member(player_id)).await
    }

    /// Gives a member one of the game's ranks, or the role `member`, `moderator` or `leader`.
    ///
    /// It needs the permission `promote`, which by default only the leader has. When there is a new
    /// leader, the old one gets the rank below.
    pub async fn set_role(&self, player_id: &str, role: &str) -> Result<()> {
        let request = TeamRoleRequest {
            team_id: self.id.clone(),
            player_id: player_id.into(),
            role: role.into(),
        };
        self.call(proto::TEAM_SERVICE_SET_ROLE_SPEC, request).await
    }

    /// Creates a code for [`Player::join_team_by_code`].
    ///
    /// The code lasts 24 hours and replaces any earlier one. Anyone who may invite may create it.
    pub async fn create_code(&self) -> Result<TeamCode> {
        let request =
            CreateTeamCodeRequest { team_id: self.id.clone(), client_id: self.actor.client_id() };
        self.actor.call(proto::TEAM_SERVICE_CREATE_CODE_SPEC, request).await
    }

    /// Changes the given fields of the team: its card, its capacity or who may join.
    ///
    /// It needs the permission `edit`, which by default only the leader has. Only the game's server
    /// may change `numbers`. The SDK fills in `team_id`.
    pub async fn update(&self, changes: UpdateTeamRequest) -> Result<()> {
        self.call(
            proto::TEAM_SERVICE_UPDATE_SPEC,
            UpdateTeamRequest { team_id: self.id.clone(), ..changes },
        )
        .await
    }

    /// Marks the player as ready or not ready. [`Self::sign_roster`] needs all members to be ready.
    pub async fn set_ready(&self, ready: bool) -> Result<()> {
        let request = SetReadyRequest { team_id: self.id.clone(), ready, timestamp: 0 };
        self.actor
            .call_stamped::<TeamResponse>(proto::TEAM_SERVICE_SET_READY_SPEC, request)
            .await
            .map(drop)
    }

    /// Sets some of the team's shared keys. A value of `None` deletes its key.
    ///
    /// Any member may do this, unless the game has rules for a key. A team can have 128 keys and 64 KiB.
    pub async fn set_values(&self, changes: &[(&str, Option<&str>)]) -> Result<()> {
        let (values, remove) = split_changes(changes);
        let request =
            SetTeamValuesRequest { team_id: self.id.clone(), values, remove, timestamp: 0 };
        self.actor
            .call_stamped::<TeamResponse>(proto::TEAM_SERVICE_SET_VALUES_SPEC, request)
            .await
            .map(drop)
    }

    /// Returns a signed list of the members, for [`crate::Verifier::verify_roster`].
    ///
    /// Only the leader may ask for it, and only when all members are ready. It lasts five minutes.
    pub async fn sign_roster(&self) -> Result<String> {
        Ok(self
            .actor
            .call::<SignedRoster>(proto::TEAM_SERVICE_SIGN_ROSTER_SPEC, self.itself())
            .await?
            .token)
    }

    pub(crate) fn itself(&self) -> TeamRequest {
        TeamRequest { team_id: self.id.clone() }
    }

    pub(crate) fn member(&self, player_id: &str) -> TeamMemberRequest {
        TeamMemberRequest {
            team_id: self.id.clone(),
            player_id: player_id.into(),
            ..Default::default()
        }
    }

    pub(crate) async fn call(&self, spec: Spec, request: impl Request) -> Result<()> {
        self.actor.call::<TeamResponse>(spec, request).await.map(drop)
    }
}

/// Splits changes into the values to set and the keys to remove.
pub(crate) fn split_changes<Values: FromIterator<(String, String)>>(
    changes: &[(&str, Option<&str>)],
) -> (Values, Vec<String>) {
    let values = changes.iter().filter_map(|&(key, value)| Some((key.into(), value?.into())));
    let removed = changes.iter().filter(|(_, value)| value.is_none());
    (values.collect(), removed.map(|&(key, _)| key.into()).collect())
}
