//! One process's part in the cluster: its router, its proxy, and its links to the routers.

mod posting;

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use guildhall_env::{Env, Listener};
use guildhall_metrics::METRICS;
use guildhall_model::{Digest, Error, Result, Topic, proto::ClusterStatus};
use guildhall_store::{Records, Store};
use parking_lot::{Mutex, RwLock};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::{
    Connection, PeerTls,
    cluster::{
        self, Hold, LEASE_PERIOD, Lease, Load, Map, Member, Membership, NodeId, Roles, Standing,
        View,
    },
    peer::{self, Link, Security},
    proxy::Proxy,
    router::Router,
};

const CHECK_INTERVAL: Duration = Duration::from_millis(250);
/// Within the two lease periods by which access must end.
const BURIAL_WAIT_MAX: Duration = Duration::from_secs(19);

pub struct NodeOptions {
    pub roles: Roles,
    /// `None` for the only node of an embedded store.
    pub peers: Option<Peers>,
}

pub struct Peers {
    /// Nodes prove to each other that they have this.
    pub secret: String,
    pub tls: Option<PeerTls>,
    /// For a router: the address that others dial, and the listener behind it.
    pub listener: Option<(String, Box<dyn Listener>)>,
}

pub struct Node {
    env: Env,
    roles: Roles,
    pub(crate) records: Records,
    pub(crate) view: View,
    router: Arc<Router>,
    proxy: Arc<Proxy>,
    security: Option<Arc<Security>>,
    links: Mutex<BTreeMap<NodeId, Arc<Link>>>,
    leaving: AtomicBool,
    stopped: CancellationToken,
}

impl Node {
    /// Returns once the node is a member. A router serves a little later: see [`Self::readiness`].
    pub async fn start(env: Env, store: Arc<dyn Store>, options: NodeOptions) -> Result<Arc<Self>> {
        let NodeOptions { roles, mut peers } = options;
        let listener = peers.as_mut().and_then(|peers| peers.listener.take());
        let address = listener.as_ref().map(|(address, _)| address.clone()).unwrap_or_default();
        let view = Arc::new(RwLock::new(Standing {
            id: env.random_id().into(),
            map: Arc::default(),
            hold: Hold::None,
            silent: Vec::new(),
            is_heir: false,
            is_last_router: true,
        }));
        let node = Arc::new(Self {
            records: Records::new(env.clone(), store.urgent().unwrap_or(store.clone())),
            router: Router::new(env.clone(), store.clone(), view.clone()),
            proxy: Proxy::start(&env, store, view.clone()),
            security: peers.map(|peers| Arc::new(Security::new(&peers.secret, peers.tls))),
            links: Mutex::default(),
            leaving: AtomicBool::new(false),
            stopped: CancellationToken::new(),
            env,
            roles,
            view,
        });

        let mut membership = Membership::new(node.clone(), Member { roles, address });
        let Some(security) = node.security.clone() else {
            membership.take_over().await?;
            return Ok(node);
        };
        if let Some((_, listener)) = listener {
            let (router, view) = (node.router.clone(), node.view.clone());
            node.spawn(peer::serve(node.env.clone(), listener, security, router, view));
        }
        membership.join().await?;
        node.spawn(membership.run());
        node.spawn(node.clone().watch_for_staleness());
        Ok(node)
    }

    pub fn id(&self) -> NodeId {
        self.view.read().id.clone()
    }

    pub fn roles(&self) -> Roles {
        self.roles
    }

    pub fn is_alone(&self) -> bool {
        self.security.is_none()
    }

    /// Fails unless the node is `id`, and nobody can have declared it dead yet.
    pub fn check_alive(&self, id: &NodeId) -> Result<()> {
        let view = self.view.read();
        if view.id == *id && view.holds_lease() { Ok(()) } else { Err(cut_off()) }
    }

