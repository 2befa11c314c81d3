//! A game's server writes cells to its own topics, and to its players' presence.

use guildhall_core::{Posts, in_field, prelude::*};
use guildhall_model::TopicKind;

use super::Topics;

/// The types in a game's topic that are Guildhall's own to write.
const RESERVED_GAME_TYPES: [&str; 3] = [LINK, PROMOTION, ROOM];

/// The stamped cells for one topic, and the bytes that writing them will free.
struct Prepared {
    topic: Topic,
    cells: Vec<Cell>,
    freed_bytes: usize,
}

impl Topics {
    pub(super) async fn publish(&self, server: GameServer, request: PublishRequest) -> Result<()> {
        let game = &server.game;
        let mut posts = Posts::new();
        for (mut topic, cells) in by_topic(request.cells, game, self.core.now())? {
            if let Some(TopicKind::Player { player }) = topic.kind() {
                topic = Topic::player(&self.accounts.id_in_game(player, game).await?);
            }
            posts.entry(topic).or_default().extend(cells);
        }
        let mut locks = Vec::new();
        for topic in
            posts.keys().filter(|topic| matches!(topic.kind(), Some(TopicKind::Player { .. })))
        {
            locks.push(self.core.lock(topic.as_str()).await);
        }
        // Every check is made before any write, so that nothing is written if any topic is refused.
        let prepared =
            concurrently(posts.into_iter().map(|(topic, cells)| self.prepare(game, topic, cells)))
                .await?;
        concurrently(prepared.into_iter().map(|prepared| self.write(prepared))).await.map(drop)
    }

    async fn prepare(&self, game: &str, topic: Topic, mut cells: Vec<Cell>) -> Result<Prepared> {
        if let Some(TopicKind::Player { player }) = topic.kind() {
            let cells = self.presence.stamp(player, game, cells).await?;
            return Ok(Prepared { topic, cells, freed_bytes: 0 });
        }
        cells.sort_by(|one, other| one.address().cmp(&other.address()));
        let stored = self
            .core
            .node
            .cells_at(&topic, &Vec::from_iter(cells.iter().map(Cell::address)))
            .await?;
        let (cells, before, after) = merge(cells, stored, self.core.now());
        if after > before {
            self.sizes.grow(&*self.core.store, &topic, after - before).await?;
        }
        Ok(Prepared { topic, cells, freed_bytes: before.saturating_sub(after) })
    }

    async fn write(&self, Prepared { topic, cells, freed_bytes }: Prepared) -> Result<()> {
        if let Some(TopicKind::Player { player }) = topic.kind() {
            return self.presence.show(player, cells).await;
        }
        self.core.post(topic.clone(), cells).await?;
        if freed_bytes > 0 {
            self.sizes.shrink(&topic, freed_bytes).await;
        }
        Ok(())
    }
}

/// Checks a request's cells, and sorts them by topic.
fn by_topic(cells: Vec<Cell>, game: &str, now: Timestamp) -> Result<Posts> {
    check_count("cells", cells.len(), BATCH_CELLS_MAX)?;
    let mut posts = Posts::new();
    // Most cells have the same topic as the one before, whose name need not be checked again.
    let mut topic = Topic::game(game);
    for (index, mut cell) in cells.into_iter().enumerate() {
        let name = std::mem::take(&mut cell.topic);
        let mut check = || {
            if topic.as_str() != name {
                topic = Topic::parse("topic", &name)?;
            }
            cell.check(now)?;
            check_writable(&topic, &cell, game)
        };
        check().map_err(|error| in_field(&format!("cells[{index}]: "), error))?;
        posts.entry(topic.clone()).or_default().push(cell);
    }
    Ok(posts)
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

/// Does what [`stamps::for_writes`] does, without copying any cell. It takes cells in order of address,
/// and what is stored for each. It also returns the bytes at their addresses before and after.
fn merge(cells: Vec<Cell>, stored: Vec<Option<Cell>>, now: Timestamp) -> (Vec<Cell>, usize, usize) {
    let mut pairs = Vec::<(Cell, Option<Cell>)>::with_capacity(cells.len());
    for (mut cell, stored) in cells.into_iter().zip(stored) {
        let earlier = pairs.pop_if(|(earlier, _)| earlier.address() == cell.address());
        let earlier = earlier.map(|(earlier, _)| earlier);
        let newest = stored.iter().chain(&earlier).max_by_key(|held| held.timestamp);
        cell.timestamp = stamps::for_write(cell.timestamp, newest, now);
        pairs.push((earlier.filter(|earlier| earlier.beats(&cell)).unwrap_or(cell), stored));
    }
    let mut before = 0;
    let mut after = 0;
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
            let cells = vec![cell("x", a), cell("x", b), cell("y", c)];
            let stored = cell("x", held);
            let mut known = CellMap::from_iter([stored.clone()]);
            let expected = stamps::for_writes(cells.clone(), &mut known, 5);
            let bytes = (stored.weight(), known.iter().map(Cell::weight).sum());
            let merged = merge(cells, vec![Some(stored.clone()), Some(stored), None], 5);
            assert_eq!(merged, (expected, bytes.0, bytes.1));
        }
    }
}
