//! One seed: start a cluster, sign players in, let them play through faults, and let it all settle.

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use guildhall_client::{Endpoint, Player, Result, Transport};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::{
    accounts::Accounts,
    cluster::{ADMIN_KEY, Cluster, Node, SKEW_MAX},
    faults,
    host::Process,
    network::BALANCER,
    observer::Observer,
    promises,
    teams::Teams,
    workload::{self, GAME},
    world::World,
};

const PLAYERS: usize = 4;
const PLAY: Duration = Duration::from_secs(30);
const SETTLING_MAX: Duration = Duration::from_secs(120);
const RUN_MAX: Duration = Duration::from_secs(900);
const DEVICE_SKEW_MAX: Duration = Duration::from_secs(24 * 3600);

/// Returns a hash of all that happened.
pub fn run(seed: u64, verbose: bool) -> Result<u64, String> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    runtime.map_err(|error| error.to_string())?.block_on(async {
        let world = World::new(seed, verbose);
        let cluster = Cluster::start(&world);
        match timeout(RUN_MAX, story(&cluster)).await {
            Ok(Ok(())) => {}
            Ok(Err(error)) => world.fail(format!("setting up failed: {error}")),
            Err(_) => world.fail("it never finished".into()),
        }
        let outcome = world.outcome();
        // The network refers to the nodes, and they to the world.
        cluster.nodes().iter().for_each(|node| node.process.kill());
        let network = std::mem::take(&mut *world.network.lock());
        drop(network);
        outcome
    })
}

async fn story(cluster: &Arc<Cluster>) -> Result<()> {
    let world = &cluster.world;
    while !cluster.nodes().iter().all(Node::is_ready) {
        sleep(Duration::from_millis(250)).await;
    }
    let devices = Vec::from_iter(
        (0..=PLAYERS).map(|index| Process::new(world, &format!("device{index}"), DEVICE_SKEW_MAX)),
    );
    // With little patience, some calls are given up with their outcome unknown.
    let patience = Duration::from_secs(if world.chance(0.5) { 3 } else { 30 });
    let endpoint = |device: &Process, address: &str| {
        Endpoint::with_env(&format!("http://{address}"), device.env())
            .map(|endpoint| endpoint.patience(patience))
    };
    let admin = endpoint(&devices[PLAYERS], "edge0:81")?.admin(ADMIN_KEY);
    let key = admin.create_game(GAME).await?;
    let server = endpoint(&devices[PLAYERS], BALANCER)?.game_server(&key);
    let mut players = Vec::new();
    for device in &devices[..PLAYERS] {
        players.push(
            endpoint(device, BALANCER)?
                .sign_in_guest(GAME, &format!("{:-<32}", device.name))
                .await?,
        );
    }
    let ids = Vec::from_iter(players.iter().map(|player| player.id().to_owned()));
    for (one, other) in [(0, 1), (2, 3), (1, 2)] {
        players[one].request_friend(&ids[other]).await?;
        players[other].accept_friend(&ids[one]).await?;
    }
    let shared = endpoint(&devices[PLAYERS], BALANCER)?;
    let accounts = Accounts::set_up(world, &shared).await?;
    let teams = Teams::set_up(world, &shared, &admin, server.clone()).await?;

    let until = Instant::now() + PLAY;
    let playing = join_all(players.iter().map(|player| {
        let others = ids.iter().filter(|id| *id != player.id()).cloned().collect();
        workload::play(world.clone(), player.clone(), others, until)
    }));
    let connecting = join_all(
        players
            .iter()
            .chain(&players[..1])
            .chain(&teams.players)
            .map(|player| come_and_go(world, player, until)),
    );
    let machines = Vec::from_iter(devices.iter().map(|device| device.name.clone()));
    let (observers, ..) = tokio::join!(
            biased;
            connecting,
            playing,
            accounts.play(world, until),
    teams.play(world, until),
            workload::host(world.clone(), server, ids.clone(), until),
            faults::inflict(cluster, PLAY, &machines),
        );

    let last_landing = world.database.lock().last_landing;
    sleep_until(last_landing.unwrap_or(until) + Duration::from_millis(1)).await;
    let promised =
        || promises::check_at_rest(cluster, &observers).and_then(|()| teams.check_at_rest(world));
    settle(world, SETTLING_MAX, promised).await;
    // A job is due by the clock of the node that made it, and run by another's.
    settle(world, SETTLING_MAX + 2 * SKEW_MAX, || {
        accounts.check_at_rest(world).and_then(|()| promised())
    })
    .await;
    Ok(())
}

async fn settle(world: &World, within: Duration, check: impl Fn() -> Result<(), String>) {
    let started = Instant::now();
    while let Err(unmet) = check() {
        if started.elapsed() > within {
            return world.fail(unmet);
        }
        sleep(Duration::from_secs(2)).await;
    }
}

/// Connects, perhaps several times, so that syncs race with writes. Returns the last connection.
async fn come_and_go(world: &Arc<World>, player: &Player, until: Instant) -> Arc<Observer> {
    loop {
        let transport = if world.chance(0.5) { Transport::WebSocket } else { Transport::Grpc };
        let observer = Arc::new(Observer {
            player: player.id().into(),
            live: Mutex::new(player.connect(transport)),
        });
        let watching = world.runtime.spawn(observer.clone().watch(world.clone()));
        let leaves_at = Instant::now() + world.millis(0..40_000);
        if leaves_at > until {
            return observer;
        }
        sleep_until(leaves_at).await;
        watching.abort();
    }
}
