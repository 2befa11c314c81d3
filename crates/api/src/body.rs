//! A request is read whole before its caller is known, and one HTTP/2 connection may have a thousand
//! under way. So those of one connection share a budget.

use std::{io, sync::Arc};

use axum::body::Body;
use futures::StreamExt;
use guildhall_model::proto::STREAM_SERVICE_CONNECT_SPEC;
use http::Request;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::peer::Peer;

pub const CONNECTION_BYTES_MAX: usize = 16 * 1024 * 1024;

/// Adds the peer to a request, and counts the request's body against the connection's budget.
pub fn within(
    budget: &Arc<Semaphore>,
    peer: Peer,
    mut request: Request<Incoming>,
) -> Request<Body> {
    request.extensions_mut().insert(peer);
    // An event stream's frames are not kept.
    if request.uri().path() == STREAM_SERVICE_CONNECT_SPEC.procedure {
        return request.map(Body::new);
    }
    let budget = budget.clone();
    let mut taken = None::<OwnedSemaphorePermit>;
    let take = move |chunk: hyper::Result<bytes::Bytes>| {
        let chunk = chunk.map_err(io::Error::other)?;
        let more = budget.clone().try_acquire_many_owned(chunk.len() as u32).map_err(|_| {
            io::Error::other(format!(
                "a connection is limited to {CONNECTION_BYTES_MAX} bytes of unfinished requests"
            ))
        })?;
        match &mut taken {
            Some(taken) => taken.merge(more),
            None => taken = Some(more),
        }
        io::Result::Ok(chunk)
    };
    request.map(|body| Body::from_stream(body.into_data_stream().map(take)))
}
