use std::sync::Arc;

use connectrpc::Spec;
use guildhall_model::{
    Result, Timestamp,
    proto::{self, *},
};

use crate::{
    Endpoint,
    account::join_export,
    endpoint::{Reply, Request},
    player::all_pages,
};

/// An operator's script, which holds the admin key.
#[derive(Clone)]
pub struct Admin {
    endpoint: Endpoint,
    key: Arc<str>,
}

impl Admin {
    pub(crate) fn new(endpoint: Endpoint, key: &str) -> Self {
        Self { endpoint, key: key.into() }
    }

    /// Returns the game's first server key, which cannot be read again.
    pub async fn create_game(&self, id: &str) -> Result<String> {
        let request = CreateGameRequest { id: id.into(), client_id: self.client_id() };
        Ok(self.call::<ServerKey>(proto::ADMIN_SERVICE_CREATE_GAME_SPEC, request).await?.server_key)
    }

    pub async fn games(&self) -> Result<Vec<String>> {
        all_pages(|page_token| async {
            let page: ListGamesResponse = self
                .call(proto::ADMIN_SERVICE_LIST_GAMES_SPEC, ListGamesRequest { page_token })
                .await?;
            Ok((page.games.into_iter().map(|game| game.id).collect(), page.next_page_token))
        })
        .await
    }

    /// Adds one of the studio's staff, or changes one. The SDK gives it a client id if it has none.
    pub async fn put_operator(&self, mut request: PutOperatorRequest) -> Result<Operator> {
        if request.client_id.is_empty() {
            request.client_id = self.client_id();
        }
        self.call(proto::ADMIN_SERVICE_PUT_OPERATOR_SPEC, request).await
    }

    pub async fn create_server_key(&self, game: &str, name: &str) -> Result<ServerKey> {
        let request = CreateServerKeyRequest {
            game: game.into(),
            name: name.into(),
            client_id: self.client_id(),
        };
        self.call(proto::ADMIN_SERVICE_CREATE_SERVER_KEY_SPEC, request).await
    }

    pub async fn server_keys(&self, game: &str) -> Result<Vec<ServerKey>> {
        let request = ListServerKeysRequest { game: game.into() };
        Ok(self
            .call::<ListServerKeysResponse>(proto::ADMIN_SERVICE_LIST_SERVER_KEYS_SPEC, request)
            .await?
            .keys)
    }

    /// With `has_leaked`, the sign-ins that the key made can no longer be refreshed.
    pub async fn revoke_server_key(&self, game: &str, id: &str, has_leaked: bool) -> Result<()> {
        let request =
            RevokeServerKeyRequest { game: game.into(), id: id.into(), end_sign_ins: has_leaked };
        self.call::<RevokeServerKeyResponse>(proto::ADMIN_SERVICE_REVOKE_SERVER_KEY_SPEC, request)
            .await
            .map(drop)
    }

    /// Returns the new key's id. With `has_leaked`, every earlier token must be refreshed.
    pub async fn rotate_signing_key(&self, has_leaked: bool) -> Result<String> {
        let request =
            RotateSigningKeyRequest { revoke_all: has_leaked, client_id: self.client_id() };
        Ok(self
            .call::<RotateSigningKeyResponse>(proto::ADMIN_SERVICE_ROTATE_SIGNING_KEY_SPEC, request)
            .await?
            .key_id)
    }

    pub async fn cluster_status(&self) -> Result<ClusterStatus> {
        self.call(proto::ADMIN_SERVICE_GET_CLUSTER_STATUS_SPEC, GetClusterStatusRequest {}).await
    }

    /// Takes up to 1,000 rows, and is safe to repeat.
    pub async fn import_players(&self, request: ImportPlayersRequest) -> Result<ImportResponse> {
        self.call(proto::ADMIN_SERVICE_IMPORT_PLAYERS_SPEC, request).await
    }

    /// Takes up to 1,000 rows, and is safe to repeat.
    pub async fn import_friends(&self, request: ImportFriendsRequest) -> Result<ImportResponse> {
        self.call(proto::ADMIN_SERVICE_IMPORT_FRIENDS_SPEC, request).await
    }

    /// Takes up to 1,000 rows, and is safe to repeat.
    pub async fn import_blocks(&self, request: ImportBlocksRequest) -> Result<ImportResponse> {
        self.call(proto::ADMIN_SERVICE_IMPORT_BLOCKS_SPEC, request).await
    }

    /// Takes up to 1,000 rows, and is safe to repeat.
    pub async fn import_bans(&self, request: ImportBansRequest) -> Result<ImportResponse> {
        self.call(proto::ADMIN_SERVICE_IMPORT_BANS_SPEC, request).await
    }

    /// An empty `url` turns it off.
    pub async fn put_webhook(&self, game: &str, url: &str, new_secret: bool) -> Result<Webhook> {
        let (game, url, client_id) = (game.into(), url.into(), self.client_id());
        let request = PutWebhookRequest { game, url, new_secret, client_id };
        self.call(proto::ADMIN_SERVICE_PUT_WEBHOOK_SPEC, request).await
    }

