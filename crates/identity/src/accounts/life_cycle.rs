//! How other features take part in an account's export, merge, closing, restoring, ban and erasure.

use guildhall_core::{hidden_in, prelude::*};
use guildhall_model::link;

use super::{
    Accounts,
    calls::deletion::{Erase, ListDeletion},
    rules::Account,
};
use crate::audit;

/// A call that began before an account changed may go on writing, but not for this long. So each
/// step below is taken a second time after it.
pub const SECOND_PASS_AFTER: Duration = Duration::from_secs(120);

/// A feature that stores anything about players implements the steps that it needs.
///
/// Each step is taken at least once, also after a crash, so repeating it must do no harm. Features
/// take their turns in the order in which they were installed.
#[async_trait]
#[allow(unused_variables, reason = "the names say what an implementation is given")]
pub trait PlayerData: Send + Sync {
    /// Returns the name under which [`Self::export`] is listed, if the feature has one.
    fn export_section(&self) -> Option<&'static str> {
        None
    }

    /// Returns one page of what the feature holds about a player.
    async fn export(&self, player: &str, page_token: &str) -> Result<Page<Value>> {
        Ok(Page::default())
    }

    /// Whether data stays under a player's former id after a merge, and is exported from there.
    fn keeps_former_ids(&self) -> bool {
        false
    }

    /// Describes what the feature holds about a player and does not export.
    fn left_out_of_export(&self) -> Option<&'static str> {
        None
    }

    /// Refuses a merge whose result would be over a limit.
    async fn check_merge(&self, from: &str, into: &str) -> Result<()> {
        Ok(())
    }

    /// Whether a merge copies this cell of a player's home topic or index, before the other steps.
    fn follows_merge(&self, cell: &Cell) -> bool {
        false
    }

    /// Lets what stays under a former id point to the current one. It is called before any feature's
    /// [`Self::merge`], for the merged account and for each that was merged into it earlier.
    async fn point_to_current_id(&self, former: &str, current: &str) -> Result<()> {
        Ok(())
    }

    async fn merge(&self, from: &str, into: &str) -> Result<()> {
        Ok(())
    }

    /// The account has been deleted. Support can still restore it.
    async fn close(&self, player: &str) -> Result<()> {
        Ok(())
    }

    /// The account is open, and may have been closed before.
    async fn restore(&self, player: &str) -> Result<()> {
        Ok(())
    }

    /// A ban without an end may have been imposed or lifted.
    async fn ban(&self, player: &str, account: &Account) -> Result<()> {
        Ok(())
    }

    /// The player is no longer invisible.
    async fn turn_visible(&self, player: &str) -> Result<()> {
        Ok(())
    }

    /// Deletes all that is held under one id. The id's home topic, player topic and index are
    /// emptied afterwards.
    async fn erase(&self, player: &str) -> Result<()> {
        Ok(())
    }
}

/// The task that tells the features whether an account is closed or banned.
#[derive(Serialize, Deserialize)]
pub struct StateChanged(String);

impl TaskKind for StateChanged {
    const KIND: &'static str = "account_state";
    const RETRY: Retry = Retry::ForEver;
}

#[derive(Serialize, Deserialize)]
pub struct TurnedVisible(pub String);

impl TaskKind for TurnedVisible {
    const KIND: &'static str = "turned_visible";
}

/// Returns the tasks for an account that has been closed or restored, or whose permanent bans
/// have changed.
pub fn tasks_for_state(player: &str, account: &Account, now: Timestamp) -> Vec<Task> {
    let changed = StateChanged(player.into());
    let mut tasks = vec![Task::now(&changed), Task::at(now + micros(SECOND_PASS_AFTER), &changed)];
    if let Some(erase_at) = account.erase_at() {
        tasks.push(Task::now(&ListDeletion { player: player.into(), time: now }));
        tasks.push(Task::at(erase_at, &Erase { player: player.into() }));
    }
    tasks
}

impl Accounts {
    /// It goes by the account as it is now, so the order in which such tasks run does not matter.
    pub(super) async fn tell_features_of_state(
        &self,
        StateChanged(player): StateChanged,
        _: Timestamp,
    ) -> Result<()> {
        self.tell_features(&player, &self.entities.get(&player).await?).await
    }

    async fn tell_features(&self, player: &str, account: &Account) -> Result<()> {
        for feature in self.player_data.all() {
            if account.is_open() {
                feature.restore(player).await?;
                feature.ban(player, account).await?;
            } else if account.exists() {
                feature.close(player).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn tell_features_of_visibility(
        &self,
        TurnedVisible(player): TurnedVisible,
        _: Timestamp,
    ) -> Result<()> {
        if !self.current(&player).await?.settings.is_invisible() {
            for feature in self.player_data.all() {
                feature.turn_visible(&player).await?;
            }
        }
        Ok(())
    }

    /// Moves what a merged account has outside its record to the account that took it in.
    pub(super) async fn move_player_data(&self, from: &str) -> Result<()> {
        let (into, account) = self.resolve(from).await?;
        if !account.exists() {
            return self.erase_player_data(from).await;
        }
        let features = self.player_data.all();
        for topic in [Topic::home, index::topic] {
            let mut cells = self.core.cells_missing_in(&topic(&into), &topic(from)).await?;
            cells.retain(|cell| features.iter().any(|feature| feature.follows_merge(cell)));
            self.core.post(topic(&into), cells).await?;
        }
        for former in account.ids_merged_with(from) {
            for feature in &features {
                feature.point_to_current_id(former, &into).await?;
            }
        }
        for feature in features {
            feature.merge(from, &into).await?;
        }
        if !account.is_open() || !account.permanent_bans().is_empty() {
            self.tell_features(&into, &account).await?;
        }
        self.wipe_topics(from).await
    }

    pub(super) async fn erase_player_data(&self, player: &str) -> Result<()> {
        for feature in self.player_data.all() {
            feature.erase(player).await?;
        }
        self.core.wipe(audit::topic(player)).await?;
        self.wipe_topics(player).await
    }

    async fn wipe_topics(&self, player: &str) -> Result<()> {
        for topic in [Topic::home, Topic::player, index::topic] {
            self.core.wipe(topic(player)).await?;
        }
        Ok(())
    }
}

/// Many features have cells in the home topic, so it is exported whole.
#[async_trait]
impl PlayerData for Accounts {
    fn export_section(&self) -> Option<&'static str> {
        Some("home")
    }

    async fn export(&self, player: &str, page_token: &str) -> Result<Page<Value>> {
        let page = self.core.page(&Topic::home(player), Scan::all(), page_token).await?;
        // Links to players say nothing more than the other cells do, but for who blocks the player.
        let is_link_to_player =
            |cell: &Cell| link::target(cell).is_some_and(|(topic, _)| topic.starts_with("player/"));
        // A team's cell may say in which games another player is muted.
        let is_hidden_team =
            |cell: &Cell| cell.r#type.strip_prefix(HIDDEN_PREFIX) == Some(OPEN_TEAM);
        let shown = |cell: Cell| if cell.r#type == INBOX { hidden_in::plain(&cell) } else { cell };
        let is_exported = |cell: &Cell| !is_link_to_player(cell) && !is_hidden_team(cell);
        Ok(page.filter_map(|cell| is_exported(&cell).then(|| json!(shown(cell)))))
    }
}
