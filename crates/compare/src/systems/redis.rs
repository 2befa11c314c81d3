//! Redis, syncing its log before it answers. A write is an `HSET` and a `PUBLISH`, and a batch is
//! one pipeline.

use std::{
    fmt::Write,
    net::SocketAddr,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use async_trait::async_trait;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};

use super::{Member, REDIS, System, Troupe};
use crate::{
    machine::{self, Machine, Process, Server},
    scene::{self, BATCH_KEYS, Cast, Scene, WRITERS},
    tally::{Ear, payload},
    wire::dial,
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

    fn plays(&self, scene: Scene) -> bool {
        scene == Scene::Keys
    }

    async fn start(&self) -> Result<Server> {
        let mut command = self.machine.command(self.program, &self.folder)?;
        command.args(["--bind", "127.0.0.1", "--port", &self.address.port().to_string()]);
        command.args(["--appendonly", "yes", "--appendfsync", "always", "--save", ""]);
        // It listens while it still loads its log.
        let answers = async || {
            let mut connection = Connection::open(self.address).await?;
            connection.exchange(&encode(&["DBSIZE"]), 1).await
        };
        let process = Process::start(&mut command)?.stopped_by(rustix::process::Signal::TERM);
        Ok(Server(vec![process.until(async || answers().await.is_ok()).await?]))
    }

    async fn prepare(&self, _: &Cast) -> Result<Box<dyn Troupe>> {
        Ok(Box::new(Clients(self.address)))
    }
}

struct Clients(SocketAddr);

#[async_trait(?Send)]
impl Troupe for Clients {
    async fn join(&self, _: &Cast, ear: Ear) -> Result<Member> {
        let mut connection = Connection::open(self.0).await?;
        if ear.player == WRITERS {
            connection.exchange(&encode(&["SUBSCRIBE", "changes"]), 6).await?;
            return Ok(Member::spawn(ear, async move |ear, _| {
                loop {
                    let line = connection.line().await?;
                    if line.contains(' ') {
                        ear.hear([line.as_bytes()]);
                    }
                }
            }));
        }
        Ok(Member::spawn(ear, async move |ear, mut lines| {
            let hash = format!("writer{}", ear.player);
            for batch in 0.. {
                let (value, mut commands) =
                    (payload(lines.recv().await.context("done")?), String::new());
                for key in scene::keys(batch).map(|key| key.to_string()) {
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

/// No value here holds a line break, so replies can be read as lines.
struct Connection {
    stream: BufReader<TcpStream>,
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
