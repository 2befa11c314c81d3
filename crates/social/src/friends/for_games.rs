//! What a game's server asks about its players' friends. It learns only of players of its own game.

use guildhall_core::prelude::*;

use super::Friends;

impl Friends {
    pub(super) async fn list_for_game(
        &self,
        GameServer { game, .. }: GameServer,
        request: ListGameFriendsRequest,
    ) -> Result<ListGameFriendsResponse> {
        let player = self.accounts.id_in_game(&request.player_id, &game).await?;
        let token = self.core.open_page_token(&request.page_token)?;
        let page = self.page_of_friends(&player, &token).await?;
        let if_in_game = async |id: String| {
            let found = self.accounts.find_if_in_game(&id, &game).await?;
            Ok(found.map(|(player_id, account)| {
                let external_id = account.external_id(&game).unwrap_or_default().into();
                GameFriend { player_id, external_id }
            }))
        };
        let Page { items: friends, next_page_token } = page.load_each(if_in_game).await?;
        // A token names the last friend who was read, who may play only other games.
        let next_page_token = self.core.seal_page_token(next_page_token);
        Ok(ListGameFriendsResponse { friends, next_page_token })
    }

    pub(super) async fn get_relation(
        &self,
        GameServer { game, .. }: GameServer,
        request: GetRelationRequest,
    ) -> Result<GetRelationResponse> {
        let player = self.accounts.id_in_game(&request.player_id, &game).await?;
        let other = self.accounts.id_in_game(&request.other_player_id, &game).await?;
        let [own, others] = self.views(&player, &other).await?;
        Ok(GetRelationResponse {
            relation: own.map_or("", Relation::as_str).into(),
            blocked_by_other: others == Some(Relation::Blocked),
        })
    }
}
