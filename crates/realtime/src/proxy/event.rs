//! Events, and the frames that carry them. An event is encoded once, however many connections send
//! it.

use std::sync::{Arc, OnceLock};

use buffa::{Message, ViewEncode};
use bytes::Bytes;
use connectrpc::CodecFormat;
use guildhall_model::{
    Cell, Topic,
    limits::FRAME_BYTES_MAX,
    link::Access,
    proto::{
        self, __buffa::view::oneof::event::Kind as KindView, CellView, EventView, ServerFrame,
        ServerFrameView, SyncEventView, UpdateEventView, event::Kind,
    },
};
use tokio::sync::OwnedSemaphorePermit;
use xxhash_rust::xxh3::xxh3_64;

/// These three sizes are upper bounds on the bytes that JSON's punctuation, field names and numbers
/// take.
const FRAME_OVERHEAD: usize = 16;
const EVENT_OVERHEAD: usize = 48;
const CELL_OVERHEAD: usize = 120;

pub const EVENTS_BYTES_MAX: usize = FRAME_BYTES_MAX - FRAME_OVERHEAD;

pub struct Event {
    /// An encoded frame that holds only this event. Protobuf frames can be joined by concatenating
    /// their bytes.
    proto: Vec<u8>,
    /// An upper bound on the event's size in either encoding.
    pub bytes: usize,
    role: Role,
    json: OnceLock<Vec<u8>>,
    /// This is given back when the event has been sent.
    _permit: Option<OwnedSemaphorePermit>,
}

/// What an outbox must know of an event.
enum Role {
    Update(Topic),
    UnfinishedSync,
    Other,
}

impl Event {
    fn new(kind: impl Into<Kind>, bytes: usize) -> Arc<Self> {
        Self::holding(kind, bytes, None)
    }

    pub fn holding(
        kind: impl Into<Kind>,
        bytes: usize,
        _permit: Option<OwnedSemaphorePermit>,
    ) -> Arc<Self> {
        let frame = ServerFrame { events: vec![proto::Event { kind: Some(kind.into()) }] };
        let proto = frame.encode_to_vec();
        Arc::new(Self { proto, bytes, role: Role::Other, json: OnceLock::new(), _permit })
    }

    /// Encodes an event whose cells are only borrowed. Copying them would cost more than encoding.
    fn from_view(kind: KindView<'_>, bytes: usize, role: Role) -> Arc<Self> {
        let frame = ServerFrameView { events: vec![EventView { kind: Some(kind) }].into() };
        let proto = frame.encode_to_vec();
        Arc::new(Self { proto, bytes, role, json: OnceLock::new(), _permit: None })
    }

    /// Creates an event that names no topic.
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
        let event = |(index, part): (usize, Part<'_>)| {
            let more = index + 1 < count;
            let sync = SyncEventView { topic: topic.as_str(), cells: part.cells.into(), more };
            let role = if more { Role::UnfinishedSync } else { Role::Other };
            Self::from_view(KindView::Sync(sync.into()), part.bytes, role)
        };
        parts.into_iter().enumerate().map(event).collect()
    }

    pub fn update(topic: &Topic, cells: &[Cell], access: &Access) -> Vec<Arc<Self>> {
        let parts = split(topic, cells, access).into_iter().filter(|part| !part.cells.is_empty());
        let event = |part: Part<'_>| {
            let update = UpdateEventView { topic: topic.as_str(), cells: part.cells.into() };
            Self::from_view(
                KindView::Update(update.into()),
                part.bytes,
                Role::Update(topic.clone()),
            )
        };
        parts.map(event).collect()
    }

    /// Returns the topic if this event is an update.
    pub fn updated_topic(&self) -> Option<&Topic> {
        match &self.role {
            Role::Update(topic) => Some(topic),
            _ => None,
        }
    }

    pub fn is_unfinished_sync(&self) -> bool {
        matches!(self.role, Role::UnfinishedSync)
    }

    pub fn content_hash(&self) -> u64 {
        xxh3_64(&self.proto)
    }

    pub fn has_same_content(&self, other: &Self) -> bool {
        self.proto == other.proto
    }

    fn json(&self) -> &[u8] {
        self.json.get_or_init(|| {
            let frame = ServerFrame::decode_from_slice(&self.proto).expect("it was encoded here");
            serde_json::to_vec(&frame.events[0]).expect("an event is plain data")
        })
    }
}

