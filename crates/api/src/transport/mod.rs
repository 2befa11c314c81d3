//! HTTP/1.1 and HTTP/2 on one port: calls, the event stream and a few plain routes.

mod browsers;
mod calls;
mod peer;
mod session;
mod streaming;
mod websocket;

use std::{net::IpAddr, pin::pin, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::State,
    middleware::{Next, from_fn, from_fn_with_state},
    response::{IntoResponse, Response},
    routing::get,
};
use buffa::Message;
use connectrpc::{CodecFormat, CompressionPolicy, ConnectRpcService, Limits};
use guildhall_env::{Listener, Socket};
use guildhall_model::{
    DISCOVERY_PATH, Error, KEYS_PATH, Result, WEBSOCKET_PATH,
    limits::{PING_INTERVAL, REQUEST_BYTES_MAX, SILENCE_MAX},
};
use hyper::{Request, StatusCode, body::Incoming, header::CONTENT_TYPE};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::conn::auto,
    service::TowerToHyperService,
};
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use self::peer::Peer;
pub use self::{browsers::File, calls::Calls};
use crate::{Api, routes};

const HEADERS_DEADLINE: Duration = Duration::from_secs(30);
/// Until the reply begins, so that a body which never ends does not hold its memory for ever.
const REQUEST_DEADLINE: Duration = Duration::from_secs(60);
const STREAMS_PER_CONNECTION_MAX: u32 = 1000;
/// Accepting fails when the process is out of file descriptors, and would fail again at once.
const ACCEPT_RETRY_PAUSE: Duration = Duration::from_millis(100);

/// Whom a listener is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Public,
    Admin,
}

/// Serves connections for as long as it is polled, or until a drain closes the public listener.
pub async fn serve(api: Arc<Api>, audience: Audience, mut listener: impl Listener) {
    let router = router(&api, audience);
    let mut http = auto::Builder::new(api.env.clone());
    http.http1().timer(TokioTimer::new()).header_read_timeout(HEADERS_DEADLINE);
    http.http2()
        .timer(TokioTimer::new())
        .max_concurrent_streams(STREAMS_PER_CONNECTION_MAX)
        .keep_alive_interval(PING_INTERVAL)
        .keep_alive_timeout(SILENCE_MAX - PING_INTERVAL);
    let http = Arc::new(http);
    // The admin listener answers to the end, to say that the node is draining.
    let closing = if audience == Audience::Public {
        api.drain.closing.clone()
    } else {
        CancellationToken::new()
    };
    while let Some(accepted) = closing.run_until_cancelled(listener.accept()).await {
        match accepted {
            Ok((socket, address)) => {
                let (http, router, closing) = (http.clone(), router.clone(), closing.clone());
                api.env.spawn(serve_connection(
                    api.clone(),
                    audience,
                    http,
                    router,
                    (socket, address),
                    closing,
                ));
            }
            Err(error) => {
                tracing::warn!(%error, "a connection could not be accepted");
                tokio::time::sleep(ACCEPT_RETRY_PAUSE).await;
            }
        }
    }
}

