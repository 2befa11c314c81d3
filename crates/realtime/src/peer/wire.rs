//! This module frames messages, sets the heartbeat's timing, and encodes this crate's own types as
//! the messages of `peer.proto`.

use std::{io, sync::Arc, time::Duration};

use buffa::{DecodeOptions, Message};
use futures::{SinkExt, StreamExt};
use guildhall_env::Socket;
use guildhall_model::{
    Cell,
    limits::NAME_BYTES_MAX,
    peer::{self, Cells, Reply, Request, answer, reply, request},
};
use tokio::{
    io::{ReadHalf, WriteHalf},
    time::timeout,
};
use tokio_util::codec::{FramedRead, FramedWrite, LengthDelimitedCodec};

use crate::{
    proxy::Subscription,
    router::{Answer, Call, CallError, Notice, NoticeKind, Outcome},
};

pub const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(250);
/// A stream that is silent for this long is closed. The limit is generous, because all the stream's
/// topics must then be synced.
pub const SILENCE_MAX: Duration = Duration::from_secs(4);
/// A batch takes no more items once it has this size. It exceeds the size by at most one item.
pub const BATCH_BYTES: usize = 256 * 1024;
/// About this many bytes of an item are not its cells.
const ITEM_OVERHEAD: usize = 128;
const MESSAGE_BYTES_MAX: usize = 16 * 1024 * 1024;
/// This lower limit applies until the other side has proved that it knows the secret.
const GREETING_BYTES_MAX: usize = 256;

pub struct Reader(FramedRead<ReadHalf<Socket>, LengthDelimitedCodec>);
pub struct Writer(FramedWrite<WriteHalf<Socket>, LengthDelimitedCodec>);

pub fn split(socket: Socket) -> (Reader, Writer) {
    let codec = |bytes| LengthDelimitedCodec::builder().max_frame_length(bytes).new_codec();
    let (read, write) = tokio::io::split(socket);
    (
        Reader(FramedRead::new(read, codec(GREETING_BYTES_MAX))),
        Writer(FramedWrite::new(write, codec(MESSAGE_BYTES_MAX))),
    )
}

impl Reader {
    pub fn allow_large_messages(&mut self) {
        self.0.decoder_mut().set_max_frame_length(MESSAGE_BYTES_MAX);
    }

    pub async fn receive<M: Message>(&mut self) -> io::Result<M> {
        let bytes =
            timeout(SILENCE_MAX, self.0.next()).await?.ok_or(io::ErrorKind::UnexpectedEof)??;
        DecodeOptions::new().decode_from_slice(&bytes).map_err(io::Error::other)
    }
}

impl Writer {
    pub async fn send(&mut self, message: &impl Message) -> io::Result<()> {
        self.0.send(message.encode_to_bytes()).await
    }
}

fn cells_weight(cells: &[Cell]) -> usize {
    cells.iter().map(Cell::weight).sum()
}

pub fn request_weight(request: &Request) -> usize {
    let Some(request::Kind::Call(peer::Call { kind: Some(call), .. })) = &request.kind else {
        return ITEM_OVERHEAD;
    };
    let content = match call {
        Call::Post(post) => cells_weight(&post.cells),
        Call::Append(entry) => entry.value.len(),
        Call::Read(selection) => selection.addresses.len() * 2 * NAME_BYTES_MAX,
        Call::Snapshot(_) | Call::ListChanges(_) | Call::TakeOverLog(_) => 0,
    };
    ITEM_OVERHEAD + content
}

pub fn outcome_weight(outcome: &Outcome) -> usize {
    match outcome {
        Ok(Answer::Cells(cells)) => ITEM_OVERHEAD + cells_weight(cells),
        Ok(Answer::Changes(changes)) => ITEM_OVERHEAD * (1 + changes.topics.len()),
        _ => ITEM_OVERHEAD,
    }
}

pub fn encode_subscription(Subscription { topic, shard, ticket }: Subscription) -> Request {
    let kind = ticket.map_or(request::Kind::Unsubscribe(true), request::Kind::Subscribe);
    Request { topic: topic.to_string(), shard: shard as u32, kind: Some(kind) }
}

pub fn encode_notice(Notice { topic, sequence, shards, kind }: Notice) -> Reply {
    let kind = match kind {
        NoticeKind::Subscribed { ticket } => reply::Kind::Subscribed(ticket),
        NoticeKind::Update(cells) => {
            reply::Kind::Update(Cells { cells: Arc::unwrap_or_clone(cells) })
        }
        NoticeKind::Lost => reply::Kind::Lost(true),
    };
    Reply { topic: topic.to_string(), sequence, shards, kind: Some(kind) }
}

/// Returns the reply to the call with this ticket.
pub fn encode_outcome(ticket: u64, outcome: Outcome) -> Reply {
    let kind = match outcome {
        Ok(Answer::Done) => answer::Kind::Done(true),
        Ok(Answer::NoCopy) => answer::Kind::NoCopy(true),
        Ok(Answer::Cells(cells)) => {
            answer::Kind::Cells(Cells { cells: Arc::unwrap_or_clone(cells) })
        }
        Ok(Answer::Appended(appended)) => answer::Kind::Appended(appended),
        Ok(Answer::Changes(changes)) => answer::Kind::Changes(changes),
        Err(CallError::NotTaken) => answer::Kind::NotTaken(true),
        Err(CallError::StoreFailed) => answer::Kind::StoreFailed(true),
    };
    Reply { kind: Some(peer::Answer { ticket, kind: Some(kind) }.into()), ..Reply::default() }
}

pub fn decode_outcome(answer: peer::Answer) -> Outcome {
    match answer.kind {
        Some(answer::Kind::Done(_)) => Ok(Answer::Done),
        Some(answer::Kind::NoCopy(_)) => Ok(Answer::NoCopy),
        Some(answer::Kind::Cells(cells)) => Ok(Answer::Cells(cells.cells.into())),
        Some(answer::Kind::Appended(appended)) => Ok(Answer::Appended(appended)),
        Some(answer::Kind::Changes(changes)) => Ok(Answer::Changes(changes)),
        Some(answer::Kind::StoreFailed(_)) => Err(CallError::StoreFailed),
        Some(answer::Kind::NotTaken(_)) | None => Err(CallError::NotTaken),
    }
}
