//! A game's hook, which keeps its connections alive and answers as a test tells it to.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Server, string, with};

pub enum Answer {
    Json(Value),
    /// These bytes are sent as they are, and the connection is then closed.
    Raw(String),
    Hang,
}

pub fn allow() -> Answer {
    Answer::Json(json!({"allow": true}))
}

pub fn deny(message: &str) -> Answer {
    Answer::Json(json!({"allow": false, "message": message}))
}

type Answering = Arc<dyn Fn(&Value) -> Answer + Send + Sync>;

#[derive(Default)]
struct State {
    answering: Option<Answering>,
    requests: Vec<Value>,
    connections: usize,
}

pub struct Hook {
    pub url: String,
    pub secret: String,
    state: Arc<Mutex<State>>,
}

impl Hook {
    /// `settings` are added to the request for `PutHook`. It allows everything at first.
    pub fn of(server: &Server, game: &str, settings: Value) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                shared.lock().connections += 1;
                let state = shared.clone();
                std::thread::spawn(move || serve(&socket, &state));
            }
        });
        let put = server.administer("PutHook", with(json!({"game": game, "url": url}), settings));
        Self { url, secret: string(&put["secret"]), state }
    }

    pub fn answer(&self, answering: impl Fn(&Value) -> Answer + Send + Sync + 'static) {
        self.state.lock().answering = Some(Arc::new(answering));
    }

    /// Takes the requests so far. Each has its headers under `headers`, and its text under `body`.
    pub fn take(&self) -> Vec<Value> {
        std::mem::take(&mut self.state.lock().requests)
    }

    pub fn waiting(&self) -> usize {
        self.state.lock().requests.len()
    }

    pub fn connections(&self) -> usize {
        self.state.lock().connections
    }
}

fn serve(mut socket: &TcpStream, state: &Mutex<State>) -> Option<()> {
    let mut reader = BufReader::new(socket);
    loop {
        let head =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let header =
            |line: String| line.split_once(": ").map(|(name, it)| (name.into(), json!(it)));
        let headers = serde_json::Map::from_iter(head.filter_map(header));
        let mut body = String::new();
        let length = headers.get("content-length")?.as_str()?.parse().ok()?;
        reader.by_ref().take(length).read_to_string(&mut body).ok()?;
        let request =
            with(serde_json::from_str(&body).ok()?, json!({"headers": headers, "body": body}));
        let answering = state.lock().answering.clone();
        state.lock().requests.push(request.clone());
        match answering.map_or_else(allow, |answering| answering(&request)) {
            Answer::Json(answer) => {
                let text = answer.to_string();
                let reply =
                    format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{text}", text.len());
                socket.write_all(reply.as_bytes()).ok()?;
            }
            Answer::Raw(bytes) => return socket.write_all(bytes.as_bytes()).ok(),
            Answer::Hang => return reader.read_line(&mut String::new()).ok().map(drop),
        }
    }
}
