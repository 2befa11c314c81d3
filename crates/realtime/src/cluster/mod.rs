//! This module tracks which nodes are in the cluster, and which routers serve each topic. Nodes
//! agree on both through records in the store, so there is no consensus protocol here.

mod history;
mod lease;
pub(crate) mod map;

use std::sync::Arc;

use guildhall_model::Topic;
use parking_lot::RwLock;
use tokio::time::Instant;

pub use self::{
    history::MapHistory,
    lease::{FailureDetector, LEASE_PERIOD, Lease, Load, RENEWAL_INTERVAL},
    map::{Map, Member, NodeId, Roles, score},
};

/// This node's shared view of the cluster. Only the `node` module changes it.
pub type View = Arc<RwLock<LocalView>>;

pub struct LocalView {
    pub id: NodeId,
    pub map: Arc<Map>,
    pub history: MapHistory,
    pub lease: LeaseState,
    /// The members whose lease is overdue, or has just been ended.
    pub silent: Vec<NodeId>,
    /// The members that share tasks and dead nodes' wills.
    pub workers: Vec<NodeId>,
    /// No other router could take this one's topics.
    pub is_last_router: bool,
}

/// Says until when this node holds its lease. Until then, nobody can declare it dead.
#[derive(Clone, Copy)]
pub enum LeaseState {
    None,
    Until(Instant),
    /// The node runs alone on the embedded store.
    Always,
}

impl LocalView {
    pub fn holds_lease(&self) -> bool {
        match self.lease {
            LeaseState::None => false,
            LeaseState::Until(end) => Instant::now() < end,
            LeaseState::Always => true,
        }
    }

    /// Returns whether this node's router may take writes to the topic. While it may, every live
    /// proxy that follows the topic is subscribed at this router, or will sync the topic.
    pub fn may_write(&self, topic: &Topic) -> bool {
        self.holds_lease() && self.map.write_routers(topic).any(|router| *router == self.id)
    }

    pub fn is_primary(&self, topic: &Topic) -> bool {
        self.map.write_routers(topic).next() == Some(&self.id)
    }

    pub fn is_alone(&self) -> bool {
        matches!(self.lease, LeaseState::Always)
    }
}
