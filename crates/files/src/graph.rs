//! Friend graphs for load tests. A graph is read from a file or generated.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Result, bail};
use indexmap::IndexSet;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::{Header, Sheet, friends};

/// Each new player makes this many friends. That gives a mean of 32 friends, as real graphs have.
const FRIENDS_OF_NEWCOMER: usize = 16;
/// This stays below the server's default limit on friends.
const FRIENDS_MAX: usize = 4500;

pub struct Graph {
    pub players: IndexSet<String>,
    /// Each friendship appears once, as two indexes into `players`. The lower index comes first.
    pub friendships: Vec<(usize, usize)>,
}

impl Graph {
    pub fn read(path: &Path, header: Header) -> Result<Self> {
        let sheet = Sheet::read(path, |file| friends(file, header))?;
        if let Some((line, reason)) = sheet.rejected.first() {
            bail!("{}: line {line}: {reason}", path.display());
        }
        let mut players = IndexSet::new();
        let mut friendships = Vec::new();
        for (_, pair) in sheet.rows {
            let [from, to] = [pair.from, pair.to].map(|id| players.insert_full(id).0);
            friendships.push((from.min(to), from.max(to)));
        }
        Ok(Self { players, friendships })
    }

    /// Generates a graph by the Barabási–Albert model. Each new player prefers players who already
    /// have many friends, so a few players get very many.
    pub fn skewed(players: usize, seed: u64) -> Graph {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut friendships = Vec::<(usize, usize)>::new();
        let mut counts = vec![0; players];
        for newcomer in 1..players {
            let everyone = if newcomer <= FRIENDS_OF_NEWCOMER { 0..newcomer } else { 0..0 };
            let mut chosen = BTreeSet::from_iter(everyone);
            while chosen.len() < FRIENDS_OF_NEWCOMER.min(newcomer) {
                let (one, other) = friendships[random.random_range(0..friendships.len())];
                let candidate = if random.random() { one } else { other };
                if counts[candidate] < FRIENDS_MAX {
                    chosen.insert(candidate);
                }
            }
            counts[newcomer] = chosen.len();
            for friend in chosen {
                counts[friend] += 1;
                friendships.push((friend, newcomer));
            }
        }
        Graph { players: (0..players).map(|player| player.to_string()).collect(), friendships }
    }

    /// Returns each player's friends, as sorted indexes into `players`.
    pub fn friend_lists(&self) -> Vec<Vec<usize>> {
        let mut lists = vec![Vec::new(); self.players.len()];
        for &(one, other) in &self.friendships {
            lists[one].push(other);
            lists[other].push(one);
        }
        lists.iter_mut().for_each(|list| list.sort_unstable());
        lists
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_graph_is_skewed_and_the_same_for_a_seed() {
        let graph = Graph::skewed(2000, 1);
        assert_eq!(graph.friendships, Graph::skewed(2000, 1).friendships);
        let mut counts = Vec::from_iter(graph.friend_lists().iter().map(Vec::len));
        counts.sort_unstable();
        assert!(counts[0] == FRIENDS_OF_NEWCOMER && counts[1999] > 8 * counts[1000]);
        assert_eq!(Graph::skewed(2, 1).friendships, [(0, 1)]);
    }
}
