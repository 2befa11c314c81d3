use std::sync::Arc;

use guildhall_model::{
    Result,
    proto::{
        self, CreateGameRequest, CreateGameResponse, ExternalFriendship, ImportFriendsRequest,
        ImportFriendsResponse,
    },
};

use crate::Endpoint;

/// The operator, who holds the admin key.
#[derive(Clone)]
pub struct Admin {
    endpoint: Endpoint,
    key: Arc<str>,
}

impl Admin {
    pub(crate) fn new(endpoint: Endpoint, key: &str) -> Self {
        Self { endpoint, key: key.into() }
    }

    /// Returns the game's server key, which cannot be read again.
    pub async fn create_game(&self, id: &str) -> Result<String> {
        let request =
            CreateGameRequest { id: id.into(), client_id: self.endpoint.env().random_id() };
        let CreateGameResponse { server_key } = self
            .endpoint
            .call(proto::ADMIN_SERVICE_CREATE_GAME_SPEC, Some(&self.key), request)
            .await?;
        Ok(server_key)
    }

    pub async fn cluster_status(&self) -> Result<proto::ClusterStatus> {
        let request = proto::GetClusterStatusRequest {};
        self.endpoint
            .call(proto::ADMIN_SERVICE_GET_CLUSTER_STATUS_SPEC, Some(&self.key), request)
            .await
    }

    /// Creates players and up to 1,000 friendships from a game's own ids. Safe to repeat.
    pub async fn import_friends(
        &self,
        game: &str,
        friendships: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Result<ImportFriendsResponse> {
        let friendships = friendships.into_iter();
        let friendships =
            friendships.map(|(from, to)| ExternalFriendship { from: from.into(), to: to.into() });
        let request =
            ImportFriendsRequest { game: game.into(), friendships: friendships.collect() };
        self.endpoint.call(proto::ADMIN_SERVICE_IMPORT_FRIENDS_SPEC, Some(&self.key), request).await
    }
}
