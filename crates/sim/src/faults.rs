//! Injects faults, and makes planned changes to the cluster. A planned change should not disturb
//! any client.

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use guildhall_model::{Cell, Topic, micros};
use guildhall_realtime::LEASE_PERIOD;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::{
    cluster::{Cluster, DRAIN_DEADLINE, Node, SKEW_MAX},
    promises,
    world::World,
};

/// The size of a large clock error. A machine has such an error when it mistakes local time for
/// UTC.
const CLOCK_ERROR: Duration = Duration::from_secs(8 * 3600);
/// A game's server uses the time that a node told it for this long, so a clock error outlasts its
/// fault.
const CLOCK_MEMORY: Duration = Duration::from_secs(60);

/// Starts faults and planned changes at random times during `within`. Returns when all of them have
/// ended.
pub async fn inject(cluster: &Arc<Cluster>, within: Duration, clients: &[Arc<str>]) {
    let world = &cluster.world;
    let anytime = || sleep(world.millis(0..within.as_millis() as u64));
    let count = if world.chance(0.15) { 0 } else { 1 + world.below(6) };
    let faults = join_all((0..count).map(|_| async {
        anytime().await;
        if let Some(node) = world.pick(&cluster.nodes()).filter(|node| node.process.is_running()) {
            let index = world.history.lock().begin_fault();
            fault(cluster, node, clients, index).await;
            world.history.lock().end_fault(index);
        }
    }));
    let changes = async {
        for _ in 0..world.below(3) {
            sleep(world.millis(0..within.as_millis() as u64 / 2)).await;
            planned_change(cluster).await;
        }
    };
    tokio::join!(biased; faults, changes);
}

async fn fault(cluster: &Cluster, node: &Node, clients: &[Arc<str>], index: usize) {
    let world = &cluster.world;
    let name = &node.process.name;
    let duration = world.millis(if world.chance(0.5) { 100..5000 } else { 5000..30_000 });
    let until = Instant::now() + duration;
    let nodes = Vec::from_iter(cluster.nodes().into_iter().map(|node| node.process.name));
    let other = world.pick(&nodes).unwrap_or(name);
    let note = |what: &str| world.note(format_args!("FAULT {name} {what} for {duration:?}"));
    let isolate = |others: &[Arc<str>]| {
        for other in others {
            world.network.lock().block(name, other, until);
            world.network.lock().block(other, name, until);
        }
    };
    let fail_store_calls = |machines: &[Arc<str>], probability| {
        world
            .database
            .lock()
            .store_faults
            .extend(machines.iter().map(|machine| (machine.clone(), (until, probability))));
    };
    match world.below(15) {
        kind @ 0..=2 => {
            note(if kind == 0 { "loses power" } else { "is killed" });
            if kind == 0 {
                isolate(&[&nodes, clients].concat());
            }
            world.history.lock().has_killed_a_router |= !node.roles.proxy;
            node.process.kill();
            promises::expect_players_go_offline(world, name, index);
            sleep(duration).await;
            return cluster.start_node(name, node.roles);
        }
        3 => {
            note("is paused");
            return node.process.pause(duration).await;
        }
        4 => {
            note(&format!("cannot send to {other}"));
            world.network.lock().block(name, other, until);
        }
        5 => {
            note("is cut off from the other nodes");
            isolate(&nodes);
            if duration > 2 * LEASE_PERIOD {
                sleep(2 * LEASE_PERIOD).await;
                if node.roles.proxy && world.history.lock().has_one_fault() && node.is_ready() {
                    world.fail(format!(
                        "promise 4: {name} serves though it cannot hear a live router"
                    ));
                }
            }
        }
        6 => {
            note("is cut off from the store");
            fail_store_calls(std::slice::from_ref(name), 1.0);
        }
        7 => {
            let probability = *world.pick(&[0.1, 0.4, 1.0]).unwrap_or(&1.0);
            note(&format!(
                "and all the others see store calls fail with probability {probability}"
            ));
            fail_store_calls(&nodes, probability);
        }
        8 => {
            note("and all the others have a slow network");
            world.network.lock().slow_until = Some(until);
        }
        9 => {
            note("has its connections reset");
            return world.network.lock().reset(name);
        }
        10 => {
            note("is cut off from the clients");
            isolate(clients);
        }
        11 => {
            // The pause is longer than the time for which other nodes watch a dead node's wills.
            // Sometimes it is also longer than the lifetime of an `online` marker.
            let duration =
                world.millis(if world.chance(0.8) { 45_000..120_000 } else { 300_000..400_000 });
            world.note(format_args!("FAULT {name} is paused for {duration:?}"));
            node.process.pause(duration).await;
            if world.chance(0.5) {
                sleep(world.millis(0..40)).await;
                // If the process is already dead, it has just finished a drain, and the node has
                // already been restarted.
                if !node.process.is_killed() {
                    world.note(format_args!("FAULT {name} is killed as it resumes"));
                    node.process.kill();
                    cluster.start_node(name, node.roles);
                }
            }
            return;
        }
        12 => {
            world.note(format_args!("FAULT {name} has its clock stepped within the usual skew"));
            return node.process.draw_skew(SKEW_MAX);
        }
        13 => {
            let error = if world.chance(0.6) { micros(CLOCK_ERROR) } else { -micros(CLOCK_ERROR) };
            note(&format!("has its clock {error} microseconds ahead"));
            world.history.lock().begin_wrong_clock(index);
            node.process.set_clock_error(error);
            sleep(duration).await;
            node.process.set_clock_error(0);
            return sleep(CLOCK_MEMORY).await;
        }
        _ => return store_unknown_tasks(world, name),
    }
    sleep_until(until).await;
}

