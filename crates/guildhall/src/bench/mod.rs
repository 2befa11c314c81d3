//! `guildhall bench` is a load generator. It creates a new game, and connects every player of a
//! friend graph. Each player then changes their presence on a fixed schedule, and the command
//! checks what their friends receive.

mod clients;
mod deliveries;

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum, value_parser};
use futures::{StreamExt, TryStreamExt, stream};
use guildhall_client::{Endpoint, Env, GameServer, Player, Transport};
use guildhall_files::{Graph, Header, Sheet};
use guildhall_model::proto::ExternalPair;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, sleep_until},
};

use self::{
    clients::{Clients, Mismatches, wait_for},
    deliveries::Latencies,
};
use crate::{
    import::{self, progress_bar},
    options::AdminOptions,
    signals::StopSignals,
};

/// The presence key that the players set.
const KEY: &str = "round";
const CONCURRENCY: usize = 64;
/// Players who use WebSockets share this many connections for their calls, so that the command
/// needs fewer sockets.
const SHARED_CONNECTIONS: usize = 16;

#[derive(Args)]
pub struct Options {
    /// A friend file, as `import friends` takes; without one, a skewed graph is made up
    file: Option<PathBuf>,
    /// Whether the file's first row holds column names
    #[arg(long, default_value = "auto")]
    header: Header,
    /// The size of the made-up graph
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(2..=1_000_000))]
    players: u32,
    /// The same seed makes the same graph
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// What carries the event streams
    #[arg(long, default_value = "websocket")]
    transport: TransportOption,
    /// How many times each player changes their presence; Ctrl-C makes the current round the last
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=10_000))]
    rounds: u32,
    /// Changes a second, by all players together
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = value_parser!(u32).range(1..))]
    rate: u32,
    /// How long to wait without progress before giving up
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = humantime::parse_duration)]
    patience: Duration,
    /// The server's listener for players
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:7700")]
    url: String,
    #[command(flatten)]
    admin: AdminOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum TransportOption {
    Websocket,
    Grpc,
}

pub async fn run(options: Options) -> Result<()> {
    let graph = match &options.file {
        Some(file) => Graph::read(file, options.header)?,
        None => Graph::skewed(options.players as usize, options.seed),
    };
    let admin = options.admin.connect().await?;
    options.endpoint()?.check_reachable().await.context("--url")?;
    let game = format!("bench-{}", Env::system().random_id());
    let server = options.endpoint()?.game_server(&admin.create_game(&game).await?);
    print!("imported    ");
    let id = |player: usize| graph.players[player].clone();
    let pairs =
        graph.friendships.iter().map(|(from, to)| ExternalPair { from: id(*from), to: id(*to) });
    let sheet = Sheet {
        rows: (1..).zip(pairs).collect(),
        rejected: Vec::new(),
        ignored_columns: Vec::new(),
    };
    import::friends(&admin, &game, sheet, false).await?;

    let clients = connect(&options, &server, &graph).await?;
    let WriteResults { acknowledged, failed_calls } = change_presence(&options, &clients).await?;
    let mismatches = wait_until_consistent(&options, &clients, &server, &acknowledged).await?;

    let stats = clients.stats.lock();
    let faults = [
        (stats.missing(), "deliveries missing"),
        (stats.to_strangers, "deliveries to strangers"),
        (stats.backwards, "values that went backwards"),
        (failed_calls, "calls that failed"),
        (mismatches.lost_writes as u64, "acknowledged writes lost"),
        (mismatches.wrongly_online as u64, "players wrongly online or offline"),
        (mismatches.stale_copies as u64, "copies that differ from the store"),
    ];
    let describe = |(count, fault): &(u64, &str)| format!("{count} {fault}");
    println!("longest gap {:.2} s between deliveries", stats.longest_gap.as_secs_f64());
    println!("reconnects  {}", stats.reconnects);
    println!("checked     {}", Vec::from_iter(faults.iter().map(describe)).join("\n            "));
    let found = Vec::from_iter(faults.iter().filter(|(count, _)| *count > 0).map(describe));
    ensure!(found.is_empty(), found.join(", "));
    Ok(())
}

impl Options {
    fn endpoint(&self) -> Result<Endpoint> {
        Ok(self.admin.endpoint(&self.url).context("--url")?.patience(self.patience))
    }
}

