//! Who is in a room or a team. Direct rooms, groups, a game's rooms and teams are all one entity,
//! the roster. It is projected into the room's topic and its members' home topics.

mod absence;
mod blocks;
mod entity;
mod events;
mod hooks;
mod life_cycle;
mod members;
mod migration;
mod parties;
mod projection;
mod rules;
#[cfg(test)]
mod tests;

use guildhall_core::{Repair, prelude::*};
use guildhall_identity::{accounts::Accounts, games::Games, webhooks::Webhooks};

pub use self::{
    projection::{INDEXED_DIRECT, RoomKind, members_topic},
    rules::{Kind, Member, Role, Roster, game_room_seat_id, not_a_member, not_open},
};
use crate::{friends::Friends, presence::Presence, pushes::Pushes};

pub const INVITATIONS: Rate = Rate::new("invitations and requests to join by one player", 60, 200);
pub const NEW_ROOMS: Rate = Rate::new("rooms and teams opened by one player", 60, 200);

/// It has no calls of its own. Chat and teams are built on it.
pub struct Rosters {
    core: Arc<Core>,
    accounts: Arc<Accounts>,
    hooks: Arc<Hooks>,
    games: Arc<Games>,
    friends: Arc<Friends>,
    presence: Arc<Presence>,
    pushes: Arc<Pushes>,
    pub entities: Arc<Entities<Roster>>,
}

fn check_id(id: &str) -> Result<()> {
    check_name("the room's or team's id", id)
}

impl Rosters {
    pub fn install(app: &mut App) {
        let context = entity::Context {
            accounts: app.feature(),
            core: app.core(),
            friends: app.feature(),
            presence: app.feature(),
        };
        let rosters = app
            .add(Self {
                core: app.core(),
                accounts: app.feature(),
                hooks: app.feature(),
                games: app.feature(),
                friends: app.feature(),
                presence: app.feature(),
                pushes: app.feature(),
                entities: Entities::new(&app.core, context),
            })
            .hooks(&hooks::POINTS)
            .task(Self::free_seat)
            .task(Self::wipe_team)
            .task(Self::run_old_will)
            .finish();
        Webhooks::declare(app, &events::TYPES);
        rosters.accounts.player_data.add(rosters.clone());
        rosters.friends.block_listeners.add(rosters.clone());
        rosters.presence.offline_listeners.add(rosters.clone());
    }

    /// A roster that was never written is void.
    pub async fn get(&self, id: &str) -> Result<Roster> {
        check_id(id)?;
        self.entities.get(id).await
    }

    /// Lets `decide` change a roster at a time, and returns the roster as it left it.
    pub async fn change(
        &self,
        id: &str,
        mut decide: impl FnMut(&mut Roster, Timestamp) -> Result<()> + Send,
    ) -> Result<Roster> {
        check_id(id)?;
        self.entities.change(id, |roster, change| decide(roster, change.now)).await
    }

    /// Makes a change by which a player joins or leaves.
    pub async fn change_membership(
        &self,
        id: &str,
        player: &str,
        decide: impl FnMut(&mut Roster, Timestamp) -> Result<()> + Send,
    ) -> Result<()> {
        // Each join must see the one before, to keep the limit on a player's rooms.
        let _lock = self.core.lock(&format!("rooms/{player}")).await;
        let mut roster = self.change(id, decide).await?;

        // A retry finds nothing to change, though the node that took the first try may have died
        // before the player's home topic showed the change.
        let listing = self.core.cell(&Topic::home(player), ROOM, &roster.listing(id).id).await?;
        let is_listed = listing.is_some_and(|cell| !cell.deleted);
        if matches!(roster.kind, Kind::Direct | Kind::GameRoom)
            || is_listed == roster.members.contains_key(player)
        {
            return Ok(());
        }
        roster.members.entry(player.into()).or_default();
        let focus = Focus::from([player.into()]);
        let removed = roster.project(id, &focus).0.into_keys().collect();
        self.entities
            .repair(vec![Repair { id: id.into(), focus, removed, ..Repair::default() }])
            .await
    }

    async fn wipe_team(&self, entity::WipeTeam(id): entity::WipeTeam, _: Timestamp) -> Result<()> {
        self.core.wipe(Topic::room(&id)).await
    }
}
