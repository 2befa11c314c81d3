//! Work for a later time, done at least once by one API node. A job is a cell in a log, ordered by
//! the time at which it is due.

mod cursor;

use std::{sync::Arc, time::Duration};

use futures::{TryStreamExt, stream};
use guildhall_metrics::METRICS;
use guildhall_model::{Cell, Result, Timestamp, Topic, micros};
use guildhall_store::Scan;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

pub use self::cursor::Cursors;
use self::cursor::Sweeper;
use crate::{
    Api,
    accounts::{self, calls},
    promotions::campaigns,
    set_aside::{self, Task},
    stamps, teams, webhooks,
};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A poll looks back this far. A job that lands further behind waits for a sweep.
const POLL_REACH: Duration = Duration::from_secs(5);
const SWEEP_INTERVAL: Duration = Duration::from_secs(30);
/// A sweep that fails is tried in shorter spans of time, down to this.
const SWEEP_SPAN_MIN: Duration = Duration::from_secs(2 * 3600);
const JOBS_AT_ONCE: usize = 8;
const WEBHOOKS_AT_ONCE: usize = 64;
const RETRY_PAUSE_MAX: Duration = Duration::from_secs(3600);
/// About three days of trying.
const MESSAGE_FAILURES_MAX: u32 = 80;
const KINDS: [&str; 6] =
    ["erase", "finish_merge", "notice", "free_seat", "start_campaign", "webhook"];

/// Longer than a call that began before an account was merged or erased can go on writing.
pub const SECOND_PASS_AFTER: Duration = Duration::from_secs(120);

/// Part of the data format.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    Erase { player: String },
    FinishMerge { from: String },
    Notice { sealed: String },
    FreeSeat { team: String, player: String },
    StartCampaign { id: String },
    Webhook { game: String, sealed: String },
}

impl Job {
    fn kind(&self) -> &'static str {
        KINDS[match self {
            Self::Erase { .. } => 0,
            Self::FinishMerge { .. } => 1,
            Self::Notice { .. } => 2,
            Self::FreeSeat { .. } => 3,
            Self::StartCampaign { .. } => 4,
            Self::Webhook { .. } => 5,
        }]
    }

    fn lane(&self) -> Lane {
        if let Self::Webhook { game, .. } = self {
            Lane::Webhooks(game.clone())
        } else {
            Lane::General
        }
    }
}

/// Each has its own log, so that one game's slow server holds nothing else up.
pub enum Lane {
    General,
    Webhooks(String),
}

impl Lane {
    fn topic(&self) -> Topic {
        match self {
            Self::General => Topic::trusted("log/jobs"),
            Self::Webhooks(game) => Topic::trusted(format!("log/webhooks/{game}")),
        }
    }

    /// The id of its cursor.
    fn id(&self) -> &str {
        if let Self::Webhooks(game) = self { game } else { "" }
    }
}

pub fn declare_metrics() {
    for kind in KINDS {
        for outcome in ["done", "retried", "given_up"] {
            METRICS.jobs_total.with_label_values(&[kind, outcome]);
        }
    }
}

/// Scheduling the same job for the same time adds nothing.
pub async fn schedule(api: &Api, due: Timestamp, job: &Job) -> Result<()> {
    put(api, due, job, 0).await
}

/// Schedules a job that was set aside, and says whether this build can read it.
pub async fn resume(api: &Api, text: &str) -> Result<bool> {
    let Ok((job, failures)) = serde_json::from_str(text) else { return Ok(false) };
    put(api, api.env.now(), &job, failures).await.map(|()| true)
}

async fn put(api: &Api, due: Timestamp, job: &Job, failures: u32) -> Result<()> {
    let value = serde_json::json!((job, failures)).to_string();
    let key = api.auth.secret.derive(&["job", &value]);
    // A job that is due soon always has the same stamp, so a repeat loses to the marker that says
    // it is done. A later one is stamped now, since ScyllaDB refuses a stamp that is days ahead.
    let timestamp = stamps::time_of(due, api.env.now());
    let lane = job.lane();
    api.store
        .apply(&lane.topic(), &[Cell::new(format!("{due:016x}"), key, value, timestamp)])
        .await?;
    cursor::cover(api, &lane, due).await
}

