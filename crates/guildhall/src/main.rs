//! The `guildhall` command: options, wiring, and the tools that call a running server.

mod accounts;
mod admin;
mod backup;
mod bench;
mod cluster;
mod database;
mod deletions;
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

use crate::options::{Cli, Cluster, Command, Config};

/// A call makes many small allocations, and this takes a fraction of the system's time for each.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match options::parse().and_then(start) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn start(cli: Cli) -> Result<()> {
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    // Tasks that the store's thread wakes wait in this queue, which a busy worker otherwise neglects.
    runtime.enable_all().global_queue_interval(2).build()?.block_on(run(cli))
}

async fn run(cli: Cli) -> Result<()> {
    logging::start(cli.log_format);
    // Every connection is a file, and the usual soft limit is about a thousand.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!(%error, "the limit on open files could not be raised");
    }
    match cli.command {
        Command::Serve(options) => serve::run(*options).await,
        Command::Config(Config::Check(options)) => serve::check(*options).await,
        Command::Games(command) => command.run().await,
        Command::Keys(command) => command.run().await,
        Command::Bans(command) => command.run().await,
        Command::Webhooks(command) => command.run().await,
        Command::Import(command) => command.run().await,
        Command::Backup(options) => backup::take(options).await,
        Command::Restore(options) => backup::restore(options).await,
        Command::Deletions(command) => command.run().await,
        Command::Cluster(Cluster::Status(options)) => status::run(options).await,
        Command::Bench(options) => bench::run(options).await,
        Command::Completions { shell } => options::print_completions(shell),
    }
}
