use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

/// A cached copy of a value that is kept elsewhere, such as a set of keys.
///
/// Only one load runs at a time, however many callers ask. Two loads begin at least `pause` apart.
pub struct Reloading<T, E> {
    pause: Duration,
    age_in_outage: Duration,
    /// When the last successful load began, and the value that it returned.
    cached: Mutex<Option<(Instant, Arc<T>)>>,
    /// How many loads have begun.
    loads_begun: Mutex<u64>,
    last_attempt: tokio::sync::Mutex<Option<Attempt<T, E>>>,
}

struct Attempt<T, E> {
    number: u64,
    began: Instant,
    outcome: Result<Arc<T>, E>,
}

impl<T, E: Clone> Reloading<T, E> {
    pub fn new(pause: Duration) -> Self {
        Self {
            pause,
            age_in_outage: Duration::MAX,
            cached: Mutex::default(),
            loads_begun: Mutex::default(),
            last_attempt: Default::default(),
        }
    }

    /// Creates a cache that already holds `copy`, as if its load had begun at `since`.
    pub fn holding(copy: T, since: Instant) -> Self {
        Self { cached: Mutex::new(Some((since, Arc::new(copy)))), ..Self::new(Duration::ZERO) }
    }

    /// Limits how old a copy may get while loading fails.
    pub fn with_age_in_outage(self, age_in_outage: Duration) -> Self {
        Self { age_in_outage, ..self }
    }

    /// Returns the copy, if its load began less than `age` ago.
    pub fn younger_than(&self, age: Duration) -> Option<Arc<T>> {
        self.cached.lock().clone().filter(|(began, _)| began.elapsed() < age).map(|(_, copy)| copy)
    }

    /// Returns the outcome of a load that begins after this call. That may be another caller's
    /// load.
    pub async fn reload(&self, load: impl Future<Output = Result<T, E>>) -> Result<Arc<T>, E> {
        self.get(Duration::ZERO, load).await
    }

    /// Returns the copy if it is younger than `age`, and otherwise the outcome of a new load.
    pub async fn get(
        &self,
        age: Duration,
        load: impl Future<Output = Result<T, E>>,
    ) -> Result<Arc<T>, E> {
        if let Some(copy) = self.younger_than(age) {
            return Ok(copy);
        }
        let begun_before = *self.loads_begun.lock();
        let mut last_attempt = self.last_attempt.lock().await;
        if let Some(copy) = self.younger_than(age) {
            return Ok(copy);
        }
        match &*last_attempt {
            Some(attempt) if attempt.number > begun_before => return attempt.outcome.clone(),
            Some(attempt) if !self.pause.is_zero() => sleep_until(attempt.began + self.pause).await,
            _ => {}
        }
        *self.loads_begun.lock() += 1;
        let number = *self.loads_begun.lock();
        let began = Instant::now();
        let outcome = load.await.map(Arc::new);
        if let Ok(copy) = &outcome {
            *self.cached.lock() = Some((began, copy.clone()));
        }
        last_attempt.insert(Attempt { number, began, outcome }).outcome.clone()
    }

    /// Searches the copy with `search`. Loads a new copy if the cached one is older than `age`, or
    /// if the search finds nothing in it. If the load fails, an older copy is searched instead.
    pub async fn find<Found>(
        &self,
        age: Duration,
        load: impl Future<Output = Result<T, E>>,
        search: impl Fn(&T) -> Option<Found>,
    ) -> Result<Option<Found>, E> {
        let search_cached = |age| self.younger_than(age).and_then(|copy| search(&copy));
        if let Some(found) = search_cached(age) {
            return Ok(Some(found));
        }
        match self.reload(load).await {
            Ok(copy) => Ok(search(&copy)),
            Err(error) => search_cached(self.age_in_outage).map(Some).ok_or(error),
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[tokio::test(start_paused = true)]
    async fn a_crowd_that_misses_shares_one_later_load() {
        let numbers = Reloading::<u32, ()>::new(SECOND);
        let loads = Mutex::new(0);
        let load = || async {
            *loads.lock() += 1;
            Ok(*loads.lock())
        };
        let find =
            |wanted| numbers.find(60 * SECOND, load(), move |n| (*n == wanted).then_some(()));
        assert_eq!([find(1).await, find(1).await], [Ok(Some(())); 2]);
        let started = Instant::now();
        assert_eq!(join_all((0..100).map(|_| find(2))).await, [Ok(Some(())); 100]);
        assert_eq!((*loads.lock(), started.elapsed()), (2, SECOND));
        assert_eq!(find(9).await, Ok(None));
    }

    #[tokio::test(start_paused = true)]
    async fn an_old_copy_serves_only_while_loading_fails_and_not_for_ever() {
        let numbers = Reloading::<u32, ()>::new(SECOND).with_age_in_outage(9 * SECOND);
        let find = |loaded| numbers.find(SECOND, std::future::ready(loaded), |n| Some(*n));
        assert_eq!([find(Err(())).await, find(Ok(1)).await], [Err(()), Ok(Some(1))]);
        tokio::time::advance(2 * SECOND).await;
        assert_eq!([find(Err(())).await, find(Ok(2)).await], [Ok(Some(1)), Ok(Some(2))]);
        tokio::time::advance(9 * SECOND).await;
        assert_eq!(find(Err(())).await, Err(()));
    }
}
