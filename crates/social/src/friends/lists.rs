//! Lists of players, with their cards.

use guildhall_core::prelude::*;

use super::{Friends, entity::INDEXED};

const PAGE_PLAYERS: usize = 200;

impl Friends {
    pub(super) async fn list(
        &self,
        player: Player,
        request: ListFriendsRequest,
    ) -> Result<ListFriendsResponse> {
        self.page(&player.game, &player.id, &request.relation, &request.page_token, |_| true).await
    }

    pub(super) async fn list_for_admin(
        &self,
        _: Admin,
        request: ListPlayersFriendsRequest,
    ) -> Result<ListFriendsResponse> {
        let player = self.accounts.current_id(&request.player_id).await?;
        self.page("", &player, &request.relation, &request.page_token, |_| true).await
    }

    pub(super) async fn list_mutual(
        &self,
        player: Player,
        request: ListMutualFriendsRequest,
    ) -> Result<ListFriendsResponse> {
        let other = self.accounts.id_if_open(&request.player_id).await?;
        let their_friends = self.all(&other, Relation::Friend).await?;
        self.page(&player.game, &player.id, "", &request.page_token, |id| {
            their_friends.contains(id)
        })
        .await
    }

    /// Returns everyone in one of a player's lists.
    pub async fn all(&self, player: &str, list: Relation) -> Result<BTreeSet<String>> {
        let cells = self.core.cells(&Topic::home(player), Scan::of_type(RELATION)).await?;
        Ok(cells
            .into_iter()
            .filter(|cell| cell.value == list.as_str())
            .map(|cell| cell.key)
            .collect())
    }

    /// Returns everyone with whom a player has or has had a request, a friendship or a block, in either
    /// direction. Never show this to the player.
    pub async fn all_related(&self, player: &str) -> Result<Vec<String>> {
        let entries = self.core.cells(&index::topic(player), Scan::of_type(INDEXED)).await?;
        Ok(entries.into_iter().filter(|entry| !entry.deleted).map(|entry| entry.key).collect())
    }

    pub async fn page_of_friends(&self, player: &str, token: &str) -> Result<Page<String>> {
        self.page_of_ids(player, Relation::Friend, token, |_| true).await
    }

    pub(super) async fn page_of_ids(
        &self,
        player: &str,
        list: Relation,
        token: &str,
        is_wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<Page<String>> {
        let listed = |cell: &Cell| {
            (cell.value == list.as_str() && is_wanted(&cell.key)).then(|| cell.key.clone())
        };
        let home = Topic::home(player);
        self.core.page_of(&home, Scan::of_type(RELATION), token, PAGE_PLAYERS, listed).await
    }

    /// Returns a page with the cards as `game` shows them. An empty `relation` means friends.
    async fn page(
        &self,
        game: &str,
        player: &str,
        relation: &str,
        token: &str,
        is_wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<ListFriendsResponse> {
        let list =
            if relation.is_empty() { Some(Relation::Friend) } else { Relation::parse(relation) };
        let list = list.ok_or_else(|| {
            Error::invalid_argument("relation is \"friend\", \"sent\", \"received\" or \"blocked\"")
        })?;
        let page = self.page_of_ids(player, list, token, is_wanted).await?;
        // The notes are private, so staff are not shown them.
        let noted = if game.is_empty() || list != Relation::Friend { &[] } else { &page.items[..] };
        let notes = self.notes(player, noted).await?;
        let with_card = async |player_id: String| {
            let card = self.accounts.card(&player_id, game).await?.into();
            Ok(Some(Friend { card, note: notes.get(&player_id).cloned().into(), player_id }))
        };
        let Page { items: friends, next_page_token } = page.load_each(with_card).await?;
        Ok(ListFriendsResponse { friends, next_page_token })
    }
}
