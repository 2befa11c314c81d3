//! An endpoint is the address of a server. This module makes calls to it, and retries them.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use buffa::Message;
use connectrpc::{
    HasMessageView, Protocol, Spec, SpecOrigin,
    client::{CallOptions, ClientConfig, call_unary},
};
use guildhall_env::{Backoff, Env};
use guildhall_model::{Error, ErrorCode, Result, retry};
use http::{Uri, header::AUTHORIZATION};
use serde::{Serialize, de::DeserializeOwned};
use tokio::time::{Instant, sleep, timeout};

use crate::{Admin, GameServer, Verifier, channel::Channel, stream_calls::StreamCalls, tls::Tls};

const DEFAULT_PATIENCE: Duration = Duration::from_secs(30);
/// The first attempt of a call may take this long. The time doubles after each timeout.
const ATTEMPT_DEADLINE: Duration = Duration::from_secs(10);

/// An `Endpoint` connects to a Guildhall server or load balancer. Start here.
///
/// Clones share one HTTP/2 connection.
#[derive(Clone)]
pub struct Endpoint {
    pub(crate) channel: Channel,
    pub(crate) config: Arc<ClientConfig>,
    pub(crate) device_name: Arc<str>,
    pub(crate) message_window: u32,
    patience: Duration,
}

impl Endpoint {
    /// Creates an endpoint for a URL such as `https://id.example.com` or `http://127.0.0.1:7700`.
    ///
    /// Nothing is sent until the first call. Fails with `InvalidArgument` if the URL has a path or
    /// another scheme.
    pub fn new(url: &str) -> Result<Self> {
        Self::with_env(url, Env::system())
    }

    /// Creates an endpoint that takes its clock, randomness, tasks and network from `env`.
    pub fn with_env(url: &str, env: Env) -> Result<Self> {
        let malformed = || {
            Error::invalid_argument(format!(
                "the URL must be http://HOST:PORT or https://HOST:PORT, not {url:?}"
            ))
        };
        let uri = url.parse::<Uri>().ok().filter(|uri| uri.path() == "/").ok_or_else(malformed)?;
        let host = uri.host().ok_or_else(malformed)?;
        let (tls, usual_port) = match uri.scheme_str() {
            Some("http") => (None, 80),
            Some("https") => (Some(Tls::for_host(host).ok_or_else(malformed)?), 443),
            _ => return Err(malformed()),
        };
        let address = format!("{host}:{}", uri.port_u16().unwrap_or(usual_port));
        let config = Arc::new(ClientConfig::new(uri).with_protocol(Protocol::Grpc));
        Ok(Self {
            channel: Channel::new(env, &address, tls),
            config,
            device_name: "".into(),
            message_window: 0,
            patience: DEFAULT_PATIENCE,
        })
    }

    /// Trusts only the certificate authorities in this PEM text, instead of the system's.
    ///
    /// Fails with `InvalidArgument` if the text has no certificate. On an `http` endpoint the text
    /// is ignored.
    pub fn trusting(self, pem: &[u8]) -> Result<Self> {
        let Channel { env, address, tls, .. } = self.channel.clone();
        let tls = tls.map(|tls| tls.trusting(pem)).transpose()?;
        Ok(Self { channel: Channel::new(env, &address, tls), ..self })
    }

    /// Sets how long a call is retried after temporary failures. The default is 30 seconds.
    ///
    /// If this time runs out, the call fails, but the server may still have stored the change.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Sets how many messages and reactions of each room a connect brings. The default is 200, which
    /// is also the most.
    ///
    /// A smaller window makes a connect smaller. [`crate::Live`] then counts no more unread messages
    /// than that, and [`crate::RoomRef::before`] fetches the earlier ones.
    pub fn message_window(self, message_window: u32) -> Self {
        Self { message_window, ..self }
    }

    /// Sets the name of this device in the player's list of devices, such as "Pixel 9".
    pub fn device_name(self, name: &str) -> Self {
        Self { device_name: name.into(), ..self }
    }

