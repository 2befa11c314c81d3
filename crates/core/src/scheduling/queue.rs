//! A queue is a log of cells, ordered by the time at which each task is due.
//!
//! The workers are the API nodes, or other nodes while no API node can reach the routers. Each reads
//! every queue, and does the tasks whose keys are assigned to it. A poll each second finds the tasks
//! that have just fallen due. A sweep now and then finds all the others.

use futures::{TryStreamExt, stream};
use guildhall_metrics::METRICS;
use guildhall_model::views;
use tokio::time::{Instant, sleep};

use super::{
    cursor::{self, Sweeper},
    set_aside,
};
use crate::{
    basics::*,
    cells::marker_for,
    context::Core,
    stamps,
    task::{Decoded, Retry},
};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A poll looks back this far. A task that lands further behind waits for a sweep.
const POLL_REACH: Duration = Duration::from_secs(5);
const SWEEP_INTERVAL: Duration = Duration::from_secs(30);
/// A sweep that fails is tried in shorter spans of time, down to this.
const SWEEP_SPAN_MIN: Duration = Duration::from_hours(2);
const RETRY_PAUSE_MAX: Duration = Duration::from_hours(1);
const FAILURES_IN_THREE_DAYS: u32 = 80;

fn topic(queue: &str) -> Topic {
    Topic::trusted(format!("log/{queue}"))
}

pub async fn put(
    core: &Core,
    queue: &str,
    due: Timestamp,
    work: &Value,
    failures: u32,
) -> Result<()> {
    let value = json!((work, failures)).to_string();
    let key = core.secret.derive(&["job", &value]);
    // A task that is due soon always has the same stamp, so a repeat loses to the marker that says
    // it is done. A later one is stamped now, since ScyllaDB refuses a stamp that is days ahead.
    let timestamp = stamps::time_of(due, core.now());
    core.post_one(topic(queue), Cell::new(format!("{due:016x}"), key, value, timestamp)).await?;
    cursor::cover(core, queue, due).await
}

impl Core {
    /// Starts to do this node's share of a queue, with up to `at_once` tasks under way.
    pub fn serve_queue(self: &Arc<Self>, name: String, at_once: usize) {
        self.env.spawn(Worker { core: self.clone(), queue: name, at_once }.run());
    }
}

struct Worker {
    core: Arc<Core>,
    queue: String,
    at_once: usize,
}

impl Worker {
    async fn run(self) {
        let mut sweeper = Sweeper::default();
        let mut last_sweep = None;
        let mut polled_at = self.core.now();
        loop {
            sleep(POLL_INTERVAL).await;
            // The poll goes back to when the last pass began, however long that took.
            let from = polled_at - micros(POLL_REACH);
            polled_at = self.core.now();
            // When the workers change, this node may have been given tasks that are overdue.
            let workers = self.core.node.workers();
            if !workers.contains(&self.core.node.id()) {
                last_sweep = None;
                continue;
            }
            let is_swept = last_sweep.as_ref().is_some_and(|(began, known): &(Instant, _)| {
                began.elapsed() < SWEEP_INTERVAL && *known == workers
            });
            let outcome = if is_swept {
                self.do_those_due(from, polled_at).await.map(drop)
            } else {
                last_sweep = Some((Instant::now(), workers));
                self.sweep(&mut sweeper).await
            };
            if let Err(error) = outcome {
                last_sweep = None;
                tracing::debug!(%error, "the tasks that are due could not be done");
            }
        }
    }

    /// Does this node's share of all that is due, however long ago.
    async fn sweep(&self, sweeper: &mut Sweeper) -> Result<()> {
        METRICS.jobs_late_seconds.set(0);
        let mut from = sweeper.begin(&self.core, &self.queue).await?;
        let now = self.core.now();
        let mut until = now;
        let mut done_until = now;
        while from < now {
            match self.do_those_due(from, until).await {
                Ok(first_left) => {
                    done_until = done_until.min(first_left);
                    from = until;
                    until = now;
                }
                // Cassandra refuses a read that passes too many tombstones, as a long span may.
                Err(_) if until - from > micros(SWEEP_SPAN_MIN) => until = from.midpoint(until),
                Err(error) => return Err(error),
            }
        }
        sweeper.finish(&self.core, &self.queue, done_until).await
    }

    /// Returns the time of the first task that was left to another node, or the greatest time.
    async fn do_those_due(&self, from: Timestamp, until: Timestamp) -> Result<Timestamp> {
        let bound = |time: Timestamp| (format!("{time:016x}"), String::new());
        let mut scan = Scan { from: bound(from), until: Some(bound(until)), ..Scan::all() };
        let mut first_left = Timestamp::MAX;
        loop {
            let cells = self.core.store.scan(&topic(&self.queue), &scan).await?;
            let mut own = Vec::new();
            for cell in cells.iter().filter(|cell| !cell.deleted) {
                if self.core.node.is_assigned(&cell.key) {
                    own.push(Ok(cell));
                } else {
                    first_left = first_left.min(due_time(cell));
                }
            }
            stream::iter(own)
                .try_for_each_concurrent(self.at_once, |cell| self.do_one(cell))
                .await?;
            let Some(last) = cells.get(scan.limit - 1) else { return Ok(first_left) };
            scan = scan.after(&last.r#type, &last.key);
        }
    }

    async fn do_one(&self, cell: &Cell) -> Result<()> {
        // The clock may have gone back since the task was found, and it must not think it is early.
        let now = self.core.now().max(due_time(cell));
        METRICS.jobs_late_seconds.set((now - due_time(cell)) / 1_000_000);
        let (work, failures) = serde_json::from_str(&cell.value).unwrap_or_default();
        match self.core.handlers.decode(&work, now) {
            Some(task) => self.attempt(task, &work, failures).await?,
            None => set_aside::keep(&self.core, &self.queue, &cell.value).await?,
        }
        // The marker has the task's own stamp, so it runs again if it was scheduled again meanwhile.
        self.core.post_one(topic(&self.queue), marker_for(cell)).await
    }

    /// Does a task, or schedules its next attempt.
    async fn attempt(&self, task: Decoded<'_>, work: &Value, failures: u32) -> Result<()> {
        let kind = task.kind;
        let outcome = match task.work.await {
            Ok(()) => "done",
            Err(error)
                if task.retry == Retry::ForThreeDays && failures == FAILURES_IN_THREE_DAYS =>
            {
                tracing::warn!(%error, kind, "a task is given up");
                "given_up"
            }
            Err(error) => {
                tracing::debug!(%error, kind, "a task will be tried again");
                let pause = RETRY_PAUSE_MAX.min(Duration::from_secs(1 << failures.min(16)));
                let due = self.core.now() + micros(pause);
                put(&self.core, &self.queue, due, work, failures + 1).await?;
                "retried"
            }
        };
        METRICS.jobs_total.with_label_values(&[kind, outcome]).inc();
        Ok(())
    }
}

fn due_time(task: &Cell) -> Timestamp {
    views::time_of(&task.r#type).unwrap_or_default()
}
