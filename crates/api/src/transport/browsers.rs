//! What browsers need: leave to call from another origin, and the built-in pages.

use std::sync::Arc;

use axum::{
    Router,
    extract::Request,
    middleware::Next,
    response::{IntoResponse, Response},
    routing::get,
};
use http::{HeaderValue, Method, StatusCode, header::*};

use crate::{Api, game_settings::origins};

const REQUEST_HEADERS: &str = "authorization, content-type, connect-protocol-version, connect-timeout-ms, grpc-timeout, x-grpc-web, x-user-agent, x-request-id";
const REPLY_HEADERS: &str = "guildhall-reason, retry-after, x-request-id, grpc-status, grpc-message, grpc-status-details-bin";
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

/// A file of a built-in page.
pub struct File {
    pub path: &'static str,
    pub content_type: &'static str,
    pub bytes: &'static [u8],
}

pub fn add_files(router: Router<Arc<Api>>, files: &'static [File]) -> Router<Arc<Api>> {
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

/// Lets through the origins that some game allows. A call then checks that its own game does, as
/// does a WebSocket, which can tell the page why it is refused.
pub async fn cross_origin(api: &Api, origin: Arc<str>, request: Request, next: Next) -> Response {
    if let Err(error) = origins::check_any_game(api, &origin).await {
        return super::refusal(error);
    }
    let asked = request.headers()[ORIGIN].clone();
    let mut response = if request.method() == Method::OPTIONS {
        let leave = [
            (ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
            (ACCESS_CONTROL_ALLOW_HEADERS, REQUEST_HEADERS),
            (ACCESS_CONTROL_MAX_AGE, "7200"),
        ];
        (StatusCode::NO_CONTENT, leave).into_response()
    } else {
        next.run(request).await
    };
    let headers = response.headers_mut();
    headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, asked);
    headers.insert(ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(REPLY_HEADERS));
    headers.append(VARY, ORIGIN.into());
    response
}