    /// Checks that something is listening at the address. It tries once and does not retry.
    pub async fn check_reachable(&self) -> Result<()> {
        self.channel.open_socket("h2").await.map(drop)
    }

    /// Returns a client for a game's own server. Never put the server key in a game's client.
    pub fn game_server(&self, server_key: &str) -> GameServer {
        GameServer::new(self.clone(), server_key)
    }

    /// Returns a verifier, with which a game's server checks identity tokens and rosters.
    pub fn verifier(&self, game: &str) -> Verifier {
        Verifier::new(self.clone(), game)
    }

    /// Returns a client for an operator's calls. This endpoint must be the admin listener.
    pub fn admin(&self, admin_key: &str) -> Admin {
        Admin::new(self.clone(), admin_key)
    }

    pub(crate) fn env(&self) -> &Env {
        &self.channel.env
    }

    /// Sends the same request until it is answered or the retry time runs out. Timestamps and
    /// client ids make the repeats safe.
    pub(crate) async fn call<Reply: self::Reply>(
        &self,
        spec: Spec,
        bearer: Option<&str>,
        request: impl Request,
    ) -> Result<Reply> {
        self.call_preferring(None, spec, bearer, request).await
    }

    /// Does the same, but makes the first attempt on an event stream if that takes it. Any retry goes
    /// over HTTP, where it may reach another node.
    pub(crate) async fn call_preferring<Reply: self::Reply, Q: Request>(
        &self,
        mut stream: Option<Weak<StreamCalls>>,
        spec: Spec,
        bearer: Option<&str>,
        request: Q,
    ) -> Result<Reply> {
        let mut options = CallOptions::default();
        if let Some(bearer) = bearer {
            options = (options.try_with_header(AUTHORIZATION, format!("Bearer {bearer}")))
                .map_err(|_| Error::invalid_argument("the key contains a control character"))?;
        }
        let started = Instant::now();
        let mut deadline = ATTEMPT_DEADLINE;
        let mut backoff = Backoff::new(Duration::from_millis(100), Duration::from_secs(3));
        loop {
            let stream = stream.take().unwrap_or_default();
            let on_stream =
                stream.upgrade().and_then(|calls| calls.start::<Reply, Q>(spec, &request));
            let attempt = async {
                if let Some(reply) = on_stream {
                    return reply.await;
                }
                let reply = Box::pin(call_unary::<_, _, Reply::View<'static>>(
                    &self.channel,
                    &self.config,
                    as_client(spec),
                    request.clone(),
                    options.clone(),
                ));
                Ok(reply.await?.into_owned())
            };
            let error = match timeout(deadline, attempt).await {
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(error)) => error,
                Err(_) => {
                    deadline *= 2;
                    stream.upgrade().inspect(|calls| calls.set_takes_calls(false));
                    self.channel.abandon();
                    self.channel.unreachable("no answer came")
                }
            };
            match retry_delay(&error) {
                Some(delay) if started.elapsed() + delay < self.patience => sleep(delay).await,
                _ => return Err(error),
            }
            backoff.wait(self.env()).await;
        }
    }
}

pub(crate) trait Request: Message + Serialize {}
impl<M: Message + Serialize> Request for M {}

pub(crate) trait Reply: Message + HasMessageView + DeserializeOwned {}
impl<M: Message + HasMessageView + DeserializeOwned> Reply for M {}

pub(crate) fn as_client(spec: Spec) -> Spec {
    spec.with_origin(SpecOrigin::Client)
}

/// Returns the shortest wait before a retry, or `None` if the error is final.
pub(crate) fn retry_delay(error: &Error) -> Option<Duration> {
    use ErrorCode::{Aborted, Canceled, DeadlineExceeded, Internal, Unavailable, Unknown};
    let asked = retry::seconds(error).map(u64::from);
    // A connection that breaks during a reply gives one of the last three codes.
    let passing = matches!(
        error.code,
        Unavailable | Aborted | DeadlineExceeded | Internal | Unknown | Canceled
    );
    asked.map(Duration::from_secs).or(passing.then_some(Duration::ZERO))
}
