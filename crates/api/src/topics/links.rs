//! A game's server links a custom topic from one player's home topic, or from the game's topic.

use std::sync::Arc;

use guildhall_model::{
    Cell, CellMap, Error, Result, Timestamp, Topic, TopicKind,
    limits::LINKS_MAX,
    link::{self, Scope},
    names::LINK,
    proto::{
        CloseRequest, CloseResponse, LinkRequest, LinkResponse, OpenRequest, OpenResponse,
        UnlinkRequest, UnlinkResponse,
    },
};
use guildhall_store::{Scan, read_all};

use super::stamp;
use crate::{Api, accounts, auth::GameServer};

pub const LINK_REASON: &str = "game";

/// Removed links stay in the topic for a day, and every connect reads them.
const LINKS_AND_MARKERS_MAX: usize = 10 * LINKS_MAX;

pub async fn link(api: Arc<Api>, server: GameServer, request: LinkRequest) -> Result<LinkResponse> {
    let home = home(&api, &server, &request.player_id).await?;
    set(&api, &server, home, &request.topic, request.timestamp, true)
        .await
        .map(|()| LinkResponse {})
}

pub async fn unlink(
    api: Arc<Api>,
    server: GameServer,
    request: UnlinkRequest,
) -> Result<UnlinkResponse> {
    let home = home(&api, &server, &request.player_id).await?;
    set(&api, &server, home, &request.topic, request.timestamp, false)
        .await
        .map(|()| UnlinkResponse {})
}

pub async fn open(api: Arc<Api>, server: GameServer, request: OpenRequest) -> Result<OpenResponse> {
    set(&api, &server, Topic::game(&server.game), &request.topic, request.timestamp, true)
        .await
        .map(|()| OpenResponse {})
}

pub async fn close(
    api: Arc<Api>,
    server: GameServer,
    request: CloseRequest,
) -> Result<CloseResponse> {
    set(&api, &server, Topic::game(&server.game), &request.topic, request.timestamp, false)
        .await
        .map(|()| CloseResponse {})
}

async fn home(api: &Api, server: &GameServer, player: &str) -> Result<Topic> {
    Ok(Topic::home(&accounts::id_in_game(api, player, &server.game).await?))
}

async fn set(
    api: &Api,
    server: &GameServer,
    root: Topic,
    topic: &str,
    timestamp: Timestamp,
    linked: bool,
) -> Result<()> {
    Cell::check_timestamp(timestamp, api.env.now())?;
    let (game, topic) = (&server.game, Topic::parse("topic", topic)?);
    if !matches!(topic.kind(), Some(TopicKind::Custom { game: owner, .. }) if owner == game) {
        return Err(Error::permission_denied(format!(
            "topic must be custom/{game}/<name> for this key"
        )));
    }
    let scope = Scope { game: Some(game.clone()), types: None };
    let cell = link::cell(&topic, LINK_REASON, linked.then_some(&scope), timestamp);

    let _turn = api.turns.take(&root).await;
    let of_this_game = Scan::under(LINK, &format!("custom/{game}"), b'/');
    let mut links = CellMap::from_iter(read_all(&*api.store, &root, of_this_game).await?);
    let count =
        |links: &CellMap| (links.iter().filter(|link| !link.deleted).count(), links.iter().count());
    let (live_before, all_before) = count(&links);
    let cells = stamp(vec![cell], &mut links, api.env.now());
    let (live, all) = count(&links);
    if live > LINKS_MAX.max(live_before) || all > LINKS_AND_MARKERS_MAX.max(all_before) {
        return Err(Error::resource_exhausted(format!(
            "the limit is {LINKS_MAX} linked topics, and {LINKS_AND_MARKERS_MAX} counting those \
             unlinked in the last 24 hours"
        )));
    }
    api.post(root, cells).await
}
