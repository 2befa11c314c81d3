//! The players that someone has recently played with.
//!
//! A match's players are stored once. Each of them has a log with an entry that leads there. All of
//! it expires.

use guildhall_core::prelude::*;
use guildhall_identity::{
    accounts::{Accounts, PlayerData},
    games::Games,
};
use indexmap::IndexMap;

use crate::friends::Friends;

const PLAYERS_MAX: usize = 100;
const PLAYERS: &str = "players";
const MATCHES_AT_ONCE: usize = 10;
/// Each match on a page of an export may name a hundred players.
const PAGE_MATCHES: usize = 200;
const LIFETIME: Duration = days(14);

pub struct Matches {
    core: Arc<Core>,
    accounts: Arc<Accounts>,
    games: Arc<Games>,
    friends: Arc<Friends>,
}

fn log_topic(player: &str) -> Topic {
    Topic::trusted(format!("log/matches/{player}"))
}

fn match_topic(id: &str) -> Topic {
    Topic::trusted(format!("match/{id}"))
}

impl Matches {
    pub fn install(app: &mut App) {
        let matches = app
            .add(Self {
                core: app.core(),
                accounts: app.feature(),
                games: app.feature(),
                friends: app.feature(),
            })
            .call(GAME_SERVICE_RECORD_MATCH_SPEC, Self::record)
            .call(FRIEND_SERVICE_LIST_RECENT_SPEC, Self::list_players)
            .finish();
        matches.accounts.player_data.add(matches.clone());
    }

    /// Returns a log's entry with the ids of its match's players as the value. An entry that release
    /// 0.1.0 wrote has them already.
    async fn with_players(&self, mut entry: Cell) -> Result<Cell> {
        if entry.value.is_empty() {
            let players = self.core.cell(&match_topic(&entry.r#type), PLAYERS, "").await?;
            entry.value = players.unwrap_or_default().value;
        }
        Ok(entry)
    }

    async fn record(&self, server: GameServer, request: RecordMatchRequest) -> Result<()> {
        check_count("playerIds", request.player_ids.len(), PLAYERS_MAX)?;
        let players =
            request.player_ids.iter().map(|id| self.accounts.id_in_game(id, &server.game));
        let players = Vec::from_iter(BTreeSet::from_iter(concurrently(players).await?));
        if players.is_empty() {
            return Ok(());
        }
        let now = self.core.now();
        let expires_at = now + micros(LIFETIME);
        let id = self.core.new_entry_id(now);
        let list = Cell::new(PLAYERS, "", players.join(" "), now).expiring(expires_at);
        self.core.post_one(match_topic(&id), list).await?;
        let entry = Cell::new(id, server.game, "", now).expiring(expires_at);
        self.core
            .post_all(
                players.iter().map(|player| (log_topic(player), vec![entry.clone()])).collect(),
            )
            .await
    }

    async fn list_players(
        &self,
        player: Player,
        _: ListRecentPlayersRequest,
    ) -> Result<ListRecentPlayersResponse> {
        Ok(ListRecentPlayersResponse { players: self.recent_players(&player).await? })
    }

    pub async fn recent_players(&self, player: &Player) -> Result<Vec<RecentPlayer>> {
        let newest = Scan::all().descending().limit(PLAYERS_MAX);
        let mut entries = self.core.page(&log_topic(&player.id), newest, "").await?.items;
        let policy = self.games.policy();
        entries.retain(|entry| policy.reveals(&entry.key, &player.game));
        // This has the newest match with each other player.
        let mut met = IndexMap::new();
        for entries in entries.chunks(MATCHES_AT_ONCE) {
            let matches =
                concurrently(entries.iter().map(|entry| self.with_players(entry.clone()))).await?;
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

        // A card has the player's current id, which two of the ids may share after a merge.
        let cards = concurrently(met.keys().map(|id| self.accounts.card(id, &player.game))).await?;
        let mut players = IndexMap::new();
        for (card, entry) in cards.into_iter().zip(met.values()) {
            let Some(card) = card else { continue };
            players.entry(card.player_id.clone()).or_insert(RecentPlayer {
                card: card.into(),
                game: entry.key.clone(),
                played_at: entry.timestamp,
            });
        }
        let relations = self.friends.relations(&player.id, players.keys().collect()).await?;
        players.retain(|id, _| *id != player.id && relations.get(id) != Some(&Relation::Blocked));
        Ok(players.into_values().collect())
    }
}

#[async_trait]
impl PlayerData for Matches {
    fn export_section(&self) -> Option<&'static str> {
        Some("matches")
    }

    async fn export(&self, player: &str, page_token: &str) -> Result<Page<Value>> {
        let page =
            self.core.page(&log_topic(player), Scan::all().limit(PAGE_MATCHES), page_token).await?;
        page.load_each(async |entry| Ok(Some(json!(self.with_players(entry).await?)))).await
    }

    async fn merge(&self, from: &str, into: &str) -> Result<()> {
        let entries = self.core.cells_missing_in(&log_topic(into), &log_topic(from)).await?;
        self.core.post(log_topic(into), entries).await?;
        self.erase(from).await
    }

    async fn erase(&self, player: &str) -> Result<()> {
        self.core.wipe(log_topic(player)).await
    }
}
