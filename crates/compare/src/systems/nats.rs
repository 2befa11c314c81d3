//! Runs NATS with a JetStream key-value bucket that syncs each write to disk. The subscriber
//! receives the copies that the stream republishes. They are sent after the write, and they cost
//! less than a key-value watcher.

use std::{
    fmt::Write,
    net::SocketAddr,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use async_trait::async_trait;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use super::{Client, Connector, NATS, System};
use crate::{
    checker::{Recorder, payload},
    machine::{self, Machine, Process, Server},
    wire::{Socket, dial},
    workload::{self, BATCH_KEYS, Scene, WRITERS, Workload},
};

pub struct Nats<'a> {
    machine: &'a Machine,
    program: &'a Path,
    folder: PathBuf,
    address: SocketAddr,
}

impl<'a> Nats<'a> {
    pub fn new(machine: &'a Machine, program: &'a Path) -> Result<Self> {
        let folder = machine.folder("nats")?;
        let address = machine.address();
        let config = json!({"listen": address, "jetstream": {"store_dir": "data", "sync_interval": "always"}});
        std::fs::write(folder.join("nats.conf"), config.to_string())?;
        Ok(Self { machine, program, folder, address })
    }
}

#[async_trait(?Send)]
impl System for Nats<'_> {
    fn name(&self) -> &'static str {
        NATS
    }

    fn version(&self) -> Result<String> {
        machine::version(self.program, "--version")
    }

    fn supports(&self, scene: Scene) -> bool {
        scene == Scene::Keys
    }

    async fn start(&self) -> Result<Server> {
        let mut command = self.machine.command(self.program, &self.folder)?;
        // Versions before 2.10 refuse this configuration, because they cannot sync every write.
        let process = Process::start(command.args(["-c", "nats.conf"]))?;
        Ok(Server(vec![process.listening_at(self.address).await?]))
    }

    async fn prepare(&self, _: &Workload) -> Result<Box<dyn Connector>> {
        let bucket = json!({
            "name": "KV_bench",
            "subjects": ["$KV.bench.>"],
            "storage": "file",
            "max_msgs_per_subject": 1,
            "discard": "new",
            "allow_direct": true,
            "allow_rollup_hdrs": true,
            "deny_delete": true,
            "republish": {"src": "$KV.bench.>", "dest": "changes.>"},
        });
        let mut connection = Connection::open(self.address, "setup").await?;
        let request = publish("$JS.API.STREAM.CREATE.KV_bench", "setup", &bucket.to_string());
        connection.exchange(&request, 1).await?;
        Ok(Box::new(NatsConnector(self.address)))
    }
}

struct NatsConnector(SocketAddr);

#[async_trait(?Send)]
impl Connector for NatsConnector {
    async fn connect_player(&self, _: &Workload, recorder: Recorder) -> Result<Client> {
        if recorder.player == WRITERS {
            let mut connection = Connection::open(self.0, "changes.>").await?;
            return Ok(Client::spawn(recorder, async move |recorder, _| {
                loop {
                    recorder.record_deliveries([&connection.message().await?[..]]);
                }
            }));
        }
        let name = format!("writer{}", recorder.player);
        let mut connection = Connection::open(self.0, &name).await?;
        Ok(Client::spawn(recorder, async move |_, mut queue| {
            for batch in 0.. {
                let value = payload(queue.recv().await.context("done")?);
                let put = |key| publish(&format!("$KV.bench.{name}.{key}"), &name, &value);
                connection
                    .exchange(&String::from_iter(workload::keys(batch).map(put)), BATCH_KEYS)
                    .await?;
            }
            Ok(())
        }))
    }
}

fn publish(subject: &str, reply_to: &str, body: &str) -> String {
    format!("PUB {subject} {reply_to} {}\r\n{body}\r\n", body.len())
}

struct Connection(BufReader<Socket>);

impl Connection {
    /// Connects and subscribes to `subject`. Returns when the server has registered the
    /// subscription.
    async fn open(server: SocketAddr, subject: &str) -> Result<Self> {
        let mut connection = Self(BufReader::new(dial(server).await?));
        let mut greeting = format!("CONNECT {}\r\n", json!({"verbose": false, "headers": true}));
        write!(greeting, "SUB {subject} 1\r\nPING\r\n")?;
        connection.0.write_all(greeting.as_bytes()).await?;
        while connection.line().await?.trim() != "PONG" {}
        Ok(connection)
    }

    async fn exchange(&mut self, requests: &str, replies: usize) -> Result<()> {
        self.0.write_all(requests.as_bytes()).await?;
        for _ in 0..replies {
            let reply = String::from_utf8(self.message().await?)?;
            ensure!(!reply.contains(r#""error""#), "NATS answered {reply}");
        }
        Ok(())
    }

    /// Returns the body of the next message, and answers pings while it waits.
    async fn message(&mut self) -> Result<Vec<u8>> {
        loop {
            let line = self.line().await?;
            let (headers, length): (usize, usize) = match Vec::from_iter(line.split_whitespace())[..]
            {
                ["MSG", .., length] => (0, length.parse()?),
                ["HMSG", .., headers, length] => (headers.parse()?, length.parse()?),
                ["PING"] => {
                    self.0.write_all(b"PONG\r\n").await?;
                    continue;
                }
                ["-ERR", ..] => bail!("NATS answered {line:?}"),
                _ => continue,
            };
            let mut bytes = vec![0; length + 2];
            self.0.read_exact(&mut bytes).await?;
            return Ok(bytes[headers..length].to_vec());
        }
    }

    async fn line(&mut self) -> Result<String> {
        let mut line = String::new();
        ensure!(self.0.read_line(&mut line).await? > 0, "NATS hung up");
        Ok(line)
    }
}
