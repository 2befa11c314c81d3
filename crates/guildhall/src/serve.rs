//! `guildhall serve`.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use guildhall_api::{Api, Audience, Settings, serve};
use guildhall_env::Env;
use guildhall_model::limits::FRIENDS_MAX;
use guildhall_store::{Metered, backup};
use reqwest::header::HeaderName;
use tokio::net::{TcpListener, TcpSocket};

use crate::{
    accounts, cluster, database, demo, mail,
    options::Switch,
    pages,
    secrets::{ADMIN_KEY, CLUSTER_SECRET},
    signals::StopSignals,
    tls,
};

/// Room for a crowd that reconnects at once. The system may allow less.
const BACKLOG: u32 = 16_384;
const FILES_RESERVED: usize = 512;

#[derive(Args)]
pub struct Options {
    /// The address for players and game servers
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7700")]
    listen: String,
    /// The address for the admin API and the console
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7701")]
    admin_listen: String,
    /// Serve a playground with two made-up games, whose data is kept apart in <DIR>/demo
    #[arg(long, default_value = "off", num_args = 0..=1, default_missing_value = "on")]
    demo: Switch,

    /// Let the demo listen on an address that other machines can reach
    #[arg(long, default_value = "off", num_args = 0..=1, default_missing_value = "on")]
    demo_public: Switch,

    /// Turn off for load tests; size limits stay
    #[arg(long, default_value = "on")]
    rate_limits: Switch,
    /// Take players' addresses from the PROXY protocol, which every public connection must then use
    #[arg(long, default_value = "off", num_args = 0..=1, default_missing_value = "on")]
    proxy_protocol: Switch,
    /// Take players' addresses from the last entry of this header, such as X-Forwarded-For
    #[arg(long, value_name = "NAME")]
    forwarded_header: Option<HeaderName>,
    /// How many friends a player may have
    #[arg(long, value_name = "N", default_value_t = FRIENDS_MAX as u16, value_parser = clap::value_parser!(u16).range(1..=20_000))]
    friends_max: u16,
    /// After SIGTERM or Ctrl-C, the process exits within this time
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = humantime::parse_duration)]
    drain_timeout: Duration,
    #[command(flatten)]
    database: database::Options,
    #[command(flatten)]
    tls: tls::Options,
    #[command(flatten)]
    accounts: accounts::Options,
    #[command(flatten)]
    mail: mail::Options,
    #[command(flatten)]
    cluster: cluster::Options,
}

impl Options {
    /// Makes every check that needs neither the store nor a port. The secrets and the public URL
    /// are left empty.
    async fn settings(&self) -> Result<Settings> {
        let (is_demo, [public_tls, admin_tls]) = (self.demo == Switch::On, self.tls.servers()?);
        let public = resolve("--listen", &self.listen).await?;
        let admin = resolve("--admin-listen", &self.admin_listen).await?;
        if is_demo {
            ensure!(admin_tls.is_none(), "--demo cannot go with TLS");
            self.check_demo([("--listen", public), ("--admin-listen", admin)])?;
        }
        let is_alone = self.database.cql()?.is_none();
        if !is_alone {
            ADMIN_KEY.require("--store").and(CLUSTER_SECRET.require("--store"))?;
        }
        self.cluster.check(is_alone).await?;
        self.accounts.apply(Settings {
            rate_limits: self.rate_limits == Switch::On,
            proxy_protocol: self.proxy_protocol == Switch::On,
            forwarded_header: self.forwarded_header.clone(),
            friends_max: self.friends_max.into(),
            mailer: self.mail.mailer()?,
            sockets_max: sockets_max(),
            public_tls,
            admin_tls,
            public_page: if is_demo { pages::PLAYGROUND } else { &[] },
            admin_page: pages::CONSOLE,
            ..Settings::new(String::new(), String::new(), String::new())
        })
    }

    fn check_demo(&self, listeners: [(&str, SocketAddr); 2]) -> Result<()> {
        ensure!(
            self.database.store.is_none(),
            "--demo keeps its own data, and cannot go with --store"
        );
        ensure!(self.proxy_protocol == Switch::Off, "--demo cannot go with --proxy-protocol");
        for (flag, address) in listeners {
            ensure!(
                self.demo_public == Switch::On || address.ip().is_loopback(),
                "other machines could reach the demo at {address} ({flag}); add --demo-public to allow that"
            );
        }
        Ok(())
    }
}

