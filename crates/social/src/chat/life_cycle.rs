//! Each player has a log of their messages and reactions, so that an export or an erasure finds them
//! all. An entry has the type of the cell that it leads to. Its key is the room and that cell's key.
//! A message's entry has the game that it was sent from as its value.
//! Routers also keep the day's retry keys in this log. Those have expired, and lead nowhere.

use guildhall_core::{hidden_in, prelude::*};
use guildhall_identity::accounts::PlayerData;
use guildhall_model::views;

use super::Chat;

const PAGE_ENTRIES: usize = 100;

pub fn log_topic(player: &str) -> Topic {
    Topic::trusted(format!("log/sent/{player}"))
}

pub fn log_key(room: &str, key: &str) -> String {
    format!("{room} {key}")
}

/// Returns the room and the key of the cell that an entry leads to.
fn target(entry: &Cell) -> (&str, &str) {
    entry.key.split_once(' ').unwrap_or_default()
}

impl Chat {
    /// Adds a reaction to its author's log. Call it before the reaction is posted. For a message, the
    /// room's router does the same.
    pub(super) async fn log_sent(&self, player: &str, room: &str, cell: &Cell) -> Result<()> {
        if cell.deleted {
            return Ok(());
        }
        let entry = Cell::new(&cell.r#type, log_key(room, &cell.key), "", self.core.now());
        self.core.post_one(log_topic(player), entry.expiring(cell.expires_at)).await
    }

    /// Returns the log that an entry leads to, and the markers that delete its target there.
    async fn markers_for_target(&self, entry: &Cell) -> Result<(Topic, Vec<Cell>)> {
        let (room, key) = target(entry);
        let log = Topic::chat(room);
        let mut cells = self.core.cells(&log, Scan::of_type(&entry.r#type)).await?;
        // A message takes everyone's reactions with it.
        cells.retain(|cell| key == MESSAGE || cell.key == key);
        self.withdraw_mentions(room, &cells).await?;
        Ok((log, self.final_markers(&cells)))
    }

    async fn delete_targets(&self, entries: &[Cell]) -> Result<()> {
        let entries = entries.iter().filter(|entry| views::time_of(&entry.r#type).is_some());
        let mut by_log = BTreeMap::<Topic, CellMap>::new();
        for (log, markers) in
            concurrently(entries.map(|entry| self.markers_for_target(entry))).await?
        {
            let all = by_log.entry(log).or_default();
            markers.into_iter().for_each(|marker| _ = all.merge(marker));
        }
        self.post_to_logs(by_log).await
    }

    /// Names another account as the author of what some entries lead to.
    async fn add_later_author(&self, entries: &[Cell], account: &str) -> Result<()> {
        let read = async |entry: &Cell| {
            let (room, key) = target(entry);
            let log = Topic::chat(room);
            let cell = self.core.cell(&log, &entry.r#type, key).await?;
            Ok((log, cell.filter(|cell| cell.is_live(self.core.now()))))
        };
        let entries = entries.iter().filter(|entry| entry.is_live(self.core.now()));
        let mut by_log = BTreeMap::<Topic, CellMap>::new();
        for (log, cell) in concurrently(entries.map(read)).await? {
            if let Some(cell) = cell.and_then(|cell| hidden_in::with_later_author(&cell, account)) {
                by_log.entry(log).or_default().merge(cell);
            }
        }
        self.post_to_logs(by_log).await
    }

    async fn post_to_logs(&self, by_log: BTreeMap<Topic, CellMap>) -> Result<()> {
        let post = |(log, cells): (_, CellMap)| self.core.post_in_bulk(log, cells.into_cells());
        concurrently(by_log.into_iter().map(post)).await.map(drop)
    }
}

#[async_trait]
impl PlayerData for Chat {
    fn export_section(&self) -> Option<&'static str> {
        Some("chat")
    }

    async fn export(&self, player: &str, page_token: &str) -> Result<Page<Value>> {
        let page =
            self.core.page(&log_topic(player), Scan::all().limit(PAGE_ENTRIES), page_token).await?;
        page.load_each(async |entry| {
            let (room, key) = target(&entry);
            let now = self.core.now();
            let cell = self.core.cell(&Topic::chat(room), &entry.r#type, key).await?;
            Ok(cell.filter(|cell| cell.is_live(now)).map(|cell| match views::reaction(&cell) {
                Some((_, emoji)) => {
                    json!({"roomId": room, "messageId": cell.r#type, "reaction": emoji})
                }
                None => {
                    json!({"roomId": room, "message": hidden_in::parse::<ChatMessage>(&cell, now)})
                }
            }))
        })
        .await
    }

    fn keeps_former_ids(&self) -> bool {
        true
    }

    fn follows_merge(&self, cell: &Cell) -> bool {
        cell.r#type == READ
    }

    /// Blocks and friendships move to the current id, and must still cover the older messages.
    async fn point_to_current_id(&self, former: &str, current: &str) -> Result<()> {
        let mut scan = Scan::all().limit(PAGE_ENTRIES);
        loop {
            let entries = self.core.store.scan(&log_topic(former), &scan).await?;
            self.add_later_author(&entries, current).await?;
            let Some(last) = entries.get(PAGE_ENTRIES - 1) else { return Ok(()) };
            scan = scan.after(&last.r#type, &last.key);
        }
    }

    async fn merge(&self, from: &str, into: &str) -> Result<()> {
        // The player's own last messages would count as unread under another id, so they are marked.
        let entries = self.core.store.scan(&log_topic(from), &Scan::all().descending()).await?;
        let mark = |entry: &Cell| {
            let (room, key) = target(entry);
            let time =
                views::time_of(&entry.r#type).filter(|_| key == MESSAGE && !entry.deleted)?;
            Some(Cell::new(READ, room, &entry.r#type, time).expiring(entry.expires_at))
        };
        let marks = CellMap::from_iter(entries.iter().filter_map(mark));
        self.core.post(Topic::home(into), marks.into_cells()).await?;
        self.merge_direct_rooms(from, into).await
    }

    /// Each page is deleted from the log when it is done, so an erasure goes on where it stopped.
    async fn erase(&self, player: &str) -> Result<()> {
        let mut scan = Scan::all().limit(PAGE_ENTRIES);
        loop {
            let mut entries = self.core.store.scan(&log_topic(player), &scan).await?;
            let Some(last) = entries.last() else { return Ok(()) };
            scan = scan.after(&last.r#type, &last.key);
            entries.retain(|entry| !entry.deleted);
            self.delete_targets(&entries).await?;
            self.core.post(log_topic(player), self.final_markers(&entries)).await?;
        }
    }
}
