//! What becomes of an account's relationships when it is merged or erased.

use std::collections::{BTreeMap, BTreeSet};

use guildhall_model::{Error, Result, names::Relation};

use super::{
    change::{By, INDEXED, change, read},
    relationship::{Pair, Relationship},
    seats,
};
use crate::{Api, concurrently, index};

/// Keeps one will short.
const PAIRS_AT_ONCE: usize = 250;

pub async fn check_fit(api: &Api, from: &str, into: &str) -> Result<()> {
    for &list in Relation::ALL {
        let lists =
            concurrently([from, into].map(|player| seats::taken(api, player, list))).await?;
        let others = lists.iter().flatten().filter(|other| *other != from && *other != into);
        let (count, limit) = (BTreeSet::from_iter(others).len(), seats::limit(api, list));
        if count > limit {
            return Err(Error::resource_exhausted(format!(
                "the merged {} would have {count} players; the limit is {limit}",
                seats::name(list)
            )));
        }
    }
    Ok(())
}

pub async fn transfer(api: &Api, from: &str, into: &str) -> Result<()> {
    for others in index::list(api, from, INDEXED).await?.chunks(PAIRS_AT_ONCE) {
        let old_pairs = Vec::from_iter(others.iter().map(|other| Pair::new(from, other)));
        let stored = concurrently(old_pairs.iter().map(|pair| read(api, pair))).await?;
        let mut moving = BTreeMap::new();
        for ((other, old_pair), old) in others.iter().zip(&old_pairs).zip(stored) {
            if let Some(old) = old.filter(|_| other != into) {
                moving.insert(Pair::new(into, other), (old.value, old_pair.side_of(from)));
            }
        }
        let absorb = |pair: &Pair, own: Relationship| {
            let (old, side) = &moving[pair];
            Ok(own.absorb(pair.side_of(into), old, *side))
        };
        change(api, moving.keys().collect(), By::Guildhall, &absorb).await?;
        end(api, &old_pairs).await?;
    }
    Ok(())
}

pub async fn erase(api: &Api, player: &str) -> Result<()> {
    for others in index::list(api, player, INDEXED).await?.chunks(PAIRS_AT_ONCE) {
        end(api, &Vec::from_iter(others.iter().map(|other| Pair::new(player, other)))).await?;
    }
    Ok(())
}

async fn end(api: &Api, pairs: &[Pair]) -> Result<()> {
    change(api, pairs.iter().collect(), By::Guildhall, &|_, old| Ok(old.erased())).await?;
    index::remove(api, INDEXED, pairs.iter().flat_map(Pair::both_ways).collect()).await
}
