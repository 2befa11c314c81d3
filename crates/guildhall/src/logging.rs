//! Sets up the log, which is written to standard error.

use std::io::IsTerminal;

use clap::ValueEnum;
use tracing::{Level, Metadata};
use tracing_subscriber::{EnvFilter, filter::filter_fn, prelude::*};

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub fn start(format: Format) {
    let chosen = EnvFilter::try_from_env("GUILDHALL_LOG")
        .unwrap_or("warn,guildhall=info,scylla=off,rustls_platform_verifier=off".into());
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    let lines = match format {
        Format::Text => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
        Format::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
    };
    tracing_subscriber::registry().with(lines).with(filter_fn(holds_no_secret)).with(chosen).init();
}

/// Returns false for the most detailed log levels of libraries. At those levels they log whole
/// frames, headers and rows, which may contain secrets.
fn holds_no_secret(event: &Metadata<'_>) -> bool {
    let lowest = match event.target() {
        target if target.starts_with("guildhall") => Level::TRACE,
        target if target.starts_with("scylla") => Level::DEBUG,
        _ => Level::INFO,
    };
    *event.level() <= lowest
}
