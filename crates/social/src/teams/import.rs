//! Importing a game's guilds with their members.

use guildhall_core::prelude::*;
use guildhall_identity::{
    accounts::Imported,
    imports::{Import, Row},
};

use super::{Teams, running::MEMBERS_AT_ONCE};
use crate::{
    rosters::{Involved, Level, Roster, banned_from_team, full},
    visibility::with_game_code,
};

const DEFAULT_CAPACITY: usize = 50;

/// A row whose player is to be put in the team.
struct Newcomer {
    /// The row's place among the team's members.
    index: usize,
    /// It is `None` for a player whom a dry run would have created.
    player: Option<String>,
    level: Level,
}

/// What one team's rows have come to so far.
struct TeamImport {
    id: String,
    /// This is the team as it is stored, or as it will be created.
    team: Roster,
    rows: Vec<Row>,
    newcomers: Vec<Newcomer>,
}

impl TeamImport {
    /// Returns who is to lead a new team. If the leader has deleted their account, that is the first
    /// member of the highest rank.
    fn founder(&self) -> Option<&Newcomer> {
        let highest = self.newcomers.iter().rev().max_by_key(|newcomer| newcomer.level);
        highest.filter(|_| !self.team.exists())
    }
}

/// Turns an error that a row itself has caused into its outcome. Any other fails the call.
fn rejection(error: Error) -> Result<Row> {
    use ErrorCode::*;
    match error.code {
        InvalidArgument | AlreadyExists | ResourceExhausted | FailedPrecondition
        | PermissionDenied => Ok(Row::Rejected(error)),
        _ => Err(error),
    }
}

/// An account keeps this once an import has put it in a team. So a later import never brings back a
/// player who has left.
fn mark(team: &Roster) -> String {
    format!("{} team {}", team.game, team.team_kind())
}

impl Teams {
    pub(super) async fn import_teams(
        &self,
        admin: Admin,
        ImportTeamsRequest { game, teams, dry_run }: ImportTeamsRequest,
    ) -> Result<ImportResponse> {
        let import = Import { game, dry_run, protects: false, field: "members" };
        import.check(&self.games, teams.iter().map(|team| team.members.len()).sum()).await?;
        if teams.iter().any(|team| team.members.is_empty()) {
            bail!(invalid_argument, "each of teams must have members");
        }
        let plan = async |team| Ok(Box::pin(self.plan_import(&import, team)).await);
        let mut plans = concurrently(teams.iter().map(plan)).await?;
        // This goes in order, so that of two teams with one name the first gets it.
        let mut unique_keys = BTreeSet::new();
        for plan in &mut plans {
            let Some(work) = plan.as_ref().ok().filter(|work| work.founder().is_some()) else {
                continue;
            };
            match self.rosters.check_unique(&work.team, &unique_keys).await {
                Ok(keys) => unique_keys.extend(keys),
                Err(error) => *plan = Err(error),
            }
        }
        let carry_out = async |(plan, team): (Result<TeamImport>, &ExternalTeam)| {
            let rows = match plan {
                Ok(work) if !dry_run => Box::pin(self.import_team(work)).await,
                plan => plan.map(|work| work.rows),
            };
            rows.or_else(|error| team.members.iter().map(|_| rejection(error.clone())).collect())
        };
        let rows = concurrently(plans.into_iter().zip(&teams).map(carry_out)).await?;
        import.finish(&self.audit, &admin, rows.into_iter().flatten().collect()).await
    }

    /// Decides what becomes of each of a team's rows.
    async fn plan_import(&self, import: &Import, external: &ExternalTeam) -> Result<TeamImport> {
        let mut work = self.look_up_team(import, external).await?;
        if work.team.is_disbanded || !work.team.exists() && work.team.capacity == 0 {
            return Ok(work);
        }
        let is_new = !work.team.exists();
        let mut levels =
            external.members.iter().map(|member| work.team.ranks.parse(&member.rank).ok());
        let leader_level = Some(work.team.ranks.leader());
        let leader = levels.position(|level| level == leader_level);
        if is_new && (leader.is_none() || levels.any(|level| level == leader_level)) {
            let rank = work.team.ranks.name(work.team.ranks.leader());
            bail!(invalid_argument, "the team must have exactly one member with the rank {rank:?}");
        }

        self.sort_rows(import, external, &mut work).await?;
        if is_new && let Some(Row::Rejected(error)) = leader.map(|index| &work.rows[index]) {
            let cause = error.message.as_deref().unwrap_or_default();
            bail!(invalid_argument, "the row of the team's leader is rejected: {cause}");
        }
        Ok(work)
    }

    async fn import_team(&self, mut work: TeamImport) -> Result<Vec<Row>> {
        self.found_imported(&work).await?;
        for batch in work.newcomers.chunks(MEMBERS_AT_ONCE) {
            // If one of them is refused, so is the batch. They are then added one by one.
            let Err(error) = self.add_imported(&work.id, batch).await else { continue };
            rejection(error)?;
            for one in batch.chunks(1) {
                if let Err(error) = self.add_imported(&work.id, one).await {
                    work.rows[one[0].index] = rejection(error)?;
                }
            }
        }
        Ok(work.rows)
    }

