//! A player's connection: the event stream, and the way in which the player's calls travel.
//!
//! As in the SDKs, calls go on the stream if the server's welcome says so. Otherwise, as with
//! release 0.1.0, they go over a separate HTTP/2 connection.

use std::net::SocketAddr;

use anyhow::{Context, Error, Result, bail};
use buffa::{Message, MessageView};
use bytes::Bytes;
use guildhall_model::{
    WEBSOCKET_PATH, WEBSOCKET_PROTO_PROTOCOL,
    proto::{call::Request as Body, event::KindView, reply_event::Outcome, *},
};
use tokio::sync::{mpsc, oneshot};

use super::{Game, frames, requests::Request};
use crate::wire::{Grpc, Refusal, Replies, WebSocket};

/// A connection that has received its `ready` event.
pub struct Connection {
    pub events: Events,
    pub calls: Calls,
    /// The number of players whose state it received.
    pub players_synced: usize,
}

enum Stream {
    WebSocket(Box<WebSocket>),
    Grpc { replies: Box<Replies>, _connection: Grpc },
}

/// Tells a caller how their call ended.
type Caller = oneshot::Sender<Result<()>>;

/// The half of a connection that owns the stream.
pub struct Events {
    stream: Stream,
    requests: mpsc::UnboundedReceiver<(Request, Caller)>,
}

/// The half of a connection that makes calls. It makes one at a time, because the order of a
/// player's changes matters.
pub enum Calls {
    OnStream(mpsc::UnboundedSender<(Request, Caller)>),
    /// The connection is opened by the first call.
    OverHttp {
        api: SocketAddr,
        bearer: String,
        connection: Option<Grpc>,
    },
}

impl Game {
    /// Opens a stream and waits for its `ready` event.
    pub async fn connect(&self, tokens: &Tokens) -> Result<Connection> {
        let token = &tokens.access_token;
        let mut stream = Stream::open(self, token).await?;
        let mut players_synced = 0;
        let mut takes_calls = false;
        let mut is_ready = false;
        while !is_ready {
            let frame = stream.next().await?;
            check(&frame)?;
            for event in ServerFrameView::decode_view(&frame)?.events.iter() {
                match &event.kind {
                    Some(KindView::Welcome(welcome)) => takes_calls = welcome.takes_calls,
                    Some(KindView::Sync(sync)) if !sync.more && !is_ready => {
                        players_synced += usize::from(sync.topic.starts_with("player/"));
                    }
                    Some(KindView::Ready(_)) => is_ready = true,
                    _ => {}
                }
            }
        }
        let (sender, requests) = mpsc::unbounded_channel();
        let calls = if takes_calls {
            Calls::OnStream(sender)
        } else {
            Calls::over_http(self.address, token)
        };
        Ok(Connection { events: Events { stream, requests }, calls, players_synced })
    }
}

impl Stream {
    async fn open(game: &Game, token: &str) -> Result<Self> {
        // A stream over gRPC is opened only to measure its memory, so it needs no calls.
        let wants_welcome = !game.streams_over_grpc;
        let hello = Hello { access_token: token.into(), wants_welcome, ..Hello::default() };
        let hello = ClientFrame { kind: Some(hello.into()) }.encode_to_vec();
        if game.streams_over_grpc {
            let connection = Grpc::open(game.address).await?;
            let replies = connection.stream("/guildhall.v1.StreamService/Connect", &hello).await?;
            return Ok(Self::Grpc { replies: Box::new(replies), _connection: connection });
        }
        let protocol = Some(WEBSOCKET_PROTO_PROTOCOL);
        let mut socket = WebSocket::open(game.address, WEBSOCKET_PATH, protocol).await?;
        socket.send(hello).await?;
        Ok(Self::WebSocket(Box::new(socket)))
    }

    async fn next(&mut self) -> Result<Bytes> {
        match self {
            Self::WebSocket(socket) => socket.next().await,
            Self::Grpc { replies, .. } => replies.next().await,
        }
    }

    async fn send_call(&mut self, request: Request) -> Result<()> {
        let Self::WebSocket(socket) = self else { bail!("only a WebSocket takes calls") };
        // One id is enough, because only one call is under way at a time.
        let call =
            Call { id: 1, method: request.method.into(), request: Some(Body::Proto(request.body)) };
        socket.send(ClientFrame { kind: Some(call.into()) }.encode_to_vec()).await
    }
}

impl Events {
    /// Passes each frame to `take`, and carries the calls. It returns only if the stream fails.
    pub async fn listen(mut self, mut take: impl FnMut(&[u8])) -> Result<()> {
        let mut waiting: Option<Caller> = None;
        loop {
            tokio::select! {
                biased;
                Some((request, caller)) = self.requests.recv(), if waiting.is_none() => {
                    self.stream.send_call(request).await?;
                    waiting = Some(caller);
                }
                frame = self.stream.next() => {
                    let frame = frame?;
                    take(&frame);
                    check(&frame)?;
                    if waiting.is_some() {
                        pass_on_reply(&frame, &mut waiting)?;
                    }
                }
            }
        }
    }
}

impl Calls {
    pub fn over_http(api: SocketAddr, bearer: &str) -> Self {
        Self::OverHttp { api, bearer: bearer.into(), connection: None }
    }

    /// Makes a call and waits for its outcome. [`Events::listen`] must be running meanwhile.
    pub async fn call(&mut self, request: Request) -> Result<()> {
        match self {
            Self::OnStream(requests) => {
                let (caller, outcome) = oneshot::channel();
                // If the stream has ended, this drops the caller, and the wait below then fails.
                drop(requests.send((request, caller)));
                outcome.await.context("the stream has ended")?
            }
            Self::OverHttp { api, bearer, connection } => {
                let connection = match connection {
                    Some(connection) => connection,
                    None => connection.insert(Grpc::open(*api).await?),
                };
                request.send(connection, bearer).await.map(drop)
            }
        }
    }
}

/// Tells the waiting caller the outcome, if the frame has the last part of their reply.
fn pass_on_reply(frame: &[u8], waiting: &mut Option<Caller>) -> Result<()> {
    for reply in frames::replies(frame) {
        let reply = reply?;
        if reply.more {
            continue;
        }
        let outcome = match reply.outcome {
            Some(Outcome::Error(error)) => Err(refusal(&error)),
            _ => Ok(()),
        };
        let caller = waiting.take().context("a call got two replies")?;
        drop(caller.send(outcome));
    }
    Ok(())
}

/// Fails if the frame says that the server is closing the stream.
fn check(frame: &[u8]) -> Result<()> {
    match frames::error(frame)? {
        Some(error) => Err(refusal(&error)),
        None => Ok(()),
    }
}

fn refusal(error: &ErrorEvent) -> Error {
    let message = format!("{}: {}", error.code, error.message);
    Refusal { message, has_retry_time: error.retry_after_seconds > 0 }.into()
}
