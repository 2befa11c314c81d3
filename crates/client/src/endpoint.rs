//! A server, and calling it with retries.

use std::{sync::Arc, time::Duration};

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

use crate::{Admin, GameServer, Verifier, channel::Channel, tls::Tls};

const DEFAULT_PATIENCE: Duration = Duration::from_secs(30);
/// The first attempt's time. Each one that runs out gives the next twice as long.
const ATTEMPT_DEADLINE: Duration = Duration::from_secs(10);

/// A Guildhall server or load balancer. Clones share one HTTP/2 connection.
#[derive(Clone)]
pub struct Endpoint {
    pub(crate) channel: Channel,
    pub(crate) config: Arc<ClientConfig>,
    pub(crate) device_name: Arc<str>,
    patience: Duration,
}

impl Endpoint {
    /// Takes a URL such as `https://id.example.com` or `http://127.0.0.1:7700`. Nothing is sent until the first call.
    pub fn new(url: &str) -> Result<Self> {
        Self::with_env(url, Env::system())
    }

    /// Like [`Self::new`], with another clock, source of randomness, executor or network.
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
            patience: DEFAULT_PATIENCE,
        })
    }

    /// For `https`: trusts the authorities in this PEM text, in place of the system's.
    pub fn trusting(self, pem: &[u8]) -> Result<Self> {
        let Channel { env, address, tls, .. } = self.channel.clone();
        let tls = tls.map(|tls| tls.trusting(pem)).transpose()?;
        Ok(Self { channel: Channel::new(env, &address, tls), ..self })
    }

    /// Sets for how long a call that fails for a passing reason is retried. The default is 30 s.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Sets what a player's list of devices calls this one, such as "Pixel 9".
    pub fn device_name(self, name: &str) -> Self {
        Self { device_name: name.into(), ..self }
    }

    /// Says at once, without retrying, whether anything is listening.
    pub async fn check_reachable(&self) -> Result<()> {
        self.channel.open_socket("h2").await.map(drop)
    }

    pub fn game_server(&self, server_key: &str) -> GameServer {
        GameServer::new(self.clone(), server_key)
    }

    /// For a game's server, to check its players' identity tokens.
    pub fn verifier(&self, game: &str) -> Verifier {
        Verifier::new(self.clone(), game)
    }

    /// For an endpoint that is the admin listener.
    pub fn admin(&self, admin_key: &str) -> Admin {
        Admin::new(self.clone(), admin_key)
    }

    pub(crate) fn env(&self) -> &Env {
        &self.channel.env
    }

    /// Sends the very same request until it is answered. Stamps and client ids make that safe.
    pub(crate) async fn call<Reply: self::Reply>(
        &self,
        spec: Spec,
        bearer: Option<&str>,
        request: impl Request,
    ) -> Result<Reply> {
        let mut options = CallOptions::default();
        if let Some(bearer) = bearer {
            options = (options.try_with_header(AUTHORIZATION, format!("Bearer {bearer}")))
                .map_err(|_| Error::invalid_argument("the key contains a control character"))?;
        }
        let (started, mut deadline) = (Instant::now(), ATTEMPT_DEADLINE);
        let mut backoff = Backoff::new(Duration::from_millis(100), Duration::from_secs(3));
        loop {
            let attempt = Box::pin(call_unary::<_, _, Reply::View<'static>>(
                &self.channel,
                &self.config,
                as_client(spec),
                request.clone(),
                options.clone(),
            ));
            let error = match timeout(deadline, attempt).await {
                Ok(Ok(reply)) => return Ok(reply.into_owned()),
                Ok(Err(error)) => error,
                Err(_) => {
                    deadline *= 2;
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

/// The least wait before trying again, or `None` if the answer is final.
pub(crate) fn retry_delay(error: &Error) -> Option<Duration> {
    use ErrorCode::{Aborted, Canceled, DeadlineExceeded, Internal, Unavailable, Unknown};
    let asked = retry::seconds(error).map(u64::from);
    // The last three are how a connection that breaks in mid-reply shows.
    let passing = matches!(
        error.code,
        Unavailable | Aborted | DeadlineExceeded | Internal | Unknown | Canceled
    );
    asked.map(Duration::from_secs).or(passing.then_some(Duration::ZERO))
}
