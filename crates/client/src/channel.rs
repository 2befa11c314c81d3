//! A channel is one HTTP/2 connection. It connects when it is first needed, and again after the
//! connection breaks.

use std::sync::Arc;

use connectrpc::client::{BoxFuture, ClientBody, ClientTransport};
use guildhall_env::{Env, Socket};
use guildhall_model::{
    Error, Result,
    limits::{PING_INTERVAL, SILENCE_MAX},
};
use http::{Request, Response};
use hyper::{body::Incoming, client::conn::http2};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::sync::Mutex;

use crate::tls::Tls;

#[derive(Clone)]
pub struct Channel {
    pub env: Env,
    /// The address has the form `HOST:PORT`.
    pub address: Arc<str>,
    pub tls: Option<Tls>,
    sender: Arc<Mutex<Option<http2::SendRequest<ClientBody>>>>,
}

impl Channel {
    pub fn new(env: Env, address: &str, tls: Option<Tls>) -> Self {
        Self { env, address: address.into(), tls, sender: Arc::default() }
    }

    /// Opens a new socket to the server. `protocol` is the ALPN name that TLS offers.
    pub async fn open_socket(&self, protocol: &str) -> Result<Socket> {
        let socket = match (self.env.connect(&self.address).await, &self.tls) {
            (Ok(socket), Some(tls)) => Box::pin(tls.secure(socket, protocol)).await,
            (socket, _) => socket,
        };
        socket.map_err(|error| self.unreachable(error))
    }

    pub fn unreachable(&self, cause: impl std::fmt::Display) -> Error {
        Error::unavailable(format!("cannot reach {}: {cause}", self.address))
    }

    /// Makes later requests use a new connection, since this one may be silently dead.
    pub fn abandon(&self) {
        if let Ok(mut sender) = self.sender.try_lock() {
            *sender = None;
        }
    }

    async fn sender(&self) -> Result<http2::SendRequest<ClientBody>> {
        let mut slot = self.sender.lock().await;
        if let Some(sender) = slot.as_ref().filter(|sender| !sender.is_closed()) {
            return Ok(sender.clone());
        }
        let (sender, connection) = http2::Builder::new(self.env.clone())
            .timer(TokioTimer::new())
            .keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(SILENCE_MAX - PING_INTERVAL)
            .handshake(TokioIo::new(self.open_socket("h2").await?))
            .await
            .map_err(|error| self.unreachable(error))?;
        self.env.spawn(async { drop(connection.await) });
        Ok(slot.insert(sender).clone())
    }
}

impl ClientTransport for Channel {
    type ResponseBody = Incoming;
    type Error = Error;

    fn send(&self, request: Request<ClientBody>) -> BoxFuture<'static, Result<Response<Incoming>>> {
        let channel = self.clone();
        Box::pin(async move {
            let response = channel.sender().await?.send_request(request).await;
            response.map_err(|error| channel.unreachable(error))
        })
    }
}
