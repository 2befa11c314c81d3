//! The simulation. It runs the real routers, proxies, API and SDK on a virtual clock, network and
//! store. It injects faults that are drawn from a seed, and checks the promises in
//! `ARCHITECTURE.md`. The same seed always produces the same run.

mod accounts;
mod cluster;
#[cfg(test)]
mod costs;
#[cfg(test)]
mod crowd;
mod faults;
#[path = "../../guildhall/src/features.rs"]
mod features;
mod friend_group;
mod full_node;
#[cfg(test)]
mod growth;
mod guilds;
mod history;
mod host;
mod network;
mod observer;
mod outside;
mod probes;
mod promises;
mod run;
mod store;
#[cfg(test)]
mod tasks;
mod teams;
mod workload;
mod world;

use std::{
    cell::Cell,
    process::ExitCode,
    sync::{
        atomic::{AtomicU64, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use clap::Parser;
use tokio::time::Instant;

/// This is the allocator of the server.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Options {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// How many seeds to run
    #[arg(long, default_value_t = 10_000)]
    seeds: u64,
    /// Start no more seeds after this long
    #[arg(long = "for", value_parser = humantime::parse_duration)]
    budget: Option<Duration>,
    /// Run this seed alone, and print what happens
    #[arg(long)]
    replay: Option<u64>,
    /// Run no seeds, and measure a node with this many players on the real clock
    #[arg(long, value_name = "PLAYERS")]
    full_node: Option<usize>,
}

/// Each seed that is a multiple of this number runs twice, to check that both runs are the same.
const REPLAY_EVERY: u64 = 20;
const FAILURES_MAX: u64 = 5;
/// The limit on the real time for one seed. A seed normally needs a few seconds at most.
const SEED_DEADLINE: Duration = Duration::from_secs(300);

thread_local!(static SEED: Cell<u64> = const { Cell::new(0) });

fn main() -> ExitCode {
    // Tokio catches a panic in a task and carries on. This hook makes any panic fail the
    // simulation.
    std::panic::set_hook(Box::new(|panic| {
        println!("seed {} {panic}", SEED.get());
        std::process::exit(1);
    }));
    let Options { from, seeds, budget, replay, full_node } = Options::parse();
    if let Some(players) = full_node {
        full_node::measure(players).expect("nothing fails without faults");
        return ExitCode::SUCCESS;
    }
    let (from, seeds) = replay.map_or((from, seeds), |seed| (seed, 1));
    let next = AtomicU64::new(from);
    let passed = AtomicU64::new(0);
    let failed = AtomicU64::new(0);
    let started = Instant::now();
    let work = || {
        while budget.is_none_or(|budget| started.elapsed() < budget)
            && failed.load(Ordering::Relaxed) < FAILURES_MAX
        {
            let seed = next.fetch_add(1, Ordering::Relaxed);
            if seed >= from + seeds {
                return;
            }
            let outcome = check(seed, replay.is_some());
            let outcome = outcome.inspect_err(|failure| println!("seed {seed}: {failure}"));
            (if outcome.is_ok() { &passed } else { &failed }).fetch_add(1, Ordering::Relaxed);
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    let passed = passed.into_inner();
    let failed = failed.into_inner();
    println!("simulation: {passed} passed, {failed} failed");
    if failed > 0 || passed == 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn check(seed: u64, verbose: bool) -> Result<(), String> {
    SEED.set(seed);
    // A task that keeps waking itself stops the virtual clock, so no virtual timeout can fire. This
    // thread therefore enforces a deadline in real time.
    let (_running, ended) = mpsc::channel::<()>();
    thread::spawn(move || {
        SEED.set(seed);
        assert_ne!(ended.recv_timeout(SEED_DEADLINE), Err(RecvTimeoutError::Timeout), "it spins");
    });
    let trace = run::run(seed, verbose)?;
    if seed.is_multiple_of(REPLAY_EVERY) && run::run(seed, false)? != trace {
        return Err("a second run went differently".into());
    }
    Ok(())
}
