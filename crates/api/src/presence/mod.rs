//! Presence: each game's own keys, and whether the player is online, in the player's topic.

mod online;

use std::sync::Arc;

use guildhall_model::{
    Cell, CellMap, Error, Result, Topic,
    limits::{PRESENCE_BYTES_MAX, PRESENCE_KEYS_MAX},
    names::presence_type,
    proto::{SetPresenceRequest, SetPresenceResponse},
};
use guildhall_store::{Scan, read_all};

pub use self::online::{Connections, LINGER, Online, end_online, restore_online};
use crate::{Api, auth::Player, topics};

pub async fn set(
    api: Arc<Api>,
    player: Player,
    request: SetPresenceRequest,
) -> Result<SetPresenceResponse> {
    let SetPresenceRequest { values, timestamp, remove } = request;
    let (now, r#type) = (api.env.now(), presence_type(&player.game));
    Cell::check_timestamp(timestamp, now)?;
    if values.len() + remove.len() > PRESENCE_KEYS_MAX {
        return Err(too_many_keys());
    }
    if remove.iter().any(|key| values.contains_key(key)) {
        return Err(Error::invalid_argument("a key is in both values and remove"));
    }
    let values = values.into_iter().map(|(key, value)| Cell::new(&r#type, key, value, timestamp));
    let cells = Vec::from_iter(
        values.chain(remove.iter().map(|key| Cell::marker(&r#type, key, timestamp))),
    );
    for cell in &cells {
        let field = if cell.deleted { "remove: a " } else { "values: a " };
        cell.check(now).map_err(|error| topics::in_field(field, error))?;
    }
    if !cells.is_empty() {
        let topic = Topic::player(&player.id);
        let _turn = api.turns.take(&topic).await;
        let cells = prepare(&api, &topic, &r#type, cells).await?;
        api.post(topic, cells).await?;
    }
    Ok(SetPresenceResponse {})
}

/// Stamps changes to one game's keys, and checks that they stay within the limits. The caller
/// holds the topic's turn.
pub async fn prepare(
    api: &Api,
    topic: &Topic,
    r#type: &str,
    cells: Vec<Cell>,
) -> Result<Vec<Cell>> {
    let mut keys = CellMap::from_iter(read_all(&*api.store, topic, Scan::of_type(r#type)).await?);
    let size = |keys: &CellMap| (keys.iter().count(), keys.iter().map(Cell::weight).sum::<usize>());
    let (count_before, bytes_before) = size(&keys);
    let cells = topics::stamp(cells, &mut keys, api.env.now());
    let (count, bytes) = size(&keys);
    if count > PRESENCE_KEYS_MAX.max(count_before) {
        return Err(too_many_keys());
    }
    if bytes > PRESENCE_BYTES_MAX.max(bytes_before) {
        return Err(Error::resource_exhausted(format!(
            "a player's presence in one game is limited to {PRESENCE_BYTES_MAX} bytes"
        )));
    }
    Ok(cells)
}

fn too_many_keys() -> Error {
    Error::resource_exhausted(format!(
        "a player's presence in one game is limited to {PRESENCE_KEYS_MAX} keys, counting those \
         removed in the last 24 hours"
    ))
}
