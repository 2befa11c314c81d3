//! Runs Redis so that it syncs its log to disk before it answers. A write is an `HSET` and a
//! `PUBLISH`. A batch is one pipeline.

use std::{
    fmt::Write,
    net::SocketAddr,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use async_trait::async_trait;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::{Client, Connector, REDIS, System};
use crate::{
    checker::{Recorder, payload},
    machine::{self, Machine, Process, Server},
    wire::{Socket, dial},
    workload::{self, BATCH_KEYS, Scene, WRITERS, Workload},
};

pub struct Redis<'a> {
    machine: &'a Machine,
    program: &'a Path,
    folder: PathBuf,
    address: SocketAddr,
}

impl<'a> Redis<'a> {
    pub fn new(machine: &'a Machine, program: &'a Path) -> Result<Self> {
        Ok(Self { machine, program, folder: machine.folder("redis")?, address: machine.address() })
    }
}

#[async_trait(?Send)]
impl System for Redis<'_> {
    fn name(&self) -> &'static str {
        REDIS
    }

    fn version(&self) -> Result<String> {
        machine::version(self.program, "--version")
    }

    fn supports(&self, scene: Scene) -> bool {
        scene == Scene::Keys
    }

    async fn start(&self) -> Result<Server> {
        let mut command = self.machine.command(self.program, &self.folder)?;
        command.args(["--bind", "127.0.0.1", "--port", &self.address.port().to_string()]);
        // In protected mode, Redis 7.0 refuses every source address but 127.0.0.1, and the clients
        // use other loopback addresses. It still listens only on loopback.
        command.args(["--protected-mode", "no"]);
        command.args(["--appendonly", "yes", "--appendfsync", "always", "--save", ""]);
        // Redis accepts connections while it is still loading its log, so only a successful command
        // shows that it is ready.
        let answers = async || {
            let mut connection = Connection::open(self.address).await?;
            connection.exchange(&encode(&["DBSIZE"]), 1).await
        };
        let process = Process::start(&mut command)?.stopped_by(rustix::process::Signal::TERM);
        Ok(Server(vec![process.until(answers).await?]))
    }

    async fn prepare(&self, _: &Workload) -> Result<Box<dyn Connector>> {
        Ok(Box::new(RedisConnector(self.address)))
    }
}

struct RedisConnector(SocketAddr);

#[async_trait(?Send)]
impl Connector for RedisConnector {
    async fn connect_player(&self, _: &Workload, recorder: Recorder) -> Result<Client> {
        let mut connection = Connection::open(self.0).await?;
        if recorder.player == WRITERS {
            connection.exchange(&encode(&["SUBSCRIBE", "changes"]), 6).await?;
            return Ok(Client::spawn(recorder, async move |recorder, _| {
                loop {
                    let line = connection.line().await?;
                    if line.contains(' ') {
                        recorder.record_deliveries([line.as_bytes()]);
                    }
                }
            }));
        }
        Ok(Client::spawn(recorder, async move |recorder, mut queue| {
            let hash = format!("writer{}", recorder.player);
            for batch in 0.. {
                let value = payload(queue.recv().await.context("done")?);
                let mut commands = String::new();
                for key in workload::keys(batch).map(|key| key.to_string()) {
                    commands += &encode(&["HSET", &hash, &key, &value]);
                    commands += &encode(&["PUBLISH", "changes", &format!("{hash}.{key} {value}")]);
                }
                connection.exchange(&commands, 2 * BATCH_KEYS).await?;
            }
            Ok(())
        }))
    }
}

fn encode(words: &[&str]) -> String {
    let mut command = String::with_capacity(128);
    let _ = write!(command, "*{}\r\n", words.len());
    for word in words {
        let _ = write!(command, "${}\r\n{word}\r\n", word.len());
    }
    command
}

/// A connection to Redis. It reads replies as lines, which works because no value in the benchmark
/// contains a line break.
struct Connection {
    stream: BufReader<Socket>,
    line: String,
}

impl Connection {
    async fn open(server: SocketAddr) -> Result<Self> {
        let stream = BufReader::with_capacity(64 * 1024, dial(server).await?);
        Ok(Self { stream, line: String::new() })
    }

    async fn exchange(&mut self, commands: &str, reply_lines: usize) -> Result<()> {
        self.stream.write_all(commands.as_bytes()).await?;
        for _ in 0..reply_lines {
            self.line().await?;
        }
        Ok(())
    }

    async fn line(&mut self) -> Result<&str> {
        self.line.clear();
        ensure!(self.stream.read_line(&mut self.line).await? > 0, "Redis hung up");
        ensure!(!self.line.starts_with('-'), "Redis answered {:?}", self.line);
        Ok(&self.line)
    }
}
