//! The sending half of a WebSocket. The library's own would copy every frame into a buffer that
//! keeps its largest size, which would double the memory of a connection.

use std::io;

use bytes::{Buf, Bytes};
use guildhall_env::Socket;
use tokio::{
    io::{AsyncWriteExt, WriteHalf},
    sync::Mutex,
};
use tokio_tungstenite::tungstenite::protocol::frame::{FrameHeader, coding::OpCode};

pub struct Writer(Mutex<State>);

struct State {
    socket: WriteHalf<Socket>,
    /// If a send is cancelled half-way, the rest of its frame waits here for the next send.
    unsent: Bytes,
}

impl Writer {
    pub fn new(socket: WriteHalf<Socket>) -> Self {
        Self(Mutex::new(State { socket, unsent: Bytes::new() }))
    }

    /// Sends one frame, whose payload is the parts joined.
    pub async fn send(&self, opcode: OpCode, parts: &[&[u8]]) -> io::Result<()> {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        let header = FrameHeader { opcode, ..FrameHeader::default() };
        let mut frame = Vec::with_capacity(header.len(length as u64) + length);
        header.format(length as u64, &mut frame).map_err(io::Error::other)?;
        parts.iter().for_each(|part| frame.extend_from_slice(part));

        let State { socket, unsent } = &mut *self.0.lock().await;
        write_out(socket, unsent).await?;
        *unsent = frame.into();
        write_out(socket, unsent).await?;
        // An empty slice still holds its allocation.
        *unsent = Bytes::new();
        socket.flush().await
    }

    pub async fn shut(&self) -> io::Result<()> {
        self.0.lock().await.socket.shutdown().await
    }
}

/// This does what `write_all_buf` does. That makes a vectored write, which is slower in the kernel.
async fn write_out(socket: &mut WriteHalf<Socket>, bytes: &mut Bytes) -> io::Result<()> {
    while !bytes.is_empty() {
        match socket.write(bytes).await? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            written => bytes.advance(written),
        }
    }
    Ok(())
}
