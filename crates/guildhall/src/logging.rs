//! The log, on standard error.

use std::io::IsTerminal;

use tracing::{Level, Metadata};
use tracing_subscriber::{EnvFilter, filter::filter_fn, prelude::*};

pub fn start() {
    let chosen =
        EnvFilter::try_from_env("GUILDHALL_LOG").unwrap_or("warn,guildhall=info,scylla=off".into());
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal());
    tracing_subscriber::registry().with(lines).with(filter_fn(holds_no_secret)).with(chosen).init();
}

/// At their lowest levels, libraries log whole frames, headers and rows.
fn holds_no_secret(event: &Metadata<'_>) -> bool {
    let lowest = match event.target() {
        target if target.starts_with("guildhall") => Level::TRACE,
        target if target.starts_with("scylla") => Level::DEBUG,
        _ => Level::INFO,
    };
    *event.level() <= lowest
}
