//! State that is split by key into parts, so that threads seldom wait for the same lock.

use parking_lot::{Mutex, MutexGuard};
use xxhash_rust::xxh3::xxh3_64;

pub struct Striped<T>(Box<[Mutex<T>]>);

impl<T> Striped<T> {
    pub fn new(count: usize, make: impl Fn() -> T) -> Self {
        Self((0..count).map(|_| Mutex::new(make())).collect())
    }

    /// Locks the part that has this key.
    pub fn lock(&self, key: &str) -> MutexGuard<'_, T> {
        self.0[xxh3_64(key.as_bytes()) as usize % self.0.len()].lock()
    }

    /// Locks one part after another.
    pub fn each(&self) -> impl Iterator<Item = MutexGuard<'_, T>> {
        self.0.iter().map(Mutex::lock)
    }
}

impl<T: Default> Default for Striped<T> {
    fn default() -> Self {
        Self::new(64, T::default)
    }
}
