//! The pacer decides when a shard's socket writers are woken. One write to a socket costs as much as
//! a hundred updates in it, so a busy shard makes updates wait for each other.
//!
//! On a quiet node, it delays no writer.

use std::{
    pin::Pin,
    task::{Context, Waker},
    time::Duration,
};

use tokio::time::{Instant, Sleep, sleep};

use super::hub::Hub;

/// The most writers that are woken at once. Their system calls take about a millisecond, so calls
/// never queue behind thousands of writes.
const WRITERS_PER_BATCH: usize = 64;
/// A busy shard releases updates this often. Replies to calls are not held back.
const HOLD: Duration = Duration::from_millis(25);
/// A shard is busy if it has woken this many writers in one period. That is about a tenth of a core.
const BUSY_WRITERS: usize = 1000;
const BUSY_PERIOD: Duration = Duration::from_millis(250);

pub struct Pacer {
    next_release: Pin<Box<Sleep>>,
    is_holding: bool,
    period_started: Instant,
    woken_in_period: usize,
    was_busy: bool,
}

impl Default for Pacer {
    fn default() -> Self {
        Self {
            next_release: Box::pin(sleep(Duration::ZERO)),
            is_holding: false,
            period_started: Instant::now(),
            woken_in_period: 0,
            was_busy: false,
        }
    }
}

impl Pacer {
    /// Returns the writers to wake now. If updates are held back, `cx` is woken when they are due.
    pub fn poll_writers(&mut self, hub: &mut Hub, cx: &mut Context<'_>) -> Vec<Waker> {
        if hub.has_held() && self.may_release(cx) {
            hub.release_held();
        }
        let writers = hub.poll_due_writers(WRITERS_PER_BATCH);
        self.woken_in_period += writers.len();
        writers
    }

    fn may_release(&mut self, cx: &mut Context<'_>) -> bool {
        if !self.is_holding {
            let now = Instant::now();
            if !self.is_busy(now) {
                return true;
            }
            self.next_release.as_mut().reset(now + HOLD);
        }
        self.is_holding = self.next_release.as_mut().poll(cx).is_pending();
        !self.is_holding
    }

    fn is_busy(&mut self, now: Instant) -> bool {
        let elapsed = now - self.period_started;
        if elapsed >= BUSY_PERIOD {
            self.was_busy = self.woken_in_period >= BUSY_WRITERS && elapsed < 2 * BUSY_PERIOD;
            self.period_started = now;
            self.woken_in_period = 0;
        }
        self.was_busy
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn updates_wait_only_while_the_shard_is_busy() {
        let mut pacer = Pacer::default();
        let cx = &mut Context::from_waker(Waker::noop());
        assert!(pacer.may_release(cx));

        pacer.woken_in_period = BUSY_WRITERS;
        advance(BUSY_PERIOD).await;
        assert!(!pacer.may_release(cx));
        advance(HOLD + Duration::from_millis(1)).await;
        assert!(pacer.may_release(cx));

        advance(BUSY_PERIOD).await;
        assert!(pacer.may_release(cx));
    }
}