async fn serve_connection(
    api: Arc<Api>,
    audience: Audience,
    http: Arc<auto::Builder<guildhall_env::Env>>,
    router: Router,
    mut accepted: (Socket, IpAddr),
    closing: CancellationToken,
) {
    let is_public = audience == Audience::Public;
    if is_public && api.settings.proxy_protocol {
        let Some(proxied) = Box::pin(peer::read_proxy_header(accepted)).await else { return };
        accepted = proxied;
    }
    let (socket, address) = accepted;
    let service = router.map_request(move |mut request: Request<Incoming>| {
        let header = api.settings.forwarded_header.as_ref().filter(|_| is_public);
        let peer = Peer::of(address, header, &request);
        request.extensions_mut().insert(peer);
        request
    });
    let service = TowerToHyperService::new(service);
    let mut connection = pin!(http.serve_connection_with_upgrades(TokioIo::new(socket), service));
    let result = tokio::select! {
        biased;
        result = &mut connection => result,
        () = closing.cancelled() => {
            // Calls under way finish, and the client makes its next ones elsewhere.
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = result {
        tracing::debug!(%error, "a connection failed");
    }
}

fn router(api: &Arc<Api>, audience: Audience) -> Router {
    let mut router = Router::new().route("/readyz", get(readiness));
    let (mut calls, roles) = (Calls::new(api.clone(), audience), api.node.roles());
    if audience == Audience::Admin {
        calls = routes::admin(calls);
        router = router.route("/metrics", get(metrics));
        router = browsers::add_files(router, api.settings.admin_page);
    }
    if audience == Audience::Public && roles.api {
        router = router.route(KEYS_PATH, get(published_keys)).route(DISCOVERY_PATH, get(discovery));
        calls = routes::public(calls);
        router = browsers::add_files(router, api.settings.public_page);
    }
    if audience == Audience::Public && roles.proxy {
        router = router.route(WEBSOCKET_PATH, get(websocket::upgrade));
    }
    let limits = Limits::default()
        .with_max_request_body_size(REQUEST_BYTES_MAX)
        .with_max_message_size(REQUEST_BYTES_MAX);
    // Compressing for each client would undo encoding an update once.
    let calls = ConnectRpcService::new(calls)
        .with_limits(limits)
        .with_compression_policy(CompressionPolicy::disabled());
    router = router.fallback_service(calls);
    if audience == Audience::Public {
        router = router.layer(from_fn_with_state(api.clone(), browsers::cross_origin));
    }
    router.layer(from_fn(within_deadline)).with_state(api.clone())
}

async fn within_deadline(request: axum::extract::Request, next: Next) -> Response {
    tokio::time::timeout(REQUEST_DEADLINE, next.run(request)).await.unwrap_or_else(|_| {
        let error = Error::deadline_exceeded(format!(
            "a call must arrive and finish within {REQUEST_DEADLINE:?}"
        ));
        (error.http_status(), Json(error)).into_response()
    })
}

async fn readiness(State(api): State<Arc<Api>>) -> impl IntoResponse {
    match api.readiness() {
        Ok(()) => (StatusCode::OK, "ready\n".into()),
        Err(reason) => (StatusCode::SERVICE_UNAVAILABLE, format!("{reason}\n")),
    }
}

async fn metrics(State(api): State<Arc<Api>>) -> impl IntoResponse {
    ([(CONTENT_TYPE, guildhall_metrics::TEXT_FORMAT)], api.metrics())
}

async fn published_keys(State(api): State<Arc<Api>>) -> Response {
    match api.published_keys().await {
        Ok(keys) => Json(keys).into_response(),
        Err(error) => (error.http_status(), Json(error)).into_response(),
    }
}

async fn discovery(State(api): State<Arc<Api>>) -> impl IntoResponse {
    Json(api.discovery_document())
}

/// Decodes a request or a frame. An error in JSON names the field.
fn decode<M: Message + DeserializeOwned>(bytes: &[u8], format: CodecFormat) -> Result<M> {
    if format != CodecFormat::Json {
        return M::decode_from_slice(bytes)
            .map_err(|error| Error::invalid_argument(format!("malformed protobuf: {error}")));
    }
    serde_json::from_slice(bytes).map_err(|error| {
        let mut json = serde_json::Deserializer::from_slice(bytes);
        let located =
            serde_path_to_error::deserialize::<_, M>(&mut json).err().filter(|_| error.is_data());
        let path = located.map(|error| error.path().to_string()).filter(|path| path != ".");
        let field = path.map_or_else(String::new, |path| format!(" in {path}"));
        // The parser quotes a value of the wrong type, which may be a secret or very long.
        let cause = error.to_string();
        let cause = cause
            .rsplit_once(", expected")
            .map_or(cause.clone(), |(_, rest)| format!("expected{rest}"));
        Error::invalid_argument(format!("malformed JSON{field}: {cause}"))
    })
}
