//! What an account has outside its record. A feature that stores anything about a player adds its
//! step to each function here. Every step can be repeated.

use guildhall_model::{Cell, CellMap, Result, Topic, link, names::PRESENCE_PREFIX};
use guildhall_store::{Scan, read_all};

use crate::{Api, audit, friends, index, topics};

/// The topics that an export lists, each under its name.
pub fn exported(player: &str) -> [(&'static str, Topic); 2] {
    [("home", Topic::home(player)), ("player", Topic::player(player))]
}

pub async fn check_fit(api: &Api, from: &str, into: &str) -> Result<()> {
    friends::check_fit(api, from, into).await
}

pub async fn transfer(api: &Api, from: &str, into: &str) -> Result<()> {
    friends::transfer(api, from, into).await?;
    let is_game_link = |cell: &Cell, _: &CellMap| {
        link::target(cell).is_some_and(|(_, reason)| reason == topics::LINK_REASON)
    };
    copy(api, Topic::home(from), Topic::home(into), is_game_link).await?;
    // Two players' keys for one game would make no sense together.
    let is_unplayed_games = |cell: &Cell, held: &CellMap| {
        cell.r#type.starts_with(PRESENCE_PREFIX) && held.of_type(&cell.r#type).next().is_none()
    };
    copy(api, Topic::player(from), Topic::player(into), is_unplayed_games).await?;
    wipe(api, &[Topic::home(from), Topic::player(from), index::topic(from)]).await
}

pub async fn erase(api: &Api, player: &str) -> Result<()> {
    friends::erase(api, player).await?;
    let topics =
        [Topic::home(player), Topic::player(player), index::topic(player), audit::topic(player)];
    wipe(api, &topics).await
}

/// Copies the live cells that are wanted, given what `into` holds, and that it has no version of.
async fn copy(
    api: &Api,
    from: Topic,
    into: Topic,
    is_wanted: impl Fn(&Cell, &CellMap) -> bool,
) -> Result<()> {
    let held = CellMap::from_iter(read_all(&*api.store, &into, Scan::all()).await?);
    let (mut cells, now) = (read_all(&*api.store, &from, Scan::all()).await?, api.env.now());
    cells.retain(|cell| {
        cell.is_live(now) && held.get(&cell.r#type, &cell.key).is_none() && is_wanted(cell, &held)
    });
    api.post_all([(into, cells)].into()).await
}

async fn wipe(api: &Api, topics: &[Topic]) -> Result<()> {
    for topic in topics {
        let mut scan = Scan::all();
        loop {
            let cells = api.store.scan(topic, &scan).await?;
            let Some(last) = cells.last() else { break };
            scan = scan.after(&last.r#type, &last.key);
            let values = cells.iter().filter(|cell| !cell.deleted);
            // Just above, since in CQL a tie with an expiring value may go either way.
            let markers =
                values.map(|cell| Cell::marker(&cell.r#type, &cell.key, cell.timestamp + 1));
            api.post_all([(topic.clone(), markers.collect())].into()).await?;
        }
    }
    Ok(())
}
