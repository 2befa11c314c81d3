//! Stock HTTP and WebSocket clients that speak JSON, with nothing of the SDK.

use std::{collections::VecDeque, net::TcpStream};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, ClientRequestBuilder, Message, WebSocket};

use super::PATIENCE;

const BUFFER_BYTES: usize = 8 * 1024;

#[derive(Clone)]
pub struct Http {
    pub address: String,
    pub agent: ureq::Agent,
}

impl Http {
    pub fn new(address: String) -> Self {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        // No idle connections, which a restart would leave dead.
        let config = config.timeout_global(Some(PATIENCE)).max_idle_connections(0);
        // An unoptimised build takes longer to clear the usual buffers than to make a call.
        let config = config.input_buffer_size(BUFFER_BYTES).output_buffer_size(BUFFER_BYTES);
        Self { address, agent: config.build().into() }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn is_ready(&self) -> bool {
        self.readiness() == "200 ready\n"
    }

    pub fn readiness(&self) -> String {
        let Ok(mut reply) = self.agent.get(self.url() + "/readyz").call() else {
            return String::new();
        };
        format!(
            "{} {}",
            reply.status().as_u16(),
            reply.body_mut().read_to_string().unwrap_or_default()
        )
    }

    pub fn get(&self, path: &str) -> Value {
        self.agent.get(self.url() + path).call().unwrap().body_mut().read_json().unwrap()
    }

    pub fn post(
        &self,
        bearer: &str,
        method: &str,
        content_type: &str,
        body: &[u8],
    ) -> (u16, Vec<u8>) {
        let mut request = self.agent.post(format!("{}/guildhall.v1.{method}", self.url()));
        if !bearer.is_empty() {
            request = request.header("Authorization", format!("Bearer {bearer}"));
        }
        let mut reply = request.content_type(content_type).send(body).unwrap();
        (reply.status().as_u16(), reply.body_mut().read_to_vec().unwrap())
    }

    /// The reply, or the error as `code: message`.
    pub fn call(&self, bearer: &str, method: &str, request: Value) -> Result<Value, String> {
        let (status, body) =
            self.post(bearer, method, "application/json", request.to_string().as_bytes());
        let reply: Value = serde_json::from_slice(&body).unwrap();
        if status == 200 { Ok(reply) } else { Err(describe_error(&reply)) }
    }

    #[track_caller]
    pub fn ok(&self, bearer: &str, method: &str, request: Value) -> Value {
        self.call(bearer, method, request).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, bearer: &str, method: &str, request: Value, expected: &str) {
        let error = self.call(bearer, method, request).unwrap_err();
        assert!(error.starts_with(expected), "{method}: {error}");
    }

    /// All the pages of a list.
    pub fn pages(
        &self,
        bearer: &str,
        method: &str,
        mut request: Value,
        field: &str,
    ) -> Vec<Vec<Value>> {
        let mut pages = Vec::new();
        loop {
            let reply = self.ok(bearer, method, request.clone());
            pages.push(reply[field].as_array().cloned().unwrap_or_default());
            let Some(token) = reply.get("nextPageToken") else { return pages };
            request["pageToken"] = token.clone();
        }
    }

    pub fn read(&self, bearer: &str, topic: &str) -> Vec<Value> {
        self.pages(bearer, "TopicService/Read", json!({"topic": topic}), "cells").concat()
    }

    #[track_caller]
    pub fn publish(&self, key: &str, topic: &str, cell_key: &str, value: &str) {
        let cell = json!({"topic": topic, "type": "t", "key": cell_key, "value": value});
        self.ok(key, "TopicService/Publish", json!({"cells": [cell]}));
    }

    pub fn guest(&self, game: &str, name: &str) -> User {
        let request = json!({"game": game, "deviceSecret": super::secret(name)});
        self.user(self.ok("", "AccountService/SignInGuest", request))
    }

    pub fn external(&self, key: &str, id: &str) -> User {
        self.user(self.ok(key, "AccountService/SignInExternal", json!({"externalId": id})))
    }

    pub fn user(&self, tokens: Value) -> User {
        let field = |name: &str| tokens[name].as_str().unwrap().to_owned();
        User { http: self.clone(), id: field("playerId"), token: field("accessToken"), tokens }
    }

    pub fn socket(&self) -> Socket {
        let uri = format!("ws://{}/v1/connect", self.address).parse().unwrap();
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let request = ClientRequestBuilder::new(uri).with_sub_protocol("guildhall.v1.json");
        Socket { socket: tungstenite::client(request, stream).unwrap().0, events: VecDeque::new() }
    }
}

pub fn describe_error(error: &Value) -> String {
    format!("{}: {}", error["code"].as_str().unwrap(), error["message"].as_str().unwrap())
}

#[derive(Clone)]
pub struct User {
    pub http: Http,
    pub id: String,
    pub token: String,
    pub tokens: Value,
}

impl User {
    pub fn topic(&self) -> String {
        format!("player/{}", self.id)
    }

