//! The webhook events about teams.

use guildhall_core::prelude::*;
use guildhall_identity::{accounts::Accounts, webhooks};

use super::{activity::Happening, record::Roster};

const CREATED: &str = "team.created";
const JOINED: &str = "team.joined";
const LEFT: &str = "team.left";
const DISSOLVED: &str = "team.dissolved";
const APPLIED: &str = "team.applied";
const BANNED: &str = "team.banned";
const UNBANNED: &str = "team.unbanned";
const RANK_CHANGED: &str = "team.rank_changed";
const UPDATED: &str = "team.updated";
pub const TYPES: [&str; 9] =
    [CREATED, JOINED, LEFT, DISSOLVED, APPLIED, BANNED, UNBANNED, RANK_CHANGED, UPDATED];

/// Returns the type of each event of a change, and the player that it is about.
fn between<'a>(before: &'a Roster, after: &'a Roster) -> Vec<(&'static str, &'a str)> {
    let mut events = Vec::new();
    for (happening, mut player) in after.happenings(before) {
        let types: &[&str] = match happening {
            Happening::Founded => &[CREATED, JOINED],
            Happening::Joined => &[JOINED],
            Happening::Left | Happening::Kicked => &[LEFT],
            Happening::Banned if before.members.contains_key(player) => &[LEFT, BANNED],
            Happening::Banned => &[BANNED],
            Happening::Unbanned => &[UNBANNED],
            Happening::RankChanged => &[RANK_CHANGED],
            Happening::Updated => {
                let Some(leader) = after.leader() else { continue };
                player = leader;
                &[UPDATED]
            }
        };
        events.extend(types.iter().map(|r#type| (*r#type, player)));
    }
    let applicants = after.asking.keys().filter(|player| !before.asking.contains_key(*player));
    events.extend(applicants.map(|player| (APPLIED, player.as_str())));
    if before.exists() && !after.exists() {
        let mut last =
            before.members.keys().chain(before.absent.keys()).chain(before.arriving.keys());
        events.extend(last.next().map(|player| (DISSOLVED, player.as_str())));
    }
    events
}

pub async fn tasks(
    accounts: &Accounts,
    id: &str,
    before: &Roster,
    after: &Roster,
) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for (r#type, player) in between(before, after) {
        let event = WebhookEvent {
            room_id: id.into(),
            kind: after.team_kind().into(),
            rank: if r#type == RANK_CHANGED { after.rank_of(player) } else { "" }.into(),
            ..webhooks::event(r#type, &after.game, player)
        };
        tasks.extend(accounts.webhook_task("", event).await?);
    }
    Ok(tasks)
}
