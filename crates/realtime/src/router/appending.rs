//! Appending to a log, so that its entries become visible in the order of their ids.
//!
//! Each log has a queue. The router takes all the entries that are waiting, gives them rising ids,
//! and stores them in one write. Only then does it take the next ones.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use foldhash::{HashMap, HashSet};
use futures::future::join_all;
use guildhall_model::{
    Timestamp, Topic,
    peer::{Appended, Entry},
    views::time_of,
};
use tokio::{
    sync::{OwnedSemaphorePermit, oneshot},
    time::Instant,
};

use super::{
    Answer, Call, CallError, Outcome, Router,
    attempts::{Attempt, Attempts, RecentKeys, Verdict, stored_entry},
};
use crate::striped::Striped;

const BATCH_ENTRIES_MAX: usize = 128;
/// The caller of an entry that has waited this long has given up.
const WAIT_MAX: Duration = Duration::from_secs(6);

/// A log has a queue for as long as a task is working through it.
pub type Queues = Striped<HashMap<Topic, VecDeque<Waiting>>>;

pub struct Waiting {
    entry: Entry,
    /// The entry's id must have a later time than this.
    above: Timestamp,
    since: Instant,
    answer: oneshot::Sender<Outcome<Appended>>,
    _permit: OwnedSemaphorePermit,
}

impl Router {
    pub(super) async fn append(self: &Arc<Self>, log: &Topic, entry: Entry) -> Outcome {
        let _permit = self.admit_write(log, entry.value.len())?;
        let (answer, outcome) = oneshot::channel();
        let waiting = Waiting { entry, above: 0, since: Instant::now(), answer, _permit };
        let is_first = {
            let mut queues = self.queues.lock(log.as_str());
            let is_first = !queues.contains_key(log);
            queues.entry(log.clone()).or_default().push_back(waiting);
            is_first
        };
        if is_first {
            self.env.spawn(self.clone().work_through_queue(log.clone()));
        }
        outcome.await.unwrap_or(Err(CallError::NotTaken)).map(Answer::Appended)
    }

    /// Lets another router give a log's ids, unless this one is the primary or is still giving some.
    pub(super) fn give_up_log(&self, log: &Topic) -> Outcome {
        let is_primary = self.check_serves(log).is_ok() && self.view.read().is_primary(log);
        if is_primary || self.queues.lock(log.as_str()).contains_key(log) {
            return Err(CallError::NotTaken);
        }
        Ok(Answer::Done)
    }

    /// Makes sure that no other router is giving the log's ids. One that cannot be heard is taken
    /// to have stopped.
    async fn take_over_log(&self, log: &Topic) -> Outcome<()> {
        self.check_serves(log)?;
        let rivals = {
            let view = self.view.read();
            let is_moving_away = view.is_primary(log) && !view.map.has_switched();
            let primaries = view.map.primaries(log).into_iter();
            Vec::from_iter(
                primaries.filter(|router| **router != view.id && !is_moving_away).cloned(),
            )
        };
        for rival in rivals {
            self.ask(&rival, log, Call::TakeOverLog(true)).await.transpose()?;
        }
        Ok(())
    }

    async fn work_through_queue(self: Arc<Self>, log: Topic) {
        while let Some(batch) = self.next_batch(&log) {
            let verdicts = match self.append_batch(&log, &batch).await {
                Ok(verdicts) => verdicts,
                Err(error) => batch.iter().map(|_| Err(error)).collect(),
            };
            for (waiting, verdict) in batch.into_iter().zip(verdicts) {
                match verdict {
                    Ok(Verdict::Store(_, appended)) => drop(waiting.answer.send(Ok(appended))),
                    Ok(Verdict::StartAbove(above)) => {
                        let mut queues = self.queues.lock(log.as_str());
                        queues
                            .entry(log.clone())
                            .or_default()
                            .push_back(Waiting { above, ..waiting });
                    }
                    Err(error) => drop(waiting.answer.send(Err(error))),
                }
            }
        }
    }

    /// Takes the next entries, each with a different retry key. Removes the queue if it is empty.
    fn next_batch(&self, log: &Topic) -> Option<Vec<Waiting>> {
        let mut queues = self.queues.lock(log.as_str());
        let queue = queues.get_mut(log)?;
        while queue.pop_front_if(|waiting| waiting.since.elapsed() > WAIT_MAX).is_some() {}
        let mut keys = HashSet::default();
        let distinct = queue.iter().take_while(|waiting| keys.insert(&waiting.entry.retry_key));
        let count = distinct.take(BATCH_ENTRIES_MAX).count();
        if count == 0 {
            queues.remove(log);
            return None;
        }
        Some(queue.drain(..count).collect())
    }

