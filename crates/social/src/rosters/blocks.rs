//! A block hides invitations and requests to join, and a teammate's presence.
//!
//! Teammates follow one another by the shared links in their room's topic. If there is a block between
//! two of them, each has a link in their own home topic that replaces the shared one.

use guildhall_core::{Posts, hidden_in, prelude::*, read_parts};
use guildhall_model::{
    TopicKind,
    link::{self, Scope},
};

use super::{Involved, Rosters, entity::Context, projection::INDEXED, record::Roster};
use crate::friends::{BlockListener, Friends};

/// Returns the player whom a notification is from, or `None` for any other cell.
fn sender(cell: &Cell) -> Option<String> {
    let value = Some(hidden_in::split(&cell.value).1).filter(|_| cell.r#type == INBOX)?;
    Some(serde_json::from_str::<Notification>(value).ok()?.player_id)
}

/// Replaces those cells for a player's home topic that a block hides.
pub async fn hide_blocked(friends: &Friends, player: &str, cells: &mut [Cell]) -> Result<()> {
    let hide = async |cell: &mut Cell| {
        if let Some(other) = sender(cell)
            && friends.either_blocks(player, &other).await?
        {
            *cell = marker_for(cell);
        }
        Ok(())
    };
    concurrently(cells.iter_mut().map(hide)).await.map(drop)
}

/// If a cell links to a player, returns that player and the link's reason.
fn linked_player(cell: &Cell) -> Option<(&str, &str)> {
    let (topic, reason) = link::target(cell)?;
    Some((topic.strip_prefix("player/")?, reason))
}

/// Returns the link with which someone sees only a teammate's profile, or the marker that ends it.
fn own_link(id: &str, team: &Versioned<Roster>, teammate: &str, is_blocked: bool) -> Cell {
    let only_profile = Scope {
        game: Some(team.game.clone()),
        types: Some(vec![PROFILE.into()]),
        replaces: true,
        ..Scope::default()
    };
    link::cell(&Topic::player(teammate), id, is_blocked.then_some(&only_profile), team.version)
}

/// The new own links of two players to each other. Each comes with the home topic that it goes to.
pub struct LinkUpdate {
    /// This one belongs to the player who has joined or left.
    own: (Topic, Cell),
    other: (Topic, Cell),
}

impl LinkUpdate {
    pub fn is_ending(&self) -> bool {
        self.own.1.deleted
    }
}

/// A player's own links go last, since a repair finds the others by them.
pub async fn post_links(core: &Core, updates: Vec<LinkUpdate>) -> Result<()> {
    let (mut others, mut own) = (Posts::new(), Posts::new());
    for update in updates {
        others.entry(update.other.0).or_default().push(update.other.1);
        own.entry(update.own.0).or_default().push(update.own.1);
    }
    core.post_all(others).await?;
    core.post_all(own).await
}

/// Returns what must change for each player whose shared link is about to be posted or removed.
pub async fn updates_between_teammates(
    context: &Context,
    posts: &Posts,
) -> Result<Vec<LinkUpdate>> {
    let in_rooms = posts.iter().filter(|(it, _)| matches!(it.kind(), Some(TopicKind::Room { .. })));
    let links = in_rooms.flat_map(|(_, cells)| cells).filter_map(linked_player);
    let updates = concurrently(links.map(|(player, id)| updates_for(context, id, player))).await?;
    Ok(updates.into_iter().flatten().collect())
}

/// Its cost depends on how many players this one has had to do with, and not on the team's size.
async fn updates_for(context: &Context, id: &str, player: &str) -> Result<Vec<LinkUpdate>> {
    let Context { core, friends, .. } = context;
    let links = core.cells(&Topic::home(player), Scan::under(LINK, "player", b'/')).await?;
    let mut linked = BTreeMap::new();
    for cell in &links {
        if let Some((other, _)) = linked_player(cell).filter(|(_, reason)| *reason == id) {
            linked.extend(Scope::of(cell).map(|scope| (other.to_owned(), scope)));
        }
    }
    let mut others = Focus::from_iter(friends.all_related(player).await?);
    others.extend(linked.keys().cloned());
    if others.is_empty() {
        return Ok(Vec::new());
    }

    // The team is read before the blocks. A block that is missed then has a higher stamp than this.
    let focus = &others | &Focus::from([player.into()]);
    let team = read_parts::<Roster>(core, context, id, &focus).await?;
    let update = async |other: &String| {
        let are_teammates = team.are_teammates(player, other);
        let is_blocked =
            team.members.contains_key(other) && friends.either_blocks(player, other).await?;
        // A link that shows more than the profile is from release 0.1.0, and stays until one leaves.
        let is_limited = |scope: &Scope| scope.types.as_ref().is_some_and(|it| it.len() == 1);
        let must_go = linked.get(other).is_some_and(|scope| !are_teammates || is_limited(scope));
        if !is_blocked && !must_go {
            return Ok(None);
        }
        let link = |teammate| own_link(id, &team, teammate, is_blocked && are_teammates);
        Ok(Some(LinkUpdate {
            own: (Topic::home(player), link(other)),
            other: (Topic::home(other), link(player)),
        }))
    };
    Ok(concurrently(others.iter().map(update)).await?.into_iter().flatten().collect())
}

impl Roster {
    fn are_teammates(&self, one: &str, other: &str) -> bool {
        self.is_team() && self.members.contains_key(one) && self.members.contains_key(other)
    }

    /// Returns the notifications that either of two players has from the other.
    fn notifications_between(&self, id: &str, one: &str, other: &str) -> Projection {
        let homes = [(Topic::home(one), other), (Topic::home(other), one)];
        let mut cells = self.cells(id);
        cells.0.retain(|(topic, ..), cell| {
            let is_from = |player: &str| sender(cell).is_some_and(|sender| sender == player);
            homes.iter().any(|(home, player)| home.as_str() == topic && is_from(player))
        });
        cells
    }
}

#[async_trait]
impl BlockListener for Rosters {
    /// Posts again the cells that show either of the two players to the other.
    async fn block_changed(&self, by: &str, other: &str) -> Result<()> {
        let involved = Involved::player(by).and(other);
        let entries = self.core.cells(&index::topic(by), Scan::of_type(INDEXED)).await?;
        for Cell { key: id, .. } in entries.iter().filter(|entry| !entry.deleted) {
            let seen = self.get(id, &involved).await?;
            let are_teammates = seen.are_teammates(by, other);
            if !are_teammates && seen.notifications_between(id, by, other).0.is_empty() {
                continue;
            }
            self.upgrade(id, &seen).await?;
            // The fence gives the cells a newer stamp.
            self.entities.fence(id).await?;
            let roster = self.entities.read_parts(id, &involved.players).await?;
            let mut cells = roster.notifications_between(id, by, other);
            if are_teammates {
                let is_blocked = roster.are_teammates(by, other)
                    && self.friends.either_blocks(by, other).await?;
                cells.add(&Topic::home(by), own_link(id, &roster, other, is_blocked));
                cells.add(&Topic::home(other), own_link(id, &roster, by, is_blocked));
            }
            self.entities.publish(cells, roster.version).await?;
        }
        Ok(())
    }
}
