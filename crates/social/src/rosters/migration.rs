//! The will that release 0.1.0 stored for a roster.

use guildhall_core::{CellAddress, Repair, prelude::*};

use super::{Rosters, entity::WipeTeam};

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
    pub(super) async fn run_old_will(&self, will: OldWill, now: Timestamp) -> Result<()> {
        let OldWill { id, focus, removed } = will;
        let roster = self.entities.fence(&id).await?;
        let holds =
            focus.iter().filter_map(|player| roster.team_seat(&self.core, &id, player)).collect();
        self.entities
            .repair(vec![Repair { id: id.clone(), focus, removed, holds, ..Repair::default() }])
            .await?;
        if roster.is_team() && !roster.exists() {
            self.wipe_team(WipeTeam(id), now).await?;
        }
        Ok(())
    }
}
