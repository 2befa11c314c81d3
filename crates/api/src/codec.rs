//! Encodes the messages that the transports make themselves.

use buffa::Message;
use bytes::Bytes;
use connectrpc::CodecFormat;
use guildhall_model::{Error, Reason, proto::ErrorEvent, retry};
use serde::Serialize;

/// An error may quote a request, and must still fit in a frame.
const MESSAGE_BYTES_MAX: usize = 4096;

pub fn encode(message: &(impl Message + Serialize), format: CodecFormat) -> Bytes {
    match format {
        CodecFormat::Json => serde_json::json!(message).to_string().into(),
        _ => message.encode_to_bytes(),
    }
}

/// Returns an error in the form that the event stream carries.
pub fn error_event(error: &Error) -> ErrorEvent {
    let message = error.message.as_deref().unwrap_or_default();
    ErrorEvent {
        code: error.code.as_str().into(),
        message: message[..message.floor_char_boundary(MESSAGE_BYTES_MAX)].into(),
        reason: Reason::own_or_general(error).as_str().into(),
        fields: Reason::fields(error).into_iter().collect(),
        retry_after_seconds: retry::seconds(error).unwrap_or(0),
    }
}
