//! Each player's list of the records that name them, so that a merge or an erasure finds them all.
//! An entry is added before its record is made. No client can follow the topic.

use std::collections::BTreeMap;

use guildhall_model::{
    Cell, Result, Topic,
    limits::{BATCH_CELLS_MAX, TIMESTAMP_AHEAD_MAX},
    micros,
};
use guildhall_store::{Scan, read_all};

use crate::{Api, concurrently};

pub fn topic(player: &str) -> Topic {
    Topic::trusted(format!("index/{player}"))
}

/// Takes distinct pairs of a player and a key.
pub async fn add(api: &Api, r#type: &str, entries: Vec<(&str, &str)>) -> Result<()> {
    write(api, entries, |key| Cell::new(r#type, key, "", api.env.now())).await
}

/// For records that can never be made again. The stamp is above that of any clock's entry.
pub async fn remove(api: &Api, r#type: &str, entries: Vec<(&str, &str)>) -> Result<()> {
    write(api, entries, |key| {
        Cell::marker(r#type, key, api.env.now() + micros(TIMESTAMP_AHEAD_MAX))
    })
    .await
}

async fn write(api: &Api, entries: Vec<(&str, &str)>, cell: impl Fn(&str) -> Cell) -> Result<()> {
    let mut topics = BTreeMap::<Topic, Vec<Cell>>::new();
    for (player, key) in entries {
        topics.entry(topic(player)).or_default().push(cell(key));
    }
    let mut writes = Vec::new();
    for (topic, cells) in &topics {
        for cells in cells.chunks(BATCH_CELLS_MAX) {
            writes.push(async move { Ok(api.store.apply(topic, cells).await.map(drop)?) });
        }
    }
    concurrently(writes).await.map(drop)
}

/// With those lately removed, since a call that was under way may have made its record afterwards.
pub async fn list(api: &Api, player: &str, r#type: &str) -> Result<Vec<String>> {
    let cells = read_all(&*api.store, &topic(player), Scan::of_type(r#type)).await?;
    Ok(cells.into_iter().map(|cell| cell.key).collect())
}
