//! Recently played with: a log for each player, with one expiring entry for each match.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use guildhall_model::{
    Cell, Result, Topic, micros,
    names::{Relation, check_count},
    proto::{
        ListRecentPlayersRequest, ListRecentPlayersResponse, RecentPlayer, RecordMatchRequest,
        RecordMatchResponse,
    },
};
use guildhall_store::Scan;
use indexmap::IndexMap;

use super::contact::relations;
use crate::{
    Api, accounts,
    auth::{GameServer, Player},
    concurrently,
};

const PLAYERS_MAX: usize = 100;
const LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);

pub fn topic(player: &str) -> Topic {
    Topic::trusted(format!("log/matches/{player}"))
}

pub async fn record_match(
    api: Arc<Api>,
    server: GameServer,
    request: RecordMatchRequest,
) -> Result<RecordMatchResponse> {
    check_count("playerIds", request.player_ids.len(), PLAYERS_MAX)?;
    let players = concurrently(
        request.player_ids.iter().map(|id| accounts::id_in_game(&api, id, &server.game)),
    )
    .await?;
    let (players, now) = (Vec::from_iter(BTreeSet::from_iter(players)), api.env.now());
    let entry = Cell::new(format!("{now:016x}"), server.game, players.join(" "), now)
        .expiring(now + micros(LIFETIME));
    api.post_all(players.iter().map(|player| (topic(player), vec![entry.clone()])).collect())
        .await
        .map(|()| RecordMatchResponse {})
}

pub async fn list(
    api: Arc<Api>,
    player: Player,
    _: ListRecentPlayersRequest,
) -> Result<ListRecentPlayersResponse> {
    let matches =
        api.store.scan(&topic(&player.id), &Scan::all().descending().limit(PLAYERS_MAX)).await?;
    let mut met = IndexMap::new();
    for entry in matches.iter().filter(|entry| entry.is_live(api.env.now())) {
        for other in entry.value.split(' ').filter(|other| *other != player.id) {
            met.entry(other).or_insert(entry);
        }
    }
    met.truncate(PLAYERS_MAX);
    let cards = concurrently(met.keys().map(|id| accounts::card(&api, id))).await?;
    let mut players = IndexMap::new();
    for (card, entry) in
        cards.into_iter().zip(met.values()).filter_map(|(card, entry)| Some((card?, entry)))
    {
        players.entry(card.player_id.clone()).or_insert(RecentPlayer {
            card: card.into(),
            game: entry.key.clone(),
            played_at: entry.timestamp,
        });
    }
    let relations =
        relations(&api, &player.id, &Vec::from_iter(players.keys().map(String::as_str))).await?;
    players.retain(|id, _| *id != player.id && relations.get(id) != Some(&Relation::Blocked));
    Ok(ListRecentPlayersResponse { players: players.into_values().collect() })
}
