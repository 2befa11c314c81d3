//! Runs Nakama. Presence uses its statuses, and chat uses its persistent rooms.

mod messages;

use std::{
    fmt::Write,
    net::SocketAddr,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};
use async_trait::async_trait;
use bytes::Bytes;
use prost::Message;

use self::messages::*;
use super::{Client, Connector, NAKAMA, System, postgres::Postgres};
use crate::{
    checker::{Recorder, payload},
    load::for_each,
    machine::{self, Machine, Process, Server, output},
    wire::{self, Grpc, WebSocket},
    workload::{Scene, Workload},
};

/// Nakama's default server key, encoded for HTTP basic authentication.
const SERVER_KEY: &str = "Basic ZGVmYXVsdGtleTo=";
/// The queue sizes and timeouts are raised, so that Nakama loses no delivery below its peak rate.
const SETTINGS: [(&str, &str); 11] = [
    ("socket.address", "127.0.0.1"),
    ("console.address", "127.0.0.1"),
    ("logger.level", "error"),
    ("session.token_expiry_sec", "86400"),
    ("session.refresh_token_expiry_sec", "172800"),
    ("socket.max_message_size_bytes", "262144"),
    ("socket.outgoing_queue_size", "1024"),
    ("socket.pong_wait_ms", "90000"),
    ("socket.ping_period_ms", "20000"),
    ("socket.write_wait_ms", "30000"),
    ("tracker.event_queue_size", "262144"),
];

pub struct Nakama<'a> {
    machine: &'a Machine,
    program: &'a Path,
    postgres: Postgres<'a>,
    folder: PathBuf,
    address: SocketAddr,
    console: SocketAddr,
}

impl<'a> Nakama<'a> {
    pub fn new(machine: &'a Machine, program: &'a Path, postgres: &'a Path) -> Result<Self> {
        let postgres = Postgres::create(machine, postgres)?;
        let folder = machine.folder("nakama")?;
        let address = machine.address();
        let console = machine.address();
        Ok(Self { machine, program, postgres, folder, address, console })
    }

    fn command(&self, arguments: &[&str]) -> Result<Command> {
        let mut command = self.machine.command(self.program, &self.folder)?;
        command.env("NAKAMA_TELEMETRY", "0").args(arguments);
        command.args(["--database.address", &self.postgres.url()]);
        Ok(command)
    }

    /// Writes the friendships directly into the database. Adding each friend through the API would
    /// take many minutes, and the benchmark does not measure that.
    fn befriend(&self, workload: &Workload, ids: &[String]) -> Result<()> {
        let mut script =
            String::from("COPY user_edge (source_id, position, destination_id) FROM stdin;\n");
        for (id, friends) in ids.iter().zip(&workload.friends) {
            for (position, friend) in friends.iter().enumerate() {
                writeln!(script, "{id}\t{position}\t{}", ids[*friend])?;
            }
        }
        self.postgres.run(&(script + "\\.\nVACUUM ANALYZE;\nCHECKPOINT;\n"))
    }
}

fn grpc_address(socket: SocketAddr) -> SocketAddr {
    SocketAddr::new(socket.ip(), socket.port() - 1)
}

#[async_trait(?Send)]
impl System for Nakama<'_> {
    fn name(&self) -> &'static str {
        NAKAMA
    }

    fn version(&self) -> Result<String> {
        let own = machine::version(self.program, "--version")?;
        Ok(format!("{own}, with PostgreSQL {}", self.postgres.version()?))
    }

    fn supports(&self, scene: Scene) -> bool {
        matches!(scene, Scene::Friends | Scene::Rooms)
    }

    async fn start(&self) -> Result<Server> {
        let database = self.postgres.start().await?;
        output(&mut self.command(&["migrate", "up"])?)?;
        let mut command = self.command(&[])?;
        command.args(["--socket.port", &self.address.port().to_string()]);
        command.args(["--console.port", &self.console.port().to_string()]);
        command.args(SETTINGS.map(|(name, value)| format!("--{name}={value}")));
        let is_ready = async || wire::get(self.address, "/healthcheck").await;
        Ok(Server(vec![Process::start(&mut command)?.until(is_ready).await?, database]))
    }

    async fn prepare(&self, workload: &Workload) -> Result<Box<dyn Connector>> {
        let calls = Grpc::open(grpc_address(self.address)).await?;
        let sign_up = async |player| {
            let name = format!("{:?}-player-{player}", workload.scene);
            let request = Authenticate { account: Some(Id { id: name.clone() }), username: name };
            let path = "/nakama.api.Nakama/AuthenticateCustom";
            let session = calls.call(path, SERVER_KEY, &request.encode_to_vec()).await?;
            Ok(Session::decode(session)?.token)
        };
        let tokens = for_each(workload.accounts(), sign_up).await?;
        if workload.scene == Scene::Friends {
            let id = |token: &String| {
                let token = jsonwebtoken::dangerous::insecure_decode::<serde_json::Value>(token)?;
                token.claims["uid"].as_str().map(String::from).context("a token names no user")
            };
            self.befriend(workload, &tokens.iter().map(id).collect::<Result<Vec<_>>>()?)?;
        }
        Ok(Box::new(Sessions { address: self.address, tokens }))
    }
}

