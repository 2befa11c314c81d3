//! Runs PostgreSQL as Nakama's database. `fsync` and `synchronous_commit` stay on.

use std::{
    net::SocketAddr,
    os::unix::{fs::chown, process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
use rustix::process::{Signal, geteuid};

use crate::machine::{self, Machine, Process, output};

/// The id of the user `nobody`. If the benchmark runs as root, PostgreSQL runs as this user,
/// because it refuses to run as root.
const NOBODY: u32 = 65_534;
const SETTINGS: [&str; 5] = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "shared_buffers=1GB",
    "max_wal_size=8GB",
    "max_connections=200",
];

pub struct Postgres<'a> {
    machine: &'a Machine,
    programs: &'a Path,
    folder: PathBuf,
    address: SocketAddr,
}

impl<'a> Postgres<'a> {
    pub fn create(machine: &'a Machine, programs: &'a Path) -> Result<Self> {
        let folder = machine.folder("postgres")?;
        let address = machine.address();
        if geteuid().is_root() {
            chown(&folder, Some(NOBODY), Some(NOBODY))?;
        }
        let postgres = Self { machine, programs, folder, address };
        let arguments = ["-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C"];
        output(postgres.command("initdb")?.args(arguments))?;
        Ok(postgres)
    }

    pub fn version(&self) -> Result<String> {
        machine::version(self.programs.join("postgres"), "--version")
    }

    /// Returns the database's URL without the scheme, which is the form that Nakama takes.
    pub fn url(&self) -> String {
        format!("postgres@{}/postgres?sslmode=disable", self.address)
    }

    pub async fn start(&self) -> Result<Process> {
        let mut command = self.command("postgres")?;
        command.args(["-D", "data", "-p", &self.address.port().to_string()]);
        command.args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]));
        let process = Process::start(&mut command)?.stopped_by(Signal::INT);
        process.until(async || self.run("SELECT 1")).await
    }

    pub fn run(&self, script: &str) -> Result<()> {
        std::fs::write(self.folder.join("script.sql"), script)?;
        let url = format!("postgres://{}", self.url());
        let arguments = [&url, "-X", "-v", "ON_ERROR_STOP=1", "-f", "script.sql"];
        output(self.command("psql")?.args(arguments)).map(drop)
    }

    fn command(&self, name: &str) -> Result<Command> {
        let mut command = self.machine.command(self.programs.join(name), &self.folder)?;
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        Ok(command)
    }
}
