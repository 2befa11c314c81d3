//! The event stream as a streaming call.

use std::sync::Arc;

use axum::{body::Body, extract::Request, middleware::Next, response::Response};
use bytes::Bytes;
use connectrpc::{
    CodecFormat, EncodedStream, RequestContext, dispatcher::RequestStream, envelope::Envelope,
};
use futures::{StreamExt, stream};
use guildhall_core::decode;
use guildhall_model::{Error, Result};
use guildhall_realtime::Connection;
use http_body_util::{BodyStream, StreamBody};
use hyper::body::Frame;
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use crate::{peer::Peer, server::Server, session};

/// Where [`serve`] leaves its frames for [`with_frames`]. They go around the RPC library, which
/// would keep a buffer as large as the largest of them for as long as the stream lasts.
#[derive(Clone, Default)]
struct Handover(Arc<Mutex<Option<mpsc::Receiver<Bytes>>>>);

/// Puts the stream's frames before the library's reply, which holds only the ending.
pub async fn with_frames(mut request: Request, next: Next) -> Response {
    let handover = Handover::default();
    request.extensions_mut().insert(handover.clone());
    let response = next.run(request).await;
    let Some(mut frames) = handover.0.lock().take() else { return response };
    let frames = stream::poll_fn(move |cx| frames.poll_recv(cx)).map(Frame::data).map(Ok);
    response.map(|ending| Body::new(StreamBody::new(frames.chain(BodyStream::new(ending)))))
}

pub fn serve(
    server: Arc<Server>,
    context: &RequestContext,
    requests: RequestStream,
    format: CodecFormat,
) -> Result<EncodedStream> {
    let peer = Peer::in_call(context);
    let (sender, frames) = mpsc::channel(1);
    let handover = context.extensions().get::<Handover>();
    let handover = handover.ok_or_else(|| Error::unimplemented("there is no such call"))?;
    *handover.0.lock() = Some(frames);
    let (report, ending) = oneshot::channel();
    // The session is a task of its own, so that it ends on time even if the reply is never read.
    server.core.env.clone().spawn(async move {
        let input = requests.map(move |request| decode(&request?, format));
        let write = |connection: Arc<Connection>| async move {
            while let Ok(slot) = sender.reserve().await {
                tokio::select! {
                    biased;
                    frame = connection.next_frame() => {
                        slot.send(Envelope::data(frame.encode(format)).encode());
                    }
                    () = sender.closed() => return,
                }
            }
        };
        drop(report.send(session::run(&server, peer, input, write).await));
    });
    Ok(Box::pin(stream::once(ending).filter_map(async |ending| {
        // The headers have long been sent, so the error's own go in the trailers.
        let error = ending.ok()?.err()?;
        let headers = error.response_headers().clone();
        Some(Err(error.with_trailers(headers)))
    })))
}
