//! Teams are rosters with a capacity, ready marks and shared keys.

mod joining;
mod signing;

use guildhall_core::prelude::*;
use guildhall_identity::{accounts::Accounts, games::Games, tokens::TokenIssuer};

use crate::{
    friends::Friends,
    presence::keys,
    rosters::{Kind, Role, RoomKind, Roster, Rosters},
    visibility::with_game_code,
};

/// Each member follows every other.
const MEMBERS_MAX: usize = 100;

pub struct Teams {
    core: Arc<Core>,
    accounts: Arc<Accounts>,
    games: Arc<Games>,
    tokens: Arc<TokenIssuer>,
    friends: Arc<Friends>,
    rosters: Arc<Rosters>,
}

impl Teams {
    pub fn install(app: &mut App) {
        app.add(Self {
            core: app.core(),
            accounts: app.feature(),
            games: app.feature(),
            tokens: app.feature(),
            friends: app.feature(),
            rosters: app.feature(),
        })
        .call(TEAM_SERVICE_CREATE_SPEC, Self::create)
        .call(TEAM_SERVICE_JOIN_SPEC, Self::join)
        .call(TEAM_SERVICE_ASK_TO_JOIN_SPEC, Self::ask_to_join)
        .call(TEAM_SERVICE_LEAVE_SPEC, Self::leave)
        .call(TEAM_SERVICE_GET_SPEC, Self::get)
        .call(TEAM_SERVICE_LIST_SPEC, Self::list)
        .call(GAME_SERVICE_LIST_TEAMS_SPEC, Self::list_for_game)
        .call(TEAM_SERVICE_INVITE_SPEC, Self::invite)
        .call(TEAM_SERVICE_CREATE_CODE_SPEC, Self::create_code)
        .call(TEAM_SERVICE_ADMIT_SPEC, Self::admit)
        .call(TEAM_SERVICE_KICK_SPEC, Self::kick)
        .call(TEAM_SERVICE_SET_ROLE_SPEC, Self::set_role)
        .call(TEAM_SERVICE_UPDATE_SPEC, Self::update)
        .call(TEAM_SERVICE_SET_READY_SPEC, Self::set_ready)
        .call(TEAM_SERVICE_SET_VALUES_SPEC, Self::set_values)
        .call(TEAM_SERVICE_SIGN_ROSTER_SPEC, Self::sign_roster);
    }

    async fn create(&self, player: Player, request: CreateTeamRequest) -> Result<TeamResponse> {
        let CreateTeamRequest { capacity, open, open_to_friends, kind, name, client_id } = request;
        let team = Roster {
            kind: self.kind_named(&player.game, &kind).await?,
            game: player.game.clone(),
            capacity: checked_capacity(capacity, 1)?,
            open,
            open_to_friends,
            ..Roster::default()
        };
        let team_id =
            self.core.retry_key(&format!("team/{}/{}", player.game, player.id), &client_id)?;
        let team_id = with_game_code(&team_id, &player.game);
        self.rosters.create(&player, &team_id, &name, team).await?;
        Ok(TeamResponse { team_id })
    }

    /// Returns one of a game's kinds of team. An empty name means a party.
    async fn kind_named(&self, game: &str, name: &str) -> Result<Kind> {
        let name = if name.is_empty() { "party" } else { name };
        let kinds = &self.games.rules(game).await?.settings.team_kinds;
        let Some(kind) = kinds.iter().find(|kind| kind.name == name) else {
            let names = Vec::from_iter(kinds.iter().map(|kind| kind.name.as_str())).join(", ");
            bail!(invalid_argument, "kind must be one of this game's: {names}");
        };
        Ok(Kind::Team { name: name.into(), lasting: kind.lasting })
    }

    async fn get(&self, actor: Actor, request: TeamRequest) -> Result<Team> {
        let roster = self.rosters.get(&request.team_id).await?;
        roster.role_of(&actor, RoomKind::Team)?;
        let team = self.view(&request.team_id, roster).await?;
        Ok(if actor.player().is_some() { self.filter_name(team) } else { team })
    }

    async fn list(&self, player: Player, _: ListTeamsRequest) -> Result<ListTeamsResponse> {
        let teams = self.teams_of(&player.id, &player.game).await?;
        Ok(ListTeamsResponse { teams: teams.into_iter().map(|it| self.filter_name(it)).collect() })
    }

    async fn list_for_game(
        &self,
        GameServer { game, .. }: GameServer,
        request: ListPlayersTeamsRequest,
    ) -> Result<ListPlayersTeamsResponse> {
        let player = self.accounts.id_in_game(&request.player_id, &game).await?;
        Ok(ListPlayersTeamsResponse { teams: self.teams_of(&player, &game).await? })
    }

    async fn teams_of(&self, player: &str, game: &str) -> Result<Vec<Team>> {
        let mut rooms = self.core.values::<Room>(&Topic::home(player), ROOM).await?;
        rooms.retain(|room| RoomKind::of(room) == RoomKind::Team && room.game == game);
        let team = async |room: &Room| self.view(&room.id, self.rosters.get(&room.id).await?).await;
        let mut teams = concurrently(rooms.iter().map(team)).await?;
        teams.retain(|team| team.members.iter().any(|member| member.player_id == player));
        Ok(teams)
    }

