//! Where a request came from. A load balancer's word is taken only where the operator says so.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use guildhall_env::Socket;
use http::{
    HeaderName, Request,
    header::{HOST, ORIGIN},
};
use proxy_header::{ParseConfig, io::ProxiedStream};
use tokio::time::timeout;

use super::HEADERS_DEADLINE;

/// In a request's extensions.
#[derive(Clone)]
pub struct Peer {
    pub address: IpAddr,
    /// The web page that it comes from, if that is not one of the server's own.
    pub origin: Option<Arc<str>>,
}

impl Peer {
    /// The last address in the header is the one that the balancer added. The client wrote any others.
    pub fn of<B>(connected: IpAddr, header: Option<&HeaderName>, request: &Request<B>) -> Self {
        let headers = request.headers();
        let text = |name| Some(String::from_utf8_lossy(headers.get(name)?.as_bytes()));
        let own = request.uri().authority().map(|host| host.as_str().into()).or(text(HOST));
        let is_own = |origin: &str| {
            origin.split_once("://").is_some_and(|(_, host)| Some(host) == own.as_deref())
        };
        let origin = text(ORIGIN).filter(|origin| !is_own(origin)).map(Arc::from);
        let forwarded = header.and_then(|name| {
            let last =
                headers.get_all(name).iter().next_back()?.to_str().ok()?.rsplit(',').next()?.trim();
            last.parse().or(last.parse().map(|address: SocketAddr| address.ip())).ok()
        });
        Self { address: forwarded.unwrap_or(connected).to_canonical(), origin }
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
