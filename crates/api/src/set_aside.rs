//! Jobs and wills that this build cannot read, as after a rollback to an earlier release.
//!
//! They are moved out of the way of the others, and a build that can read them takes them up again.

use std::{sync::Arc, time::Duration};

use guildhall_metrics::METRICS;
use guildhall_model::{Cell, Result, Topic, micros};
use guildhall_store::{Scan, read_all};

use crate::{Api, cleanup, jobs, stamps};

const KEPT_FOR: Duration = Duration::from_secs(90 * 24 * 3600);
const REVIEW_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub enum Task {
    Job,
    Will,
}

impl Task {
    /// The type of its cell. Part of the data format.
    fn as_str(self) -> &'static str {
        match self {
            Self::Job => "job",
            Self::Will => "will",
        }
    }
}

fn topic() -> Topic {
    Topic::trusted("set-aside")
}

/// Keeps a task's text. Doing that again adds nothing.
pub async fn keep(api: &Api, task: Task, text: &str) -> Result<()> {
    let key = api.auth.secret.derive(&["set aside", text]);
    let stored = api.cell(&topic(), task.as_str(), &key).await?;
    let now = api.env.now();
    if stored.as_ref().is_some_and(|cell| cell.is_live(now)) {
        return Ok(());
    }
    let cell = Cell::new(task.as_str(), key, text, stamps::for_write(0, stored.as_ref(), now));
    api.store.apply(&topic(), &[cell.expiring(now + micros(KEPT_FOR))]).await?;
    METRICS.tasks_set_aside.inc();
    tracing::warn!(kind = task.as_str(), "a task that this version cannot read is set aside");
    Ok(())
}

pub async fn review_now_and_then(api: Arc<Api>) {
    loop {
        if let Err(error) = review(&api).await {
            tracing::debug!(%error, "the tasks that are set aside could not be reviewed");
        }
        tokio::time::sleep(REVIEW_INTERVAL).await;
    }
}

/// Takes up the tasks that this build can read, and counts the others.
async fn review(api: &Api) -> Result<()> {
    let mut cells = read_all(&*api.store, &topic(), Scan::all()).await?;
    cells.retain(|cell| cell.is_live(api.env.now()));
    METRICS.tasks_set_aside.set(cells.len() as i64);
    for cell in cells {
        let is_taken_up = if cell.r#type == Task::Job.as_str() {
            jobs::resume(api, &cell.value).await?
        } else {
            cleanup::resume(api, &cell.value).await?
        };
        if is_taken_up {
            api.store
                .apply(&topic(), &[Cell::marker(cell.r#type, cell.key, cell.timestamp)])
                .await?;
            METRICS.tasks_set_aside.dec();
        }
    }
    Ok(())
}
