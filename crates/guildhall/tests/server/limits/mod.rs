//! The limits of `docs/limits.md` that are quick to reach, tried at the limit and just past it.
//! Every server here has a cap on memory, and every call gives up after `PATIENCE`.

mod connections;
mod counts;
mod http2;
mod rates;
mod sizes;
mod stream_fuzz;

use std::io;

use crate::harness::*;

/// Loose, since the allocator reserves a gibibyte at a time. It only stops a runaway.
const DATA_KIB_MAX: usize = 4 * 1024 * 1024;
const RESIDENT_KIB_MAX: usize = 512 * 1024;

/// A server that fails its test if it ever held too much memory.
struct Capped(Server);

impl Capped {
    fn with(flags: &[&str]) -> Self {
        let mut server = Self::prepared(flags, "");
        server.0.run();
        server
    }

    /// `setup` is a line for the shell that then becomes the server.
    fn prepared(flags: &[&str], setup: &str) -> Self {
        let mut server = Server::prepared(flags);
        server.wrap(&[], &format!("ulimit -d {DATA_KIB_MAX}\n{setup}"));
        Self(server)
    }

    fn check_memory(&self) {
        let Some(Process(child)) = &self.0.process else { return };
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id()));
        // Only Linux keeps the peak.
        let peak = status.ok().and_then(|status| {
            status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<usize>().ok()
        });
        let peak = peak.unwrap_or_else(|| self.0.resident_kib());
        assert!(peak < RESIDENT_KIB_MAX, "the server held {peak} KiB");
    }

    /// Stops the server, and gives all that it stored.
    fn stored(&mut self) -> String {
        self.check_memory();
        self.0.scan_store().join("\n")
    }
}

impl std::ops::Deref for Capped {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.0
    }
}

impl Drop for Capped {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.check_memory();
        }
    }
}

fn seconds_since(started: i64) -> f64 {
    (now() - started) as f64 / 1e6
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut)
}