pub async fn run(api: Arc<Api>, lane: Lane) {
    let mut sweeper = Sweeper::default();
    let mut swept_at = None::<Instant>;
    let mut polled_at = api.env.now();
    loop {
        sleep(POLL_INTERVAL).await;
        // From when the last pass began, however long that took.
        let from = std::mem::replace(&mut polled_at, api.env.now()) - micros(POLL_REACH);
        let outcome = if !api.node.is_first_api() {
            swept_at = None;
            continue;
        } else if swept_at.is_none_or(|time| time.elapsed() > SWEEP_INTERVAL) {
            let started = Instant::now();
            METRICS.jobs_late_seconds.set(0);
            sweep(&api, &lane, &mut sweeper).await.inspect(|()| swept_at = Some(started))
        } else {
            do_those_due(&api, &lane, from, polled_at).await
        };
        if let Err(error) = outcome {
            swept_at = None;
            tracing::debug!(%error, "the jobs that are due could not be done");
        }
    }
}

/// Does every job that is due, however long ago.
async fn sweep(api: &Api, lane: &Lane, sweeper: &mut Sweeper) -> Result<()> {
    let mut from = sweeper.begin(api, lane).await?;
    let now = api.env.now();
    let mut until = now;
    while from < now {
        match do_those_due(api, lane, from, until).await {
            Ok(()) => (from, until) = (until, now),
            // Cassandra refuses a read that passes too many tombstones, as a long span may.
            Err(_) if until - from > micros(SWEEP_SPAN_MIN) => until = from.midpoint(until),
            Err(error) => return Err(error),
        }
    }
    sweeper.finish(api, lane, now).await
}

async fn do_those_due(api: &Api, lane: &Lane, from: Timestamp, until: Timestamp) -> Result<()> {
    let bound = |time: Timestamp| (format!("{time:016x}"), String::new());
    let mut scan = Scan { from: bound(from), until: Some(bound(until)), ..Scan::all() };
    loop {
        let cells = api.store.scan(&lane.topic(), &scan).await?;
        let jobs = Vec::from_iter(cells.iter().filter(|cell| !cell.deleted).map(Ok));
        let at_once = if let Lane::General = lane { JOBS_AT_ONCE } else { WEBHOOKS_AT_ONCE };
        stream::iter(jobs).try_for_each_concurrent(at_once, |cell| do_one(api, lane, cell)).await?;
        let Some(last) = cells.last().filter(|_| cells.len() == scan.limit) else { return Ok(()) };
        scan = scan.after(&last.r#type, &last.key);
    }
}

async fn do_one(api: &Api, lane: &Lane, cell: &Cell) -> Result<()> {
    match serde_json::from_str(&cell.value) {
        Ok((job, failures)) => {
            let due = i64::from_str_radix(&cell.r#type, 16).unwrap_or_default();
            attempt(api, job, due, failures).await?;
        }
        Err(_) => set_aside::keep(api, Task::Job, &cell.value).await?,
    }
    // At the job's own stamp, so that it runs again if it has been scheduled again meanwhile.
    let done = Cell::marker(&cell.r#type, &cell.key, cell.timestamp);
    Ok(api.store.apply(&lane.topic(), &[done]).await.map(drop)?)
}

/// Does a job, or schedules its next attempt.
async fn attempt(api: &Api, job: Job, due: Timestamp, failures: u32) -> Result<()> {
    // The clock may have gone back since the job was found, and the job must not think it is early.
    let now = api.env.now().max(due);
    METRICS.jobs_late_seconds.set((now - due) / 1_000_000);
    let outcome = match &job {
        Job::Erase { player } => Box::pin(calls::deletion::erase(api, player, now)).await,
        Job::FinishMerge { from } => Box::pin(calls::merge::transfer_holdings(api, from)).await,
        Job::FreeSeat { team, player } => Box::pin(teams::free_seat(api, team, player, now)).await,
        Job::StartCampaign { id } => Box::pin(campaigns::settle(api, id, now)).await,
        Job::Notice { sealed } => accounts::send_notice(api, sealed).await,
        Job::Webhook { game, sealed } => Box::pin(webhooks::deliver(api, game, sealed)).await,
    };
    let may_give_up = matches!(job, Job::Notice { .. } | Job::Webhook { .. });
    let outcome = match outcome {
        Ok(()) => "done",
        Err(error) if may_give_up && failures == MESSAGE_FAILURES_MAX => {
            tracing::warn!(%error, kind = job.kind(), "a job is given up");
            "given_up"
        }
        Err(error) => {
            tracing::debug!(%error, kind = job.kind(), "a job will be tried again");
            let pause = RETRY_PAUSE_MAX.min(Duration::from_secs(1 << failures.min(16)));
            put(api, api.env.now() + micros(pause), &job, failures + 1).await?;
            "retried"
        }
    };
    METRICS.jobs_total.with_label_values(&[job.kind(), outcome]).inc();
    Ok(())
}
