//! The TCP connection under every client. It counts the bytes that pass, and reads with few system
//! calls.

use std::{
    cell::{Cell, RefCell},
    io,
    net::{Ipv4Addr, SocketAddr},
    pin::Pin,
    task::{Context, Poll, ready},
};

use anyhow::Result;
use bytes::{Buf, Bytes};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::{TcpSocket, TcpStream},
};

const READ_BYTES_MAX: usize = 64 * 1024;

thread_local! {
    static NEXT_SOURCE: Cell<u8> = const { Cell::new(0) };
    static BYTES_PASSED: Cell<u64> = const { Cell::new(0) };
    /// All sockets share one large buffer. A large buffer for each would not fit in the CPU's cache.
    static READ_BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; READ_BYTES_MAX]);
}

/// Returns the bytes of TCP payload that all sockets have sent and received so far.
pub fn bytes_passed() -> u64 {
    BYTES_PASSED.get()
}

fn count(bytes: usize) {
    BYTES_PASSED.set(BYTES_PASSED.get() + bytes as u64);
}

pub struct Socket {
    stream: TcpStream,
    /// The bytes of the last read that did not fit in the caller's buffer.
    unread: Bytes,
}

/// Opens a TCP connection. The source address rotates through 250 loopback addresses, because real
/// players connect from many addresses.
pub async fn dial(server: SocketAddr) -> Result<Socket> {
    let source = NEXT_SOURCE.replace((NEXT_SOURCE.get() + 1) % 250);
    let socket = TcpSocket::new_v4()?;
    socket.bind((Ipv4Addr::new(127, 0, 1, source + 1), 0).into())?;
    let stream = socket.connect(server).await?;
    stream.set_nodelay(true)?;
    Ok(Socket { stream, unread: Bytes::new() })
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        output: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if !self.unread.is_empty() {
            let length = self.unread.len().min(output.remaining());
            output.put_slice(&self.unread[..length]);
            self.unread.advance(length);
            return Poll::Ready(Ok(()));
        }
        // One system call takes all that has arrived, however small the caller's buffer is.
        READ_BUFFER.with_borrow_mut(|buffer| {
            let mut buffer = ReadBuf::new(buffer);
            ready!(Pin::new(&mut self.stream).poll_read(context, &mut buffer))?;
            let received = buffer.filled();
            count(received.len());
            let (fitting, rest) = received.split_at(received.len().min(output.remaining()));
            output.put_slice(fitting);
            self.unread = Bytes::copy_from_slice(rest);
            Poll::Ready(Ok(()))
        })
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = ready!(Pin::new(&mut self.stream).poll_write(context, bytes))?;
        count(written);
        Poll::Ready(Ok(written))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt},
        net::TcpListener,
    };

    use super::*;

    #[tokio::test]
    async fn small_reads_lose_nothing_and_both_directions_are_counted() -> Result<()> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let mut client = dial(listener.local_addr()?).await?;
        let (mut server, _) = listener.accept().await?;
        let before = bytes_passed();

        client.write_all(b"ask").await?;
        server.write_all(b"answer").await?;
        let mut part = [0; 2];
        for expected in [b"an", b"sw", b"er"] {
            client.read_exact(&mut part).await?;
            assert_eq!(&part, expected);
        }
        assert_eq!(bytes_passed() - before, 9);
        Ok(())
    }
}
