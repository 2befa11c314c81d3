//! What each main call asks of the store. A fleet's bill follows these numbers, so a change that
//! raises one must be made on purpose.

use std::{fmt::Write, sync::Arc, time::Duration};

use futures::FutureExt;
use guildhall_client::{
    Cell, Endpoint, GameServer, Live, Player, Result, Transport,
    proto::{Campaign, CreateTeamRequest, SearchTeamsRequest},
};
use guildhall_model::micros;
use tokio::time::sleep;

use crate::{
    cluster::{ADMIN_KEY, Cluster, DAY},
    host::Process,
    store::Operation,
    workload::GAME,
    world::World,
};

/// A node reads or writes these on a timer, or keeps them in a cache that all calls share.
const BACKGROUND: [&str; 10] = [
    "cluster/",
    "game-policy/",
    "hooks/",
    "game-settings/",
    "jobs-cursor/",
    "lease/",
    "pushing-games/",
    "set-aside",
    "signing-keys/",
    "webhooks/",
];

async fn connect(player: &Player) -> Result<Live> {
    let mut live = player.connect(Transport::WebSocket);
    while !live.is_ready() {
        live.next().await?;
    }
    Ok(live)
}

struct Meter {
    world: Arc<World>,
    table: String,
}

impl Meter {
    /// Adds a line to the table for one call. No account is in a cache when the call begins.
    async fn count<T>(&mut self, name: &str, call: impl Future<Output = Result<T>>) -> Result<T> {
        sleep(Duration::from_secs(2)).await;
        self.world.database.lock().operations = Some(Vec::new());
        let reply = call.await?;
        let mut operations = self.world.database.lock().operations.take().unwrap();
        operations.retain(|(operation, name)| {
            let is_poll = *operation == Operation::Read && name == "log/jobs";
            !is_poll && !BACKGROUND.iter().any(|prefix| name.starts_with(prefix))
        });
        let [reads, writes, swaps] = [Operation::Read, Operation::Write, Operation::Swap]
            .map(|kind| operations.iter().filter(|(operation, _)| *operation == kind).count());
        writeln!(self.table, "{name:<32} {reads:>2} reads {writes:>2} writes {swaps:>2} swaps")
            .unwrap();
        Ok(reply)
    }

    async fn accounts(&mut self, endpoint: &Endpoint, server: &GameServer) -> Result<()> {
        let secret = format!("{:-<32}", "cyd");
        let cyd = self.count("sign up", endpoint.sign_in_guest(GAME, &secret)).await?;
        self.count("sign in", endpoint.sign_in_guest(GAME, &secret)).await?;
        self.count("sign up by the game's id", server.sign_in("7")).await?;
        let token = cyd.tokens().await?.refresh_token;
        self.count("refresh", endpoint.resume(&token)).await?;
        self.count("set a name", cyd.set_display_name("Cyd")).await?;
        self.count("set a handle", cyd.set_handle("cyd")).await?;
        self.count("change the handle", cyd.set_handle("cydney")).await?;
        self.count("make backup codes", cyd.create_backup_codes()).await?;
        let until = self.world.now() + micros(DAY);
        self.count("ban for a day", server.ban(cyd.id(), Some(until), "cheating")).await?;
        self.count("lift the ban", server.unban(cyd.id())).await?;
        self.count("sign out", cyd.sign_out()).await
    }

    async fn friends(&mut self, ada: &Player, bob: &Player, pest: &Player) -> Result<()> {
        self.count("request a friend", ada.request_friend(bob.id())).await?;
        self.count("accept", bob.accept_friend(ada.id())).await?;
        self.count("remove a friend", ada.remove_friend(bob.id())).await?;
        self.count("block", ada.block(pest.id())).await?;
        self.count("unblock", ada.unblock(pest.id())).await?;
        ada.request_friend(bob.id()).await?;
        bob.accept_friend(ada.id()).await?;
        self.count("set presence", ada.set_presence([("level", "11")])).await?;
        drop(self.count("connect with one friend", connect(ada)).await?);
        self.count("disconnect", sleep(Duration::from_secs(5)).map(Ok)).await
    }

    async fn chat(&mut self, ada: &Player, bob: &Player) -> Result<()> {
        let direct = self.count("open a direct room", ada.open_direct(bob.id())).await?;
        self.count("send the first direct message", direct.send("Hello")).await?;
        self.count("send another", direct.send("Again")).await?;
        let group = self.count("create a group", ada.create_group("Owls")).await?;
        self.count("invite", group.invite(bob.id())).await?;
        let bobs = bob.room(group.id());
        self.count("join the group", bobs.join()).await?;
        let message = self.count("send to the group", group.send("Hello")).await?;
        self.count("react", bobs.react(&message, "👍", true)).await?;
        self.count("mark as read", bobs.mark_read(&message)).await?;
        self.count("read the history", bobs.before("")).await?;
        self.count("report a message", bobs.report(&message, "spam")).await?;
        self.count("leave the group", bobs.leave()).await
    }