    pub fn home(&self) -> String {
        format!("home/{}", self.id)
    }

    /// A call of `FriendService`.
    pub fn act(&self, action: &str, other: &User) -> Result<Value, String> {
        self.http.call(
            &self.token,
            &format!("FriendService/{action}"),
            json!({"playerId": other.id}),
        )
    }

    pub fn befriend(&self, other: &User) {
        self.act("Request", other).unwrap();
        other.act("Accept", self).unwrap();
    }

    pub fn friends(&self) -> Vec<String> {
        let friends =
            self.http.pages(&self.token, "FriendService/List", json!({}), "friends").concat();
        friends.iter().map(|friend| friend["playerId"].as_str().unwrap().into()).collect()
    }

    #[track_caller]
    pub fn set(&self, key: &str, value: &str) {
        self.http.ok(&self.token, "PresenceService/Set", json!({"values": {key: value}}));
    }

    pub fn hello(&self) -> Socket {
        let mut socket = self.http.socket();
        socket.send(json!({"hello": {"accessToken": self.token}}));
        socket
    }

    /// A stream that has been read up to `ready`.
    pub fn connect(&self) -> Socket {
        let mut socket = self.hello();
        socket.until(|event| event.get("ready").is_some());
        socket
    }

    /// Everything that the stream was sent before this call, which it marks with a change.
    pub fn received(&self, socket: &mut Socket) -> Vec<Value> {
        let mark = guildhall_env::Env::system().random_id();
        self.set("mark", &mark);
        let mut events = socket.until(|event| event.to_string().contains(&mark));
        events.pop();
        events
    }

    pub fn is_online(&self) -> bool {
        self.http.read(&self.token, &self.topic()).iter().any(|cell| cell["type"] == "online")
    }
}

pub struct Socket {
    pub socket: WebSocket<TcpStream>,
    events: VecDeque<Value>,
}

impl Socket {
    pub fn send(&mut self, frame: Value) {
        self.socket.send(Message::text(frame.to_string())).unwrap();
    }

    /// A socket that is not being read answers no ping, and the server would close it as silent.
    pub fn keep_alive(&mut self) {
        self.socket.send(Message::Pong(Default::default())).unwrap();
    }

    pub fn next(&mut self) -> Value {
        loop {
            if let Some(event) = self.events.pop_front() {
                return event;
            }
            if let Message::Text(text) = self.socket.read().unwrap() {
                assert!(text.len() < 60_000);
                let frame: Value = serde_json::from_str(&text).unwrap();
                self.events.extend(frame["events"].as_array().unwrap().iter().cloned());
            }
        }
    }

    /// The events up to and including the first that is wanted.
    pub fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
        let mut events = vec![self.next()];
        while let Some(last) = events.last().filter(|last| !wanted(last)) {
            assert!(last.get("error").is_none(), "{last}");
            events.push(self.next());
        }
        events
    }

    /// The events up to the first that holds this value in a sync or an update.
    pub fn until_value(&mut self, value: &str) -> Vec<Value> {
        self.until(|event| cells(event).iter().any(|cell| cell["value"] == value))
    }

    /// Makes a call on the stream, and skips all other events. An error is `code: message`.
    pub fn call(&mut self, method: &str, request: Value) -> Result<Value, String> {
        self.send(json!({"call": {"id": 7, "method": method, "json": request.to_string()}}));
        let mut text = String::new();
        loop {
            let reply =
                self.until(|event| event["reply"]["id"] == 7).pop().unwrap()["reply"].take();
            if let Some(error) = reply.get("error") {
                return Err(describe_error(error));
            }
            text += reply["json"].as_str().unwrap();
            if reply["more"] != true {
                return Ok(serde_json::from_str(&text).unwrap());
            }
        }
    }

    /// Why the server ended the stream, as `code: message`.
    pub fn ending(&mut self) -> String {
        let error = self.until(|event| event.get("error").is_some()).pop().unwrap();
        assert!(self.socket.read().unwrap().is_close());
        describe_error(&error["error"])
    }
}

pub fn cells(event: &Value) -> Vec<Value> {
    let cells = event.get("sync").or(event.get("update")).and_then(|body| body["cells"].as_array());
    cells.cloned().unwrap_or_default()
}

/// Each cell as `key=value`, in one line.
pub fn values(cells: &[Value]) -> String {
    let field = |cell: &Value, name: &str| cell[name].as_str().unwrap_or_default().to_owned();
    Vec::from_iter(cells.iter().map(|cell| field(cell, "key") + "=" + &field(cell, "value")))
        .join(" ")
}

pub fn mentions(events: &[Value], text: &str) -> bool {
    json!(events).to_string().contains(text)
}
