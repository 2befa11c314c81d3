//! The calls about teams that only a game's server makes.

use guildhall_core::prelude::*;

use super::Teams;
use crate::rosters::{
    Involved, RoomKind, Roster, Welcome, banned_from_team,
    directory::{Directory, TEAM},
};

const PAGE_TEAMS: usize = 100;

impl Teams {
    pub(super) async fn list_for_game(
        &self,
        server: GameServer,
        request: ListPlayersTeamsRequest,
    ) -> Result<ListPlayersTeamsResponse> {
        let player = self.accounts.id_in_game(&request.player_id, &server.game).await?;
        Ok(ListPlayersTeamsResponse { teams: self.teams_of(&Actor::Game(server), &player).await? })
    }

    pub(super) async fn list_all(
        &self,
        GameServer { game, .. }: GameServer,
        request: ListAllTeamsRequest,
    ) -> Result<ListAllTeamsResponse> {
        let kind = self.kind_or_first_lasting(&game, &request.kind).await?;
        let list = Directory { game: &game, kind: &kind }.all();
        let scan = Scan::of_type(TEAM).limit(PAGE_TEAMS);
        let card = async |entry: Cell| {
            let team = self.rosters.get(&entry.key, &Involved::nobody()).await?;
            let card = Team { external_id: team.external_id.clone(), ..team.info(&entry.key) };
            Ok(team.exists().then_some(card))
        };
        let page = self.core.page(&list, scan, &request.page_token).await?.load_each(card).await?;
        Ok(ListAllTeamsResponse { teams: page.items, next_page_token: page.next_page_token })
    }

    pub(super) async fn create_for_game(
        &self,
        server: GameServer,
        CreateGameTeamRequest { leader_id, team, numbers }: CreateGameTeamRequest,
    ) -> Result<TeamResponse> {
        check_name("leaderId", &leader_id)?;
        let leader = self.accounts.id_in_game(&leader_id, &server.game).await?;
        let numbers = numbers.into_iter().collect();
        self.create_with_leader(&Actor::Game(server), &leader, (*team).clone(), numbers).await
    }

    pub(super) async fn add_member(
        &self,
        server: GameServer,
        AddTeamMemberRequest { team_id, player_id, leave_current }: AddTeamMemberRequest,
    ) -> Result<TeamResponse> {
        let player = self.accounts.id_in_game(&player_id, &server.game).await?;
        let actor = Actor::Game(server);
        let welcome = |team: &Roster| {
            team.level_of(&actor, RoomKind::Team)?;
            if team.banned.contains_key(&player) {
                return Err(banned_from_team());
            }
            Ok(Welcome::ByGameServer)
        };
        let involved = Involved::player(&player);
        let seen = self.rosters.get(&team_id, &involved).await?;
        welcome(&seen)?;
        self.enter((&team_id, &seen), &involved, &player, leave_current, welcome).await?;
        Ok(TeamResponse { team_id })
    }
}
