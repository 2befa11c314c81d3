//! The guild workload. While faults occur, players of all ranks try everything: they apply, admit,
//! promote, kick, ban, swap guilds and disband them. `model` then checks each change that was stored.

mod model;

use std::sync::Arc;

use futures::future::join_all;
use guildhall_client::{
    Endpoint, Player, Result,
    proto::{CreateTeamRequest, Rank, TeamRules, UpdateTeamRequest},
};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use self::model::{Model, RANKS};
use crate::{
    workload::{GAME, call},
    world::World,
};

pub const KIND: &str = "guild";
const PLAYERS: usize = 5;
const CAPACITY: u32 = 4;

pub struct Guilds {
    pub players: Vec<Player>,
    /// The guild that each player last got into, as far as any client knows.
    last_joined: Mutex<Vec<Option<String>>>,
    /// Each player who has tried to disband a guild, with that guild.
    tried_to_disband: Mutex<Vec<(String, String)>>,
}

pub fn rules() -> TeamRules {
    let rank = |(name, permissions): (&str, &[&str])| Rank {
        name: name.into(),
        permissions: permissions.iter().map(|name| name.to_string()).collect(),
    };
    TeamRules { kind: KIND.into(), ranks: RANKS.map(rank).into(), ..TeamRules::default() }
}

impl Guilds {
    pub async fn set_up(endpoint: &Endpoint) -> Result<Self> {
        let mut players = Vec::new();
        for index in 0..PLAYERS {
            players.push(endpoint.sign_in_guest(GAME, &format!("guild{index:-<32}")).await?);
        }
        let last_joined = Mutex::new(vec![None; PLAYERS]);
        Ok(Self { players, last_joined, tried_to_disband: Mutex::default() })
    }

    pub async fn play(&self, world: &Arc<World>, until: Instant) {
        let play = async |index| {
            while Instant::now() < until {
                sleep(world.millis(0..1500)).await;
                self.act(world, index).await;
            }
        };
        join_all((0..PLAYERS).map(play)).await;
    }

    async fn act(&self, world: &World, index: usize) {
        let player = &self.players[index];
        let other_index = (index + 1 + world.below(PLAYERS - 1)) % PLAYERS;
        let other = self.players[other_index].id();
        let [mine, theirs] =
            [index, other_index].map(|index| self.last_joined.lock()[index].clone());
        let own_guild = player.team(mine.as_deref().unwrap_or("none"));
        let named =
            |what: &str| format!("{} in {mine:?} {what} {other} in {theirs:?}", player.id());
        let note_joined = |index: usize, id: &str| self.last_joined.lock()[index] = Some(id.into());
        let rank = RANKS[world.below(RANKS.len())].0;
        drop(match (world.below(30), &theirs) {
            (0..=7, Some(id)) => {
                let swap = async { player.switch_team(id).await.map(|_| note_joined(index, id)) };
                call(world, named("swaps to"), swap).await
            }
            (8..=10, Some(id)) => {
                call(world, named("applies to"), player.team(id).apply("hi")).await
            }
            (11..=13, _) => {
                let admit = async {
                    own_guild.admit(other).await.map(|()| note_joined(other_index, own_guild.id()))
                };
                call(world, named("admits"), admit).await
            }
            (14..=19, _) => call(world, named(rank), own_guild.set_role(other, rank)).await,
            (20..=21, _) => call(world, named("kicks"), own_guild.kick(other)).await,
            (22, _) => call(world, named("bans"), own_guild.ban(other)).await,
            (23, _) => call(world, named("unbans"), own_guild.unban(other)).await,
            (24, _) => {
                let name = Some(format!("Guild {}", world.next_number()));
                let changes = UpdateTeamRequest { name, ..Default::default() };
                call(world, named("renames, ignoring"), own_guild.update(changes)).await
            }
            (25, _) => {
                self.tried_to_disband.lock().push((player.id().into(), own_guild.id().into()));
                call(world, named("disbands, ignoring"), own_guild.disband()).await
            }
            _ => {
                let new = CreateTeamRequest {
                    kind: KIND.into(),
                    name: "Owls".into(),
                    capacity: CAPACITY,
                    open: world.chance(0.85),
                    listed: true,
                    ..Default::default()
                };
                let found =
                    async { player.create_team(new).await.map(|it| note_joined(index, it.id())) };
                call(world, named("founds, ignoring"), found).await
            }
        });
    }

    pub fn check_at_rest(&self, world: &World) -> Result<(), String> {
        let database = world.database.lock();
        let mut model = Model::new(self.tried_to_disband.lock().clone());
        for (id, record) in &database.guild_changes {
            model
                .apply(id, record)
                .map_err(|fault| format!("promise 5: in {id}, {fault}: {record}"))?;
        }
        model.check_at_rest(&database, &self.players).map_err(|fault| format!("promise 5: {fault}"))
    }
}
