//! Runs the real routers, proxies, API and SDK on a virtual clock, network and store, under faults
//! drawn from a seed, and checks the promises. A seed always replays the same way.

mod accounts;
mod circle;
mod cluster;
#[cfg(test)]
mod crowd;
mod faults;
#[cfg(test)]
mod growth;
mod host;
mod ledger;
mod network;
mod observer;
mod outside;
mod promises;
mod run;
mod store;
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
}

/// Each seed that is a multiple of this is run twice, to check that it replays.
const REPLAY_EVERY: u64 = 20;
const FAILURES_MAX: u64 = 5;
/// Of real time, of which a seed needs a few seconds at most.
const SEED_DEADLINE: Duration = Duration::from_secs(300);

thread_local!(static SEED: Cell<u64> = const { Cell::new(0) });

fn main() -> ExitCode {
    // Tokio would swallow a task's panic.
    std::panic::set_hook(Box::new(|panic| {
        println!("seed {} {panic}", SEED.get());
        std::process::exit(1);
    }));
    let Options { from, seeds, budget, replay } = Options::parse();
    let (from, seeds) = replay.map_or((from, seeds), |seed| (seed, 1));
    let (next, passed, failed) = (AtomicU64::new(from), AtomicU64::new(0), AtomicU64::new(0));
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
    let (passed, failed) = (passed.into_inner(), failed.into_inner());
    println!("simulation: {passed} passed, {failed} failed");
    if failed > 0 || passed == 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn check(seed: u64, verbose: bool) -> Result<(), String> {
    SEED.set(seed);
    // A task that keeps waking itself stops the virtual clock, and with it every other deadline.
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
