//! Other dates for a process, through libfaketime.

use std::{process::Command, time::Duration};

use guildhall_model::micros;

use super::{Server, now};

/// The loader itself replaces `$LIB`.
const LIBRARY: &str = "/usr/$LIB/faketime/libfaketimeMT.so.1";

pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(3600);
pub const DAY: Duration = Duration::from_secs(24 * 3600);

/// Puts the date this far ahead whenever `command` is next started. Its timers are not changed.
pub fn set_clock_ahead(command: &mut Command, ahead: Duration) {
    command.env("LD_PRELOAD", LIBRARY).env("FAKETIME", format!("+{}", ahead.as_secs()));
    command.env("FAKETIME_DONT_FAKE_MONOTONIC", "1").env("FAKETIME_FORCE_MONOTONIC_FIX", "0");
}

/// The library leaves these behind when its process is killed.
pub fn remove_clock_files(pid: u32) {
    for prefix in ["faketime_shm", "sem.faketime_sem"] {
        drop(std::fs::remove_file(format!("/dev/shm/{prefix}_{pid}")));
    }
}

/// How far ahead a clock must be to show that `age` has passed since the time `since`.
pub fn ahead_for_age(since: i64, age: Duration) -> Duration {
    Duration::from_micros((since + micros(age) - now()).try_into().unwrap())
}

impl Server {
    pub fn restart_ahead(&mut self, ahead: Duration) {
        self.kill();
        set_clock_ahead(&mut self.command, ahead);
        self.run();
    }

    /// The time on its clock.
    pub fn time(&self) -> i64 {
        let reply = self.ok("", "ClockService/GetTime", serde_json::json!({}));
        reply["serverTime"].as_str().unwrap().parse().unwrap()
    }
}
