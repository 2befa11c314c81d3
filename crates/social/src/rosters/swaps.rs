//! Swapping one team for another of the same kind.
//!
//! The new team first keeps a seat for the player, or refuses. That change decides the swap, and has a
//! task that finishes it even after a crash: the player leaves the old team, and then takes the seat.
//! So a player is never in two teams, and leaves only when their next seat is certain.

use guildhall_core::prelude::*;

use super::{Involved, Rosters, admission::Welcome, record::Roster};

#[derive(Serialize, Deserialize)]
pub struct FinishSwap {
    team: String,
    player: String,
}

impl TaskKind for FinishSwap {
    const KIND: &'static str = "finish_swap";
}

pub fn task(team: &str, player: &str) -> Task {
    Task::now(&FinishSwap { team: team.into(), player: player.into() })
}

impl Rosters {
    /// Returns the id of a player's team of the same game and kind as `like`, and when they joined it.
    pub async fn current_team(
        &self,
        player: &str,
        like: &Roster,
    ) -> Result<Option<(String, Timestamp)>> {
        let Some(seat) = like.team_seat(&self.core, "", player) else { return Ok(None) };
        let owner = self.entities.owner_with_parts(&seat.key, &seat.parts).await?;
        Ok(owner.and_then(|(id, team)| Some((id, team.members.get(player)?.joined_at))))
    }

    /// Moves a player from their current team to the team `id`, which was last `seen` like this. `welcome`
    /// says whether that takes them without an invitation, or refuses them.
    pub async fn swap(
        &self,
        (id, seen): (&str, &Roster),
        (old_team, joined_at): (String, Timestamp),
        involved: &Involved,
        player: &str,
        welcome: impl Fn(&Roster) -> Result<Welcome> + Send + Sync,
    ) -> Result<()> {
        let reserve = |team: &mut Roster, now| {
            team.reserve_seat(player, welcome(team)?, (&old_team, joined_at), now)
        };
        self.change(id, involved, reserve).await?;
        // The task has run by now, unless this is a retry and the first try's node has died.
        self.finish_swap(FinishSwap { team: id.into(), player: player.into() }, 0).await?;

        match self.current_team(player, seen).await? {
            Some((team, _)) if team == old_team => Err(refusal!(
                failed_precondition,
                InTeam { kind: seen.team_kind() },
                "the player stays in their team, since the one whom they went to join has come to it"
            )),
            Some((team, _)) if team != id => Err(seen.in_team_already()),
            // Without any team, the player has been kicked from the new one, or that was disbanded.
            _ => Ok(()),
        }
    }

    pub(super) async fn finish_swap(&self, task: FinishSwap, _: Timestamp) -> Result<()> {
        let FinishSwap { team, player } = &task;
        let Some(arrival) = self.get(team, &Involved::nobody()).await?.arriving.remove(player)
        else {
            return Ok(());
        };
        let involved = Involved::player(player);
        let mut in_old_team = involved.clone();
        in_old_team.players.extend(arrival.sole_member.clone());
        let old_team = self
            .edit(&arrival.old_team, &in_old_team, |old| old.leave_for(player, &arrival))
            .await?;

        let finish = async |step: fn(&mut Roster, &str)| {
            let if_still_kept = |team: &mut Roster| {
                if team.arriving.get(player) == Some(&arrival) {
                    step(team, player);
                }
            };
            self.edit(team, &involved, if_still_kept).await.map(drop)
        };
        if !old_team.members.contains_key(player) {
            match finish(Roster::arrive).await {
                // Another call of the player's has put them in a third team.
                Err(error) if Reason::of(&error) == Some(Reason::InTeam) => {}
                outcome => return outcome,
            }
        }
        finish(Roster::cancel_arrival).await
    }
}
