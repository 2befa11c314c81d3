//! This crate defines what the server and the SDK must agree on: wire types, cells and how they
//! merge, topics and limits. Nothing here does I/O.

mod cell;
mod cell_map;
mod digest;
pub mod limits;
pub mod link;
pub mod names;
mod reason;
#[doc(hidden)]
pub mod reflection;
pub mod retry;
mod topic;
pub mod views;

mod generated {
    #![allow(clippy::all)]
    connectrpc::include_generated!();
}

pub use cell::Address;
pub use cell_map::CellMap;
pub use connectrpc::{ConnectError as Error, ErrorCode};
pub use digest::{Digest, digest};
pub use generated::guildhall::v1 as proto;
#[doc(hidden)]
pub use generated::{grpc, guildhall::peer};
pub use proto::Cell;
pub use reason::Reason;
pub use topic::{Topic, TopicKind};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Microseconds since 1970.
pub type Timestamp = i64;

/// Converts a duration to microseconds, the unit of a [`Timestamp`].
pub const fn micros(duration: std::time::Duration) -> i64 {
    duration.as_micros() as i64
}

pub const fn days(count: u64) -> std::time::Duration {
    std::time::Duration::from_hours(24 * count)
}

/// The path of the event stream's WebSocket.
pub const WEBSOCKET_PATH: &str = "/v1/connect";
pub const WEBSOCKET_JSON_PROTOCOL: &str = "guildhall.v1.json";
pub const WEBSOCKET_PROTO_PROTOCOL: &str = "guildhall.v1.proto";

/// The admin listener serves a backup at this path.
pub const BACKUP_PATH: &str = "/v1/backup";

/// The server publishes the keys that verify tokens at this path.
pub const KEYS_PATH: &str = "/.well-known/jwks.json";
/// The OpenID Connect discovery document is at this path. It tells verifiers where the keys are.
pub const DISCOVERY_PATH: &str = "/.well-known/openid-configuration";
