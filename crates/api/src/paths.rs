//! Which paths each listener serves.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    extract::{Request, State},
    middleware::{Next, from_fn, from_fn_with_state},
    response::Response,
    routing::{any_service, get},
};
use connectrpc::{CompressionPolicy, ConnectRpcService, Limits};
use guildhall_core::callers::Audience;
use guildhall_model::{
    Error, WEBSOCKET_PATH, limits::REQUEST_BYTES_MAX, proto::STREAM_SERVICE_CONNECT_SPEC,
};

use crate::{
    browsers,
    calls::Calls,
    peer::{Peer, REQUEST_ID},
    plain::{self, refusal},
    server::Server,
    streaming, websocket,
};

/// A reply must begin within this time, so that a body which never ends does not hold its memory.
const REQUEST_DEADLINE: Duration = Duration::from_secs(60);

pub fn router(server: &Arc<Server>, listener: Audience) -> Router {
    let mut router = Router::new().route("/readyz", get(plain::readiness));
    let mut page = server.settings.public_page;
    if listener == Audience::Admin {
        router = router.route("/metrics", get(plain::metrics));
        page = server.settings.admin_page;
    }
    if server.has_calls(listener) {
        for resource in server.app.resources.iter().filter(|resource| resource.listener == listener)
        {
            router = router.route(
                resource.path,
                get(plain::resource).layer(axum::Extension(resource.clone())),
            );
        }
        router = browsers::add_files(router, page);
    }
    if server.has_streams(listener) {
        router = router.route(WEBSOCKET_PATH, get(websocket::upgrade));
    }

    let limits = Limits::default()
        .with_max_request_body_size(REQUEST_BYTES_MAX)
        .with_max_message_size(REQUEST_BYTES_MAX);
    // An update is encoded once for all its readers. Compressing it for each would undo that saving.
    let calls = ConnectRpcService::new(Calls::new(server.clone(), listener))
        .with_limits(limits)
        .with_compression_policy(CompressionPolicy::disabled());
    let stream = any_service(calls.clone()).layer(from_fn(streaming::with_frames));
    router
        .route(STREAM_SERVICE_CONNECT_SPEC.procedure, stream)
        .fallback_service(calls)
        .layer(from_fn_with_state((server.clone(), listener), around_every_request))
        .with_state(server.clone())
}

/// This is one layer and not three, since each layer costs allocations.
async fn around_every_request(
    State((server, listener)): State<(Arc<Server>, Audience)>,
    request: Request,
    next: Next,
) -> Response {
    let peer = request.extensions().get::<Peer>().expect("every connection adds it");
    let request_id = peer.request_id.clone();
    let follows_cors = listener == Audience::Public && request.uri().path() != WEBSOCKET_PATH;
    let origin = peer.origin.clone().filter(|_| follows_cors);
    let answer = async {
        match origin {
            Some(origin) => Box::pin(browsers::cross_origin(&server, origin, request, next)).await,
            None => next.run(request).await,
        }
    };
    let mut response = tokio::time::timeout(REQUEST_DEADLINE, answer).await.unwrap_or_else(|_| {
        let message = format!("a call must arrive and finish within {REQUEST_DEADLINE:?}");
        refusal(Error::deadline_exceeded(message))
    });
    response.headers_mut().insert(REQUEST_ID, request_id);
    response
}
