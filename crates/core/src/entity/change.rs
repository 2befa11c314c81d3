//! Planning and committing a change. The top of this folder's `mod.rs` lists the steps.

use tokio::{sync::OwnedMutexGuard, time::Instant};

use super::{
    Entities, Entity,
    log::Logged,
    projection::{Focus, Projection},
    repair::{Repair, Settled},
};
use crate::{
    basics::*,
    holds::{Capacity, Hold, Write},
    stamps,
    task::Task,
    util::concurrently,
};

/// What goes with one attempt at a change, beside the entity itself.
#[derive(Default)]
pub struct Change {
    pub now: Timestamp,
    /// The version that the change is to replace. It is zero for a new entity.
    pub base_version: Timestamp,
    /// These are scheduled if the change is made, even if this node then dies.
    pub tasks: Vec<Task>,
    pub hold_policy: HoldPolicy,
    /// The player who asks for the change, if a refusal is to be worded for them.
    pub asked_by: Option<String>,
}

/// How a change gets the holds that its new state needs.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum HoldPolicy {
    #[default]
    WithinCapacity,
    /// It takes them even where there is no room. A merge must not lose anything to a limit.
    BeyondCapacity,
    /// They are held by an entity that is merged into this one.
    Inherited,
}

pub enum Outcome<E> {
    Changed(E),
    Unchanged(E),
    Refused(Error),
}

impl<E> Outcome<E> {
    pub fn into_result(self) -> Result<E> {
        match self {
            Self::Changed(entity) | Self::Unchanged(entity) => Ok(entity),
            Self::Refused(error) => Err(error),
        }
    }
}

/// A change that has been decided, and not yet stored.
pub(super) struct Plan<E> {
    pub change: Change,
    pub next: Versioned<Logged<E>>,
    pub gained_holds: Vec<Hold>,
    /// The cells that differ, with markers for those that are gone.
    cells: Projection,
    pub repair: Repair,
    needs_will: bool,
}

enum Swap {
    Won,
    Lost,
    /// The store did not answer, so the swap may have landed, or may land later.
    Unknown(Error),
    /// It was not tried, since one of its holds was refused.
    Refused(Error),
}

impl<E: Entity> Entities<E> {
    /// Lets `decide` change an entity, and returns the entity as it left it.
    ///
    /// After a race, `decide` is called again. It may then be shown its own result, and must not
    /// apply its change twice. If it changes nothing, nothing is stored and no task is scheduled.
    pub async fn change(
        &self,
        id: &str,
        decide: impl FnMut(&mut E, &mut Change) -> Result<()> + Send,
    ) -> Result<E> {
        self.try_change(id, decide).await?.into_result()
    }

    /// Makes a change that the caller never refuses, and adds no task to.
    pub async fn edit(&self, id: &str, edit: impl Fn(&mut E) + Send + Sync) -> Result<E> {
        let decide = |entity: &mut E, _: &mut Change| {
            edit(entity);
            Ok(())
        };
        self.change(id, decide).await
    }

    /// Does what [`Self::change`] does, and says whether anything changed.
    pub async fn try_change(
        &self,
        id: &str,
        decide: impl FnMut(&mut E, &mut Change) -> Result<()> + Send,
    ) -> Result<Outcome<E>> {
        self.change_parts(id, Focus::new(), decide).await
    }

    /// Does the same, and loads the parts in `focus` for `decide`.
    pub async fn change_parts(
        &self,
        id: &str,
        focus: Focus,
        mut decide: impl FnMut(&mut E, &mut Change) -> Result<()> + Send,
    ) -> Result<Outcome<E>> {
        let changing =
            self.run([id.into()].into(), focus, |_, entity, change| decide(entity, change));
        Ok(Box::pin(changing).await?.remove(id).expect("each id has an outcome"))
    }

