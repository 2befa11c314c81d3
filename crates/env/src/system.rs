//! The [`Host`] and the [`Listener`] of the real machine.
#![allow(clippy::disallowed_methods, reason = "this is where `Env` gets them")]

use std::{
    io,
    net::IpAddr,
    time::{SystemTime, UNIX_EPOCH},
};

use async_trait::async_trait;
use futures::future::BoxFuture;
use rand::Rng;
use tokio::net::{TcpListener, TcpStream};

use crate::{Host, Listener, Socket};

pub(crate) struct System;

#[async_trait]
impl Host for System {
    fn now(&self) -> i64 {
        SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as i64
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        rand::rng().fill_bytes(bytes);
    }

    fn spawn(&self, task: BoxFuture<'static, ()>) {
        tokio::spawn(task);
    }

    async fn connect(&self, address: &str) -> io::Result<Socket> {
        with_nodelay(TcpStream::connect(address).await?)
    }
}

#[async_trait]
impl Listener for TcpListener {
    async fn accept(&mut self) -> io::Result<(Socket, IpAddr)> {
        let (stream, peer) = TcpListener::accept(self).await?;
        Ok((with_nodelay(stream)?, peer.ip()))
    }
}

/// Turns Nagle's algorithm off. Our writers already join small messages into one write, so the
/// algorithm would only add delay.
fn with_nodelay(stream: TcpStream) -> io::Result<Socket> {
    stream.set_nodelay(true)?;
    Ok(Box::new(stream))
}
