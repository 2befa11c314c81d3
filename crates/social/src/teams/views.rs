//! Reading a team as its members and its game's server see it.

use guildhall_core::prelude::*;
use guildhall_identity::games::Permission;
use guildhall_model::link::Scope;

use super::Teams;
use crate::rosters::{Involved, RoomKind, Roster};

impl Teams {
    pub(super) async fn get(&self, actor: Actor, request: TeamRequest) -> Result<Team> {
        let id = &request.team_id;
        self.rosters.get(id, &Involved::caller(&actor)).await?.level_of(&actor, RoomKind::Team)?;
        let roster = self.rosters.get(id, &Involved::everyone()).await?;
        let mut team = self.view(&actor, id, roster).await?;
        self.add_presence(&actor, &mut team).await?;
        Ok(team)
    }

    pub(super) async fn list(
        &self,
        player: Player,
        _: ListTeamsRequest,
    ) -> Result<ListTeamsResponse> {
        Ok(ListTeamsResponse { teams: self.teams_of(&Actor::from(&player), &player.id).await? })
    }

    /// Returns a player's teams in the caller's game.
    pub(super) async fn teams_of(&self, actor: &Actor, player: &str) -> Result<Vec<Team>> {
        let mut rooms = self.core.values::<Room>(&Topic::home(player), ROOM).await?;
        rooms.retain(|room| RoomKind::of(room) == RoomKind::Team && room.game == actor.game());
        let team = async |room: &Room| {
            self.view(actor, &room.id, self.rosters.get(&room.id, &Involved::everyone()).await?)
                .await
        };
        let mut teams = concurrently(rooms.iter().map(team)).await?;
        teams.retain(|team| team.members.iter().any(|member| member.player_id == player));
        Ok(teams)
    }

    async fn view(&self, actor: &Actor, id: &str, mut roster: Roster) -> Result<Team> {
        self.rosters.upgrade(id, &roster).await?;
        roster.forget_expired(self.core.now());
        let values = self.core.cells(&Topic::room(id), Scan::of_type(VALUE)).await?;
        let values = values.into_iter().filter(|cell| !cell.deleted);
        let members = roster.members.iter();
        let mut members =
            Vec::from_iter(members.map(|(id, member)| roster.shown_member(id, member)));
        members.sort_by_key(|member| member.joined_at);
        let mut team = Team {
            members,
            values: values.map(|cell| (cell.key, cell.value)).collect(),
            asking: roster.asking.keys().cloned().collect(),
            ..roster.info(id)
        };
        if actor.player().is_none() {
            team.external_id = roster.external_id;
            return Ok(team);
        }
        // These texts may have been given before the game's filter had one of their words.
        let policy = self.games.policy();
        for text in [&mut team.name, &mut team.tag, &mut team.description] {
            if !policy.shows(text, &team.game) {
                text.clear();
            }
        }
        Ok(team)
    }

    /// Says who is online and who was last seen when, as far as the caller's stream would show it.
    async fn add_presence(&self, actor: &Actor, team: &mut Team) -> Result<()> {
        let mut hidden = BTreeSet::new();
        if let Some(player) = actor.player() {
            let links =
                self.core.cells(&Topic::home(player), Scan::under(LINK, "player", b'/')).await?;
            let replaces = |link: &Cell| Scope::of(link).is_some_and(|scope| scope.replaces);
            hidden.extend(links.into_iter().filter(replaces).map(|link| link.key));
        }
        let add = async |member: &mut Member| {
            let topic = Topic::player(&member.player_id);
            if !hidden.contains(&format!("{topic}#{}", team.id)) {
                member.add_presence(self.core.node.snapshot(&topic).await?.iter(), &team.game);
            }
            Ok(())
        };
        concurrently(team.members.iter_mut().map(add)).await.map(drop)
    }

    pub(super) async fn list_applications(
        &self,
        actor: Actor,
        ListApplicationsRequest { team_id }: ListApplicationsRequest,
    ) -> Result<ListApplicationsResponse> {
        let mut applications = match actor.player() {
            Some(player) if team_id.is_empty() => {
                self.core.values::<Application>(&Topic::home(player), APPLICATION).await?
            }
            _ => self.applications_to(&actor, &team_id).await?,
        };
        applications.retain(|application| application.game == actor.game());
        applications.sort_by_key(|application| application.changed_at);
        Ok(ListApplicationsResponse { applications })
    }

    async fn applications_to(&self, actor: &Actor, id: &str) -> Result<Vec<Application>> {
        let mut team = self.rosters.get(id, &Involved::caller(actor)).await?;
        team.check_may(actor, RoomKind::Team, Permission::Admit)?;
        team.forget_expired(self.core.now());
        let shown = async |(applicant, at): (&String, &Timestamp)| {
            let applied = team.applications.get(applicant).cloned().unwrap_or_default();
            let mut shown = team.shown_application(id, applicant, &applied);
            shown.changed_at = *at;
            let Some(reader) = actor.player() else { return Ok(Some(shown)) };
            let account = self.accounts.recent(reader).await?;
            if self.accounts.chats_only_with_friends(&account)
                || account.controls().is_chat_off
                || !self.games.policy().shows(&shown.text, &team.game)
            {
                shown.text.clear();
            }
            Ok((!self.friends.either_blocks(reader, applicant).await?).then_some(shown))
        };
        Ok(concurrently(team.asking.iter().map(shown)).await?.into_iter().flatten().collect())
    }
}
