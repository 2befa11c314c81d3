//! Runs one seed. It starts a cluster, signs players in, lets them play while faults occur, and
//! waits for the cluster to settle. In some seeds, several days then pass and the players play
//! again.

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use guildhall_client::{
    Endpoint, GameServer, Player, Result,
    proto::{GameSettings, TeamKind},
};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::{
    accounts::Accounts,
    cluster::{ADMIN_KEY, Cluster, DAY, SKEW_MAX},
    faults,
    friend_group::FriendGroup,
    guilds::{self, Guilds},
    host::Process,
    network::BALANCER,
    observer::Observer,
    probes::{self, Probes},
    promises,
    teams::Teams,
    workload::{self, GAME},
    world::World,
};

const PLAYERS: usize = 4;
const PLAY: Duration = Duration::from_secs(30);
const PLAY_AGAIN: Duration = Duration::from_secs(12);
const SETTLING_MAX: Duration = Duration::from_secs(120);
const PHASE_DEADLINE: Duration = Duration::from_secs(3600);
const DEVICE_SKEW_MAX: Duration = Duration::from_secs(24 * 3600);

/// Runs one seed. Returns the hash of its trace, or its first failure.
pub fn run(seed: u64, verbose: bool) -> Result<u64, String> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    runtime.map_err(|error| error.to_string())?.block_on(async {
        let world = World::new(seed, verbose);
        let chat_idle = if world.chance(0.5) { 5 * SKEW_MAX } else { 7 * DAY };
        // With little memory, routers evict some copies all the time, or nearly all.
        *world.router_memory.lock() =
            *world.pick(&[3 << 10, 30 << 10, 64 << 20, 64 << 20]).expect("there are some");
        let cluster = Cluster::start(&world, chat_idle);
        if let Err(error) = run_scenario(&cluster).await {
            world.fail(error);
        }
        cluster.stop();
        world.outcome()
    })
}

async fn run_scenario(cluster: &Arc<Cluster>) -> Result<(), String> {
    let world = &cluster.world;
    let late = |_| "it never finished".to_owned();
    let scenario = timeout(PHASE_DEADLINE, Scenario::set_up(cluster)).await.map_err(late)?;
    let scenario = scenario.map_err(|error| format!("setting up failed: {error}"))?;

    let first_day = async {
        let until = Instant::now() + PLAY;
        let (observers, ..) = tokio::join!(
            biased;
            scenario.play(cluster, Vec::new(), until),
            scenario.accounts.play(world, until),
            scenario.friend_group.ban(world),
        );
        scenario.settle(cluster, &observers).await;
        observers
    };
    let mut observers = timeout(PHASE_DEADLINE, first_day).await.map_err(late)?;
    if world.outcome().is_err() || !world.chance(0.3) {
        return Ok(());
    }

    // The choices reach past the lifetimes of markers, records, leases and invitations, tombstones,
    // and notifications.
    let days = *world.pick(&[2, 3, 8, 13, 40]).expect("there are some");
    let is_down = world.chance(0.5);
    world.note(format_args!("FAULT {days} days go by; the nodes are down: {is_down}"));
    let fault = world.history.lock().begin_fault();
    cluster.let_time_pass(days * DAY, &scenario.devices, is_down).await;
    let later_day = async {
        world.history.lock().have_days_passed = true;
        cluster.until_ready().await;
        world.history.lock().end_fault(fault);
        observers.retain(|_| world.chance(0.5));
        let until = Instant::now() + PLAY_AGAIN;
        let (observers, ..) = tokio::join!(
            biased;
            scenario.play(cluster, observers, until),
            scenario.accounts.play_again(world, until),
            scenario.friend_group.check_ban_has_ended(world),
        );
        scenario.settle(cluster, &observers).await;
    };
    timeout(PHASE_DEADLINE, later_day).await.map_err(late)
}

/// All the clients that take part in a run.
struct Scenario {
    devices: Vec<Process>,
    server: GameServer,
    players: Vec<Player>,
    accounts: Accounts,
    teams: Teams,
    guilds: Guilds,
    friend_group: FriendGroup,
    probes: Arc<Probes>,
}

