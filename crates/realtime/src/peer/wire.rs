//! Framing, heartbeats, and the messages of `peer.proto` as this crate's own types.

use std::{io, sync::Arc, time::Duration};

use buffa::{DecodeOptions, Message};
use futures::{SinkExt, StreamExt};
use guildhall_env::Socket;
use guildhall_model::{
    Cell, Topic,
    peer::{self, Outcome, reply, request},
};
use tokio::{
    io::{ReadHalf, WriteHalf},
    time::timeout,
};
use tokio_util::codec::{FramedRead, FramedWrite, LengthDelimitedCodec};

use crate::router::{Notice, PostError};

pub const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(250);
/// A stream is given up after this. Its topics must then be synced, so it is not done lightly.
pub const SILENCE_MAX: Duration = Duration::from_secs(4);
/// A batch closes at this size, and the item that passes it is at most one post.
pub const BATCH_BYTES: usize = 256 * 1024;
const MESSAGE_BYTES_MAX: usize = 16 * 1024 * 1024;
/// Until the other side has proved itself.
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
    pub fn trust(&mut self) {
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

#[derive(Debug, PartialEq)]
pub enum Request {
    Subscribe { topic: Topic, ticket: u64 },
    Unsubscribe { topic: Topic },
    Post { topic: Topic, ticket: u64, cells: Arc<[Cell]> },
}

pub enum Reply {
    Notice(Notice),
    Posted { ticket: u64, outcome: Result<(), PostError> },
}

impl Request {
    pub fn weight(&self) -> usize {
        let cells = if let Self::Post { cells, .. } = self { &cells[..] } else { &[] };
        128 + cells.iter().map(Cell::weight).sum::<usize>()
    }

    pub fn encode(self) -> peer::Request {
        let (topic, kind) = match self {
            Self::Subscribe { topic, ticket } => (topic, request::Kind::Subscribe(ticket)),
            Self::Unsubscribe { topic } => (topic, request::Kind::Unsubscribe(true)),
            Self::Post { topic, ticket, cells } => {
                (topic, peer::Post { ticket, cells: cells.to_vec() }.into())
            }
        };
        peer::Request { topic: topic.to_string(), kind: Some(kind) }
    }

    pub fn decode(peer::Request { topic, kind }: peer::Request) -> Option<Self> {
        let topic = Topic::trusted(topic);
        Some(match kind? {
            request::Kind::Subscribe(ticket) => Self::Subscribe { topic, ticket },
            request::Kind::Unsubscribe(_) => Self::Unsubscribe { topic },
            request::Kind::Post(post) => {
                Self::Post { topic, ticket: post.ticket, cells: post.cells.into() }
            }
        })
    }
}

impl Reply {
    pub fn encode(self) -> peer::Reply {
        let (topic, sequence, kind) = match self {
            Self::Notice(Notice::Subscribed { topic, sequence, ticket }) => {
                (topic, sequence, reply::Kind::Subscribed(ticket))
            }
            Self::Notice(Notice::Update { topic, sequence, cells }) => {
                (topic, sequence, peer::Update { cells: cells.to_vec() }.into())
            }
            Self::Notice(Notice::Lost { topic, sequence }) => {
                (topic, sequence, reply::Kind::Lost(true))
            }
            Self::Posted { ticket, outcome } => {
                let outcome = match outcome {
                    Ok(()) => Outcome::OUTCOME_STORED,
                    Err(PostError::NotTaken) => Outcome::OUTCOME_NOT_TAKEN,
                    Err(PostError::StoreFailed) => Outcome::OUTCOME_STORE_FAILED,
                };
                let posted = peer::Posted { ticket, outcome: outcome.into() };
                return peer::Reply { kind: Some(posted.into()), ..peer::Reply::default() };
            }
        };
        peer::Reply { topic: topic.to_string(), sequence, kind: Some(kind) }
    }

    pub fn decode(peer::Reply { topic, sequence, kind }: peer::Reply) -> Option<Self> {
        let topic = Topic::trusted(topic);
        Some(match kind? {
            reply::Kind::Subscribed(ticket) => {
                Self::Notice(Notice::Subscribed { topic, sequence, ticket })
            }
            reply::Kind::Update(update) => {
                Self::Notice(Notice::Update { topic, sequence, cells: update.cells.into() })
            }
            reply::Kind::Lost(_) => Self::Notice(Notice::Lost { topic, sequence }),
            reply::Kind::Posted(peer::Posted { ticket, outcome }) => {
                let outcome = match outcome.as_known() {
                    Some(Outcome::OUTCOME_STORED) => Ok(()),
                    Some(Outcome::OUTCOME_STORE_FAILED) => Err(PostError::StoreFailed),
                    Some(Outcome::OUTCOME_NOT_TAKEN) | None => Err(PostError::NotTaken),
                };
                Self::Posted { ticket, outcome }
            }
        })
    }
}
