//! Every system in turn, round after round. A first round only finds roughly where each peak is.

use std::time::Duration;

use anyhow::Result;
use tokio::time::Instant;

use crate::{
    Bench,
    machine::Server,
    results::*,
    scene::{BATCH_KEYS, Cast, ROOM_SIZE, Scene},
    stage::{Stage, Step, describe},
    systems::{self, CENTRIFUGO, GUILDHALL, System, Troupe},
};

const COARSE_STEP: f64 = 1.6;
const FINE_STEP: f64 = 1.12;
/// More than this would overflow the system's queue of connections, and then wait a second.
const CONNECTING_AT_ONCE: usize = 4000;

/// One system in one scene.
struct Act<'a> {
    cast: &'a Cast,
    troupe: Box<dyn Troupe>,
    /// In sends a second, as last found.
    peak: f64,
}

pub async fn run(bench: &Bench) -> Result<()> {
    let casts = Vec::from_iter(bench.options.scenes.iter().map(|scene| cast(bench, *scene)));
    let mut entrants = Vec::new();
    for system in systems::all(bench)? {
        let (server, mut acts) = (system.start().await?, Vec::new());
        for cast in casts.iter().filter(|cast| system.plays(cast.scene)) {
            eprintln!("{}: setting up {:?}", system.name(), cast.scene);
            let troupe = system.prepare(cast).await?;
            let peak = scout(bench, &server, &*troupe, cast).await?;
            acts.push(Act { cast, troupe, peak });
        }
        entrants.push((system, acts));
    }
    entrants.retain(|(_, acts)| !acts.is_empty());

    // Guildhall is the slowest only where it has no peer.
    let friends =
        entrants.iter().flat_map(|(_, acts)| acts).filter(|act| act.cast.scene == Scene::Friends);
    let steady_rate = friends.map(|act| act.peak).reduce(f64::min).unwrap_or_default() / 2.0;
    for round in 1..=bench.options.rounds {
        for (system, acts) in &mut entrants {
            play(bench, &**system, acts, steady_rate, round).await?;
        }
    }
    Ok(())
}

fn cast(bench: &Bench, scene: Scene) -> Cast {
    let in_rooms = bench.size(40, 1) * ROOM_SIZE;
    match scene {
        Scene::Friends => Cast::friends(bench.graph.friend_lists(), bench.graph.players.len()),
        Scene::Rooms => Cast::rooms(in_rooms, in_rooms),
        Scene::Hall => Cast::hall(bench.size(9001, 30)),
        Scene::Keys => Cast::keys(),
    }
}

/// Sends a second that any system should manage.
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

async fn scout(bench: &Bench, server: &Server, troupe: &dyn Troupe, cast: &Cast) -> Result<f64> {
    let rate = gentle_rate(cast.scene);
    if bench.options.smoke {
        return Ok(rate / 10.0);
    }
    let mut stage = Stage::gather(server, troupe, cast).await?;
    stage.warm_up(rate).await?;
    let rough = stage.peak(rate, COARSE_STEP, step_time(bench) / 2).await?.offered;
    Ok(stage.peak(rough, FINE_STEP, step_time(bench)).await?.offered)
}

async fn play(
    bench: &Bench,
    system: &dyn System,
    acts: &mut [Act<'_>],
    steady_rate: f64,
    round: u8,
) -> Result<()> {
    let (name, mut server) = (system.name(), system.start().await?);
    let record = |measure, value| bench.results.record(measure, name, value);
    for act in acts {
        eprintln!("{name}: {:?}, round {round}", act.cast.scene);
        let is_friends = act.cast.scene == Scene::Friends;
        if let Some(troupe) = act.troupe.over_grpc().filter(|_| is_friends) {
            record(MEMORY_OVER_GRPC, gather(&server, &*troupe, act.cast).await?.1);
            // Memory that is freed would be used again, and not show.
            drop(server);
            server = system.start().await?;
        }
        let at_start = server.memory_bytes()?;
        let (mut stage, kib_each) = gather(&server, &*act.troupe, act.cast).await?;
        if is_friends {
            record(MEMORY, kib_each);
            // Centrifugo holds no state to send.
            if name != CENTRIFUGO {
                let started = Instant::now();
                stage.reconnect(CONNECTING_AT_ONCE).await?;
                record(RECONNECTION, started.elapsed().as_secs_f64());
            }
        }
        stage.warm_up(gentle_rate(act.cast.scene)).await?;
        if is_friends {
            server.settle().await;
            record(
                MEMORY_AFTER_USE,
                (server.memory_bytes()? - at_start) / 1024.0 / act.cast.players as f64,
            );
            let steady = stage.step(steady_rate, 2 * step_time(bench)).await;
            eprintln!("    {}", describe(steady_rate, &steady));
            let steady = steady?;
            record(STEADY_RATE, steady_rate);
            record(STEADY_P99, steady.p99.as_secs_f64() * 1000.0);
            record(STEADY_DELIVERIES, steady.deliveries_per_cpu_second());
        }
        let peak = match bench.options.smoke {
            true => stage.step(act.peak, step_time(bench)).await?,
            false => stage.peak(act.peak, FINE_STEP, step_time(bench)).await?,
        };
        act.peak = peak.offered;
        measures(act.cast.scene, &peak)
            .into_iter()
            .for_each(|(measure, value)| record(measure, value));
        if name == GUILDHALL {
            // Its players go offline a moment later, which must not count against the next scene.
            drop(stage);
            tokio::time::sleep(Duration::from_secs(bench.size(3, 0))).await;
        }
    }
    Ok(())
}

/// Also gives by how many KiB each player made the server grow.
pub async fn gather<'a>(
    server: &'a Server,
    troupe: &'a dyn Troupe,
    cast: &'a Cast,
) -> Result<(Stage<'a>, f64)> {
    if cast.scene == Scene::Friends {
        troupe.fill_caches(cast).await?;
    }
    server.settle().await;
    let before = server.memory_bytes()?;
    let stage = Stage::gather(server, troupe, cast).await?;
    Ok((stage, (server.memory_bytes()? - before) / 1024.0 / cast.players as f64))
}

fn measures(scene: Scene, peak: &Step) -> [(&'static str, f64); 3] {
    let (per_cpu_second, load) = (peak.deliveries_per_cpu_second(), peak.own_cpu * 100.0);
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
