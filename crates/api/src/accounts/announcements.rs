//! The webhooks that a change to an account calls for.

use guildhall_model::{Result, proto::WebhookEvent};

use super::{
    rules::{Account, Ban, Sanction, State},
    views,
};
use crate::{Api, jobs::Job, webhooks};

pub async fn due(api: &Api, player: &str, old: &Account, new: &Account) -> Result<Vec<Job>> {
    let (hooks, mut jobs) = (webhooks::hooks(api).await?, Vec::new());
    let whole = if new.exists() { new } else { old };
    for game in whole.games.keys().filter(|game| hooks.has(game)) {
        // A closed account's ways in are the last that were removed. Earlier ones may be another's now.
        let closed_at = whole.removed_ways_in.iter().map(|way_in| way_in.removed_at).max();
        let closed = whole
            .removed_ways_in
            .iter()
            .filter(|way_in| !whole.is_open() && Some(way_in.removed_at) == closed_at);
        let ways = whole.ways_in.iter().chain(closed);
        let own = ways.map(|way_in| &way_in.way).find(|way| way.game() == Some(game));
        let external_id = own.map_or("", |way| way.issuer_and_label().1);
        for event in changes(old, new, game, api.env.now()) {
            let (game, player_id, external_id) = (game.clone(), player.into(), external_id.into());
            let event = WebhookEvent { game, player_id, external_id, ..event };
            jobs.push(webhooks::job(api, &api.env.random_id(), event));
        }
    }
    Ok(jobs)
}

fn changes(old: &Account, new: &Account, game: &str, now: i64) -> Vec<WebhookEvent> {
    let event = |r#type: &str| WebhookEvent { r#type: r#type.into(), ..Default::default() };
    let mut events = Vec::from_iter(match (&old.state, &new.state) {
        (was, is) if was == is => None,
        (_, State::Deleting { erase_at }) => {
            Some(WebhookEvent { erase_at: *erase_at, ..event("player.deleted") })
        }
        (State::Deleting { .. }, State::Active) => Some(event("player.restored")),
        (_, State::Erasing) => Some(event("player.erased")),
        _ => None,
    });
    let holds =
        |ban: &&Ban| ban.kind == Sanction::Ban && ban.holds_in(game) && ban.is_in_force(now);
    let about = |r#type, ban| WebhookEvent { ban: views::ban(ban).into(), ..event(r#type) };
    let imposed = new.bans.iter().filter(holds).filter(|ban| !old.bans.contains(ban));
    events.extend(imposed.map(|ban| about("player.banned", ban)));
    // Only when the player may come back, and not for a ban that another replaces.
    if new.exists() && new.sanction(Sanction::Ban, game, now).is_none() {
        events.extend(
            old.sanction(Sanction::Ban, game, now).map(|ban| about("player.unbanned", ban)),
        );
    }
    let merged = new.aliases.keys().filter(|id| !old.aliases.contains_key(*id));
    events.extend(
        merged.map(|id| WebhookEvent { other_player_id: id.clone(), ..event("player.merged") }),
    );
    events
}
