//! The ways into a team, and out of it.

use guildhall_core::prelude::*;
use guildhall_identity::{games::Policy, typed};
use guildhall_model::proto::join_team_request::By;

use super::Teams;
use crate::rosters::{INVITATIONS, Role, RoomKind, Roster, not_open};

const CODE_CHARS: usize = 8;
const CODE_LIFETIME: Duration = days(1);
const CODES: Rate = Rate::new("team codes made or tried by one player", 30, 100);

/// Leads from the hash of a code to a team. The team says whether the code still holds.
#[derive(Serialize, Deserialize)]
struct Code(String);

impl Record for Code {
    const KIND: &'static str = "team-code";

    fn lifetime(&self) -> Option<Duration> {
        Some(CODE_LIFETIME)
    }
}

/// Checks that a roster is a team in the player's game.
fn check_in_same_game(team: &Roster, player: &Player, policy: &Policy) -> Result<()> {
    if team.is_team() && team.game == player.game {
        Ok(())
    } else if team.is_team()
        && !policy.is_private(&team.game)
        && (team.open || team.invited.contains_key(&player.id))
    {
        bail!(
            failed_precondition,
            WrongGame { game: team.game },
            "this team is in the game \"{}\"; sign in to that",
            team.game
        )
    } else {
        Err(not_open())
    }
}

impl Teams {
    fn code_hash(&self, game: &str, code: &str) -> String {
        self.core.secret.derive(&["team code", game, code])
    }

    pub(super) async fn create_code(
        &self,
        player: Player,
        request: CreateTeamCodeRequest,
    ) -> Result<TeamCode> {
        let CreateTeamCodeRequest { team_id, client_id } = request;
        let check_role = |team: &Roster| {
            team.check_may_invite(team.role_of(&Actor::from(&player), RoomKind::Team)?)
        };
        check_role(&self.rosters.get(&team_id).await?)?;
        self.core.rates.spend(CODES, &player.id)?;
        // If another team has the code that is drawn, its hash is the seed of the next.
        let mut hash = self.core.retry_key(&format!("{team_id}/{}", player.id), &client_id)?;
        let code = loop {
            let code =
                typed::spell(&self.core.secret.derive_bytes(&["team code", &hash])[..CODE_CHARS]);
            hash = self.code_hash(&player.game, &code);
            if self.core.records.get_or_create(&hash, || Code(team_id.clone())).await?.0 == team_id
            {
                break code;
            }
        };
        let set_code = |team: &mut Roster, now| {
            team.code.take_if(|(old, _)| *old != hash);
            team.code.get_or_insert((hash.clone(), now + micros(CODE_LIFETIME)));
            check_role(team)
        };
        let (_, expires_at) =
            self.rosters.change(&team_id, set_code).await?.code.unwrap_or_default();
        Ok(TeamCode { code: typed::in_groups(&code, CODE_CHARS / 2), expires_at })
    }

    pub(super) async fn join(
        &self,
        player: Player,
        request: JoinTeamRequest,
    ) -> Result<TeamResponse> {
        let (team_id, code_hash) = match request.by {
            Some(By::TeamId(id)) => (id, None),
            Some(By::Code(typed)) => {
                self.core.rates.spend(CODES, &player.id)?;
                let hash = self.code_hash(&player.game, &typed::code("code", &typed, CODE_CHARS)?);
                let found = self.core.records.get(&hash).await?;
                let Code(id) = found.ok_or_else(|| {
                    refusal!(not_found, NotOpen, "no team of this game has this code")
                })?;
                (id, Some(hash))
            }
            None => bail!(invalid_argument, "one of teamId and code is required"),
        };
        let seen = self.rosters.get(&team_id).await?;
        let mut friends = Vec::new();
        if seen.open_to_friends {
            friends = self.friends.friends_among(&player.id, seen.members.keys().collect()).await?;
        }
        let join = |team: &mut Roster, now| {
            check_in_same_game(team, &player, &self.games.policy())?;
            let has_friend = team.open_to_friends
                && friends.iter().any(|friend| team.members.contains_key(friend));
            let has_code =
                team.code.as_ref().is_some_and(|(hash, _)| Some(hash) == code_hash.as_ref());
            team.join(&player.id, team.open || has_friend || has_code, now)
        };
        self.rosters
            .ask_to_join(&player.game, &player.id, (&team_id, RoomKind::Team), join)
            .await?;
        self.rosters.change_membership(&team_id, &player.id, join).await?;
        Ok(TeamResponse { team_id })
    }

    pub(super) async fn ask_to_join(
        &self,
        player: Player,
        TeamRequest { team_id }: TeamRequest,
    ) -> Result<TeamResponse> {
        self.core.rates.spend(INVITATIONS, &player.id)?;
        // The request is first tried on a copy, so that a blocked player gets the same errors as any.
        let mut seen = self.rosters.get(&team_id).await?;
        check_in_same_game(&seen, &player, &self.games.policy())?;
        seen.ask(&player.id, 0)?;
        let ask = |team: &mut Roster, now| team.ask(&player.id, now);
        self.rosters.ask_to_join(&player.game, &player.id, (&team_id, RoomKind::Team), ask).await?;
        // Across a block, it looks like any other request that gets no answer.
        if let Some(leader) = seen.leader()
            && !self.friends.either_blocks(&player.id, leader).await?
        {
            self.rosters.change(&team_id, ask).await?;
        }
        Ok(TeamResponse { team_id })
    }

    pub(super) async fn admit(
        &self,
        actor: Actor,
        request: TeamMemberRequest,
    ) -> Result<TeamResponse> {
        let player = self.accounts.id_if_open(&request.player_id).await?;
        let admit = |team: &mut Roster, now| {
            team.role_of(&actor, RoomKind::Team)?.check_at_least(Role::Moderator)?;
            if !team.asking.contains_key(&player) && !team.members.contains_key(&player) {
                bail!(failed_precondition, NoSuchRequest, "this player has not asked to join");
            }
            team.join(&player, true, now)
        };
        if let Actor::Player(Player { game, .. }) = &actor {
            self.rosters
                .ask_to_join(game, &player, (&request.team_id, RoomKind::Team), admit)
                .await?;
        }
        self.rosters.change_membership(&request.team_id, &player, admit).await?;
        Ok(TeamResponse { team_id: request.team_id })
    }

    pub(super) async fn invite(
        &self,
        player: Player,
        request: TeamMemberRequest,
    ) -> Result<TeamResponse> {
        self.rosters.invite(&player, &request.team_id, &request.player_id, RoomKind::Team).await?;
        Ok(TeamResponse { team_id: request.team_id })
    }

    pub(super) async fn leave(
        &self,
        player: Player,
        TeamRequest { team_id }: TeamRequest,
    ) -> Result<TeamResponse> {
        self.rosters.leave(&player, &team_id).await?;
        Ok(TeamResponse { team_id })
    }

    pub(super) async fn kick(
        &self,
        actor: Actor,
        request: TeamMemberRequest,
    ) -> Result<TeamResponse> {
        self.rosters.kick(&actor, &request.team_id, &request.player_id, RoomKind::Team).await?;
        Ok(TeamResponse { team_id: request.team_id })
    }
}
