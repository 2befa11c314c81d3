//! Getting through a full disk.
//!
//! After one failed write, fjall takes no more until it is opened again, and opening needs room. So
//! writes are refused while there is still some, and reads go on. If one fails all the same, the
//! database is opened again once there is room.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use guildhall_metrics::METRICS;
use parking_lot::{Mutex, RwLock};
use tokio::time::Instant;

use super::tables::{OpenError, Tables};
use crate::{Result, StoreError};

/// For fjall's own flushes and compactions.
const FREE_BYTES_MIN: u64 = 256 * 1024 * 1024;
const FULL: &str = "the disk has less than 256 MiB free, so writes are refused";
const BROKEN: &str = "a write to disk failed, and the store has yet to be opened again";
/// fjall waits for ever for a flush that has failed.
const HUNG_AFTER: Duration = Duration::from_secs(60);
const HUNG: &str = "a write to disk has hung for a minute; restart the server";

pub struct Disk {
    folder: PathBuf,
    /// `None` from closing a broken database until it opens again.
    tables: RwLock<Option<Arc<Tables>>>,
    is_full: AtomicBool,
    is_broken: AtomicBool,
    committing_since: Mutex<Option<Instant>>,
}

impl Disk {
    pub fn open(folder: &Path) -> Result<Self, OpenError> {
        let tables = RwLock::new(Some(Arc::new(Tables::open(folder)?)));
        let disk = Self {
            folder: folder.into(),
            tables,
            is_full: false.into(),
            is_broken: false.into(),
            committing_since: Mutex::default(),
        };
        disk.look_at_room();
        Ok(disk)
    }

    pub fn tables(&self) -> Result<Arc<Tables>> {
        self.tables.read().clone().ok_or_else(|| StoreError(BROKEN.into()))
    }

    pub fn for_writing(&self) -> Result<Arc<Tables>> {
        self.look_at_room();
        self.trouble().map_or_else(|| self.tables(), |trouble| Err(StoreError(trouble.into())))
    }

    pub fn commit(&self, commit: impl FnOnce() -> Result<()>) -> Result<()> {
        *self.committing_since.lock() = Some(Instant::now());
        let outcome = commit().inspect_err(|_| self.is_broken.store(true, Relaxed));
        *self.committing_since.lock() = None;
        outcome
    }

    pub fn trouble(&self) -> Option<&'static str> {
        let has_hung =
            self.committing_since.lock().is_some_and(|since| since.elapsed() > HUNG_AFTER);
        let troubles = [
            (has_hung, HUNG),
            (self.is_full.load(Relaxed), FULL),
            (self.is_broken.load(Relaxed), BROKEN),
        ];
        troubles.into_iter().find_map(|(holds, trouble)| holds.then_some(trouble))
    }

    /// For the writer's thread alone, now and then.
    pub fn recover(&self) {
        self.look_at_room();
        if self.trouble() != Some(BROKEN) {
            return;
        }
        // While a backup holds it, it could not be opened again, and reads are still served.
        let mut tables = self.tables.write();
        if tables.as_ref().is_some_and(|tables| Arc::strong_count(tables) > 1) {
            return;
        }
        let closed = tables.take();
        drop(tables);
        drop(closed);
        match Tables::open(&self.folder) {
            Ok(tables) => {
                *self.tables.write() = Some(Arc::new(tables));
                self.is_broken.store(false, Relaxed);
                tracing::info!("the store is open again after a failed write");
            }
            Err(error) => tracing::warn!(%error, "the store cannot be opened again yet"),
        }
    }

    fn look_at_room(&self) {
        if let Ok(free) = fs4::available_space(&self.folder) {
            METRICS.store_free_bytes.set(free as i64);
            self.is_full.store(free < FREE_BYTES_MIN, Relaxed);
        }
    }
}
