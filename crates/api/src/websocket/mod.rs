//! The event stream as a WebSocket.

mod writer;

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
use connectrpc::CodecFormat;
use futures::{StreamExt, stream};
use guildhall_core::decode;
use guildhall_env::Socket;
use guildhall_model::{
    Error, ErrorCode, Result, WEBSOCKET_JSON_PROTOCOL, WEBSOCKET_PROTO_PROTOCOL,
    limits::{CLIENT_FRAME_BYTES_MAX, PING_INTERVAL, SILENCE_MAX},
    proto::{ClientFrame, Event, ServerFrame},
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

use self::writer::Writer;
use crate::{
    codec::{encode, error_event},
    peer::Peer,
    plain::refusal,
    server::Server,
    session,
};

/// Clients send next to nothing, and the default would cost 128 KiB for each.
const READ_BUFFER_BYTES: usize = 512;
/// A client gets this long to receive the reason why its stream ends.
const CLOSE_DEADLINE: Duration = Duration::from_secs(2);

/// The receiving half. The pongs that the library sends by itself are discarded, since only the
/// [`Writer`] may write to the socket.
type Reader = WebSocketStream<Join<ReadHalf<Socket>, Sink>>;

pub async fn upgrade(
    State(server): State<Arc<Server>>,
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
    server.core.env.spawn(serve(
        server.clone(),
        peer,
        hyper::upgrade::on(&mut request),
        format,
        heartbeats,
    ));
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

async fn open(upgrade: OnUpgrade) -> Option<(Reader, Writer)> {
    let parts = downcast::<TokioIo<Socket>>(upgrade.await.ok()?).ok()?;
    let (read, write) = tokio::io::split(parts.io.into_inner());
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_message_size(Some(CLIENT_FRAME_BYTES_MAX))
        .max_frame_size(Some(CLIENT_FRAME_BYTES_MAX));
    let read = tokio::io::join(read, tokio::io::sink());
    let early = parts.read_buf.to_vec();
    Some((
        Reader::from_partially_read(read, early, Role::Server, Some(config)).await,
        Writer::new(write),
    ))
}

async fn serve(
    server: Arc<Server>,
    peer: Peer,
    upgrade: OnUpgrade,
    format: CodecFormat,
    heartbeats: bool,
) {
    let Some((mut reader, writer)) = Box::pin(open(upgrade)).await else { return };
    let violation = OnceLock::new();
    let result = {
        let writer = &writer;
        let violation = &violation;
        let input = pin!(stream::unfold(&mut reader, |reader| async move {
            Some((read(reader, writer, format, violation).await, reader))
        }));
        let write =
            |connection| async move { drop(write(writer, connection, format, heartbeats).await) };
        session::run(&server, peer, input, write).await
    };
    let closing = close(&mut reader, &writer, result, format, violation.into_inner());
    drop(Box::pin(timeout(CLOSE_DEADLINE, closing)).await);
}

/// If the client breaks a rule of WebSocket itself, `violation` gets the close code for that.
async fn read(
    reader: &mut Reader,
    writer: &Writer,
    format: CodecFormat,
    violation: &OnceLock<CloseCode>,
) -> Result<ClientFrame> {
    let silent = |_| Error::deadline_exceeded(format!("no ping was answered for {SILENCE_MAX:?}"));
    loop {
        return match timeout(SILENCE_MAX, reader.next()).await.map_err(silent)? {
            Some(Ok(Message::Ping(payload))) => {
                let parts = [&payload[..]];
                let pong = writer.send(OpCode::Control(Control::Pong), &parts);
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
    writer: &Writer,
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
            writer.send(opcode(format), &frame.parts(format)).await?;
        }
        if is_ping {
            writer.send(OpCode::Control(Control::Ping), &[]).await?;
        }
    }
}

async fn close(
    reader: &mut Reader,
    writer: &Writer,
    result: Result<()>,
    format: CodecFormat,
    violation: Option<CloseCode>,
) -> io::Result<()> {
    let (code, name) = match result.err().filter(|error| error.code != ErrorCode::Canceled) {
        None => (CloseCode::Normal, ""),
        Some(error) => {
            let explanation = encode(&explain(&error), format);
            writer.send(opcode(format), &[&explanation]).await?;
            let code = if error.code == ErrorCode::Unavailable {
                CloseCode::Again
            } else {
                violation.unwrap_or(CloseCode::Policy)
            };
            (code, error.code.as_str())
        }
    };
    writer
        .send(OpCode::Control(Control::Close), &[&u16::from(code).to_be_bytes(), name.as_bytes()])
        .await?;
    writer.shut().await?;
    // Closing with input unread would reset the connection, and the reason could be lost.
    tokio::io::copy(reader.get_mut(), &mut tokio::io::sink()).await.map(drop)
}

fn explain(error: &Error) -> ServerFrame {
    ServerFrame { events: vec![Event { kind: Some(error_event(error).into()) }] }
}

fn opcode(format: CodecFormat) -> OpCode {
    OpCode::Data(if format == CodecFormat::Json { Data::Text } else { Data::Binary })
}
