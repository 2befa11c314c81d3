//! The `guildhall` command: options, wiring, and the tools that call a running server.

mod accounts;
mod bench;
mod cluster;
mod demo;
mod import;
mod logging;
mod mail;
mod options;
mod pages;
mod secrets;
mod serve;
mod signals;
mod status;
mod tls;
mod web;

use std::process::ExitCode;

use anyhow::Result;

use crate::options::{Cluster, Command, Import};

/// A call makes many small allocations, and this takes a fraction of the system's time for each.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    logging::start();
    // Every connection is a file, and the usual soft limit is about a thousand.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!(%error, "the limit on open files could not be raised");
    }
    match options::parse().and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[tokio::main]
async fn run(command: Command) -> Result<()> {
    match command {
        Command::Serve(options) => serve::run(*options).await,
        Command::Cluster(Cluster::Status(options)) => status::run(options).await,
        Command::Import(Import::Friends(options)) => import::run(options).await,
        Command::Bench(options) => bench::run(options).await,
    }
}
