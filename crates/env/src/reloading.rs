use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

/// A copy of something that is kept elsewhere, such as a set of keys. However many ask, it is loaded
/// by one at a time, and no more often than a pause allows.
pub struct Reloading<T, E> {
    pause: Duration,
    age_in_outage: Duration,
    /// The last that was loaded, and when its load began.
    held: Mutex<Option<(Instant, Arc<T>)>>,
    /// How many loads have begun.
    begun: Mutex<u64>,
    last: tokio::sync::Mutex<Option<Attempt<T, E>>>,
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
            held: Mutex::default(),
            begun: Mutex::default(),
            last: Default::default(),
        }
    }

    /// Limits how old a copy may get while loading fails.
    pub fn with_age_in_outage(self, age_in_outage: Duration) -> Self {
        Self { age_in_outage, ..self }
    }

    /// The copy, if its load began less than `age` ago.
    pub fn younger_than(&self, age: Duration) -> Option<Arc<T>> {
        self.held.lock().clone().filter(|(began, _)| began.elapsed() < age).map(|(_, copy)| copy)
    }

    /// The outcome of a load that begins after this call. It may be another caller's.
    pub async fn reload(&self, load: impl Future<Output = Result<T, E>>) -> Result<Arc<T>, E> {
        let begun_before = *self.begun.lock();
        let mut last = self.last.lock().await;
        match &*last {
            Some(attempt) if attempt.number > begun_before => return attempt.outcome.clone(),
            Some(attempt) => sleep_until(attempt.began + self.pause).await,
            None => {}
        }
        *self.begun.lock() += 1;
        let (number, began) = (*self.begun.lock(), Instant::now());
        let outcome = load.await.map(Arc::new);
        if let Ok(copy) = &outcome {
            *self.held.lock() = Some((began, copy.clone()));
        }
        last.insert(Attempt { number, began, outcome }).outcome.clone()
    }

    /// Looks in the copy, and loads a new one if that is older than `age` or lacks what is wanted.
    /// An old copy will do while loading fails.
    pub async fn find<Found>(
        &self,
        age: Duration,
        load: impl Future<Output = Result<T, E>>,
        look: impl Fn(&T) -> Option<Found>,
    ) -> Result<Option<Found>, E> {
        let held = |age| self.younger_than(age).and_then(|copy| look(&copy));
        if let Some(found) = held(age) {
            return Ok(Some(found));
        }
        match self.reload(load).await {
            Ok(copy) => Ok(look(&copy)),
            Err(error) => held(self.age_in_outage).map(Some).ok_or(error),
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
        let (numbers, loads) = (Reloading::<u32, ()>::new(SECOND), Mutex::new(0));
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
