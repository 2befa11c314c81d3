//! Rate limits, counted on each node.

use std::{
    hash::{BuildHasher, Hash, RandomState},
    net::IpAddr,
    time::Duration,
};

use guildhall_metrics::METRICS;
use guildhall_model::{Error, Result, retry};
use parking_lot::Mutex;
use quick_cache::unsync::Cache;
use tokio::time::Instant;

/// Past this, the least active senders are forgotten, which only gives them a full allowance.
const SENDERS_MAX: usize = 500_000;

#[derive(Clone, Copy)]
pub struct Rate {
    name: &'static str,
    per_minute: u32,
    burst: u32,
}

impl Rate {
    /// Generous, since a mobile carrier puts thousands of players behind one address.
    pub const ADDRESS_CALLS: Self =
        Self::new("calls without credentials from one address", 30_000, 10_000);
    pub const ADDRESS_MAILS: Self = Self::new("codes asked for from one address", 120, 500);
    pub const OPERATOR_SIGN_INS: Self = Self::new("operators' sign-ins from one address", 60, 100);
    pub const PLAYER_CALLS: Self = Self::new("calls by one player", 3000, 500);
    pub const PLAYER_MAILS: Self = Self::new("codes asked for by one player", 1, 10);
    /// Each is sent to all the player's friends.
    pub const PROFILE_CHANGES: Self = Self::new("changes to one profile", 30, 100);
    /// Each is audited.
    pub const ACCOUNT_CHANGES: Self = Self::new("links, codes and exports of one account", 10, 100);
    pub const MESSAGES: Self = Self::new("messages, edits and reactions by one player", 300, 300);
    pub const INVITATIONS: Self =
        Self::new("invitations and requests to join by one player", 60, 200);
    pub const NEW_ROOMS: Self = Self::new("rooms and teams opened by one player", 60, 200);
    pub const TEAM_CODES: Self = Self::new("team codes made or tried by one player", 30, 100);
    pub const REPORTS: Self = Self::new("reports by one player", 2, 20);
    pub const SIGN_INS: Self = Self::new("uses of one way in or refresh token", 600, 200);
    /// Every connection leaves a marker that all the player's friends are sent.
    pub const PLAYER_CONNECTS: Self = Self::new("connections by one player", 60, 100);
    pub const SERVER_CALLS: Self = Self::new("calls with one server key", 1_200_000, 100_000);

    const fn new(name: &'static str, per_minute: u32, burst: u32) -> Self {
        Self { name, per_minute, burst }
    }
}

pub struct Rates {
    enabled: bool,
    hasher: RandomState,
    /// When each sender's allowance will be whole again.
    whole_at: Mutex<Cache<u64, Instant>>,
}

impl Rates {
    pub fn new(enabled: bool) -> Self {
        METRICS.rate_limited_total.with_label_values(&[Rate::PLAYER_CALLS.name]);
        Self { enabled, hasher: RandomState::new(), whole_at: Mutex::new(Cache::new(SENDERS_MAX)) }
    }

    pub fn spend(&self, rate: Rate, sender: impl Hash) -> Result<()> {
        if !self.enabled {
            return Ok(());
        }
        let (key, now) = (self.hasher.hash_one((rate.name, sender)), Instant::now());
        let interval = Duration::from_secs(60) / rate.per_minute;
        let mut whole_at = self.whole_at.lock();
        let next = whole_at.get(&key).map_or(now, |at| now.max(*at)) + interval;
        let wait = (next - now).saturating_sub(interval * rate.burst);
        if wait.is_zero() {
            whole_at.insert(key, next);
            return Ok(());
        }
        METRICS.rate_limited_total.with_label_values(&[rate.name]).inc();
        Err(too_soon(&format!("the limit on {} is {} a minute", rate.name, rate.per_minute), wait))
    }

    /// One IPv6 subscriber has a whole /64.
    pub fn spend_by_address(&self, rate: Rate, address: IpAddr) -> Result<()> {
        match address {
            IpAddr::V4(address) => self.spend(rate, address),
            IpAddr::V6(address) => self.spend(rate, address.to_bits() >> 64),
        }
    }
}

pub fn too_soon(why: &str, wait: Duration) -> Error {
    let seconds = wait.as_secs_f64().ceil() as u32;
    retry::after(seconds, Error::resource_exhausted(format!("{why}; try again in {seconds} s")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn the_addresses_of_one_ipv6_network_share_an_allowance() {
        let rates = Rates::new(true);
        let allowed = |network| {
            let address = |host: u32| format!("2001:db8:0:{network}::{host}").parse().unwrap();
            (0..1000)
                .filter(|host| rates.spend_by_address(Rate::ADDRESS_MAILS, address(*host)).is_ok())
                .count()
        };
        assert_eq!([allowed(1), allowed(2)], [500, 500]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_burst_is_allowed_and_then_the_rate() {
        let (rates, rate) = (Rates::new(true), Rate::PLAYER_CALLS);
        let allowed = |sender| (0..1000).filter(|_| rates.spend(rate, sender).is_ok()).count();
        assert_eq!([allowed("a"), allowed("b"), allowed("a")], [500, 500, 0]);
        assert_eq!(retry::seconds(&rates.spend(rate, "a").unwrap_err()), Some(1));
        tokio::time::advance(Duration::from_secs(2)).await;
        assert_eq!(allowed("a"), 100);
        assert!((0..1000).all(|_| Rates::new(false).spend(rate, "a").is_ok()));
    }
}
