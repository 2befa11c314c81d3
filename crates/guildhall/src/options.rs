//! The command line. Every flag is also a `GUILDHALL_*` variable and a key of the `--config` file,
//! in that order of precedence.

use std::{collections::BTreeMap, io::Write, path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail};
use clap::{Arg, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use guildhall_client::{Admin, Endpoint, ErrorCode};

use crate::{admin, backup, bench, deletions, import, logging, secrets, serve};

pub const DEFAULT_DATA: &str = "guildhall-data";

/// One player account and one social network across all of a studio's games.
#[derive(Parser)]
#[command(name = "guildhall", version)]
pub struct Cli {
    /// A TOML file whose keys are the flags of any command
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// How the log is written; GUILDHALL_LOG chooses what goes into it
    #[arg(long, global = true, default_value = "text")]
    pub log_format: logging::Format,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the server
    Serve(Box<serve::Options>),
    /// Look at the settings
    #[command(subcommand)]
    Config(Config),
    /// List and create games
    #[command(subcommand)]
    Games(admin::Games),
    /// Look after games' server keys, and the key that signs tokens
    #[command(subcommand)]
    Keys(admin::Keys),
    /// Ban players, and lift their bans
    #[command(subcommand)]
    Bans(admin::Bans),
    /// Choose where a game's events are posted
    #[command(subcommand)]
    Webhooks(admin::Webhooks),
    /// Bring a game's existing data in through a running server
    #[command(subcommand)]
    Import(import::Command),
    /// Save everything that a running server on the embedded store holds
    Backup(backup::BackupOptions),
    /// Fill a new data folder or keyspace from a backup
    Restore(backup::RestoreOptions),
    /// Keep deleted accounts deleted across a restore
    #[command(subcommand)]
    Deletions(deletions::Command),
    /// Look at a running cluster
    #[command(subcommand)]
    Cluster(Cluster),
    /// Put load on a running server, and check every delivery
    Bench(bench::Options),
    /// Print a script that completes these commands in a shell
    Completions { shell: Shell },
}

#[derive(Subcommand)]
pub enum Config {
    /// Check what `serve` would be given, without opening the store or any port
    Check(Box<serve::Options>),
}

#[derive(Subcommand)]
pub enum Cluster {
    /// Show the nodes, their roles and load, and the shard map's version
    Status(AdminOptions),
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Switch {
    #[value(alias = "true")]
    On,
    #[value(alias = "false")]
    Off,
}

/// How a tool reaches the admin listener.
#[derive(Args)]
pub struct AdminOptions {
    /// The server's admin listener
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:7701")]
    pub admin_url: String,
    /// For https, trust the authorities in this PEM file in place of the system's
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// The server's data folder, to read the admin key from if GUILDHALL_ADMIN_KEY is not set
    #[arg(long, value_name = "DIR", default_value = DEFAULT_DATA)]
    data: PathBuf,
}

impl AdminOptions {
    /// Fails at once if nothing is listening, since later calls are retried for a while.
    pub async fn connect(&self) -> Result<Admin> {
        let (endpoint, key) = (self.endpoint(&self.admin_url).context("--admin-url")?, self.key()?);
        endpoint.check_reachable().await.context("is `guildhall serve` running?")?;
        let admin = endpoint.clone().admin(&key);
        match endpoint.patience(Duration::ZERO).admin(&key).games().await {
            Err(error) if error.code == ErrorCode::Unauthenticated => Err(error).context(format!(
                "the key in GUILDHALL_ADMIN_KEY, or else in {}",
                self.data.display()
            )),
            Err(error)
                if error.message.as_ref().is_some_and(|text| text.starts_with("cannot reach")) =>
            {
                Err(error).context("does the server use TLS, so that --admin-url needs https?")
            }
            _ => Ok(admin),
        }
    }

    pub fn endpoint(&self, url: &str) -> Result<Endpoint> {
        let endpoint = Endpoint::new(url)?;
        let Some(pem) = self.authorities()? else { return Ok(endpoint) };
        endpoint.trusting(&pem).context("--tls-ca")
    }

    pub fn key(&self) -> Result<String> {
        secrets::ADMIN_KEY.read(&self.data)
    }

    pub fn authorities(&self) -> Result<Option<Vec<u8>>> {
        self.tls_ca.as_ref().map(std::fs::read).transpose().context("--tls-ca")
    }
}

pub fn print_completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "guildhall", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

pub fn parse() -> Result<Cli> {
    let command = each_flag(Cli::command(), &mut |flag, name| {
        flag.env(format!("GUILDHALL_{}", name.to_uppercase().replace('-', "_")))
    });
    let lenient = command.clone().ignore_errors(true).try_get_matches().ok();
    let command = match lenient.as_ref().and_then(|matches| matches.get_one::<PathBuf>("config")) {
        Some(path) => with_defaults(command, path).with_context(|| path.display().to_string())?,
        None => command,
    };
    Ok(Cli::from_arg_matches(&command.get_matches())?)
}

fn with_defaults(command: clap::Command, path: &PathBuf) -> Result<clap::Command> {
    let file: toml::Table = std::fs::read_to_string(path)?.parse()?;
    let mut values = BTreeMap::new();
    for (key, value) in &file {
        if value.is_table() {
            bail!("[{key}] is a section, and settings are in none");
        }
        if let Some((other, _)) = values.insert(key.replace('_', "-"), (key, as_flag_value(value)))
        {
            bail!("{key:?} and {other:?} are the same setting");
        }
    }
    let mut unknown = values.clone();
    let command = each_flag(command, &mut |flag, name| match values.get(name) {
        Some((_, value)) if name != "config" => {
            unknown.remove(name);
            flag.default_value(value).required(false)
        }
        _ => flag,
    });
    if let Some((key, _)) = unknown.values().next() {
        bail!("{key:?} is not a setting; `guildhall help serve` lists them");
    }
    Ok(command)
}

fn as_flag_value(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Array(items) => Vec::from_iter(items.iter().map(as_flag_value)).join(","),
        other => other.to_string(),
    }
}

fn each_flag(command: clap::Command, change: &mut dyn FnMut(Arg, &str) -> Arg) -> clap::Command {
    command
        .mut_args(|flag| match flag.get_long().map(String::from) {
            Some(name) => change(flag, &name),
            None => flag,
        })
        .mut_subcommands(|subcommand| each_flag(subcommand, change))
}
