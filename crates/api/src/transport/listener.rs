//! Accepting connections, and seeing each to its first request.

use std::{
    net::IpAddr,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use axum::Router;
use guildhall_env::{Env, Listener, Socket};
use guildhall_metrics::{Held, METRICS};
use guildhall_model::limits::{PING_INTERVAL, SILENCE_MAX};
use hyper::{Request, body::Incoming};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::conn::auto,
    service::TowerToHyperService,
};
use tokio::{
    sync::Semaphore,
    time::{Instant, sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use super::{
    Audience, body,
    counted::Counted,
    peer::{self, Peer},
};
use crate::Api;

/// For a request's headers, and for the first request after connecting.
pub const HEADERS_DEADLINE: Duration = Duration::from_secs(30);
const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(10);
const STREAMS_PER_CONNECTION_MAX: u32 = 1000;
/// Accepting fails when the process is out of file descriptors, and would fail again at once.
const ACCEPT_RETRY_PAUSE: Duration = Duration::from_millis(100);
const WARNING_INTERVAL: Duration = Duration::from_secs(10);
pub const FAILURE_STAGES: [&str; 4] = ["accept", "proxy_header", "tls", "silent"];

struct Door {
    api: Arc<Api>,
    audience: Audience,
    http: auto::Builder<Env>,
    router: Router,
    closing: CancellationToken,
}

/// Serves connections for as long as it is polled, or until a drain closes the public listener.
pub async fn serve(api: Arc<Api>, audience: Audience, mut listener: impl Listener) {
    let mut http = auto::Builder::new(api.env.clone());
    http.http1().timer(TokioTimer::new()).header_read_timeout(HEADERS_DEADLINE);
    http.http2()
        .timer(TokioTimer::new())
        .max_concurrent_streams(STREAMS_PER_CONNECTION_MAX)
        .keep_alive_interval(PING_INTERVAL)
        .keep_alive_timeout(SILENCE_MAX - PING_INTERVAL);
    // The admin listener answers to the end, to say that the node is draining.
    let closing = match audience {
        Audience::Public => api.drain.closing.clone(),
        Audience::Admin => CancellationToken::new(),
    };
    let door =
        Arc::new(Door { router: super::router(&api, audience), api, audience, http, closing });
    let sockets = METRICS.sockets.with_label_values(&[audience.name()]);
    let is_public = audience == Audience::Public;
    let places = if is_public { door.api.settings.sockets_max } else { Semaphore::MAX_PERMITS };
    let places = Arc::new(Semaphore::new(places));
    let mut warned_at = None::<Instant>;
    loop {
        if places.available_permits() == 0 {
            note_failure("accept");
            if warned_at.is_none_or(|time| time.elapsed() > WARNING_INTERVAL) {
                tracing::warn!("a connection could not be accepted; raise the limit on open files");
                warned_at = Some(Instant::now());
            }
        }
        let next = async { (places.clone().acquire_owned().await, listener.accept().await) };
        let Some((Ok(place), accepted)) = door.closing.run_until_cancelled(next).await else {
            return;
        };
        match accepted {
            Ok((socket, address)) => {
                let socket = Box::new(Counted::new(socket, (Held::new(&sockets), place)));
                door.api.env.spawn(door.clone().serve((socket, address)));
            }
            Err(error) => {
                tracing::warn!(%error, "a connection could not be accepted");
                note_failure("accept");
                sleep(ACCEPT_RETRY_PAUSE).await;
            }
        }
    }
}

fn note_failure(stage: &str) {
    METRICS.socket_failures_total.with_label_values(&[stage]).inc();
}

impl Door {
    /// The error is the stage that failed.
    async fn greet(
        &self,
        mut accepted: (Socket, IpAddr),
    ) -> Result<(Socket, IpAddr), &'static str> {
        let (settings, is_public) = (&self.api.settings, self.audience == Audience::Public);
        if is_public && settings.proxy_protocol {
            accepted = peer::read_proxy_header(accepted).await.ok_or("proxy_header")?;
        }
        if let Some(config) = if is_public { &settings.public_tls } else { &settings.admin_tls } {
            let handshake = TlsAcceptor::from(config.clone()).accept(accepted.0);
            let secured = timeout(HANDSHAKE_DEADLINE, handshake).await.map_err(|_| "tls")?;
            let secured =
                secured.inspect_err(|error| tracing::debug!(%error, "a handshake failed"));
            accepted.0 = Box::new(secured.map_err(|_| "tls")?);
        }
        Ok(accepted)
    }

    async fn serve(self: Arc<Self>, accepted: (Socket, IpAddr)) {
        let (socket, address) = match Box::pin(self.greet(accepted)).await {
            Ok(greeted) => greeted,
            Err(stage) => return note_failure(stage),
        };
        let has_asked = Arc::new(AtomicBool::new(false));
        let (door, asked) = (self.clone(), has_asked.clone());
        let room = Arc::new(Semaphore::new(body::CONNECTION_BYTES_MAX));
        let service = self.router.clone().map_request(move |request: Request<Incoming>| {
            asked.store(true, Ordering::Relaxed);
            let header = door.api.settings.forwarded_header.as_ref();
            let header = header.filter(|_| door.audience == Audience::Public);
            let peer = Peer::of(&door.api.env, address, header, &request);
            body::within(&room, peer, request)
        });
        let service = TowerToHyperService::new(service);
        let mut connection =
            pin!(self.http.serve_connection_with_upgrades(TokioIo::new(socket), service));
        let stays_silent = async {
            sleep(HEADERS_DEADLINE).await;
            if has_asked.load(Ordering::Relaxed) {
                std::future::pending().await
            }
        };
        let result = tokio::select! {
            biased;
            result = &mut connection => result,
            () = stays_silent => return note_failure("silent"),
            () = self.closing.cancelled() => {
                // Calls under way finish, and the client makes its next ones elsewhere.
                connection.as_mut().graceful_shutdown();
                connection.await
            }
        };
        if let Err(error) = result {
            tracing::debug!(%error, "a connection failed");
        }
    }
}
