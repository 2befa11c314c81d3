//! What a change to a roster needs from outside it, and what follows from the change.

use guildhall_core::{Hold, Posts, prelude::*};
use guildhall_model::TopicKind;

use guildhall_identity::accounts::Accounts;

use super::{
    blocks, events, parties,
    projection::RoomKind,
    rules::{Kind, Roster, not_open},
};
use crate::{friends::Friends, presence::Presence};

/// This counts groups, teams and games' rooms, each of which is sent at every connect.
const ROOMS_PER_PLAYER_MAX: usize = 200;

pub struct Context {
    pub core: Arc<Core>,
    pub accounts: Arc<Accounts>,
    pub friends: Arc<Friends>,
    pub presence: Arc<Presence>,
}

/// The task that deletes the shared keys of a team that has been dissolved.
#[derive(Serialize, Deserialize)]
pub struct WipeTeam(pub String);

impl TaskKind for WipeTeam {
    const KIND: &'static str = "wipe_team";
}

#[async_trait]
impl Entity for Roster {
    type Context = Context;

    fn tidy(&mut self, _: &Context, now: Timestamp) {
        self.forget_expired(now);
    }

    fn project(&self, id: &str, focus: &Focus) -> Projection {
        self.cells(id, focus)
    }

    /// The focus is on the players who join or leave.
    fn focus(&self, before: &Self) -> Focus {
        let [old, new] =
            [before, self].map(|roster| Focus::from_iter(roster.members.keys().cloned()));
        &old ^ &new
    }

    fn holds(&self, context: &Context, id: &str) -> Vec<Hold> {
        self.members.keys().filter_map(|player| self.team_seat(&context.core, id, player)).collect()
    }

    fn refusal(&self, _: &Hold, _: &Change) -> Error {
        let kind = self.info("").kind;
        refusal!(
            failed_precondition,
            InTeam { kind: kind },
            "the player is already in a team of the kind \"{kind}\", and must leave it first"
        )
    }

    async fn prepare(
        &self,
        context: &Context,
        id: &str,
        before: &Self,
        change: &mut Change,
    ) -> Result<()> {
        for (player, member) in
            self.members.iter().filter(|(player, _)| !before.members.contains_key(*player))
        {
            // A player who comes by a merge has been in it before, and is not checked.
            if self.kind != Kind::Direct && member.joined_at == change.now {
                check_room_count(&context.core, player).await?;
                self.check_blocks(context, player).await?;
            } else if before.absent.contains_key(player) {
                self.check_blocks(context, player).await?;
            }
            if self.is_party() {
                change.tasks.push(parties::first_check(id, player, change.now));
            }
        }
        if self.is_team() {
            change.tasks.extend(events::tasks(&context.accounts, id, before, self).await?);
        }
        if self.is_team() && !self.exists() {
            change.tasks.push(Task::now(&WipeTeam(id.into())));
        }
        Ok(())
    }

    async fn publish(context: &Context, core: &Core, mut posts: Posts) -> Result<()> {
        // The indexes come first. A block that is not read below then finds this roster in them.
        core.post_all(posts.extract_if(.., |topic, _| topic.kind().is_none()).collect()).await?;
        let post = async |(topic, mut cells): (Topic, Vec<Cell>)| {
            match topic.kind() {
                Some(TopicKind::Player { player }) => {
                    return context.presence.show(player, cells).await;
                }
                Some(TopicKind::Home { player }) => {
                    blocks::hide_blocked(&context.friends, player, &mut cells).await?;
                    remove_read_marks(context, player, &mut cells).await?;
                }
                _ => {}
            }
            core.post(topic, cells).await
        };
        concurrently(posts.into_iter().map(post)).await.map(drop)
    }
}

impl Roster {
    /// Returns the hold that keeps a player to one team of this game and kind, if this is a team.
    pub(super) fn team_seat(&self, core: &Core, id: &str, player: &str) -> Option<Hold> {
        let Kind::Team { name, .. } = &self.kind else { return None };
        let hash = core.secret.derive(&["team seat", player, &self.game, name]);
        Some(Hold::exclusive(format!("team-seat/{hash}"), id))
    }

    async fn check_blocks(&self, context: &Context, player: &str) -> Result<()> {
        // In a party, a block with any member keeps a player out. Elsewhere only the leader counts.
        let counts = |other: &&String| {
            *other != player && (self.is_party() || Some(*other) == self.leader())
        };
        let blocks = self
            .members
            .keys()
            .filter(counts)
            .map(|other| context.friends.either_blocks(player, other));
        if concurrently(blocks).await?.contains(&true) { Err(not_open()) } else { Ok(()) }
    }
}

async fn check_room_count(core: &Core, player: &str) -> Result<()> {
    let rooms = core.values::<Room>(&Topic::home(player), ROOM).await?;
    if rooms.iter().filter(|room| RoomKind::of(room) != RoomKind::Direct).count()
        >= ROOMS_PER_PLAYER_MAX
    {
        bail!(
            resource_exhausted,
            LimitReached { what: "rooms", limit: ROOMS_PER_PLAYER_MAX },
            "a player is limited to {ROOMS_PER_PLAYER_MAX} groups, teams and games' rooms"
        );
    }
    Ok(())
}

/// Adds a marker for the read mark of each room whose listing is removed from a home topic.
async fn remove_read_marks(context: &Context, player: &str, cells: &mut Vec<Cell>) -> Result<()> {
    let removed =
        Vec::from_iter(cells.iter().filter(|cell| cell.r#type == ROOM && cell.deleted).cloned());
    for listing in removed {
        // A mark has its message's time, which another node's clock may have put ahead.
        let mark =
            context.core.cell(&Topic::home(player), READ, &listing.key).await?.unwrap_or_default();
        // A closed account keeps its marks for a restore, and its erasure deletes them.
        if !mark.value.is_empty() && context.accounts.recent(player).await?.erase_at().is_some() {
            continue;
        }
        cells.push(Cell::marker(READ, listing.key, listing.timestamp.max(mark.timestamp)));
    }
    Ok(())
}
