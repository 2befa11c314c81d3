//! The features, each a translation of calls into cells, links and records, and the transports
//! that serve them.

mod accounts;
mod audit;
mod auth;
pub mod backup;
mod cells;
mod chat;
mod cleanup;
mod drain;
mod entry_ids;
mod friends;
mod game_settings;
mod games;
mod gate;
mod imports;
mod inbox;
mod index;
mod jobs;
mod operators;
mod outside;
mod paging;
mod presence;
mod promotions;
mod reports;
mod rosters;
mod routes;
mod set_aside;
mod settings;
mod stamps;
mod teams;
mod topics;
mod transport;
mod webhooks;

use std::{
    sync::Arc,
    time::{Duration, UNIX_EPOCH},
};

use futures::{StreamExt, TryStreamExt, stream};
use guildhall_env::Env;
use guildhall_metrics::METRICS;
use guildhall_model::{Result, Timestamp};
use guildhall_realtime::{Node, NodeOptions};
use guildhall_store::{Records, Store, Wills};

pub use self::{
    accounts::{AgeBand, Provider},
    outside::{Mail, Mailer, Template, Web},
    settings::Settings,
    transport::{Audience, File, serve},
};

/// How many store operations one call has under way at once: enough to share syncs to disk.
const CONCURRENCY: usize = 64;

/// What every feature works with.
pub struct Api {
    env: Env,
    settings: Settings,
    store: Arc<dyn Store>,
    records: Records,
    wills: Arc<Wills>,
    node: Arc<Node>,
    drain: drain::Drain,
    gates: [gate::Gate; 2],
    auth: auth::Auth,
    standings: accounts::Standings,
    providers: accounts::Providers,
    game_settings: game_settings::Copies,
    origins: game_settings::origins::Origins,
    looks: audit::Looks,
    webhooks: webhooks::Copy,
    counts: promotions::Counts,
    job_cursors: jobs::Cursors,
    inbox_tallies: inbox::Tallies,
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
        transport::declare_metrics();
        jobs::declare_metrics();
        let api = Arc::new(Self {
            // First, so that a node with the wrong secret never joins.
            auth: auth::Auth::load(&env, &records, &settings).await?,
            node: Node::start(env.clone(), store.clone(), node).await?,
            wills: Wills::new(env.clone(), store.clone()),
            drain: drain::Drain::default(),
            gates: Default::default(),
            standings: accounts::Standings::default(),
            providers: accounts::Providers::new(&settings.providers),
            game_settings: game_settings::Copies::default(),
            origins: game_settings::origins::Origins::default(),
            looks: audit::Looks::default(),
            webhooks: webhooks::Copy::default(),
            counts: promotions::Counts::new(&env),
            job_cursors: jobs::Cursors::default(),
            inbox_tallies: inbox::Tallies::default(),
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
        api.env.spawn(jobs::run(api.clone(), jobs::Lane::General));
        api.env.spawn(set_aside::review_now_and_then(api.clone()));
        api.env.spawn(webhooks::open_lanes(api.clone()));
        Ok(api)
    }

    /// Why the node should be sent no new clients, if it should not.
    pub fn readiness(&self) -> Result<(), &'static str> {
        self.store.trouble().map_or_else(|| self.node.readiness(), Err)
    }

    fn metrics(&self) -> String {
        METRICS.ready.set(self.readiness().is_ok().into());
        METRICS.wills_waiting.set(self.wills.abandoned() as i64);
        self.node.set_gauges();
        guildhall_metrics::text()
    }
}

/// Runs a bounded number of steps at a time. Gives their results in order, or the first error.
fn concurrently<T, F: Future<Output = Result<T>>>(
    steps: impl IntoIterator<Item = F>,
) -> stream::TryCollect<stream::Buffered<stream::Iter<std::vec::IntoIter<F>>>, Vec<T>> {
    stream::iter(Vec::from_iter(steps)).buffered(CONCURRENCY).try_collect()
}

/// For people to read.
fn date(time: Timestamp) -> String {
    let time = UNIX_EPOCH + Duration::from_micros(time.max(0) as u64);
    humantime::format_rfc3339_seconds(time).to_string().replace('T', " ").replace('Z', " UTC")
}
