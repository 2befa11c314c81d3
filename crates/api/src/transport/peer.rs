//! Where a request came from. A load balancer's word is taken only where the operator says so.

use std::net::{IpAddr, SocketAddr};

use guildhall_env::Socket;
use http::{HeaderMap, HeaderName};
use proxy_header::{ParseConfig, io::ProxiedStream};
use tokio::time::timeout;

use super::HEADERS_DEADLINE;

/// In a request's extensions.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

impl Peer {
    /// The last address in the header is the one that the balancer added. The client wrote any others.
    pub fn of(connected: IpAddr, header: Option<&HeaderName>, headers: &HeaderMap) -> Self {
        let forwarded = header.and_then(|name| {
            let last =
                headers.get_all(name).iter().next_back()?.to_str().ok()?.rsplit(',').next()?.trim();
            last.parse().or(last.parse().map(|address: SocketAddr| address.ip())).ok()
        });
        Self(forwarded.unwrap_or(connected).to_canonical())
    }
}

/// Takes the PROXY protocol's header, of either version, which every connection must then begin with.
pub async fn read_proxy_header((socket, address): (Socket, IpAddr)) -> Option<(Socket, IpAddr)> {
    let reading = ProxiedStream::create_from_tokio(socket, ParseConfig::default());
    let stream = timeout(HEADERS_DEADLINE, reading).await.ok()?;
    let stream =
        stream.inspect_err(|error| tracing::debug!(%error, "no PROXY header came")).ok()?;
    let source = stream.proxy_header().proxied_address().map(|proxied| proxied.source.ip());
    Some((Box::new(stream), source.unwrap_or(address)))
}
