//! Compares Guildhall with its peers. Each round measures every system, one after another. A trial
//! round comes first, and only estimates each peak.

use std::time::Duration;

use anyhow::Result;
use tokio::time::Instant;

use crate::{
    Bench,
    load::{LoadGenerator, Step, describe},
    machine::Server,
    results::*,
    systems::{CENTRIFUGO, Connector, GUILDHALL, System},
    wire::bytes_passed,
    workload::{BATCH_KEYS, ROOM_SIZE, Scene, Workload},
};

const COARSE_STEP: f64 = 1.6;
const FINE_STEP: f64 = 1.12;
/// More simultaneous connections would overflow the operating system's listen queue. A connection
/// that does not fit waits a second before it tries again.
const CONNECTING_AT_ONCE: usize = 4000;

/// One workload, prepared on one system.
struct Case<'a> {
    workload: &'a Workload,
    connector: Box<dyn Connector>,
    /// The peak that was found most recently, in sends per second.
    peak: f64,
}

pub async fn run(bench: &Bench, systems: &[Box<dyn System + '_>]) -> Result<()> {
    let workloads =
        Vec::from_iter(bench.options.scenes.iter().map(|scene| workload_for(bench, *scene)));
    let mut prepared = Vec::new();
    for system in systems {
        if !workloads.iter().any(|workload| system.supports(workload.scene)) {
            continue;
        }
        let server = system.start().await?;
        let mut cases = Vec::new();
        for workload in workloads.iter().filter(|workload| system.supports(workload.scene)) {
            eprintln!("{}: setting up {:?}", system.name(), workload.scene);
            let connector = system.prepare(workload).await?;
            let peak = estimate_peak(bench, &server, &*connector, workload).await?;
            cases.push(Case { workload, connector, peak });
        }
        prepared.push((system, cases));
    }

    // The steady rate is half the peak of the slowest system. Guildhall is the slowest only when it
    // runs without a peer.
    let friends = prepared
        .iter()
        .flat_map(|(_, cases)| cases)
        .filter(|case| case.workload.scene == Scene::Friends);
    let slowest_peak = friends.map(|case| case.peak).reduce(f64::min).unwrap_or_default();
    let steady_rate = bench.options.steady_rate.map_or(slowest_peak / 2.0, f64::from);
    for round in 1..=bench.options.rounds {
        for (system, cases) in &mut prepared {
            run_round(bench, system.as_ref(), cases, steady_rate, round).await?;
        }
    }
    Ok(())
}

fn workload_for(bench: &Bench, scene: Scene) -> Workload {
    let in_rooms = bench.size(40, 1) * ROOM_SIZE;
    match scene {
        Scene::Friends => Workload::friends(bench.graph.friend_lists(), bench.graph.players.len()),
        Scene::Rooms => Workload::rooms(in_rooms, in_rooms),
        Scene::Hall => Workload::hall(bench.size(9001, 30)),
        Scene::Keys => Workload::keys(),
    }
}

/// Returns a rate, in sends per second, that every system should sustain.
fn gentle_rate(scene: Scene) -> f64 {
    match scene {
        Scene::Friends => 1500.0,
        Scene::Rooms => 700.0,
        Scene::Hall | Scene::Keys => 30.0,
    }
}

fn step_time(bench: &Bench) -> Duration {
    Duration::from_millis(bench.size(3000, 200))
}

async fn estimate_peak(
    bench: &Bench,
    server: &Server,
    connector: &dyn Connector,
    workload: &Workload,
) -> Result<f64> {
    let rate = gentle_rate(workload.scene);
    if bench.options.smoke {
        return Ok(rate / 10.0);
    }
    let mut load = LoadGenerator::connect(server, connector, workload).await?;
    load.warm_up(rate).await?;
    let rough = load.peak(rate, COARSE_STEP, step_time(bench) / 2).await?.offered;
    if bench.options.steady_rate.is_some() {
        // Each round finds its own peak. Only the choice of a steady rate needs a better estimate.
        return Ok(rough);
    }
    Ok(load.peak(rough, FINE_STEP, step_time(bench)).await?.offered)
}

async fn run_round(
    bench: &Bench,
    system: &dyn System,
    cases: &mut [Case<'_>],
    steady_rate: f64,
    round: u8,
) -> Result<()> {
    let name = system.name();
    let mut server = system.start().await?;
    let record = |measure, value| bench.results.record(measure, name, value);
    let scenes = cases.len();
    for (index, case) in cases.iter_mut().enumerate() {
        eprintln!("{name}: {:?}, round {round}", case.workload.scene);
        let is_friends = case.workload.scene == Scene::Friends;
        if let Some(connector) = case.connector.over_grpc().filter(|_| is_friends) {
            let (load, cost) = connect_and_measure(&server, &*connector, case.workload).await?;
            record(MEMORY_OVER_GRPC, cost.memory_kib);
            drop(load);
            // The server is restarted because it would reuse the memory that it has just freed, and
            // the next measurement would then be too low.
            drop(server);
            server = system.start().await?;
        }
        let at_start = server.memory_bytes()?;
        let (mut load, cost) =
            connect_and_measure(&server, &*case.connector, case.workload).await?;
        if is_friends {
            record(MEMORY, cost.memory_kib);
            record(CONNECT_BYTES, cost.wire_bytes);
            // Reconnection is not measured for Centrifugo, because it has no state to send.
            if name != CENTRIFUGO {
                let started = Instant::now();
                load.reconnect(CONNECTING_AT_ONCE).await?;
                record(RECONNECTION, started.elapsed().as_secs_f64());
            }
        }
        load.warm_up(gentle_rate(case.workload.scene)).await?;
        if is_friends {
            server.settle().await;
            record(
                MEMORY_AFTER_USE,
                (server.memory_bytes()? - at_start) / 1024.0 / case.workload.players as f64,
            );
            let steady = load.step(steady_rate, 2 * step_time(bench)).await;
            eprintln!("    {}", describe(steady_rate, &steady));
            let steady = steady?;
            record(DELIVERY_BYTES, steady.bytes_per_delivery);
            record(STEADY_RATE, steady_rate);
            record(STEADY_P99, steady.p99.as_secs_f64() * 1000.0);
            record(STEADY_DELIVERIES, steady.deliveries_per_cpu_second());
        }
        let peak = match bench.options.smoke {
            true => load.step(case.peak, step_time(bench)).await?,
            false => load.peak(case.peak, FINE_STEP, step_time(bench)).await?,
        };
        case.peak = peak.offered;
        measures(case.workload.scene, &peak)
            .into_iter()
            .for_each(|(measure, value)| record(measure, value));
        if name == GUILDHALL && index + 1 < scenes {
            // Guildhall marks players offline a moment after they disconnect. That work must not be
            // counted in the next scene.
            drop(load);
            tokio::time::sleep(Duration::from_secs(bench.size(3, 0))).await;
        }
    }
    Ok(())
}

/// What connecting costs, for each player.
pub struct ConnectCost {
    /// The growth of the server's memory.
    pub memory_kib: f64,
    /// The TCP payload in both directions. It includes telling friends that the player is online.
    pub wire_bytes: f64,
}

/// Connects all players, and measures what that costs.
pub async fn connect_and_measure<'a>(
    server: &'a Server,
    connector: &'a dyn Connector,
    workload: &'a Workload,
) -> Result<(LoadGenerator<'a>, ConnectCost)> {
    if workload.scene == Scene::Friends {
        connector.fill_caches(workload).await?;
    }
    server.settle().await;
    let memory_before = server.memory_bytes()?;
    let bytes_before = bytes_passed();
    let load = LoadGenerator::connect(server, connector, workload).await?;
    let players = workload.players as f64;
    let memory_kib = (server.memory_bytes()? - memory_before) / 1024.0 / players;
    let wire_bytes = (bytes_passed() - bytes_before) as f64 / players;
    Ok((load, ConnectCost { memory_kib, wire_bytes }))
}

fn measures(scene: Scene, peak: &Step) -> [(&'static str, f64); 3] {
    let per_cpu_second = peak.deliveries_per_cpu_second();
    let load = peak.own_cpu * 100.0;
    match scene {
        Scene::Friends => [
            (PRESENCE_DELIVERIES, per_cpu_second),
            (PRESENCE_RATE, peak.sends),
            (PRESENCE_LOAD, load),
        ],
        Scene::Rooms => {
            [(CHAT_RATE, peak.sends), (CHAT_COST, peak.sends / peak.server_cpu), (CHAT_LOAD, load)]
        }
        Scene::Hall => {
            [(HALL_DELIVERIES, per_cpu_second), (HALL_RATE, peak.sends), (HALL_LOAD, load)]
        }
        Scene::Keys => [
            (WRITE_RATE, peak.sends * BATCH_KEYS as f64),
            (WRITE_COST, per_cpu_second),
            (WRITE_LOAD, load),
        ],
    }
}
