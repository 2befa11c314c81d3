//! Work for a later time, done at least once by one API node. A job is a cell in a log, ordered by
//! the time at which it is due.

use std::{sync::Arc, time::Duration};

use futures::{TryStreamExt, stream};
use guildhall_metrics::METRICS;
use guildhall_model::{Cell, Error, Result, Timestamp, Topic, micros};
use guildhall_store::{Record, Scan};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use crate::{
    Api,
    accounts::{self, calls},
    promotions::campaigns,
    teams, webhooks,
};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A poll looks back this far. A job that lands further behind waits for a sweep.
const POLL_REACH: Duration = Duration::from_secs(5);
const SWEEP_INTERVAL: Duration = Duration::from_secs(30);
/// No job is put further in the past than this, which is half of how far a sweep looks back.
const LATENESS_MAX: Duration = Duration::from_secs(30 * 60);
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

    /// Of its [`Floor`].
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

/// Everything due before this has been done.
#[derive(Serialize, Deserialize)]
struct Floor(Timestamp);

impl Record for Floor {
    const KIND: &'static str = "jobs-floor";
}

/// Scheduling the same job for the same time adds nothing.
pub async fn schedule(api: &Api, due: Timestamp, job: &Job) -> Result<()> {
    put(api, due, job, 0).await
}

async fn put(api: &Api, due: Timestamp, job: &Job, failures: u32) -> Result<()> {
    let (now, value) = (api.env.now(), serde_json::json!((job, failures)).to_string());
    let due = due.max(now - micros(LATENESS_MAX));
    let key = api.auth.secret.derive(&["job", &value]);
    // ScyllaDB refuses a stamp that is days ahead.
    let cell = Cell::new(format!("{due:016x}"), key, value, due.min(now));
    Ok(api.store.apply(&job.lane().topic(), &[cell]).await.map(drop)?)
}

pub async fn run(api: Arc<Api>, lane: Lane) {
    let (mut swept_at, mut polled_at) = (None::<Instant>, api.env.now());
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
            sweep(&api, &lane).await.inspect(|()| swept_at = Some(started))
        } else {
            do_those_due(&api, &lane, from).await
        };
        if let Err(error) = outcome {
            swept_at = None;
            tracing::debug!(%error, "the jobs that are due could not be done");
        }
    }
}

async fn sweep(api: &Api, lane: &Lane) -> Result<()> {
    let floor = api.records.get::<Floor>(lane.id()).await?.map_or(0, |floor| floor.0);
    let next = api.env.now() - 2 * micros(LATENESS_MAX);
    do_those_due(api, lane, floor).await?;
    if next > floor + micros(LATENESS_MAX) {
        api.records.update(lane.id(), |_| Ok(Some(Floor(next)))).await?;
    }
    Ok(())
}

async fn do_those_due(api: &Api, lane: &Lane, from: Timestamp) -> Result<()> {
    let bound = |time: Timestamp| (format!("{time:016x}"), String::new());
    let mut scan = Scan { from: bound(from), until: Some(bound(api.env.now())), ..Scan::all() };
    loop {
        let cells = api.store.scan(&lane.topic(), &scan).await?;
        let jobs = Vec::from_iter(cells.iter().filter(|cell| !cell.deleted).map(Ok));
        let at_once = if let Lane::General = lane { JOBS_AT_ONCE } else { WEBHOOKS_AT_ONCE };
        stream::iter(jobs).try_for_each_concurrent(at_once, |cell| do_one(api, cell)).await?;
        let Some(last) = cells.last().filter(|_| cells.len() == scan.limit) else { return Ok(()) };
        scan = scan.after(&last.r#type, &last.key);
    }
}

async fn do_one(api: &Api, cell: &Cell) -> Result<()> {
    let unknown = |_| Error::data_loss("a stored job cannot be decoded");
    let (job, failures): (Job, u32) = serde_json::from_str(&cell.value).map_err(unknown)?;
    let due = i64::from_str_radix(&cell.r#type, 16).unwrap_or_default();
    METRICS.jobs_late_seconds.set((api.env.now() - due) / 1_000_000);
    let outcome = match &job {
        Job::Erase { player } => Box::pin(calls::deletion::erase(api, player)).await,
        Job::FinishMerge { from } => Box::pin(calls::merge::transfer_holdings(api, from)).await,
        Job::FreeSeat { team, player } => Box::pin(teams::free_seat(api, team, player)).await,
        Job::StartCampaign { id } => Box::pin(campaigns::settle(api, id)).await,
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
    let done = Cell::marker(&cell.r#type, &cell.key, api.env.now().max(cell.timestamp));
    Ok(api.store.apply(&job.lane().topic(), &[done]).await.map(drop)?)
}
