//! The wills that features make, and carrying them out.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::{StreamExt, future::join_all, stream};
use guildhall_env::Backoff;
use guildhall_metrics::METRICS;
use guildhall_model::{Error, ErrorCode, Result};
use guildhall_realtime::NodeId;
use guildhall_store::Will;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::{
    Api, accounts, friends, presence,
    promotions::campaigns,
    rosters,
    set_aside::{self, Task},
};

const EMPTYING_INTERVAL: Duration = Duration::from_secs(1);
const INHERITING_INTERVAL: Duration = Duration::from_millis(500);
/// A dead node may only have been paused, and its writes may land late.
const SECOND_LOOK_AFTER: Duration = Duration::from_secs(30);
const INHERITED_ATTEMPTS: usize = 4;
const CONCURRENT_WILLS_MAX: usize = 256;

/// A will's text. Part of the data format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cleanup {
    Account(accounts::Attempt),
    Merge(accounts::calls::merge::Attempt),
    Friendships(Vec<friends::Pair>),
    Online(presence::Key),
    Roster(rosters::Attempt),
    Campaign(String),
}

impl Cleanup {
    /// Succeeds only if the will was stored while the node was alive, so that its heir will see it.
    pub async fn store(&self, api: &Api) -> Result<Will> {
        let node = api.node.id();
        api.node.check_alive(&node)?;
        let will = api.wills.make(&node, serde_json::json!(self).to_string()).await?;
        api.node.check_alive(&node).map(|()| will)
    }
}

async fn execute(api: &Api, text: &str) -> Result<()> {
    let is_done = resume(api, text).await.inspect_err(|_| METRICS.will_failures_total.inc())?;
    if is_done { Ok(()) } else { set_aside::keep(api, Task::Will, text).await }
}

/// Carries out a will. Returns false if this build cannot read it, or a record that it needs.
pub async fn resume(api: &Api, text: &str) -> Result<bool> {
    match carry_out(api, text).await {
        Err(error) if error.code == ErrorCode::DataLoss => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

async fn carry_out(api: &Api, text: &str) -> Result<()> {
    let unknown = |_| Error::data_loss("a stored will cannot be decoded");
    match serde_json::from_str(text).map_err(unknown)? {
        Cleanup::Account(attempt) => Box::pin(accounts::settle(api, &attempt)).await.map(drop),
        Cleanup::Merge(attempt) => {
            Box::pin(accounts::calls::merge::settle(api, &attempt)).await.map(drop)
        }
        Cleanup::Friendships(pairs) => friends::settle(api, &pairs).await,
        Cleanup::Online(key) => presence::end_online(api, &key).await,
        Cleanup::Roster(attempt) => Box::pin(rosters::settle(api, &attempt)).await,
        Cleanup::Campaign(id) => Box::pin(campaigns::settle(api, &id, api.env.now())).await,
    }
}

pub async fn start(api: &Arc<Api>) -> Result<()> {
    if api.node.is_alone() {
        for node in api.node.estates() {
            inherit(api, &node, true).await?;
        }
    } else {
        api.env.spawn(inherit_from_the_dead(api.clone()));
        api.env.spawn(inherit_from_former_ids(api.clone()));
    }
    api.env.spawn(execute_abandoned(api.clone()));
    api.env.spawn(empty_finished(api.clone()));
    Ok(())
}

async fn inherit(api: &Api, node: &NodeId, last_time: bool) -> Result<()> {
    // Each will is retried by itself, since a failure sends the whole pass back to its start.
    let execute = |text: String| async move {
        let mut backoff = retry_backoff();
        for _ in 1..INHERITED_ATTEMPTS {
            if execute(api, &text).await.is_ok() {
                return Ok(());
            }
            backoff.wait(&api.env).await;
        }
        execute(api, &text).await
    };
    api.wills.inherit(node, last_time, execute).await?;
    if last_time { api.node.close_estate(node).await } else { Ok(()) }
}

async fn inherit_from_the_dead(api: Arc<Api>) {
    let mut first_done_at = BTreeMap::<NodeId, Instant>::new();
    loop {
        tokio::time::sleep(INHERITING_INTERVAL).await;
        let estates = api.node.estates();
        first_done_at.retain(|node, _| estates.contains(node));
        let due = estates.iter().filter_map(|node| match first_done_at.get(node) {
            Some(done_at) => (done_at.elapsed() > SECOND_LOOK_AFTER).then_some((node, true)),
            None => Some((node, false)),
        });
        let due = Vec::from_iter(due);
        let outcomes =
            join_all(due.iter().map(|(node, last_time)| inherit(&api, node, *last_time))).await;
        for ((node, _), outcome) in due.into_iter().zip(outcomes) {
            match outcome {
                Ok(()) => drop(first_done_at.insert(node.clone(), Instant::now())),
                Err(error) => {
                    tracing::debug!(%node, %error, "a dead node's wills are not done yet")
                }
            }
        }
    }
}

/// A node that was paused for long may store wills under its old id after the others have finished
/// with that id. Nobody else would remove those.
async fn inherit_from_former_ids(api: Arc<Api>) {
    let mut former = api.node.id();
    loop {
        tokio::time::sleep(SECOND_LOOK_AFTER).await;
        let present = api.node.id();
        if present == former {
            continue;
        }
        tokio::time::sleep(SECOND_LOOK_AFTER).await;
        if inherit(&api, &former, true).await.is_ok() {
            former = present;
        }
    }
}

async fn execute_abandoned(api: Arc<Api>) {
    let abandoned = stream::repeat(()).then(|()| api.wills.next_abandoned());
    abandoned
        .for_each_concurrent(CONCURRENT_WILLS_MAX, |will| execute_until_done(&api, will))
        .await;
}

async fn execute_until_done(api: &Api, will: Will) {
    let mut backoff = retry_backoff();
    while execute(api, will.text()).await.is_err() {
        backoff.wait(&api.env).await;
    }
    will.finish();
}

async fn empty_finished(api: Arc<Api>) {
    loop {
        tokio::time::sleep(EMPTYING_INTERVAL).await;
        if let Err(error) = api.wills.empty_finished(&api.node.id()).await {
            tracing::debug!(%error, "finished wills could not be emptied");
        }
    }
}

fn retry_backoff() -> Backoff {
    Backoff::new(Duration::from_millis(100), Duration::from_secs(2))
}