async fn connect(options: &Options, server: &GameServer, graph: &Graph) -> Result<Clients> {
    let (transport, connections) = match options.transport {
        TransportOption::Websocket => (Transport::WebSocket, SHARED_CONNECTIONS),
        TransportOption::Grpc => (Transport::Grpc, graph.players.len()),
    };
    let endpoints = (0..connections).map(|_| options.endpoint()).collect::<Result<Vec<_>>>()?;
    let started = Instant::now();
    let progress = progress_bar("signing in", graph.players.len());
    let sign_in = async |(id, endpoint): (&String, &Endpoint)| {
        let player = endpoint.resume(&server.sign_in(id).await?.refresh_token).await;
        progress.inc(1);
        player
    };
    let sign_ins = stream::iter(graph.players.iter().zip(endpoints.iter().cycle())).map(sign_in);
    let players: Vec<Player> = sign_ins.buffered(CONCURRENCY).try_collect().await?;
    drop(progress);
    let count = players.len();
    println!("signed in   {count} players in {:.1} s", started.elapsed().as_secs_f64());

    let started = Instant::now();
    let progress = progress_bar("connecting", count);
    let clients = Clients::connect(players, graph.friend_lists(), transport);
    wait_for(options.patience, || {
        progress.set_position(clients.ready() as u64);
        count as u64 - progress.position()
    })
    .await;
    let ready = progress.position();
    drop(progress);
    ensure!(ready == count as u64, "only {ready} of {count} players could connect");
    println!(
        "connected   {count} players over {transport:?} in {:.1} s",
        started.elapsed().as_secs_f64()
    );
    Ok(clients)
}

struct WriteResults {
    /// For each player, this holds the last round that the server acknowledged.
    acknowledged: Vec<u32>,
    failed_calls: u64,
}

/// Makes every player change their presence once in each round, and waits for the deliveries.
///
/// A latency is measured from the time when the change was due, not from when it was sent. So a
/// server that slows the sender down does not look faster than it is.
async fn change_presence(options: &Options, clients: &Clients) -> Result<WriteResults> {
    let mut stop = StopSignals::new()?;
    let mut changes = clients.players.len() * options.rounds as usize;
    println!("writing     {} changes a second", options.rate);
    let started = Instant::now();
    let progress = progress_bar("changing presence", changes);
    let (report, mut answers) = mpsc::unbounded_channel();
    for change in 0.. {
        if change == changes {
            break;
        }
        let index = change % clients.players.len();
        let round = (change / clients.players.len()) as u32 + 1;
        let due = started + Duration::from_secs_f64(change as f64 / f64::from(options.rate));
        tokio::select! {
            () = sleep_until(due) => {}
            () = stop.next() => changes = (change + 1).next_multiple_of(clients.players.len()),
        }
        clients.stats.lock().due.push(due);
        let player = clients.players[index].clone();
        let report = report.clone();
        Env::system().spawn(async move {
            let answer = player.set_presence([(KEY, round.to_string())]).await;
            drop(report.send(answer.map(|()| (index, round, due.elapsed()))));
        });
        progress.inc(1);
    }
    drop((report, progress));

    let mut acknowledged = vec![0; clients.players.len()];
    let mut failed = 0;
    let mut latencies = Latencies::default();
    while let Some(answer) = answers.recv().await {
        match answer {
            Ok((index, round, latency)) => {
                acknowledged[index] = round.max(acknowledged[index]);
                latencies.record(latency);
            }
            Err(_) => failed += 1,
        }
    }
    let written = changes as u64 - failed;
    let seconds = started.elapsed().as_secs_f64();
    println!(
        "wrote       {written} changes in {seconds:.1} s, {:.0} a second; {latencies}",
        written as f64 / seconds
    );

    wait_for(options.patience, || clients.stats.lock().missing()).await;
    let stats = clients.stats.lock();
    let seconds = (stats.last_delivery.unwrap_or_else(Instant::now) - started).as_secs_f64();
    println!(
        "delivered   {} of {} ({} superseded) in {seconds:.1} s, {:.0} a second; {}",
        stats.delivered,
        stats.expected(),
        stats.superseded,
        stats.delivered as f64 / seconds,
        stats.latencies,
    );
    Ok(WriteResults { acknowledged, failed_calls: failed })
}

/// Compares the clients with the store, and repeats that until they match or the time runs out.
/// After a fault in the cluster, clients may still be reconnecting, and wills may still be running.
/// A lost write ends the wait at once.
async fn wait_until_consistent(
    options: &Options,
    clients: &Clients,
    server: &GameServer,
    acknowledged: &[u32],
) -> Result<Mismatches> {
    let started = Instant::now();
    loop {
        let mismatches = clients.compare_with_store(server, acknowledged).await?;
        if mismatches == Mismatches::default()
            || mismatches.lost_writes > 0
            || started.elapsed() > options.patience
        {
            return Ok(mismatches);
        }
        sleep(Duration::from_secs(1)).await;
    }
}
