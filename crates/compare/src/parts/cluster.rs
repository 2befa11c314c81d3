//! One process for each role, on one Cassandra node: what each spends on each kind of work.

use std::time::Duration;

use anyhow::Result;
use guildhall_files::Graph;
use tokio::time::{Instant, sleep};

use super::router;
use crate::{
    Bench,
    machine::{Process, Server},
    results::{CLUSTER_COLUMNS, CLUSTER_WORK},
    scene::{Cast, ROOM_SIZE},
    stage::{CONCURRENCY, Stage, for_each},
    systems::guildhall::{Game, Guildhall},
    wire::{self, Grpc},
};

const ROLES: [&str; 3] = ["api", "proxy", "router"];
const OPERATIONS: [&str; 3] = ["read", "write", "swap"];
/// Longer than a player stays online after their connection has ended.
const LINGER: Duration = Duration::from_secs(4);

/// In the order of [`CLUSTER_COLUMNS`].
type Totals = [f64; 7];

struct Cluster<'a> {
    bench: &'a Bench,
    nodes: [Guildhall<'a>; 3],
    /// The roles, and then Cassandra.
    server: Server,
    /// What is spent in a second with no work at all.
    idle: Totals,
}

pub async fn run(bench: &Bench) -> Result<()> {
    let Some(cluster) = Cluster::start(bench).await? else {
        bench.results.note("Cassandra", "skipped: no program was given".into());
        return Ok(());
    };
    router::run(bench, &cluster.nodes[2], &cluster.server.0[2]).await?;

    let players = bench.size(10, 1) * ROOM_SIZE;
    let friends = Cast::friends(Graph::skewed(players, 1).friend_lists(), players);
    let rooms = Cast::rooms(players, players);
    let (friends_game, rooms_game) = (cluster.game(&friends).await?, cluster.game(&rooms).await?);
    let mut in_rooms = Stage::gather(&cluster.server, &rooms_game, &rooms).await?;
    let (rate, [sign_up, connect, presence, message]) = (bench.size(125.0, 50.0), CLUSTER_WORK);
    let time = Duration::from_secs_f64(players as f64 / rate);
    in_rooms.warm_up(rate).await?;

    for round in 0..usize::from(bench.options.rounds) {
        eprintln!("the cluster, round {}", round + 1);
        let calls = Grpc::open(friends_game.api).await?;
        let guests = round * players..(round + 1) * players;
        let sign_ups = for_each(guests, async |n| friends_game.sign_in_guest(&calls, n).await);
        cluster.measure(sign_up, players, sign_ups).await?;

        let mut stage = Stage::gather(&cluster.server, &friends_game, &friends).await?;
        stage.warm_up(2.0 * rate).await?;
        cluster.measure(presence, players, stage.step(rate, time)).await?;
        // Few at a time, so that players seldom share a read, as in a large fleet they seldom would.
        let reconnection = async {
            stage.reconnect(CONCURRENCY / 16).await?;
            sleep(LINGER).await;
            Ok(())
        };
        cluster.measure(connect, players, reconnection).await?;
        cluster.measure(message, players, in_rooms.step(rate, time)).await?;
        drop(stage);
        sleep(LINGER).await;
    }
    Ok(())
}

impl<'a> Cluster<'a> {
    async fn start(bench: &'a Bench) -> Result<Option<Self>> {
        let (machine, Some(program)) = (&bench.machine, &bench.options.cassandra) else {
            return Ok(None);
        };
        let (folder, address) = (machine.folder("cassandra")?, machine.address());
        let mut command = machine.command(program, &folder)?;
        command.arg(&folder).args([address.ip().to_string(), address.port().to_string()]);
        let mut processes = vec![Process::start(&mut command)?.listening_at(address).await?];

        let nodes = [Guildhall::new(bench)?, Guildhall::new(bench)?, Guildhall::new(bench)?];
        // The others are not ready without the router.
        for (node, role) in nodes.iter().zip(ROLES).rev() {
            let mut command = node.command(false)?;
            command.args(["--role", role, "--store", &format!("scylla://{address}/compare")]);
            processes.insert(0, node.run(command).await?.stopped_by(rustix::process::Signal::KILL));
        }
        let mut cluster = Self { bench, nodes, server: Server(processes), idle: [0.0; 7] };
        cluster.server.settle().await;
        let (before, seconds) = (cluster.totals().await?, bench.size(6, 1));
        sleep(Duration::from_secs(seconds)).await;
        let after = cluster.totals().await?;
        cluster.idle =
            std::array::from_fn(|column| (after[column] - before[column]) / seconds as f64);
        Ok(Some(cluster))
    }

    async fn game(&self, cast: &Cast) -> Result<Game> {
        let [api, proxy, _] = &self.nodes;
        Game::create(api.admin, api.address, proxy.address, cast).await
    }

    async fn totals(&self) -> Result<Totals> {
        let mut totals = [0.0; 7];
        for (total, process) in totals.iter_mut().zip(&self.server.0) {
            *total = process.cpu_seconds() * 1e6;
        }
        for node in &self.nodes {
            let metrics = wire::get(node.admin, "/metrics").await?;
            for (total, operation) in totals[4..].iter_mut().zip(OPERATIONS) {
                let name =
                    format!("guildhall_store_operations_total{{operation=\"{operation}\"}} ");
                let line = metrics.lines().find_map(|line| line.strip_prefix(&name));
                *total += line.unwrap_or_default().parse::<f64>()?;
            }
        }
        Ok(totals)
    }

    async fn measure<T>(
        &self,
        name: &str,
        count: usize,
        work: impl Future<Output = Result<T>>,
    ) -> Result<()> {
        self.server.settle().await;
        let (before, started) = (self.totals().await?, Instant::now());
        work.await?;
        let (after, seconds) = (self.totals().await?, started.elapsed().as_secs_f64());
        for (index, column) in CLUSTER_COLUMNS.into_iter().enumerate() {
            let spent = after[index] - before[index] - self.idle[index] * seconds;
            self.bench.results.record(name, column, spent.max(0.0) / count as f64);
        }
        Ok(())
    }
}
