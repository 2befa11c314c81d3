//! Recently played with. A match's players are stored once, and each of them has a log with an
//! entry that leads there. All of it expires.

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
const PLAYERS: &str = "players";
const MATCHES_AT_ONCE: usize = 10;
/// Of a match's id, after its time.
const RANDOM_CHARS: usize = 8;
const LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);

pub fn topic(player: &str) -> Topic {
    Topic::trusted(format!("log/matches/{player}"))
}

fn match_topic(id: &str) -> Topic {
    Topic::trusted(format!("match/{id}"))
}

/// Returns a log's entry with the ids of its match's players as the value. An entry that release
/// 0.1.0 wrote has them already.
pub async fn with_players(api: &Api, entry: &Cell) -> Result<Cell> {
    if !entry.value.is_empty() {
        return Ok(entry.clone());
    }
    let players = api.cell(&match_topic(&entry.r#type), PLAYERS, "").await?;
    Ok(Cell { value: players.map(|cell| cell.value).unwrap_or_default(), ..entry.clone() })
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
    let players = Vec::from_iter(BTreeSet::from_iter(players));
    if players.is_empty() {
        return Ok(RecordMatchResponse {});
    }
    let now = api.env.now();
    let expires_at = now + micros(LIFETIME);
    let id = format!("{now:016x}{}", &api.env.random_id()[..RANDOM_CHARS]);
    let list = Cell::new(PLAYERS, "", players.join(" "), now).expiring(expires_at);
    api.store.apply(&match_topic(&id), &[list]).await?;
    let entry = Cell::new(id, server.game, "", now).expiring(expires_at);
    api.post_all(players.iter().map(|player| (topic(player), vec![entry.clone()])).collect())
        .await
        .map(|()| RecordMatchResponse {})
}

pub async fn list(
    api: Arc<Api>,
    player: Player,
    _: ListRecentPlayersRequest,
) -> Result<ListRecentPlayersResponse> {
    let newest = Scan::all().descending().limit(PLAYERS_MAX);
    let mut entries = api.store.scan(&topic(&player.id), &newest).await?;
    entries.retain(|entry| entry.is_live(api.env.now()));
    let mut met = IndexMap::new();
    for entries in entries.chunks(MATCHES_AT_ONCE) {
        let matches = concurrently(entries.iter().map(|entry| with_players(&api, entry))).await?;
        for (entry, Cell { value: players, .. }) in entries.iter().zip(matches) {
            for other in players.split_whitespace().filter(|other| *other != player.id) {
                met.entry(other.to_owned()).or_insert(entry);
            }
        }
        if met.len() >= PLAYERS_MAX {
            break;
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
