//! Decoding requests and encoding replies, as protobuf or as JSON.

use buffa::Message;
use connectrpc::{CodecFormat, EncodedResponse, Response};
use guildhall_model::proto::SignOutResponse;
use serde::de::DeserializeOwned;

use crate::basics::*;

/// Decodes a request or a frame. An error in JSON names the field.
pub fn decode<M: Message + DeserializeOwned>(bytes: &[u8], format: CodecFormat) -> Result<M> {
    if format != CodecFormat::Json {
        return M::decode_from_slice(bytes)
            .map_err(|error| Error::invalid_argument(format!("malformed protobuf: {error}")));
    }
    serde_json::from_slice(bytes).map_err(|error| {
        // Tracking the path is slow, so it is done only in a second try.
        let mut json = serde_json::Deserializer::from_slice(bytes);
        let located =
            serde_path_to_error::deserialize::<_, M>(&mut json).err().filter(|_| error.is_data());
        let path = located.map(|error| error.path().to_string()).filter(|path| path != ".");
        let field = path.map_or_else(String::new, |path| format!(" in {path}"));
        // The parser quotes a value of the wrong type, which may be a secret or very long.
        let cause = error.to_string();
        let cause = cause
            .rsplit_once(", expected")
            .map_or(cause.clone(), |(_, rest)| format!("expected{rest}"));
        Error::invalid_argument(format!("malformed JSON{field}: {cause}"))
    })
}

/// What a call's method may return: a message, or `()` for a message without fields.
///
/// `Kind` only keeps the two implementations apart. The compiler works it out.
pub trait Reply<Kind>: 'static {
    fn encode(self, format: CodecFormat) -> Result<EncodedResponse>;
}

impl<M: Message + Serialize + 'static> Reply<[M; 1]> for M {
    fn encode(self, format: CodecFormat) -> Result<EncodedResponse> {
        Response::new(self).encode::<M>(format)
    }
}

impl Reply<()> for () {
    fn encode(self, format: CodecFormat) -> Result<EncodedResponse> {
        // All messages without fields are encoded alike, so any of them will do.
        Reply::encode(SignOutResponse {}, format)
    }
}
