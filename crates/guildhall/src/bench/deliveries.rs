//! Counts the updates that the clients receive, and checks them against the friend graph. This
//! module does no I/O.

use std::{collections::HashMap, time::Duration};

use hdrhistogram::Histogram;
use tokio::time::Instant;

/// In each round, every player sets their presence to the round's number. The first round is 1.
#[derive(Default)]
pub struct DeliveryStats {
    index_of: HashMap<String, usize>,
    pub friends: Vec<Vec<usize>>,
    /// For each player, this holds the last round that they received from each of their friends.
    seen: Vec<Vec<u32>>,
    /// This holds the time at which each change so far was due, ordered by round and then by
    /// player.
    pub due: Vec<Instant>,
    pub delivered: u64,
    /// This counts the changes that a later change replaced before they arrived. That can happen in
    /// a sync, and is not a fault.
    pub superseded: u64,
    pub to_strangers: u64,
    pub backwards: u64,
    pub reconnects: u64,
    /// The longest time in which nothing was delivered to anyone.
    pub longest_gap: Duration,
    pub last_delivery: Option<Instant>,
    pub latencies: Latencies,
}

impl DeliveryStats {
    pub fn new(player_ids: impl Iterator<Item = String>, friends: Vec<Vec<usize>>) -> Self {
        Self {
            index_of: player_ids.zip(0..).collect(),
            seen: friends.iter().map(|friends| vec![0; friends.len()]).collect(),
            friends,
            ..Self::default()
        }
    }

    /// Returns how many deliveries to friends the complete rounds so far should cause.
    pub fn expected(&self) -> u64 {
        let rounds = self.due.len() / self.friends.len();
        (self.friends.iter().map(Vec::len).sum::<usize>() * rounds) as u64
    }

    pub fn missing(&self) -> u64 {
        self.expected() - self.delivered - self.superseded
    }

    /// Records that `receiver` got an update about a player. `round` is the new value if the update
    /// changed that player's presence.
    pub fn record_update(
        &mut self,
        receiver: usize,
        player_id: &str,
        round: Option<u32>,
        now: Instant,
    ) {
        let sender = self.index_of.get(player_id).copied();
        let place = sender.and_then(|sender| self.friends[receiver].binary_search(&sender).ok());
        let (Some(sender), Some(place)) = (sender, place) else {
            self.to_strangers += u64::from(sender != Some(receiver));
            return;
        };
        let Some(round) = round else { return };
        let seen = &mut self.seen[receiver][place];
        let due = (round > *seen)
            .then(|| self.due.get((round as usize - 1) * self.friends.len() + sender));
        let Some(due) = due.flatten() else {
            self.backwards += 1;
            return;
        };
        self.delivered += 1;
        self.superseded += u64::from(round - std::mem::replace(seen, round) - 1);
        self.latencies.record(now - *due);
        let previous = self.last_delivery.replace(now).unwrap_or(now);
        self.longest_gap = self.longest_gap.max(now - previous);
    }
}

pub struct Latencies(Histogram<u64>);

impl Default for Latencies {
    fn default() -> Self {
        Self(Histogram::new(3).expect("three digits are allowed"))
    }
}

impl Latencies {
    pub fn record(&mut self, latency: Duration) {
        self.0.record(latency.as_micros() as u64).expect("the histogram grows as needed");
    }
}

impl std::fmt::Display for Latencies {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let at = |quantile| self.0.value_at_quantile(quantile) as f64 / 1000.0;
        let p50 = at(0.5);
        let p90 = at(0.9);
        let p99 = at(0.99);
        let max = at(1.0);
        write!(f, "p50 {p50:.1} ms, p90 {p90:.1} ms, p99 {p99:.1} ms, max {max:.1} ms")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_misdirected_and_backward_deliveries_are_counted() {
        let friends = vec![vec![1], vec![0], vec![]];
        let mut stats = DeliveryStats::new(["a", "b", "c"].map(String::from).into_iter(), friends);
        let now = Instant::now();
        stats.due = vec![now; 6];
        stats.record_update(0, "a", Some(1), now);
        stats.record_update(1, "a", Some(1), now);
        stats.record_update(0, "b", Some(2), now);
        assert_eq!((stats.delivered, stats.superseded, stats.missing()), (2, 1, 1));
        assert_eq!((stats.to_strangers, stats.backwards), (0, 0));

        stats.record_update(2, "a", None, now);
        stats.record_update(0, "nobody", Some(1), now);
        stats.record_update(0, "b", Some(1), now);
        assert_eq!((stats.to_strangers, stats.backwards, stats.missing()), (2, 1, 1));
    }
}
