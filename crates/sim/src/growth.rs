//! Players who do the same every day must come to take up a fixed amount of the store.

use std::{collections::BTreeMap, sync::Arc};

use guildhall_client::{
    Admin, Cell, Credential, Endpoint, GameServer, PlatformProof, Player, PushToken, Result,
    Transport,
    proto::{
        Campaign, CreateTeamRequest, GameSettings, PutChannelRequest, PutPlatformRequest,
        SendRequest, SteamSettings, TeamRules, UpdateSettingsRequest, UpdateTeamRequest,
        WebPushSettings, WebPushSubscription,
    },
};
use guildhall_model::micros;
use guildhall_social::inbox::NOTIFICATION_LIFETIME;
use tokio::time::{Duration, sleep};

use crate::{
    cluster::{ADMIN_KEY, Cluster, DAY},
    host::Process,
    network::BALANCER,
    workload::GAME,
    world::World,
};

/// The retentions that can be set are shorter here, so a notification lasts longest.
const LONGEST_RETENTION_DAYS: usize = (NOTIFICATION_LIFETIME.as_secs() / DAY.as_secs()) as usize;
const STRANGERS: usize = 3 * LONGEST_RETENTION_DAYS + 3;

/// It is the key of RFC 8291's example.
const BROWSER_KEY: &str =
    "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4";

struct Town {
    world: Arc<World>,
    endpoint: Endpoint,
    admin: Admin,
    server: GameServer,
    /// They do nothing themselves, and a different one is met each day.
    strangers: Vec<String>,
    /// Its leader does nothing, and it lasts through all the days.
    guild: String,
}

impl Town {
    async fn sign_in(&self, name: &str) -> Result<Player> {
        self.endpoint.sign_in_guest(GAME, &format!("{name:-<32}")).await
    }

    async fn live_a_day(&self, day: usize) -> Result<()> {
        let players = [self.sign_in("ada").await?, self.sign_in("bob").await?];
        let _streams = players.each_ref().map(|player| player.connect(Transport::WebSocket));
        let [ada, bob] = &players;
        let stranger = &self.strangers[day];
        self.use_accounts(ada, day).await?;
        self.use_platforms(bob, day).await?;
        self.use_friends(ada, bob, stranger).await?;
        self.use_chat(ada, bob, stranger, day).await?;
        self.use_teams(ada, bob).await?;
        self.use_guilds(ada, bob, day).await?;
        self.use_channels(ada, bob, day).await?;
        self.use_the_games_server(ada, bob, stranger, day).await
    }

    async fn use_accounts(&self, ada: &Player, day: usize) -> Result<()> {
        ada.set_handle(&format!("ada{day:03}")).await?;
        ada.create_backup_codes().await?;
        ada.create_transfer_code().await?;
        let email = format!("ada{day:03}@example.com");
        ada.send_link_code(&email, "").await?;
        let code = self.world.outside.lock().codes[&email].clone();
        let account = ada.link(Credential::Email { address: &email, code: &code }).await?;
        ada.unlink(&account.ways_in.last().expect("it has just been linked").id).await?;
        ada.export().await?;

        // A sign-up that is refused, since the device belongs to another account.
        let unused = format!("nobody{day:03}@example.com");
        self.endpoint.send_sign_in_code(&unused, "").await?;
        let code = self.world.outside.lock().codes[&unused].clone();
        let device = format!("{:-<32}", "bob");
        assert!(self.endpoint.sign_in_email(GAME, &unused, &code, Some(&device)).await.is_err());
        self.admin.rotate_signing_key(false).await.map(drop)
    }

