use std::{collections::BTreeMap, sync::Arc};

use guildhall_model::{
    Cell, CellMap, Error, Result, Topic, TopicKind,
    limits::BATCH_CELLS_MAX,
    names::{LINK, PROMOTION, ROOM, check_count, presence_type},
    proto::{PublishRequest, PublishResponse},
};

use super::{in_field, stamp};
use crate::{Api, accounts, auth::GameServer, concurrently, presence};

/// The types in a game's topic that are Guildhall's own to write.
const RESERVED_GAME_TYPES: [&str; 3] = [LINK, PROMOTION, ROOM];

pub async fn publish(
    api: Arc<Api>,
    GameServer { game, .. }: GameServer,
    PublishRequest { cells }: PublishRequest,
) -> Result<PublishResponse> {
    check_count("cells", cells.len(), BATCH_CELLS_MAX)?;
    let (mut topics, now) = (BTreeMap::<Topic, Vec<Cell>>::new(), api.env.now());
    for (index, mut cell) in cells.into_iter().enumerate() {
        let topic = Topic::parse("topic", &std::mem::take(&mut cell.topic))
            .and_then(|topic| {
                cell.check(now).and(check_writable(&topic, &cell, &game)).map(|()| topic)
            })
            .map_err(|error| in_field(&format!("cells[{index}]: "), error))?;
        topics.entry(topic).or_default().push(cell);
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
    cells: Vec<Cell>,
) -> Result<(Vec<Cell>, usize)> {
    if let Some(TopicKind::Player { player }) = topic.kind() {
        return Ok((presence::prepare(api, player, game, cells).await?, 0));
    }
    let addresses = Vec::from_iter(cells.iter().map(Cell::address));
    let stored = api.store.get(&topic, &addresses).await?;
    let mut known = CellMap::from_iter(stored.into_iter().flatten());
    let bytes = |cells: &CellMap| cells.iter().map(Cell::weight).sum::<usize>();
    let before = bytes(&known);
    let cells = stamp(cells, &mut known, api.env.now());
    let after = bytes(&known);
    if after > before {
        api.topic_sizes.grow(&*api.store, &topic, after - before).await?;
    }
    Ok((cells, before.saturating_sub(after)))
}
