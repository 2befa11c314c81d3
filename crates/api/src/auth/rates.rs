//! Rate limits, counted on each node.

use std::{
    hash::{BuildHasher, Hash, RandomState},
    time::Duration,
};

use guildhall_model::{Error, RETRY_AFTER_HEADER, Result};
use parking_lot::Mutex;
use quick_cache::unsync::Cache;
use tokio::time::Instant;

/// Past this, the least active senders are forgotten, which only gives them a full allowance.
const SENDERS_MAX: usize = 500_000;

#[derive(Clone, Copy)]
pub struct Rate {
    name: &'static str,
    per_second: u32,
    burst: u32,
}

impl Rate {
    /// Generous, since a mobile carrier puts thousands of players behind one address.
    pub const ADDRESS_CALLS: Self =
        Self { name: "calls without credentials from one address", per_second: 500, burst: 10_000 };
    pub const PLAYER_CALLS: Self = Self { name: "calls by one player", per_second: 50, burst: 500 };
    /// Every connection leaves a marker that all the player's friends are sent.
    pub const PLAYER_CONNECTS: Self =
        Self { name: "connections by one player", per_second: 1, burst: 100 };
    pub const SERVER_CALLS: Self =
        Self { name: "calls with one game's server key", per_second: 20_000, burst: 100_000 };
}

pub struct Rates {
    enabled: bool,
    hasher: RandomState,
    /// When each sender's allowance will be whole again.
    whole_at: Mutex<Cache<u64, Instant>>,
}

impl Rates {
    pub fn new(enabled: bool) -> Self {
        Self { enabled, hasher: RandomState::new(), whole_at: Mutex::new(Cache::new(SENDERS_MAX)) }
    }

    pub fn spend(&self, rate: Rate, sender: impl Hash) -> Result<()> {
        if !self.enabled {
            return Ok(());
        }
        let (key, now) = (self.hasher.hash_one((rate.name, sender)), Instant::now());
        let interval = Duration::from_secs(1) / rate.per_second;
        let mut whole_at = self.whole_at.lock();
        let next = whole_at.get(&key).map_or(now, |at| now.max(*at)) + interval;
        let wait = (next - now).saturating_sub(interval * rate.burst);
        if wait.is_zero() {
            whole_at.insert(key, next);
            return Ok(());
        }
        let (Rate { name, per_second, .. }, seconds) = (rate, wait.as_secs_f64().ceil() as u64);
        let mut error = Error::resource_exhausted(format!(
            "the limit on {name} is {per_second} a second; try again in {seconds} s"
        ));
        error.response_headers_mut().insert(RETRY_AFTER_HEADER, seconds.into());
        Err(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_burst_is_allowed_and_then_the_rate() {
        let (rates, rate) = (Rates::new(true), Rate::PLAYER_CALLS);
        let allowed = |sender| (0..1000).filter(|_| rates.spend(rate, sender).is_ok()).count();
        assert_eq!([allowed("a"), allowed("b"), allowed("a")], [500, 500, 0]);
        assert_eq!(rates.spend(rate, "a").unwrap_err().response_headers()[RETRY_AFTER_HEADER], "1");
        tokio::time::advance(Duration::from_secs(2)).await;
        assert_eq!(allowed("a"), 100);
        assert!((0..1000).all(|_| Rates::new(false).spend(rate, "a").is_ok()));
    }
}
