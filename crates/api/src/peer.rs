//! Where a request came from. A load balancer's word is taken only where the operator says so.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use connectrpc::RequestContext;
use guildhall_core::callers::{Audience, Credentials};
use guildhall_env::{Env, Socket};
use http::{
    HeaderMap, HeaderName, HeaderValue, Request,
    header::{AUTHORIZATION, HOST, ORIGIN},
};
use proxy_header::{ParseConfig, io::ProxiedStream};
use tokio::time::timeout;

/// A client gets this long to send a request's headers, and to begin its first request.
pub const HEADERS_DEADLINE: Duration = Duration::from_secs(30);
pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const REQUEST_ID_BYTES_MAX: usize = 64;

/// Every request has one of these in its extensions.
#[derive(Clone)]
pub struct Peer {
    pub address: IpAddr,
    /// The web page that it comes from, if that is not one of the server's own.
    pub origin: Option<Arc<str>>,
    /// This is the caller's own id for the request, if that is fit for a log.
    pub request_id: HeaderValue,
}

impl Peer {
    /// The last address in the header is the one that the balancer added. The client wrote any others.
    pub fn of<B>(
        env: &Env,
        connected: IpAddr,
        header: Option<&HeaderName>,
        request: &Request<B>,
    ) -> Self {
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
        let is_fit = |id: &&HeaderValue| {
            let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
            (1..=REQUEST_ID_BYTES_MAX).contains(&id.len()) && id.as_bytes().iter().all(is_plain)
        };
        // It is copied, since the original would keep the connection's whole read buffer.
        let given =
            headers.get(REQUEST_ID).filter(is_fit).and_then(|id| id.as_bytes().try_into().ok());
        let request_id = given.unwrap_or_else(|| env.random_id().try_into().expect("it is ASCII"));
        Self { address: forwarded.unwrap_or(connected).to_canonical(), origin, request_id }
    }

    pub fn in_call(context: &RequestContext) -> Self {
        context.extensions().get().cloned().expect("every connection adds it")
    }

    pub fn id(&self) -> &str {
        self.request_id.to_str().unwrap_or_default()
    }

    pub fn credentials<'a>(
        &'a self,
        headers: &'a HeaderMap,
        listener: Audience,
    ) -> Credentials<'a> {
        let given =
            headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let bearer = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let bearer = bearer.map(|(_, token)| token.trim());
        Credentials { bearer, address: self.address, origin: self.origin.as_ref(), listener }
    }
}

/// Takes the PROXY protocol's header, of either version, which every connection must then begin with.
pub async fn read_proxy_header(socket: Socket, address: IpAddr) -> Option<(Socket, IpAddr)> {
    let reading = ProxiedStream::create_from_tokio(socket, ParseConfig::default());
    let stream = timeout(HEADERS_DEADLINE, reading).await.ok()?;
    let stream =
        stream.inspect_err(|error| tracing::debug!(%error, "no PROXY header came")).ok()?;
    let source = stream.proxy_header().proxied_address().map(|proxied| proxied.source.ip());
    Some((Box::new(stream), source.unwrap_or(address)))
}
