//! Presence: each game's own keys, and whether the player is online. Both are in the player's topic.

mod invisible;
pub mod keys;
mod online;

use guildhall_core::prelude::*;
use guildhall_identity::{
    accounts::{Accounts, PlayerData},
    games::Games,
};
use parking_lot::Mutex;

use crate::visibility;

pub struct Presence {
    core: Arc<Core>,
    accounts: Arc<Accounts>,
    games: Arc<Games>,
    connections: Mutex<online::Connections>,
    pub offline_listeners: Listeners<dyn OfflineListener>,
}

#[async_trait]
pub trait OfflineListener: Send + Sync {
    /// Is called at least once for each connection that ends, also if its node has died. The player
    /// may still have other connections.
    async fn disconnected(&self, player: &str, game: &str, at: Timestamp) -> Result<()>;
}

impl Presence {
    pub fn install(app: &mut App) {
        let presence = app
            .add(Self {
                core: app.core(),
                accounts: app.feature(),
                games: app.feature(),
                connections: Mutex::default(),
                offline_listeners: Listeners::default(),
            })
            .call(PRESENCE_SERVICE_SET_SPEC, Self::set)
            .task(Self::delete_online_key)
            .finish();
        presence.accounts.player_data.add(presence.clone());
        app.stream_observers.push(presence.clone());
        app.core.env.spawn(presence.restore_online_keys());
    }

    async fn set(&self, player: Player, request: SetPresenceRequest) -> Result<()> {
        let SetPresenceRequest { values, timestamp, remove } = request;
        let cells = keys::changes(
            &presence_type(&player.game),
            values,
            &remove,
            timestamp,
            self.core.now(),
        )?;
        let rules = self.games.rules(&player.game).await?;
        keys::check_not_reserved(&cells, &rules.settings.reserved_presence_keys)?;
        let _lock = self.core.lock(Topic::player(&player.id).as_str()).await;
        let cells = self.stamp(&player.id, &player.game, cells).await?;
        self.show(&player.id, cells).await
    }

    /// Stamps changes to one game's keys, and checks that they stay within the limits. The caller
    /// holds the lock of the player's topic.
    pub async fn stamp(&self, player: &str, game: &str, cells: Vec<Cell>) -> Result<Vec<Cell>> {
        let mut known =
            self.core.node.cells_of_type(&Topic::player(player), &presence_type(game)).await?;
        if self.accounts.recent(player).await?.settings.is_invisible() {
            known.extend(self.hidden(player, game).await?);
        }
        keys::Limits::PRESENCE.stamp(
            "a player's presence in one game",
            known,
            cells,
            self.core.now(),
        )
    }
}

#[async_trait]
impl PlayerData for Presence {
    fn export_section(&self) -> Option<&'static str> {
        Some("player")
    }

    async fn export(&self, player: &str, page_token: &str) -> Result<Page<Value>> {
        let topic = Topic::player(player);
        let mut page = self.core.page(&topic, Scan::all(), page_token).await?;
        page.items = visibility::unfiltered(&topic, &page.items);
        Ok(page.filter_map(|cell| Some(json!(cell))))
    }

    /// Two players' keys for one game would make no sense together. So a game's keys move only if the
    /// account that stays has none for that game.
    async fn merge(&self, from: &str, into: &str) -> Result<()> {
        self.reveal(from).await?;
        let held = CellMap::from_iter(self.core.cells(&Topic::player(into), Scan::all()).await?);
        let mut cells = self.core.cells(&Topic::player(from), Scan::all()).await?;
        cells.retain(|cell| {
            let is_unplayed = held.of_type(&cell.r#type).next().is_none();
            cell.is_live(self.core.now()) && cell.r#type.starts_with(PRESENCE_PREFIX) && is_unplayed
        });
        self.show(into, cells).await
    }

    async fn turn_visible(&self, player: &str) -> Result<()> {
        self.reveal(player).await
    }
}