    /// A team that was imported and has ended since comes back without a capacity.
    async fn look_up_team(&self, import: &Import, external: &ExternalTeam) -> Result<TeamImport> {
        let game = &import.game;
        check_name("the team's id", &external.external_id)?;
        let mut request = (*external.team).clone();
        request.kind = self.kind_or_first_lasting(game, &request.kind).await?;
        if request.capacity == 0 {
            request.capacity = external.members.len().max(DEFAULT_CAPACITY) as u32;
        }
        let hash =
            self.core.secret.derive(&["imported team", game, &request.kind, &external.external_id]);
        let id = with_game_code(&hash, game);
        let mut team = self.rosters.get(&id, &Involved::everyone()).await?;
        if !team.is_team() {
            let numbers = external.numbers.clone().into_iter().collect();
            team = self.imported_team(game, &request, numbers).await?;
            team.external_id.clone_from(&external.external_id);
        }
        if team.is_party() {
            bail!(invalid_argument, "only teams of a lasting kind can be imported");
        }
        let rows = external.members.iter().map(|_| Row::Unchanged).collect();
        Ok(TeamImport { id, team, rows, newcomers: Vec::new() })
    }

    /// Creates the players who are missing, and decides which rows have someone to add.
    async fn sort_rows(
        &self,
        import: &Import,
        external: &ExternalTeam,
        work: &mut TeamImport,
    ) -> Result<()> {
        let check = async |(index, member): (usize, &ExternalMember)| {
            Ok(self.newcomer(import, &work.team, index, member).await)
        };
        let mut checked = concurrently(external.members.iter().enumerate().map(check)).await?;
        // The leader must get a seat, even in a team that has too few.
        let leader = work.team.ranks.leader();
        let mut order = Vec::from_iter(0..checked.len());
        order.sort_by_key(|index| !matches!(&checked[*index], Ok(Some(it)) if it.level == leader));
        let mut seen = BTreeSet::new();
        for index in order {
            let is_full = work.team.seats_taken() + work.newcomers.len() >= work.team.capacity;
            work.rows[index] = match std::mem::replace(&mut checked[index], Ok(None)) {
                Err(error) => rejection(error)?,
                Ok(None) => Row::Unchanged,
                Ok(Some(_)) if !seen.insert(&external.members[index].external_id) => Row::Unchanged,
                Ok(Some(_)) if is_full => Row::Rejected(full(work.team.capacity)),
                Ok(Some(newcomer)) => {
                    work.newcomers.push(newcomer);
                    Row::Imported
                }
            };
        }
        Ok(())
    }

    async fn newcomer(
        &self,
        import: &Import,
        team: &Roster,
        index: usize,
        member: &ExternalMember,
    ) -> Result<Option<Newcomer>> {
        let level = team.ranks.parse(&member.rank)?;
        let player = match self.accounts.import_id(import, &member.external_id).await? {
            Imported::Gone => return Ok(None),
            Imported::Newcomer => return Ok(Some(Newcomer { index, player: None, level })),
            Imported::Player(player) => player,
        };
        if self.accounts.current(&player).await?.imported.contains(&mark(team)) {
            return Ok(None);
        }
        if team.members.contains_key(&player) {
            // An earlier import may have been cut off before it had marked the account.
            if !import.dry_run {
                self.accounts.note_imported(&player, &mark(team)).await?;
            }
            return Ok(None);
        }
        if team.banned.contains_key(&player) {
            return Err(banned_from_team());
        }
        if self.rosters.current_team(&player, team).await?.is_some() {
            return Err(team.in_team_already());
        }
        Ok(Some(Newcomer { index, player: Some(player), level }))
    }

    async fn found_imported(&self, work: &TeamImport) -> Result<()> {
        let Some(leader) = work.founder().and_then(|newcomer| newcomer.player.as_ref()) else {
            return Ok(());
        };
        let found = |team: &mut Roster, now| {
            team.found(&work.team, leader, now);
            Ok(())
        };
        self.rosters.change(&work.id, &Involved::player(leader), found).await.map(drop)
    }

    async fn add_imported(&self, id: &str, newcomers: &[Newcomer]) -> Result<()> {
        let players = newcomers.iter().filter_map(|it| Some((it.player.as_ref()?, it.level)));
        let players = Vec::from_iter(players);
        let involved = players.iter().fold(Involved::nobody(), |all, (player, _)| all.and(player));
        let add = |team: &mut Roster, now: Timestamp| {
            // Times just before the change keep the members in the order of their rows.
            let times = now - players.len() as Timestamp..;
            let mut rows = players.iter().zip(times);
            rows.try_for_each(|((player, level), time)| team.join_at_rank(player, *level, time))
        };
        let mark = mark(&self.rosters.change(id, &involved, add).await?);
        let marks = players.iter().map(|(player, _)| self.accounts.note_imported(player, &mark));
        concurrently(marks).await.map(drop)
    }
}
