//! Leaving a team, and what its officers do to its members.

use guildhall_core::prelude::*;
use guildhall_identity::games::Permission;

use super::Teams;
use crate::rosters::{Involved, RoomKind, Roster};

/// This keeps one change, and its will, small.
pub const MEMBERS_AT_ONCE: usize = 50;

/// The task that empties a team that has been disbanded.
#[derive(Serialize, Deserialize)]
pub struct RemoveAllMembers(String);

impl TaskKind for RemoveAllMembers {
    const KIND: &'static str = "remove_all_members";
}

impl Teams {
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

    pub(super) async fn set_role(
        &self,
        actor: Actor,
        request: TeamRoleRequest,
    ) -> Result<TeamResponse> {
        let TeamRoleRequest { team_id, player_id, role } = request;
        self.rosters.set_role(&actor, &team_id, &player_id, &role, RoomKind::Team).await?;
        Ok(TeamResponse { team_id })
    }

    pub(super) async fn ban(
        &self,
        actor: Actor,
        request: TeamMemberRequest,
    ) -> Result<TeamResponse> {
        let TeamMemberRequest { team_id, player_id, .. } = request;
        let player = self.accounts.existing_id(&player_id).await?;
        let ban = |team: &mut Roster, now| match team.level_of(&actor, RoomKind::Team) {
            Err(_) if team.was_dissolved_by(&actor) => Ok(()),
            level => team.ban(&player, level?, now),
        };
        self.rosters.change_membership(&team_id, &Involved::caller(&actor), &player, ban).await?;
        Ok(TeamResponse { team_id })
    }

    pub(super) async fn unban(
        &self,
        actor: Actor,
        request: TeamMemberRequest,
    ) -> Result<TeamResponse> {
        let TeamMemberRequest { team_id, player_id, .. } = request;
        let player = self.accounts.current_id(&player_id).await?;
        let unban =
            |team: &mut Roster, _| team.unban(&player, team.level_of(&actor, RoomKind::Team)?);
        self.rosters.change(&team_id, &Involved::caller(&actor).and(&player), unban).await?;
        Ok(TeamResponse { team_id })
    }

    pub(super) async fn list_bans(
        &self,
        actor: Actor,
        TeamRequest { team_id }: TeamRequest,
    ) -> Result<ListTeamBansResponse> {
        let seen = self.rosters.get(&team_id, &Involved::caller(&actor)).await?;
        seen.check_may(&actor, RoomKind::Team, Permission::Ban)?;
        let banned = self.rosters.get(&team_id, &Involved::everyone()).await?.banned.into_iter();
        let mut bans =
            Vec::from_iter(banned.map(|(player_id, banned_at)| TeamBan { player_id, banned_at }));
        bans.sort_by_key(|ban| ban.banned_at);
        Ok(ListTeamBansResponse { bans })
    }

    pub(super) async fn disband(
        &self,
        actor: Actor,
        TeamRequest { team_id }: TeamRequest,
    ) -> Result<TeamResponse> {
        let task = || RemoveAllMembers(team_id.clone());
        let disband = |team: &mut Roster, change: &mut Change| {
            // This may be a retry, by a leader who is no longer a member.
            if team.is_team() && team.game == actor.game() && !team.exists() {
                return Ok(());
            }
            change.tasks.push(Task::now(&task()));
            team.disband(team.level_of(&actor, RoomKind::Team)?, change.now)
        };
        self.rosters.change_with_tasks(&team_id, &Involved::caller(&actor), disband).await?;
        // The task has run by now, unless this is a retry and the first try's node has died.
        self.remove_all_members(task(), 0).await?;
        Ok(TeamResponse { team_id })
    }

    /// The leader goes last, so that the lead never passes on.
    pub(super) async fn remove_all_members(
        &self,
        RemoveAllMembers(id): RemoveAllMembers,
        _: Timestamp,
    ) -> Result<()> {
        // A merge can put another id in a member's place meanwhile.
        while let team = self.rosters.get(&id, &Involved::everyone()).await?
            && team.is_disbanded
            && !team.members.is_empty()
        {
            let mut members = Vec::from_iter(team.members.keys());
            members.sort_by_key(|player| Some(*player) == team.leader());
            for players in members.chunks(MEMBERS_AT_ONCE) {
                let involved =
                    players.iter().fold(Involved::nobody(), |all, player| all.and(player));
                let remove =
                    |team: &mut Roster| players.iter().for_each(|player| team.remove(player));
                self.rosters.edit(&id, &involved, remove).await?;
            }
        }
        Ok(())
    }
}
