//! Each node opens one stream to each router. The stream carries the node's calls and
//! subscriptions.

mod link;
mod security;
mod server;
mod wire;

pub use self::{
    link::Link,
    security::{PeerTls, Security},
    server::serve,
};
