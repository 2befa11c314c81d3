//! Events that are encoded once, however many connections send them, and the frames they make.

use std::sync::{Arc, OnceLock};

use buffa::Message;
use bytes::Bytes;
use connectrpc::CodecFormat;
use guildhall_model::{
    Cell, Topic,
    limits::FRAME_BYTES_MAX,
    link::Access,
    proto::{self, ServerFrame, SyncEvent, UpdateEvent, event::Kind},
};

/// No less than JSON's punctuation, field names and numbers take.
const FRAME_OVERHEAD: usize = 16;
const EVENT_OVERHEAD: usize = 48;
const CELL_OVERHEAD: usize = 120;

pub const EVENTS_BYTES_MAX: usize = FRAME_BYTES_MAX - FRAME_OVERHEAD;

pub struct Event {
    /// A frame of this event alone. Protobuf frames are joined by concatenation.
    frame: ServerFrame,
    /// At least its size in either encoding.
    pub bytes: usize,
    proto: OnceLock<Vec<u8>>,
    json: OnceLock<Vec<u8>>,
}

impl Event {
    fn new(kind: impl Into<Kind>, bytes: usize) -> Arc<Self> {
        let frame = ServerFrame { events: vec![proto::Event { kind: Some(kind.into()) }] };
        Arc::new(Self { frame, bytes, proto: OnceLock::new(), json: OnceLock::new() })
    }

    /// An event that names no topic.
    pub fn signal(kind: impl Into<Kind>) -> Arc<Self> {
        Self::new(kind, EVENT_OVERHEAD)
    }

    pub fn drop(topic: &Topic) -> Arc<Self> {
        let bytes = EVENT_OVERHEAD + json_bytes(topic.as_str());
        Self::new(proto::DropEvent { topic: topic.to_string() }, bytes)
    }

    pub fn unchanged(topic: &Topic) -> Arc<Self> {
        let bytes = EVENT_OVERHEAD + json_bytes(topic.as_str());
        Self::new(proto::UnchangedEvent { topic: topic.to_string() }, bytes)
    }

    pub fn sync(topic: &Topic, cells: &[Cell], access: &Access) -> Vec<Arc<Self>> {
        let parts = split(topic, cells, access);
        let count = parts.len();
        let event = |(index, (cells, bytes))| {
            Self::new(SyncEvent { topic: topic.to_string(), cells, more: index + 1 < count }, bytes)
        };
        parts.into_iter().enumerate().map(event).collect()
    }

    pub fn update(topic: &Topic, cells: &[Cell], access: &Access) -> Vec<Arc<Self>> {
        let parts = split(topic, cells, access).into_iter().filter(|(cells, _)| !cells.is_empty());
        let event =
            |(cells, bytes)| Self::new(UpdateEvent { topic: topic.to_string(), cells }, bytes);
        parts.map(event).collect()
    }

    /// The topic, if this is an update.
    pub fn updated_topic(&self) -> Option<&str> {
        match &self.frame.events[0].kind {
            Some(Kind::Update(update)) => Some(&update.topic),
            _ => None,
        }
    }

    fn proto(&self) -> &[u8] {
        self.proto.get_or_init(|| self.frame.encode_to_vec())
    }

    fn json(&self) -> &[u8] {
        let encode = || serde_json::to_vec(&self.frame.events[0]).expect("an event is plain data");
        self.json.get_or_init(encode)
    }
}

/// One or more parts, each with its size, that each fit in a frame.
fn split(topic: &Topic, cells: &[Cell], access: &Access) -> Vec<(Vec<Cell>, usize)> {
    let empty = || (Vec::new(), EVENT_OVERHEAD + json_bytes(topic.as_str()));
    let (mut parts, mut part) = (Vec::new(), empty());
    for cell in cells.iter().filter(|cell| access.allows(cell)) {
        let text = [&cell.r#type, &cell.key, &cell.value];
        let bytes = CELL_OVERHEAD + text.into_iter().map(|text| json_bytes(text)).sum::<usize>();
        if part.1 + bytes > EVENTS_BYTES_MAX {
            parts.push(std::mem::replace(&mut part, empty()));
        }
        part.0.push(cell.clone());
        part.1 += bytes;
    }
    parts.push(part);
    parts
}

fn json_bytes(text: &str) -> usize {
    let escaped = |byte| match byte {
        0..0x20 => 6,
        b'"' | b'\\' => 2,
        _ => 1,
    };
    text.bytes().map(escaped).sum()
}

/// Events for one write to a socket.
#[derive(Default)]
pub struct Frame(pub(super) Vec<Arc<Event>>);

impl Frame {
    /// Joined, they are the bytes of a `ServerFrame`.
    pub fn parts(&self, format: CodecFormat) -> Vec<&[u8]> {
        if format != CodecFormat::Json {
            return self.0.iter().map(|event| event.proto()).collect();
        }
        let events = self.0.iter().flat_map(|event| [b",", event.json()]).skip(1);
        [&br#"{"events":["#[..]].into_iter().chain(events).chain([&b"]}"[..]]).collect()
    }

    pub fn encode(&self, format: CodecFormat) -> Bytes {
        self.parts(format).concat().into()
    }
}
