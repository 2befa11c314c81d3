//! Where a sweep of a queue begins, so that it need not step over all the tasks that are long done.
//!
//! No waiting task lies below the floor, whatever the clocks do. The floor rises in two steps: a new
//! one is announced, and it is adopted after a sweep that began minutes later. Whoever stores a task
//! then checks that it is not below the announced floor, and otherwise lowers both.

use tokio::time::Instant;

use crate::{basics::*, context::Core};

/// A node relies on its copy of the announced floor for this long.
const COPY_AGE_MAX: Duration = Duration::from_secs(30);
/// By then, every task that was stored without knowledge of the announcement is there to be swept.
const ADOPT_AFTER: Duration = Duration::from_secs(120);
/// A floor is announced this far behind the clock, and rises by at least this much.
const LAG: Duration = Duration::from_mins(30);

/// Release 0.1.0 kept a floor under another name. A wrong clock could raise that one past waiting
/// tasks, so it is ignored, and the first sweep finds them.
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

    /// Returns the next step. Every task that was due before `swept_until` has been done.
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

/// Makes sure that a sweep will find a task that has just been stored.
pub async fn cover(core: &Core, queue: &str, due: Timestamp) -> Result<()> {
    let read = async { Ok(core.records.get::<Cursor>(queue).await?.unwrap_or_default().announced) };
    if due < *core.announced_floors.get(queue, COPY_AGE_MAX, read).await? {
        let lower = |cursor: Option<&Cursor>| {
            Ok(cursor.filter(|cursor| due < cursor.announced).map(|cursor| cursor.lowered_to(due)))
        };
        core.records.update(queue, lower).await?;
    }
    Ok(())
}

/// What one node knows of a queue's cursor.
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
    pub async fn begin(&mut self, core: &Core, queue: &str) -> Result<Timestamp> {
        let stored = core.records.read::<Cursor>(queue).await?;
        let (version, cursor) = stored.map(|stored| (stored.version, stored.value)).unzip();
        if version != self.version {
            *self = Self { version, cursor: cursor.unwrap_or_default(), ..Self::default() };
        }
        self.may_adopt = self.seen_at.get_or_insert(Instant::now()).elapsed() > ADOPT_AFTER;
        Ok(self.cursor.floor)
    }

    /// The swap fails if the cursor has been lowered since [`Self::begin`].
    pub async fn finish(&self, core: &Core, queue: &str, swept_until: Timestamp) -> Result<()> {
        let value = self.cursor.raised(swept_until, self.may_adopt);
        if value != self.cursor {
            let next = Versioned { version: core.records.next_version(self.version), value };
            core.records.swap(queue, self.version, &next).await?;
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
