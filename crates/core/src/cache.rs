//! The one kind of cache: values by key, each used only while it is young enough.

use std::{borrow::Borrow, hash::Hash};

use guildhall_env::Reloading;
use tokio::time::Instant;

use crate::basics::*;

/// Callers that miss the same key at the same time share one load.
pub struct Cache<K, V>(quick_cache::sync::Cache<K, Arc<Reloading<V, Error>>>);

impl<K: Clone + Eq + Hash, V> Cache<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self(quick_cache::sync::Cache::new(capacity))
    }

    /// Returns a value whose load began at most `max_age` before this call.
    pub async fn get<Q>(
        &self,
        key: &Q,
        max_age: Duration,
        load: impl Future<Output = Result<V>>,
    ) -> Result<Arc<V>>
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ToOwned<Owned = K> + ?Sized,
    {
        let new_entry = || Result::<_>::Ok(Arc::new(Reloading::new(Duration::ZERO)));
        self.0.get_or_insert_with(key, new_entry)?.get(max_age, load).await
    }

    /// Returns the last value that was loaded, however old it is.
    pub fn last(&self, key: &K) -> Option<Arc<V>> {
        self.0.peek(key)?.younger_than(Duration::MAX)
    }

    /// Makes the next call load the value again.
    pub fn forget(&self, key: &K) {
        self.0.remove(key);
    }

    /// Takes a value that this node has written, if its key is in the cache.
    ///
    /// A load that is under way may have read the old value. It goes to the entry that is replaced.
    pub fn replace(&self, key: K, write_began: Instant, value: impl FnOnce() -> V) {
        if self.0.contains_key(&key) {
            self.0.insert(key, Arc::new(Reloading::holding(value(), write_began)));
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;
    use parking_lot::Mutex;
    use tokio::time::{advance, sleep};

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[tokio::test(start_paused = true)]
    async fn a_crowd_shares_one_load_for_each_key_until_it_is_too_old() {
        let cache = Cache::<String, u32>::new(10);
        let loads = Mutex::new(0);
        let get = async |key, max_age| {
            let load = async {
                sleep(SECOND / 10).await;
                *loads.lock() += 1;
                Ok(*loads.lock())
            };
            *cache.get(key, max_age, load).await.unwrap()
        };
        assert_eq!(join_all((0..100).map(|_| get("a", SECOND))).await, [1; 100]);
        assert_eq!([get("b", SECOND).await, get("a", SECOND).await], [2, 1]);
        assert_eq!(get("a", Duration::ZERO).await, 3);
        advance(SECOND).await;
        assert_eq!(get("a", SECOND).await, 4);
    }

    #[tokio::test(start_paused = true)]
    async fn a_slow_load_does_not_undo_this_nodes_write() {
        let cache = Cache::<String, &str>::new(10);
        let load_while_writing = async {
            cache.replace("a".into(), Instant::now(), || "new");
            Ok("old")
        };
        cache.get("a", SECOND, load_while_writing).await.unwrap();
        assert_eq!(*cache.get("a", SECOND, async { Ok("loaded") }).await.unwrap(), "new");
    }
}
