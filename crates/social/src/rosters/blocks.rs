//! A block hides invitations and requests to join, and a teammate's presence.

use guildhall_core::{hidden_in, prelude::*};
use guildhall_model::link::{self, Scope};

use super::{Rosters, projection::INDEXED, rules::Roster};
use crate::friends::{BlockListener, Friends};

/// If a cell of a home topic shows something of another player, returns that player, and what takes
/// the cell's place while there is a block between the two.
fn if_blocked(cell: &Cell) -> Option<(String, Cell)> {
    if cell.r#type == INBOX {
        let notification: Notification =
            serde_json::from_str(hidden_in::split(&cell.value).1).ok()?;
        return Some((notification.player_id, marker_for(cell)));
    }
    let teammate = link::target(cell)?.0.strip_prefix("player/")?;
    let only_profile =
        Scope { types: Some(vec![PROFILE.into()]), ..serde_json::from_str(&cell.value).ok()? };
    Some((teammate.into(), Cell { value: to_json(&only_profile), ..cell.clone() }))
}

/// Replaces those cells for a player's home topic that a block hides.
pub async fn hide_blocked(friends: &Friends, player: &str, cells: &mut [Cell]) -> Result<()> {
    let hide = async |cell: &mut Cell| {
        if let Some((other, replacement)) = if_blocked(cell)
            && friends.either_blocks(player, &other).await?
        {
            *cell = replacement;
        }
        Ok(())
    };
    concurrently(cells.iter_mut().map(hide)).await.map(drop)
}

#[async_trait]
impl BlockListener for Rosters {
    /// Posts again the cells that show either of the two players to the other.
    async fn block_changed(&self, by: &str, other: &str) -> Result<()> {
        let homes = [(Topic::home(by), other), (Topic::home(other), by)];
        let entries = self.core.cells(&index::topic(by), Scan::of_type(INDEXED)).await?;
        for Cell { key: id, .. } in entries.iter().filter(|entry| !entry.deleted) {
            let between_the_two = |roster: &Roster| {
                let mut cells = roster.cells(id, &Focus::from([by.into()]));
                cells.0.retain(|(topic, ..), cell| {
                    homes.iter().any(|(home, shown)| {
                        home.as_str() == topic
                            && if_blocked(cell).is_some_and(|(player, _)| player == *shown)
                    })
                });
                cells
            };
            if !between_the_two(&self.get(id).await?).0.is_empty() {
                // The fence gives the cells a newer stamp.
                let roster = self.entities.fence(id).await?;
                self.entities.publish(between_the_two(&roster), roster.version).await?;
            }
        }
        Ok(())
    }
}
