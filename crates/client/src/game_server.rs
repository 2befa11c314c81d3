use std::{collections::BTreeMap, sync::Arc, time::Duration};

use connectrpc::Spec;
use guildhall_model::{
    Cell, Result, Timestamp,
    proto::{self, look_up_player_request::By, *},
};
use tokio::sync::Mutex;

use crate::{
    Endpoint,
    admin::{pardon, sanction},
    clock::Clock,
    endpoint::{Reply, Request},
    player::all_pages,
    profile::all_cards,
};

/// Clocks drift by a few milliseconds in this time.
const CLOCK_AGE_MAX: Duration = Duration::from_secs(60);

/// A game's own server, which holds that game's server key.
#[derive(Clone)]
pub struct GameServer {
    endpoint: Endpoint,
    key: Arc<str>,
    clock: Arc<Mutex<Option<Clock>>>,
}

impl GameServer {
    pub(crate) fn new(endpoint: Endpoint, key: &str) -> Self {
        Self { endpoint, key: key.into(), clock: Arc::default() }
    }

    /// Signs in the player with the game's own id. The game's client passes the refresh token to
    /// [`Endpoint::resume`].
    pub async fn sign_in(&self, external_id: &str) -> Result<Tokens> {
        let client_id = self.client_id();
        let request = SignInExternalRequest {
            external_id: external_id.into(),
            client_id,
            device_name: String::new(),
        };
        self.call(proto::ACCOUNT_SERVICE_SIGN_IN_EXTERNAL_SPEC, request).await
    }

    /// A former id leads to the account that it was merged into.
    pub async fn player(&self, player_id: &str) -> Result<GamePlayer> {
        self.look_up(By::PlayerId(player_id.into())).await
    }

    pub async fn player_by_external_id(&self, external_id: &str) -> Result<GamePlayer> {
        self.look_up(By::ExternalId(external_id.into())).await
    }

    /// For the player with this id, who links it to an account as [`crate::Credential::External`].
    pub async fn external_proof(&self, external_id: &str) -> Result<String> {
        let request = CreateExternalProofRequest { external_id: external_id.into() };
        Ok(self
            .call::<ExternalProof>(proto::GAME_SERVICE_CREATE_EXTERNAL_PROOF_SPEC, request)
            .await?
            .proof)
    }

    /// Takes `child`, `teen` or `adult`, or an empty text to withdraw this game's.
    pub async fn set_age_band(&self, player_id: &str, age_band: &str) -> Result<GamePlayer> {
        let request = SetAgeBandRequest { player_id: player_id.into(), age_band: age_band.into() };
        self.call(proto::GAME_SERVICE_SET_AGE_BAND_SPEC, request).await
    }

    /// From this game, until a time or for ever. The player is shown the reason.
    pub async fn ban(&self, player_id: &str, until: Option<Timestamp>, reason: &str) -> Result<()> {
        self.call::<BanResponse>(
            proto::GAME_SERVICE_BAN_SPEC,
            sanction(player_id, None, until, reason),
        )
        .await
        .map(drop)
    }

    pub async fn unban(&self, player_id: &str) -> Result<()> {
        self.call::<BanResponse>(proto::GAME_SERVICE_UNBAN_SPEC, pardon(player_id, None))
            .await
            .map(drop)
    }

    /// Like [`Self::ban`], but it stops only what the player says.
    pub async fn mute(
        &self,
        player_id: &str,
        until: Option<Timestamp>,
        reason: &str,
    ) -> Result<()> {
        self.call::<BanResponse>(
            proto::GAME_SERVICE_MUTE_SPEC,
            sanction(player_id, None, until, reason),
        )
        .await
        .map(drop)
    }

    pub async fn unmute(&self, player_id: &str) -> Result<()> {
        self.call::<BanResponse>(proto::GAME_SERVICE_UNMUTE_SPEC, pardon(player_id, None))
            .await
            .map(drop)
    }

