//! The writes that share one sync to disk.

use fjall::{PersistMode, Slice};
use foldhash::fast::RandomState;
use guildhall_model::{Cell, Timestamp, Topic};
use indexmap::IndexMap;

use super::{
    format::{self, Table},
    tables::Tables,
};
use crate::{Horizon, Result, Row};

/// A group closes at this size, so that its first write is not kept waiting for long.
const GROUP_BYTES_MAX: usize = 4 * 1024 * 1024;
const PURGE_ROWS_MAX: usize = 2000;

/// Changes that later jobs of the group see, but readers do not until they are on disk.
pub struct Group<'a> {
    tables: &'a Tables,
    /// In the order of writing, in which neighbours share a path through fjall's skip list.
    rows: IndexMap<(Table, Vec<u8>), Change, RandomState>,
    bytes: usize,
}

struct Change {
    /// Of the row that is on disk.
    old_purge_time: Option<Timestamp>,
    value: Option<Slice>,
}

impl<'a> Group<'a> {
    pub fn new(tables: &'a Tables) -> Self {
        Self { tables, rows: IndexMap::default(), bytes: 0 }
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= GROUP_BYTES_MAX
    }

    pub fn apply(
        &mut self,
        topic: &Topic,
        cells: Vec<Cell>,
        now: Timestamp,
        horizon: Horizon,
    ) -> Result<Vec<Cell>> {
        // Every read comes first, so that a failed one leaves none of the batch in the group.
        let mut standing = Vec::with_capacity(cells.len());
        let mut changes = Vec::with_capacity(cells.len());
        self.tables.hot.expect_change(topic);
        let are_sure = self.tables.hot.sure_to_win(topic, &cells, now);
        for (cell, is_sure) in cells.into_iter().zip(are_sure) {
            let row = (Table::Cells, format::cell_key(topic, cell.address()));
            let needs_no_read = is_sure && !self.rows.contains_key(&row);
            let (old_purge_time, stored) =
                if needs_no_read { (None, None) } else { self.read(&row)? };
            match stored.map(|bytes| format::decode_cell(cell.address(), &bytes)).transpose()? {
                Some(stored) if !cell.beats(&stored) => standing.push(stored),
                _ => {
                    let value =
                        Some(format::encode_cell(&cell, horizon.purge_time(&cell, now)).into());
                    changes.push((row, Change { old_purge_time, value }));
                    standing.push(cell);
                }
            }
        }
        for (row, change) in changes {
            self.write(row, change);
        }
        Ok(standing)
    }

    pub fn swap(
        &mut self,
        key: String,
        expected: Option<Timestamp>,
        next: &Row,
        purge_time: Option<Timestamp>,
        now: Timestamp,
    ) -> Result<bool> {
        let row = (Table::Records, key.into_bytes());
        let (old_purge_time, stored) = self.read(&row)?;
        let stored = format::current_row(stored.as_deref(), now)?;
        let matches = stored.map(|stored| stored.version) == expected;
        if matches {
            let value = Some(format::encode_row(next, purge_time).into());
            self.write(row, Change { old_purge_time, value });
        }
        Ok(matches)
    }

    /// Removes some of the rows whose time has come, and says whether more may be due.
    pub fn purge(&mut self, now: Timestamp) -> Result<bool> {
        let mut seen = 0;
        for entry in self.tables.purges.range(..now.to_be_bytes()).take(PURGE_ROWS_MAX) {
            seen += 1;
            let purge_key = entry.key()?;
            let (table, key) = format::purge_target(&purge_key)?;
            let row = (table, key.to_vec());
            if !self.rows.contains_key(&row) {
                let (old_purge_time, _) = self.read(&row)?;
                self.write(row, Change { old_purge_time, value: None });
            }
        }
        Ok(seen == PURGE_ROWS_MAX)
    }

    /// Returns the purge time on disk, and the value as the group sees it.
    fn read(&self, row: &(Table, Vec<u8>)) -> Result<(Option<Timestamp>, Option<Slice>)> {
        if let Some(change) = self.rows.get(row) {
            return Ok((change.old_purge_time, change.value.clone()));
        }
        let value = self.tables.of(row.0).get(&row.1)?;
        Ok((value.as_deref().map(format::purge_time).transpose()?.flatten(), value))
    }

    fn write(&mut self, row: (Table, Vec<u8>), change: Change) {
        self.bytes += row.1.len() + change.value.as_deref().map_or(0, <[u8]>::len);
        self.rows.insert(row, change);
    }

    /// fjall syncs its journal before it makes a batch readable.
    pub fn commit(self) -> Result<()> {
        let Tables { database, purges, hot, .. } = self.tables;
        let mut batch = database.batch().durability(Some(PersistMode::SyncData));
        for ((table, key), Change { old_purge_time, value }) in &self.rows {
            let purge_time = value.as_deref().map(format::purge_time).transpose()?.flatten();
            if purge_time != *old_purge_time {
                if let Some(time) = old_purge_time {
                    batch.remove(purges, format::purge_key(*time, *table, key));
                }
                if let Some(time) = purge_time {
                    batch.insert(purges, format::purge_key(time, *table, key), []);
                }
            }
            match value {
                Some(value) => batch.insert(self.tables.of(*table), key, value.clone()),
                None => batch.remove(self.tables.of(*table), key),
            }
        }
        batch.commit()?;

        let cells = self.rows.iter().filter(|((table, _), _)| *table == Table::Cells);
        hot.apply(cells.filter_map(|((_, key), Change { value, .. })| {
            let (topic, address) = format::split_cell_key(key).ok()?;
            Some((topic, address, move || format::decode_cell(address, value.as_ref()?).ok()))
        }));
        Ok(())
    }
}