    /// Changes many entities, each by itself. They share one will, and their writes to a topic or
    /// to a key's holders.
    pub async fn change_all(
        &self,
        ids: BTreeSet<String>,
        decide: impl FnMut(&str, &mut E, &mut Change) -> Result<()> + Send,
    ) -> Result<BTreeMap<String, Outcome<E>>> {
        self.run(ids, Focus::new(), decide).await
    }

    async fn run(
        &self,
        mut ids: BTreeSet<String>,
        mut focus: Focus,
        mut decide: impl FnMut(&str, &mut E, &mut Change) -> Result<()> + Send,
    ) -> Result<BTreeMap<String, Outcome<E>>> {
        let mut outcomes = BTreeMap::new();
        let mut race = self.core.records.race();
        loop {
            let mut locks = Vec::new();
            for id in &ids {
                locks.push(self.lock(id).await);
            }
            let reads = ids.iter().map(|id| self.read_logged(id, &focus));
            let mut plans = Vec::new();
            let mut missing_parts = Focus::new();
            for (id, stored) in ids.iter().zip(concurrently(reads).await?) {
                let version = self.core.records.next_version(Some(stored.version));
                let now = stamps::time_of(version, self.core.now());
                let mut change = Change { now, base_version: stored.version, ..Change::default() };
                let mut tidied = stored.value.entity.clone();
                tidied.tidy(&self.context, now);
                let mut entity = tidied.clone();
                if let Err(error) = decide(id, &mut entity, &mut change) {
                    outcomes.insert(id.clone(), Outcome::Refused(error));
                } else if entity == tidied {
                    outcomes.insert(id.clone(), Outcome::Unchanged(entity));
                } else if let needed = entity.focus(&stored.entity)
                    && !stored.entity.has_loaded(&needed)
                {
                    missing_parts.extend(needed);
                } else {
                    plans.push(self.plan(id, stored.value, entity, version, change).await?);
                }
            }
            if !missing_parts.is_empty() {
                focus.extend(missing_parts);
                continue;
            }
            let unanswered = self.commit(plans, locks, &mut outcomes).await?;
            ids.retain(|id| !outcomes.contains_key(id));
            if ids.is_empty() {
                return Ok(outcomes);
            }
            race.try_again(unanswered).await?;
        }
    }

    /// Works out what follows from a change, and what a will must know to repair it.
    async fn plan(
        &self,
        id: &str,
        mut stored: Logged<E>,
        mut entity: E,
        version: Timestamp,
        mut change: Change,
    ) -> Result<Plan<E>> {
        let before = &stored.entity;
        entity.stamp(before, version);
        entity.prepare(&self.context, id, before, &mut change).await?;

        let focus = entity.focus(before);
        let mut cells = entity.project(id, &focus);
        let removed = cells.subtract(before.project(id, &focus));
        let cells = cells.with_markers(&removed);

        let old_holds = before.holds(&self.context, id);
        let mut gained_holds = entity.holds(&self.context, id);
        let (kept, lost_holds): (Vec<_>, _) =
            old_holds.into_iter().partition(|hold| gained_holds.contains(hold));
        gained_holds
            .retain(|hold| change.hold_policy != HoldPolicy::Inherited && !kept.contains(hold));

        // Sign-ups and refreshes, which are most changes, leave nothing to clean up. If a new entity
        // is never stored, whoever next wants its exclusive hold finds that stale.
        let can_leak =
            |hold: &Hold| change.base_version != 0 || hold.capacity != Capacity::Exclusive;
        let needs_will = !cells.0.is_empty()
            || !change.tasks.is_empty()
            || !lost_holds.is_empty()
            || gained_holds.iter().any(can_leak);

        let mut change_id = None;
        if !change.tasks.is_empty() {
            stored.log(change_id.insert(self.core.new_entry_id(change.now)), change.now);
        }
        let holds = [lost_holds, gained_holds.clone()].concat();
        let tasks = std::mem::take(&mut change.tasks);
        let repair = Repair { id: id.into(), focus, removed, holds, change_id, tasks };
        let next = Versioned { version, value: Logged { entity, ..stored } };
        Ok(Plan { change, next, gained_holds, cells, repair, needs_will })
    }