    /// Empties a name that was given before the game's filter had one of its words.
    fn filter_name(&self, mut team: Team) -> Team {
        if !self.games.policy().shows(&team.name, &team.game) {
            team.name.clear();
        }
        team
    }

    async fn view(&self, id: &str, mut roster: Roster) -> Result<Team> {
        roster.forget_expired(self.core.now());
        let values = self.core.cells(&Topic::room(id), Scan::of_type(VALUE)).await?;
        let values = values
            .into_iter()
            .filter(|cell| !cell.deleted)
            .map(|cell| (cell.key, cell.value))
            .collect();
        let mut members =
            Vec::from_iter(roster.members.iter().map(|(player, member)| member.shown(player)));
        members.sort_by_key(|member| member.joined_at);
        Ok(Team {
            members,
            values,
            asking: roster.asking.keys().cloned().collect(),
            ..roster.info(id)
        })
    }

    async fn update(&self, actor: Actor, request: UpdateTeamRequest) -> Result<TeamResponse> {
        let UpdateTeamRequest { team_id, name, capacity, open, open_to_friends } = request;
        let check_role =
            |team: &Roster| team.role_of(&actor, RoomKind::Team)?.check_at_least(Role::Leader);
        let name = match &name {
            Some(typed) => {
                Some(self.rosters.check_new_name(&actor, &team_id, typed, check_role).await?)
            }
            None => None,
        };
        let rules = self.games.rules(actor.game()).await?;
        let reserved =
            if actor.player().is_some() { &rules.settings.reserved_team_fields[..] } else { &[] };
        let update = |team: &mut Roster, _| {
            check_role(team)?;
            let before = team.info(&team_id);
            if let Some(capacity) = capacity {
                team.capacity = checked_capacity(capacity, team.members.len().max(1))?;
            }
            name.iter().for_each(|name| team.set_name(name));
            team.open = open.unwrap_or(team.open);
            team.open_to_friends = open_to_friends.unwrap_or(team.open_to_friends);
            check_unchanged(reserved, &before, &team.info(&team_id))
        };
        self.rosters.change(&team_id, update).await?;
        Ok(TeamResponse { team_id })
    }

    async fn set_role(&self, actor: Actor, request: TeamRoleRequest) -> Result<TeamResponse> {
        let TeamRoleRequest { team_id, player_id, role } = request;
        self.rosters.set_role(&actor, &team_id, &player_id, &role, RoomKind::Team).await?;
        Ok(TeamResponse { team_id })
    }

    async fn set_ready(&self, player: Player, request: SetReadyRequest) -> Result<TeamResponse> {
        let SetReadyRequest { team_id, ready, timestamp } = request;
        Cell::check_timestamp(timestamp, self.core.now())?;
        let set = |team: &mut Roster, _| {
            team.role_of(&Actor::from(&player), RoomKind::Team)?;
            if let Some(member) = team.members.get_mut(&player.id)
                && (timestamp == 0 || timestamp > member.ready_stamp)
            {
                member.ready = ready;
                member.ready_stamp = timestamp.max(member.ready_stamp);
            }
            Ok(())
        };
        self.rosters.change(&team_id, set).await?;
        Ok(TeamResponse { team_id })
    }

    async fn set_values(
        &self,
        actor: Actor,
        request: SetTeamValuesRequest,
    ) -> Result<TeamResponse> {
        let SetTeamValuesRequest { team_id, values, remove, timestamp } = request;
        let changes = keys::changes(VALUE, values, &remove, timestamp, self.core.now())?;
        if let Actor::Player(player) = &actor {
            let rules = self.games.rules(&player.game).await?;
            keys::check_not_reserved(&changes, &rules.settings.reserved_team_keys)?;
            self.accounts
                .recent(&player.id)
                .await?
                .check_not_muted(&player.game, self.core.now())?;
        }
        // The lock keeps the limits, and keeps a value from being written after the team's end.
        let _lock = self.rosters.entities.lock(&team_id).await;
        self.rosters.get(&team_id).await?.role_of(&actor, RoomKind::Team)?;
        let topic = Topic::room(&team_id);
        let known = self.core.cells(&topic, Scan::of_type(VALUE)).await?;
        let changes =
            keys::stamp_within_limits("a team's set of values", known, changes, self.core.now())?;
        self.core.post(topic, changes).await?;
        Ok(TeamResponse { team_id })
    }
}

/// Refuses a player's change to a field that is reserved for the game's server.
fn check_unchanged(reserved: &[String], before: &Team, after: &Team) -> Result<()> {
    let [before, after] = [before, after].map(|team| json!(team));
    if let Some(field) = reserved.iter().find(|field| before[field] != after[field]) {
        bail!(
            permission_denied,
            Reserved { name: field },
            "only the game's server may change {field}"
        );
    }
    Ok(())
}

fn checked_capacity(capacity: u32, members: usize) -> Result<usize> {
    if (members..=MEMBERS_MAX).contains(&(capacity as usize)) {
        return Ok(capacity as usize);
    }
    bail!(
        invalid_argument,
        OutOfRange { field: "capacity", min: members, max: MEMBERS_MAX },
        "capacity must be from {members} to {MEMBERS_MAX}"
    )
}
