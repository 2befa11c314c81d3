//! The features, each a translation of calls into cells, links and records, and the transports
//! that serve them.

mod accounts;
mod auth;
mod cleanup;
mod drain;
mod friends;
mod games;
mod paging;
mod presence;
mod routes;
mod topics;
mod transport;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::{StreamExt, TryStreamExt, stream};
use guildhall_env::Env;
use guildhall_model::{Cell, Result, Topic, limits::BATCH_CELLS_MAX};
use guildhall_realtime::{Node, NodeOptions};
use guildhall_store::{Records, Store, Wills};

pub use transport::{Audience, serve};

/// How many store operations one call has under way at once: enough to share syncs to disk.
const CONCURRENCY: usize = 64;

pub struct Settings {
    pub admin_key: String,
    pub cluster_secret: String,
    pub rate_limits: bool,
    pub token_lifetime: Duration,
    pub friends_max: usize,
}

/// What every feature works with.
pub struct Api {
    env: Env,
    settings: Settings,
    store: Arc<dyn Store>,
    records: Records,
    wills: Arc<Wills>,
    node: Arc<Node>,
    drain: drain::Drain,
    auth: auth::Auth,
    topic_sizes: topics::Sizes,
    turns: topics::Turns,
    connections: presence::Connections,
}

impl Api {
    /// Joins the cluster. On the embedded store, it first cleans up after earlier runs.
    pub async fn start(
        env: Env,
        store: Arc<dyn Store>,
        settings: Settings,
        node: NodeOptions,
    ) -> Result<Arc<Self>> {
        let records = Records::new(env.clone(), store.clone());
        let api = Arc::new(Self {
            // First, so that a node with the wrong secret never joins.
            auth: auth::Auth::load(&env, &records, &settings).await?,
            node: Node::start(env.clone(), store.clone(), node).await?,
            wills: Wills::new(env.clone(), store.clone()),
            drain: drain::Drain::default(),
            topic_sizes: topics::Sizes::default(),
            turns: topics::Turns::default(),
            connections: presence::Connections::default(),
            env,
            settings,
            store,
            records,
        });
        cleanup::start(&api).await?;
        api.env.spawn(presence::restore_online(api.clone()));
        Ok(api)
    }

    /// Why the node should be sent no new clients, if it should not.
    pub fn readiness(&self) -> Result<(), &'static str> {
        if self.store.is_broken() {
            return Err("a write to disk failed; the server must be restarted");
        }
        self.node.readiness()
    }

    /// Stores and broadcasts cells with distinct addresses.
    async fn post(&self, topic: Topic, cells: Vec<Cell>) -> Result<()> {
        self.node.post(topic, cells).await
    }

    async fn post_all(&self, topics: BTreeMap<Topic, Vec<Cell>>) -> Result<()> {
        let mut posts = Vec::new();
        for (topic, mut cells) in topics {
            while !cells.is_empty() {
                let rest = cells.split_off(cells.len().min(BATCH_CELLS_MAX));
                posts.push(self.post(topic.clone(), std::mem::replace(&mut cells, rest)));
            }
        }
        concurrently(posts).await.map(drop)
    }
}

/// Runs a bounded number of steps at a time. Gives their results in order, or the first error.
fn concurrently<T, F: Future<Output = Result<T>>>(
    steps: impl IntoIterator<Item = F>,
) -> stream::TryCollect<stream::Buffered<stream::Iter<std::vec::IntoIter<F>>>, Vec<T>> {
    stream::iter(Vec::from_iter(steps)).buffered(CONCURRENCY).try_collect()
}
