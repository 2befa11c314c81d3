//! The systems under test. Each module sets up one server, and implements a client for its
//! protocol.

pub mod cassandra;
mod centrifugo;
pub mod guildhall;
mod nakama;
mod nats;
mod postgres;
mod redis;

use anyhow::{Context, Result};
use async_trait::async_trait;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::{
    Bench,
    checker::Recorder,
    machine::Server,
    wire::Task,
    workload::{Scene, Workload},
};

pub const GUILDHALL: &str = "Guildhall";
pub const CENTRIFUGO: &str = "Centrifugo";
pub const NAKAMA: &str = "Nakama";
pub const NATS: &str = "NATS";
pub const REDIS: &str = "Redis";

/// The note for a system that is not run.
const SKIPPED: &str = "skipped: no program was given";

#[async_trait(?Send)]
pub trait System {
    fn name(&self) -> &'static str;

    fn version(&self) -> Result<String>;

    fn supports(&self, scene: Scene) -> bool;

    /// Starts the server. It keeps the data from its earlier starts.
    async fn start(&self) -> Result<Server>;

    /// Creates the accounts, friendships and rooms of a workload. It is called once for each
    /// workload, while the server is running.
    async fn prepare(&self, workload: &Workload) -> Result<Box<dyn Connector>>;
}

/// Connects the players of one workload to one system. It holds their credentials, if the system
/// needs any.
#[async_trait(?Send)]
pub trait Connector {
    /// Connects the player that `recorder` names. Returns when the player is subscribed to all
    /// later deliveries, and has received any initial state that the system sends.
    async fn connect_player(&self, workload: &Workload, recorder: Recorder) -> Result<Client>;

    /// Reads the data that connecting will read. The growth of the server's caches is then not
    /// counted as memory for connections.
    async fn fill_caches(&self, _: &Workload) -> Result<()> {
        Ok(())
    }

    /// Returns a connector for the same players that opens their streams over gRPC. `None` means
    /// that the system cannot do that.
    fn over_grpc(&self) -> Option<Box<dyn Connector>> {
        None
    }
}

/// The numbers of the payloads that a client still has to send.
pub type SendQueue = UnboundedReceiver<usize>;

/// One player's client. It stays connected until this value is dropped.
pub struct Client {
    queue: UnboundedSender<usize>,
    _task: Task,
}

impl Client {
    pub fn spawn<F>(recorder: Recorder, run: impl FnOnce(Recorder, SendQueue) -> F) -> Self
    where
        F: Future<Output = Result<()>> + 'static,
    {
        let (queue, receiver) = unbounded_channel();
        let running = run(recorder.clone(), receiver);
        let task =
            Task::spawn(async move { running.await.unwrap_or_else(|error| recorder.fail(error)) });
        Self { queue, _task: task }
    }

    pub fn send(&self, number: usize) {
        // This fails only if the task has ended, and the task has then reported its error to the
        // checker.
        let _ = self.queue.send(number);
    }
}

/// Returns Guildhall and the peers whose programs were given. It starts and stops each peer once, so
/// that a broken one shows before anything is measured. It notes the versions in the results, and
/// notes the other peers as skipped.
pub async fn all(bench: &Bench) -> Result<Vec<Box<dyn System + '_>>> {
    let options = &bench.options;
    let mut systems: Vec<Box<dyn System>> = vec![Box::new(guildhall::Guildhall::new(bench)?)];
    if let Some(program) = &options.centrifugo {
        systems.push(Box::new(centrifugo::Centrifugo::new(&bench.machine, program)?));
    }
    if let Some((program, postgres)) = options.nakama.as_ref().zip(options.postgres.as_ref()) {
        let nakama = nakama::Nakama::new(&bench.machine, program, postgres);
        systems.push(Box::new(nakama.context("PostgreSQL cannot be set up")?));
    }
    if let Some(program) = &options.nats {
        systems.push(Box::new(nats::Nats::new(&bench.machine, program)?));
    }
    if let Some(program) = &options.redis {
        systems.push(Box::new(redis::Redis::new(&bench.machine, program)?));
    }
    for name in [CENTRIFUGO, NAKAMA, NATS, REDIS] {
        bench.results.note(name, SKIPPED.into());
    }
    for system in &systems {
        let name = system.name();
        if name != GUILDHALL {
            eprintln!("{name}: trying its start");
            system.start().await.with_context(|| format!("{name} does not start"))?;
        }
        let version = system.version().with_context(|| format!("{name} gives no version"))?;
        bench.results.note(name, version);
    }
    Ok(systems)
}
