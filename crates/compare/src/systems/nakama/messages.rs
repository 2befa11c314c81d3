//! The messages of Nakama's API, with only the fields that the benchmark uses.

use bytes::Bytes;
use prost::Message;

pub const ROOM: i32 = 1;

#[derive(Message)]
pub struct Id {
    #[prost(string, tag = 1)]
    pub id: String,
}

#[derive(Message)]
pub struct Authenticate {
    #[prost(message, tag = 1)]
    pub account: Option<Id>,
    #[prost(string, tag = 3)]
    pub username: String,
}

#[derive(Message)]
pub struct Session {
    #[prost(string, tag = 2)]
    pub token: String,
}

#[derive(Message)]
pub struct ListFriends {
    #[prost(message, tag = 1)]
    pub limit: Option<i32>,
    #[prost(string, tag = 3)]
    pub cursor: String,
}

#[derive(Message)]
pub struct FriendList {
    #[prost(message, repeated, tag = 1)]
    pub friends: Vec<Friend>,
    #[prost(string, tag = 2)]
    pub cursor: String,
}

#[derive(Message)]
pub struct Friend {
    #[prost(message, tag = 1)]
    pub user: Option<Id>,
}

#[derive(Message)]
pub struct Envelope {
    #[prost(string, tag = 1)]
    pub cid: String,
    #[prost(message, tag = 2)]
    pub channel: Option<Id>,
    #[prost(message, tag = 3)]
    pub channel_join: Option<ChannelJoin>,
    #[prost(message, tag = 5)]
    pub channel_message: Option<ChannelMessage>,
    #[prost(message, tag = 7)]
    pub channel_message_send: Option<ChannelMessageSend>,
    #[prost(message, tag = 11)]
    pub error: Option<Failure>,
    #[prost(message, tag = 26)]
    pub status_follow: Option<StatusFollow>,
    #[prost(message, tag = 27)]
    pub status_presence_event: Option<StatusPresenceEvent>,
    #[prost(message, tag = 29)]
    pub status_update: Option<StatusUpdate>,
}

#[derive(Message)]
pub struct ChannelJoin {
    #[prost(string, tag = 1)]
    pub target: String,
    #[prost(int32, tag = 2)]
    pub kind: i32,
    #[prost(message, tag = 3)]
    pub persistence: Option<bool>,
    #[prost(message, tag = 4)]
    pub hidden: Option<bool>,
}

#[derive(Message)]
pub struct ChannelMessage {
    #[prost(bytes = "bytes", tag = 6)]
    pub content: Bytes,
}

#[derive(Message)]
pub struct ChannelMessageSend {
    #[prost(string, tag = 1)]
    pub channel_id: String,
    #[prost(string, tag = 2)]
    pub content: String,
}

#[derive(Message)]
pub struct Failure {
    #[prost(string, tag = 2)]
    pub message: String,
}

#[derive(Message)]
pub struct StatusFollow {
    #[prost(string, repeated, tag = 1)]
    pub user_ids: Vec<String>,
}

#[derive(Message)]
pub struct StatusPresenceEvent {
    #[prost(message, repeated, tag = 2)]
    pub joins: Vec<UserPresence>,
}

#[derive(Message)]
pub struct UserPresence {
    #[prost(message, tag = 5)]
    pub status: Option<Bytes>,
}

#[derive(Message)]
pub struct StatusUpdate {
    #[prost(message, tag = 1)]
    pub status: Option<String>,
}
