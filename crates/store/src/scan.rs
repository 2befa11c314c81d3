//! Ranges of a topic's cells, and the reads built on them.

use guildhall_model::{Cell, Topic, limits::LOG_WINDOW_CELLS};

use crate::{Result, Store};

/// Keeps one read short, for the store and for the thread that waits on it.
const PAGE_CELLS: usize = 1000;

/// Sorts after the name it is added to, and before any longer name, since names have no control
/// characters.
const JUST_AFTER: char = '\u{1}';

/// A range of addresses within one topic.
#[derive(Clone, Debug)]
pub struct Scan {
    /// The lowest type and key, included.
    pub from: (String, String),
    /// The highest type and key, excluded.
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

    /// The keys of one type that start with `prefix` and then `separator`, which is ASCII.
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

    /// What is left of the range once everything up to this address has been read.
    pub fn after(mut self, r#type: &str, key: &str) -> Self {
        if self.descending {
            let bound = (r#type.to_owned(), key.to_owned());
            self.until = Some(self.until.into_iter().fold(bound, Ord::min));
        } else {
            self.from = self.from.max((r#type.into(), format!("{key}{JUST_AFTER}")));
        }
        self
    }

    /// Whether this is the first page of the whole topic.
    pub fn is_from_the_start(&self) -> bool {
        !self.descending && self.until.is_none() && self.from == Default::default()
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

/// What a sync sends, in order of address: all of a state topic, or a log's newest entries.
pub async fn snapshot(store: &dyn Store, topic: &Topic) -> Result<Vec<Cell>> {
    if !topic.is_log() {
        return read_all(store, topic, Scan::all()).await;
    }
    let mut cells =
        store.scan(topic, &Scan::all().descending().limit(LOG_WINDOW_CELLS + 1)).await?;
    if cells.len() > LOG_WINDOW_CELLS
        && let Some(outside) = cells.pop()
        && cells[0].r#type != outside.r#type
    {
        // Leave out an entry that the window would cut in two, unless it is the only one.
        cells.retain(|cell| cell.r#type != outside.r#type);
    }
    cells.reverse();
    Ok(cells)
}
