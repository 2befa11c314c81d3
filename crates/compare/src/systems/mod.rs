//! The servers that are compared: how each is set up, and how a player speaks its protocol.

mod centrifugo;
pub mod guildhall;
mod nakama;
mod nats;
mod postgres;
mod redis;

use anyhow::Result;
use async_trait::async_trait;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::{
    Bench,
    machine::Server,
    scene::{Cast, Scene},
    tally::Ear,
    wire::Task,
};

pub const GUILDHALL: &str = "Guildhall";
pub const CENTRIFUGO: &str = "Centrifugo";
pub const NAKAMA: &str = "Nakama";
pub const NATS: &str = "NATS";
pub const REDIS: &str = "Redis";

#[async_trait(?Send)]
pub trait System {
    fn name(&self) -> &'static str;

    fn version(&self) -> Result<String>;

    fn plays(&self, scene: Scene) -> bool;

    /// On the data that earlier runs left.
    async fn start(&self) -> Result<Server>;

    /// Makes the accounts, friendships and rooms, once, on the running server.
    async fn prepare(&self, cast: &Cast) -> Result<Box<dyn Troupe>>;
}

/// A cast's accounts in one system.
#[async_trait(?Send)]
pub trait Troupe {
    /// Returns once the player will get everything, and holds whatever state the system sends.
    async fn join(&self, cast: &Cast, ear: Ear) -> Result<Member>;

    /// Reads what connecting will read, so that a cache which fills is not taken for connections.
    async fn fill_caches(&self, _: &Cast) -> Result<()> {
        Ok(())
    }

    /// The same players with their streams over gRPC, where that is possible.
    fn over_grpc(&self) -> Option<Box<dyn Troupe>> {
        None
    }
}

/// The numbers that a player is to send.
pub type Lines = UnboundedReceiver<usize>;

/// A player, who is connected until this is dropped.
pub struct Member {
    lines: UnboundedSender<usize>,
    _task: Task,
}

impl Member {
    pub fn spawn<F>(ear: Ear, act: impl FnOnce(Ear, Lines) -> F) -> Self
    where
        F: Future<Output = Result<()>> + 'static,
    {
        let (lines, unspoken) = unbounded_channel();
        let acting = act(ear.clone(), unspoken);
        let task = Task::spawn(async move { acting.await.unwrap_or_else(|error| ear.fail(error)) });
        Self { lines, _task: task }
    }

    pub fn say(&self, number: usize) {
        // A task that has ended has told the tally why.
        let _ = self.lines.send(number);
    }
}

/// Those whose programs were given. It notes the others as skipped.
pub fn all(bench: &Bench) -> Result<Vec<Box<dyn System + '_>>> {
    let options = &bench.options;
    let mut systems: Vec<Box<dyn System>> = vec![Box::new(guildhall::Guildhall::new(bench)?)];
    if let Some(program) = &options.centrifugo {
        systems.push(Box::new(centrifugo::Centrifugo::new(&bench.machine, program)?));
    }
    if let Some((program, postgres)) = options.nakama.as_ref().zip(options.postgres.as_ref()) {
        systems.push(Box::new(nakama::Nakama::new(&bench.machine, program, postgres)?));
    }
    if let Some(program) = &options.nats {
        systems.push(Box::new(nats::Nats::new(&bench.machine, program)?));
    }
    if let Some(program) = &options.redis {
        systems.push(Box::new(redis::Redis::new(&bench.machine, program)?));
    }
    for name in [GUILDHALL, CENTRIFUGO, NAKAMA, NATS, REDIS] {
        let version = systems.iter().find(|system| system.name() == name).map(|s| s.version());
        bench.results.note(name, version.unwrap_or(Ok("skipped: no program was given".into()))?);
    }
    Ok(systems)
}
