//! Promotions. [`crate::Live::promotions`] lists those to show.

use guildhall_model::{
    Result,
    proto::{self, *},
};

use crate::{Admin, GameServer, Player, player::all_pages};

fn about(campaign_id: &str) -> PromotionRequest {
    PromotionRequest { campaign_id: campaign_id.into() }
}

impl Player {
    /// Says that the game has shown it.
    pub async fn view_promotion(&self, campaign_id: &str) -> Result<()> {
        self.call::<PromotionResponse>(proto::PROMOTION_SERVICE_VIEW_SPEC, about(campaign_id))
            .await
            .map(drop)
    }

    pub async fn dismiss_promotion(&self, campaign_id: &str) -> Result<()> {
        self.call::<PromotionResponse>(proto::PROMOTION_SERVICE_DISMISS_SPEC, about(campaign_id))
            .await
            .map(drop)
    }

    /// Gives the link to open, and a hand-off for [`crate::Endpoint::redeem_hand_off`].
    pub async fn click_promotion(&self, campaign_id: &str) -> Result<ClickResponse> {
        self.call(proto::PROMOTION_SERVICE_CLICK_SPEC, about(campaign_id)).await
    }
}

impl GameServer {
    /// What this game owes a player.
    pub async fn rewards(&self, player_id: &str) -> Result<Vec<Reward>> {
        let request = ListRewardsRequest { player_id: player_id.into() };
        Ok(self
            .call::<ListRewardsResponse>(proto::PROMOTION_SERVICE_LIST_REWARDS_SPEC, request)
            .await?
            .rewards)
    }

    /// Succeeds for one `grant_id` only, as often as it is repeated. Store that id before the call,
    /// so that a crash between claiming and granting can be made good.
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
    /// Makes a campaign, or replaces the one with its id.
    pub async fn put_campaign(&self, campaign: Campaign) -> Result<Campaign> {
        self.call(proto::ADMIN_SERVICE_PUT_CAMPAIGN_SPEC, campaign).await
    }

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
