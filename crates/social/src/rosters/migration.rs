//! What release 0.1.0 has left: its wills for rosters, and teams without shared links.

use guildhall_core::{CellAddress, Repair, prelude::*};

use super::{Involved, Roster, Rosters, archive::EVERYONE, entity::WipeTeam};

#[derive(Serialize, Deserialize)]
pub struct OldWill {
    id: String,
    focus: Focus,
    removed: Vec<CellAddress>,
}

impl TaskKind for OldWill {
    const KIND: &'static str = "roster";
}

impl Rosters {
    /// Gives a team its shared links, if it was `seen` without them. Any change does that.
    pub async fn upgrade(&self, id: &str, seen: &Roster) -> Result<()> {
        if seen.is_team() && seen.exists() && !seen.shares_links {
            self.edit(id, &Involved::nobody(), |_| {}).await?;
        }
        Ok(())
    }

    pub(super) async fn run_old_will(&self, will: OldWill, now: Timestamp) -> Result<()> {
        let OldWill { id, focus, removed } = will;
        let roster = self.entities.fence(&id).await?;
        self.upgrade(&id, &roster).await?;
        let holds =
            focus.iter().filter_map(|player| roster.team_seat(&self.core, &id, player)).collect();
        let focus = Focus::from([EVERYONE.into()]);
        self.entities
            .repair(vec![Repair { id: id.clone(), focus, removed, holds, ..Repair::default() }])
            .await?;
        if roster.is_team() && !roster.exists() {
            self.wipe_team(WipeTeam(id), now).await?;
        }
        Ok(())
    }
}
