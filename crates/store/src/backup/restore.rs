use std::{io::Read, time::Duration};

use futures::{TryStreamExt, stream};
use guildhall_env::{Backoff, Env};
use guildhall_model::{Cell, Topic};

use super::{BackupError, Reader, Summary};
use crate::{Row, Store, StoreError, Stored};

/// The key of the record that tracks a restore. Its value is the backup's checksum. Its version is
/// `BEGUN` or `DONE`.
const PROGRESS_KEY: &str = "restore";
const BEGUN: i64 = 1;
const DONE: i64 = 2;
/// The key of the shard map. Every server writes this record, and so does a restore. It therefore
/// shows that a store has been used.
const SHARD_MAP_KEY: &str = "cluster/";

const WRITES_AT_ONCE: usize = 64;
/// A write takes no more cells once it has this many bytes. Cassandra warns about larger batches.
const BATCH_BYTES: usize = 32 * 1024;
const ATTEMPTS: usize = 6;

enum Write {
    Cells(Topic, Vec<Cell>),
    Record(String, Row, Option<i64>),
}

impl From<StoreError> for BackupError {
    fn from(error: StoreError) -> Self {
        Self::Store(error.0)
    }
}

/// Fails if a restore into this store has begun and not ended.
pub async fn check_whole(store: &dyn Store) -> Result<(), BackupError> {
    match store.record(PROGRESS_KEY).await? {
        Some(Row { version: BEGUN, .. }) => Err(BackupError::Store(
            "a restore into this store has not finished; run the same `guildhall restore` again"
                .into(),
        )),
        _ => Ok(()),
    }
}

pub async fn has_been_served(store: &dyn Store) -> Result<bool, BackupError> {
    Ok(store.record(SHARD_MAP_KEY).await?.is_some())
}

/// Restores a backup. The store must be unused, or must hold an interrupted restore of the same
/// backup.
///
/// `verified` is the summary from an earlier reading of `backup`. `finish` runs after everything is
/// written, and before the restore is recorded as done.
pub async fn restore(
    env: &Env,
    store: &dyn Store,
    (mut backup, verified): (Reader<impl Read>, &Summary),
    finish: impl AsyncFnOnce() -> Result<(), BackupError>,
) -> Result<(), BackupError> {
    let progress = |version| Row { version, value: verified.sha256.clone().into() };
    let is_ours = match store.record(PROGRESS_KEY).await? {
        None => {
            !has_been_served(store).await?
                && store.swap(PROGRESS_KEY, None, progress(BEGUN), None).await?
        }
        found => found == Some(progress(BEGUN)),
    };
    if !is_ours {
        return Err(BackupError::Store(
            "the store is in use or has been; restore into a new data folder or keyspace".into(),
        ));
    }
    let writes = stream::iter(batches(&mut backup));
    writes
        .try_for_each_concurrent(WRITES_AT_ONCE, |write| write_with_retries(env, store, write))
        .await?;
    if backup.verify()? != *verified {
        return Err(BackupError::Damaged("it changed while it was being restored".into()));
    }
    finish().await?;
    Ok(store.swap(PROGRESS_KEY, Some(BEGUN), progress(DONE), None).await.map(drop)?)
}

fn batches(
    backup: impl Iterator<Item = Result<Stored, BackupError>>,
) -> impl Iterator<Item = Result<Write, BackupError>> {
    let is_progress =
        |next: &Result<_, _>| matches!(next, Ok(Stored::Record { key, .. }) if key == PROGRESS_KEY);
    let mut backup = backup.filter(move |next| !is_progress(next)).peekable();
    std::iter::from_fn(move || {
        Some(backup.next()?.map(|first| match first {
            Stored::Record { key, row, purge_time } => Write::Record(key, row, purge_time),
            Stored::Cell { topic, cell } => {
                let mut bytes = cell.weight();
                let mut cells = vec![cell];
                let is_next =
                    |next: &_| matches!(next, Ok(Stored::Cell { topic: its, .. }) if *its == topic);
                while bytes < BATCH_BYTES
                    && let Some(Ok(Stored::Cell { cell, .. })) = backup.next_if(is_next)
                {
                    bytes += cell.weight();
                    cells.push(cell);
                }
                Write::Cells(topic, cells)
            }
        }))
    })
}

/// Makes one write, with retries. A swap that loses is not an error, because an earlier attempt
/// must have written that record.
async fn write_with_retries(env: &Env, store: &dyn Store, write: Write) -> Result<(), BackupError> {
    let attempt = async || match &write {
        Write::Cells(topic, cells) => store.apply(topic, cells).await.map(drop),
        Write::Record(key, row, purge_time) => {
            store.swap(key, None, row.clone(), *purge_time).await.map(drop)
        }
    };
    let mut backoff = Backoff::new(Duration::from_millis(200), Duration::from_secs(5));
    for _ in 1..ATTEMPTS {
        if attempt().await.is_ok() {
            return Ok(());
        }
        backoff.wait(env).await;
    }
    Ok(attempt().await?)
}