impl Scenario {
    async fn set_up(cluster: &Cluster) -> Result<Self> {
        let world = &cluster.world;
        cluster.until_ready().await;
        let device = |index| Process::new(world, &format!("device{index}"), DEVICE_SKEW_MAX);
        let devices = Vec::from_iter((0..=PLAYERS).map(device));
        // With the short timeout, the SDK gives up on some calls without knowing their outcome.
        let patience = Duration::from_secs(if world.chance(0.5) { 3 } else { 30 });
        let endpoint = |device: &Process, address: &str| {
            Endpoint::with_env(&format!("http://{address}"), device.env())
                .map(|endpoint| endpoint.patience(patience))
        };

        let admin = endpoint(&devices[PLAYERS], "edge0:81")?.admin(ADMIN_KEY);
        let key = admin.create_game(GAME).await?;
        admin.put_webhook(GAME, "https://arena.example/hook", false).await?;
        let chat_retention_seconds = *world.pick(&[20, 3 * 86_400, 0]).expect("there are some");
        let kind = |name: &str| TeamKind { name: name.into(), lasting: name != "party" };
        let settings = GameSettings {
            game: GAME.into(),
            chat_retention_seconds,
            team_kinds: ["party", "clan", guilds::KIND].map(kind).into(),
            team_rules: vec![guilds::rules()],
            ..Default::default()
        };
        admin.put_game_settings(settings).await?;
        let server = endpoint(&devices[PLAYERS], BALANCER)?.game_server(&key);

        let mut players = Vec::new();
        for device in &devices[..PLAYERS] {
            let secret = format!("{:-<32}", device.name);
            players.push(endpoint(device, BALANCER)?.sign_in_guest(GAME, &secret).await?);
        }
        for (one, other) in [(0, 1), (2, 3), (1, 2)] {
            players[one].request_friend(players[other].id()).await?;
            players[other].accept_friend(players[one].id()).await?;
        }
        let shared = endpoint(&devices[PLAYERS], BALANCER)?;
        let accounts = Accounts::set_up(world, &shared).await?;
        let teams = Teams::set_up(world, &shared, &admin, server.clone()).await?;
        let guilds = Guilds::set_up(&shared).await?;
        let friend_group = FriendGroup::set_up(world, &shared, server.clone()).await?;
        // Each node caches the webhooks for a second, so the new webhook is in effect only after
        // that.
        sleep(Duration::from_secs(1)).await;
        Ok(Self {
            devices,
            server,
            players,
            accounts,
            teams,
            guilds,
            friend_group,
            probes: Arc::default(),
        })
    }

    /// Runs the workloads while it injects faults. Returns the connections in `kept`, and new
    /// connections for the players who have none in `kept`.
    async fn play(
        &self,
        cluster: &Arc<Cluster>,
        kept: Vec<Observer>,
        until: Instant,
    ) -> Vec<Observer> {
        let world = &cluster.world;
        let ids = Vec::from_iter(self.players.iter().map(|player| player.id().to_owned()));
        let playing = join_all(self.players.iter().map(|player| {
            let others = ids.iter().filter(|id| *id != player.id()).cloned().collect();
            workload::play(world.clone(), player.clone(), others, until)
        }));
        let everyone = [
            &self.players[..],
            &self.players[..1],
            &self.teams.players,
            &self.guilds.players[..2],
            &self.friend_group.friends,
        ];
        let is_away = |player: &&Player| kept.iter().all(|observer| observer.player != player.id());
        let away = everyone.into_iter().flatten().filter(is_away);
        let connecting = join_all(away.map(|player| connect_repeatedly(world, player, until)));
        let machines = Vec::from_iter(self.devices.iter().map(|device| device.name.clone()));
        let (observers, ..) = tokio::join!(
            biased;
            connecting,
            playing,
            self.teams.play(world, until),
            self.guilds.play(world, until),
            self.friend_group.play(world, until),
            workload::run_game_server(world.clone(), self.server.clone(), ids.clone(), until),
            self.probes.run(cluster, until),
            faults::inject(cluster, until - Instant::now(), &machines),
        );
        kept.into_iter().chain(observers).collect()
    }

    async fn settle(&self, cluster: &Cluster, observers: &[Observer]) {
        let world = &cluster.world;
        let last_late_write = world.database.lock().last_late_write;
        sleep_until(last_late_write.unwrap_or(Instant::now()) + Duration::from_millis(1)).await;
        let promised = || {
            promises::check_at_rest(cluster, observers)?;
            let is_fault_free = world.history.lock().is_fault_free_since(world.started);
            probes::check_logs(&world.database.lock(), is_fault_free)?;
            self.teams.check_at_rest(world)?;
            self.guilds.check_at_rest(world)?;
            self.friend_group.check_at_rest(world)
        };
        wait_for(world, SETTLING_MAX, promised).await;
        // Jobs get extra time for clock skew. One node's clock sets when a job is due, and another
        // node's clock decides when it runs. An erasure needs this time twice, because its webhook
        // is a second job that follows the first.
        let jobs_are_done = || {
            self.accounts.check_at_rest(world)?;
            promises::check_jobs(world)?;
            promised()
        };
        wait_for(world, SETTLING_MAX + 4 * SKEW_MAX, jobs_are_done).await;
    }
}

async fn wait_for(world: &World, within: Duration, check: impl Fn() -> Result<(), String>) {
    let started = Instant::now();
    while let Err(unmet) = check() {
        if started.elapsed() > within || world.outcome().is_err() {
            return world.fail(unmet);
        }
        sleep(Duration::from_secs(2)).await;
    }
}

/// Connects a player, and reconnects at random times so that syncs race with writes. Returns the
/// last connection.
async fn connect_repeatedly(world: &Arc<World>, player: &Player, until: Instant) -> Observer {
    loop {
        let observer = Observer::connect(world, player, player.id(), None);
        let leaves_at = Instant::now() + world.millis(0..40_000);
        if leaves_at > until {
            return observer;
        }
        sleep_until(leaves_at).await;
    }
}
