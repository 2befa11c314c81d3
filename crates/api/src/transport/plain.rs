//! The routes that are not calls.

use std::sync::Arc;

use axum::{
    Extension, Json,
    body::Body,
    extract::State,
    response::{IntoResponse, Response},
};
use futures::{StreamExt, stream};
use http::{HeaderMap, StatusCode, header::CONTENT_TYPE};

use super::{Audience, Peer, refusal};
use crate::{
    Api,
    auth::{Admin, Authorised},
};

pub async fn readiness(State(api): State<Arc<Api>>) -> impl IntoResponse {
    match api.readiness() {
        Ok(()) => (StatusCode::OK, "ready\n".into()),
        Err(reason) => (StatusCode::SERVICE_UNAVAILABLE, format!("{reason}\n")),
    }
}

pub async fn metrics(State(api): State<Arc<Api>>) -> impl IntoResponse {
    ([(CONTENT_TYPE, guildhall_metrics::TEXT_FORMAT)], api.metrics())
}

pub async fn published_keys(State(api): State<Arc<Api>>) -> Response {
    api.published_keys().await.map_or_else(refusal, |keys| Json(keys).into_response())
}

pub async fn discovery(State(api): State<Arc<Api>>) -> impl IntoResponse {
    Json(api.discovery_document())
}

pub async fn backup(
    State(api): State<Arc<Api>>,
    Extension(peer): Extension<Peer>,
    headers: HeaderMap,
) -> Response {
    let take = async {
        let admin = Admin::authorise(&api, &peer.credentials(&headers, Audience::Admin)).await?;
        crate::backup::take(&api, admin).await
    };
    take.await.map_or_else(refusal, |chunks| {
        // Players' work gets a turn after each chunk.
        let chunks = stream::iter(chunks).then(|chunk| async {
            tokio::task::yield_now().await;
            chunk
        });
        ([(CONTENT_TYPE, "application/gzip")], Body::from_stream(chunks)).into_response()
    })
}
