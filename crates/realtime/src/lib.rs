//! Delivery. A [`Router`] stores a write and then broadcasts it; a [`Proxy`] follows links and
//! keeps each connection's copy of its topics current. Neither knows any feature.

mod proxy;
mod router;

pub use proxy::{Connection, Frame, Proxy};
pub use router::Router;
