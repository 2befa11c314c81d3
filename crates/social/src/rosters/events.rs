//! The webhook events about teams.

use guildhall_core::prelude::*;
use guildhall_identity::{accounts::Accounts, webhooks};

use super::rules::Roster;

const CREATED: &str = "team.created";
const JOINED: &str = "team.joined";
const LEFT: &str = "team.left";
const DISSOLVED: &str = "team.dissolved";
pub const TYPES: [&str; 4] = [CREATED, JOINED, LEFT, DISSOLVED];

/// Returns the type of each event of a change, and the player that it is about.
fn between<'a>(before: &'a Roster, after: &'a Roster) -> Vec<(&'static str, &'a str)> {
    let only_in = |one: &'a Roster, other: &'a Roster| {
        one.members.keys().filter(|player| !other.members.contains_key(*player)).map(String::as_str)
    };
    let mut events = Vec::new();
    if !before.exists() {
        events.extend(after.leader().map(|leader| (CREATED, leader.as_str())));
    }
    events.extend(only_in(after, before).map(|player| (JOINED, player)));
    events.extend(only_in(before, after).map(|player| (LEFT, player)));
    if before.exists() && !after.exists() {
        let last = before.members.keys().chain(before.absent.keys()).next();
        events.extend(last.map(|player| (DISSOLVED, player.as_str())));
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
        let event = webhooks::event(r#type, &after.game, player);
        let event = WebhookEvent { room_id: id.into(), kind: after.info(id).kind, ..event };
        tasks.extend(accounts.webhook_task("", event).await?);
    }
    Ok(tasks)
}
