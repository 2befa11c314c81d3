//! Typed records. A change reads the record, computes the next value in a pure function, and writes
//! that value with a compare-and-set.

use std::{sync::Arc, time::Duration};

use guildhall_env::{Backoff, Env};
use guildhall_model::{Error, Result, Timestamp, micros};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Row, Store};

/// Each lost race means that another writer won, so only a very busy record reaches this limit.
const ATTEMPTS_MAX: usize = 64;
/// A close race can leave a swap's outcome unknown even when the database is healthy, so a few
/// unknown outcomes are retried.
const UNKNOWN_OUTCOMES_MAX: usize = 3;

/// A value stored as JSON under `<KIND>/<id>`. Its fields are part of the data format.
pub trait Record: Serialize + DeserializeOwned + Send + Sync {
    const KIND: &'static str;

    /// Returns the key under which the record with this id is stored.
    fn key(id: &str) -> String {
        format!("{}/{id}", Self::KIND)
    }

    /// Returns how long after the write the store may forget this value. `None` means never.
    /// Records are deleted only in this way.
    fn lifetime(&self) -> Option<Duration> {
        None
    }

    /// Returns when the store may forget this value, if it is written at `version`. A record that
    /// knows its own end time overrides this method instead of [`Self::lifetime`].
    fn purge_time(&self, version: Timestamp) -> Option<Timestamp> {
        self.lifetime().map(|lifetime| version + micros(lifetime))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Versioned<T> {
    /// The version rises with every change, even if a clock goes back. It can therefore be the
    /// timestamp of the cells that are derived from the record.
    pub version: Timestamp,
    pub value: T,
}

impl<T> std::ops::Deref for Versioned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Versioned<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Versioned<U> {
        Versioned { version: self.version, value: convert(self.value) }
    }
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
        let Some(Row { version, value }) = self.store.record(&T::key(id)).await? else {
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

    /// Returns the version for a change to a record that is now at version `current`.
    pub fn next_version(&self, current: Option<Timestamp>) -> Timestamp {
        self.env.now().max(current.unwrap_or(0) + 1)
    }

    /// Writes `next` if the record is still at version `expected`, and returns whether it wrote.
    pub async fn swap<T: Record>(
        &self,
        id: &str,
        expected: Option<Timestamp>,
        next: &Versioned<T>,
    ) -> Result<bool> {
        let value = serde_json::to_vec(&next.value).expect("a record is plain data");
        let purge_time = next.value.purge_time(next.version);
        let row = Row { version: next.version, value };
        Ok(self.store.swap(&T::key(id), expected, row, purge_time).await?)
    }

    /// Changes a record, and starts again whenever another writer changes it first. `decide`
    /// returns the record's next value, or `None` to leave it unchanged. Returns the resulting
    /// record.
    ///
    /// After a write whose outcome is unknown, `decide` may be given its own earlier result. It
    /// must then not apply its change a second time.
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

    /// Calls `edit` on the record, or on the default value if there is no record. Always writes the
    /// result.
    pub async fn edit<T: Record + Clone + Default>(
        &self,
        id: &str,
        mut edit: impl FnMut(&mut T) -> Result<()> + Send,
    ) -> Result<Versioned<T>> {
        let decide = |stored: Option<&T>| {
            let mut value = stored.cloned().unwrap_or_default();
            edit(&mut value)?;
            Ok(Some(value))
        };
        Ok(self.update(id, decide).await?.expect("it has just been written"))
    }

    /// Returns the record. If there is none, creates it with `make` first.
    pub async fn get_or_create<T: Record>(
        &self,
        id: &str,
        mut make: impl FnMut() -> T + Send,
    ) -> Result<T> {
        let record = self.update(id, |current| Ok(current.is_none().then(&mut make))).await?;
        Ok(record.expect("it was there or was created").value)
    }

    /// Returns the backoff and the attempt limit for one retry loop around [`Self::swap`].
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
    /// Returns whether a swap with this outcome won. If it did not, waits before the next attempt.
    /// Fails after too many attempts or too many unknown outcomes.
    pub async fn won(&mut self, outcome: Result<bool>) -> Result<bool> {
        if let Ok(true) = outcome {
            return Ok(true);
        }
        self.try_again(outcome.err()).await.map(|()| false)
    }

    /// Waits before the next attempt. `unknown` is the error of a swap that got no answer.
    pub async fn try_again(&mut self, unknown: Option<Error>) -> Result<()> {
        self.unknowns += usize::from(unknown.is_some());
        match unknown {
            Some(error) if self.unknowns > UNKNOWN_OUTCOMES_MAX => Err(error),
            _ => self.lost().await,
        }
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
