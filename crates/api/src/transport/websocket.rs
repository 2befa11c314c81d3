//! The event stream as a WebSocket.

use std::{pin::pin, sync::Arc, time::Duration};

use axum::{
    Extension,
    extract::{
        RawQuery, State, WebSocketUpgrade,
        ws::{CloseFrame, Message, Utf8Bytes, WebSocket, close_code},
    },
    response::{IntoResponse, Response},
};
use buffa::Message as _;
use bytes::Bytes;
use connectrpc::CodecFormat;
use futures::{
    SinkExt, StreamExt,
    stream::{self, SplitSink, SplitStream},
};
use guildhall_model::{
    Error, ErrorCode, Reason, Result, WEBSOCKET_JSON_PROTOCOL, WEBSOCKET_PROTO_PROTOCOL,
    limits::{CLIENT_FRAME_BYTES_MAX, FRAME_BYTES_MAX, PING_INTERVAL, SILENCE_MAX},
    proto::{ClientFrame, ErrorEvent, Event, ServerFrame},
    retry,
};
use guildhall_realtime::{Connection, Frame};
use http::StatusCode;
use tokio::time::{Instant, MissedTickBehavior, interval_at, timeout};

use super::{Peer, decode, session};
use crate::Api;

/// Clients send next to nothing, and the default would cost 128 KiB for each.
const READ_BUFFER_BYTES: usize = 512;
/// How long a client gets to take the reason for its end.
const CLOSE_DEADLINE: Duration = Duration::from_secs(2);

pub async fn upgrade(
    State(api): State<Arc<Api>>,
    Extension(peer): Extension<Peer>,
    RawQuery(query): RawQuery,
    upgrade: WebSocketUpgrade,
) -> Response {
    // A browser shows a page no pings, so it cannot otherwise tell a quiet socket from a dead one.
    let heartbeats = query.is_some_and(|query| query.split('&').any(|part| part == "heartbeats"));
    let asked = upgrade.requested_protocols().next().is_some();
    let upgrade = upgrade.protocols([WEBSOCKET_PROTO_PROTOCOL, WEBSOCKET_JSON_PROTOCOL]);
    let format = match upgrade.selected_protocol() {
        Some(protocol) if protocol == WEBSOCKET_PROTO_PROTOCOL => CodecFormat::Proto,
        None if asked => {
            let error = Error::invalid_argument(format!(
                "the subprotocol must be {WEBSOCKET_JSON_PROTOCOL} or {WEBSOCKET_PROTO_PROTOCOL}"
            ));
            return (StatusCode::BAD_REQUEST, axum::Json(error)).into_response();
        }
        _ => CodecFormat::Json,
    };
    upgrade
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(0)
        .max_write_buffer_size(2 * FRAME_BYTES_MAX)
        .max_message_size(CLIENT_FRAME_BYTES_MAX)
        .max_frame_size(CLIENT_FRAME_BYTES_MAX)
        .on_upgrade(async move |socket| {
            api.env.spawn(serve(api.clone(), peer, socket, format, heartbeats))
        })
}

async fn serve(
    api: Arc<Api>,
    peer: Peer,
    socket: WebSocket,
    format: CodecFormat,
    heartbeats: bool,
) {
    let (mut sink, mut source) = socket.split();
    let result = {
        let input = pin!(stream::unfold(&mut source, |source| async move {
            Some((read(source, format).await, source))
        }));
        session::run(&api, peer, input, |connection| {
            write(&mut sink, connection, format, heartbeats)
        })
        .await
    };
    drop(Box::pin(timeout(CLOSE_DEADLINE, close(sink, source, result, format))).await);
}

async fn read(source: &mut SplitStream<WebSocket>, format: CodecFormat) -> Result<ClientFrame> {
    loop {
        let silent =
            |_| Error::deadline_exceeded(format!("no ping was answered for {SILENCE_MAX:?}"));
        return match timeout(SILENCE_MAX, source.next()).await.map_err(silent)? {
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => continue,
            Some(Ok(Message::Close(_))) | None => {
                Err(Error::canceled("the client closed the stream"))
            }
            Some(Ok(message)) => decode(&message.into_data(), format),
            Some(Err(error)) => Err(Error::invalid_argument(format!(
                "a frame must be well-formed and at most {CLIENT_FRAME_BYTES_MAX} bytes: {error}"
            ))),
        };
    }
}

async fn write(
    sink: &mut SplitSink<WebSocket, Message>,
    connection: Arc<Connection>,
    format: CodecFormat,
    heartbeats: bool,
) {
    let mut pings = interval_at(Instant::now() + PING_INTERVAL, PING_INTERVAL);
    pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let message = tokio::select! {
            biased;
            _ = pings.tick() => Message::Ping(Bytes::new()),
            frame = connection.next_frame() => message(frame.encode(format), format),
        };
        if heartbeats && matches!(message, Message::Ping(_)) {
            drop(sink.feed(self::message(Frame::default().encode(format), format)).await);
        }
        if sink.send(message).await.is_err() {
            return;
        }
    }
}

async fn close(
    mut sink: SplitSink<WebSocket, Message>,
    source: SplitStream<WebSocket>,
    result: Result<()>,
    format: CodecFormat,
) -> Result<(), axum::Error> {
    let Some(error) = result.err().filter(|error| error.code != ErrorCode::Canceled) else {
        return sink.close().await;
    };
    let (name, reason) = (error.code.as_str(), Reason::of(&error).map_or("", Reason::as_str));
    let event = ErrorEvent {
        code: name.into(),
        retry_after_seconds: retry::seconds(&error).unwrap_or(0),
        message: error.message.unwrap_or_default(),
        reason: reason.into(),
    };
    let frame = ServerFrame { events: vec![Event { kind: Some(event.into()) }] };
    let bytes = match format {
        CodecFormat::Json => serde_json::json!(frame).to_string().into(),
        _ => frame.encode_to_bytes(),
    };
    sink.send(message(bytes, format)).await?;
    let code =
        if error.code == ErrorCode::Unavailable { close_code::AGAIN } else { close_code::POLICY };
    sink.send(Message::Close(Some(CloseFrame { code, reason: name.into() }))).await?;
    // Closing with input unread would reset the connection, and the reason could be lost.
    source.count().await;
    Ok(())
}

fn message(bytes: Bytes, format: CodecFormat) -> Message {
    match format {
        CodecFormat::Json => Message::Text(Utf8Bytes::try_from(bytes).expect("JSON is UTF-8")),
        _ => Message::Binary(bytes),
    }
}
