//! The limits that a caller can meet. `docs/limits.md` lists them for users.

use std::time::Duration;

/// Some game engines' sockets take no larger message.
pub const FRAME_BYTES_MAX: usize = 60_000;

/// JSON can spend six bytes on one, and a cell must still fit in a frame.
pub const VALUE_BYTES_MAX: usize = 8 * 1024;

/// For a type, a key, a custom topic's name, an external id or a client id.
pub const NAME_BYTES_MAX: usize = 128;

pub const GAME_ID_BYTES_MAX: usize = 32;

/// Keeps one call from holding the store for more than a few milliseconds.
pub const BATCH_CELLS_MAX: usize = 1024;

pub const REQUEST_BYTES_MAX: usize = 1024 * 1024;

/// Room for a token and all digests, also as JSON.
pub const CLIENT_FRAME_BYTES_MAX: usize = 60_000;
pub const DIGESTS_MAX: usize = 5000;

/// A state topic is read whole to be sent, so this bounds the memory of one sync.
pub const TOPIC_BYTES_MAX: usize = 16 * 1024 * 1024;

/// A player's presence goes to every friend at every connect, so it stays small.
pub const PRESENCE_KEYS_MAX: usize = 128;
pub const PRESENCE_BYTES_MAX: usize = 64 * 1024;

/// Custom topics linked to one player by one game, and opened by one game.
pub const LINKS_MAX: usize = 1000;

pub const FRIENDS_MAX: usize = 5000;

/// Counted apart for requests sent and requests received.
pub const FRIEND_REQUESTS_MAX: usize = 1000;

pub const BLOCKS_MAX: usize = 5000;

pub const IMPORT_ROWS_MAX: usize = 1000;

pub const WEBHOOK_URL_BYTES_MAX: usize = 2000;

/// Shorter secrets could be guessed.
pub const DEVICE_SECRET_CHARS_MIN: usize = 32;
pub const DEVICE_SECRET_BYTES_MAX: usize = 1024;

/// An account is one record, which every call reads.
pub const WAYS_IN_MAX: usize = 100;
/// Past this, the one that has been idle longest ends.
pub const SIGN_INS_PER_GAME_MAX: usize = 32;
pub const MERGED_ACCOUNTS_MAX: usize = 100;
/// They are one record.
pub const OPERATORS_MAX: usize = 1000;
pub const SERVER_KEYS_MAX: usize = 100;

pub const DISPLAY_NAME_CHARS_MAX: usize = 64;
pub const AVATAR_BYTES_MAX: usize = 512;
pub const HANDLE_CHARS_MIN: usize = 2;
pub const HANDLE_CHARS_MAX: usize = 32;
/// For a ban or a support action.
pub const REASON_BYTES_MAX: usize = 512;
pub const CARDS_MAX: usize = 100;

pub const TEXT_BYTES_MAX: usize = 4000;
pub const METADATA_BYTES_MAX: usize = 2000;
pub const EMOJI_BYTES_MAX: usize = 64;
/// Counting those removed lately. A message and its reactions always fit in a log's window.
pub const REACTIONS_MAX: usize = 150;
pub const REACTIONS_PER_PLAYER_MAX: usize = 10;
pub const UNREAD_MAX: usize = 100;
pub const TYPING_LIFETIME: Duration = Duration::from_secs(6);

/// Groups, teams and games' rooms, each of which is sent at every connect.
pub const ROOMS_PER_PLAYER_MAX: usize = 200;
pub const OPEN_ROOMS_PER_GAME_MAX: usize = 20;
/// Direct rooms with players who are not friends, and that are not idle.
pub const STRANGER_CHATS_MAX: usize = 50;
/// A group is one record.
pub const GROUP_MEMBERS_MAX: usize = 500;
/// Each member follows every other.
pub const TEAM_MEMBERS_MAX: usize = 100;
/// Counted apart for a team's or group's invitations, its requests to join, and a player's invitations.
pub const PENDING_MAX: usize = 100;
pub const INVITATION_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);

pub const NOTIFICATIONS_PER_GAME_MAX: usize = 100;
/// Counting those that have expired lately, which every connect still reads from the store.
pub const STORED_NOTIFICATIONS_PER_GAME_MAX: usize = 4000;
pub const NOTIFICATION_LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);
/// Those of one game that have not ended.
pub const CAMPAIGNS_MAX: usize = 50;

/// Wrong guesses at an emailed or transfer code, and in an hour at an account's backup codes.
pub const CODE_ATTEMPTS_MAX: usize = 5;
pub const EMAIL_CODE_LIFETIME: Duration = Duration::from_secs(15 * 60);
pub const TRANSFER_CODE_LIFETIME: Duration = Duration::from_secs(10 * 60);
/// Codes sent to one address. They also bound the guesses at it.
pub const MAILS_PER_HOUR_MAX: usize = 6;
pub const MAILS_PER_DAY_MAX: usize = 20;

/// A sign-in that is not refreshed for this long ends.
pub const SIGN_IN_IDLE_MAX: Duration = Duration::from_secs(90 * 24 * 3600);
pub const TOKEN_LIFETIME_MAX: Duration = Duration::from_secs(24 * 3600);

/// Each of a player's connections is a cell that all their friends receive.
pub const CONNECTIONS_PER_PLAYER_MAX: usize = 32;

/// A stamp far ahead would make its cell unchangeable until then.
pub const TIMESTAMP_AHEAD_MAX: Duration = Duration::from_secs(5 * 60);

/// With the marker horizon added, this stays within the longest TTL that CQL takes.
pub const EXPIRY_AHEAD_MAX: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// How long a deletion marker is kept, so that a delayed write cannot bring the value back.
pub const MARKER_HORIZON: Duration = Duration::from_secs(24 * 3600);

/// The horizon of `online` and `typing` cells, of which many are left.
pub const ONLINE_MARKER_HORIZON: Duration = Duration::from_secs(5 * 60);

/// How many of a log topic's newest cells a sync sends.
pub const LOG_WINDOW_CELLS: usize = 200;

/// The server pings at this interval, and either side gives up after the longer silence.
pub const PING_INTERVAL: Duration = Duration::from_secs(20);
pub const SILENCE_MAX: Duration = Duration::from_secs(90);
