//! The webhook events about two players. They go to each game that both play.

use guildhall_core::prelude::*;
use guildhall_identity::{accounts::Accounts, webhooks};

use super::relationship::{Pair, Relationship};

const REQUESTED: &str = "friend.requested";
const ADDED: &str = "friend.added";
const REMOVED: &str = "friend.removed";
const BLOCKED: &str = "friend.blocked";
const UNBLOCKED: &str = "friend.unblocked";
pub const TYPES: [&str; 5] = [REQUESTED, ADDED, REMOVED, BLOCKED, UNBLOCKED];

/// Returns the type of each event of a change, and the side of the player that it is about.
fn between(before: &Relationship, after: &Relationship) -> Vec<(&'static str, usize)> {
    use Relation::{Blocked, Friend, Sent};
    let mut events = Vec::new();
    for side in (0..2).filter(|side| before.view(*side) != after.view(*side)) {
        // A friendship has one event, and not one for each side.
        let ended = match before.view(side) {
            Some(Friend) if side == 0 => Some(REMOVED),
            Some(Blocked) => Some(UNBLOCKED),
            _ => None,
        };
        let begun = match after.view(side) {
            Some(Friend) if side == 0 => Some(ADDED),
            Some(Blocked) => Some(BLOCKED),
            Some(Sent) => Some(REQUESTED),
            _ => None,
        };
        events.extend(ended.into_iter().chain(begun).map(|r#type| (r#type, side)));
    }
    events
}

pub async fn tasks(
    accounts: &Accounts,
    pair: &Pair,
    before: &Relationship,
    after: &Relationship,
) -> Result<Vec<Task>> {
    let receivers = accounts.receivers().await?;
    let mut tasks = Vec::new();
    for (r#type, side) in between(before, after) {
        if !receivers.any_takes(r#type) {
            continue;
        }
        let [player, other] = [side, 1 - side].map(|side| pair.player(side));
        let others_account = accounts.recent(other).await?;
        for game in accounts.recent(player).await?.games.keys() {
            if others_account.games.contains_key(game) {
                let event = webhooks::event(r#type, game, player);
                let event = WebhookEvent { other_player_id: other.into(), ..event };
                tasks.extend(accounts.webhook_task("", event).await?);
            }
        }
    }
    Ok(tasks)
}