    /// The routers have copies of these topics by now.
    async fn while_connected(&mut self, ada: &Player) -> Result<()> {
        let group = ada.create_group("Larks").await?;
        group.send("Hello").await?;
        drop(connect(ada).await?);
        sleep(Duration::from_secs(5)).await;
        let _live = self.count("connect again", connect(ada)).await?;
        self.count("set presence while connected", ada.set_presence([("level", "12")])).await?;
        self.count("send while connected", group.send("Again")).await?;
        group.leave().await
    }

    async fn teams(&mut self, ada: &Player, bob: &Player) -> Result<()> {
        let party = CreateTeamRequest { capacity: 4, open: true, ..Default::default() };
        let party = self.count("create a party", ada.create_team(party)).await?;
        let bobs = self.count("join the party", bob.join_team(party.id())).await?;
        self.count("set ready", bobs.set_ready(true)).await?;
        self.count("leave the party", bobs.leave()).await?;
        self.count("dissolve the party", party.leave()).await?;

        let guild = CreateTeamRequest {
            kind: "clan".into(),
            name: "Night Owls".into(),
            capacity: 50,
            open: true,
            listed: true,
            ..Default::default()
        };
        let guild = self.count("found a listed guild", ada.create_team(guild)).await?;
        let search = SearchTeamsRequest { query: "owl".into(), ..Default::default() };
        self.count("find it", bob.search_teams(search)).await?;
        let bobs = self.count("join the guild", bob.join_team(guild.id())).await?;
        self.count("leave the guild", bobs.leave()).await
    }
}

#[tokio::test(start_paused = true)]
async fn each_main_call_costs_the_store_what_is_pinned() -> Result<()> {
    let world = World::new(1, false);
    let cluster = Cluster::start(&world, 7 * DAY);
    cluster.until_ready().await;
    let device = Process::new(&world, "device", Duration::ZERO);
    let connect = |address: &str| Endpoint::with_env(&format!("http://{address}"), device.env());
    let admin = connect("edge0:81")?.admin(ADMIN_KEY);
    let endpoint = connect("edge0:80")?;
    let server = endpoint.game_server(&admin.create_game(GAME).await?);
    admin.create_game("farm").await?;
    let guest =
        async |game, name: &str| endpoint.sign_in_guest(game, &format!("{name:-<32}")).await;
    let ada = guest(GAME, "ada").await?;
    let bob = guest(GAME, "bob").await?;
    let pest = guest(GAME, "pest").await?;

    let mut meter = Meter { world: world.clone(), table: String::new() };
    meter.accounts(&endpoint, &server).await?;
    meter.friends(&ada, &bob, &pest).await?;
    meter.chat(&ada, &bob).await?;
    meter.teams(&ada, &bob).await?;

    let score = Cell::new("t", "score", "3:1", 0).in_topic(format!("custom/{GAME}/match"));
    meter.count("publish", server.publish(vec![score])).await?;
    meter.count("notify", server.notify(ada.id(), "Your wheat is ripe", "", None)).await?;
    ada.request_friend(pest.id()).await?;
    pest.accept_friend(ada.id()).await?;
    let gift = meter.count("send a gift", ada.send_gift(pest.id(), "life")).await?;
    meter.count("claim a gift", server.claim_gift(&gift, pest.id(), "1")).await?;
    meter.count("record a match", server.record_match(&[ada.id(), bob.id()])).await?;
    let campaign = Campaign {
        id: "spring".into(),
        game: GAME.into(),
        advertised_game: "farm".into(),
        rewarding_game: GAME.into(),
        reward: "gems".into(),
        ends_at: world.now() + micros(DAY),
        ..Campaign::default()
    };
    meter.count("put a campaign", admin.put_campaign(campaign)).await?;
    meter.count("click a promotion", ada.click_promotion("spring")).await?;
    guest("farm", "ada").await?;
    meter.count("claim a reward", server.claim_reward("spring", ada.id(), "1")).await?;
    let kept = guest(GAME, "kept").await?;
    meter.count("merge", kept.merge(&bob, &[])).await?;
    meter.while_connected(&ada).await?;
    cluster.stop();

    let pinned = include_str!("costs.txt");
    assert!(meter.table == pinned, "costs.txt should now be:\n{}", meter.table);
    Ok(())
}