    /// This player is never connected, and has a new token each day.
    async fn use_platforms(&self, bob: &Player, day: usize) -> Result<()> {
        let proof = PlatformProof::Steam { ticket: &[day as u8, 1] };
        let away = self.endpoint.sign_in_platform(GAME, proof, None).await?;
        away.find_steam_friends().await?;
        let subscription = WebPushSubscription {
            endpoint: format!("https://push.example/{day:03}"),
            p256dh: BROWSER_KEY.into(),
            auth: "A".repeat(22),
        };
        away.register_push(PushToken::WebPush(&subscription)).await?;
        let code = self
            .endpoint
            .clone()
            .device_name("TV")
            .start_device_code(GAME, &"tv".repeat(16))
            .await?;
        away.refuse_device_code(code.code()).await?;

        let pushes = self.world.outside.lock().pushes;
        let room = bob.open_direct(away.id()).await?;
        room.send("Come back").await?;
        for _ in 0..60 {
            if self.world.outside.lock().pushes > pushes {
                away.mute_room(room.id(), Some(self.world.now() + micros(DAY) / 2)).await?;
                return away.sign_out().await;
            }
            sleep(Duration::from_secs(1)).await;
        }
        panic!("no push came on day {day}");
    }

    async fn use_friends(&self, ada: &Player, bob: &Player, stranger: &str) -> Result<()> {
        ada.request_friend(bob.id()).await?;
        bob.mark_notifications_read(&[&format!("friend/{}", ada.id())]).await?;
        bob.accept_friend(ada.id()).await?;
        bob.set_nickname(ada.id(), stranger).await?;
        let gift = ada.send_gift(bob.id(), stranger).await?;
        self.server.claim_gift(&gift, bob.id(), "grant").await?;
        bob.send_gift(ada.id(), stranger).await?;
        ada.block(bob.id()).await?;
        ada.unblock(bob.id()).await?;
        // These change nothing.
        ada.cancel_friend_request(stranger).await?;
        bob.unblock(stranger).await?;
        bob.remove_friend(stranger).await?;

        for invisible in [true, false] {
            let settings =
                UpdateSettingsRequest { invisible: Some(invisible), ..Default::default() };
            ada.update_settings(settings).await?;
            ada.set_presence([(stranger, "here")]).await?;
            ada.remove_presence([stranger]).await?;
        }
        Ok(())
    }

    async fn use_chat(&self, ada: &Player, bob: &Player, stranger: &str, day: usize) -> Result<()> {
        ada.open_direct(stranger).await?.send("Who are you?").await?;
        let group = ada.create_group("Owls").await?;
        group.invite(stranger).await?;
        group.invite(bob.id()).await?;
        bob.room(group.id()).join().await?;
        let event = self.server.put_room(&format!("event {day:03}"), "Event", true).await?;
        let private = self.server.put_room(&format!("match {day:03}"), "Match", false).await?;
        for player in [ada, bob] {
            self.server.add_to_room(private.id(), player.id(), "").await?;
        }
        let direct = ada.open_direct(bob.id()).await?;
        for room in [&direct, &group, &event, &private].map(|room| room.id()) {
            let message = ada.room(room).send("Hello").await?;
            ada.room(room).edit(&message, Some("Hello!"), None).await?;
            bob.room(room).react(&message, "👍", true).await?;
            bob.room(room).mark_read(&message).await?;
            bob.room(room).report(&message, "spam").await?;
            ada.room(room).delete(&ada.room(room).send("Oops").await?).await?;
        }
        direct.set_typing(true).await?;
        group.kick(bob.id()).await?;
        group.leave().await?;
        self.server.delete_room(event.id()).await?;
        self.server.delete_room(private.id()).await
    }

    async fn use_teams(&self, ada: &Player, bob: &Player) -> Result<()> {
        for kind in ["party", "clan"] {
            let new = CreateTeamRequest {
                capacity: 4,
                kind: kind.into(),
                open: true,
                ..Default::default()
            };
            let team = ada.create_team(new).await?;
            bob.team(team.id()).ask_to_join().await?;
            let bobs = bob.join_team_by_code(&team.create_code().await?.code).await?;
            bobs.set_ready(true).await?;
            bobs.set_values(&[("map", Some("forest"))]).await?;
            bobs.room().mark_read(&team.room().send("Go").await?).await?;
            bobs.leave().await?;
            team.leave().await?;
        }
        Ok(())
    }

