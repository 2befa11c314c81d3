//! A router's end of the streams.

use std::{convert::Infallible, future::poll_fn, io, sync::Arc, task::Poll, time::Duration};

use guildhall_env::{Listener, Socket};
use guildhall_model::{
    Topic,
    peer::{Call, Replies, Request, Requests, request::Kind},
};
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};

use super::{
    Security,
    wire::{BATCH_BYTES, HEARTBEAT_INTERVAL, encode_notice, encode_outcome, outcome_weight},
};
use crate::router::{Router, SHARDS_MAX};

const ACCEPT_RETRY_PAUSE: Duration = Duration::from_millis(100);

pub async fn serve(mut listener: Box<dyn Listener>, security: Arc<Security>, router: Arc<Router>) {
    loop {
        let Ok((socket, from)) = listener.accept().await else {
            sleep(ACCEPT_RETRY_PAUSE).await;
            continue;
        };
        let stream = serve_stream(socket, security.clone(), router.clone());
        router.env.spawn(async move {
            let Err(error) = stream.await;
            tracing::debug!(%from, %error, "a node's stream ended");
        });
    }
}

async fn serve_stream(
    socket: Socket,
    security: Arc<Security>,
    router: Arc<Router>,
) -> io::Result<Infallible> {
    let id = router.view.read().id.clone();
    let (mut reader, mut writer) = security.accept(&router.env, socket, &id).await?;
    let feed = router.open_feed();
    // This queue needs no limit. It holds at most one answer for each call that the other node has
    // under way.
    let (answer, mut answers) = mpsc::unbounded_channel();

    let read = async {
        loop {
            let requests: Requests = reader.receive().await?;
            if router.view.read().id != id {
                return Err(io::Error::other("this router has a new id"));
            }
            for Request { topic, shard, kind } in requests.items {
                let topic = Topic::trusted(topic);
                let shard = shard as usize % SHARDS_MAX;
                match kind {
                    Some(Kind::Subscribe(ticket)) => feed.subscribe(topic, shard, ticket),
                    Some(Kind::Unsubscribe(_)) => feed.unsubscribe(&topic, shard),
                    Some(Kind::Call(Call { ticket, kind: Some(call) })) => {
                        let answer = answer.clone();
                        let own_router = router.clone();
                        router.env.spawn(async move {
                            drop(answer.send((ticket, own_router.call(&topic, call).await)));
                        });
                    }
                    _ => {}
                }
            }
            // A long run of requests must not hold up the replies, or this node's other work.
            tokio::task::yield_now().await;
        }
    };
    let write = async {
        loop {
            let mut replies = Vec::new();
            let waiting = poll_fn(|cx| {
                if let Poll::Ready(notices) = feed.poll_notices(cx) {
                    replies.extend(notices.into_iter().map(encode_notice));
                }
                let mut bytes = 0;
                while bytes < BATCH_BYTES
                    && let Poll::Ready(Some((ticket, outcome))) = answers.poll_recv(cx)
                {
                    bytes += outcome_weight(&outcome);
                    replies.push(encode_outcome(ticket, outcome));
                }
                if replies.is_empty() { Poll::Pending } else { Poll::Ready(()) }
            });
            // If no reply is waiting, an empty batch is sent as the heartbeat.
            let _ = timeout(HEARTBEAT_INTERVAL, waiting).await;
            writer.send(&Replies { items: replies }).await?;
        }
    };
    tokio::select! {
        biased;
        ended = read => ended,
        ended = write => ended,
    }
}
