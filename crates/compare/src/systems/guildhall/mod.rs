//! Guildhall, as `guildhall serve` runs it.

mod game;
mod player;

use std::{net::SocketAddr, path::PathBuf, process::Command};

use anyhow::Result;
use async_trait::async_trait;
use buffa::Message;
use rustix::process::Signal;

pub use self::game::Game;
use super::{GUILDHALL, System, Troupe};
use crate::{
    Bench,
    machine::{self, Process, Server},
    scene::{Cast, Scene},
    wire::{self, Grpc},
};

pub const ADMIN_KEY: &str = "the benchmark's admin key";
pub const CLUSTER_SECRET: &str = "the benchmark's secret for its cluster";

/// One process.
pub struct Guildhall<'a> {
    bench: &'a Bench,
    pub folder: PathBuf,
    pub address: SocketAddr,
    pub admin: SocketAddr,
}

impl<'a> Guildhall<'a> {
    pub fn new(bench: &'a Bench) -> Result<Self> {
        let machine = &bench.machine;
        let (address, admin) = (machine.address(), machine.address());
        Ok(Self { bench, folder: machine.folder("guildhall")?, address, admin })
    }

    pub fn command(&self, rate_limits: bool) -> Result<Command> {
        let mut command =
            self.bench.machine.command(&self.bench.options.guildhall, &self.folder)?;
        command.args(["serve", "--token-lifetime", "24h", "--listen", &self.address.to_string()]);
        command.args(["--admin-listen", &self.admin.to_string()]);
        command.args(["--rate-limits", if rate_limits { "on" } else { "off" }]);
        command
            .env("GUILDHALL_ADMIN_KEY", ADMIN_KEY)
            .env("GUILDHALL_CLUSTER_SECRET", CLUSTER_SECRET);
        Ok(command)
    }

    pub async fn run(&self, mut command: Command) -> Result<Process> {
        let is_ready = async || wire::get(self.admin, "/readyz").await.is_ok();
        Process::start(&mut command)?.stopped_by(Signal::TERM).until(is_ready).await
    }

    pub async fn game(&self, cast: &Cast) -> Result<Game> {
        Game::create(self.admin, self.address, self.address, cast).await
    }
}

#[async_trait(?Send)]
impl System for Guildhall<'_> {
    fn name(&self) -> &'static str {
        GUILDHALL
    }

    fn version(&self) -> Result<String> {
        machine::version(&self.bench.options.guildhall, "--version")
    }

    fn plays(&self, _: Scene) -> bool {
        true
    }

    async fn start(&self) -> Result<Server> {
        Ok(Server(vec![self.run(self.command(false)?).await?]))
    }

    async fn prepare(&self, cast: &Cast) -> Result<Box<dyn Troupe>> {
        Ok(Box::new(self.game(cast).await?))
    }
}

/// `method` is such as `ChatService/Send`. An empty `bearer` sends none.
pub async fn call<Reply: Message>(
    calls: &Grpc,
    method: &str,
    bearer: &str,
    request: impl Message,
) -> Result<Reply> {
    let authorization = if bearer.is_empty() { String::new() } else { format!("Bearer {bearer}") };
    let (path, request) = (format!("/guildhall.v1.{method}"), request.encode_to_vec());
    Ok(Reply::decode_from_slice(&calls.call(&path, &authorization, &request).await?)?)
}
