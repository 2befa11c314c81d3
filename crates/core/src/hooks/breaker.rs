//! The breaker spares a hook that keeps failing, and spares its players the wait. No I/O.

use std::time::Duration;

use tokio::time::Instant;

/// After this many failures in a row, only one call in each pause is let through.
const FAILURES_MAX: u32 = 16;
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Breaker {
    failures: u32,
    tried_at: Option<Instant>,
    reported_at: Option<Instant>,
}

/// Returns true at most once in each pause.
fn is_due(last: &mut Option<Instant>) -> bool {
    let is_due = last.is_none_or(|time| time.elapsed() >= PAUSE);
    if is_due {
        *last = Some(Instant::now());
    }
    is_due
}

impl Breaker {
    pub fn lets_through(&mut self) -> bool {
        self.failures < FAILURES_MAX || is_due(&mut self.tried_at)
    }

    pub fn note(&mut self, has_answered: bool) {
        self.failures = if has_answered { 0 } else { self.failures.saturating_add(1) };
    }

    pub fn may_report(&mut self) -> bool {
        is_due(&mut self.reported_at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn it_opens_after_many_failures_and_closes_after_one_answer() {
        let mut breaker = Breaker::default();
        for _ in 0..=FAILURES_MAX {
            assert!(breaker.lets_through());
            breaker.note(false);
        }
        assert!(!breaker.lets_through());
        tokio::time::advance(PAUSE).await;
        assert!(breaker.lets_through() && !breaker.lets_through());
        breaker.note(true);
        assert!(breaker.lets_through());
    }
}
