//! Signing in and connecting cost many times what a connected player does, and come in crowds. So
//! only a few are worked on at once, a short queue waits, and the rest are told when to come back.

use std::{sync::Arc, time::Duration};

pub use guildhall_core::gate_pass::Pass;
use guildhall_metrics::{Held, METRICS};
use parking_lot::Mutex;
use tokio::{
    sync::Semaphore,
    time::{Instant, timeout},
};

/// This is enough to share syncs to disk, and to keep a database busy.
const AT_ONCE_PER_CORE: usize = 128;
const WAITING_PER_CORE: usize = 1024;
/// A time to come back is a better answer than a long silence.
const WAIT_MAX: Duration = Duration::from_millis(250);
/// Those who are turned away are asked back at this pace for each core, so that they do not return as
/// one crowd.
const RETURN_SPACING: Duration = Duration::from_micros(500);
const RETURN_WITHIN: Duration = Duration::from_secs(25);

/// The queue at one gate.
pub struct Queue {
    places: Arc<Semaphore>,
    waiting: Semaphore,
    return_spacing: Duration,
    /// The latest time at which anyone has been asked to come back.
    last_return: Mutex<Instant>,
}

impl Queue {
    pub fn new(cores: usize) -> Self {
        Self {
            places: Arc::new(Semaphore::new(AT_ONCE_PER_CORE * cores)),
            waiting: Semaphore::new(WAITING_PER_CORE * cores),
            return_spacing: RETURN_SPACING / cores as u32,
            last_return: Mutex::new(Instant::now()),
        }
    }

    /// Waits for a place. The error says how long a caller who is turned away should wait.
    pub async fn enter(&self, may_refuse: bool, chance: f64) -> Result<Pass, Duration> {
        let _waiting = Held::new(&METRICS.arrivals_waiting);
        let place =
            async { self.places.clone().acquire_owned().await.expect("it is never closed") };
        if !may_refuse {
            return Ok(place.await);
        }
        if let Ok(_in_queue) = self.waiting.try_acquire()
            && let Ok(pass) = timeout(WAIT_MAX, place).await
        {
            return Ok(pass);
        }
        let now = Instant::now();
        let mut last_return = self.last_return.lock();
        let wait = last_return.saturating_duration_since(now) + self.return_spacing;
        if wait > RETURN_WITHIN {
            return Err(RETURN_WITHIN.mul_f64(0.5 + chance / 2.0));
        }
        *last_return = now + wait;
        Err(wait)
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_crowd_gets_places_then_a_line_and_then_times_that_are_spread_out() {
        let gate = Queue::new(1);
        let visit = async |may_refuse| {
            let _pass = gate.enter(may_refuse, 0.0).await?;
            tokio::time::sleep(Duration::from_millis(10)).await;
            Ok(())
        };
        // One task, which Tokio would otherwise interrupt before all have asked.
        let crowd = |may_refuse| {
            tokio::task::unconstrained(join_all((0..5000).map(move |_| visit(may_refuse))))
        };
        let waits =
            Vec::<Duration>::from_iter(crowd(true).await.into_iter().filter_map(Result::err));
        assert_eq!(waits.len(), 5000 - AT_ONCE_PER_CORE - WAITING_PER_CORE);
        assert!(waits.windows(2).all(|pair| pair[1] - pair[0] == RETURN_SPACING));
        assert!(crowd(false).await.iter().all(Result::is_ok));
    }

    #[tokio::test(start_paused = true)]
    async fn nobody_waits_for_long_behind_places_that_are_stuck() {
        let gate = Queue::new(1);
        let started = Instant::now();
        let _held = join_all((0..AT_ONCE_PER_CORE).map(|_| gate.enter(true, 0.0))).await;
        assert!(gate.enter(true, 0.0).await.is_err());
        assert_eq!(started.elapsed(), WAIT_MAX);
    }
}
