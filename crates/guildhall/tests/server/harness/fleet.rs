//! Nodes of a cluster, its database and its load balancer, as real processes.

use std::{
    fs,
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{ADMIN_KEY, Http, Mailpit, Process, Server, blocks, eventually, free_address, page};

/// A new keyspace in the database that `scripts/test` started.
pub fn fresh_store() -> String {
    let nodes =
        std::env::var("GUILDHALL_TEST_CQL").expect("run scripts/test, or set GUILDHALL_TEST_CQL");
    format!("scylla://{nodes}/guildhall_test_{}", guildhall_env::Env::system().random_id())
}

impl Server {
    /// A node that has not been started.
    pub fn node(store: &str, roles: &str, flags: &[&str]) -> Self {
        let mut node = Self::stopped(flags);
        node.command.args(["--role", roles, "--peer-listen", &free_address()]);
        node.use_store(store);
        node
    }

    pub fn use_store(&mut self, store: &str) {
        self.command.args(["--store", store]).env("GUILDHALL_CLUSTER_SECRET", "a secret for tests");
        self.store = Some(store.into());
    }

    pub fn cluster_status(&self) -> Value {
        self.admin.ok(ADMIN_KEY, "AdminService/GetClusterStatus", json!({}))
    }

    /// Waits until the cluster has this many nodes, all serving under a map that is not changing.
    pub fn settled_with(&self, count: usize) {
        eventually("the cluster has settled", || {
            let status = self.cluster_status();
            let nodes = status["nodes"].as_array().unwrap();
            nodes.len() == count
                && nodes.iter().all(|node| node["state"] == "serving")
                && status["mapChanging"] != true
        });
    }
}

/// Starts them all at once, and waits until all are ready.
pub fn run_together<const N: usize>(mut nodes: [Server; N]) -> [Server; N] {
    nodes.iter_mut().for_each(Server::spawn);
    nodes.iter_mut().for_each(Server::wait_until_ready);
    nodes[0].settled_with(N);
    nodes
}

/// Two nodes that face clients, and two routers.
pub fn cluster(mail: Option<&Mailpit>, flags: &[&str]) -> [Server; 4] {
    let store = fresh_store();
    let mut issuer = None;
    let nodes = run_together(["api,proxy", "api,proxy", "router", "router"].map(|roles| {
        let mut node = Server::node(&store, roles, flags);
        let issuer = issuer.get_or_insert(node.url());
        node.command.env("GUILDHALL_PUBLIC_URL", issuer);
        mail.inspect(|mail| mail.serve(&mut node));
        node
    }));
    nodes[0].game("arena");
    nodes
}

/// HAProxy, with the configuration from the docs.
pub struct Balancer {
    pub http: Http,
    _process: Process,
    _folder: TempDir,
}

impl Balancer {
    pub fn start(edges: [&Server; 2]) -> Self {
        let folder = TempDir::new().unwrap();
        let http = Http::new(free_address());
        let config = blocks(&page("docs/cluster.md"), "haproxy")[0]
            .replace("bind :7700", &format!("bind {}", http.address))
            .replace("edge1.internal:7700", &edges[0].address)
            .replace("edge2.internal:7700", &edges[1].address)
            .replace("maxconn 100000", "maxconn 400");
        let path = folder.path().join("haproxy.cfg");
        fs::write(&path, config).unwrap();
        let haproxy =
            Command::new("haproxy").arg("-db").arg("-f").arg(path).stdin(Stdio::null()).spawn();
        let _process = Process(haproxy.expect("haproxy is missing; scripts/test installs it"));
        eventually("the balancer answers", || http.is_ready());
        Self { http, _process, _folder: folder }
    }
}

/// A certificate for 127.0.0.1 that is its own authority, in `cert.pem` and `key.pem`.
pub fn certificate() -> TempDir {
    let folder = TempDir::new().unwrap();
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    fs::write(folder.path().join("cert.pem"), made.cert.pem()).unwrap();
    fs::write(folder.path().join("key.pem"), made.signing_key.serialize_pem()).unwrap();
    folder
}
