//! The kinds of work, and who speaks to whom in each.

use std::ops::Range;

use clap::ValueEnum;

pub const ROOM_SIZE: usize = 50;
pub const WRITERS: usize = 16;
pub const BATCH_KEYS: usize = 64;
/// A writer goes round this many batches of keys.
const BATCHES_PER_WRITER: usize = 16;
const HALL_SPEAKERS: usize = 20;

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

/// Players are numbered from zero.
pub struct Cast {
    pub scene: Scene,
    pub players: usize,
    /// In the order in which they take turns.
    pub speakers: Vec<usize>,
    /// Each player's, also of those who are not in the cast.
    pub friends: Vec<Vec<usize>>,
}

impl Cast {
    /// The first `players` of a graph.
    pub fn friends(friends: Vec<Vec<usize>>, players: usize) -> Self {
        Self { friends, ..Self::new(Scene::Friends, players, 0..players) }
    }

    pub fn rooms(players: usize, speakers: usize) -> Self {
        Self::new(Scene::Rooms, players, (0..players).step_by(players / speakers))
    }

    pub fn hall(players: usize) -> Self {
        Self::new(Scene::Hall, players, 0..HALL_SPEAKERS.min(players))
    }

    /// The last player is the subscriber.
    pub fn keys() -> Self {
        Self::new(Scene::Keys, WRITERS + 1, 0..WRITERS)
    }

    fn new(scene: Scene, players: usize, speakers: impl Iterator<Item = usize>) -> Self {
        let mut speakers = Vec::from_iter(speakers);
        speakers.sort_by_key(|speaker| scramble(*speaker));
        Self { scene, players, speakers, friends: Vec::new() }
    }

    /// Those who need an account.
    pub fn accounts(&self) -> Range<usize> {
        0..self.players.max(self.friends.len())
    }

    pub fn room(&self, player: usize) -> usize {
        if self.scene == Scene::Rooms { player / ROOM_SIZE } else { 0 }
    }

    /// Who must get what a speaker says, once for each delivery.
    pub fn audience(&self, speaker: usize) -> Vec<usize> {
        let first = self.room(speaker) * ROOM_SIZE;
        let mut audience = match self.scene {
            Scene::Friends => self.friends[speaker].clone(),
            Scene::Rooms => Vec::from_iter(first..first + ROOM_SIZE),
            Scene::Hall => Vec::from_iter(0..self.players),
            Scene::Keys => vec![WRITERS; BATCH_KEYS],
        };
        audience.retain(|player| *player != speaker && *player < self.players);
        audience
    }
}

/// The keys of a writer's batch.
pub fn keys(batch: usize) -> Range<usize> {
    let first = batch % BATCHES_PER_WRITER * BATCH_KEYS;
    first..first + BATCH_KEYS
}

/// The last step of SplitMix64, after Steele, Lea and Flood.
pub fn scramble(number: usize) -> u64 {
    let mut bits = (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
