//! Finds what the benchmark needs in a `ServerFrame`, and skips the rest without decoding it.
//!
//! The peers' clients also decode only the fields that they need. Decoding whole frames would make
//! the load generator, and not the server, set the peak.

use anyhow::Result;
use buffa::Message;
use guildhall_model::proto::{ErrorEvent, ReplyEvent};

// These are the numbers of fields in `stream.proto` and `cell.proto`.
const FRAME_EVENTS: u64 = 1;
const EVENT_SYNC: u64 = 1;
const EVENT_UPDATE: u64 = 2;
const EVENT_ERROR: u64 = 5;
const EVENT_REPLY: u64 = 8;
const CELLS: u64 = 2;
const CELL_VALUE: u64 = 4;

/// Returns the value of each cell in the frame's updates.
pub fn updated_values(frame: &[u8]) -> impl Iterator<Item = &[u8]> {
    events(frame, EVENT_UPDATE).flat_map(values)
}

/// Returns the value of each cell in the frame's snapshots.
pub fn synced_values(frame: &[u8]) -> impl Iterator<Item = &[u8]> {
    events(frame, EVENT_SYNC).flat_map(values)
}

pub fn replies(frame: &[u8]) -> impl Iterator<Item = Result<ReplyEvent>> {
    events(frame, EVENT_REPLY).map(|event| Ok(ReplyEvent::decode_from_slice(event)?))
}

/// Returns the event that says why the server is about to close the stream, if there is one.
pub fn error(frame: &[u8]) -> Result<Option<ErrorEvent>> {
    let event = events(frame, EVENT_ERROR).next();
    Ok(event.map(ErrorEvent::decode_from_slice).transpose()?)
}

fn events(frame: &[u8], kind: u64) -> impl Iterator<Item = &[u8]> {
    fields(frame, FRAME_EVENTS).filter_map(move |event| fields(event, kind).next())
}

fn values(event: &[u8]) -> impl Iterator<Item = &[u8]> {
    fields(event, CELLS).filter_map(|cell| fields(cell, CELL_VALUE).next())
}

/// Returns each string or message in the field with this number. It stops at bytes that it cannot
/// read, and the checker then reports the deliveries in them as missing.
fn fields(mut message: &[u8], number: u64) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        loop {
            let tag = take_varint(&mut message)?;
            let content = take_content(&mut message, tag & 0b111)?;
            if tag >> 3 == number {
                return Some(content);
            }
        }
    })
}

fn take_content<'a>(bytes: &mut &'a [u8], wire_type: u64) -> Option<&'a [u8]> {
    let length = match wire_type {
        // A varint is only skipped, because the benchmark needs none.
        0 => take_varint(bytes).map(|_| 0)?,
        1 => 8,
        2 => take_varint(bytes)? as usize,
        5 => 4,
        _ => return None,
    };
    bytes.split_off(..length)
}

fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    let mut shift = 0;
    loop {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f).checked_shl(shift)?;
        if byte < 0x80 {
            return Some(value);
        }
        shift += 7;
    }
}

#[cfg(test)]
mod tests {
    use guildhall_model::proto::{Cell, Event, ServerFrame, SyncEvent, UpdateEvent, event::Kind};

    use super::*;

    #[test]
    fn it_finds_what_the_real_encoder_wrote() -> Result<()> {
        let long = "x".repeat(300);
        let cell = |value: &str| Cell::new("type", "key", value, 1 << 50);
        let topic = String::from("player/1");
        let sync = SyncEvent { topic: topic.clone(), cells: vec![cell("old")], more: true };
        let update = UpdateEvent { topic, cells: vec![cell(&long), cell("new")] };
        let reply = ReplyEvent { id: 7, ..Default::default() };
        let failure = ErrorEvent { message: "closing".into(), ..Default::default() };
        let kinds: [Kind; 4] =
            [sync.into(), reply.clone().into(), update.into(), failure.clone().into()];
        let events = kinds.map(|kind| Event { kind: Some(kind) }).into();
        let frame = ServerFrame { events }.encode_to_vec();

        assert_eq!(Vec::from_iter(updated_values(&frame)), [long.as_bytes(), b"new"]);
        assert_eq!(Vec::from_iter(synced_values(&frame)), [b"old"]);
        assert_eq!(replies(&frame).collect::<Result<Vec<_>>>()?, [reply]);
        assert_eq!(error(&frame)?, Some(failure));
        Ok(())
    }
}
