//! What becomes of an account's relationships when it is merged, closed or erased.

use guildhall_core::{HoldPolicy, prelude::*};
use guildhall_identity::accounts::PlayerData;

use super::{
    Friends,
    entity::{INDEXED, list_id, list_name},
    relationship::{Pair, Relationship},
};

/// This keeps one will short.
const PAIRS_AT_ONCE: usize = 250;

impl Friends {
    /// Changes a player's relationships with some others. No limit refuses that. `edit` is also given
    /// the player's side, and the other player.
    async fn change_each(
        &self,
        player: &str,
        others: Vec<String>,
        edit: impl Fn(Relationship, usize, &str) -> Relationship + Sync,
    ) -> Result<()> {
        let decide = |id: &str, relationship: &mut Relationship, change: &mut Change| {
            let pair = Pair::from_id(id);
            let side = pair.side_of(player);
            *relationship = edit(relationship.clone(), side, pair.player(1 - side));
            change.hold_policy = HoldPolicy::BeyondCapacity;
            Ok(())
        };
        for others in others.chunks(PAIRS_AT_ONCE) {
            let ids = others.iter().map(|other| Pair::new(player, other).id()).collect();
            self.relationships.change_all(ids, &decide).await?;
        }
        Ok(())
    }
}

#[async_trait]
impl PlayerData for Friends {
    fn left_out_of_export(&self) -> Option<&'static str> {
        Some("Which other players have blocked this one.")
    }

    async fn check_merge(&self, from: &str, into: &str) -> Result<()> {
        let mut cells = self.core.cells(&Topic::home(from), Scan::of_type(RELATION)).await?;
        cells.extend(self.core.cells(&Topic::home(into), Scan::of_type(RELATION)).await?);
        cells.retain(|cell| cell.key != from && cell.key != into);
        for &list in Relation::ALL {
            let listed = cells.iter().filter(|cell| cell.value == list.as_str());
            let count = BTreeSet::from_iter(listed.map(|cell| &cell.key)).len();
            let limit = self.limits.of(list);
            if count > limit {
                bail!(
                    resource_exhausted,
                    LimitReached { what: list_id(list), limit: limit },
                    "the merged {} would have {count} players; the limit is {limit}",
                    list_name(list)
                );
            }
        }
        Ok(())
    }

    async fn merge(&self, from: &str, into: &str) -> Result<()> {
        let others = self.core.indexed(from, INDEXED).await?;
        let read = async |other: &String| {
            Ok((other.clone(), self.relationships.get(&Pair::new(from, other).id()).await?))
        };
        let moving = concurrently(others.iter().filter(|other| *other != into).map(read)).await?;
        let moving = BTreeMap::from_iter(moving);
        let absorb = |own: Relationship, side, other: &str| {
            own.absorb(side, &moving[other], Pair::new(from, other).side_of(from))
        };
        self.change_each(into, moving.keys().cloned().collect(), absorb).await?;
        self.change_each(from, others, |old, _, _| old.erased()).await
    }

    /// Friendships and blocks stay until the erasure, but nobody could accept a request.
    async fn close(&self, player: &str) -> Result<()> {
        let asked = Vec::from_iter(self.all(player, Relation::Sent).await?);
        self.change_each(player, asked, |old, side, _| old.without_request_from(side)).await
    }

    async fn erase(&self, player: &str) -> Result<()> {
        let others = self.core.indexed(player, INDEXED).await?;
        self.change_each(player, others, |old, _, _| old.erased()).await
    }
}
