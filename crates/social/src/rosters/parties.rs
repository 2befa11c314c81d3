//! A party is a team that frees the seat of a member who has gone offline. A channel can do so too.

use guildhall_core::prelude::*;

use super::{Involved, Rosters, projection::INDEXED, record::Roster};
use crate::presence::OfflineListener;

/// How long a party keeps the seat of a player who has not connected since joining.
const UNCONNECTED_GRACE: Duration = Duration::from_hours(1);

/// The task that takes a player out of a party, if they have been away for too long.
#[derive(Serialize, Deserialize)]
pub struct FreeSeat {
    team: String,
    player: String,
}

impl TaskKind for FreeSeat {
    const KIND: &'static str = "free_seat";
    const RETRY: Retry = Retry::ForEver;
}

/// Returns the task that frees a new member's seat if they never connect.
pub fn first_check(team: &str, player: &str, now: Timestamp) -> Task {
    let due = now + micros(UNCONNECTED_GRACE + Duration::from_secs(1));
    Task::at(due, &FreeSeat { team: team.into(), player: player.into() })
}

#[async_trait]
impl OfflineListener for Rosters {
    async fn disconnected(&self, player: &str, game: &str, at: Timestamp) -> Result<()> {
        let entries = self.core.cells(&index::topic(player), Scan::of_type(INDEXED)).await?;
        for entry in entries.into_iter().filter(|entry| !entry.deleted) {
            self.member_disconnected(&entry.key, game).await?;
            if entry.value == game {
                let task = FreeSeat { team: entry.key, player: player.into() };
                self.core.schedule(&Task::at(at + self.grace(game).await?, &task)).await?;
            }
        }
        Ok(())
    }
}

impl Rosters {
    async fn grace(&self, game: &str) -> Result<Timestamp> {
        Ok(i64::from(self.games.rules(game).await?.settings.party_grace_seconds) * 1_000_000)
    }

    pub(super) async fn free_seat(&self, task: FreeSeat, now: Timestamp) -> Result<()> {
        let involved = Involved::player(&task.player);
        let party = self.get(&task.team, &involved).await?;
        let Some(member) = party.members.get(&task.player) else { return Ok(()) };
        if self.presence.connected_games(&task.player).await?.contains(&party.game) {
            return Ok(());
        }
        let left_at = self.presence.last_seen(&task.player, &party.game).await?;
        let due = if left_at > member.joined_at {
            left_at + self.grace(&party.game).await?
        } else {
            member.joined_at + micros(UNCONNECTED_GRACE)
        };
        if now < due {
            return self.core.schedule(&Task::at(due, &task)).await;
        }
        let unless_joined_again = |party: &mut Roster, player: &str| {
            if party
                .members
                .get(player)
                .is_some_and(|present| present.joined_at <= member.joined_at)
            {
                party.remove(player);
            }
        };
        self.apply(&task.team, &involved, &task.player, unless_joined_again).await
    }
}
