//! Streams between nodes: one from each node to each router, carrying its posts and subscriptions.

mod link;
mod security;
mod server;
mod wire;

pub use self::{
    link::Link,
    security::{PeerTls, Security},
    server::serve,
    wire::Request,
};
