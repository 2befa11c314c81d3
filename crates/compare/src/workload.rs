//! The workloads. Each one defines which players send, and which players must receive each send.

use std::ops::Range;

use clap::ValueEnum;

pub const ROOM_SIZE: usize = 50;
pub const WRITERS: usize = 16;
pub const BATCH_KEYS: usize = 64;
/// Each writer cycles through this many batches of keys, and then overwrites the first batch.
const BATCHES_PER_WRITER: usize = 16;
const HALL_SENDERS: usize = 20;

/// A kind of workload, as `--scenes` names it.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Scene {
    /// Presence changes go to friends
    Friends,
    /// Stored chat in rooms of 50
    Rooms,
    /// One room with everyone in it
    Hall,
    /// Synced writes in batches, with one subscriber
    Keys,
}

/// The players of one scene and their roles. Players are numbered from zero.
pub struct Workload {
    pub scene: Scene,
    pub players: usize,
    /// The players who send, in the order in which they send.
    pub senders: Vec<usize>,
    /// The friend list of each player in the graph, including the players who do not connect.
    pub friends: Vec<Vec<usize>>,
    /// Whether each room belongs to a team, whose members also follow each other's presence.
    pub rooms_are_teams: bool,
}

impl Workload {
    /// Returns the presence workload, in which the first `players` players of a graph connect.
    pub fn friends(friends: Vec<Vec<usize>>, players: usize) -> Self {
        Self { friends, ..Self::new(Scene::Friends, players, 0..players) }
    }

    pub fn rooms(players: usize, senders: usize) -> Self {
        Self::new(Scene::Rooms, players, (0..players).step_by(players / senders))
    }

    /// Returns chat in full teams, in which everyone sends.
    pub fn teams(teams: usize) -> Self {
        let players = teams * ROOM_SIZE;
        Self { rooms_are_teams: true, ..Self::rooms(players, players) }
    }

    pub fn hall(players: usize) -> Self {
        Self::new(Scene::Hall, players, 0..HALL_SENDERS.min(players))
    }

    /// Returns the workload of synced writes. The last player is the subscriber, and the others are
    /// the writers.
    pub fn keys() -> Self {
        Self::new(Scene::Keys, WRITERS + 1, 0..WRITERS)
    }

    fn new(scene: Scene, players: usize, senders: impl Iterator<Item = usize>) -> Self {
        let mut senders = Vec::from_iter(senders);
        senders.sort_by_key(|sender| scramble(*sender));
        Self { scene, players, senders, friends: Vec::new(), rooms_are_teams: false }
    }

    /// Returns the players who need an account. This includes friends who do not connect.
    pub fn accounts(&self) -> Range<usize> {
        0..self.players.max(self.friends.len())
    }

    pub fn room(&self, player: usize) -> usize {
        if self.scene == Scene::Rooms { player / ROOM_SIZE } else { 0 }
    }

    /// Returns the number of players whose state a player follows, including themselves.
    pub fn players_followed(&self, player: usize) -> usize {
        if self.rooms_are_teams {
            return ROOM_SIZE;
        }
        1 + self.friends.get(player).map_or(0, Vec::len)
    }

    /// Returns the players who must receive a send from `sender`. A player appears once for each
    /// delivery that they must get.
    pub fn recipients(&self, sender: usize) -> Vec<usize> {
        let first = self.room(sender) * ROOM_SIZE;
        let mut recipients = match self.scene {
            Scene::Friends => self.friends[sender].clone(),
            Scene::Rooms => Vec::from_iter(first..first + ROOM_SIZE),
            Scene::Hall => Vec::from_iter(0..self.players),
            Scene::Keys => vec![WRITERS; BATCH_KEYS],
        };
        recipients.retain(|player| *player != sender && *player < self.players);
        recipients
    }
}

/// Returns the keys that a writer sets in the batch with this number.
pub fn keys(batch: usize) -> Range<usize> {
    let first = batch % BATCHES_PER_WRITER * BATCH_KEYS;
    first..first + BATCH_KEYS
}

/// Hashes a number. This is the output function of SplitMix64, by Steele, Lea and Flood.
pub fn scramble(number: usize) -> u64 {
    let mut bits = (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