    /// Why the node should be sent no new clients, if it should not.
    pub fn readiness(&self) -> Result<(), &'static str> {
        let (id, map, holds_lease) = {
            let view = self.view.read();
            (view.id.clone(), view.map.clone(), view.holds_lease())
        };
        let reaches =
            |router| self.links.lock().get(router).is_some_and(|link| link.silence().is_none());
        if self.leaving.load(Ordering::Relaxed) {
            Err("draining")
        } else if !holds_lease {
            Err("the lease cannot be renewed")
        } else if self.proxy.is_stale() {
            Err("a live router cannot be reached")
        } else if self.roles.router && !map.routers.contains(&id) {
            Err("joining the shard map")
        } else if !map.routers.iter().any(reaches) {
            Err("no router can be reached")
        } else {
            Ok(())
        }
    }

    /// Follows `roots`, and whatever their links grant to a connection in `game`. `held` has the
    /// digests of the topics that the client need not be sent.
    pub fn connect(&self, game: &str, roots: &[Topic], held: &[Digest]) -> Result<Connection> {
        self.proxy.connect(game, roots, held).ok_or_else(cut_off)
    }

    pub async fn status(&self) -> Result<ClusterStatus> {
        cluster::status(self).await
    }

    pub fn set_gauges(&self) {
        self.router.set_gauges();
        METRICS.streams.set(self.proxy.connections() as i64);
        METRICS.proxy_queued_snapshots.set(self.proxy.queued_reads() as i64);
        METRICS.proxy_stale.set(self.proxy.is_stale().into());
        let view = self.view.read();
        METRICS.cluster_members.set(view.map.members.len() as i64);
        METRICS.cluster_silent_members.set(view.silent.len() as i64);
    }

    /// The dead nodes whose wills are this node's to carry out.
    pub fn estates(&self) -> Vec<NodeId> {
        let view = self.view.read();
        view.map.dead.iter().filter(|_| view.is_heir).cloned().collect()
    }

    /// True of one node with the API role, and of two or none for a moment when that changes.
    pub fn is_first_api(&self) -> bool {
        let view = self.view.read();
        let apis = view.map.members.iter().filter(|(_, member)| member.roles.api);
        let first = apis.map(|(id, _)| id).find(|id| !view.silent.contains(id));
        view.holds_lease() && first == Some(&view.id)
    }

    pub async fn close_estate(&self, node: &NodeId) -> Result<()> {
        self.change_map(|map| map.dead.retain(|dead| dead != node)).await
    }

    /// Fails readiness at once, and finishes when other routers have taken over this one's topics.
    pub async fn hand_over(&self) {
        self.leaving.store(true, Ordering::Relaxed);
        let is_needed = || {
            let view = self.view.read();
            self.roles.router
                && !view.is_last_router
                && (view.map.routes_through(&view.id) || self.router.topics() > 0)
        };
        while is_needed() {
            sleep(CHECK_INTERVAL).await;
        }
    }

    /// Declares this node dead, so that the others need not wait a lease period to run its wills.
    pub async fn stop(&self) -> Result<()> {
        if self.is_alone() {
            return Ok(());
        }
        self.stopped.cancel();
        self.view.write().hold = Hold::None;
        let id = self.id();
        self.records.update(&id, |_| Ok(Some(Lease { dead: true, ..Lease::default() }))).await?;
        self.change_map(|map| map.bury(&id)).await
    }

    pub(crate) fn report(&self) -> Lease {
        let (writes_per_second, write_micros) = self.router.writes();
        let links = self.links.lock().clone();
        let map = self.view.read().map.clone();
        let is_reached_newcomer = |(router, link): &(NodeId, Arc<Link>)| {
            !map.routers.contains(router) && link.silence().is_none()
        };
        Lease {
            dead: false,
            leaving: self.leaving.load(Ordering::Relaxed),
            stale: self.misses_a_router(),
            reaches: Vec::from_iter(
                links.into_iter().filter(is_reached_newcomer).map(|(router, _)| router),
            ),
            adopted: self.proxy.adopted_version(),
            load: Load {
                connections: self.proxy.connections(),
                topics: self.router.topics(),
                writes_per_second,
                deliveries_per_second: self.proxy.deliveries_per_second(),
                write_micros,
            },
        }
    }

    pub(crate) fn follow_map(&self, map: Map) {
        let (map, id) = (Arc::new(map), self.id());
        self.view.write().map = map.clone();
        self.proxy.follow_map(map.clone());

        let mut links = self.links.lock();
        links.retain(|router, _| map.members.contains_key(router));
        for (router, member) in map.members.iter().filter(|(_, member)| member.roles.router) {
            links.entry(router.clone()).or_insert_with(|| match &self.security {
                Some(security) if *router != id => {
                    Link::dial(&self.env, router, &member.address, security, &self.proxy)
                }
                _ => Link::local(&self.env, router, &self.router, &self.proxy),
            });
        }
    }

    /// Steps of the map may have passed while it was dead, so its clients start afresh.
    pub(crate) fn take_new_id(&self) {
        let mut view = self.view.write();
        (view.id, view.hold) = (self.env.random_id().into(), Hold::None);
        drop(view);
        self.proxy.set_stale(true);
    }

    async fn watch_for_staleness(self: Arc<Self>) {
        loop {
            sleep(CHECK_INTERVAL).await;
            let misses_a_router = self.roles.proxy && self.misses_a_router();
            let holds_lease = self.view.read().holds_lease();
            self.proxy.set_stale(misses_a_router || !holds_lease);
        }
    }

    /// A node that cannot hear a live router may be missing revocations. One that has stopped takes
    /// no writes and its topics are synced when it is declared dead, so that gets time to happen.
    fn misses_a_router(&self) -> bool {
        let links = self.links.lock().clone();
        let view = self.view.read();
        links.iter().filter(|(router, _)| view.map.routes_through(router)).any(|(router, link)| {
            link.silence()
                >= Some(if view.silent.contains(router) { BURIAL_WAIT_MAX } else { LEASE_PERIOD })
        })
    }

    async fn change_map(&self, change: impl Fn(&mut Map) + Sync) -> Result<()> {
        let decide = |stored: Option<&Map>| {
            let mut map = stored.cloned().unwrap_or_default();
            change(&mut map);
            Ok(Some(map).filter(|map| Some(map) != stored))
        };
        self.records.update("", decide).await.map(drop)
    }

    fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        let task = self.stopped.clone().run_until_cancelled_owned(task);
        self.env.spawn(async {
            task.await;
        });
    }
}

fn cut_off() -> Error {
    Error::unavailable("this node is cut off from the cluster; try again")
}
