//! The calls about games, their settings and their testers.

use guildhall_model::{
    Result,
    proto::{self, *},
};

use crate::{Admin, player::all_pages};

impl Admin {
    /// Registers a game and returns its first server key. The key cannot be read again.
    ///
    /// The id has up to 32 lower-case letters, digits, `-` or `_`.
    pub async fn create_game(&self, id: &str) -> Result<String> {
        self.register_game(id, false).await
    }

    /// Does the same as [`Self::create_game`], for a game that is private from the start.
    pub async fn create_private_game(&self, id: &str) -> Result<String> {
        self.register_game(id, true).await
    }

    /// Returns the ids of all games.
    pub async fn games(&self) -> Result<Vec<String>> {
        let games = self.game_details().await?;
        Ok(games.into_iter().map(|game| game.id).collect())
    }

    /// Returns all games, and says of each whether it is private.
    pub async fn game_details(&self) -> Result<Vec<Game>> {
        all_pages(|page_token| async {
            let request = ListGamesRequest { page_token };
            let page: ListGamesResponse =
                self.call(proto::ADMIN_SERVICE_LIST_GAMES_SPEC, request).await?;
            Ok((page.games, page.next_page_token))
        })
        .await
    }

    /// Returns a game's settings.
    pub async fn game_settings(&self, game: &str) -> Result<GameSettings> {
        let request = GetGameSettingsRequest { game: game.into() };
        self.call(proto::ADMIN_SERVICE_GET_GAME_SETTINGS_SPEC, request).await
    }

    /// Changes the settings that `update_mask` names, such as `allowedWords`.
    ///
    /// Without a mask, each setting of release 0.1.0 is replaced, and gets its default if you leave
    /// it out. A newer setting is then changed only if you give it, so clearing one needs the mask.
    pub async fn put_game_settings(&self, settings: GameSettings) -> Result<GameSettings> {
        self.call(proto::ADMIN_SERVICE_PUT_GAME_SETTINGS_SPEC, settings).await
    }

    /// Makes a game private or public.
    ///
    /// Only testers and the game's own server can sign in to a private game, and no other game
    /// shows anything of it. Making a game private ends the sign-ins of all who are not testers.
    pub async fn set_game_private(&self, game: &str, private: bool) -> Result<()> {
        let request = SetGamePrivateRequest { game: game.into(), private };
        self.call::<SetGamePrivateResponse>(proto::ADMIN_SERVICE_SET_GAME_PRIVATE_SPEC, request)
            .await
            .map(drop)
    }

    /// Lets a player sign in to a game while it is private.
    pub async fn add_tester(&self, game: &str, player_id: &str) -> Result<()> {
        let request = AddTesterRequest { game: game.into(), player_id: player_id.into() };
        self.call::<AddTesterResponse>(proto::ADMIN_SERVICE_ADD_TESTER_SPEC, request)
            .await
            .map(drop)
    }

    /// Undoes [`Self::add_tester`]. If the game is private, the player's sign-ins in it end.
    pub async fn remove_tester(&self, game: &str, player_id: &str) -> Result<()> {
        let request = RemoveTesterRequest { game: game.into(), player_id: player_id.into() };
        self.call::<RemoveTesterResponse>(proto::ADMIN_SERVICE_REMOVE_TESTER_SPEC, request)
            .await
            .map(drop)
    }

    /// Returns the cards of a game's testers.
    pub async fn testers(&self, game: &str) -> Result<Vec<Card>> {
        all_pages(|page_token| async {
            let request = ListTestersRequest { game: game.into(), page_token };
            let page: ListTestersResponse =
                self.call(proto::ADMIN_SERVICE_LIST_TESTERS_SPEC, request).await?;
            Ok((page.testers, page.next_page_token))
        })
        .await
    }

    async fn register_game(&self, id: &str, private: bool) -> Result<String> {
        let request = CreateGameRequest { id: id.into(), client_id: self.client_id(), private };
        let key: ServerKey = self.call(proto::ADMIN_SERVICE_CREATE_GAME_SPEC, request).await?;
        Ok(key.server_key)
    }
}
