//! The team workload. While faults occur, players compete for places in teams, chat and get kicked.
//! The game's server also claims a reward for one of them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use futures::future::join_all;
use guildhall_client::{
    Admin, Endpoint, ErrorCode, GameServer, Player, Result,
    proto::{Campaign, CreateTeamRequest},
};
use guildhall_model::{
    Topic,
    names::{MEMBER, MESSAGE, ROOM},
};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use crate::{
    guilds,
    probes::NUMBERED,
    promises::record,
    store::Database,
    workload::{GAME, call},
    world::World,
};

const CAPACITY: usize = 2;
const CAMPAIGN: &str = "spring";

pub struct Teams {
    pub players: Vec<Player>,
    server: GameServer,
    kind: &'static str,
    /// The ids of the teams whose creation was acknowledged, oldest first.
    known: Mutex<Vec<String>>,
    /// The team that each player thinks they are in.
    joined: Mutex<BTreeMap<String, Option<String>>>,
}

impl Teams {
    pub async fn set_up(
        world: &World,
        endpoint: &Endpoint,
        admin: &Admin,
        server: GameServer,
    ) -> Result<Self> {
        let secret = |index: usize| format!("racer{index:-<32}");
        let mut players = Vec::new();
        for index in 0..=CAPACITY {
            players.push(endpoint.sign_in_guest(GAME, &secret(index)).await?);
        }
        admin.create_game("farm").await?;
        let campaign = Campaign {
            id: CAMPAIGN.into(),
            game: GAME.into(),
            advertised_game: "farm".into(),
            rewarding_game: GAME.into(),
            reward: "gems".into(),
            ends_at: players[0].tokens().await?.server_time + 3_600_000_000,
            ..Campaign::default()
        };
        admin.put_campaign(campaign).await?;
        players[0].click_promotion(CAMPAIGN).await?;
        endpoint.sign_in_guest("farm", &secret(0)).await?;
        let kind = if world.chance(0.5) { "party" } else { "clan" };
        Ok(Self { players, server, kind, known: Mutex::default(), joined: Mutex::default() })
    }

    pub async fn play(&self, world: &Arc<World>, until: Instant) {
        let racing = join_all(self.players.iter().map(|player| self.race(world, player, until)));
        tokio::join!(biased; racing, self.kick(world, until), self.claim_twice(world));
    }

    /// Picks one of the two newest teams, so that players often choose the same team.
    fn some_team(&self, world: &World) -> Option<String> {
        let known = self.known.lock();
        world.pick(&known[known.len().saturating_sub(2)..]).cloned()
    }

    async fn race(&self, world: &World, player: &Player, until: Instant) {
        let me = player.id();
        let mut mine = self.joined.lock().remove(me).flatten();
        while Instant::now() < until {
            sleep(world.millis(0..2500)).await;
            match (mine.clone(), self.some_team(world), world.below(10)) {
                (Some(team), _, 0..=4) => send_and_check(world, player, &team).await,
                (Some(team), _, 5..=7) => {
                    let room = player.team(&team);
                    let left = call(world, format!("{me} leaves {team}"), room.leave()).await;
                    mine.take_if(|_| left.is_ok());
                }
                (_, Some(team), 0..=8) => {
                    forget_old_kick(world, me, &team);
                    let joining = player.join_team(&team);
                    if call(world, format!("{me} joins {team}"), joining).await.is_ok() {
                        mine = Some(team);
                    }
                }
                _ => {
                    let capacity = CAPACITY as u32;
                    let kind = self.kind.into();
                    let new =
                        CreateTeamRequest { capacity, kind, open: true, ..Default::default() };
                    let create = async {
                        mine = Some(player.create_team(new).await?.id().into());
                        self.known.lock().extend(mine.clone());
                        Ok(())
                    };
                    drop(call(world, format!("{me} creates a team"), create).await);
                }
            }
        }
        self.joined.lock().insert(me.into(), mine);
    }

    async fn kick(&self, world: &World, until: Instant) {
        while Instant::now() < until {
            sleep(world.millis(0..8000)).await;
            let (Some(id), Some(player)) = (self.some_team(world), world.pick(&self.players))
            else {
                continue;
            };
            let team = self.server.team(&id);
            let player = player.id();
            let started = Instant::now();
            let kicked = call(world, format!("{player} is kicked from {id}"), team.kick(player));
            // A dissolved team keeps no record of kicks, so the kick counts as a revocation only if
            // the roster lists it.
            if kicked.await.is_ok()
                && !record(&world.database.lock(), &format!("roster/{id}"))["kicked"][player]
                    .is_null()
            {
                for topic in [Topic::room(&id), Topic::chat(&id)] {
                    world.history.lock().record_revocation(GAME, player, &topic, started);
                }
            }
        }
    }

