//! What browsers need: permission to call from another origin, and the built-in pages.

use std::sync::Arc;

use axum::{
    Router,
    extract::Request,
    middleware::Next,
    response::{IntoResponse, Response},
    routing::get,
};
use http::{HeaderValue, Method, StatusCode, header::*};

use crate::{plain::refusal, server::Server, settings::File};

const REQUEST_HEADERS: &str = "authorization, content-type, connect-protocol-version, connect-timeout-ms, grpc-timeout, x-grpc-web, x-user-agent, x-request-id";
const REPLY_HEADERS: &str = "guildhall-reason, guildhall-fields, retry-after, x-request-id, grpc-status, grpc-message, grpc-status-details-bin";
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

pub fn add_files(router: Router<Arc<Server>>, files: &'static [File]) -> Router<Arc<Server>> {
    files.iter().fold(router, |router, file| {
        let headers = [
            (CONTENT_TYPE, file.content_type),
            (CONTENT_SECURITY_POLICY, POLICY),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (REFERRER_POLICY, "same-origin"),
            (CACHE_CONTROL, "no-cache"),
        ];
        router.route(file.path, get(async move || (headers, file.bytes)))
    })
}

/// Lets through the origins that some game allows. Each call then checks that its own game does.
/// A WebSocket skips this step and checks later, when it can tell the page why it is refused.
pub async fn cross_origin(
    server: &Server,
    origin: Arc<str>,
    request: Request,
    next: Next,
) -> Response {
    if let Err(error) = server.app.authenticator().check_origin(&origin).await {
        return refusal(error);
    }
    let asked = request.headers()[ORIGIN].clone();
    let mut response = if request.method() == Method::OPTIONS {
        let permission = [
            (ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
            (ACCESS_CONTROL_ALLOW_HEADERS, REQUEST_HEADERS),
            (ACCESS_CONTROL_MAX_AGE, "7200"),
        ];
        (StatusCode::NO_CONTENT, permission).into_response()
    } else {
        next.run(request).await
    };
    let headers = response.headers_mut();
    headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, asked);
    headers.insert(ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(REPLY_HEADERS));
    headers.append(VARY, ORIGIN.into());
    response
}
