//! Who is in the cluster, and which routers serve each topic. All of it is agreed through records
//! in the store, so there is no consensus protocol here.

mod lease;
pub(crate) mod map;
mod membership;

use std::sync::Arc;

use guildhall_model::Topic;
use parking_lot::RwLock;
use tokio::time::Instant;

pub use self::{
    lease::{LEASE_PERIOD, Lease, Load},
    map::{Map, Member, NodeId, Roles},
    membership::{Membership, declare_all_dead, status},
};

/// What this node believes. Only its [`Membership`] changes it.
pub type View = Arc<RwLock<Standing>>;

pub struct Standing {
    pub id: NodeId,
    pub map: Arc<Map>,
    pub hold: Hold,
    /// Members whose lease is overdue, though they are not dead yet.
    pub silent: Vec<NodeId>,
    /// It is the first member that is fit to carry out dead nodes' wills.
    pub is_heir: bool,
    /// No other router could take this one's topics.
    pub is_last_router: bool,
}

/// For how long nobody can declare this node dead.
#[derive(Clone, Copy)]
pub enum Hold {
    None,
    Until(Instant),
    /// It is alone on the embedded store.
    Always,
}

impl Standing {
    pub fn holds_lease(&self) -> bool {
        match self.hold {
            Hold::None => false,
            Hold::Until(end) => Instant::now() < end,
            Hold::Always => true,
        }
    }

    /// While this is so, every live proxy that follows the topic is subscribed here, or will sync.
    pub fn may_write(&self, topic: &Topic) -> bool {
        self.holds_lease() && self.map.writers(topic).any(|router| *router == self.id)
    }
}