    async fn use_guilds(&self, ada: &Player, bob: &Player, day: usize) -> Result<()> {
        let lasting = self.server.team(&self.guild);
        let card = UpdateTeamRequest {
            name: Some(format!("Owls of day{day:03}")),
            numbers: [("trophies".into(), day as i64)].into_iter().collect(),
            ..Default::default()
        };
        lasting.update(card).await?;
        bob.team(&self.guild).apply("I play every day").await?;
        lasting.admit(bob.id()).await?;
        lasting.set_role(bob.id(), "moderator").await?;
        lasting.set_member_values(bob.id(), &[("donated", Some("20"))]).await?;
        ada.team(&self.guild).apply("So do I").await?;
        lasting.ban(ada.id()).await?;
        lasting.unban(ada.id()).await?;

        let brief = ada.create_team(listed_guild(&format!("Foxes of day{day:03}"))).await?;
        brief.invite(bob.id()).await?;
        bob.switch_team(brief.id()).await?;
        brief.ban(&self.strangers[day]).await?;
        brief.disband().await
    }

    async fn use_channels(&self, ada: &Player, bob: &Player, day: usize) -> Result<()> {
        let channel = |key: &str| PutChannelRequest {
            key: key.into(),
            capacity: 2,
            slow_mode_seconds: 5,
            ..Default::default()
        };
        let lasting = self.server.put_channel(channel("english")).await?;
        let brief = self.server.put_channel(channel(&format!("festival {day:03}"))).await?;
        for id in [lasting.id(), brief.id()] {
            let adas = ada.join_channel(id, None).await?;
            let bobs = bob.join_channel(id, None).await?;
            let mentions = vec![bob.id().into()];
            let message = SendRequest { text: "Hello".into(), mentions, ..Default::default() };
            let message = adas.send_message(message).await?;
            self.server.room(adas.id()).pin(&message, true).await?;
            bobs.mark_read(&message).await?;
            bobs.leave().await?;
        }
        self.server.delete_room(brief.id()).await
    }

    async fn use_the_games_server(
        &self,
        ada: &Player,
        bob: &Player,
        stranger: &str,
        day: usize,
    ) -> Result<()> {
        let server = &self.server;
        let now = self.world.now();
        server.record_match(&[ada.id(), bob.id(), stranger]).await?;
        let kept = server.notify(ada.id(), "Your wheat is ripe", "", None).await?;
        let dismissed = server.notify(ada.id(), "Sale", "", Some(now + micros(3000 * DAY))).await?;
        ada.mark_notifications_read(&[&kept, &dismissed]).await?;
        ada.dismiss_notifications(&[&dismissed]).await?;
        ada.view_promotion("spring").await?;
        ada.click_promotion("spring").await?;

        let topic = format!("custom/{GAME}/match{day:03}");
        let score = Cell::new("t", "score", "3:1", 0).expiring(now + micros(DAY));
        server.publish(vec![score.in_topic(&topic)]).await?;
        server.link(ada.id(), &topic).await?;
        server.unlink(ada.id(), &topic).await?;
        server.mute(bob.id(), Some(now + micros(DAY) / 2), "spam").await?;
        server.ban(bob.id(), None, "cheating").await?;
        server.unban(bob.id()).await
    }
}

fn listed_guild(name: &str) -> CreateTeamRequest {
    CreateTeamRequest {
        kind: "clan".into(),
        name: name.into(),
        capacity: 10,
        listed: true,
        ..Default::default()
    }
}

/// The rows and the bytes in the store, by the kind of topic or record.
fn measure(world: &World) -> BTreeMap<String, [usize; 2]> {
    let mut database = world.database.lock();
    database.purge(world.now());
    let cells = database.topics.iter().flat_map(|(topic, cells)| {
        let name = topic.as_str().strip_prefix("log/").unwrap_or(topic.as_str());
        cells.iter().map(move |cell| ("cells of ", name, cell.weight()))
    });
    let records =
        database.records.iter().map(|(key, row)| ("records of ", key.as_str(), row.value.len()));
    let mut sizes = BTreeMap::<String, [usize; 2]>::new();
    for (prefix, name, bytes) in cells.chain(records) {
        let kind = format!("{prefix}{}", name.split('/').next().unwrap_or_default());
        let size = sizes.entry(kind).or_default();
        *size = [size[0] + 1, size[1] + name.len() + bytes];
    }
    sizes
}

