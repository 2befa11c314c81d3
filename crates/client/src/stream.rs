//! Opens the event stream over WebSocket or gRPC. Both give a sending and a receiving half.

use std::pin::Pin;

use buffa::Message as _;
use connectrpc::client::{CallOptions, call_bidi_stream};
use futures::{Sink, SinkExt, StreamExt, future::ready, sink, stream, stream::BoxStream};
use guildhall_model::{
    Error, Result, WEBSOCKET_PATH, WEBSOCKET_PROTO_PROTOCOL,
    limits::{FRAME_BYTES_MAX, SILENCE_MAX},
    proto::{ClientFrame, STREAM_SERVICE_CONNECT_SPEC, ServerFrame, ServerFrameView},
};
use tokio::time::timeout;
use tokio_tungstenite::{
    client_async_with_config,
    tungstenite::{ClientRequestBuilder, Message, protocol::WebSocketConfig},
};

use crate::{Endpoint, endpoint::as_client};

const READ_BUFFER_BYTES: usize = 4096;

/// Chooses how the event stream reaches the server. Both ways carry the same events.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Transport {
    /// The stream uses a WebSocket on a connection of its own.
    WebSocket,
    /// The stream is a gRPC call on the endpoint's shared HTTP/2 connection.
    Grpc,
}

pub type Outgoing = Pin<Box<dyn Sink<ClientFrame, Error = Error> + Send>>;
/// This stream never ends. When the connection closes, it yields an error.
pub type Incoming = BoxStream<'static, Result<ServerFrame>>;

pub async fn open(endpoint: &Endpoint, transport: Transport) -> Result<(Outgoing, Incoming)> {
    match transport {
        Transport::WebSocket => open_websocket(endpoint).await,
        Transport::Grpc => open_call(endpoint).await,
    }
}

async fn open_websocket(endpoint: &Endpoint) -> Result<(Outgoing, Incoming)> {
    let channel = &endpoint.channel;
    let uri = format!("ws://{}{WEBSOCKET_PATH}", channel.address).parse().map_err(broken)?;
    let request = ClientRequestBuilder::new(uri).with_sub_protocol(WEBSOCKET_PROTO_PROTOCOL);
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_message_size(Some(FRAME_BYTES_MAX));
    let handshake =
        client_async_with_config(request, channel.open_socket("http/1.1").await?, Some(config));
    let (sink, source) = handshake.await.map_err(|error| channel.unreachable(error))?.0.split();

    let encode = |frame: ClientFrame| ready(Ok(Message::Binary(frame.encode_to_bytes())));
    let incoming = stream::unfold(source, |mut source| async move {
        let frame = loop {
            match timeout(SILENCE_MAX, source.next()).await {
                Ok(Some(Ok(Message::Binary(bytes)))) => {
                    break ServerFrame::decode_from_slice(&bytes).map_err(broken);
                }
                Ok(Some(Ok(Message::Close(_))) | None) => {
                    break Err(broken("the server closed it"));
                }
                Ok(Some(Ok(_))) => {}
                Ok(Some(Err(error))) => break Err(broken(error)),
                Err(_) => break Err(broken("the server fell silent")),
            }
        };
        Some((frame, source))
    });
    Ok((Box::pin(sink.sink_map_err(broken).with(encode)), incoming.boxed()))
}

async fn open_call(endpoint: &Endpoint) -> Result<(Outgoing, Incoming)> {
    let spec = as_client(STREAM_SERVICE_CONNECT_SPEC);
    let options = CallOptions::default();
    let call = call_bidi_stream::<_, _, ServerFrameView<'static>>(
        &endpoint.channel,
        &endpoint.config,
        spec,
        options,
    );
    let (sender, receiver) = call.await?.into_split();
    let outgoing = sink::unfold(sender, |mut sender, frame| async move {
        sender.send(frame).await.map(|()| sender)
    });
    let incoming = stream::unfold(receiver, |mut receiver| async move {
        let message = receiver.message::<ServerFrame>().await.transpose();
        let message = message.unwrap_or_else(|| Err(broken("the server closed it")));
        Some((message.map(|message| message.to_owned_message()), receiver))
    });
    Ok((Box::pin(outgoing), incoming.boxed()))
}

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::unavailable(format!("the event stream broke: {cause}"))
}
