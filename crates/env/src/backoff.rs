use std::time::Duration;

use crate::Env;

/// Exponential backoff. The waits double up to a ceiling. Each wait is shortened by a random
/// amount, so that many callers do not retry at the same moment.
pub struct Backoff {
    first: Duration,
    longest: Duration,
    next: Duration,
}

impl Backoff {
    pub fn new(first: Duration, longest: Duration) -> Self {
        Self { first, longest, next: first }
    }

    pub fn reset(&mut self) {
        self.next = self.first;
    }

    pub async fn wait(&mut self, env: &Env) {
        tokio::time::sleep(self.next_wait(env)).await;
    }

    fn next_wait(&mut self, env: &Env) -> Duration {
        let wait = self.next.mul_f64(0.25 + 0.75 * env.random_fraction());
        self.next = self.longest.min(self.next * 2);
        wait
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_grow_to_the_ceiling_and_differ() {
        let env = Env::system();
        let mut backoff = Backoff::new(Duration::from_millis(100), Duration::from_secs(8));
        let waits: Vec<_> = (0..20).map(|_| backoff.next_wait(&env).as_nanos()).collect();
        assert!(waits[0] <= 100_000_000);
        assert!(waits[7..].iter().all(|wait| (2_000_000_000..=8_000_000_000).contains(wait)));
        assert!(waits[7..].iter().any(|wait| *wait != waits[7]));
        backoff.reset();
        assert!(backoff.next_wait(&env) <= Duration::from_millis(100));
    }
}