pub async fn check(options: Options) -> Result<()> {
    options.settings().await?;
    println!("The settings are valid.");
    Ok(())
}

pub async fn run(mut options: Options) -> Result<()> {
    let (env, settings) = (Env::system(), options.settings().await?);
    let (is_demo, is_alone) = (options.demo == Switch::On, options.database.store.is_none());
    if is_demo {
        options.database.data.push("demo");
    }
    let (store, data) = (options.database.open(&env).await?, &options.database.data);
    backup::check_whole(&*store).await?;
    let admin_key = ADMIN_KEY.read_or_make(&env, data)?;
    // A new one would only be refused, and then stand in the way of the right one.
    let cluster_secret = match backup::has_been_served(&*store).await? {
        true => CLUSTER_SECRET
            .read(data)
            .context("this store needs the secret that it was made with")?,
        false => CLUSTER_SECRET.read_or_make(&env, data)?,
    };
    let public = listen("--listen", &options.listen).await?;
    let admin = listen("--admin-listen", &options.admin_listen).await?;
    let addresses = (public.local_addr()?, admin.local_addr()?);
    let url =
        |is_secure: bool, address| format!("http{}://{address}", if is_secure { "s" } else { "" });
    let urls = (
        url(settings.public_tls.is_some(), addresses.0),
        url(settings.admin_tls.is_some(), addresses.1),
    );
    let node = options.cluster.node(is_alone, &cluster_secret).await?;
    let lacks_url = !is_alone && node.roles.api && options.accounts.public_url.is_none();
    let public_url = options.accounts.public_url.clone().unwrap_or(urls.0.clone());
    let settings =
        Settings { admin_key: admin_key.clone(), cluster_secret, public_url, ..settings };
    let api = Api::start(env.clone(), Metered::around(store), settings, node)
        .await
        .map_err(|error| anyhow!(error.message.unwrap_or_default()))?;

    if lacks_url {
        tracing::warn!("without --public-url, each node gives its tokens another issuer");
    }
    let mut stop = StopSignals::new()?;
    env.spawn(serve(api.clone(), Audience::Public, public));
    env.spawn(serve(api.clone(), Audience::Admin, admin));
    if is_demo {
        demo::start(addresses.0, addresses.1, &admin_key)
            .await
            .context("cannot set the demo up")?;
    } else if is_alone {
        greet(&urls.0, &urls.1, &ADMIN_KEY.shell_expression(data));
    } else {
        tracing::info!(listen = %addresses.0, admin = %addresses.1, "joined the cluster; /readyz says when it serves");
    }

    stop.next().await;
    tracing::info!("draining; signal again to stop at once");
    tokio::select! {
        () = api.drain(options.drain_timeout) => {}
        () = stop.next() => {}
    }
    // Everything acknowledged is on disk, so there is nothing to wait for.
    std::process::exit(0)
}

/// Leaves files for the store, which a crowd must not be able to break, and for the admin.
fn sockets_max() -> usize {
    let files = rlimit::increase_nofile_limit(u64::MAX).unwrap_or(1024).min(1 << 24) as usize;
    files - FILES_RESERVED.min(files / 4)
}

pub async fn resolve(flag: &str, address: &str) -> Result<SocketAddr> {
    let find = async { tokio::net::lookup_host(address).await?.next().context("no such host") };
    find.await.with_context(|| format!("cannot listen on {address} ({flag})"))
}

pub async fn listen(flag: &str, address: &str) -> Result<TcpListener> {
    let address = resolve(flag, address).await?;
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
        // Lets a restarted server have its port back at once. On Windows it would share the port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        anyhow::Ok(socket.listen(BACKLOG)?)
    };
    bind().with_context(|| format!("cannot listen on {address} ({flag})"))
}

fn greet(public: &str, admin: &str, admin_key: &str) {
    println!(
        r#"Guildhall is ready.
  players and game servers  {public}
  admin API and console     {admin}

To try it, create a game and sign a player in:
  curl {admin}/guildhall.v1.AdminService/CreateGame -H 'Content-Type: application/json' \
    -H "Authorization: Bearer {admin_key}" -d '{{"id": "arena"}}'
  curl {public}/guildhall.v1.AccountService/SignInGuest -H 'Content-Type: application/json' \
    -d '{{"game": "arena", "deviceSecret": "a-random-string-of-32-or-more-characters"}}'

Then follow docs/walkthrough.md, or add --demo for a playground."#
    );
}
