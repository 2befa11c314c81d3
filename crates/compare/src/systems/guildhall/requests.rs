//! The calls that carry a payload. They are encoded here, and can then travel on a stream or over
//! HTTP/2.

use anyhow::Result;
use buffa::Message;
use bytes::Bytes;
use guildhall_env::Env;
use guildhall_model::proto::{Cell, PublishRequest, SendRequest, SetPresenceRequest};

use crate::{wire::Grpc, workload};

#[derive(Clone)]
pub struct Request {
    /// The service and the method, such as `ChatService/Send`.
    pub method: &'static str,
    pub body: Vec<u8>,
}

impl Request {
    pub fn new(method: &'static str, message: impl Message) -> Self {
        Self { method, body: message.encode_to_vec() }
    }

    pub fn set_presence(value: String) -> Self {
        let request = SetPresenceRequest {
            values: [("status".into(), value)].into_iter().collect(),
            timestamp: Env::system().now(),
            remove: Vec::new(),
        };
        Self::new("PresenceService/Set", request)
    }

    pub fn send_message(room_id: &str, text: String) -> Self {
        let room_id = room_id.into();
        let client_id = Env::system().random_id();
        let request = SendRequest { room_id, client_id, text, ..Default::default() };
        Self::new("ChatService/Send", request)
    }

    pub fn publish(topic: &str, batch: usize, value: &str) -> Self {
        let now = Env::system().now();
        let cell = |key: usize| Cell::new("key", key.to_string(), value, now).in_topic(topic);
        let request = PublishRequest { cells: workload::keys(batch).map(cell).collect() };
        Self::new("TopicService/Publish", request)
    }

    /// Makes the call over HTTP/2, and returns the encoded reply. If `bearer` is empty, the call has
    /// no authorization header.
    pub async fn send(&self, connection: &Grpc, bearer: &str) -> Result<Bytes> {
        let authorization =
            if bearer.is_empty() { String::new() } else { format!("Bearer {bearer}") };
        let path = format!("/guildhall.v1.{}", self.method);
        connection.call(&path, &authorization, &self.body).await
    }
}
