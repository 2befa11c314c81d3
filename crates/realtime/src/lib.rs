//! This crate delivers writes to clients. It knows nothing about any feature.
//!
//! A router stores a write and then broadcasts it. A proxy follows links, and keeps each
//! connection's copy of its topics current. A [`Node`] runs a router, a proxy or both. It is a
//! member of a cluster, and may be the only member.

mod cluster;
mod meter;
mod node;
mod peer;
mod proxy;
mod router;
mod striped;

pub use cluster::{LEASE_PERIOD, NodeId, Roles};
pub use node::{Node, NodeOptions, Peers, declare_all_dead};
pub use peer::PeerTls;
pub use proxy::{
    Connection, Frame, Interests, Label, Labeller, Labels, Outcome, Reader, Rule, Tag, TagBits,
};
pub use router::find_entry;
pub use striped::Striped;
