use std::{collections::BTreeMap, sync::Arc};

use guildhall_model::{
    Cell, Error, Result, Timestamp, Topic, TopicKind,
    limits::BATCH_CELLS_MAX,
    names::{LINK, PROMOTION, ROOM, check_count, presence_type},
    proto::{PublishRequest, PublishResponse},
};

use super::in_field;
use crate::{Api, accounts, auth::GameServer, concurrently, presence, stamps};

/// The types in a game's topic that are Guildhall's own to write.
const RESERVED_GAME_TYPES: [&str; 3] = [LINK, PROMOTION, ROOM];

pub async fn publish(
    api: Arc<Api>,
    GameServer { game, .. }: GameServer,
    PublishRequest { cells }: PublishRequest,
) -> Result<PublishResponse> {
    check_count("cells", cells.len(), BATCH_CELLS_MAX)?;
    let (mut topics, now) = (BTreeMap::<Topic, Vec<Cell>>::new(), api.env.now());
    let mut last = Topic::game(&game);
    for (index, mut cell) in cells.into_iter().enumerate() {
        let name = std::mem::take(&mut cell.topic);
        let mut check = || {
            if last.as_str() != name {
                last = Topic::parse("topic", &name)?;
            }
            cell.check(now).and(check_writable(&last, &cell, &game))
        };
        check().map_err(|error| in_field(&format!("cells[{index}]: "), error))?;
        topics.entry(last.clone()).or_default().push(cell);
    }
    for topic in Vec::from_iter(topics.keys().cloned()) {
        if let Some(TopicKind::Player { player }) = topic.kind() {
            let current = Topic::player(&accounts::id_in_game(&api, player, &game).await?);
            let cells = topics.remove(&topic).unwrap_or_default();
            topics.entry(current).or_default().extend(cells);
        }
    }
    let mut turns = Vec::new();
    for topic in topics.keys() {
        if let Some(TopicKind::Player { .. }) = topic.kind() {
            turns.push(api.turns.take(topic).await);
        }
    }
    let names = Vec::from_iter(topics.keys().cloned());
    let prepare = |(topic, cells)| prepare(&api, &game, topic, cells);
    let (cells, freed): (Vec<_>, Vec<_>) =
        concurrently(topics.into_iter().map(prepare)).await?.into_iter().unzip();
    let (players, others): (BTreeMap<_, _>, _) = names
        .iter()
        .cloned()
        .zip(cells)
        .partition(|(topic, _)| matches!(topic.kind(), Some(TopicKind::Player { .. })));
    let shown =
        concurrently(players.into_iter().map(|(topic, cells)| presence::show(&api, topic, cells)));
    futures::try_join!(api.post_all(others), shown)?;
    for (topic, bytes) in names.iter().zip(freed).filter(|(_, bytes)| *bytes > 0) {
        api.topic_sizes.shrink(topic, bytes).await;
    }
    Ok(PublishResponse {})
}

fn check_writable(topic: &Topic, cell: &Cell, game: &str) -> Result<()> {
    let refusal = match topic.kind() {
        Some(TopicKind::Custom { game: owner, .. }) if owner == game => return Ok(()),
        Some(TopicKind::Game { game: owner }) if owner == game => {
            if !RESERVED_GAME_TYPES.contains(&cell.r#type.as_str()) {
                return Ok(());
            }
            format!("type \"{}\" is reserved in a game's topic", cell.r#type)
        }
        Some(TopicKind::Player { .. }) if cell.r#type == presence_type(game) => return Ok(()),
        Some(TopicKind::Player { .. }) => {
            format!("type must be \"{}\" in a player's topic", presence_type(game))
        }
        _ => format!("topic must be custom/{game}/<name>, game/{game} or player/<id> for this key"),
    };
    Err(Error::permission_denied(refusal))
}

/// Makes every check that needs the store, so that nothing is written if any topic is refused.
/// Returns the stamped cells, and the bytes that writing them will free.
async fn prepare(
    api: &Api,
    game: &str,
    topic: Topic,
    mut cells: Vec<Cell>,
) -> Result<(Vec<Cell>, usize)> {
    if let Some(TopicKind::Player { player }) = topic.kind() {
        return Ok((presence::prepare(api, player, game, cells).await?, 0));
    }
    cells.sort_by(|one, other| one.address().cmp(&other.address()));
    let stored = api.store.get(&topic, &Vec::from_iter(cells.iter().map(Cell::address))).await?;
    let (cells, before, after) = merge(cells, stored, api.env.now());
    if after > before {
        api.topic_sizes.grow(&*api.store, &topic, after - before).await?;
    }
    Ok((cells, before.saturating_sub(after)))
}

/// What [`super::stamp`] does, without a copy of any cell, for cells in order of address and what
/// is stored for each. Also gives their addresses' bytes before and after.
fn merge(cells: Vec<Cell>, stored: Vec<Option<Cell>>, now: Timestamp) -> (Vec<Cell>, usize, usize) {
    let mut pairs = Vec::<(Cell, Option<Cell>)>::with_capacity(cells.len());
    for (mut cell, stored) in cells.into_iter().zip(stored) {
        let earlier = pairs.pop_if(|(earlier, _)| earlier.address() == cell.address());
        let earlier = earlier.map(|(earlier, _)| earlier);
        let newest = stored.iter().chain(&earlier).max_by_key(|held| held.timestamp);
        cell.timestamp = stamps::for_write(cell.timestamp, newest, now);
        pairs.push((earlier.filter(|earlier| earlier.beats(&cell)).unwrap_or(cell), stored));
    }
    let (mut before, mut after) = (0, 0);
    for (cell, stored) in &pairs {
        before += stored.as_ref().map_or(0, Cell::weight);
        after += stored.as_ref().filter(|stored| stored.beats(cell)).unwrap_or(cell).weight();
    }
    (pairs.into_iter().map(|(cell, _)| cell).collect(), before, after)
}

#[cfg(test)]
mod tests {
    use guildhall_model::CellMap;

    use super::*;

    #[test]
    fn merging_agrees_with_stamping() {
        let cell = |key: &str, stamp: i64| Cell::new("t", key, "v".repeat(stamp as usize), stamp);
        for choice in 0..4i64.pow(4) {
            let [a, b, c, held] = [0, 1, 2, 3].map(|place| choice / 4i64.pow(place) % 4 * 3);
            let (cells, stored) = (vec![cell("x", a), cell("x", b), cell("y", c)], cell("x", held));
            let mut known = CellMap::from_iter([stored.clone()]);
            let expected = crate::topics::stamp(cells.clone(), &mut known, 5);
            let bytes = (stored.weight(), known.iter().map(Cell::weight).sum());
            let merged = merge(cells, vec![Some(stored.clone()), Some(stored), None], 5);
            assert_eq!(merged, (expected, bytes.0, bytes.1));
        }
    }
}
