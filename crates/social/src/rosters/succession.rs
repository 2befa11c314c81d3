//! The lead of a team passes on from a leader who has been away for as long as the game allows.
//!
//! A task looks at the leader, and then waits until their time would be up. If nobody can take over,
//! it looks again after the same time.

use guildhall_core::prelude::*;
use guildhall_identity::games::Games;

use super::{Involved, Rosters, record::Roster};

/// A node has a team's leader looked at for a member's disconnection at most this often.
const CHECK_INTERVAL: Duration = Duration::from_hours(1);

#[derive(Serialize, Deserialize)]
pub struct CheckLeader(String);

impl TaskKind for CheckLeader {
    const KIND: &'static str = "check_leader";
    const RETRY: Retry = Retry::ForEver;
}

/// Returns how long a team's leader may be away, if the game has set a limit.
async fn away_max(games: &Games, team: &Roster) -> Result<Option<Timestamp>> {
    if !team.is_team() {
        return Ok(None);
    }
    let rules = games.rules(&team.game).await?;
    let seconds = rules.for_teams(team.team_kind()).map_or(0, |rules| rules.leader_away_seconds);
    Ok((seconds > 0).then(|| i64::from(seconds) * 1_000_000))
}

/// Returns the task for a team that has a new leader.
pub async fn first_check(games: &Games, id: &str, team: &Roster) -> Result<Option<Task>> {
    let away_max = away_max(games, team).await?;
    Ok(away_max.map(|away_max| Task::at(team.led_since + away_max, &CheckLeader(id.into()))))
}

impl Rosters {
    /// Has a leader looked at soon. This covers the teams that are older than the game's limit.
    pub(super) async fn member_disconnected(&self, id: &str, game: &str) -> Result<()> {
        let rules = self.games.rules(game).await?;
        let limits = rules.settings.team_rules.iter().map(|rules| rules.leader_away_seconds);
        let Some(seconds) = limits.filter(|seconds| *seconds > 0).min() else { return Ok(()) };
        let interval = CHECK_INTERVAL.min(Duration::from_secs(seconds.into()));
        let check = self.check_leader(CheckLeader(id.into()), self.core.now());
        self.checked_leaders.get(id, interval, Box::pin(check)).await.map(drop)
    }

    /// Returns when a player was last in a game. A game that opens no streams still refreshes tokens.
    async fn last_active(&self, player: &str, game: &str, now: Timestamp) -> Result<Timestamp> {
        if self.presence.connected_games(player).await?.iter().any(|connected| connected == game) {
            return Ok(now);
        }
        let signed_in = self.accounts.current(player).await?.last_used_at(game).unwrap_or(0);
        Ok(signed_in.max(self.presence.last_seen(player, game).await?).min(now))
    }

    pub(super) async fn check_leader(&self, task: CheckLeader, now: Timestamp) -> Result<()> {
        let id = &task.0;
        let seen = self.get(id, &Involved::nobody()).await?;
        let Some((leader, away_max)) = seen.leader().zip(away_max(&self.games, &seen).await?)
        else {
            return Ok(());
        };
        let due = self.last_active(leader, &seen.game, now).await?.max(seen.led_since) + away_max;
        if now < due {
            // Tasks for the same time are one task, so rounding keeps them from piling up.
            let step = away_max.min(micros(days(1))) / 8;
            return self.core.schedule(&Task::at((due / step + 1) * step, &task)).await;
        }

        let team = self.get(id, &Involved::everyone()).await?;
        for successor in team.line_of_succession().into_iter().filter(|player| *player != leader) {
            let Some(member) = team.members.get(successor).filter(|it| !it.is_banned) else {
                break;
            };
            let active_at = self.last_active(successor, &team.game, now).await?;
            if active_at.max(member.joined_at) + away_max <= now {
                continue;
            }
            let pass_lead = |team: &mut Roster| {
                if team.led_since == seen.led_since && team.members.contains_key(successor) {
                    team.give_rank(successor, team.ranks.leader(), team.ranks.below_leader());
                }
            };
            return self.edit(id, &Involved::everyone(), pass_lead).await.map(drop);
        }
        // Counting from the start of the lead gives every such task the same time.
        let periods = (now - seen.led_since) / away_max + 1;
        self.core.schedule(&Task::at(seen.led_since + periods * away_max, &task)).await
    }
}
