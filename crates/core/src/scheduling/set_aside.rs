//! Tasks that this build cannot read, as after a rollback to an earlier release.
//!
//! They are moved out of the way of the others, and a build that can read them takes them up again.

use guildhall_metrics::METRICS;

use super::{queue, wills};
use crate::{basics::*, cells::marker_for, context::Core, stamps};

const KEPT_FOR: Duration = days(90);
const REVIEW_INTERVAL: Duration = Duration::from_secs(60);

/// The type of a task's cell is this for a will, and otherwise the name of the task's queue.
pub const WILL: &str = "will";

fn topic() -> Topic {
    Topic::trusted("set-aside")
}

/// Keeps a task's text. Doing that again adds nothing. `kind` is [`WILL`] or the name of a queue.
pub async fn keep(core: &Core, kind: &str, text: &str) -> Result<()> {
    let key = core.secret.derive(&["set aside", text]);
    let stored = core.cell(&topic(), kind, &key).await?;
    let now = core.now();
    if stored.as_ref().is_some_and(|cell| cell.is_live(now)) {
        return Ok(());
    }
    let cell = Cell::new(kind, key, text, stamps::for_write(0, stored.as_ref(), now));
    core.post_one(topic(), cell.expiring(now + micros(KEPT_FOR))).await?;
    METRICS.tasks_set_aside.inc();
    tracing::warn!(kind, "a task that this version cannot read is set aside");
    Ok(())
}

pub async fn review_now_and_then(core: Arc<Core>) {
    loop {
        if let Err(error) = review(&core).await {
            tracing::debug!(%error, "the tasks that are set aside could not be reviewed");
        }
        tokio::time::sleep(REVIEW_INTERVAL).await;
    }
}

/// Takes up the tasks that this build can read, and counts the others.
async fn review(core: &Core) -> Result<()> {
    let mut cells = core.cells(&topic(), Scan::all()).await?;
    cells.retain(|cell| cell.is_live(core.now()));
    METRICS.tasks_set_aside.set(cells.len() as i64);
    for cell in cells {
        let is_taken_up = if cell.r#type != WILL {
            try_to_queue(core, &cell.r#type, &cell.value).await?
        } else {
            wills::try_to_run(core, &cell.value).await?
        };
        if is_taken_up {
            core.post_one(topic(), marker_for(&cell)).await?;
            METRICS.tasks_set_aside.dec();
        }
    }
    Ok(())
}

/// Returns false if this build cannot read the task.
async fn try_to_queue(core: &Core, queue: &str, text: &str) -> Result<bool> {
    let (work, failures) = serde_json::from_str(text).unwrap_or_default();
    let is_readable = core.handlers.decode(&work, core.now()).is_some();
    if is_readable {
        queue::put(core, queue, core.now(), &work, failures).await?;
    }
    Ok(is_readable)
}
