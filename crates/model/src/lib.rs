//! What the server and the SDK agree on: wire types, cells and their merge, topics and limits.
//! Nothing here does I/O.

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

/// A length of time in the unit of a [`Timestamp`].
pub const fn micros(duration: std::time::Duration) -> i64 {
    duration.as_micros() as i64
}

/// The path of the event stream's WebSocket.
pub const WEBSOCKET_PATH: &str = "/v1/connect";
pub const WEBSOCKET_JSON_PROTOCOL: &str = "guildhall.v1.json";
pub const WEBSOCKET_PROTO_PROTOCOL: &str = "guildhall.v1.proto";

/// On the admin listener.
pub const BACKUP_PATH: &str = "/v1/backup";

/// Where the keys that verify tokens are published, and the document that says so.
pub const KEYS_PATH: &str = "/.well-known/jwks.json";
pub const DISCOVERY_PATH: &str = "/.well-known/openid-configuration";
