//! The last few maps with different routers. A router checks its copy of a topic against them when
//! the copy is next used, so a new map never makes it go through millions of copies.

use std::{collections::VecDeque, sync::Arc};

use guildhall_model::Topic;
use tokio::time::Instant;

use super::Map;

/// A copy that has not been used during this many changes is read again. Replacing one router takes
/// up to four.
const MAPS_MAX: usize = 256;

#[derive(Default)]
pub struct MapHistory {
    /// The newest map comes first.
    maps: VecDeque<Arc<Map>>,
    /// The number of the newest map.
    pub number: u64,
    /// When a map last showed a dead router.
    pub router_died_at: Option<Instant>,
}

impl MapHistory {
    pub fn add(&mut self, map: &Arc<Map>) {
        if self.maps.front().is_some_and(|last| last.has_same_routers(map)) {
            return;
        }
        self.number += 1;
        self.maps.push_front(map.clone());
        self.maps.truncate(MAPS_MAX);
        if map.has_dead_router() {
            self.router_died_at = Some(Instant::now());
        }
    }

    /// Returns whether the topic has had the same routers in the same roles ever since the map with
    /// this number.
    pub fn is_unmoved_since(&self, number: u64, topic: &Topic) -> bool {
        let changes = (self.number - number) as usize;
        let routers_in = |index: usize| {
            let map = &self.maps[index];
            (map.subscription_routers(topic), map.primaries(topic))
        };
        changes < self.maps.len()
            && (0..changes).all(|index| routers_in(index) == routers_in(index + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::map::{Change, tests::map};

    #[test]
    fn a_topic_whose_primary_became_its_backup_for_a_while_counts_as_moved() {
        let both = ["r1", "r2"];
        let changing = |from: &[&str], to: &[&str]| {
            let routers = to.iter().map(|router| (*router).into()).collect();
            Map { change: Some(Change { routers, switched: false }), ..map(&both, from) }
        };
        let settled = map(&both, &both);
        let mut history = MapHistory::default();
        for map in [changing(&["r1"], &both), settled.clone(), changing(&both, &["r1"])] {
            history.add(&map.into());
        }
        for topic in (0..20).map(|index| Topic::player(&index.to_string())) {
            let has_stayed = &**settled.write_routers(&topic).next().unwrap() == "r1";
            assert_eq!(history.is_unmoved_since(1, &topic), has_stayed);
        }
    }

    #[test]
    fn a_topic_that_moved_away_and_back_counts_as_moved() {
        let all = ["r1", "r2", "r3", "r4"];
        let four = map(&all, &all);
        let mut history = MapHistory::default();
        for routers in [&all[..3], &all[..3], &all, &all[..3]] {
            history.add(&map(&all, routers).into());
        }
        assert_eq!(history.number, 3);
        for topic in (0..100).map(|index| Topic::player(&index.to_string())) {
            let has_visited = four.write_routers(&topic).any(|router| &**router == "r4");
            assert_eq!(history.is_unmoved_since(1, &topic), !has_visited);
            assert!(history.is_unmoved_since(3, &topic) && !history.is_unmoved_since(0, &topic));
        }
    }
}
