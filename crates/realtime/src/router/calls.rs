//! What nodes ask of a router, and what it answers. `peer.proto` explains each call.

use std::sync::Arc;

use async_trait::async_trait;
pub use guildhall_model::peer::call::Kind as Call;
use guildhall_model::{
    Cell, Error, Topic,
    peer::{Appended, Changes},
};

use crate::cluster::NodeId;

pub enum Answer {
    Done,
    /// The caller must read the store.
    NoCopy,
    Cells(Arc<Vec<Cell>>),
    Appended(Appended),
    Changes(Changes),
}

/// The reason why a call failed. In both cases, a write may still have been stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CallError {
    /// This router cannot serve the topic now. Another router or a later attempt may succeed.
    NotTaken,
    StoreFailed,
}

pub type Outcome<T = Answer> = Result<T, CallError>;

impl From<guildhall_store::StoreError> for CallError {
    fn from(error: guildhall_store::StoreError) -> Self {
        tracing::warn!(%error, "the store failed");
        Self::StoreFailed
    }
}

impl From<CallError> for Error {
    fn from(error: CallError) -> Self {
        Self::unavailable(match error {
            CallError::StoreFailed => "the store is not answering; try again",
            CallError::NotTaken => "no router can take the write just now; try again",
        })
    }
}

/// How a router reaches the other routers.
#[async_trait]
pub trait OtherRouters: Send + Sync {
    /// Makes one call. Returns `None` if the router cannot be heard.
    async fn ask(&self, router: &NodeId, topic: &Topic, call: Call) -> Option<Outcome>;
}
