//! The calls about promotions. [`crate::Live::promotions`] lists the promotions to show.

use guildhall_model::{
    Result,
    proto::{self, *},
};

use crate::{Admin, GameServer, Player, player::all_pages};

fn about(campaign_id: &str) -> PromotionRequest {
    PromotionRequest { campaign_id: campaign_id.into() }
}

impl Player {
    /// Records that the game has shown a promotion to the player.
    pub async fn view_promotion(&self, campaign_id: &str) -> Result<()> {
        self.call::<PromotionResponse>(proto::PROMOTION_SERVICE_VIEW_SPEC, about(campaign_id))
            .await
            .map(drop)
    }

    /// Hides a promotion from the player.
    pub async fn dismiss_promotion(&self, campaign_id: &str) -> Result<()> {
        self.call::<PromotionResponse>(proto::PROMOTION_SERVICE_DISMISS_SPEC, about(campaign_id))
            .await
            .map(drop)
    }

    /// Records a click on a promotion, and returns the link to open and a hand-off.
    ///
    /// The advertised game passes the hand-off to [`crate::Endpoint::redeem_hand_off`]. The
    /// hand-off is empty if the player has already played that game.
    pub async fn click_promotion(&self, campaign_id: &str) -> Result<ClickResponse> {
        self.call(proto::PROMOTION_SERVICE_CLICK_SPEC, about(campaign_id)).await
    }
}

impl GameServer {
    /// Returns up to 100 rewards that this game owes a player. Claim them to see the next ones.
    pub async fn rewards(&self, player_id: &str) -> Result<Vec<Reward>> {
        let request = ListRewardsRequest { player_id: player_id.into() };
        Ok(self
            .call::<ListRewardsResponse>(proto::PROMOTION_SERVICE_LIST_REWARDS_SPEC, request)
            .await?
            .rewards)
    }

    /// Claims a player's reward, so that the game grants it only once.
    ///
    /// A repeat with the same `grant_id` succeeds again. Any other id fails with `AlreadyExists`.
    /// Store the id before the call, so that you can finish the grant after a crash.
    pub async fn claim_reward(
        &self,
        campaign_id: &str,
        player_id: &str,
        grant_id: &str,
    ) -> Result<Reward> {
        let request = ClaimRewardRequest {
            campaign_id: campaign_id.into(),
            player_id: player_id.into(),
            client_id: grant_id.into(),
        };
        self.call(proto::PROMOTION_SERVICE_CLAIM_SPEC, request).await
    }
}

impl Admin {
    /// Creates a campaign, or replaces the campaign with the same id. Its games cannot change.
    pub async fn put_campaign(&self, campaign: Campaign) -> Result<Campaign> {
        self.call(proto::ADMIN_SERVICE_PUT_CAMPAIGN_SPEC, campaign).await
    }

    /// Returns all campaigns, each with its counts of views, clicks and claims.
    pub async fn campaigns(&self) -> Result<Vec<CampaignResults>> {
        all_pages(|page_token| async {
            let page: ListCampaignsResponse = self
                .call(proto::ADMIN_SERVICE_LIST_CAMPAIGNS_SPEC, ListCampaignsRequest { page_token })
                .await?;
            Ok((page.campaigns, page.next_page_token))
        })
        .await
    }
}
