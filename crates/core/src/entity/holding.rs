//! Taking and releasing the holds of entities.

use guildhall_realtime::NodeId;

use super::{
    Entities, Entity,
    change::{HoldPolicy, Plan},
    projection::Focus,
    repair::Settled,
};
use crate::{
    basics::*,
    holds::{self, Capacity, Hold, Request, Write},
    util::concurrently,
};

/// How often a taker waits for another entity's change to finish, before making that fail.
const WAITS_BEFORE_FENCING: usize = 5;

/// Who has an exclusive key.
enum Owner {
    Nobody,
    /// This entity needs the hold.
    Confirmed(String),
    /// A change that would make this entity need the hold may still succeed.
    Pending(String),
}

impl<E: Entity> Entities<E> {
    /// Returns the entity that has an exclusive key, and its id.
    pub async fn owner(&self, key: &str) -> Result<Option<(String, E)>> {
        self.owner_with_parts(key, &Focus::new()).await
    }

    /// Does the same for a hold that only some parts of an entity need.
    pub async fn owner_with_parts(&self, key: &str, parts: &Focus) -> Result<Option<(String, E)>> {
        let Some((holder, _)) = holds::holder(&self.core, key).await? else { return Ok(None) };
        let (id, entity) = self.resolve_with_parts(&holder, parts).await?;
        Ok(self.needs(&entity.value, &id, key).then_some((id, entity.value)))
    }

    /// Frees an exclusive key, even if an entity is about to need it. If one needs it already, it
    /// keeps the key, and its id is returned.
    pub async fn evict(&self, key: &str) -> Result<Option<String>> {
        self.evict_with_parts(key, &Focus::new()).await
    }

    async fn evict_with_parts(&self, key: &str, parts: &Focus) -> Result<Option<String>> {
        let mut race = self.core.records.race();
        let mut waits = 0;
        loop {
            match self.free_if_stale(key, parts).await? {
                Owner::Nobody => return Ok(None),
                Owner::Confirmed(id) => return Ok(Some(id)),
                Owner::Pending(id) if waits >= WAITS_BEFORE_FENCING => drop(self.fence(&id).await?),
                Owner::Pending(_) => waits += 1,
            }
            race.lost().await?;
        }
    }

    fn needs(&self, entity: &E, id: &str, key: &str) -> bool {
        entity.holds(&self.context, id).iter().any(|hold| hold.key == key)
    }

    /// A hold is stale once its entity has moved past the hold's version without needing it.
    async fn free_if_stale(&self, key: &str, parts: &Focus) -> Result<Owner> {
        let Some((holder, taken_at)) = holds::holder(&self.core, key).await? else {
            return Ok(Owner::Nobody);
        };
        let (id, entity) = self.resolve_with_parts(&holder, parts).await?;
        if self.needs(&entity.value, &id, key) {
            return Ok(Owner::Confirmed(id));
        }
        if id == holder && entity.version <= taken_at {
            return Ok(Owner::Pending(id));
        }
        holds::release(&self.core, key, &[(&holder, taken_at + 1)], Write::IfChanged).await?;
        Ok(Owner::Nobody)
    }

    /// Takes the holds that some plans gain, with one write for each key. Returns, for each plan,
    /// the error that refuses it.
    pub(super) async fn take_holds(
        &self,
        plans: &[Plan<E>],
        will_of: Option<&NodeId>,
    ) -> Result<Vec<Option<Error>>> {
        let mut by_key = BTreeMap::<&str, Vec<(usize, &Hold)>>::new();
        for (index, plan) in plans.iter().enumerate() {
            for hold in &plan.gained_holds {
                by_key.entry(&hold.key).or_default().push((index, hold));
            }
        }
        let takes = by_key.into_values().map(|wanted| self.take_key(plans, wanted, will_of));
        let mut refusals = vec![None; plans.len()];
        for (index, hold) in concurrently(takes).await?.concat() {
            let Plan { next, change, .. } = &plans[index];
            refusals[index].get_or_insert_with(|| next.value.entity.refusal(hold, change));
        }
        Ok(refusals)
    }

    /// Takes holds on one key, each for the plan with its index. Returns those that are refused.
    async fn take_key<'a>(
        &self,
        plans: &[Plan<E>],
        mut wanted: Vec<(usize, &'a Hold)>,
        will_of: Option<&NodeId>,
    ) -> Result<Vec<(usize, &'a Hold)>> {
        let Hold { key, capacity, parts, .. } = wanted[0].1;
        let mut race = self.core.records.race();
        loop {
            let requests = Vec::from_iter(wanted.iter().map(|(index, hold)| {
                let change = &plans[*index].change;
                let capacity = match (capacity, change.hold_policy) {
                    (Capacity::Shared(_), HoldPolicy::BeyondCapacity) => usize::MAX,
                    _ => capacity.places(),
                };
                Request { holder: &hold.holder, version: change.base_version, capacity }
            }));
            let mut fitted = holds::take(&self.core, key, &requests, will_of).await?.into_iter();
            wanted.retain(|_| fitted.next() == Some(false));
            if wanted.is_empty() || *capacity != Capacity::Exclusive {
                return Ok(wanted);
            }
            if let Some(owner) = self.evict_with_parts(key, parts).await? {
                // The key may lead to the taker itself, through an entity that was merged into it.
                wanted.retain(|(_, hold)| hold.holder != owner);
                return Ok(wanted);
            }
            race.lost().await?;
        }
    }

    /// Releases the holds that some attempts named, and that their entities do not need.
    pub(super) async fn release_holds(&self, settled: &[Settled<E>], write: Write) -> Result<()> {
        let mut by_key = BTreeMap::<&str, (&Hold, Vec<(&str, Timestamp)>)>::new();
        for Settled { repair, entity, .. } in
            settled.iter().filter(|it| !it.repair.holds.is_empty())
        {
            let needed = entity.holds(&self.context, &repair.id);
            for hold in &repair.holds {
                if needed.iter().any(|needed| needed.key == hold.key) {
                    continue;
                }
                let (_, unneeded) = by_key.entry(&hold.key).or_insert((hold, Vec::new()));
                // The holds of a merged entity stay under its id if its successor needs them.
                if entity.value.merged_into().is_none() {
                    unneeded.push((&hold.holder, entity.version));
                }
            }
        }
        let releases = by_key.iter().map(async |(key, (hold, unneeded))| {
            let is_held =
                unneeded.is_empty() || holds::release(&self.core, key, unneeded, write).await?;
            // The holder that is left may be a former id of the entity.
            if is_held && hold.capacity == Capacity::Exclusive {
                self.free_if_stale(key, &hold.parts).await?;
            }
            Ok(())
        });
        concurrently(releases).await?;
        Ok(())
    }
}
