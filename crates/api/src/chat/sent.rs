//! Each player's log of their messages and reactions, so that an export or an erasure finds them all.
//! An entry has the type of its cell, and the room and the cell's key as its key.

use guildhall_model::{
    Cell, CellMap, Result, Topic,
    names::{MESSAGE, READ},
    proto::ChatMessage,
    views,
};
use guildhall_store::{Scan, read_all};
use serde_json::{Value, json};

use super::messages::final_marker;
use crate::{Api, concurrently, paging};

const PAGE_ENTRIES: usize = 100;

pub fn topic(player: &str) -> Topic {
    Topic::trusted(format!("log/sent/{player}"))
}

/// Called before the cell is posted.
pub(super) async fn note(api: &Api, player: &str, room: &str, cell: &Cell) -> Result<()> {
    if !player.is_empty() && !cell.deleted {
        let entry = Cell::new(&cell.r#type, format!("{room} {}", cell.key), "", api.env.now());
        api.store.apply(&topic(player), &[entry.expiring(cell.expires_at)]).await?;
    }
    Ok(())
}

fn target(entry: &Cell) -> (&str, &str) {
    entry.key.split_once(' ').unwrap_or_default()
}

/// Marks at a player's own last messages, which under another id would count as unread.
pub async fn read_marks(api: &Api, player: &str) -> Result<Vec<Cell>> {
    let entries = api.store.scan(&topic(player), &Scan::all().descending()).await?;
    let mark = |entry: &Cell| {
        let ((room, key), id) = (target(entry), &entry.r#type);
        let time = views::time_of(id).filter(|_| key == MESSAGE && !entry.deleted)?;
        Some(Cell::new(READ, room, id, time).expiring(entry.expires_at))
    };
    Ok(CellMap::from_iter(entries.iter().filter_map(mark)).into_cells())
}

pub async fn export(api: &Api, player: &str, token: &str) -> Result<(Vec<Value>, String)> {
    let (entries, next) =
        paging::page(api, &topic(player), Scan::all().limit(PAGE_ENTRIES), token).await?;
    let item = async |entry: &Cell| {
        let ((room, key), now) = (target(entry), api.env.now());
        let cell = api
            .cell(&Topic::chat(room), &entry.r#type, key)
            .await?
            .filter(|cell| cell.is_live(now));
        Ok(cell.map(|cell| match views::reaction(&cell) {
            Some((_, emoji)) => {
                json!({"roomId": room, "messageId": cell.r#type, "reaction": emoji})
            }
            None => json!({"roomId": room, "message": cell.parse::<ChatMessage>(now)}),
        }))
    };
    Ok((concurrently(entries.iter().map(item)).await?.into_iter().flatten().collect(), next))
}

/// Each page is struck off when it is done, so that an erasure goes on where it stopped.
pub async fn erase(api: &Api, player: &str) -> Result<()> {
    let (log, mut scan) = (topic(player), Scan::all().limit(PAGE_ENTRIES));
    let erase = async |entry: &Cell| {
        let (room, key) = target(entry);
        let mut cells =
            read_all(&*api.store, &Topic::chat(room), Scan::of_type(&entry.r#type)).await?;
        cells.retain(|cell| key == MESSAGE || cell.key == key);
        api.post_all(
            [(Topic::chat(room), cells.iter().map(|cell| final_marker(api, cell)).collect())]
                .into(),
        )
        .await
    };
    loop {
        let mut entries = api.store.scan(&log, &scan).await?;
        let Some(last) = entries.last() else { return Ok(()) };
        scan = scan.after(&last.r#type, &last.key);
        entries.retain(|entry| !entry.deleted);
        concurrently(entries.iter().map(erase)).await?;
        api.post_all(
            [(log.clone(), entries.iter().map(|entry| final_marker(api, entry)).collect())].into(),
        )
        .await?;
    }
}
