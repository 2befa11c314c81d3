//! Each player's index lists the entities that name the player, so that a merge or an erasure finds
//! them all. An entry's type says what kind of entity it is. No client can follow the topic.

use crate::{
    basics::*,
    context::Core,
    entity::{Entities, Entity},
    paging::Page,
    util::concurrently,
};

pub fn topic(player: &str) -> Topic {
    Topic::trusted(format!("index/{player}"))
}

impl Core {
    /// Returns the keys of a player's entries of one type.
    ///
    /// Entries that were removed lately are included, since their clean-up may be unfinished.
    pub async fn indexed(&self, player: &str, r#type: &str) -> Result<Vec<String>> {
        let entries = self.cells(&topic(player), Scan::of_type(r#type)).await?;
        Ok(entries.into_iter().map(|entry| entry.key).collect())
    }
}

/// These methods are for entities whose entries have the entity's id as their value.
impl<E: Entity> Entities<E> {
    /// Reads the entities of one page of a player's entries.
    pub async fn indexed_page(&self, player: &str, entries: Scan, token: &str) -> Result<Page<E>> {
        let page = self.core.page(&topic(player), entries, token).await?;
        page.load_each(async |entry| self.get(&entry.value).await.map(Some)).await
    }

    /// Changes the entity of each of a player's entries, and returns the entities.
    pub async fn change_indexed(
        &self,
        player: &str,
        entries: Scan,
        edit: impl Fn(&mut E) + Sync,
    ) -> Result<Vec<E>> {
        let mut entries = self.core.cells(&topic(player), entries).await?;
        entries.retain(|entry| !entry.deleted);
        concurrently(entries.iter().map(|entry| self.edit(&entry.value, &edit))).await
    }
}
