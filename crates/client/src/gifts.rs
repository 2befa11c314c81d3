//! Gifts between friends. A new one also shows in [`crate::Live::inbox`].

use guildhall_model::{
    Result,
    proto::{self, *},
};

use crate::{GameServer, Player, player::all_pages};

impl Player {
    /// Sends a friend a gift, and returns the gift's id.
    ///
    /// Fails with `AlreadyExists` if this player has sent that friend a gift of this kind, in this
    /// game, in the last 24 hours.
    pub async fn send_gift(&self, player_id: &str, kind: &str) -> Result<String> {
        let request = SendGiftRequest {
            player_id: player_id.into(),
            kind: kind.into(),
            client_id: self.client_id(),
        };
        let sent: SendGiftResponse = self.call(proto::GIFT_SERVICE_SEND_SPEC, request).await?;
        Ok(sent.gift_id)
    }

    /// Fetches the gifts that wait for this player in this game.
    pub async fn gifts(&self) -> Result<Vec<Gift>> {
        all_pages(|page_token| async {
            let request = ListGiftsRequest { page_token };
            let page: ListGiftsResponse = self.call(proto::GIFT_SERVICE_LIST_SPEC, request).await?;
            Ok((page.gifts, page.next_page_token))
        })
        .await
    }
}

impl GameServer {
    /// Claims a gift that a player has received, so that the game grants it only once.
    ///
    /// A repeat with the same `grant_id` succeeds again. Any other id fails with `AlreadyExists`.
    /// Store the id before the call, so that you can finish the grant after a crash.
    pub async fn claim_gift(&self, gift_id: &str, player_id: &str, grant_id: &str) -> Result<Gift> {
        let request = ClaimGiftRequest {
            player_id: player_id.into(),
            gift_id: gift_id.into(),
            client_id: grant_id.into(),
        };
        let claimed: ClaimGiftResponse = self.call(proto::GIFT_SERVICE_CLAIM_SPEC, request).await?;
        Ok(claimed.gift.into_option().unwrap_or_default())
    }
}