/// Stores a job and a will of an unknown kind. A newer release could leave such tasks behind when
/// it is rolled back.
fn store_unknown_tasks(world: &World, machine: &Arc<str>) {
    let database = &mut *world.database.lock();
    let number = world.next_number();
    let now = world.now();
    let job =
        Cell::new(format!("{now:016x}"), "unknown", format!(r#"[{{"unknown":{number}}},0]"#), now);
    let mut tasks = vec![(Topic::trusted("log/jobs"), job)];

    let map = promises::record(database, "cluster/");
    let members = Vec::from_iter(map["members"].as_object().into_iter().flat_map(|all| all.keys()));
    if let Some(node) = world.pick(&members) {
        let will =
            Cell::new("will", format!("!{number}"), format!(r#"{{"unknown":{number}}}"#), now);
        tasks.push((Topic::trusted(format!("will/{node}/0")), will));
    }
    for (topic, cell) in tasks {
        world.history.lock().unknown_tasks.push(cell.value.clone());
        database.merge(world, machine, &topic, cell, None);
    }
}

async fn planned_change(cluster: &Cluster) {
    let world = &cluster.world;
    if world.chance(0.4) {
        return cluster.add_router();
    }
    let nodes = cluster.nodes();
    let Some(node) = world.pick(&nodes).filter(|_| nodes.iter().all(Node::is_ready)) else {
        return;
    };
    world.note(format_args!("{} drains", node.process.name));
    let started = Instant::now();
    world.history.lock().has_drained = true;
    match timeout(Duration::from_secs(900), node.drain()).await {
        Ok(true)
            if started.elapsed() > DRAIN_DEADLINE
                && world.history.lock().is_fault_free_since(started) =>
        {
            world.fail(format!("promise 7: {} missed its deadline", node.process.name));
        }
        Ok(true) => cluster.start_node(&node.process.name, node.roles),
        // A fault killed the node during the drain. That fault also restarts the node.
        Ok(false) => {}
        Err(_) => world.fail(format!("promise 7: {} never finished draining", node.process.name)),
    }
}
