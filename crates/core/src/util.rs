//! Small helpers that need nothing of the node.

use std::time::UNIX_EPOCH;

use futures::{StreamExt, TryStreamExt, stream};

use crate::basics::*;

/// How many store operations one call has under way at once. This is enough to share syncs to disk.
pub const CONCURRENCY: usize = 64;

/// Runs a bounded number of steps at a time. Returns their results in order, or the first error.
pub fn concurrently<T, F: Future<Output = Result<T>>>(
    steps: impl IntoIterator<Item = F>,
) -> stream::TryCollect<stream::Buffered<stream::Iter<std::vec::IntoIter<F>>>, Vec<T>> {
    stream::iter(Vec::from_iter(steps)).buffered(CONCURRENCY).try_collect()
}

/// Writes a value as JSON, such as for a cell.
pub fn to_json(value: &impl Serialize) -> String {
    json!(value).to_string()
}

/// Writes a time for people to read.
pub fn date(time: Timestamp) -> String {
    let time = UNIX_EPOCH + Duration::from_micros(time.max(0) as u64);
    humantime::format_rfc3339_seconds(time).to_string().replace('T', " ").replace('Z', " UTC")
}

/// Puts the path to a field in front of an error's message.
pub fn in_field(path: &str, mut error: Error) -> Error {
    error.message = error.message.map(|message| format!("{path}{message}"));
    error
}