    async fn claim_twice(&self, world: &World) {
        sleep(world.millis(0..25_000)).await;
        let claims = ["one", "another"]
            .map(|grant| self.server.claim_reward(CAMPAIGN, self.players[0].id(), grant));
        let outcomes = join_all(claims).await;
        if outcomes.iter().any(Result::is_ok) {
            world
                .history
                .lock()
                .webhooks_expected
                .push(("reward.claimed", self.players[0].id().into()));
        }
        let codes = Vec::from_iter(outcomes.into_iter().map(|claim| Some(claim.err()?.code)));
        if codes[0] == codes[1] && matches!(codes[0], None | Some(ErrorCode::AlreadyExists)) {
            world.fail(format!("promise 5: two claims of one reward both gave {:?}", codes[0]));
        }
    }

    /// Checks that the roster records keep their invariants, and that the cells agree with the
    /// records.
    pub fn check_at_rest(&self, world: &World) -> Result<(), String> {
        let database = world.database.lock();
        let mut seated = BTreeMap::new();
        for id in database.records.keys().filter_map(|key| key.strip_prefix("roster/")) {
            let roster = record(&database, &format!("roster/{id}"));
            if roster["kind"]["team"]["name"] == guilds::KIND {
                continue;
            }
            let mut members = roster["members"].as_object().cloned().unwrap_or_default();
            let count = members.len() as u64 + roster["archive"]["members"].as_u64().unwrap_or(0);
            members.extend(archived_members(&database, id));
            let leaders = members.values().filter(|member| member["role"] == "leader").count();
            let is_team = roster["kind"]["team"].is_object();
            let has_leader = roster["kind"] != "direct" && !members.is_empty();
            if is_team && members.len() > CAPACITY
                || leaders != usize::from(has_leader)
                || count != members.len() as u64
            {
                return Err(format!("promise 5: the roster {id} is {roster}"));
            }
            let shown = keys(&database, &Topic::room(id), MEMBER);
            // A direct room's cells expire a little before its record does.
            let is_ending =
                roster["kept_until"].as_i64().is_some_and(|end| (1..world.now()).contains(&end));
            if !is_ending && !shown.iter().eq(&BTreeSet::from_iter(members.keys().cloned())) {
                return Err(format!("promise 5: {id} shows {shown:?}, and is {roster}"));
            }
            for player in shown.into_iter().filter(|_| is_team) {
                if seated.insert(player.clone(), id.to_owned()).is_some() {
                    return Err(format!("promise 5: {player} is in two teams"));
                }
            }
        }
        for player in self.players.iter().map(Player::id) {
            let listed = keys(&database, &Topic::home(player), ROOM);
            let team = seated.get(player);
            if !listed.iter().eq(team) {
                return Err(format!("promise 5: {player} lists {listed:?}, and is in {team:?}"));
            }
        }
        Ok(())
    }
}

/// Returns the members whom a roster keeps in cells.
fn archived_members(database: &Database, id: &str) -> Vec<(String, Value)> {
    let archive = Topic::trusted(format!("archive/{id}"));
    let entries = database.cells(&archive).filter_map(|cell| cell.parse::<Value>(0));
    let member =
        |entry: Value| Some((entry["player"].as_str()?.into(), entry.get("member")?.clone()));
    entries.filter_map(member).collect()
}

/// Removes an old kick from the history, because the player may be allowed to join again. A kick
/// keeps a player out for ten minutes, but the nodes' clocks differ by up to four minutes.
fn forget_old_kick(world: &World, player: &str, team: &str) {
    let topics = [Topic::room(team), Topic::chat(team)];
    world.history.lock().revocations.retain(|(_, viewer, topic), kicked_at| {
        viewer != player
            || !topics.contains(topic)
            || kicked_at.elapsed() < Duration::from_secs(120)
    });
}

pub async fn send_and_check(world: &World, player: &Player, team: &str) {
    let topic = Topic::chat(team);
    let previous_id = world.history.lock().messages.get(&topic).and_then(|ids| ids.last().cloned());
    let send = async {
        let id = player.room(team).send(&format!("{NUMBERED}{}", world.next_number())).await?;
        if world.database.lock().cell(&topic, &id, MESSAGE).is_none() {
            world.fail(format!("promise 1: the message {id} was acknowledged, and is not stored"));
        }
        if Some(&id) <= previous_id.as_ref() {
            world.fail(format!("promise 3: the answer {id} comes before {previous_id:?}"));
        }
        world.history.lock().messages.entry(topic.clone()).or_default().insert(id);
        Ok(())
    };
    drop(call(world, format!("{} chats in {team}", player.id()), send).await);
}

pub fn keys(database: &Database, topic: &Topic, r#type: &str) -> BTreeSet<String> {
    let cells = database.cells(topic).filter(|cell| cell.r#type == r#type && !cell.deleted);
    cells.map(|cell| cell.key.clone()).collect()
}
