//! The calls that change a player's public profile, and that find other players.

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
    /// Sets the player's display name, of up to 64 characters. An empty name clears it.
    ///
    /// Fails with [`crate::Reason::Filtered`] if the name has a word that the game blocks.
    pub async fn set_display_name(&self, name: &str) -> Result<Card> {
        self.update(UpdateProfileRequest { display_name: Some(name.into()), ..Default::default() })
            .await
    }

    /// Sets the player's avatar. An empty text clears it.
    ///
    /// The avatar is up to 512 bytes of any text that your games agree on, such as an id or a URL.
    pub async fn set_avatar(&self, avatar: &str) -> Result<Card> {
        self.update(UpdateProfileRequest { avatar: Some(avatar.into()), ..Default::default() })
            .await
    }

    /// Sets the player's handle, a unique name of 2 to 32 characters. An empty handle clears it.
    ///
    /// Fails with `AlreadyExists` if another player has it, in any letter case or Unicode form, or
    /// has one that looks the same in another script.
    pub async fn set_handle(&self, handle: &str) -> Result<Card> {
        self.update(UpdateProfileRequest { handle: Some(handle.into()), ..Default::default() })
            .await
    }

    /// Fetches the public cards of any players. The map's keys are the ids that you gave.
    ///
    /// An id that names no player is left out.
    pub async fn cards(
        &self,
        player_ids: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<BTreeMap<String, Card>> {
        all_cards(player_ids, |request| self.call(proto::PROFILE_SERVICE_GET_CARDS_SPEC, request))
            .await
    }

    /// Returns the card of the player with this handle. Fails with `NotFound` if there is none.
    pub async fn find_by_handle(&self, handle: &str) -> Result<Card> {
        self.find(By::Handle(handle.into())).await
    }

    /// Returns the card of the player with this friend code, such as `7K3QD-M9XA2`.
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
    let ids = Vec::from_iter(player_ids.into_iter().map(Into::into));
    let mut cards = BTreeMap::new();
    for batch in ids.chunks(CARDS_MAX) {
        cards.extend(fetch(GetCardsRequest { player_ids: batch.to_vec() }).await?.cards);
    }
    Ok(cards)
}
