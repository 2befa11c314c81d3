//! Nakama: statuses for presence, and persistent rooms for chat.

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
use super::{Member, NAKAMA, System, Troupe, postgres::Postgres};
use crate::{
    machine::{self, Machine, Process, Server, output},
    scene::{Cast, Scene},
    stage::for_each,
    tally::{Ear, payload},
    wire::{self, Grpc, WebSocket},
};

/// The default server key, as HTTP's basic scheme writes it.
const SERVER_KEY: &str = "Basic ZGVmYXVsdGtleTo=";
/// Queues and deadlines are raised so that it loses nothing below its peak.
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
        let (postgres, folder) = (Postgres::create(machine, postgres)?, machine.folder("nakama")?);
        let (address, console) = (machine.address(), machine.address());
        Ok(Self { machine, program, postgres, folder, address, console })
    }

    fn command(&self, arguments: &[&str]) -> Result<Command> {
        let mut command = self.machine.command(self.program, &self.folder)?;
        command.env("NAKAMA_TELEMETRY", "0").args(arguments);
        command.args(["--database.address", &self.postgres.url()]);
        Ok(command)
    }

    /// Adding each friend through the API would take many minutes, and is not what is measured.
    fn befriend(&self, cast: &Cast, ids: &[String]) -> Result<()> {
        let mut script =
            String::from("COPY user_edge (source_id, position, destination_id) FROM stdin;\n");
        for (id, friends) in ids.iter().zip(&cast.friends) {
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

    fn plays(&self, scene: Scene) -> bool {
        matches!(scene, Scene::Friends | Scene::Rooms)
    }

    async fn start(&self) -> Result<Server> {
        let database = self.postgres.start().await?;
        output(&mut self.command(&["migrate", "up"])?)?;
        let mut command = self.command(&[])?;
        command.args(["--socket.port", &self.address.port().to_string()]);
        command.args(["--console.port", &self.console.port().to_string()]);
        command.args(SETTINGS.map(|(name, value)| format!("--{name}={value}")));
        let is_ready = async || wire::get(self.address, "/healthcheck").await.is_ok();
        Ok(Server(vec![Process::start(&mut command)?.until(is_ready).await?, database]))
    }

    async fn prepare(&self, cast: &Cast) -> Result<Box<dyn Troupe>> {
        let calls = Grpc::open(grpc_address(self.address)).await?;
        let sign_up = async |player| {
            let name = format!("{:?}-player-{player}", cast.scene);
            let request = Authenticate { account: Some(Id { id: name.clone() }), username: name };
            let path = "/nakama.api.Nakama/AuthenticateCustom";
            let session = calls.call(path, SERVER_KEY, &request.encode_to_vec()).await?;
            Ok(Session::decode(session)?.token)
        };
        let tokens = for_each(cast.accounts(), sign_up).await?;
        if cast.scene == Scene::Friends {
            let id = |token: &String| {
                let token = jsonwebtoken::dangerous::insecure_decode::<serde_json::Value>(token)?;
                token.claims["uid"].as_str().map(String::from).context("a token names no user")
            };
            self.befriend(cast, &tokens.iter().map(id).collect::<Result<Vec<_>>>()?)?;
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
        let (calls, bearer) =
            (Grpc::open(grpc_address(self.address)).await?, format!("Bearer {token}"));
        let (mut ids, mut cursor) = (Vec::new(), String::new());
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
impl Troupe for Sessions {
    async fn join(&self, cast: &Cast, ear: Ear) -> Result<Member> {
        let (token, is_friends) = (&self.tokens[ear.player], cast.scene == Scene::Friends);
        let mut first = Envelope { cid: "1".into(), ..Envelope::default() };
        if is_friends {
            let user_ids = self.list_friends(token).await?;
            ensure!(user_ids.len() == cast.friends[ear.player].len(), "a friend is not listed");
            first.status_follow = Some(StatusFollow { user_ids });
        } else {
            let target = format!("room-{}", cast.room(ear.player));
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

        Ok(Member::spawn(ear, async move |ear, mut lines| {
            loop {
                tokio::select! {
                    biased;
                    Some(number) = lines.recv() => {
                        socket.send(speech(channel.as_ref(), number).encode_to_vec()).await?;
                    }
                    frame = socket.next() => {
                        let envelope = decode(frame?)?;
                        let joins = envelope.status_presence_event.iter().flat_map(|event| &event.joins);
                        let statuses = joins.flat_map(|presence| &presence.status);
                        let messages = envelope.channel_message.iter().map(|message| &message.content);
                        ear.hear(statuses.chain(messages).map(|text| &text[..]));
                    }
                }
            }
        }))
    }
}

fn speech(channel: Option<&Id>, number: usize) -> Envelope {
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
