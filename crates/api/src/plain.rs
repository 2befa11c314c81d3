//! The routes that are plain HTTP, and not calls.

use std::sync::Arc;

use axum::{
    Extension, Json,
    body::Body,
    extract::State,
    response::{IntoResponse, Response},
};
use futures::{StreamExt, stream};
use guildhall_core::{Content, Resource};
use guildhall_metrics::METRICS;
use guildhall_model::Error;
use http::{HeaderMap, StatusCode, header::CONTENT_TYPE};

use crate::{peer::Peer, server::Server};

pub fn refusal(error: Error) -> Response {
    (error.http_status(), Json(error)).into_response()
}

pub async fn readiness(State(server): State<Arc<Server>>) -> impl IntoResponse {
    match server.readiness() {
        Ok(()) => (StatusCode::OK, "ready\n".into()),
        Err(reason) => (StatusCode::SERVICE_UNAVAILABLE, format!("{reason}\n")),
    }
}

pub async fn metrics(State(server): State<Arc<Server>>) -> impl IntoResponse {
    METRICS.ready.set(server.readiness().is_ok().into());
    METRICS.wills_waiting.set(server.core.wills.abandoned() as i64);
    server.core.node.set_gauges();
    ([(CONTENT_TYPE, guildhall_metrics::TEXT_FORMAT)], guildhall_metrics::text())
}

pub async fn resource(
    State(server): State<Arc<Server>>,
    Extension(resource): Extension<Arc<Resource>>,
    Extension(peer): Extension<Peer>,
    headers: HeaderMap,
) -> Response {
    let content = async {
        let credentials = peer.credentials(&headers, resource.listener);
        let caller = server.app.identify(resource.check, &credentials).await?;
        (resource.get)(caller)?.await
    };
    match content.await {
        Ok(Content::Json(value)) => Json(value).into_response(),
        Ok(Content::Gzip(chunks)) => {
            // Players' calls get to run between one chunk and the next.
            let chunks = stream::iter(chunks).then(|chunk| async {
                tokio::task::yield_now().await;
                chunk
            });
            ([(CONTENT_TYPE, "application/gzip")], Body::from_stream(chunks)).into_response()
        }
        Err(error) => refusal(error),
    }
}