    async fn append_batch(&self, log: &Topic, batch: &[Waiting]) -> Outcome<Vec<Outcome<Verdict>>> {
        self.take_over_log(log).await?;
        let (newest, keys) = self.end_of(log).await?;
        // A new id is greater than every earlier one, so an answer follows its question whatever
        // the clocks say.
        let above = batch.iter().map(|waiting| waiting.above).fold(newest, Timestamp::max);
        let times = self.env.now().max(above + 1)..;
        let attempts =
            batch.iter().zip(times).map(|(waiting, time)| Attempt::new(&waiting.entry, time));
        let mut verdicts =
            join_all(attempts.map(|attempt| self.decide(log, attempt, keys.as_ref()))).await;

        let mut cells = Vec::with_capacity(batch.len());
        for verdict in &mut verdicts {
            if let Ok(Verdict::Store(own_cells, _)) = verdict {
                cells.append(own_cells);
            }
        }
        if !cells.is_empty() {
            self.check_serves(log)?;
            self.store_and_broadcast(log, &cells).await?;
        }
        Ok(verdicts)
    }

    /// Returns the time of the log's newest entry, and the retry keys that go with its copy.
    async fn end_of(&self, log: &Topic) -> Outcome<(Timestamp, Option<Arc<RecentKeys>>)> {
        let (cells, keys) = match self.catch_up(log).await {
            Some(caught_up) => {
                let cells = self.copies.get_or_load(log, caught_up).await?;
                (cells, self.copies.recent_keys(log, caught_up))
            }
            None => (Box::pin(self.copies.read_through(log)).await?, None),
        };
        if keys.is_none() {
            // Any keys that the copy still has would lack the attempts that are made now.
            self.copies.doubt(log);
        }
        let newest = cells.and_then(|cells| time_of(&cells.last()?.r#type));
        Ok((newest.unwrap_or(0), keys))
    }

    /// Takes the steps that [`super::attempts`] describes, up to storing the entry.
    async fn decide(
        &self,
        log: &Topic,
        attempt: Attempt<'_>,
        keys: Option<&Arc<RecentKeys>>,
    ) -> Outcome<Verdict> {
        if let Some(keys) = keys
            && keys.is_complete(attempt.entry).is_none()
        {
            let ids = Box::pin(attempt.recent_ids(&*self.store)).await?;
            keys.add_author(attempt.entry, ids);
        }
        let is_new_here = keys.is_none_or(|keys| keys.add(&attempt.id));
        // A retry of an entry that is stored needs no attempt of its own.
        if !is_new_here
            && let (_, Some(verdict)) = Box::pin(self.look_for_others(log, &attempt)).await?
        {
            return Ok(verdict);
        }

        let listed = self.store(&attempt.index(), &attempt.index_cells(self.env.now())).await;
        self.log_change(log);
        listed?;
        if let Some(keys) = keys
            && is_new_here
            && keys.is_complete(attempt.entry) == Some(true)
            && self.are_current(log, keys).await
        {
            return Ok(attempt.overtake(&Attempts::new(), self.env.now()));
        }
        let (others, verdict) = Box::pin(self.look_for_others(log, &attempt)).await?;
        Ok(verdict.unwrap_or_else(|| attempt.overtake(&others, self.env.now())))
    }

    /// Returns whether no other router has listed an attempt since the keys were first read. If one
    /// has, catching up drops the keys.
    async fn are_current(&self, log: &Topic, keys: &Arc<RecentKeys>) -> bool {
        let caught_up = self.catch_up(log).await;
        let current = caught_up.and_then(|caught_up| self.copies.recent_keys(log, caught_up));
        current.is_some_and(|current| Arc::ptr_eq(&current, keys))
    }

    /// Reads the other attempts. If one has stored its entry, it also returns the verdict.
    async fn look_for_others(
        &self,
        log: &Topic,
        attempt: &Attempt<'_>,
    ) -> Outcome<(Attempts, Option<Verdict>)> {
        let others = attempt.others(&*self.store).await?;
        let stored = stored_entry(&*self.store, log, attempt.entry, &others).await?;
        // The entry is stored again, since the first write may not have been broadcast.
        let verdict = stored.map(|cell| {
            let content_hash = others[&cell.r#type].clone();
            let appended = Appended { id: cell.r#type.clone(), content_hash };
            Verdict::Store(vec![cell], appended)
        });
        Ok((others, verdict))
    }
}