    /// Tries each plan once. A plan that loses a race gets no outcome. If the store did not answer
    /// a swap, its error is returned.
    async fn commit(
        &self,
        plans: Vec<Plan<E>>,
        locks: Vec<OwnedMutexGuard<()>>,
        outcomes: &mut BTreeMap<String, Outcome<E>>,
    ) -> Result<Option<Error>> {
        let repairs = plans.iter().filter(|plan| plan.needs_will).map(|plan| &plan.repair);
        let repairs = Vec::from_iter(repairs);
        let node = self.core.node.id();
        let mut will = None;
        if !repairs.is_empty() {
            will = Some(self.core.store_will(&Task::of_kind(&Self::will_kind(), &repairs)).await?);
        }

        let refusals = self.take_holds(&plans, will.is_some().then_some(&node)).await?;
        let swaps = plans.iter().zip(refusals).map(|(plan, refusal)| self.swap(plan, refusal));
        let swaps = concurrently(swaps).await?;

        // The next change need not wait for this one's cells, since versions put those in order.
        drop(locks);

        let mut settled = Vec::new();
        let mut unanswered = None;
        for (plan, swap) in plans.into_iter().zip(swaps) {
            let Plan { next, gained_holds, cells, repair, needs_will, .. } = plan;
            let id = repair.id.clone();
            match swap {
                Swap::Won => {
                    outcomes.insert(id, Outcome::Changed(next.value.entity.clone()));
                    let entity = next.map(|logged| logged.entity);
                    settled.push(Settled { repair, entity, cells, may_run_tasks: true });
                }
                // It may have landed. A fence decides that, so that its cells and tasks are not lost.
                Swap::Unknown(error) if needs_will => {
                    let found = self.fence_and_settle(repair).await?;
                    if found.may_run_tasks && found.repair.change_id.is_some() {
                        outcomes.insert(id, Outcome::Changed(next.value.entity));
                    }
                    settled.push(found);
                    unanswered = Some(error);
                }
                // Nothing follows from it, so the next attempt only reads the record again.
                Swap::Unknown(error) => unanswered = Some(error),
                // Another node was faster. Any holds that its change does not need are released.
                Swap::Lost if gained_holds.is_empty() => {}
                Swap::Lost => {
                    let entity = self.read_parts(&id, &repair.focus).await?;
                    settled.push(Settled::not_made(repair, entity));
                }
                Swap::Refused(error) => {
                    // It may have got its other holds, which another node may be using for this same
                    // version. So they are released only after a fence has raised the version.
                    if gained_holds.len() > 1 {
                        let entity = self.fence_and_load(&repair).await?;
                        settled.push(Settled::not_made(repair, entity.map(|logged| logged.entity)));
                    }
                    outcomes.insert(id, Outcome::Refused(error));
                }
            }
        }
        self.finish(settled, Write::IfChanged).await?;
        if let Some(will) = will {
            will.finish();
        }
        Ok(unanswered)
    }

    async fn swap(&self, plan: &Plan<E>, refusal: Option<Error>) -> Result<Swap> {
        if let Some(error) = refusal {
            return Ok(Swap::Refused(error));
        }
        let Plan { next, repair: Repair { id, .. }, change, .. } = plan;
        let expected = Some(change.base_version).filter(|version| *version != 0);
        let mut record = next.clone();
        record.value.entity.unload();
        let began = Instant::now();
        Ok(match self.core.records.swap(id, expected, &record).await {
            Ok(true) => {
                self.cache.replace(id.clone(), began, || record.map(|logged| logged.entity));
                Swap::Won
            }
            Ok(false) => Swap::Lost,
            Err(error) => Swap::Unknown(error),
        })
    }
}
