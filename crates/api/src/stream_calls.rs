//! Calls that arrive on an event stream. Each runs in a task of its own, so a slow one holds up
//! neither events nor other calls, and a client that hangs up cannot stop one half-way.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use connectrpc::CodecFormat;
use guildhall_core::{
    callers::{Audience, Caller, Check, Credentials, Player},
    gate_pass,
};
use guildhall_model::{
    Error, Result,
    limits::SILENCE_MAX,
    proto::{Call, ReplyEvent, call::Request, reply_event::Outcome},
};
use guildhall_realtime::Connection;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};
use tracing::Instrument;

use crate::{codec::error_event, method::Method, peer::Peer, server::Server};

/// The stream is not read while this many of its calls are running, or have replies that wait to be
/// sent. That bounds the memory of a client that never reads.
const CALLS_MAX: u32 = 32;
/// A part of a reply fits in a frame even if JSON escapes each of its bytes.
const PART_BYTES_MAX: usize = 28_000;
/// A stream that is ending waits this long for the replies to its calls.
const FINISH_DEADLINE: Duration = Duration::from_secs(2);

/// The calls of one stream.
pub struct StreamCalls {
    places: Arc<Semaphore>,
}

/// The right to make one call. It is given back when the reply has been sent.
pub type Place = OwnedSemaphorePermit;

impl Default for StreamCalls {
    fn default() -> Self {
        Self { places: Arc::new(Semaphore::new(CALLS_MAX as usize)) }
    }
}

impl StreamCalls {
    /// Waits until the stream may make another call.
    pub async fn place(&self) -> Result<Place> {
        if let Ok(place) = self.places.clone().try_acquire_owned() {
            return Ok(place);
        }
        let place = Box::pin(timeout(SILENCE_MAX, self.places.clone().acquire_owned())).await;
        place.ok().and_then(Result::ok).ok_or_else(|| {
            Error::deadline_exceeded(format!("no reply could be sent for {SILENCE_MAX:?}"))
        })
    }

    /// Waits until every reply has been sent. A call such as a sign-out ends its own stream, and
    /// its caller must still learn that it succeeded.
    pub async fn finish(&self) {
        drop(timeout(FINISH_DEADLINE, self.places.acquire_many(CALLS_MAX)).await);
    }
}

/// Starts a call. Its reply goes to the connection, unless that has closed by then.
pub fn start(
    server: &Arc<Server>,
    peer: &Peer,
    player: &Player,
    connection: &Arc<Connection>,
    call: Call,
    place: Place,
) {
    let Call { id, method, request } = call;
    let Some(method) = server.stream_methods.get(method.as_str()).cloned() else {
        let error = Error::unimplemented(
            "there is no such call; call.method is a name such as \"PresenceService/Set\"",
        );
        return connection.reply(replies(id, Err(error), CodecFormat::Json), place);
    };
    let (request, format) = match request {
        Some(Request::Proto(bytes)) => (bytes, CodecFormat::Proto),
        Some(Request::Json(text)) => (text.into_bytes(), CodecFormat::Json),
        None => (b"{}".to_vec(), CodecFormat::Json),
    };
    let span = tracing::error_span!("call", request_id = peer.id(), method = method.name);
    let connection = Arc::downgrade(connection);
    let own_server = server.clone();
    let peer = peer.clone();
    let player = player.clone();
    let task = async move {
        let running = run(&own_server, &method, &peer, player, &request, format);
        let outcome = method.measure(running).await;
        if let Some(connection) = connection.upgrade() {
            connection.reply(replies(id, outcome, format), place);
        }
    };
    server.core.env.spawn(task.instrument(span));
}

/// Makes the same checks as for a call over HTTP, apart from verifying the token again.
async fn run(
    server: &Server,
    method: &Method,
    peer: &Peer,
    player: Player,
    request: &[u8],
    format: CodecFormat,
) -> Result<Bytes> {
    let origin = peer.origin.as_ref();
    let caller = match method.route.check {
        Check::Credentials => {
            Caller::Player(server.app.authenticator().admit(player, origin).await?)
        }
        check => {
            let credentials = Credentials {
                bearer: None,
                address: peer.address,
                origin,
                listener: Audience::Public,
            };
            Box::pin(server.app.identify(check, &credentials)).await?
        }
    };
    let work = (method.route.start)(caller, request, format)?;
    let pass = server.pass_gate_of(&method.route).await?;
    Ok(gate_pass::holding(pass, work).await?.body.into_contiguous())
}

/// Returns the events that carry a call's outcome, each with an upper bound on its size.
fn replies(id: u32, outcome: Result<Bytes>, format: CodecFormat) -> Vec<(ReplyEvent, usize)> {
    let reply = |outcome, more| ReplyEvent { id, outcome: Some(outcome), more };
    let body = match outcome {
        Ok(body) => body,
        Err(error) => {
            let event = error_event(&error);
            let fields = event.fields.iter().map(|(name, value)| name.len() + value.len() + 2);
            let bytes = 6 * (event.message.len() + fields.sum::<usize>()) + 256;
            return vec![(reply(Outcome::Error(event), false), bytes)];
        }
    };
    let mut parts = Vec::new();
    let mut rest = &body[..];
    loop {
        let mut part = &rest[..rest.len().min(PART_BYTES_MAX)];
        let outcome = if format == CodecFormat::Json {
            // A part of a text must not end in the middle of a character.
            let text = part.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            part = text.as_bytes();
            Outcome::Json(text.into())
        } else {
            Outcome::Proto(part.to_vec())
        };
        rest = &rest[part.len()..];
        parts.push((reply(outcome, !rest.is_empty()), 2 * part.len() + 64));
        if rest.is_empty() {
            return parts;
        }
    }
}
