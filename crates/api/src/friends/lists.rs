//! Lists of players, with their cards.

use std::{collections::BTreeSet, sync::Arc};

use guildhall_model::{
    Error, Result, Topic,
    names::{RELATION, Relation},
    proto::{
        Friend, ListFriendsRequest, ListFriendsResponse, ListMutualFriendsRequest,
        ListPlayersFriendsRequest,
    },
};
use guildhall_store::{Scan, read_all};

use crate::{
    Api, accounts,
    auth::{Admin, Player},
    concurrently, paging,
};

const PAGE_PLAYERS: usize = 200;

pub async fn list(
    api: Arc<Api>,
    player: Player,
    request: ListFriendsRequest,
) -> Result<ListFriendsResponse> {
    with_relation(&api, &player.id, &request.relation, &request.page_token).await
}

pub async fn list_for_admin(
    api: Arc<Api>,
    _: Admin,
    request: ListPlayersFriendsRequest,
) -> Result<ListFriendsResponse> {
    let player = accounts::current_id(&api, &request.player_id).await?;
    with_relation(&api, &player, &request.relation, &request.page_token).await
}

async fn with_relation(
    api: &Api,
    player: &str,
    name: &str,
    token: &str,
) -> Result<ListFriendsResponse> {
    let relation = if name.is_empty() { Some(Relation::Friend) } else { Relation::parse(name) };
    let relation = relation.ok_or_else(|| {
        Error::invalid_argument("relation is \"friend\", \"sent\", \"received\" or \"blocked\"")
    })?;
    page(api, player, token, |_, value| value == relation.as_str()).await
}

pub async fn list_mutual(
    api: Arc<Api>,
    player: Player,
    request: ListMutualFriendsRequest,
) -> Result<ListFriendsResponse> {
    let theirs = all_friends(&api, &accounts::open_id(&api, &request.player_id).await?).await?;
    page(&api, &player.id, &request.page_token, |id, value| {
        value == Relation::Friend.as_str() && theirs.contains(id)
    })
    .await
}

pub(super) async fn all_friends(api: &Api, player: &str) -> Result<BTreeSet<String>> {
    let cells = read_all(&*api.store, &Topic::home(player), Scan::of_type(RELATION)).await?;
    Ok(cells
        .into_iter()
        .filter(|cell| cell.value == Relation::Friend.as_str())
        .map(|cell| cell.key)
        .collect())
}

/// `is_wanted` takes the other player and the relation.
async fn page(
    api: &Api,
    player: &str,
    token: &str,
    is_wanted: impl Fn(&str, &str) -> bool + Sync,
) -> Result<ListFriendsResponse> {
    let (home, relations) = (Topic::home(player), Scan::of_type(RELATION));
    let (cells, next_page_token) =
        paging::filled_page(api, &home, relations, token, PAGE_PLAYERS, |cell| {
            is_wanted(&cell.key, &cell.value)
        })
        .await?;
    let cards = concurrently(cells.iter().map(|cell| accounts::card(api, &cell.key))).await?;
    let friends = cells
        .into_iter()
        .zip(cards)
        .map(|(cell, card)| Friend { player_id: cell.key, card: card.into() });
    Ok(ListFriendsResponse { friends: friends.collect(), next_page_token })
}
