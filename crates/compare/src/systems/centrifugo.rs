//! Runs Centrifugo with its memory engine, and without history, presence or join messages.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use async_trait::async_trait;
use bytes::{Buf, Bytes};
use jsonwebtoken::{EncodingKey, Header};
use prost::Message;
use serde_json::json;

use super::{CENTRIFUGO, Client, Connector, System};
use crate::{
    checker::{Recorder, payload},
    machine::{self, Machine, Process, Server},
    wire::WebSocket,
    workload::{Scene, Workload},
};

const SECRET: &str = "a secret for the benchmark's tokens";

pub struct Centrifugo<'a> {
    machine: &'a Machine,
    program: &'a Path,
    folder: PathBuf,
    address: SocketAddr,
}

impl<'a> Centrifugo<'a> {
    pub fn new(machine: &'a Machine, program: &'a Path) -> Result<Self> {
        let folder = machine.folder("centrifugo")?;
        let address = machine.address();
        let config = json!({
            "http_server": {"address": address.ip(), "port": address.port()},
            "log": {"level": "warn"},
            "usage_stats": {"disabled": true},
            "websocket": {"read_buffer_size": 512, "use_write_buffer_pool": true, "write_timeout": "30s", "message_size_limit": 1 << 20},
            "client": {
                "token": {"hmac_secret_key": SECRET},
                "channel_limit": 10_000,
                "queue_max_size": 16 << 20,
                "pong_timeout": "20s",
                "stale_close_delay": "60s",
            },
            "channel": {"without_namespace": {"allow_publish_for_subscriber": true}},
        });
        std::fs::write(folder.join("config.json"), config.to_string())?;
        Ok(Self { machine, program, folder, address })
    }
}

#[async_trait(?Send)]
impl System for Centrifugo<'_> {
    fn name(&self) -> &'static str {
        CENTRIFUGO
    }

    fn version(&self) -> Result<String> {
        machine::version(self.program, "version")
    }

    fn supports(&self, scene: Scene) -> bool {
        matches!(scene, Scene::Friends | Scene::Hall)
    }

    async fn start(&self) -> Result<Server> {
        let process = Process::start(&mut self.machine.command(self.program, &self.folder)?)?;
        Ok(Server(vec![process.listening_at(self.address).await?]))
    }

    /// Creates a token for each player. The token lists the player's channels, and the server
    /// subscribes the player to them on connection.
    async fn prepare(&self, workload: &Workload) -> Result<Box<dyn Connector>> {
        let key = EncodingKey::from_secret(SECRET.as_bytes())?;
        let token = |player: usize| {
            let followed = workload.friends.get(player).into_iter().flatten().chain([&player]);
            let channels = Vec::from_iter(followed.map(|other| channel(workload, *other)));
            let claims = json!({"sub": player.to_string(), "channels": channels});
            jsonwebtoken::encode(&Header::default(), &claims, &key)
        };
        let tokens = workload.accounts().map(token).collect::<Result<_, _>>()?;
        Ok(Box::new(Tokens { address: self.address, tokens }))
    }
}

fn channel(workload: &Workload, sender: usize) -> String {
    if workload.scene == Scene::Hall { "hall".into() } else { format!("player{sender}") }
}

struct Tokens {
    address: SocketAddr,
    tokens: Vec<String>,
}

#[async_trait(?Send)]
impl Connector for Tokens {
    async fn connect_player(&self, workload: &Workload, recorder: Recorder) -> Result<Client> {
        let mut socket =
            WebSocket::open(self.address, "/connection/websocket", Some("centrifuge-protobuf"))
                .await?;
        let connect = Some(Connect { token: self.tokens[recorder.player].clone() });
        let connect = Command { id: 1, connect, publish: None };
        socket.send(connect.encode_length_delimited_to_vec()).await?;
        replies(socket.next().await?)?;

        let channel = channel(workload, recorder.player);
        Ok(Client::spawn(recorder, async move |recorder, mut queue| {
            loop {
                tokio::select! {
                    biased;
                    Some(number) = queue.recv() => {
                        let publish = Publish { channel: channel.clone(), data: payload(number) };
                        let id = number as u32 + 2;
                        let command = Command { id, connect: None, publish: Some(publish) };
                        socket.send(command.encode_length_delimited_to_vec()).await?;
                    }
                    frame = socket.next() => {
                        let replies = replies(frame?)?;
                        let pushes = replies.iter().flat_map(|reply| &reply.push);
                        let publications = pushes.flat_map(|push| &push.publication);
                        recorder.record_deliveries(publications.map(|sent| &sent.data[..]));
                        // An empty reply is a ping. The client answers it with an empty command.
                        if replies.iter().any(|reply| reply.id == 0 && reply.push.is_none()) {
                            socket.send(vec![0]).await?;
                        }
                    }
                }
            }
        }))
    }
}

fn replies(mut frame: Bytes) -> Result<Vec<Reply>> {
    let mut replies = Vec::new();
    while frame.has_remaining() {
        match Reply::decode_length_delimited(&mut frame)? {
            Reply { error: Some(error), .. } => bail!("Centrifugo answered {:?}", error.message),
            reply => replies.push(reply),
        }
    }
    Ok(replies)
}

// The messages below declare only those fields of Centrifugo's protocol that the benchmark uses.

#[derive(Message)]
struct Command {
    #[prost(uint32, tag = 1)]
    id: u32,
    #[prost(message, tag = 4)]
    connect: Option<Connect>,
    #[prost(message, tag = 7)]
    publish: Option<Publish>,
}

#[derive(Message)]
struct Connect {
    #[prost(string, tag = 1)]
    token: String,
}

#[derive(Message)]
struct Publish {
    #[prost(string, tag = 1)]
    channel: String,
    #[prost(string, tag = 2)]
    data: String,
}

#[derive(Message)]
struct Reply {
    #[prost(uint32, tag = 1)]
    id: u32,
    #[prost(message, tag = 2)]
    error: Option<Failure>,
    #[prost(message, tag = 4)]
    push: Option<Push>,
}

#[derive(Message)]
struct Failure {
    #[prost(string, tag = 2)]
    message: String,
}

#[derive(Message)]
struct Push {
    #[prost(message, tag = 4)]
    publication: Option<Publication>,
}

#[derive(Message)]
struct Publication {
    #[prost(bytes = "bytes", tag = 4)]
    data: Bytes,
}
