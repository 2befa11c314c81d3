//! Friends, and who may reach the player.

use connectrpc::Spec;
use guildhall_model::{
    Result,
    names::Relation,
    proto::{self, *},
};

use crate::{Player, player::all_pages};

impl Player {
    pub async fn request_friend(&self, player_id: &str) -> Result<()> {
        self.relate(proto::FRIEND_SERVICE_REQUEST_SPEC, player_id).await
    }

    /// Returns the other player's id.
    pub async fn request_friend_by_handle(&self, handle: &str) -> Result<String> {
        self.act(
            proto::FRIEND_SERVICE_REQUEST_SPEC,
            FriendRequest { handle: handle.into(), ..Default::default() },
        )
        .await
    }

    /// Returns the other player's id.
    pub async fn request_friend_by_code(&self, code: &str) -> Result<String> {
        self.act(
            proto::FRIEND_SERVICE_REQUEST_SPEC,
            FriendRequest { friend_code: code.into(), ..Default::default() },
        )
        .await
    }

    pub async fn accept_friend(&self, player_id: &str) -> Result<()> {
        self.relate(proto::FRIEND_SERVICE_ACCEPT_SPEC, player_id).await
    }

    pub async fn decline_friend(&self, player_id: &str) -> Result<()> {
        self.relate(proto::FRIEND_SERVICE_DECLINE_SPEC, player_id).await
    }

    /// If it has been accepted meanwhile, the friendship stays.
    pub async fn cancel_friend_request(&self, player_id: &str) -> Result<()> {
        self.relate(proto::FRIEND_SERVICE_CANCEL_SPEC, player_id).await
    }

    /// Ends a friendship, or a request in either direction.
    pub async fn remove_friend(&self, player_id: &str) -> Result<()> {
        self.relate(proto::FRIEND_SERVICE_REMOVE_SPEC, player_id).await
    }

    pub async fn block(&self, player_id: &str) -> Result<()> {
        self.relate(proto::FRIEND_SERVICE_BLOCK_SPEC, player_id).await
    }

    pub async fn unblock(&self, player_id: &str) -> Result<()> {
        self.relate(proto::FRIEND_SERVICE_UNBLOCK_SPEC, player_id).await
    }

    /// All the player's friends, requests or blocks, with cards. A [`crate::Live`] knows the ids
    /// without a call.
    pub async fn list(&self, relation: Relation) -> Result<Vec<Friend>> {
        all_pages(|page_token| async {
            let request = ListFriendsRequest { page_token, relation: relation.as_str().into() };
            let page: ListFriendsResponse =
                self.call(proto::FRIEND_SERVICE_LIST_SPEC, request).await?;
            Ok((page.friends, page.next_page_token))
        })
        .await
    }

    pub async fn mutual_friends(&self, player_id: &str) -> Result<Vec<Friend>> {
        all_pages(|page_token| async {
            let request = ListMutualFriendsRequest { player_id: player_id.into(), page_token };
            let page: ListFriendsResponse =
                self.call(proto::FRIEND_SERVICE_LIST_MUTUAL_SPEC, request).await?;
            Ok((page.friends, page.next_page_token))
        })
        .await
    }

    /// Those met in the matches that games' servers have recorded, newest first.
    pub async fn recent_players(&self) -> Result<Vec<RecentPlayer>> {
        Ok(self
            .call::<ListRecentPlayersResponse>(
                proto::FRIEND_SERVICE_LIST_RECENT_SPEC,
                ListRecentPlayersRequest {},
            )
            .await?
            .players)
    }

    /// Changes the fields that are given. The SDK stamps it.
    pub async fn update_settings(&self, changes: UpdateSettingsRequest) -> Result<PlayerSettings> {
        self.call_stamped(proto::PROFILE_SERVICE_UPDATE_SETTINGS_SPEC, changes).await
    }

    /// Reports a player to the moderators. [`crate::RoomRef::report`] adds the messages.
    pub async fn report(&self, player_id: &str, reason: &str) -> Result<()> {
        let request = ReportRequest {
            player_id: player_id.into(),
            reason: reason.into(),
            client_id: self.client_id(),
            ..Default::default()
        };
        self.call::<ReportResponse>(proto::SAFETY_SERVICE_REPORT_SPEC, request).await.map(drop)
    }

    async fn relate(&self, spec: Spec, player_id: &str) -> Result<()> {
        self.act(spec, FriendRequest { player_id: player_id.into(), ..Default::default() })
            .await
            .map(drop)
    }

    async fn act(&self, spec: Spec, request: FriendRequest) -> Result<String> {
        Ok(self.call_stamped::<FriendResponse>(spec, request).await?.player_id)
    }
}
