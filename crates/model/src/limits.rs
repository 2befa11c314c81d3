//! The limits that several crates share. A feature's own limits are in its folder, and
//! `docs/limits.md` lists them all for users.

use std::time::Duration;

/// This limits a frame from the server, because the sockets of some game engines accept no larger
/// message.
pub const FRAME_BYTES_MAX: usize = 60_000;

/// A cell must fit in a frame, even if JSON escapes every byte of its value as six bytes.
pub const VALUE_BYTES_MAX: usize = 8 * 1024;

/// This limits a type, a key, a custom topic's name, an external id and a client id.
pub const NAME_BYTES_MAX: usize = 128;

pub const GAME_ID_BYTES_MAX: usize = 32;

/// This keeps one call from holding the store for more than a few milliseconds.
pub const BATCH_CELLS_MAX: usize = 1024;

pub const REQUEST_BYTES_MAX: usize = 1024 * 1024;

/// A hello fits in this size with its token and `DIGESTS_MAX` digests, even as JSON.
pub const CLIENT_FRAME_BYTES_MAX: usize = 60_000;
pub const DIGESTS_MAX: usize = 5000;

/// A sync reads all of a topic that is not a log, so this limit bounds the memory of one sync.
pub const TOPIC_BYTES_MAX: usize = 16 * 1024 * 1024;

/// This is the default limit on a player's friends. The operator can change it.
pub const FRIENDS_MAX: usize = 5000;

/// This limits the rows of one import call. The command line splits a file into several calls.
pub const IMPORT_ROWS_MAX: usize = 1000;

pub const DISPLAY_NAME_CHARS_MAX: usize = 64;
/// This limits the reason that is given for a ban, a report or an action by support.
pub const REASON_BYTES_MAX: usize = 512;
/// This is how many players' cards one call may ask for.
pub const CARDS_MAX: usize = 100;

/// This limit and the next one apply to both a message and a notification.
pub const TEXT_BYTES_MAX: usize = 4000;
pub const METADATA_BYTES_MAX: usize = 2000;
/// This limits the reactions to one message. Removed reactions count for as long as their markers
/// are kept. So a message and its reactions always fit in `LOG_WINDOW_CELLS`.
pub const REACTIONS_MAX: usize = 150;
pub const UNREAD_MAX: usize = 100;

/// A timestamp may be only this far in the future, because its cell cannot be changed until that
/// time.
pub const TIMESTAMP_AHEAD_MAX: Duration = Duration::from_secs(5 * 60);

/// An expiry may be only this far in the future. This plus `MARKER_HORIZON` stays within the
/// longest TTL that CQL accepts.
pub const EXPIRY_AHEAD_MAX: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// A deletion marker is kept this long, so that a delayed write cannot bring the value back.
pub const MARKER_HORIZON: Duration = Duration::from_secs(24 * 3600);

/// The markers of `online` and `typing` cells are kept for a shorter time, because there are so
/// many of them.
pub const ONLINE_MARKER_HORIZON: Duration = Duration::from_secs(5 * 60);

/// A sync sends this many of a log topic's newest cells.
pub const LOG_WINDOW_CELLS: usize = 200;

/// The id of a log's entry starts with its time in 16 hexadecimal digits. Entries that share this
/// many digits are stored together, in a bucket that spans 12.7 days.
pub const LOG_BUCKET_CHARS: usize = 6;

/// The server pings each connection at this interval.
pub const PING_INTERVAL: Duration = Duration::from_secs(20);
/// Either side closes a connection on which it has received nothing for this long.
pub const SILENCE_MAX: Duration = Duration::from_secs(90);
