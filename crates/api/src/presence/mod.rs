//! Presence: each game's own keys, and whether the player is online, in the player's topic.

mod invisible;
pub mod keys;
mod online;

use std::sync::Arc;

use guildhall_model::{
    Cell, Error, Result, Topic,
    names::{HIDDEN_PREFIX, presence_type},
    proto::{SetPresenceRequest, SetPresenceResponse},
};

pub use self::{
    invisible::{hidden, reveal, show},
    online::{Connections, Key, LINGER, Online, away_since, end_online, restore_online},
};
use crate::{Api, accounts, auth::Player, game_settings};

pub async fn set(
    api: Arc<Api>,
    player: Player,
    request: SetPresenceRequest,
) -> Result<SetPresenceResponse> {
    let SetPresenceRequest { values, timestamp, remove } = request;
    let cells = keys::changes(&api, &presence_type(&player.game), values, &remove, timestamp)?;
    let rules = game_settings::of(&api, &player.game).await?;
    if let Some(cell) = cells.iter().find(|cell| rules.is_reserved(&cell.key)) {
        return Err(Error::permission_denied(format!(
            "only the game's server may set the key {:?}",
            cell.key
        )));
    }
    let topic = Topic::player(&player.id);
    let _turn = api.turns.take(&topic).await;
    let cells = prepare(&api, &player.id, &player.game, cells).await?;
    show(&api, topic, cells).await.map(|()| SetPresenceResponse {})
}

/// Stamps changes to one game's keys, and checks that they stay within the limits. The caller holds
/// the turn of the player's topic.
pub async fn prepare(api: &Api, player: &str, game: &str, cells: Vec<Cell>) -> Result<Vec<Cell>> {
    let (r#type, what) = (presence_type(game), "a player's presence in one game");
    let mut known = keys::read(api, &Topic::player(player), &r#type).await?;
    if accounts::recent(api, player).await?.value.settings.is_invisible() {
        for cell in hidden(api, player, &format!("{HIDDEN_PREFIX}{type}")).await? {
            known.merge(cell);
        }
    }
    keys::stamp_within_limits(api, known, what, cells)
}
