//! The simulated nodes, started as `guildhall serve` starts them.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
    time::Duration,
};

use futures::future::join_all;
use guildhall_api::{Api, Audience, Settings, serve};
use guildhall_env::Listener;
use guildhall_realtime::{NodeOptions, Peers, Roles};
use guildhall_store::Horizon;
use parking_lot::Mutex;
use tokio::time::sleep;

use crate::{host::Process, network::BALANCER, outside::Internet, store::Connection, world::World};

pub const ADMIN_KEY: &str = "admin";
/// Small, so that players compete for places.
pub const FRIENDS_MAX: usize = 2;
const SECRET: &str = "secret";
/// Two nodes then differ by less than the five minutes that a stamp may lie ahead.
pub const SKEW_MAX: Duration = Duration::from_secs(120);
pub const DAY: Duration = Duration::from_secs(24 * 3600);
pub const DRAIN_DEADLINE: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Node {
    pub process: Process,
    pub roles: Roles,
    api: Arc<OnceLock<Arc<Api>>>,
}

impl Node {
    pub fn is_ready(&self) -> bool {
        self.process.is_running() && self.api.get().is_some_and(|api| api.readiness().is_ok())
    }

    /// Says whether the process exited by itself.
    pub async fn drain(&self) -> bool {
        let (api, process) = (self.api.get().cloned().expect("it is ready"), self.process.clone());
        let (done, drained) = tokio::sync::oneshot::channel();
        self.process.env().spawn(async move {
            api.drain(DRAIN_DEADLINE).await;
            process.kill();
            done.send(()).unwrap_or(());
        });
        drained.await.is_ok()
    }
}

pub struct Cluster {
    pub world: Arc<World>,
    pub nodes: Mutex<BTreeMap<Arc<str>, Node>>,
    chat_idle: Duration,
}

impl Cluster {
    /// Either nodes with every role, or routers apart from the nodes that face clients.
    pub fn start(world: &Arc<World>, chat_idle: Duration) -> Arc<Self> {
        let cluster = Arc::new(Self { world: world.clone(), nodes: Mutex::default(), chat_idle });
        let apart = world.chance(0.7);
        for index in 0..if apart { 2 } else { 2 + world.below(2) } {
            cluster.start_node(
                &format!("edge{index}"),
                Roles { api: true, proxy: true, router: !apart },
            );
        }
        for _ in 0..if apart { 2 + world.below(2) } else { 0 } {
            cluster.add_router();
        }
        cluster
    }

    pub fn add_router(&self) {
        let name = format!("router{}", self.nodes.lock().len());
        self.start_node(&name, Roles { api: false, proxy: false, router: true });
    }

    pub fn start_node(&self, name: &str, roles: Roles) {
        let process = Process::new(&self.world, name, SKEW_MAX);
        let node = Node { process: process.clone(), roles, api: Arc::default() };
        self.world.note(format_args!("{name} starts"));
        self.nodes.lock().insert(process.name.clone(), node.clone());
        if roles.proxy {
            let node = node.clone();
            self.world
                .network
                .lock()
                .balanced
                .insert(format!("{name}:80"), Box::new(move || node.is_ready()));
        }
        let chat_idle = self.chat_idle;
        process.env().spawn(async move {
            // As a supervisor would, if it fails to start.
            while let Err(error) = boot(&node, chat_idle).await {
                process.world.note(format_args!("{} cannot start: {error}", process.name));
                sleep(Duration::from_secs(1)).await;
            }
        });
    }

    pub fn nodes(&self) -> Vec<Node> {
        self.nodes.lock().values().cloned().collect()
    }

    pub async fn until_ready(&self) {
        while !self.nodes().iter().all(Node::is_ready) {
            sleep(Duration::from_millis(250)).await;
        }
    }

    /// Lets a long time go by, in which `devices` sleep and the nodes either sleep or are down.
    /// Processes that run would make a day of virtual time take minutes.
    pub async fn let_time_pass(&self, time: Duration, devices: &[Process], is_down: bool) {
        let nodes = self.nodes();
        if is_down {
            nodes.iter().for_each(|node| node.process.kill());
        }
        let processes = devices.iter().chain(nodes.iter().map(|node| &node.process));
        join_all(processes.map(|process| process.pause(time))).await;
        if is_down {
            nodes.iter().for_each(|node| self.start_node(&node.process.name, node.roles));
        }
    }

    /// Frees the memory of a run. The network refers to the nodes, and they to the world.
    pub fn stop(&self) {
        self.nodes().iter().for_each(|node| node.process.kill());
        let network = std::mem::take(&mut *self.world.network.lock());
        drop(network);
    }
}

async fn boot(
    Node { process, roles, api: slot }: &Node,
    chat_idle: Duration,
) -> guildhall_model::Result<()> {
    let (world, env, name) = (&process.world, process.env(), &process.name);
    let listen = |port: u16| world.network.lock().listen(&format!("{name}:{port}"));
    let listener =
        roles.router.then(|| (format!("{name}:82"), Box::new(listen(82)) as Box<dyn Listener>));
    let options = NodeOptions {
        roles: *roles,
        peers: Some(Peers { secret: SECRET.into(), tls: None, listener }),
    };
    let settings = Settings {
        friends_max: FRIENDS_MAX,
        undo_period: Duration::ZERO,
        audit_retention: 10 * DAY,
        report_retention: 5 * DAY,
        chat_idle,
        mailer: Some(Arc::new(Internet(world.clone()))),
        web: Some(Arc::new(Internet(world.clone()))),
        ..Settings::new(ADMIN_KEY.into(), SECRET.into(), format!("http://{BALANCER}"))
    };
    let store = Arc::new(Connection {
        world: world.clone(),
        machine: name.clone(),
        env: env.clone(),
        horizon: Horizon::default(),
    });
    let api = Api::start(env.clone(), store, settings, options).await?;
    env.spawn(serve(api.clone(), Audience::Public, listen(80)));
    env.spawn(serve(api.clone(), Audience::Admin, listen(81)));
    slot.get_or_init(|| api);
    Ok(())
}
