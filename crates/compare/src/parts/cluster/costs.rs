//! Measures the CPU time and the database's statements for each kind of work.
//!
//! A **warm** router has seen the same work before. A **cold** router has just been restarted.

use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep};

use super::{Cluster, Plan};
use crate::{
    load::{LoadGenerator, for_each},
    machine::Process,
    results::*,
    systems::guildhall::Game,
    wire::Grpc,
    workload::Workload,
};

/// This is longer than the time for which a player stays online after their connection ends.
const LINGER: Duration = Duration::from_secs(4);
/// Players connect one after another, so that they never share a read of the store. In a large
/// cluster they would seldom share one either.
const CONNECTING_AT_ONCE: usize = 1;

/// CPU time in the order of [`CLUSTER_CPU`], followed by the number of statements.
type Costs = [f64; 4];

/// A workload, and the game in which it has been prepared.
struct Players<'a> {
    game: Game,
    workload: &'a Workload,
}

struct Meter<'a> {
    cluster: &'a Cluster<'a>,
    plan: &'a Plan,
    router: Process,
    /// What the cluster spends per second when it has no work.
    idle: Costs,
}

/// Takes the cluster's only router, and returns the one that has replaced it.
pub async fn run(cluster: &Cluster<'_>, router: Process, plan: &Plan) -> Result<Process> {
    let rounds = usize::from(cluster.bench.options.rounds);
    eprintln!("the cluster: setting up");
    let friends = Players::prepare(cluster, &plan.friends).await?;
    let teams = Players::prepare(cluster, &plan.teams).await?;
    let mut meter = Meter { cluster, plan, router, idle: Costs::default() };

    // Everyone connects and sends once before anything is measured, which warms the router.
    let mut in_teams = teams.connect(cluster).await?;
    in_teams.warm_up(plan.rate).await?;
    let mut with_friends = friends.connect(cluster).await?;
    with_friends.warm_up(plan.rate).await?;
    meter.measure_idle().await?;
    for round in 0..rounds {
        eprintln!("the cluster: warm sign-ups and sends, round {}", round + 1);
        meter.sign_ups(&friends.game, round).await?;
        meter.sends(WARM_PRESENCE, &mut with_friends).await?;
        meter.sends(WARM_MESSAGE, &mut in_teams).await?;
    }
    drop(in_teams);
    disconnect(with_friends).await;
    for round in 1..=rounds {
        eprintln!("the cluster: warm connects, round {round}");
        meter.connects(WARM_CONNECT, &friends).await?;
    }

    // The cold rounds come last, because a new router reads some topics again half a minute later.
    for round in 1..=rounds {
        eprintln!("the cluster: cold, round {round}");
        meter.router = cluster.restart_router(meter.router).await?;
        meter.connects(COLD_CONNECT, &friends).await?;

        // A connect loads the topics that the player follows. These sends therefore show only what
        // a player's first send to a new router adds.
        meter.router = cluster.restart_router(meter.router).await?;
        let mut with_friends = friends.connect(cluster).await?;
        meter.sends(COLD_PRESENCE, &mut with_friends).await?;
        let mut in_teams = teams.connect(cluster).await?;
        meter.sends(COLD_MESSAGE, &mut in_teams).await?;
        drop(in_teams);
        if round < rounds {
            disconnect(with_friends).await;
        }
    }
    Ok(meter.router)
}

impl<'a> Players<'a> {
    async fn prepare(cluster: &Cluster<'_>, workload: &'a Workload) -> Result<Self> {
        Ok(Self { game: cluster.front.game(workload).await?, workload })
    }

    async fn connect(&'a self, cluster: &'a Cluster<'_>) -> Result<LoadGenerator<'a>> {
        LoadGenerator::connect(&cluster.server, &self.game, self.workload).await
    }
}

/// Closes every connection, and waits until the cluster has marked the players offline.
async fn disconnect(load: LoadGenerator<'_>) {
    let server = load.server;
    drop(load);
    sleep(LINGER).await;
    server.settle().await;
}

impl Meter<'_> {
    async fn measure_idle(&mut self) -> Result<()> {
        // Each node renews its lease every two seconds, so the time is a multiple of that.
        let time = Duration::from_secs(self.cluster.bench.size(10, 2));
        let wait = async {
            sleep(time).await;
            Ok(())
        };
        let (spent, seconds) = self.spent_on(wait).await?;
        self.idle = spent.map(|cost| cost / seconds);
        Ok(())
    }

    async fn sign_ups(&self, game: &Game, round: usize) -> Result<()> {
        let calls = Grpc::open(game.address).await?;
        let first = round * self.plan.players();
        let guests = first..first + self.plan.players();
        let work = for_each(guests, async |guest| game.sign_in_guest(&calls, guest).await);
        self.record(WARM_SIGN_UP, work).await
    }

    async fn sends(&self, name: &str, load: &mut LoadGenerator<'_>) -> Result<()> {
        self.record(name, load.step(self.plan.rate, self.plan.pass_time())).await
    }

    async fn connects(&self, name: &str, players: &Players<'_>) -> Result<()> {
        let mut load = LoadGenerator::new(&self.cluster.server, &players.game, players.workload);
        let work = async {
            load.reconnect(CONNECTING_AT_ONCE).await?;
            disconnect(load).await;
            Ok(())
        };
        self.record(name, work).await
    }

    /// Records what `work` costs for each player, beyond what the idle cluster spends.
    async fn record<T>(&self, name: &str, work: impl Future<Output = Result<T>>) -> Result<()> {
        let (spent, seconds) = self.spent_on(work).await?;
        for (index, column) in CLUSTER_CPU.into_iter().chain([STATEMENTS]).enumerate() {
            let beyond_idle = spent[index] - self.idle[index] * seconds;
            let each = beyond_idle.max(0.0) / self.plan.players() as f64;
            self.cluster.bench.results.record(name, column, each);
        }
        Ok(())
    }

    /// Returns all that the cluster spends while `work` runs, and the seconds that it takes.
    async fn spent_on<T>(&self, work: impl Future<Output = Result<T>>) -> Result<(Costs, f64)> {
        let cassandra = &self.cluster.cassandra;
        self.cluster.server.settle().await;
        // Asking for the count takes Cassandra's CPU, so it happens outside the CPU readings.
        let statements_before = cassandra.statements().await?;
        let cpu_before = self.cpu_micros();
        let started = Instant::now();
        work.await?;
        let seconds = started.elapsed().as_secs_f64();
        let cpu_after = self.cpu_micros();
        let statements = cassandra.statements().await? - statements_before;
        let [front, router, database] = [0, 1, 2].map(|index| cpu_after[index] - cpu_before[index]);
        Ok(([front, router, database, statements], seconds))
    }

    fn cpu_micros(&self) -> [f64; 3] {
        let front = &self.cluster.server.0[0];
        let database = &self.cluster.server.0[1];
        [front, &self.router, database].map(|process| process.cpu_seconds() * 1e6)
    }
}
