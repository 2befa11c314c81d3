//! Stores the samples by measure and by subject. A subject is what was measured, such as a system
//! or a size.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::Result;
use indexmap::IndexMap;

pub const PRESENCE_DELIVERIES: &str = "presence to friends at the peak: deliveries a CPU-second";
pub const PRESENCE_RATE: &str = "presence changes a second at the peak";
pub const PRESENCE_LOAD: &str = "presence: the load's share of its core, in %";
pub const STEADY_RATE: &str = "the steady rate, in changes a second";
pub const STEADY_P99: &str = "presence at the steady rate: p99 in ms";
pub const STEADY_DELIVERIES: &str = "presence at the steady rate: deliveries a CPU-second";
pub const MEMORY: &str = "KiB for each player's WebSocket";
pub const MEMORY_AFTER_USE: &str =
    "KiB for each player after a reconnection and a change, caches included";
pub const MEMORY_OVER_GRPC: &str = "KiB for each player's gRPC connection";
pub const CONNECT_BYTES: &str = "bytes on the wire for a connect";
pub const DELIVERY_BYTES: &str = "bytes on the wire for a presence delivery";
pub const RECONNECTION: &str = "seconds until everyone has reconnected";
pub const CHAT_RATE: &str = "stored messages a second in rooms of 50";
pub const CHAT_COST: &str = "stored messages a CPU-second";
pub const CHAT_LOAD: &str = "chat: the load's share of its core, in %";
pub const WRITE_RATE: &str = "synced writes a second";
pub const WRITE_COST: &str = "synced writes a CPU-second";
pub const WRITE_LOAD: &str = "writes: the load's share of its core, in %";
pub const HALL_DELIVERIES: &str = "one room of 9,000: deliveries a CPU-second";
pub const HALL_RATE: &str = "one room: messages a second at the peak";
pub const HALL_LOAD: &str = "one room: the load's share of its core, in %";
pub const SUBSCRIPTIONS: &str = "subscriptions a router CPU-second";

pub const SMALL: &str = "the first size";
pub const LARGE: &str = "ten times that";
pub const CONNECTIONS_COST: &str = "950 connections: CPU µs for a message";
pub const CONNECTIONS_MEMORY: &str = "950 connections: KiB for each";
pub const HISTORY_SEND: &str = "30,000 messages: CPU µs to send one";
pub const HISTORY_READ: &str = "30,000 messages: CPU µs to read a page";
pub const SIGN_UP: &str = "100,000 accounts: CPU µs for a sign-up";
pub const SIGN_IN: &str = "100,000 accounts: CPU µs for a sign-in";

pub const WARM_SIGN_UP: &str = "a sign-up";
pub const WARM_CONNECT: &str = "a connect and a disconnect";
pub const WARM_PRESENCE: &str = "a presence change";
pub const WARM_MESSAGE: &str = "a message in a team of 50";
pub const COLD_CONNECT: &str = "cold: a connect and a disconnect";
pub const COLD_PRESENCE: &str = "cold: a presence change";
pub const COLD_MESSAGE: &str = "cold: a message in a team of 50";
pub const CLUSTER_CPU: [&str; 3] = ["api,proxy µs", "router µs", "Cassandra µs"];
pub const STATEMENTS: &str = "Cassandra's statements";
pub const ROUTER_KILLED: &str = "one of two routers is killed";

pub const LAUNCH: &str = "launch day";
pub const LAUNCH_P99: &str = "p99 until an arrival is answered, in ms";
pub const SOAK_MEMORY: &str = "memory in MiB";
pub const SOAK_DISK: &str = "disk in MiB";

const FILE: &str = "samples.json";

type Samples = BTreeMap<String, IndexMap<String, Vec<f64>>>;

#[derive(Default)]
pub struct Results {
    samples: RefCell<Samples>,
    /// A note for each system, which gives its version or says that it was skipped.
    notes: RefCell<BTreeMap<String, String>>,
    /// The measures that this run has sampled. The first new sample of a measure removes the
    /// samples from earlier runs.
    fresh: RefCell<BTreeSet<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub median: f64,
    pub least: f64,
    pub most: f64,
}

impl Results {
    pub fn load(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder)?;
        if !folder.join(FILE).exists() {
            return Ok(Self::default());
        }
        let (samples, notes) = serde_json::from_slice(&std::fs::read(folder.join(FILE))?)?;
        Ok(Self { samples, notes, ..Self::default() })
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        let json = serde_json::to_vec_pretty(&(&self.samples, &self.notes))?;
        Ok(std::fs::write(folder.join(FILE), json)?)
    }

    /// Adds a sample, unless `value` is not finite. That happens when a period was too short for
    /// the CPU clock to advance.
    pub fn record(&self, measure: &str, subject: &str, value: f64) {
        let mut samples = self.samples.borrow_mut();
        let subjects = samples.entry(measure.into()).or_default();
        if self.fresh.borrow_mut().insert(measure.into()) {
            subjects.clear();
        }
        subjects.entry(subject.into()).or_default().extend(value.is_finite().then_some(value));
    }

    pub fn note(&self, subject: &str, text: String) {
        self.notes.borrow_mut().insert(subject.into(), text);
    }

    pub fn notes(&self) -> Vec<String> {
        self.notes.borrow().iter().map(|(subject, text)| format!("{subject} {text}")).collect()
    }

    pub fn subjects(&self, measure: &str) -> Vec<String> {
        self.samples.borrow().get(measure).into_iter().flat_map(IndexMap::keys).cloned().collect()
    }

    pub fn samples(&self, measure: &str, subject: &str) -> Vec<f64> {
        let samples = self.samples.borrow();
        samples.get(measure).and_then(|subjects| subjects.get(subject)).cloned().unwrap_or_default()
    }

    pub fn spread(&self, measure: &str, subject: &str) -> Option<Spread> {
        let mut samples = self.samples(measure, subject);
        samples.sort_by(f64::total_cmp);
        let least = *samples.first()?;
        let most = *samples.last()?;
        let count = samples.len();
        Some(Spread { median: samples[(count - 1) / 2].midpoint(samples[count / 2]), least, most })
    }

    pub fn median(&self, measure: &str, subject: &str) -> Option<f64> {
        Some(self.spread(measure, subject)?.median)
    }
}
