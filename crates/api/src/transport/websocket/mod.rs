//! The event stream as a WebSocket.

mod outlet;

use std::{
    io,
    pin::pin,
    sync::{Arc, OnceLock},
    time::Duration,
};

use axum::{
    Extension,
    body::Body,
    extract::{Request, State},
    response::Response,
};
use buffa::Message as _;
use connectrpc::CodecFormat;
use futures::{StreamExt, stream};
use guildhall_env::Socket;
use guildhall_model::{
    Error, ErrorCode, Reason, Result, WEBSOCKET_JSON_PROTOCOL, WEBSOCKET_PROTO_PROTOCOL,
    limits::{CLIENT_FRAME_BYTES_MAX, PING_INTERVAL, SILENCE_MAX},
    proto::{ClientFrame, ErrorEvent, Event, ServerFrame},
    retry,
};
use guildhall_realtime::{Connection, Frame};
use http::{
    HeaderValue,
    header::{SEC_WEBSOCKET_PROTOCOL, SEC_WEBSOCKET_VERSION},
};
use hyper::upgrade::OnUpgrade;
use hyper_util::{rt::TokioIo, server::conn::auto::upgrade::downcast};
use tokio::{
    io::{Join, ReadHalf, Sink},
    time::{Instant, MissedTickBehavior, interval_at, timeout},
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Error::{Capacity, Io, Protocol, Utf8},
        Message,
        error::ProtocolError::ResetWithoutClosingHandshake,
        handshake::server::create_response_with_body,
        protocol::{
            Role, WebSocketConfig,
            frame::coding::{CloseCode, Control, Data, OpCode},
        },
    },
};

use self::outlet::Outlet;
use super::{Peer, decode, refusal, session};
use crate::Api;

/// Clients send next to nothing, and the default would cost 128 KiB for each.
const READ_BUFFER_BYTES: usize = 512;
/// How long a client gets to take the reason for its end.
const CLOSE_DEADLINE: Duration = Duration::from_secs(2);

/// What it would answer by itself goes nowhere, and is sent through the [`Outlet`].
type Inlet = WebSocketStream<Join<ReadHalf<Socket>, Sink>>;

pub async fn upgrade(
    State(api): State<Arc<Api>>,
    Extension(peer): Extension<Peer>,
    mut request: Request,
) -> Response {
    let (response, format) = match handshake(&request) {
        Ok(agreed) => agreed,
        Err(error) => {
            // RFC 6455 wants a client of another version to be told which one is spoken.
            let mut response = refusal(error);
            response.headers_mut().insert(SEC_WEBSOCKET_VERSION, HeaderValue::from_static("13"));
            return response;
        }
    };
    // A browser shows a page no pings, so it cannot otherwise tell a quiet socket from a dead one.
    let heartbeats = request
        .uri()
        .query()
        .is_some_and(|query| query.split('&').any(|part| part == "heartbeats"));
    api.env.spawn(serve(api.clone(), peer, hyper::upgrade::on(&mut request), format, heartbeats));
    response
}

fn handshake(request: &Request) -> Result<(Response, CodecFormat)> {
    let mut response = create_response_with_body(request, Body::empty).map_err(|error| {
        Error::invalid_argument(format!("this is not a WebSocket's handshake: {error}"))
    })?;
    let lines = request.headers().get_all(SEC_WEBSOCKET_PROTOCOL).iter();
    let asked = Vec::from_iter(
        lines.flat_map(|line| line.to_str().unwrap_or_default().split(',')).map(str::trim),
    );
    let known = [
        (WEBSOCKET_PROTO_PROTOCOL, CodecFormat::Proto),
        (WEBSOCKET_JSON_PROTOCOL, CodecFormat::Json),
    ];
    match known.into_iter().find(|(name, _)| asked.contains(name)) {
        Some((name, format)) => {
            response.headers_mut().insert(SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_static(name));
            Ok((response, format))
        }
        None if asked.is_empty() => Ok((response, CodecFormat::Json)),
        None => Err(Error::invalid_argument(format!(
            "the subprotocol must be {WEBSOCKET_JSON_PROTOCOL} or {WEBSOCKET_PROTO_PROTOCOL}"
        ))),
    }
}

async fn open(upgrade: OnUpgrade) -> Option<(Inlet, Outlet)> {
    let parts = downcast::<TokioIo<Socket>>(upgrade.await.ok()?).ok()?;
    let (read, write) = tokio::io::split(parts.io.into_inner());
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_message_size(Some(CLIENT_FRAME_BYTES_MAX))
        .max_frame_size(Some(CLIENT_FRAME_BYTES_MAX));
    let (read, early) = (tokio::io::join(read, tokio::io::sink()), parts.read_buf.to_vec());
    Some((
        Inlet::from_partially_read(read, early, Role::Server, Some(config)).await,
        Outlet::new(write),
    ))
}

