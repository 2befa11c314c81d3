use std::time::Duration;

use guildhall_env::Env;
use guildhall_model::{Timestamp, limits::TIMESTAMP_AHEAD_MAX, micros, proto};
use tokio::time::Instant;

use crate::endpoint::Request;

/// If the wall clock and the monotonic clock drift further apart than this, the device has slept or
/// its clock was changed.
const JUMP_MAX: Duration = Duration::from_secs(2);

/// Estimates the server's time: the last time that the server sent, plus the time since then. The
/// device's own date is not used.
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
        // If the server's clock was ahead, it would now refuse any stamp above the last one.
        let is_usable = self.last_stamp < server_time + micros(TIMESTAMP_AHEAD_MAX);
        let last_stamp = if is_usable { self.last_stamp } else { 0 };
        *self = Self { last_stamp, ..Self::new(env, server_time) };
    }

    pub fn age(&self) -> Duration {
        self.heard_at.elapsed()
    }

    /// Returns true if the server's time must be fetched again. The monotonic clock stops while a
    /// device sleeps, so the estimate is then wrong.
    pub fn has_jumped(&self, env: &Env) -> bool {
        (env.now() - self.wall_time - micros(self.age())).abs() > micros(JUMP_MAX)
    }

    pub fn now(&self) -> Timestamp {
        self.server_time + micros(self.age())
    }

    /// Returns a timestamp greater than every earlier one, so that a later change wins.
    pub fn stamp(&mut self) -> Timestamp {
        self.last_stamp = self.now().max(self.last_stamp + 1);
        self.last_stamp
    }
}

/// A request implements this trait if it has a `timestamp` field.
pub(crate) trait Stamped: Request {
    fn with_stamp(self, timestamp: Timestamp) -> Self;
}

macro_rules! stamped {
    ($($request:ident),*) => {$(
        impl Stamped for proto::$request {
            fn with_stamp(self, timestamp: Timestamp) -> Self {
                Self { timestamp, ..self }
            }
        }
    )*};
}

stamped!(
    EditMessageRequest,
    FriendRequest,
    ReactRequest,
    SetFriendNoteRequest,
    SetMemberValuesRequest,
    SetPresenceRequest,
    SetReadyRequest,
    SetTeamValuesRequest,
    UpdateProfileRequest,
    UpdateSettingsRequest
);

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn stamps_follow_the_server_and_go_back_only_if_it_would_refuse_them() {
        let env = Env::system();
        let mut clock = Clock::new(&env, 1000);
        assert_eq!([clock.stamp(), clock.stamp()], [1000, 1001]);
        tokio::time::advance(Duration::from_secs(3600)).await;
        assert_eq!(clock.stamp(), 3_600_001_000);
        assert!(clock.has_jumped(&env));
        clock.correct(&env, 3_500_000_000);
        assert_eq!([clock.now(), clock.stamp()], [3_500_000_000, 3_600_001_001]);
        clock.correct(&env, 5000);
        assert_eq!(clock.stamp(), 5000);
    }
}
