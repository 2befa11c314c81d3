//! Tests of what a crash does to tasks, and of how nodes share them.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use guildhall_client::{Admin, Endpoint, GameServer, Player, Result, Transport, proto::Campaign};
use guildhall_model::{Cell, micros};
use guildhall_realtime::Roles;
use tokio::time::sleep;

use crate::{
    cluster::{ADMIN_KEY, Cluster, DAY},
    host::Process,
    workload::GAME,
    world::World,
};

/// A dead node's wills and their webhooks are done within this time. A task is due by the clock of
/// the node that made it, and that may be four minutes ahead.
const RECOVERY: Duration = Duration::from_secs(290);

/// A game with a webhook. All its calls go to the node `doomed`, and none is ever retried.
struct Game {
    world: Arc<World>,
    cluster: Arc<Cluster>,
    endpoint: Endpoint,
    admin: Admin,
    server: GameServer,
}

impl Game {
    async fn start(seed: u64) -> Result<Self> {
        let world = World::new(seed, false);
        let cluster = Cluster::start(&world, DAY);
        cluster.start_node("doomed", Roles { api: true, proxy: true, router: false });
        cluster.until_ready().await;
        let device = Process::new(&world, "device", Duration::ZERO);
        let connect = |address| Endpoint::with_env(&format!("http://{address}"), device.env());
        let admin = connect("doomed:81")?.admin(ADMIN_KEY);
        let endpoint = connect("doomed:80")?.patience(Duration::ZERO);
        let server = endpoint.game_server(&admin.create_game(GAME).await?);
        admin.put_webhook(GAME, "https://arena.example/hook", false).await?;
        Ok(Self { world, cluster, endpoint, admin, server })
    }

    async fn guest(&self, game: &str, name: &str) -> Result<Player> {
        self.endpoint.sign_in_guest(game, &format!("{name:-<32}")).await
    }

    fn kill(&self) {
        self.cluster.nodes.lock()["doomed"].process.kill();
    }

    fn has_record_with(&self, kind: &str, text: &str) -> bool {
        let database = self.world.database.lock();
        let mut records = database.records.iter().filter(|(key, _)| key.starts_with(kind));
        records.any(|(_, row)| String::from_utf8_lossy(&row.value).contains(text))
    }

    fn has_cell_in(&self, prefix: &str) -> bool {
        let database = self.world.database.lock();
        let mut topics = database.topics.keys().filter(|topic| topic.as_str().starts_with(prefix));
        topics.any(|topic| database.cells(topic).any(|cell: &Cell| !cell.deleted))
    }

    /// Returns the machines that have deleted cells of the topics with this prefix.
    fn deleters(&self, prefix: &str) -> BTreeSet<Arc<str>> {
        let database = self.world.database.lock();
        let is_marker = |(topic, .., deleted): &crate::store::Version| {
            *deleted && topic.as_str().starts_with(prefix)
        };
        let markers = database.first_writes.iter().filter(|(version, _)| is_marker(version));
        markers.map(|(_, (_, machine))| machine.clone()).collect()
    }
}

/// Makes five calls at once, and kills their node after `delay`. Returns, for each, its webhook's
/// type and whether its change was stored.
async fn crash_during_calls(seed: u64, delay: Duration) -> Result<[(&'static str, bool); 5]> {
    let game = Game::start(seed).await?;
    let ada = game.guest(GAME, "ada").await?;
    let bob = game.guest(GAME, "bob").await?;
    let pest = game.guest(GAME, "pest").await?;
    game.admin.create_game("farm").await?;
    let campaign = Campaign {
        id: "spring".into(),
        game: GAME.into(),
        advertised_game: "farm".into(),
        rewarding_game: GAME.into(),
        reward: "gems".into(),
        ends_at: game.world.now() + micros(DAY),
        ..Campaign::default()
    };
    game.admin.put_campaign(campaign).await?;
    bob.click_promotion("spring").await?;
    game.guest("farm", "bob").await?;
    let group = ada.create_group("Owls").await?;
    let direct = ada.open_direct(bob.id()).await?;
    sleep(Duration::from_secs(3)).await;

    let _outcomes = tokio::join!(
        biased;
        game.server.ban(pest.id(), None, "cheating"),
        game.server.claim_reward("spring", bob.id(), "grant"),
        group.invite(bob.id()),
        direct.send("Hello"),
        ada.report(bob.id(), "rude"),
        async {
            sleep(delay).await;
            game.kill();
        },
    );
    sleep(RECOVERY).await;
    let stored = [
        ("player.banned", game.has_record_with("account/", "cheating")),
        ("reward.claimed", game.has_record_with("participation/", "grant")),
        ("invitation.sent", game.has_record_with(&format!("roster/{}", group.id()), bob.id())),
        ("message.sent", game.has_cell_in("chat/")),
        ("report.created", game.has_cell_in("log/reports-open")),
    ];
    game.cluster.stop();
    let outside = game.world.outside.lock();
    for (r#type, is_stored) in stored {
        let is_posted = [&bob, &pest].iter().any(|player| outside.has_event(r#type, player.id()));
        assert_eq!(is_posted, is_stored, "{type}, after {delay:?} with seed {seed}");
    }
    Ok(stored)
}

#[tokio::test(start_paused = true)]
async fn after_a_crash_a_webhook_is_posted_if_and_only_if_its_change_was_stored() -> Result<()> {
    let mut outcomes = BTreeSet::new();
    for step in 0..24 {
        // The shorter calls take a few tens of milliseconds, and the longest a few hundred.
        let delay = Duration::from_millis(4 * step + step * step * step / 20);
        outcomes.extend(crash_during_calls(step, delay).await?);
    }
    assert_eq!(outcomes.len(), 10, "each call must have been both stored and lost: {outcomes:?}");
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn nodes_share_the_webhooks_and_a_dead_nodes_wills() -> Result<()> {
    let game = Game::start(1).await?;
    let mut streams = Vec::new();
    let mut banned = Vec::new();
    for number in 0..30 {
        let player = game.guest(GAME, &format!("online {number}")).await?;
        streams.push(player.connect(Transport::WebSocket));
        let pest = game.guest(GAME, &format!("pest {number}")).await?;
        game.server.ban(pest.id(), None, "cheating").await?;
        banned.push(pest);
    }
    sleep(RECOVERY).await;
    game.kill();
    sleep(RECOVERY).await;
    game.cluster.stop();
    assert!(
        banned.iter().all(|pest| game.world.outside.lock().has_event("player.banned", pest.id()))
    );
    assert!(game.deleters("log/webhooks/").len() > 1);
    assert!(game.deleters("will/").len() > 1);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn webhooks_are_posted_while_no_api_node_can_reach_one_of_the_routers() -> Result<()> {
    let game = Game::start(1).await?;
    game.cluster.start_node("far", Roles { api: false, proxy: false, router: true });
    game.cluster.until_ready().await;
    sleep(Duration::from_secs(10)).await;
    let pest = game.guest(GAME, "pest").await?;
    let until = tokio::time::Instant::now() + 3 * RECOVERY;
    for node in game.cluster.nodes().iter().filter(|node| node.roles.api) {
        game.world.network.lock().block(&"far".into(), &node.process.name, until);
    }
    sleep(Duration::from_secs(30)).await;
    game.server.ban(pest.id(), None, "cheating").await?;
    sleep(RECOVERY).await;
    game.cluster.stop();
    assert!(game.world.outside.lock().has_event("player.banned", pest.id()));
    Ok(())
}
