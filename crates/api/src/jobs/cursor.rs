//! Where a sweep of a lane begins, so that it need not step over all the jobs that are long done.
//!
//! No waiting job lies below the floor, whatever the clocks do. The floor rises in two steps: a new
//! one is announced, and it is adopted after a sweep that began minutes later. Whoever stores a job
//! then checks that it is not below the announced floor, and otherwise lowers both.

use std::{collections::HashMap, time::Duration};

use guildhall_model::{Result, Timestamp, micros};
use guildhall_store::{Record, Versioned};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::Lane;
use crate::Api;

/// A node relies on its copy of the announced floor for this long.
const COPY_AGE_MAX: Duration = Duration::from_secs(30);
/// By then, every job that was stored without knowledge of the announcement is there to be swept.
const ADOPT_AFTER: Duration = Duration::from_secs(120);
/// A floor is announced this far behind the clock, and rises by at least this much.
const LAG: Duration = Duration::from_secs(30 * 60);

/// Release 0.1.0 kept a floor under another name. A wrong clock could raise that one past waiting
/// jobs, so it is ignored, and the first sweep finds them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Cursor {
    floor: Timestamp,
    announced: Timestamp,
}

impl Record for Cursor {
    const KIND: &'static str = "jobs-cursor";
}

impl Cursor {
    fn lowered_to(self, due: Timestamp) -> Self {
        Self { floor: self.floor.min(due), announced: self.announced.min(due) }
    }

    /// The next step, after a sweep of everything that is due before `swept_until`.
    fn raised(self, swept_until: Timestamp, may_adopt: bool) -> Self {
        let wanted = swept_until - micros(LAG);
        if self.announced == self.floor && wanted > self.floor + micros(LAG) {
            Self { announced: wanted, ..self }
        } else if may_adopt {
            let floor = self.announced.min(swept_until).max(self.floor);
            Self { floor, announced: floor }
        } else {
            self
        }
    }
}

/// This node's copies of the announced floors, by lane, each with the time at which its read began.
#[derive(Default)]
pub struct Cursors(Mutex<HashMap<String, (Instant, Timestamp)>>);

/// Makes sure that a sweep will find a job that has just been stored.
pub async fn cover(api: &Api, lane: &Lane, due: Timestamp) -> Result<()> {
    let copy = api.job_cursors.0.lock().get(lane.id()).copied();
    if copy.is_some_and(|(read_at, announced)| read_at.elapsed() < COPY_AGE_MAX && announced <= due)
    {
        return Ok(());
    }
    let read_at = Instant::now();
    let lower = |cursor: Option<&Cursor>| {
        Ok(cursor.filter(|cursor| due < cursor.announced).map(|cursor| cursor.lowered_to(due)))
    };
    let cursor = api.records.update(lane.id(), lower).await?;
    let announced = cursor.map_or(0, |cursor| cursor.value.announced);
    api.job_cursors.0.lock().insert(lane.id().into(), (read_at, announced));
    Ok(())
}

/// What the node that sweeps a lane knows of its cursor.
#[derive(Default)]
pub struct Sweeper {
    version: Option<Timestamp>,
    cursor: Cursor,
    /// When this version was first seen.
    seen_at: Option<Instant>,
    may_adopt: bool,
}

impl Sweeper {
    /// Returns the time from which to sweep.
    pub async fn begin(&mut self, api: &Api, lane: &Lane) -> Result<Timestamp> {
        let stored = api.records.read::<Cursor>(lane.id()).await?;
        let (version, cursor) = stored.map(|stored| (stored.version, stored.value)).unzip();
        if version != self.version {
            *self = Self { version, cursor: cursor.unwrap_or_default(), ..Self::default() };
        }
        self.may_adopt = self.seen_at.get_or_insert(Instant::now()).elapsed() > ADOPT_AFTER;
        Ok(self.cursor.floor)
    }

    /// The swap fails if the cursor has been lowered since [`Self::begin`].
    pub async fn finish(&self, api: &Api, lane: &Lane, swept_until: Timestamp) -> Result<()> {
        let value = self.cursor.raised(swept_until, self.may_adopt);
        if value != self.cursor {
            let next = Versioned { version: api.records.next_version(self.version), value };
            api.records.swap(lane.id(), self.version, &next).await?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Timestamp = 3_600_000_000;

    #[test]
    fn the_floor_rises_only_to_what_was_announced_and_then_swept() {
        let announced = Cursor::default().raised(10 * HOUR, true);
        assert_eq!(announced, Cursor { floor: 0, announced: 10 * HOUR - micros(LAG) });
        assert_eq!(announced.raised(20 * HOUR, false), announced);
        assert_eq!(announced.raised(20 * HOUR, true).floor, announced.announced);
        assert_eq!(announced.raised(2 * HOUR, true).floor, 2 * HOUR);
        assert_eq!(announced.lowered_to(HOUR).raised(20 * HOUR, true).floor, HOUR);
    }
}