/// The cells of one event, and an upper bound on that event's size.
struct Part<'a> {
    cells: Vec<CellView<'a>>,
    bytes: usize,
}

fn view_of(cell: &Cell) -> CellView<'_> {
    let Cell { topic, r#type, key, value, timestamp, deleted, expires_at } = cell;
    let (timestamp, deleted, expires_at) = (*timestamp, *deleted, *expires_at);
    CellView { topic, r#type, key, value, timestamp, deleted, expires_at }
}

/// Splits the cells that `access` allows into parts that each fit in a frame. Always returns at
/// least one part.
fn split<'a>(topic: &Topic, cells: &'a [Cell], access: &Access) -> Vec<Part<'a>> {
    let empty = || Part { cells: Vec::new(), bytes: EVENT_OVERHEAD + json_bytes(topic.as_str()) };
    let mut parts = Vec::new();
    let mut part = empty();
    part.cells.reserve_exact(cells.len().min(EVENTS_BYTES_MAX / CELL_OVERHEAD));
    for cell in cells.iter().filter(|cell| access.allows(cell)) {
        let text = [&cell.r#type, &cell.key, &cell.value];
        let bytes = CELL_OVERHEAD + text.into_iter().map(|text| json_bytes(text)).sum::<usize>();
        let is_full = part.bytes + bytes > EVENTS_BYTES_MAX;
        if is_full || !parts.is_empty() && always_starts_a_part(cell, bytes) {
            parts.push(std::mem::replace(&mut part, empty()));
        }
        part.cells.push(view_of(cell));
        part.bytes += bytes;
    }
    parts.push(part);
    parts
}

/// Some cells of a large topic always start a part, about one for every four frames. A write then
/// changes only the parts up to the next such cell, and the others can still be shared.
fn always_starts_a_part(cell: &Cell, bytes: usize) -> bool {
    let hash = xxh3_64(cell.r#type.as_bytes()) ^ xxh3_64(cell.key.as_bytes());
    hash as usize % (4 * EVENTS_BYTES_MAX) < bytes
}

fn json_bytes(text: &str) -> usize {
    // These sums have no branch, so the compiler can take many bytes at a time.
    let extra = |byte: u8| 5 * u32::from(byte < 0x20) + u32::from((byte == b'"') | (byte == b'\\'));
    text.len() + text.bytes().map(extra).sum::<u32>() as usize
}

/// The events that are sent in one write to a socket.
#[derive(Default)]
pub struct Frame {
    pub(super) events: Vec<Arc<Event>>,
    bytes: usize,
}

impl Frame {
    pub(super) fn has_room_for(&self, event: &Event) -> bool {
        self.bytes + event.bytes <= EVENTS_BYTES_MAX
    }

    pub(super) fn push(&mut self, event: Arc<Event>) {
        self.bytes += event.bytes;
        self.events.push(event);
    }

    /// Returns byte slices that form an encoded `ServerFrame` when they are joined.
    pub fn parts(&self, format: CodecFormat) -> Vec<&[u8]> {
        if format != CodecFormat::Json {
            return self.events.iter().map(|event| &event.proto[..]).collect();
        }
        let events = self.events.iter().flat_map(|event| [b",", event.json()]).skip(1);
        [&br#"{"events":["#[..]].into_iter().chain(events).chain([&b"]}"[..]]).collect()
    }

    pub fn encode(&self, format: CodecFormat) -> Bytes {
        self.parts(format).concat().into()
    }
}
