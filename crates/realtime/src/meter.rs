//! These meters measure how often something has happened recently, and how long it took.

use std::time::Duration;

use hdrhistogram::Histogram;
use tokio::time::Instant;

const WINDOW: Duration = Duration::from_secs(2);

/// Turns a count that only rises into a rate.
pub struct Rate {
    count: u64,
    since: Instant,
    per_second: u64,
}

impl Default for Rate {
    fn default() -> Self {
        Self { count: 0, since: Instant::now(), per_second: 0 }
    }
}

impl Rate {
    pub fn per_second(&self) -> u64 {
        self.per_second
    }

    /// Ends the current window if it is long enough, and returns whether it ended.
    pub fn advance(&mut self, count: u64) -> bool {
        let elapsed = self.since.elapsed();
        if elapsed >= WINDOW {
            let per_second = ((count - self.count) as f64 / elapsed.as_secs_f64()).round() as u64;
            *self = Self { count, since: Instant::now(), per_second };
        }
        elapsed >= WINDOW
    }
}

pub struct Timings {
    count: u64,
    rate: Rate,
    micros: Histogram<u32>,
    /// The median and the 99th percentile of the last whole window.
    last: [u64; 2],
}

impl Default for Timings {
    fn default() -> Self {
        let micros = Histogram::new_with_max(60_000_000, 2).expect("the bounds are valid");
        Self { count: 0, rate: Rate::default(), micros, last: [0; 2] }
    }
}

impl Timings {
    pub fn record(&mut self, time: Duration) {
        self.count += 1;
        self.micros.saturating_record(time.as_micros() as u64);
    }

    /// Returns the events per second, and their median and 99th percentile in microseconds.
    pub fn read(&mut self) -> (u64, [u64; 2]) {
        if self.rate.advance(self.count) {
            self.last = [0.5, 0.99].map(|quantile| self.micros.value_at_quantile(quantile));
            self.micros.reset();
        }
        (self.rate.per_second(), self.last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_window_is_reported_until_the_next_is_whole() {
        let mut timings = Timings::default();
        (1..=100).for_each(|micros| timings.record(Duration::from_micros(micros)));
        assert_eq!(timings.read(), (0, [0, 0]));
        tokio::time::advance(WINDOW).await;
        assert_eq!([timings.read(), timings.read()], [(50, [50, 99]); 2]);
        tokio::time::advance(WINDOW).await;
        assert_eq!(timings.read(), (0, [0, 0]));
    }
}
