//! Minimal WebSocket, gRPC and HTTP clients. The systems share them, so that generating the load
//! costs the same for each system.

mod socket;

use std::net::SocketAddr;

use anyhow::{Context, Result, bail};
use bytes::{Buf, BufMut, Bytes, BytesMut};
use futures::{SinkExt, StreamExt};
use http::{HeaderMap, Request, header::*};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    task::{JoinHandle, spawn_local},
};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{Message, client::IntoClientRequest, protocol::WebSocketConfig},
};

pub use self::socket::{Socket, bytes_passed, dial};

/// A spawned task. Dropping this value aborts the task.
pub struct Task(JoinHandle<()>);

impl Task {
    pub fn spawn(work: impl Future<Output = ()> + 'static) -> Self {
        Self(spawn_local(work))
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Makes an HTTP GET request and returns the response body. Fails unless the status is 200.
pub async fn get(server: SocketAddr, path: &str) -> Result<String> {
    let mut stream = dial(server).await?;
    let mut reply = String::new();
    stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).await?;
    stream.read_to_string(&mut reply).await?;
    match reply.split_once("\r\n\r\n") {
        Some((head, body)) if head.split(' ').nth(1) == Some("200") => Ok(body.into()),
        _ => bail!("{path} answered {reply:?}"),
    }
}

pub struct WebSocket(WebSocketStream<Socket>);

impl WebSocket {
    pub async fn open(server: SocketAddr, path: &str, protocol: Option<&str>) -> Result<Self> {
        let mut request = format!("ws://{server}{path}").into_client_request()?;
        if let Some(protocol) = protocol {
            request.headers_mut().insert(SEC_WEBSOCKET_PROTOCOL, protocol.parse()?);
        }
        // A small buffer costs no extra system calls, because the socket reads ahead.
        let config = WebSocketConfig::default().read_buffer_size(2048).write_buffer_size(0);
        Ok(Self(client_async_with_config(request, dial(server).await?, Some(config)).await?.0))
    }

    pub async fn send(&mut self, bytes: impl Into<Bytes>) -> Result<()> {
        Ok(self.0.send(Message::Binary(bytes.into())).await?)
    }

    pub async fn next(&mut self) -> Result<Bytes> {
        loop {
            match self.0.next().await.context("the server hung up")?? {
                Message::Binary(bytes) => return Ok(bytes),
                Message::Close(reason) => bail!("the server closed the connection: {reason:?}"),
                _ => {}
            }
        }
    }
}

/// An error response from a server.
#[derive(Debug)]
pub struct Refusal {
    pub message: String,
    pub has_retry_time: bool,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

/// One HTTP/2 connection.
pub struct Grpc {
    server: SocketAddr,
    requests: h2::client::SendRequest<Bytes>,
    _driver: Task,
}

impl Grpc {
    pub async fn open(server: SocketAddr) -> Result<Self> {
        let (requests, connection) = h2::client::handshake(dial(server).await?).await?;
        Ok(Self { server, requests, _driver: Task::spawn(async { drop(connection.await) }) })
    }

    /// Makes a unary call. `authorization` is the whole value of that header, including the scheme.
    pub async fn call(&self, path: &str, authorization: &str, request: &[u8]) -> Result<Bytes> {
        let mut replies = self.begin(path, authorization, request, true).await?;
        let reply = replies.next().await.with_context(|| path.to_owned())?;
        // Leaving the trailers unread would reset the stream.
        while replies.body.data().await.is_some() {}
        check(&replies.body.trailers().await?.unwrap_or_default()).map(|()| reply)
    }

    pub async fn stream(&self, path: &str, first: &[u8]) -> Result<Replies> {
        self.begin(path, "", first, false).await
    }

    async fn begin(
        &self,
        path: &str,
        authorization: &str,
        message: &[u8],
        is_last: bool,
    ) -> Result<Replies> {
        let mut request = Request::post(format!("http://{}{path}", self.server))
            .header(CONTENT_TYPE, "application/grpc")
            .header(TE, "trailers");
        if !authorization.is_empty() {
            request = request.header(AUTHORIZATION, authorization);
        }
        let mut framed = BytesMut::with_capacity(5 + message.len());
        framed.put_u8(0);
        framed.put_u32(message.len() as u32);
        framed.put_slice(message);
        let mut requests = self.requests.clone().ready().await?;
        let (response, mut sender) = requests.send_request(request.body(())?, false)?;
        sender.send_data(framed.freeze(), is_last)?;
        let (head, body) = response.await?.into_parts();
        Ok(Replies { headers: head.headers, body, buffer: BytesMut::new(), _sender: sender })
    }
}

pub struct Replies {
    headers: HeaderMap,
    body: h2::RecvStream,
    buffer: BytesMut,
    _sender: h2::SendStream<Bytes>,
}

impl Replies {
    pub async fn next(&mut self) -> Result<Bytes> {
        loop {
            let length = self.buffer.get(1..5).map(|mut length| length.get_u32() as usize);
            if let Some(length) = length.filter(|length| self.buffer.len() >= 5 + length) {
                return Ok(self.buffer.split_to(5 + length).freeze().slice(5..));
            }
            let Some(data) = self.body.data().await.transpose()? else {
                self.headers.extend(self.body.trailers().await?.unwrap_or_default());
                check(&self.headers)?;
                bail!("the reply ended early");
            };
            self.body.flow_control().release_capacity(data.len())?;
            self.buffer.put(data);
        }
    }
}

fn check(headers: &HeaderMap) -> Result<()> {
    if headers.get("grpc-status").is_some_and(|status| status == "0") {
        return Ok(());
    }
    let message = format!("{:?}", headers.get("grpc-message"));
    Err(Refusal { message, has_retry_time: headers.contains_key(RETRY_AFTER) }.into())
}