    pub async fn webhook(&self, game: &str) -> Result<Webhook> {
        self.call(proto::ADMIN_SERVICE_GET_WEBHOOK_SPEC, GetWebhookRequest { game: game.into() })
            .await
    }

    pub async fn deleted_players(&self) -> Result<Vec<DeletedPlayer>> {
        all_pages(|page_token| async {
            let request = ListDeletedPlayersRequest { page_token };
            let page: ListDeletedPlayersResponse =
                self.call(proto::ADMIN_SERVICE_LIST_DELETED_PLAYERS_SPEC, request).await?;
            Ok((page.players, page.next_page_token))
        })
        .await
    }

    pub async fn player(&self, player_id: &str) -> Result<PlayerDetails> {
        let by = Some(get_player_request::By::PlayerId(player_id.into()));
        self.call(
            proto::ADMIN_SERVICE_GET_PLAYER_SPEC,
            GetPlayerRequest { by, game: String::new() },
        )
        .await
    }

    /// Gives an account the ways in that it had at `as_of`, and revokes everything else.
    pub async fn restore_player(
        &self,
        player_id: &str,
        as_of: Timestamp,
        reason: &str,
    ) -> Result<RestorePlayerResponse> {
        let (player_id, reason) = (player_id.into(), reason.into());
        let request = RestorePlayerRequest { player_id, as_of, reason, ..Default::default() };
        self.call(proto::ADMIN_SERVICE_RESTORE_PLAYER_SPEC, request).await
    }

    /// `None` is all games, and for ever.
    pub async fn ban(
        &self,
        player_id: &str,
        game: Option<&str>,
        until: Option<Timestamp>,
        reason: &str,
    ) -> Result<()> {
        self.call::<BanResponse>(
            proto::ADMIN_SERVICE_BAN_SPEC,
            sanction(player_id, game, until, reason),
        )
        .await
        .map(drop)
    }

    pub async fn unban(&self, player_id: &str, game: Option<&str>) -> Result<()> {
        self.call::<BanResponse>(proto::ADMIN_SERVICE_UNBAN_SPEC, pardon(player_id, game))
            .await
            .map(drop)
    }

    /// Like [`Self::ban`], but it stops only what the player says.
    pub async fn mute(
        &self,
        player_id: &str,
        game: Option<&str>,
        until: Option<Timestamp>,
        reason: &str,
    ) -> Result<()> {
        self.call::<BanResponse>(
            proto::ADMIN_SERVICE_MUTE_SPEC,
            sanction(player_id, game, until, reason),
        )
        .await
        .map(drop)
    }

    pub async fn unmute(&self, player_id: &str, game: Option<&str>) -> Result<()> {
        self.call::<BanResponse>(proto::ADMIN_SERVICE_UNMUTE_SPEC, pardon(player_id, game))
            .await
            .map(drop)
    }

    pub async fn game_settings(&self, game: &str) -> Result<GameSettings> {
        self.call(
            proto::ADMIN_SERVICE_GET_GAME_SETTINGS_SPEC,
            GetGameSettingsRequest { game: game.into() },
        )
        .await
    }

    /// Replaces them all.
    pub async fn put_game_settings(&self, settings: GameSettings) -> Result<GameSettings> {
        self.call(proto::ADMIN_SERVICE_PUT_GAME_SETTINGS_SPEC, settings).await
    }

    /// Everything held about a player, as JSON.
    pub async fn export_player(&self, player_id: &str) -> Result<String> {
        join_export(|page_token| {
            let request = ExportPlayerRequest { player_id: player_id.into(), page_token };
            self.call(proto::ADMIN_SERVICE_EXPORT_PLAYER_SPEC, request)
        })
        .await
    }

    /// With `immediately`, there is no undo period.
    pub async fn delete_player(&self, player_id: &str, immediately: bool) -> Result<Deletion> {
        let request = DeletePlayerRequest { player_id: player_id.into(), immediately };
        self.call(proto::ADMIN_SERVICE_DELETE_PLAYER_SPEC, request).await
    }

    fn client_id(&self) -> String {
        self.endpoint.env().random_id()
    }

    pub(crate) async fn call<R: Reply>(&self, spec: Spec, request: impl Request) -> Result<R> {
        self.endpoint.call(spec, Some(&self.key), request).await
    }
}

pub(crate) fn sanction(
    player_id: &str,
    game: Option<&str>,
    until: Option<Timestamp>,
    reason: &str,
) -> BanRequest {
    let UnbanRequest { player_id, game } = pardon(player_id, game);
    BanRequest { player_id, game, until: until.unwrap_or(0), reason: reason.into() }
}

pub(crate) fn pardon(player_id: &str, game: Option<&str>) -> UnbanRequest {
    UnbanRequest { player_id: player_id.into(), game: game.unwrap_or_default().into() }
}
