//! A will is a task that is stored before some work, and cleans up if that work is not finished.
//!
//! If a call fails, its own node carries out the will. If the node dies, the other nodes share its
//! wills among them.

use futures::{StreamExt, future::join_all, stream};
use guildhall_env::Backoff;
use guildhall_metrics::METRICS;
use guildhall_realtime::NodeId;
use guildhall_store::{WILL_SHARDS, Will};
use tokio::time::{Instant, sleep};

use super::set_aside;
use crate::{basics::*, context::Core, task::Task};

const EMPTYING_INTERVAL: Duration = Duration::from_secs(1);
const DEAD_NODE_POLL_INTERVAL: Duration = Duration::from_millis(500);
/// A dead node may only have been paused, and its writes may land late. So its wills run twice.
const SECOND_PASS_AFTER: Duration = Duration::from_secs(30);
const DEAD_NODE_ATTEMPTS: usize = 4;
const WILLS_PER_CORE: usize = 128;

impl Core {
    /// Stores a will. It runs unless [`Will::finish`] is called.
    ///
    /// This succeeds only if the node was alive throughout, so that the others will find the will.
    pub async fn store_will(&self, task: &Task) -> Result<Will> {
        let node = self.node.id();
        self.node.check_alive(&node)?;
        let will = self.wills.make(&node, task.work.to_string()).await?;
        self.node.check_alive(&node)?;
        Ok(will)
    }
}

pub async fn start(core: &Arc<Core>) -> Result<()> {
    if core.node.is_alone() {
        for node in core.node.dead_nodes() {
            run_all_of(core, &node).await?;
            core.node.forget_dead_node(&node).await?;
        }
    } else {
        core.env.spawn(run_those_of_dead_nodes(core.clone()));
        core.env.spawn(run_those_of_former_ids(core.clone()));
    }
    core.env.spawn(run_abandoned(core.clone()));
    core.env.spawn(empty_finished(core.clone()));
    Ok(())
}

/// Carries out a will. Returns false if this build cannot read it, or a record that it needs.
pub async fn try_to_run(core: &Core, text: &str) -> Result<bool> {
    match core.run(&serde_json::from_str(text).unwrap_or_default()).await {
        Err(error) if error.code == ErrorCode::DataLoss => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

/// Carries out a will, or sets it aside. It is tried again after a failure, up to `attempts` in all.
async fn run(core: &Core, text: String, attempts: usize) -> Result<()> {
    let mut backoff = Backoff::new(Duration::from_millis(100), Duration::from_secs(2));
    let mut failures = 0;
    loop {
        let outcome = match try_to_run(core, &text).await {
            Ok(false) => set_aside::keep(core, set_aside::WILL, &text).await,
            outcome => outcome.map(drop).inspect_err(|_| METRICS.will_failures_total.inc()),
        };
        failures += 1;
        if outcome.is_ok() || failures == attempts {
            return outcome;
        }
        backoff.wait(&core.env).await;
    }
}

/// Carries out the wills in one shard of a node that is gone. The last pass also deletes them.
async fn run_shard(core: &Core, node: &NodeId, shard: u32, is_last_pass: bool) -> Result<()> {
    let run = |text| run(core, text, DEAD_NODE_ATTEMPTS);
    core.wills.run_shard(node, shard, is_last_pass, run).await
}

async fn run_all_of(core: &Core, node: &NodeId) -> Result<()> {
    for shard in 0..WILL_SHARDS {
        run_shard(core, node, shard, true).await?;
    }
    Ok(())
}

/// What this node has done for one dead node.
struct Progress {
    noticed_at: Instant,
    /// When the first pass over each shard ended.
    first_passes: BTreeMap<u32, Instant>,
}

async fn run_those_of_dead_nodes(core: Arc<Core>) {
    let mut progress = BTreeMap::new();
    loop {
        sleep(DEAD_NODE_POLL_INTERVAL).await;
        let dead_nodes = core.node.dead_nodes();
        progress.retain(|node, _| dead_nodes.contains(node));
        for node in dead_nodes {
            let first_passes = BTreeMap::new();
            progress.entry(node).or_insert(Progress { noticed_at: Instant::now(), first_passes });
        }
        let shares =
            progress.iter_mut().map(|(node, progress)| do_own_share(&core, node, progress));
        for error in join_all(shares).await.into_iter().filter_map(Result::err) {
            tracing::debug!(%error, "a dead node's wills are not done yet");
        }
    }
}

/// Makes the passes that are due over this node's shards. The dead node is forgotten by whichever
/// node finds that all its shards are empty.
async fn do_own_share(core: &Core, node: &NodeId, progress: &mut Progress) -> Result<()> {
    for shard in (0..WILL_SHARDS).filter(|shard| core.node.is_assigned(&format!("{node}/{shard}")))
    {
        match progress.first_passes.get(&shard) {
            None => {
                run_shard(core, node, shard, false).await?;
                progress.first_passes.insert(shard, Instant::now());
            }
            Some(ended) if ended.elapsed() > SECOND_PASS_AFTER => {
                run_shard(core, node, shard, true).await?;
            }
            Some(_) => {}
        }
    }
    if progress.noticed_at.elapsed() > SECOND_PASS_AFTER && core.wills.are_all_gone(node).await? {
        core.node.forget_dead_node(node).await?;
    }
    Ok(())
}

/// A node that was paused for long may store wills under its old id after the others have finished
/// with that id. Nobody else would remove those.
async fn run_those_of_former_ids(core: Arc<Core>) {
    let mut former = core.node.id();
    loop {
        sleep(SECOND_PASS_AFTER).await;
        let present = core.node.id();
        if present == former {
            continue;
        }
        sleep(SECOND_PASS_AFTER).await;
        if run_all_of(&core, &former).await.is_ok() {
            former = present;
        }
    }
}

/// Carries out the wills that this node's own calls have dropped.
async fn run_abandoned(core: Arc<Core>) {
    let run_until_done = async |will: Will| {
        if run(&core, will.text().into(), usize::MAX).await.is_ok() {
            will.finish();
        }
    };
    let abandoned = stream::repeat(()).then(|()| core.wills.next_abandoned());
    let at_once = WILLS_PER_CORE * core.env.cores().max(2);
    abandoned.for_each_concurrent(at_once, run_until_done).await;
}

async fn empty_finished(core: Arc<Core>) {
    loop {
        sleep(EMPTYING_INTERVAL).await;
        if let Err(error) = core.wills.empty_finished(&core.node.id()).await {
            tracing::debug!(%error, "finished wills could not be emptied");
        }
    }
}
