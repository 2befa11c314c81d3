//! The benchmark. It starts each server on one core, generates load on another core, and checks
//! every delivery. `docs/performance.md` describes the method. The benchmark needs Linux.

mod chart;
mod checker;
mod load;
mod machine;
mod parts;
mod report;
mod results;
mod systems;
mod wire;
mod workload;

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use guildhall_files::{Graph, Header};
use tokio::signal::unix::{SignalKind, signal};

use crate::{machine::Machine, results::Results, workload::Scene};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs Guildhall beside its peers. A peer whose program is not given is skipped.
#[derive(Parser)]
pub struct Options {
    /// A friend file; without one, a skewed graph is made up
    friends: Option<PathBuf>,
    #[arg(long, value_name = "PROGRAM")]
    guildhall: PathBuf,
    #[arg(long, value_name = "PROGRAM", requires = "postgres")]
    nakama: Option<PathBuf>,
    /// The folder with PostgreSQL's programs, for Nakama
    #[arg(long, value_name = "DIR")]
    postgres: Option<PathBuf>,
    #[arg(long, value_name = "PROGRAM")]
    centrifugo: Option<PathBuf>,
    #[arg(long, value_name = "PROGRAM")]
    nats: Option<PathBuf>,
    #[arg(long, value_name = "PROGRAM")]
    redis: Option<PathBuf>,
    /// A program that takes the arguments of scripts/cassandra, for the part `cluster`
    #[arg(long, value_name = "PROGRAM")]
    cassandra: Option<PathBuf>,
    #[arg(long, value_delimiter = ',', default_value = "peers,growth,cluster,launch")]
    parts: Vec<Part>,
    /// The scenes that the part `peers` runs
    #[arg(long, value_delimiter = ',', default_value = "friends,rooms,hall,keys")]
    scenes: Vec<Scene>,
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = humantime::parse_duration)]
    soak_time: Duration,
    /// The steady rate, in presence changes a second [default: half of the slowest system's peak]
    #[arg(long, value_name = "RATE", value_parser = clap::value_parser!(u32).range(1..))]
    steady_rate: Option<u32>,
    /// How long the cluster is watched after a router is killed [default: 25, or 2 with --smoke]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    fault_seconds: Option<u64>,
    /// Only check that everything runs, at sizes too small to mean anything
    #[arg(long)]
    smoke: bool,
    /// Where the report, the chart and the samples go. Samples of other parts are kept
    #[arg(long, value_name = "DIR", default_value = "target/compare")]
    out: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// The same work on every system
    Peers,
    /// Ten times the connections, accounts and history
    Growth,
    /// What the nodes and Cassandra spend: warm, cold, and when a router is killed
    Cluster,
    /// Three times as many arrivals as the server can take
    Launch,
    /// Memory and disk under churn
    Soak,
}

/// The state that all parts of the benchmark share.
pub struct Bench {
    options: Options,
    machine: Machine,
    graph: Graph,
    results: Results,
}

impl Bench {
    /// Chooses between the size for a real run and the tiny size for `--smoke`.
    fn size<T>(&self, real: T, smoke: T) -> T {
        if self.options.smoke { smoke } else { real }
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    rlimit::increase_nofile_limit(u64::MAX)?;
    let graph = match &options.friends {
        Some(file) => Graph::read(file, Header::Auto)?,
        None => Graph::skewed(if options.smoke { 40 } else { 9498 }, 1),
    };
    let machine = Machine::claim()?;
    let results = Results::load(&options.out)?;
    anyhow::ensure!(
        options.smoke || !machine.keeps_files_in_memory()?,
        "set TMPDIR to a folder on a disk"
    );
    let bench = Bench { options, machine, graph, results };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    tokio::task::LocalSet::new().block_on(&runtime, async {
        // The servers are stopped when they are dropped. A signal must therefore make this function
        // return, because dying from the signal would leave them running.
        let mut terminated = signal(SignalKind::terminate())?;
        tokio::select! {
            outcome = run(&bench) => outcome,
            _ = tokio::signal::ctrl_c() => anyhow::bail!("interrupted"),
            _ = terminated.recv() => anyhow::bail!("terminated"),
        }
    })
}

async fn run(bench: &Bench) -> Result<()> {
    let out = &bench.options.out;
    let parts = &bench.options.parts;
    // Everything that the parts need is tried first, so that a long run does not fail near its end.
    if parts.contains(&Part::Cluster) {
        systems::cassandra::check(bench)?;
    }
    let mut systems = Vec::new();
    if parts.contains(&Part::Peers) {
        systems = systems::all(bench).await?;
    }
    for part in parts {
        match part {
            Part::Peers => parts::peers::run(bench, &systems).await?,
            Part::Growth => parts::growth::run(bench).await?,
            Part::Cluster => parts::cluster::run(bench).await?,
            Part::Launch => parts::launch::run(bench).await?,
            Part::Soak => parts::soak::run(bench).await?,
        }
        bench.results.save(out)?;
    }
    let report = report::markdown(&bench.results);
    std::fs::write(out.join("report.md"), &report)?;
    std::fs::write(out.join("performance.svg"), chart::svg(&bench.results))?;
    println!("{report}");
    Ok(())
}
