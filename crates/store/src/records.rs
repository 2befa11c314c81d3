//! Typed records: read, decide in a pure function, compare and set.

use std::{sync::Arc, time::Duration};

use guildhall_env::{Backoff, Env};
use guildhall_model::{Error, Result, Timestamp, micros};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Row, Store};

/// Each lost race means that another writer won, so only a very busy record reaches this.
const ATTEMPTS_MAX: usize = 64;
/// A close race can leave a swap's outcome unknown even when the database is well.
const UNKNOWN_OUTCOMES_MAX: usize = 3;

/// A value stored as JSON under `<KIND>/<id>`. Its fields are part of the data format.
pub trait Record: Serialize + DeserializeOwned + Send + Sync {
    const KIND: &'static str;

    /// How long after it was written the store may forget this value. This is how records are deleted.
    fn lifetime(&self) -> Option<Duration> {
        None
    }

    /// When the store may forget this value, if it is written at `version`. A record that knows
    /// the time of its own end gives that here, in place of a lifetime.
    fn purge_time(&self, version: Timestamp) -> Option<Timestamp> {
        self.lifetime().map(|lifetime| version + micros(lifetime))
    }
}

#[derive(Clone, Debug)]
pub struct Versioned<T> {
    /// Rises strictly, whatever the clocks do, so it can stamp the record's projection.
    pub version: Timestamp,
    pub value: T,
}

#[derive(Clone)]
pub struct Records {
    env: Env,
    store: Arc<dyn Store>,
}

impl Records {
    pub fn new(env: Env, store: Arc<dyn Store>) -> Self {
        Self { env, store }
    }

    pub async fn read<T: Record>(&self, id: &str) -> Result<Option<Versioned<T>>> {
        let Some(Row { version, value }) = self.store.record(&key::<T>(id)).await? else {
            return Ok(None);
        };
        let value = serde_json::from_slice(&value).map_err(|error| {
            tracing::error!(kind = T::KIND, %error, "a record cannot be decoded");
            Error::data_loss(format!("a stored {} record cannot be decoded", T::KIND))
        })?;
        Ok(Some(Versioned { version, value }))
    }

    pub async fn get<T: Record>(&self, id: &str) -> Result<Option<T>> {
        Ok(self.read(id).await?.map(|record| record.value))
    }

    /// The version for a change to a record that is now at `current`.
    pub fn next_version(&self, current: Option<Timestamp>) -> Timestamp {
        self.env.now().max(current.unwrap_or(0) + 1)
    }

    /// Writes `next` if the record is still at version `expected`.
    pub async fn swap<T: Record>(
        &self,
        id: &str,
        expected: Option<Timestamp>,
        next: &Versioned<T>,
    ) -> Result<bool> {
        let value = serde_json::to_vec(&next.value).expect("a record is plain data");
        let purge_time = next.value.purge_time(next.version);
        let row = Row { version: next.version, value };
        Ok(self.store.swap(&key::<T>(id), expected, row, purge_time).await?)
    }

    /// Asks `decide` for the record's next value, or `None` to leave it, until no other writer
    /// gets in between. Returns the record that then stands. After a write whose outcome is
    /// unknown, `decide` may be shown its own result, and must then not apply its change twice.
    pub async fn update<T: Record>(
        &self,
        id: &str,
        mut decide: impl FnMut(Option<&T>) -> Result<Option<T>> + Send,
    ) -> Result<Option<Versioned<T>>> {
        let mut race = self.race();
        loop {
            let current = self.read::<T>(id).await?;
            let Some(value) = decide(current.as_ref().map(|record| &record.value))? else {
                return Ok(current);
            };
            let expected = current.map(|record| record.version);
            let next = Versioned { version: self.next_version(expected), value };
            if race.won(self.swap(id, expected, &next).await).await? {
                return Ok(Some(next));
            }
        }
    }

    /// Returns the record, having created it with `make` if there was none.
    pub async fn get_or_create<T: Record>(
        &self,
        id: &str,
        mut make: impl FnMut() -> T + Send,
    ) -> Result<T> {
        let record = self.update(id, |current| Ok(current.is_none().then(&mut make))).await?;
        Ok(record.expect("it was there or was created").value)
    }

    /// Paces the attempts of one loop around [`Self::swap`].
    pub fn race(&self) -> Race<'_> {
        let backoff = Backoff::new(Duration::from_millis(2), Duration::from_millis(200));
        Race { env: &self.env, backoff, losses: 0, unknowns: 0 }
    }
}

pub struct Race<'a> {
    env: &'a Env,
    backoff: Backoff,
    losses: usize,
    unknowns: usize,
}

impl Race<'_> {
    /// Takes a swap's outcome. Unless that is a win, it waits before the next attempt.
    pub async fn won(&mut self, outcome: Result<bool>) -> Result<bool> {
        match outcome {
            Ok(true) => return Ok(true),
            Err(error) if self.unknowns == UNKNOWN_OUTCOMES_MAX => return Err(error),
            outcome => self.unknowns += usize::from(outcome.is_err()),
        }
        self.lost().await.map(|()| false)
    }

    /// Waits before the next attempt, or fails if there have been too many.
    pub async fn lost(&mut self) -> Result<()> {
        self.losses += 1;
        if self.losses == ATTEMPTS_MAX {
            return Err(Error::aborted("too many changes to the same thing at once; try again"));
        }
        self.backoff.wait(self.env).await;
        Ok(())
    }
}

fn key<T: Record>(id: &str) -> String {
    format!("{}/{id}", T::KIND)
}