async fn serve(
    api: Arc<Api>,
    peer: Peer,
    upgrade: OnUpgrade,
    format: CodecFormat,
    heartbeats: bool,
) {
    let Some((mut inlet, outlet)) = Box::pin(open(upgrade)).await else { return };
    let violation = OnceLock::new();
    let result = {
        let (outlet, violation) = (&outlet, &violation);
        let input = pin!(stream::unfold(&mut inlet, |inlet| async move {
            Some((read(inlet, outlet, format, violation).await, inlet))
        }));
        let write =
            |connection| async move { drop(write(outlet, connection, format, heartbeats).await) };
        session::run(&api, peer, input, write).await
    };
    let closing = close(&mut inlet, &outlet, result, format, violation.into_inner());
    drop(Box::pin(timeout(CLOSE_DEADLINE, closing)).await);
}

/// If the client breaks a rule of WebSocket itself, `violation` gets the close code for that.
async fn read(
    inlet: &mut Inlet,
    outlet: &Outlet,
    format: CodecFormat,
    violation: &OnceLock<CloseCode>,
) -> Result<ClientFrame> {
    let silent = |_| Error::deadline_exceeded(format!("no ping was answered for {SILENCE_MAX:?}"));
    loop {
        return match timeout(SILENCE_MAX, inlet.next()).await.map_err(silent)? {
            Some(Ok(Message::Ping(payload))) => {
                let parts = [&payload[..]];
                let pong = outlet.send(OpCode::Control(Control::Pong), &parts);
                drop(Box::pin(timeout(SILENCE_MAX, pong)).await.map_err(silent)?);
                continue;
            }
            Some(Ok(Message::Pong(_))) => continue,
            Some(Ok(Message::Close(_))) | None => {
                Err(Error::canceled("the client closed the stream"))
            }
            Some(Ok(message)) => decode(&message.into_data(), format),
            Some(Err(Io(_) | Protocol(ResetWithoutClosingHandshake))) => {
                Err(Error::canceled("the connection broke"))
            }
            Some(Err(error)) => {
                violation.get_or_init(|| match error {
                    Capacity(_) => CloseCode::Size,
                    Utf8(_) => CloseCode::Invalid,
                    _ => CloseCode::Protocol,
                });
                Err(Error::invalid_argument(format!(
                    "a frame must be well-formed and at most {CLIENT_FRAME_BYTES_MAX} bytes: {error}"
                )))
            }
        };
    }
}

async fn write(
    outlet: &Outlet,
    connection: Arc<Connection>,
    format: CodecFormat,
    heartbeats: bool,
) -> io::Result<()> {
    let mut pings = interval_at(Instant::now() + PING_INTERVAL, PING_INTERVAL);
    pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let frame = tokio::select! {
            biased;
            _ = pings.tick() => None,
            frame = connection.next_frame() => Some(frame),
        };
        let is_ping = frame.is_none();
        if let Some(frame) = frame.or(heartbeats.then(Frame::default)) {
            outlet.send(opcode(format), &frame.parts(format)).await?;
        }
        if is_ping {
            outlet.send(OpCode::Control(Control::Ping), &[]).await?;
        }
    }
}

async fn close(
    inlet: &mut Inlet,
    outlet: &Outlet,
    result: Result<()>,
    format: CodecFormat,
    violation: Option<CloseCode>,
) -> io::Result<()> {
    let (code, name) = match result.err().filter(|error| error.code != ErrorCode::Canceled) {
        None => (CloseCode::Normal, ""),
        Some(error) => {
            outlet.send(opcode(format), &[&explain(&error, format)]).await?;
            let code = if error.code == ErrorCode::Unavailable {
                CloseCode::Again
            } else {
                violation.unwrap_or(CloseCode::Policy)
            };
            (code, error.code.as_str())
        }
    };
    outlet
        .send(OpCode::Control(Control::Close), &[&u16::from(code).to_be_bytes(), name.as_bytes()])
        .await?;
    outlet.shut().await?;
    // Closing with input unread would reset the connection, and the reason could be lost.
    tokio::io::copy(inlet.get_mut(), &mut tokio::io::sink()).await.map(drop)
}

fn explain(error: &Error, format: CodecFormat) -> Vec<u8> {
    let event = ErrorEvent {
        code: error.code.as_str().into(),
        message: error.message.clone().unwrap_or_default(),
        reason: Reason::of(error).map_or("", Reason::as_str).into(),
        retry_after_seconds: retry::seconds(error).unwrap_or(0),
    };
    let frame = ServerFrame { events: vec![Event { kind: Some(event.into()) }] };
    match format {
        CodecFormat::Json => serde_json::json!(frame).to_string().into(),
        _ => frame.encode_to_vec(),
    }
}

fn opcode(format: CodecFormat) -> OpCode {
    OpCode::Data(if format == CodecFormat::Json { Data::Text } else { Data::Binary })
}
