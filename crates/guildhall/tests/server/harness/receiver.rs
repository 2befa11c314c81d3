//! A receiver of webhooks, which checks each signature with OpenSSL.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    process::Command,
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::Value;

use super::{Server, eventually, succeeds};

#[derive(Default)]
pub struct Received {
    /// Each with its headers.
    pub requests: Vec<(BTreeMap<String, String>, String)>,
    pub is_down: bool,
}

pub struct Receiver {
    pub secret: String,
    pub received: Arc<Mutex<Received>>,
}

impl Receiver {
    pub fn of(server: &Server, game: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let received = Arc::<Mutex<Received>>::default();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        let shared = received.clone();
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let mut reader = BufReader::new(&socket);
                let mut body = String::new();
                let head = reader
                    .by_ref()
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty());
                let header = |line: String| {
                    line.split_once(": ").map(|(name, value)| (name.to_owned(), value.to_owned()))
                };
                let headers = BTreeMap::from_iter(head.filter_map(header));
                let Some(length) = headers.get("content-length") else { continue };
                drop(reader.take(length.parse().unwrap()).read_to_string(&mut body));
                let mut received = shared.lock();
                received.requests.push((headers, body));
                let status = if received.is_down { "500 Down" } else { "204 Taken" };
                drop(write!(&socket, "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n"));
            }
        });
        Self { secret: server.runs(&["webhooks", "set", game, &url]), received }
    }

    /// Waits for one of this type.
    pub fn take(&self, r#type: &str) -> Value {
        let mut found = None;
        eventually(r#type, || {
            let is_wanted =
                |(_, body): &mut (_, String)| body.contains(&format!(r#""type":"{type}""#));
            found = self.received.lock().requests.extract_if(.., is_wanted).next();
            found.is_some()
        });
        let (headers, body) = found.unwrap();
        let signed = format!("{}.{}.{body}", headers["webhook-id"], headers["webhook-timestamp"]);
        assert_eq!(headers["webhook-signature"], signature(&self.secret, &signed));
        serde_json::from_str(&body).unwrap()
    }

    pub fn is_empty(&self) -> bool {
        self.received.lock().requests.is_empty()
    }
}

/// Returns the value of the header `webhook-signature` for a text.
pub fn signature(secret: &str, signed: &str) -> String {
    let sign = r#"key=$(printf %s "${1#whsec_}" | base64 -d | od -An -v -tx1 | tr -d ' \n')
            printf %s "$2" | openssl dgst -sha256 -mac HMAC -macopt hexkey:$key -binary | base64"#;
    let signature = succeeds(Command::new("sh").args(["-c", sign, "-", secret, signed]));
    format!("v1,{signature}")
}