#[tokio::test(start_paused = true)]
async fn the_store_stops_growing_while_the_same_players_stay_active() -> Result<()> {
    let world = World::new(1, false);
    let cluster = Cluster::start(&world, DAY);
    // A node whose clock is minutes behind would send each day's push that much later.
    let set_clocks_right =
        || cluster.nodes().iter().for_each(|node| node.process.draw_skew(Duration::ZERO));
    set_clocks_right();
    cluster.until_ready().await;
    let device = Process::new(&world, "device", Duration::ZERO);
    let endpoint = |address: &str| Endpoint::with_env(&format!("http://{address}"), device.env());
    let admin = endpoint("edge0:81")?.admin(ADMIN_KEY);
    let server = endpoint(BALANCER)?.game_server(&admin.create_game(GAME).await?);
    admin.create_game("farm").await?;
    admin.put_webhook(GAME, "https://arena.example/hook", false).await?;
    let web_push = WebPushSettings {
        contact: "mailto:ops@arena.example".into(),
        origins: vec!["https://push.example".into()],
        ..Default::default()
    };
    let platforms = PutPlatformRequest {
        game: GAME.into(),
        steam: SteamSettings { app_id: 480, key: "key".into(), ..Default::default() }.into(),
        web_push: web_push.into(),
        ..Default::default()
    };
    admin.put_platform(platforms).await?;
    let settings = GameSettings {
        game: GAME.into(),
        chat_retention_seconds: 5 * 86_400,
        team_rules: vec![TeamRules {
            kind: "clan".into(),
            unique_names: true,
            ..Default::default()
        }],
        ..Default::default()
    };
    admin.put_game_settings(settings).await?;
    let campaign = Campaign {
        id: "spring".into(),
        game: GAME.into(),
        advertised_game: "farm".into(),
        ends_at: world.now() + micros(365 * DAY),
        ..Campaign::default()
    };
    admin.put_campaign(campaign).await?;
    let mut town = Town {
        world: world.clone(),
        endpoint: endpoint(BALANCER)?,
        admin,
        server,
        strangers: Vec::new(),
        guild: String::new(),
    };
    let leader = town.sign_in("leader").await?;
    town.guild = leader.create_team(listed_guild("Owls")).await?.id().into();
    for index in 0..STRANGERS {
        town.strangers.push(town.sign_in(&format!("stranger {index}")).await?.id().into());
    }

    let mut sizes = Vec::new();
    for day in 0..STRANGERS {
        town.live_a_day(day).await?;
        // For the clean-up after the nodes that were killed the day before.
        sleep(Duration::from_secs(if day % 6 == 1 { 50 } else { 5 })).await;
        sizes.push(measure(&world));
        cluster.let_time_pass(DAY, std::slice::from_ref(&device), day % 6 == 0).await;
        set_clocks_right();
        cluster.until_ready().await;
    }
    cluster.stop();

    // Jobs and wills that are still waiting add to some days. What is left behind raises the least.
    let (middle, last) = sizes[3 + LONGEST_RETENTION_DAYS..].split_at(LONGEST_RETENTION_DAYS);
    let least = |days: &[BTreeMap<String, [usize; 2]>], kind: &str, unit: usize| {
        days.iter().map(|day| day.get(kind).map_or(0, |size| size[unit])).min().unwrap_or(0)
    };
    let mut rising = Vec::new();
    for kind in last[last.len() - 1].keys() {
        let [rows, bytes] = [0, 1].map(|unit| [middle, last].map(|days| least(days, kind, unit)));
        println!("{kind}: {rows:?} rows, {bytes:?} bytes");
        // One row left behind each day would add thirty.
        if rows[1] > rows[0] + 4 || bytes[1] > bytes[0] + 600 {
            rising.push(kind);
        }
    }
    assert!(rising.is_empty(), "these keep growing: {rising:?}");
    Ok(())
}
