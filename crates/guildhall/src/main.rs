//! The `guildhall` command: options, wiring, and the tools that call a running server.

mod bench;
mod cluster;
mod friend_file;
mod import;
mod options;
mod secrets;
mod serve;
mod signals;
mod status;
mod tls;

use std::{io::IsTerminal, process::ExitCode};

use anyhow::Result;
use tracing_subscriber::EnvFilter;

use crate::options::{Cluster, Command, Import};

fn main() -> ExitCode {
    let filter =
        EnvFilter::try_from_env("GUILDHALL_LOG").unwrap_or("warn,guildhall=info,scylla=off".into());
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .init();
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
