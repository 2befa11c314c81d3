use std::time::Duration;

use guildhall_env::Env;
use guildhall_model::{Timestamp, micros};
use tokio::time::Instant;

/// More than this between the wall clock and the monotonic one means a sleep or a changed clock.
const JUMP_MAX: Duration = Duration::from_secs(2);

/// The server's time, as last heard plus the time since. The device's own date plays no part.
#[derive(Clone, Copy)]
pub struct Clock {
    server_time: Timestamp,
    heard_at: Instant,
    wall_time: Timestamp,
    last_stamp: Timestamp,
}

impl Clock {
    pub fn new(env: &Env, server_time: Timestamp) -> Self {
        Self { server_time, heard_at: Instant::now(), wall_time: env.now(), last_stamp: 0 }
    }

    pub fn correct(&mut self, env: &Env, server_time: Timestamp) {
        *self = Self { last_stamp: self.last_stamp, ..Self::new(env, server_time) };
    }

    pub fn age(&self) -> Duration {
        self.heard_at.elapsed()
    }

    /// The monotonic clock stands still while a device sleeps, so the time must be asked again.
    pub fn has_jumped(&self, env: &Env) -> bool {
        (env.now() - self.wall_time - micros(self.age())).abs() > micros(JUMP_MAX)
    }

    pub fn now(&self) -> Timestamp {
        self.server_time + micros(self.age())
    }

    /// Above every earlier stamp, so that changes win in the order they were made.
    pub fn stamp(&mut self) -> Timestamp {
        self.last_stamp = self.now().max(self.last_stamp + 1);
        self.last_stamp
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn stamps_follow_the_server_and_never_go_back() {
        let env = Env::system();
        let mut clock = Clock::new(&env, 1000);
        assert_eq!([clock.stamp(), clock.stamp()], [1000, 1001]);
        tokio::time::advance(Duration::from_secs(3600)).await;
        assert_eq!(clock.stamp(), 3_600_001_000);
        assert!(clock.has_jumped(&env));
        clock.correct(&env, 5000);
        assert_eq!([clock.now(), clock.stamp()], [5000, 3_600_001_001]);
    }
}
