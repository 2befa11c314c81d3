//! Reading a team's activity log, and a player's part in it. Each change to the roster writes its own entries.

use guildhall_core::prelude::*;
use guildhall_identity::accounts::PlayerData;

use super::Teams;
use crate::rosters::{ACTIVITY, Involved, RoomKind, Roster, archive_topic};

const PAGE_ENTRIES: usize = 50;

/// Returns the team and the entry that a cell in a player's index leads to.
fn target(indexed: &Cell) -> (&str, &str) {
    indexed.key.split_once(' ').unwrap_or_default()
}

impl Teams {
    pub(super) async fn list_activity(
        &self,
        actor: Actor,
        TeamPageRequest { team_id, page_token }: TeamPageRequest,
    ) -> Result<ListTeamActivityResponse> {
        let team = self.rosters.get(&team_id, &Involved::caller(&actor)).await?;
        team.level_of(&actor, RoomKind::Team)?;
        let newest = Scan::of_type(ACTIVITY).descending().limit(PAGE_ENTRIES);
        let page = self.core.page(&archive_topic(&team_id), newest, &page_token).await?;
        let Page { items: entries, next_page_token } =
            page.filter_map(|cell| cell.parse(self.core.now()));
        Ok(ListTeamActivityResponse { entries, next_page_token })
    }
}

#[async_trait]
impl PlayerData for Teams {
    fn export_section(&self) -> Option<&'static str> {
        Some("teamActivity")
    }

    async fn export(&self, player: &str, page_token: &str) -> Result<Page<Value>> {
        let scan = Scan::of_type(ACTIVITY).limit(PAGE_ENTRIES);
        let page = self.core.page(&index::topic(player), scan, page_token).await?;
        page.load_each(async |indexed| {
            let (team, id) = target(&indexed);
            let entry = self.core.value::<TeamActivity>(&archive_topic(team), ACTIVITY, id).await?;
            Ok(entry.map(|entry| json!({"teamId": team, "entry": entry})))
        })
        .await
    }

    fn follows_merge(&self, cell: &Cell) -> bool {
        cell.r#type == ACTIVITY
    }

    async fn erase(&self, player: &str) -> Result<()> {
        let indexed = self.core.cells(&index::topic(player), Scan::of_type(ACTIVITY)).await?;
        let mut by_team = BTreeMap::<&str, Vec<&str>>::new();
        for (team, id) in indexed.iter().filter(|cell| !cell.deleted).map(target) {
            by_team.entry(team).or_default().push(id);
        }
        for (team, ids) in by_team {
            // The record goes first, since a repair would write its entries again.
            let forget =
                |team: &mut Roster| team.activity.retain(|it| !ids.contains(&it.id.as_str()));
            self.rosters.edit(team, &Involved::nobody(), forget).await?;
            let addresses = Vec::from_iter(ids.iter().map(|id| (ACTIVITY, *id)));
            let stored = self.core.store.get(&archive_topic(team), &addresses).await?;
            self.core
                .post(archive_topic(team), stored.iter().flatten().map(marker_for).collect())
                .await?;
        }
        Ok(())
    }
}
