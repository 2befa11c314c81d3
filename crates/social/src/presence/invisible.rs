//! Invisible mode. What would change a player's topic waits in their home topic instead, so others
//! are sent nothing at all.

use guildhall_core::prelude::*;
use guildhall_model::views;

use super::Presence;

impl Presence {
    /// Writes to a player's topic, now or when the player turns visible.
    pub async fn show(&self, player: &str, cells: Vec<Cell>) -> Result<()> {
        if !cells.is_empty() && self.accounts.recent(player).await?.settings.is_invisible() {
            return Box::pin(self.hold_back(player, cells)).await;
        }
        self.core.post(Topic::player(player), cells).await
    }

    async fn hold_back(&self, player: &str, cells: Vec<Cell>) -> Result<()> {
        let addresses = Vec::from_iter(cells.iter().map(Cell::address));
        let shown = self.core.store.get(&Topic::player(player), &addresses).await?;
        let hide = |(cell, shown): (&Cell, Option<Cell>)| {
            let hidden = views::hide(cell);
            // The deletion of something that nobody has seen need not wait.
            if cell.deleted && shown.is_none_or(|shown| shown.deleted) {
                return marker_for(&hidden);
            }
            hidden
        };
        self.core.post(Topic::home(player), cells.iter().zip(shown).map(hide).collect()).await?;
        // The player may have turned visible a moment ago, and all that waited been shown by now.
        if !self.accounts.current(player).await?.settings.is_invisible() {
            self.core.post(Topic::player(player), cells).await?;
            self.reveal(player).await?;
        }
        Ok(())
    }

    /// Returns the changes to one game's keys that are waiting.
    pub async fn hidden(&self, player: &str, game: &str) -> Result<Vec<Cell>> {
        let scan = Scan::of_type(&format!("{HIDDEN_PREFIX}{}", presence_type(game)));
        Ok(self
            .core
            .cells(&Topic::home(player), scan)
            .await?
            .iter()
            .filter_map(views::unhide)
            .collect())
    }

    /// Shows all that is waiting.
    pub(super) async fn reveal(&self, player: &str) -> Result<()> {
        // A semicolon is the character after the prefix's colon.
        let until = Some((HIDDEN_PREFIX.replace(':', ";"), String::new()));
        let all_hidden = Scan { until, ..Scan::of_type(HIDDEN_PREFIX) };
        let mut waiting = self.core.cells(&Topic::home(player), all_hidden).await?;
        waiting.retain(|cell| !cell.deleted);
        self.core
            .post(Topic::player(player), waiting.iter().filter_map(views::unhide).collect())
            .await?;
        self.core.post(Topic::home(player), waiting.iter().map(marker_for).collect()).await
    }
}
