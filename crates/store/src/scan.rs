//! Ranges of a topic's cells, and the reads built on them.

use guildhall_model::{Cell, Topic, limits::LOG_WINDOW_CELLS};

use crate::{Result, Store};

/// This limit keeps one read short, both for the store and for the thread that waits for it.
const PAGE_CELLS: usize = 1000;

/// The cell before a log's window shows whether the window's oldest entry is whole.
pub const LOG_CELLS_READ: usize = LOG_WINDOW_CELLS + 1;

/// A name with this character appended sorts after the name itself, and before every longer name
/// that starts with it. That is so because names have no control characters.
const JUST_AFTER: char = '\u{1}';

/// A range of addresses within one topic.
#[derive(Clone, Debug)]
pub struct Scan {
    /// The type and key at which the range starts. This address is included.
    pub from: (String, String),
    /// The type and key at which the range ends. This address is excluded.
    pub until: Option<(String, String)>,
    pub descending: bool,
    pub limit: usize,
}

impl Scan {
    pub fn all() -> Self {
        Self { from: Default::default(), until: None, descending: false, limit: PAGE_CELLS }
    }

    pub fn of_type(r#type: &str) -> Self {
        Self {
            from: (r#type.into(), String::new()),
            until: Some((format!("{type}{JUST_AFTER}"), String::new())),
            ..Self::all()
        }
    }

    /// Selects the keys of one type that start with `prefix` and then `separator`. The separator
    /// must be ASCII.
    pub fn under(r#type: &str, prefix: &str, separator: u8) -> Self {
        let bound = |last: u8| (r#type.into(), format!("{prefix}{}", char::from(last)));
        Self { from: bound(separator), until: Some(bound(separator + 1)), ..Self::all() }
    }

    pub fn descending(self) -> Self {
        Self { descending: true, ..self }
    }

    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Returns the part of the range that is left once everything up to this address has been read.
    pub fn after(mut self, r#type: &str, key: &str) -> Self {
        if self.descending {
            let bound = (r#type.to_owned(), key.to_owned());
            self.until = Some(self.until.into_iter().fold(bound, Ord::min));
        } else {
            self.from = self.from.max((r#type.into(), format!("{key}{JUST_AFTER}")));
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.until.as_ref().is_some_and(|until| *until <= self.from)
    }
}

/// Reads a whole range, page by page.
pub async fn read_all(store: &dyn Store, topic: &Topic, mut scan: Scan) -> Result<Vec<Cell>> {
    let mut cells = store.scan(topic, &scan).await?;
    let mut page_len = cells.len();
    while let Some(last) = cells.last().filter(|_| page_len == scan.limit) {
        scan = scan.after(&last.r#type, &last.key);
        let page = store.scan(topic, &scan).await?;
        page_len = page.len();
        cells.extend(page);
    }
    Ok(cells)
}

/// Reads the cells that a sync is made from, in order of address. For a state topic, these are all
/// its cells. For a log, they are its newest cells, with one more than a [`window`] has.
///
/// Returns `None` as soon as the cells weigh more than `bytes_max`.
pub async fn snapshot_within(
    store: &dyn Store,
    topic: &Topic,
    bytes_max: usize,
) -> Result<Option<Vec<Cell>>> {
    if topic.is_log() {
        let mut cells = store.scan(topic, &Scan::all().descending().limit(LOG_CELLS_READ)).await?;
        cells.reverse();
        return Ok(Some(cells));
    }
    let mut scan = Scan::all();
    let mut cells = Vec::new();
    let mut bytes = 0;
    loop {
        let page = store.scan(topic, &scan).await?;
        bytes += page.iter().map(Cell::weight).sum::<usize>();
        if bytes > bytes_max {
            return Ok(None);
        }
        let rest = page.get(scan.limit - 1).map(|last| scan.clone().after(&last.r#type, &last.key));
        cells.extend(page);
        let Some(rest) = rest else { return Ok(Some(cells)) };
        scan = rest;
    }
}

/// Does the same for a topic of any size.
pub async fn snapshot(store: &dyn Store, topic: &Topic) -> Result<Vec<Cell>> {
    Ok(snapshot_within(store, topic, usize::MAX).await?.unwrap_or_default())
}

/// Returns the newest of a log's cells, up to `size` of them. It leaves out an entry that would be
/// cut in two. The newest entry is never left out, even if it alone is larger than `size`.
pub fn window(cells: &[Cell], size: usize) -> &[Cell] {
    let (outside, inside) = cells.split_at(cells.len().saturating_sub(size));
    let Some(last_outside) = outside.last() else { return inside };
    match inside.iter().position(|cell| cell.r#type != last_outside.r#type) {
        Some(first_whole) => &inside[first_whole..],
        None => {
            let start = cells.partition_point(|cell| cell.r#type < last_outside.r#type);
            &cells[start.max(cells.len().saturating_sub(LOG_WINDOW_CELLS))..]
        }
    }
}
