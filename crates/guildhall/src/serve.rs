//! `guildhall serve`.

use std::{net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use guildhall_api::{Api, Audience, Settings, serve};
use guildhall_env::Env;
use guildhall_model::limits::FRIENDS_MAX;
use guildhall_store::{Embedded, Metered, Store};
use reqwest::header::HeaderName;
use tokio::net::{TcpListener, TcpSocket};

use crate::{
    accounts, cluster, demo, mail,
    options::{DEFAULT_DATA, Switch},
    pages,
    secrets::{ADMIN_KEY, CLUSTER_SECRET},
    signals::StopSignals,
};

/// Room for a crowd that reconnects at once. The system may allow less.
const BACKLOG: u32 = 16_384;

#[derive(Args)]
pub struct Options {
    /// Where the embedded store and the generated secrets live
    #[arg(long, value_name = "DIR", default_value = DEFAULT_DATA)]
    data: PathBuf,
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
    accounts: accounts::Options,
    #[command(flatten)]
    mail: mail::Options,
    #[command(flatten)]
    cluster: cluster::Options,
}

pub async fn run(mut options: Options) -> Result<()> {
    let is_demo = options.demo == Switch::On;
    if is_demo {
        check_demo(&options).await?;
        options.data.push("demo");
    }
    let (env, data, mailer) = (Env::system(), &options.data, options.mail.mailer()?);
    let (store, admin_key, cluster_secret): (Arc<dyn Store>, _, _) = match &options.cluster.store {
        Some(url) => {
            let (admin_key, cluster_secret) =
                (ADMIN_KEY.require("--store")?, CLUSTER_SECRET.require("--store")?);
            (options.cluster.open_store(&env, url).await?, admin_key, cluster_secret)
        }
        None => {
            let store = Embedded::open(env.clone(), &data.join("store"))
                .with_context(|| format!("cannot open the data folder {}", data.display()))?;
            (store, ADMIN_KEY.read_or_make(&env, data)?, CLUSTER_SECRET.read_or_make(&env, data)?)
        }
    };
    let public = listen("--listen", &options.listen).await?;
    let admin = listen("--admin-listen", &options.admin_listen).await?;
    let addresses = (public.local_addr()?, admin.local_addr()?);
    let node = options.cluster.node(&cluster_secret).await?;
    let is_alone = node.peers.is_none();
    let lacks_url = !is_alone && node.roles.api && options.accounts.public_url.is_none();
    let public_url =
        options.accounts.public_url.clone().unwrap_or(format!("http://{}", addresses.0));
    let settings = options.accounts.apply(Settings {
        rate_limits: options.rate_limits == Switch::On,
        proxy_protocol: options.proxy_protocol == Switch::On,
        forwarded_header: options.forwarded_header,
        friends_max: options.friends_max.into(),
        mailer,
        public_page: if is_demo { pages::PLAYGROUND } else { &[] },
        admin_page: pages::CONSOLE,
        ..Settings::new(admin_key.clone(), cluster_secret, public_url)
    })?;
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
        greet(addresses.0, addresses.1, &ADMIN_KEY.shell_expression(data));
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

async fn check_demo(options: &Options) -> Result<()> {
    ensure!(
        options.cluster.store.is_none(),
        "--demo keeps its own data, and cannot go with --store"
    );
    ensure!(options.proxy_protocol == Switch::Off, "--demo cannot go with --proxy-protocol");
    for (flag, address) in
        [("--listen", &options.listen), ("--admin-listen", &options.admin_listen)]
    {
        let mut found = tokio::net::lookup_host(address)
            .await
            .with_context(|| format!("cannot listen on {address} ({flag})"))?;
        ensure!(
            options.demo_public == Switch::On || found.all(|found| found.ip().is_loopback()),
            "other machines could reach the demo at {address} ({flag}); add --demo-public to allow that"
        );
    }
    Ok(())
}

pub async fn listen(flag: &str, address: &str) -> Result<TcpListener> {
    let bind = async {
        let address = tokio::net::lookup_host(address).await?.next().context("no such host")?;
        let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
        // Lets a restarted server have its port back at once. On Windows it would share the port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        anyhow::Ok(socket.listen(BACKLOG)?)
    };
    bind.await.with_context(|| format!("cannot listen on {address} ({flag})"))
}

fn greet(public: SocketAddr, admin: SocketAddr, admin_key: &str) {
    println!(
        r#"Guildhall is ready.
  players and game servers  http://{public}
  admin API and console     http://{admin}

To try it, create a game and sign a player in:
  curl http://{admin}/guildhall.v1.AdminService/CreateGame -H 'Content-Type: application/json' \
    -H "Authorization: Bearer {admin_key}" -d '{{"id": "arena"}}'
  curl http://{public}/guildhall.v1.AccountService/SignInGuest -H 'Content-Type: application/json' \
    -d '{{"game": "arena", "deviceSecret": "a-random-string-of-32-or-more-characters"}}'

Then follow docs/walkthrough.md, or add --demo for a playground."#
    );
}
