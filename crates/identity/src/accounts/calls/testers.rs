//! The players who may sign in to a game while it is private.

use guildhall_core::prelude::*;

use crate::{
    accounts::{
        Accounts,
        rules::{Account, TESTER, testers_topic},
    },
    audit::{Action, Source},
};

const PAGE_TESTERS: usize = 200;

impl Accounts {
    pub(super) async fn add_tester(&self, admin: Admin, request: AddTesterRequest) -> Result<()> {
        self.set_tester(admin, &request.game, &request.player_id, true).await
    }

    pub(super) async fn remove_tester(
        &self,
        admin: Admin,
        request: RemoveTesterRequest,
    ) -> Result<()> {
        self.set_tester(admin, &request.game, &request.player_id, false).await
    }

    async fn set_tester(&self, admin: Admin, game: &str, player: &str, tests: bool) -> Result<()> {
        self.games.check_exists(game).await?;
        let is_private = self.games.policy().is_private(game);
        let set = |account: &mut Account, now| {
            if tests {
                account.tester_of.insert(game.into());
            } else {
                account.tester_of.remove(game);
                account.end_sign_ins(now, |sign_in| is_private && sign_in.game == game);
            }
            Ok(None)
        };
        let (player, _) = self.change_current(self.existing_id(player).await?, set).await?;
        // The event stays out of the player's own log, which another game's server could export.
        let action = if tests { Action::TesterAdded } else { Action::TesterRemoved };
        self.audit.record(admin.did(action, format!("{player} in \"{game}\""))).await
    }

    pub(super) async fn list_testers(
        &self,
        _: Admin,
        ListTestersRequest { game, page_token }: ListTestersRequest,
    ) -> Result<ListTestersResponse> {
        self.games.check_exists(&game).await?;
        let scan = Scan::of_type(TESTER).limit(PAGE_TESTERS);
        let page = self.core.page(&testers_topic(&game), scan, &page_token).await?;
        let page = page.load_each(async |cell| self.card(&cell.key, "").await).await?;
        Ok(ListTestersResponse { testers: page.items, next_page_token: page.next_page_token })
    }
}
