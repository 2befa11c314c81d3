//! Probes call the routers directly, through any node and many at once. They check the routers'
//! copies more sharply than a client can, because they also go through nodes that are paused or cut
//! off.

use std::{collections::BTreeMap, sync::Arc};

use guildhall_model::{Cell, Topic, peer::Entry};
use guildhall_realtime::Node;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use crate::{
    cluster::{Cluster, DAY},
    store::{Database, version},
    world::World,
};

const TYPE: &str = "probe";
const TOPICS: usize = 3;
const KEYS: usize = 3;
/// The text of each message begins with this, and ends with a number that no other has.
pub const NUMBERED: &str = "number ";

/// The greatest stamp at each key of each topic.
type Stamps = BTreeMap<(Topic, String), i64>;

#[derive(Default)]
pub struct Probes {
    acknowledged: Mutex<Stamps>,
    /// What snapshots have shown. A write may be shown although its call failed.
    shown: Mutex<Stamps>,
}

fn log() -> Topic {
    Topic::chat("probes")
}

fn raise(stamps: &Mutex<Stamps>, topic: &Topic, cell: &Cell) {
    let mut stamps = stamps.lock();
    let stamp = stamps.entry((topic.clone(), cell.key.clone())).or_default();
    *stamp = cell.timestamp.max(*stamp);
}

/// Returns a key that `cells` have in an older version than `least`.
fn first_behind(least: &Stamps, topic: &Topic, cells: &[Cell]) -> Option<String> {
    let is_reached =
        |key: &str, stamp| cells.iter().any(|cell| cell.key == key && cell.timestamp >= stamp);
    let mut stamps = least.iter().filter(|((other, _), _)| other == topic);
    let behind = stamps.find(|((_, key), stamp)| !is_reached(key, **stamp));
    behind.map(|((_, key), stamp)| format!("{topic} {key}={stamp}"))
}

impl Probes {
    pub async fn run(self: &Arc<Self>, cluster: &Cluster, until: Instant) {
        let world = &cluster.world;
        while Instant::now() < until {
            sleep(world.millis(0..500)).await;
            let topic = Topic::trusted(format!("custom/probe/{}", world.below(TOPICS)));
            let number = world.next_number();
            let kind = world.below(8);
            // An entry is tried up to three times, and the tries may overlap.
            for _ in 0..if kind == 0 { 1 + world.below(3) } else { 1 } {
                let nodes = cluster.nodes();
                let Some(node) = world.pick(&nodes) else { continue };
                let Some(realtime) = node.realtime() else { continue };
                let (probes, world, topic) = (self.clone(), world.clone(), topic.clone());
                node.process.env().spawn(async move {
                    match kind {
                        0 => append(&world, &realtime, number).await,
                        1..=3 => probes.post(&world, &realtime, &topic, number).await,
                        4..=5 => probes.read(&world, &realtime, &topic).await,
                        _ => probes.take_snapshot(&world, &realtime, &topic).await,
                    }
                });
            }
        }
    }

    async fn post(&self, world: &World, node: &Node, topic: &Topic, number: u32) {
        let cell = Cell::new(TYPE, world.below(KEYS).to_string(), "", number.into());
        if node.post(topic, vec![cell.clone()]).await.is_ok() {
            raise(&self.acknowledged, topic, &cell);
        }
    }

    async fn read(&self, world: &World, node: &Node, topic: &Topic) {
        let acknowledged = self.acknowledged.lock().clone();
        let Ok(cells) = node.cells_of_type(topic, TYPE).await else { return };
        if let Some(write) = first_behind(&acknowledged, topic, &cells) {
            world.fail(format!("promise 1: a read lacks the acknowledged write {write}"));
        }
    }

    async fn take_snapshot(&self, world: &World, node: &Node, topic: &Topic) {
        let acknowledged = self.acknowledged.lock().clone();
        let shown = self.shown.lock().clone();
        let Ok(cells) = node.snapshot(topic).await else { return };
        if let Some(write) = first_behind(&acknowledged, topic, &cells) {
            world.fail(format!("promise 2: a snapshot lacks the acknowledged write {write}"));
        }
        if let Some(write) = first_behind(&shown, topic, &cells) {
            world.fail(format!("promise 3: a snapshot lacks {write}, which an earlier one had"));
        }
        cells.iter().for_each(|cell| raise(&self.shown, topic, cell));
    }
}

async fn append(world: &World, node: &Node, number: u32) {
    sleep(world.millis(if world.chance(0.5) { 0..10 } else { 0..8000 })).await;
    let text = format!("{NUMBERED}{number}");
    let entry = Entry {
        key: "message".into(),
        value: serde_json::json!({"text": text}).to_string(),
        lifetime: guildhall_model::micros(DAY),
        retry_key: format!("{number:08}"),
        index_topic: format!("log/probes/{}", number % 2),
        ..Entry::default()
    };
    let started = Instant::now();
    let outcome = node.append(&log(), entry).await;
    world.note(format_args!(
        "a probe appends {text}: {:?}",
        outcome.as_ref().map(|appended| &appended.id).ok()
    ));
    let database = world.database.lock();
    let is_stored = database.cells(&log()).any(|cell| text_of(cell).as_ref() == Some(&text));
    // A node that was paused for days finishes its call after the entry has expired.
    if outcome.is_ok() && !is_stored && started.elapsed() < DAY / 2 {
        drop(database);
        world.fail(format!("promise 1: {text} was acknowledged, and is not stored"));
    }
}

fn text_of(cell: &Cell) -> Option<String> {
    let message: serde_json::Value = serde_json::from_str(&cell.value).ok()?;
    Some(message["text"].as_str().filter(|text| text.starts_with(NUMBERED))?.into())
}

/// Checks that no retry has made a second message. Without faults, even while routers come and go,
/// the messages must also have been stored in the order of their ids.
pub fn check_logs(database: &Database, is_fault_free: bool) -> Result<(), String> {
    for (topic, cells) in database.topics.iter().filter(|(topic, _)| topic.is_log()) {
        let mut ids = BTreeMap::new();
        let mut last_stored_at = None;
        for cell in cells.iter() {
            let Some(text) = text_of(cell) else { continue };
            if let Some(other) = ids.insert(text, &cell.r#type) {
                return Err(format!(
                    "promise 5: {topic} has {cell:?}, and the same text as {other}"
                ));
            }
            let stored_at = Some(database.first_writes[&version(topic, cell)].0);
            if is_fault_free && stored_at < last_stored_at {
                return Err(format!("promise 3: {cell:?} was stored in {topic} before a lower id"));
            }
            last_stored_at = stored_at;
        }
    }
    Ok(())
}
