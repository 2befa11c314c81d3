//! A router's end of the streams.

use std::{convert::Infallible, future::poll_fn, io, sync::Arc, task::Poll, time::Duration};

use guildhall_env::{Env, Listener, Socket};
use guildhall_model::peer::{Replies, Requests};
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};

use super::{
    Security,
    wire::{HEARTBEAT_INTERVAL, Reply, Request},
};
use crate::{cluster::View, router::Router};

const ACCEPT_RETRY_PAUSE: Duration = Duration::from_millis(100);
const ANSWERS_PER_BATCH_MAX: usize = 4096;

pub async fn serve(
    env: Env,
    mut listener: Box<dyn Listener>,
    security: Arc<Security>,
    router: Arc<Router>,
    view: View,
) {
    loop {
        let Ok((socket, from)) = listener.accept().await else {
            sleep(ACCEPT_RETRY_PAUSE).await;
            continue;
        };
        let stream =
            serve_stream(env.clone(), socket, security.clone(), router.clone(), view.clone());
        env.spawn(async move {
            let Err(error) = stream.await;
            tracing::debug!(%from, %error, "a node's stream ended");
        });
    }
}

async fn serve_stream(
    env: Env,
    socket: Socket,
    security: Arc<Security>,
    router: Arc<Router>,
    view: View,
) -> io::Result<Infallible> {
    let id = view.read().id.clone();
    let (mut reader, mut writer) = security.accept(&env, socket, &id).await?;
    let feed = router.open_feed();
    // No longer than the posts that the other node has under way.
    let (answer, mut answers) = mpsc::unbounded_channel();

    let read = async {
        loop {
            let requests: Requests = reader.receive().await?;
            if view.read().id != id {
                return Err(io::Error::other("this router has a new id"));
            }
            for request in requests.items.into_iter().filter_map(Request::decode) {
                match request {
                    Request::Subscribe { topic, ticket } => feed.subscribe(topic, ticket),
                    Request::Unsubscribe { topic } => feed.unsubscribe(&topic),
                    Request::Post { topic, ticket, cells } => {
                        let answer = answer.clone();
                        router.begin_post(topic, cells, move |outcome| {
                            drop(answer.send(Reply::Posted { ticket, outcome }))
                        });
                    }
                }
            }
        }
    };
    let write = async {
        loop {
            let mut replies = Vec::new();
            let waiting = poll_fn(|cx| {
                if let Poll::Ready(notices) = feed.poll_notices(cx) {
                    replies.extend(notices.into_iter().map(Reply::Notice));
                }
                let _ = answers.poll_recv_many(cx, &mut replies, ANSWERS_PER_BATCH_MAX);
                if replies.is_empty() { Poll::Pending } else { Poll::Ready(()) }
            });
            // With nothing waiting, the empty batch is the heartbeat.
            let _ = timeout(HEARTBEAT_INTERVAL, waiting).await;
            writer
                .send(&Replies { items: replies.into_iter().map(Reply::encode).collect() })
                .await?;
        }
    };
    tokio::select! {
        biased;
        ended = read => ended,
        ended = write => ended,
    }
}
