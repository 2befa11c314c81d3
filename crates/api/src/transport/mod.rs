//! HTTP/1.1 and HTTP/2 on one port: calls, the event stream and a few plain routes.

mod body;
mod browsers;
mod calls;
mod counted;
mod listener;
mod peer;
mod plain;
mod session;
mod standard;
mod streaming;
mod websocket;

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::{Request, State},
    middleware::{Next, from_fn, from_fn_with_state},
    response::{IntoResponse, Response},
    routing::{any_service, get},
};
use buffa::Message;
use connectrpc::{CodecFormat, CompressionPolicy, ConnectRpcService, Limits};
use guildhall_metrics::METRICS;
use guildhall_model::{
    BACKUP_PATH, DISCOVERY_PATH, Error, KEYS_PATH, Result, WEBSOCKET_PATH,
    limits::REQUEST_BYTES_MAX, proto::STREAM_SERVICE_CONNECT_SPEC,
};
use serde::de::DeserializeOwned;

use self::peer::{Peer, REQUEST_ID};
pub use self::{browsers::File, calls::Calls, listener::serve};
use crate::{Api, routes};

/// Until the reply begins, so that a body which never ends does not hold its memory for ever.
const REQUEST_DEADLINE: Duration = Duration::from_secs(60);

/// Whom a listener is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Public,
    Admin,
}

impl Audience {
    fn name(self) -> &'static str {
        if self == Self::Public { "public" } else { "admin" }
    }
}

/// A series that first appears at one shows no increase.
pub fn declare_metrics() {
    for stage in listener::FAILURE_STAGES {
        METRICS.socket_failures_total.with_label_values(&[stage]);
    }
    METRICS.streams_ended_total.with_label_values(&["unavailable"]);
}

fn router(api: &Arc<Api>, audience: Audience) -> Router {
    let mut router = Router::new().route("/readyz", get(plain::readiness));
    let (mut calls, roles) = (Calls::new(api.clone(), audience), api.node.roles());
    if audience == Audience::Admin {
        calls = routes::admin(calls);
        router =
            router.route("/metrics", get(plain::metrics)).route(BACKUP_PATH, get(plain::backup));
        router = browsers::add_files(router, api.settings.admin_page);
    }
    if audience == Audience::Public && roles.api {
        router = router.route(KEYS_PATH, get(plain::published_keys));
        router = router.route(DISCOVERY_PATH, get(plain::discovery));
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
    let stream = any_service(calls.clone()).layer(from_fn(streaming::with_frames));
    router = router.route(STREAM_SERVICE_CONNECT_SPEC.procedure, stream);
    let around = from_fn_with_state((api.clone(), audience), around);
    router.fallback_service(calls).layer(around).with_state(api.clone())
}

/// One layer for all that every request needs, since each layer costs allocations.
async fn around(
    State((api, audience)): State<(Arc<Api>, Audience)>,
    request: Request,
    next: Next,
) -> Response {
    let peer = request.extensions().get::<Peer>().expect("every connection adds it");
    let (id, origin) = (peer.request_id.clone(), peer.origin.clone());
    let answer = async {
        match origin
            .filter(|_| audience == Audience::Public && request.uri().path() != WEBSOCKET_PATH)
        {
            Some(origin) => Box::pin(browsers::cross_origin(&api, origin, request, next)).await,
            None => next.run(request).await,
        }
    };
    let mut response = tokio::time::timeout(REQUEST_DEADLINE, answer).await.unwrap_or_else(|_| {
        refusal(Error::deadline_exceeded(format!(
            "a call must arrive and finish within {REQUEST_DEADLINE:?}"
        )))
    });
    response.headers_mut().insert(REQUEST_ID, id);
    response
}

fn refusal(error: Error) -> Response {
    (error.http_status(), Json(error)).into_response()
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
