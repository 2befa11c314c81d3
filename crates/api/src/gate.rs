//! Signing in and connecting cost many times what a connected player does, and come in crowds. So
//! only a few are worked on at once, a short line waits, and the rest are told when to come back.

use std::{sync::Arc, time::Duration};

use guildhall_metrics::{Held, METRICS};
use guildhall_model::{Error, Result, retry};
use parking_lot::Mutex;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout},
};

use crate::Api;

/// Enough to share syncs to disk, and to keep a database busy.
const AT_ONCE: usize = 128;
const WAITING_MAX: usize = 1024;
const WAIT_MAX: Duration = Duration::from_secs(5);
/// Those who are turned away are asked back at this pace, so that they do not return as one crowd.
const RETURN_SPACING: Duration = Duration::from_micros(500);
const RETURN_WITHIN: Duration = Duration::from_secs(25);

pub type Pass = OwnedSemaphorePermit;

/// Each has a gate of its own, so that connected players keep their tokens fresh while a crowd arrives.
#[derive(Clone, Copy)]
pub enum Line {
    Arrivals,
    Refreshes,
}

pub struct Gate {
    places: Arc<Semaphore>,
    line: Semaphore,
    last_return: Mutex<Instant>,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            places: Arc::new(Semaphore::new(AT_ONCE)),
            line: Semaphore::new(WAITING_MAX),
            last_return: Mutex::new(Instant::now()),
        }
    }
}

impl Gate {
    /// The error is the wait that the caller is asked for.
    async fn enter(&self, may_refuse: bool, chance: f64) -> Result<Pass, Duration> {
        let _waiting = Held::new(&METRICS.arrivals_waiting);
        let place =
            async { self.places.clone().acquire_owned().await.expect("it is never closed") };
        if !may_refuse {
            return Ok(place.await);
        }
        if let Ok(_in_line) = self.line.try_acquire()
            && let Ok(pass) = timeout(WAIT_MAX, place).await
        {
            return Ok(pass);
        }
        let (now, mut last_return) = (Instant::now(), self.last_return.lock());
        let wait = last_return.saturating_duration_since(now) + RETURN_SPACING;
        if wait > RETURN_WITHIN {
            return Err(RETURN_WITHIN.mul_f64(0.5 + chance / 2.0));
        }
        *last_return = now + wait;
        Err(wait)
    }
}

impl Api {
    pub(crate) async fn pass_gate(&self, line: Line) -> Result<Pass> {
        let entering =
            self.gates[line as usize].enter(self.settings.rate_limits, self.env.random_fraction());
        entering.await.map_err(|wait| {
            METRICS.arrivals_refused_total.inc();
            let seconds = wait.as_secs() as u32 + 1;
            let message =
                format!("too many players are arriving at once; try again in {seconds} s");
            retry::after(seconds, Error::unavailable(message))
        })
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_crowd_gets_places_then_a_line_and_then_times_that_are_spread_out() {
        let gate = Gate::default();
        let visit = async |may_refuse| {
            let _pass = gate.enter(may_refuse, 0.0).await?;
            tokio::time::sleep(Duration::from_millis(100)).await;
            Ok(())
        };
        // One task, which Tokio would otherwise interrupt before all have asked.
        let crowd = |may_refuse| {
            tokio::task::unconstrained(join_all((0..5000).map(move |_| visit(may_refuse))))
        };
        let waits =
            Vec::<Duration>::from_iter(crowd(true).await.into_iter().filter_map(Result::err));
        assert_eq!(waits.len(), 5000 - AT_ONCE - WAITING_MAX);
        assert!(waits.windows(2).all(|pair| pair[1] - pair[0] == RETURN_SPACING));
        assert!(crowd(false).await.iter().all(Result::is_ok));
    }

    #[tokio::test(start_paused = true)]
    async fn nobody_waits_for_long_behind_places_that_are_stuck() {
        let (gate, started) = (Gate::default(), Instant::now());
        let _held = join_all((0..AT_ONCE).map(|_| gate.enter(true, 0.0))).await;
        assert!(gate.enter(true, 0.0).await.is_err());
        assert_eq!(started.elapsed(), WAIT_MAX);
    }
}
