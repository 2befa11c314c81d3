//! The event stream as a streaming call.

use std::sync::Arc;

use connectrpc::{CodecFormat, EncodedStream, dispatcher::RequestStream};
use futures::{StreamExt, stream};
use guildhall_realtime::Connection;
use tokio::sync::{mpsc, oneshot};

use super::{Peer, decode, session};
use crate::Api;

pub fn serve(
    api: Arc<Api>,
    peer: Peer,
    requests: RequestStream,
    format: CodecFormat,
) -> EncodedStream {
    let (sender, mut frames) = mpsc::channel(1);
    let (report, ending) = oneshot::channel();
    // A task of its own, so that the session ends on time even if the reply is never read.
    api.env.clone().spawn(async move {
        let input = requests.map(move |request| decode(&request?, format));
        let write = |connection: Arc<Connection>| async move {
            while let Ok(slot) = sender.reserve().await {
                tokio::select! {
                    biased;
                    frame = connection.next_frame() => slot.send(frame),
                    () = sender.closed() => return,
                }
            }
        };
        drop(report.send(session::run(&api, peer, input, write).await));
    });
    let frames = stream::poll_fn(move |cx| frames.poll_recv(cx));
    let error = stream::once(ending).filter_map(async |ending| {
        // The headers have long been sent, so the error's own go in the trailers.
        let error = ending.ok()?.err()?;
        let headers = error.response_headers().clone();
        Some(Err(error.with_trailers(headers)))
    });
    Box::pin(frames.map(move |frame| Ok(frame.encode(format).into())).chain(error))
}
