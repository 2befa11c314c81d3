//! Opens the ports that the flags name.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use tokio::net::{TcpListener, TcpSocket};

/// This many connections may wait to be accepted, which leaves room for many clients that reconnect
/// at once. The system may allow fewer.
const BACKLOG: u32 = 16_384;

pub async fn resolve(flag: &str, address: &str) -> Result<SocketAddr> {
    let find = async { tokio::net::lookup_host(address).await?.next().context("no such host") };
    find.await.with_context(|| format!("cannot listen on {address} ({flag})"))
}

pub async fn listen(flag: &str, address: &str) -> Result<TcpListener> {
    let address = resolve(flag, address).await?;
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
        // On Unix, this option lets a restarted server use its port again at once. On Windows, it
        // would let two processes share the port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        anyhow::Ok(socket.listen(BACKLOG)?)
    };
    bind().with_context(|| format!("cannot listen on {address} ({flag})"))
}
