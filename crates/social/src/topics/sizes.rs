//! Keeps published topics within their size limit without reading them whole for every write.
//!
//! Each node counts a topic now and then, and adds its own writes in between. Writes through other
//! nodes can therefore overshoot the limit until the next count.

use guildhall_core::prelude::*;
use guildhall_store::{Store, snapshot};
use quick_cache::sync::Cache;
use tokio::{sync::Mutex, time::Instant};

const TOPICS_MAX: usize = 100_000;
const RECOUNT_AFTER: Duration = Duration::from_secs(60);
const RECOUNT_WHEN_FULL_AFTER: Duration = Duration::from_secs(1);

pub struct Sizes(Cache<Topic, Arc<Mutex<Size>>>);

#[derive(Default)]
struct Size {
    bytes: usize,
    counted_at: Option<Instant>,
}

impl Default for Sizes {
    fn default() -> Self {
        Self(Cache::new(TOPICS_MAX))
    }
}

impl Sizes {
    /// Call it before a write. If that then fails, the count is too high until the next one.
    pub async fn grow(&self, store: &dyn Store, topic: &Topic, bytes: usize) -> Result<()> {
        let size = self.0.get_or_insert_with(topic, || Result::<_>::Ok(Arc::default()))?;
        let mut size = size.lock().await;
        let overflows = |size: &Size| size.bytes + bytes > TOPIC_BYTES_MAX;
        let trusted = if overflows(&size) { RECOUNT_WHEN_FULL_AFTER } else { RECOUNT_AFTER };
        if size.counted_at.is_none_or(|counted_at| counted_at.elapsed() > trusted) {
            let bytes = snapshot(store, topic).await?.iter().map(Cell::weight).sum();
            *size = Size { bytes, counted_at: Some(Instant::now()) };
        }
        if overflows(&size) {
            bail!(
                resource_exhausted,
                "the topic {topic} is full; the limit is {TOPIC_BYTES_MAX} bytes"
            );
        }
        size.bytes += bytes;
        Ok(())
    }

    /// Call it after a write.
    pub async fn shrink(&self, topic: &Topic, bytes: usize) {
        if let Some(size) = self.0.get(topic) {
            let mut size = size.lock().await;
            size.bytes = size.bytes.saturating_sub(bytes);
        }
    }
}
