//! What an account has outside its record. A feature that stores anything about a player adds its
//! step to each function here. Every step can be repeated.

use guildhall_model::{
    Cell, CellMap, Result, Topic, link,
    names::{DISMISSED, INBOX, INBOX_MARK, PRESENCE_PREFIX, READ},
};
use guildhall_store::{Scan, read_all};
use serde_json::{Value, json};

use crate::{
    Api, audit, chat, concurrently, friends, index, paging, presence, promotions::participation,
    reports, rosters, topics,
};

/// Each may name a hundred players.
const PAGE_MATCHES: usize = 200;

pub const EXPORTED: [&str; 6] = ["home", "player", "chat", "matches", "promotions", "reports"];

/// One page of one of the sections in [`EXPORTED`], for a current or a former id.
pub async fn export(
    api: &Api,
    player: &str,
    section: &str,
    token: &str,
) -> Result<(Vec<Value>, String)> {
    let (topic, scan) = match section {
        "home" => (Topic::home(player), Scan::all()),
        "player" => (Topic::player(player), Scan::all()),
        "chat" => return chat::sent::export(api, player, token).await,
        "matches" => (friends::recent::topic(player), Scan::all().limit(PAGE_MATCHES)),
        "promotions" => return Ok((participation::export(api, player).await?, String::new())),
        _ => (index::topic(player), Scan::of_type(reports::REPORT)),
    };
    let (mut cells, next) = paging::page(api, &topic, scan, token).await?;
    if section == "matches" {
        cells = concurrently(cells.iter().map(|entry| friends::recent::with_players(api, entry)))
            .await?;
    }
    // They say nothing more than the other cells do, but for who blocks the player.
    cells
        .retain(|cell| link::target(cell).is_none_or(|(target, _)| !target.starts_with("player/")));
    Ok((cells.iter().map(|cell| json!(cell)).collect(), next))
}

pub async fn check_fit(api: &Api, from: &str, into: &str) -> Result<()> {
    friends::check_fit(api, from, into).await
}

pub async fn transfer(api: &Api, from: &str, into: &str) -> Result<()> {
    let home = Topic::home(into);
    let moves = |cell: &Cell, _: &CellMap| match link::target(cell) {
        Some((_, reason)) => reason == topics::LINK_REASON,
        None if [INBOX, INBOX_MARK].contains(&cell.r#type.as_str()) => {
            cell.key.starts_with("game/")
        }
        None => [READ, DISMISSED].contains(&cell.r#type.as_str()),
    };
    // Before the rooms, whose read marks go when the old id leaves them.
    api.post_all([(home.clone(), copies(api, &Topic::home(from), &home, moves).await?)].into())
        .await?;
    api.post_all([(home, chat::sent::read_marks(api, from).await?)].into()).await?;
    friends::transfer(api, from, into).await?;
    rosters::transfer(api, from, into).await?;
    participation::transfer(api, from, Some(into)).await?;

    let (matches, shown) = (friends::recent::topic(into), Topic::player(into));
    let played = copies(api, &friends::recent::topic(from), &matches, |_, _| true).await?;
    api.post_all([(matches, played)].into()).await?;
    // Two players' keys for one game would make no sense together.
    let is_unplayed_games = |cell: &Cell, held: &CellMap| {
        cell.r#type.starts_with(PRESENCE_PREFIX) && held.of_type(&cell.r#type).next().is_none()
    };
    presence::reveal(api, from).await?;
    presence::show(
        api,
        shown.clone(),
        copies(api, &Topic::player(from), &shown, is_unplayed_games).await?,
    )
    .await?;

    let filed = copies(api, &index::topic(from), &index::topic(into), |cell, _| {
        cell.r#type == reports::REPORT
    })
    .await?;
    api.post_all([(index::topic(into), filed)].into()).await?;
    wipe_own_topics(api, from).await
}

pub async fn erase(api: &Api, player: &str) -> Result<()> {
    friends::erase(api, player).await?;
    rosters::erase(api, player).await?;
    chat::sent::erase(api, player).await?;
    participation::transfer(api, player, None).await?;
    api.wipe(&audit::topic(player)).await?;
    wipe_own_topics(api, player).await
}

/// The live cells that are wanted, given what `into` holds, and that it has no version of.
async fn copies(
    api: &Api,
    from: &Topic,
    into: &Topic,
    is_wanted: impl Fn(&Cell, &CellMap) -> bool,
) -> Result<Vec<Cell>> {
    let held = CellMap::from_iter(read_all(&*api.store, into, Scan::all()).await?);
    let (mut cells, now) = (read_all(&*api.store, from, Scan::all()).await?, api.env.now());
    cells.retain(|cell| {
        cell.is_live(now) && held.get(&cell.r#type, &cell.key).is_none() && is_wanted(cell, &held)
    });
    Ok(cells)
}

async fn wipe_own_topics(api: &Api, player: &str) -> Result<()> {
    for topic in [Topic::home, Topic::player, friends::recent::topic, index::topic] {
        api.wipe(&topic(player)).await?;
    }
    Ok(())
}
