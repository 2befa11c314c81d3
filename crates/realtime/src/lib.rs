//! Delivery. A router stores a write and then broadcasts it; a proxy follows links and keeps each
//! connection's copy of its topics current. A [`Node`] runs either or both as a member of a
//! cluster, which may be a cluster of one. Nothing here knows any feature.

mod cluster;
mod meter;
mod node;
mod peer;
mod proxy;
mod router;

pub use cluster::{LEASE_PERIOD, NodeId, Roles, declare_all_dead};
pub use node::{Node, NodeOptions, Peers};
pub use peer::PeerTls;
pub use proxy::{Connection, Frame};
