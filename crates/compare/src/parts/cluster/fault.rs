//! Kills one of two routers while connected players change their presence. Every delivery must still
//! arrive. It measures the delay, and the extra work for the database.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::{Instant, sleep, sleep_until};

use super::{Cluster, Plan};
use crate::{
    load::LoadGenerator, machine::Process, results::ROUTER_KILLED,
    systems::guildhall::PatientPlayers,
};

/// The cluster notices a dead router after 10 to 12 seconds, and then syncs its topics.
const WATCHED_SECONDS: u64 = 25;
/// The load is already running for this long when the router is killed.
const LEAD_TIME: Duration = Duration::from_secs(1);

/// Cassandra's statements after the kill.
struct Statements {
    total: f64,
    most_in_a_second: f64,
}

pub async fn run(cluster: &Cluster<'_>, mut router: Process, plan: &Plan) -> Result<()> {
    let bench = cluster.bench;
    let seconds = bench.options.fault_seconds.unwrap_or(bench.size(WATCHED_SECONDS, 2));
    let record = |what: &str, value| bench.results.record(ROUTER_KILLED, what, value);
    let players = PatientPlayers(cluster.front.game(&plan.friends).await?);
    let mut load = LoadGenerator::connect(&cluster.server, &players, &plan.friends).await?;

    for round in 1..=bench.options.rounds {
        eprintln!("the cluster: killing a router, round {round}");
        // The steady load is measured with one router, as there will be after the kill, because each
        // node's lease costs statements too.
        cluster.wait_for_routers(1).await?;
        let steady = steady_statements_per_second(cluster, &mut load, plan).await?;

        let survivor = cluster.start_router().await?;
        let doomed = std::mem::replace(&mut router, survivor);
        cluster.wait_for_routers(2).await?;
        load.warm_up(plan.rate).await?;
        cluster.server.settle().await;
        // Each of two routers has every followed topic, as its primary or as its backup.
        let routers = cluster.wait_for_routers(2).await?;
        let topics = routers.iter().map(|router| router.topics).max().unwrap_or_default() as f64;

        let sending = load.step(plan.rate, LEAD_TIME + Duration::from_secs(seconds));
        let killing = kill_and_watch(cluster, doomed, seconds);
        let outcome = tokio::try_join!(sending, killing);
        let (step, statements) = outcome.context("after a router was killed")?;

        let extra = (statements.total - steady * seconds as f64).max(0.0);
        record("longest delay of a delivery, in ms", step.longest_delay.as_secs_f64() * 1000.0);
        record("followed topics", topics);
        record(
            &format!("extra statements in {seconds} s, for each followed topic"),
            extra / topics,
        );
        record("statements a second under the steady load", steady);
        record("statements in the busiest second", statements.most_in_a_second);
    }
    Ok(())
}

async fn steady_statements_per_second(
    cluster: &Cluster<'_>,
    load: &mut LoadGenerator<'_>,
    plan: &Plan,
) -> Result<f64> {
    // Routers read some topics again half a minute after a router has gone. That must be over first.
    let calming_time = Duration::from_secs(cluster.bench.size(30, 1));
    load.step(plan.rate, calming_time).await?;

    let time = Duration::from_secs(cluster.bench.size(10, 2));
    let before = cluster.cassandra.statements().await?;
    load.step(plan.rate, time).await?;
    let after = cluster.cassandra.statements().await?;
    Ok((after - before) / time.as_secs_f64())
}

async fn kill_and_watch(
    cluster: &Cluster<'_>,
    router: Process,
    seconds: u64,
) -> Result<Statements> {
    sleep(LEAD_TIME).await;
    let first_count = cluster.cassandra.statements().await?;
    drop(router);
    let killed_at = Instant::now();

    let mut last_count = first_count;
    let mut last_time = killed_at;
    let mut most_in_a_second = 0.0;
    for second in 1..=seconds {
        sleep_until(killed_at + Duration::from_secs(second)).await;
        let count = cluster.cassandra.statements().await?;
        // A busy Cassandra answers late, so the count may cover more than a second.
        let covered = last_time.elapsed().as_secs_f64().max(1.0);
        most_in_a_second = f64::max(most_in_a_second, (count - last_count) / covered);
        last_count = count;
        last_time = Instant::now();
    }
    Ok(Statements { total: last_count - first_count, most_in_a_second })
}
