//! What a player shows to others, and finding players by it.

use std::collections::BTreeMap;

use guildhall_model::{
    Result,
    limits::CARDS_MAX,
    proto::{
        self, Card, FindPlayerRequest, GetCardsRequest, GetCardsResponse, UpdateProfileRequest,
        find_player_request::By,
    },
};

use crate::Player;

impl Player {
    /// An empty one is cleared, as with the avatar and the handle.
    pub async fn set_display_name(&self, name: &str) -> Result<Card> {
        self.update(UpdateProfileRequest { display_name: Some(name.into()), ..Default::default() })
            .await
    }

    pub async fn set_avatar(&self, avatar: &str) -> Result<Card> {
        self.update(UpdateProfileRequest { avatar: Some(avatar.into()), ..Default::default() })
            .await
    }

    /// Fails with `AlreadyExists` if it is another player's, in any case or Unicode form.
    pub async fn set_handle(&self, handle: &str) -> Result<Card> {
        self.update(UpdateProfileRequest { handle: Some(handle.into()), ..Default::default() })
            .await
    }

    /// Anyone's public cards, by the id asked for. An id that names no player is left out.
    pub async fn cards(
        &self,
        player_ids: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<BTreeMap<String, Card>> {
        all_cards(player_ids, |request| self.call(proto::PROFILE_SERVICE_GET_CARDS_SPEC, request))
            .await
    }

    pub async fn find_by_handle(&self, handle: &str) -> Result<Card> {
        self.find(By::Handle(handle.into())).await
    }

    pub async fn find_by_friend_code(&self, code: &str) -> Result<Card> {
        self.find(By::FriendCode(code.into())).await
    }

    async fn update(&self, request: UpdateProfileRequest) -> Result<Card> {
        self.call_stamped(proto::PROFILE_SERVICE_UPDATE_SPEC, request).await
    }

    async fn find(&self, by: By) -> Result<Card> {
        self.call(proto::PROFILE_SERVICE_FIND_SPEC, FindPlayerRequest { by: Some(by) }).await
    }
}

pub(crate) async fn all_cards<F: Future<Output = Result<GetCardsResponse>>>(
    player_ids: impl IntoIterator<Item = impl Into<String>>,
    fetch: impl Fn(GetCardsRequest) -> F,
) -> Result<BTreeMap<String, Card>> {
    let (ids, mut cards) =
        (Vec::from_iter(player_ids.into_iter().map(Into::into)), BTreeMap::new());
    for batch in ids.chunks(CARDS_MAX) {
        cards.extend(fetch(GetCardsRequest { player_ids: batch.to_vec() }).await?.cards);
    }
    Ok(cards)
}
