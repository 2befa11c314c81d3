use std::{io::Read, time::Duration};

use futures::{TryStreamExt, stream};
use guildhall_env::{Backoff, Env};
use guildhall_model::{Cell, Topic};

use super::{BackupError, Reader, Summary};
use crate::{Row, Store, StoreError, Stored};

/// The record of a restore, with the backup's checksum as its value and one of these as its version.
const MARK: &str = "restore";
const BEGUN: i64 = 1;
const DONE: i64 = 2;
/// Every server that has run on a store has left this record, as does a restore.
const FOOTPRINT: &str = "cluster/";

const WRITES_AT_ONCE: usize = 64;
/// Of cells in one write. Cassandra warns of larger batches.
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
    match store.record(MARK).await? {
        Some(Row { version: BEGUN, .. }) => Err(BackupError::Store(
            "a restore into this store has not finished; run the same `guildhall restore` again"
                .into(),
        )),
        _ => Ok(()),
    }
}

pub async fn has_been_served(store: &dyn Store) -> Result<bool, BackupError> {
    Ok(store.record(FOOTPRINT).await?.is_some())
}

/// Into a store that has never been used, or where restoring this same backup was interrupted.
/// `verified` is from an earlier reading of `backup`, and `finish` is the last step.
pub async fn restore(
    env: &Env,
    store: &dyn Store,
    (mut backup, verified): (Reader<impl Read>, &Summary),
    finish: impl AsyncFnOnce() -> Result<(), BackupError>,
) -> Result<(), BackupError> {
    let mark = |version| Row { version, value: verified.sha256.clone().into() };
    let is_ours = match store.record(MARK).await? {
        None => !has_been_served(store).await? && store.swap(MARK, None, mark(BEGUN), None).await?,
        found => found == Some(mark(BEGUN)),
    };
    if !is_ours {
        return Err(BackupError::Store(
            "the store is in use or has been; restore into a new data folder or keyspace".into(),
        ));
    }
    let writes = stream::iter(batches(&mut backup));
    writes.try_for_each_concurrent(WRITES_AT_ONCE, |write| persist(env, store, write)).await?;
    if backup.verify()? != *verified {
        return Err(BackupError::Damaged("it changed while it was being restored".into()));
    }
    finish().await?;
    Ok(store.swap(MARK, Some(BEGUN), mark(DONE), None).await.map(drop)?)
}

fn batches(
    backup: impl Iterator<Item = Result<Stored, BackupError>>,
) -> impl Iterator<Item = Result<Write, BackupError>> {
    let is_mark =
        |next: &Result<_, _>| matches!(next, Ok(Stored::Record { key, .. }) if key == MARK);
    let mut backup = backup.filter(move |next| !is_mark(next)).peekable();
    std::iter::from_fn(move || {
        Some(backup.next()?.map(|first| match first {
            Stored::Record { key, row, purge_time } => Write::Record(key, row, purge_time),
            Stored::Cell { topic, cell } => {
                let (mut bytes, mut cells) = (cell.weight(), vec![cell]);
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

/// A record that is already there was written by an earlier attempt.
async fn persist(env: &Env, store: &dyn Store, write: Write) -> Result<(), BackupError> {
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