    /// For up to 100 players' lists of whom they have recently played with.
    pub async fn record_match(&self, player_ids: &[&str]) -> Result<()> {
        let request =
            RecordMatchRequest { player_ids: player_ids.iter().map(|&id| id.into()).collect() };
        self.call::<RecordMatchResponse>(proto::GAME_SERVICE_RECORD_MATCH_SPEC, request)
            .await
            .map(drop)
    }

    /// The public cards of this game's players, by the id asked for.
    pub async fn cards(
        &self,
        player_ids: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<BTreeMap<String, Card>> {
        all_cards(player_ids, |request| self.call(proto::PROFILE_SERVICE_GET_CARDS_SPEC, request))
            .await
    }

    /// Stores and broadcasts cells that name their topics. Those whose timestamp is zero are stamped.
    pub async fn publish(&self, mut cells: Vec<Cell>) -> Result<()> {
        for cell in cells.iter_mut().filter(|cell| cell.timestamp == 0) {
            cell.timestamp = self.stamp().await?;
        }
        let request = PublishRequest { cells };
        self.call::<PublishResponse>(proto::TOPIC_SERVICE_PUBLISH_SPEC, request).await.map(drop)
    }

    /// All the live cells of a topic.
    pub async fn read(&self, topic: &str) -> Result<Vec<Cell>> {
        all_pages(|page_token| async {
            let request = ReadRequest { topic: topic.into(), page_token };
            let page: ReadResponse = self.call(proto::TOPIC_SERVICE_READ_SPEC, request).await?;
            Ok((page.cells, page.next_page_token))
        })
        .await
    }

    /// Makes a player follow a custom topic.
    pub async fn link(&self, player_id: &str, topic: &str) -> Result<()> {
        let (player_id, topic, timestamp) = (player_id.into(), topic.into(), self.stamp().await?);
        let request = LinkRequest { player_id, topic, timestamp };
        self.call::<LinkResponse>(proto::TOPIC_SERVICE_LINK_SPEC, request).await.map(drop)
    }

    pub async fn unlink(&self, player_id: &str, topic: &str) -> Result<()> {
        let (player_id, topic, timestamp) = (player_id.into(), topic.into(), self.stamp().await?);
        let request = UnlinkRequest { player_id, topic, timestamp };
        self.call::<UnlinkResponse>(proto::TOPIC_SERVICE_UNLINK_SPEC, request).await.map(drop)
    }

    /// Makes all the game's players follow a custom topic.
    pub async fn open(&self, topic: &str) -> Result<()> {
        let request = OpenRequest { topic: topic.into(), timestamp: self.stamp().await? };
        self.call::<OpenResponse>(proto::TOPIC_SERVICE_OPEN_SPEC, request).await.map(drop)
    }

    pub async fn close(&self, topic: &str) -> Result<()> {
        let request = CloseRequest { topic: topic.into(), timestamp: self.stamp().await? };
        self.call::<CloseResponse>(proto::TOPIC_SERVICE_CLOSE_SPEC, request).await.map(drop)
    }

    async fn look_up(&self, by: By) -> Result<GamePlayer> {
        self.call(proto::GAME_SERVICE_LOOK_UP_PLAYER_SPEC, LookUpPlayerRequest { by: Some(by) })
            .await
    }

    pub(crate) fn client_id(&self) -> String {
        self.endpoint.env().random_id()
    }

    pub(crate) async fn stamp(&self) -> Result<Timestamp> {
        let (mut slot, env) = (self.clock.lock().await, self.endpoint.env());
        if let Some(clock) = slot.as_mut().filter(|c| c.age() < CLOCK_AGE_MAX && !c.has_jumped(env))
        {
            return Ok(clock.stamp());
        }
        let GetTimeResponse { server_time } =
            self.call(proto::CLOCK_SERVICE_GET_TIME_SPEC, GetTimeRequest {}).await?;
        let clock = slot.get_or_insert(Clock::new(env, server_time));
        clock.correct(env, server_time);
        Ok(clock.stamp())
    }

    pub(crate) async fn call<R: Reply>(&self, spec: Spec, request: impl Request) -> Result<R> {
        self.endpoint.call(spec, Some(&self.key), request).await
    }
}
