//! The header `Retry-After` says after how many whole seconds the same call may succeed.

use crate::Error;

const HEADER: &str = "retry-after";

/// Adds the header to an error, unless `seconds` is zero.
pub fn after(seconds: u32, mut error: Error) -> Error {
    if seconds > 0 {
        error.response_headers_mut().insert(HEADER, seconds.into());
    }
    error
}

pub fn seconds(error: &Error) -> Option<u32> {
    let value = error.response_headers().get(HEADER).or(error.trailers().get(HEADER))?;
    value.to_str().ok()?.parse().ok()
}
