//! Runs Guildhall with `guildhall serve`.

mod frames;
mod game;
mod patient;
mod player;
mod requests;
mod stream;

use std::{net::SocketAddr, path::PathBuf, process::Command};

use anyhow::Result;
use async_trait::async_trait;
use buffa::Message;
use guildhall_model::proto::{ClusterStatus, GetClusterStatusRequest};
use rustix::process::Signal;

pub use self::{game::Game, patient::PatientPlayers, requests::Request, stream::Connection};
use super::{Connector, GUILDHALL, System};
use crate::{
    Bench,
    machine::{self, Process, Server},
    wire::{self, Grpc},
    workload::{Scene, Workload},
};

pub const ADMIN_KEY: &str = "the benchmark's admin key";
pub const CLUSTER_SECRET: &str = "the benchmark's secret for its cluster";

/// Whether the server enforces its rate limits.
#[derive(Clone, Copy)]
pub enum RateLimits {
    On,
    Off,
}

/// The folder and addresses of one Guildhall process.
pub struct Guildhall<'a> {
    bench: &'a Bench,
    pub folder: PathBuf,
    pub address: SocketAddr,
    pub admin: SocketAddr,
}

impl<'a> Guildhall<'a> {
    pub fn new(bench: &'a Bench) -> Result<Self> {
        let machine = &bench.machine;
        let address = machine.address();
        let admin = machine.address();
        Ok(Self { bench, folder: machine.folder("guildhall")?, address, admin })
    }

    pub fn command(&self, rate_limits: RateLimits) -> Result<Command> {
        let mut command =
            self.bench.machine.command(&self.bench.options.guildhall, &self.folder)?;
        command.args(["serve", "--token-lifetime", "24h", "--listen", &self.address.to_string()]);
        command.args(["--admin-listen", &self.admin.to_string()]);
        let rate_limits = match rate_limits {
            RateLimits::On => "on",
            RateLimits::Off => "off",
        };
        command.args(["--rate-limits", rate_limits]);
        command
            .env("GUILDHALL_ADMIN_KEY", ADMIN_KEY)
            .env("GUILDHALL_CLUSTER_SECRET", CLUSTER_SECRET);
        Ok(command)
    }

    pub async fn run(&self, mut command: Command) -> Result<Process> {
        let is_ready = async || wire::get(self.admin, "/readyz").await;
        Process::start(&mut command)?.stopped_by(Signal::TERM).until(is_ready).await
    }

    pub async fn cluster_status(&self) -> Result<ClusterStatus> {
        let admin = Grpc::open(self.admin).await?;
        call(&admin, "AdminService/GetClusterStatus", ADMIN_KEY, GetClusterStatusRequest {}).await
    }

    pub async fn game(&self, workload: &Workload) -> Result<Game> {
        Game::create(self.admin, self.address, workload).await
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

    fn supports(&self, _: Scene) -> bool {
        true
    }

    async fn start(&self) -> Result<Server> {
        Ok(Server(vec![self.run(self.command(RateLimits::Off)?).await?]))
    }

    async fn prepare(&self, workload: &Workload) -> Result<Box<dyn Connector>> {
        Ok(Box::new(self.game(workload).await?))
    }
}

/// Calls a method of the API, such as `ChatService/Send`. If `bearer` is empty, the call has no
/// authorization header.
pub async fn call<Reply: Message>(
    calls: &Grpc,
    method: &'static str,
    bearer: &str,
    request: impl Message,
) -> Result<Reply> {
    let reply = Request::new(method, request).send(calls, bearer).await?;
    Ok(Reply::decode_from_slice(&reply)?)
}