struct Sessions {
    address: SocketAddr,
    tokens: Vec<String>,
}

impl Sessions {
    async fn list_friends(&self, token: &str) -> Result<Vec<String>> {
        let calls = Grpc::open(grpc_address(self.address)).await?;
        let bearer = format!("Bearer {token}");
        let mut ids = Vec::new();
        let mut cursor = String::new();
        loop {
            let request = ListFriends { limit: Some(1000), cursor }.encode_to_vec();
            let page = calls.call("/nakama.api.Nakama/ListFriends", &bearer, &request).await?;
            let page = FriendList::decode(page)?;
            ids.extend(page.friends.into_iter().filter_map(|friend| Some(friend.user?.id)));
            cursor = page.cursor;
            if cursor.is_empty() {
                return Ok(ids);
            }
        }
    }
}

#[async_trait(?Send)]
impl Connector for Sessions {
    async fn connect_player(&self, workload: &Workload, recorder: Recorder) -> Result<Client> {
        let token = &self.tokens[recorder.player];
        let is_friends = workload.scene == Scene::Friends;
        let mut first = Envelope { cid: "1".into(), ..Envelope::default() };
        if is_friends {
            let user_ids = self.list_friends(token).await?;
            ensure!(
                user_ids.len() == workload.friends[recorder.player].len(),
                "a friend is not listed"
            );
            first.status_follow = Some(StatusFollow { user_ids });
        } else {
            let target = format!("room-{}", workload.room(recorder.player));
            first.channel_join = Some(ChannelJoin {
                target,
                kind: ROOM,
                persistence: Some(true),
                hidden: Some(true),
            });
        }
        let path = format!("/ws?format=protobuf&status={is_friends}&token={token}");
        let mut socket = WebSocket::open(self.address, &path, None).await?;
        socket.send(first.encode_to_vec()).await?;
        let channel = loop {
            let envelope = decode(socket.next().await?)?;
            if envelope.cid == first.cid {
                break envelope.channel;
            }
        };

        Ok(Client::spawn(recorder, async move |recorder, mut queue| {
            loop {
                tokio::select! {
                    biased;
                    Some(number) = queue.recv() => {
                        let envelope = outgoing_envelope(channel.as_ref(), number);
                        socket.send(envelope.encode_to_vec()).await?;
                    }
                    frame = socket.next() => {
                        let envelope = decode(frame?)?;
                        let joins = envelope.status_presence_event.iter().flat_map(|event| &event.joins);
                        let statuses = joins.flat_map(|presence| &presence.status);
                        let messages = envelope.channel_message.iter().map(|message| &message.content);
                        recorder.record_deliveries(statuses.chain(messages).map(|text| &text[..]));
                    }
                }
            }
        }))
    }
}

fn outgoing_envelope(channel: Option<&Id>, number: usize) -> Envelope {
    let mut envelope = Envelope { cid: number.to_string(), ..Envelope::default() };
    match channel {
        Some(Id { id }) => {
            let send = ChannelMessageSend { channel_id: id.clone(), content: payload(number) };
            envelope.channel_message_send = Some(send);
        }
        None => envelope.status_update = Some(StatusUpdate { status: Some(payload(number)) }),
    }
    envelope
}

fn decode(frame: Bytes) -> Result<Envelope> {
    match Envelope::decode(frame)? {
        Envelope { error: Some(error), .. } => bail!("Nakama answered {:?}", error.message),
        envelope => Ok(envelope),
    }
}
