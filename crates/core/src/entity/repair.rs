//! The steps after a swap. A change takes them itself, and its will takes them if it cannot.

use super::{
    Entities, Entity,
    log::Logged,
    parts,
    projection::{Focus, Projection},
};
use crate::{
    basics::*,
    cells::{CellAddress, Posts},
    holds::{Hold, Write},
    task::Task,
    util::concurrently,
};

/// What a will knows of one attempt at a change. It is part of the data format.
#[derive(Default, Serialize, Deserialize)]
pub struct Repair {
    pub id: String,
    pub focus: Focus,
    /// The cells that the change removes from the projection.
    pub removed: Vec<CellAddress>,
    /// The holds that the change takes or gives up.
    pub holds: Vec<Hold>,
    /// If this is set, the tasks run only if the entity's log has it.
    pub change_id: Option<String>,
    pub tasks: Vec<Task>,
}

/// An attempt that can no longer change its entity, and the entity as it then stood.
pub(super) struct Settled<E> {
    pub repair: Repair,
    pub entity: Versioned<E>,
    /// What is still to be posted.
    pub cells: Projection,
    /// It is false if the change is known not to have been made.
    pub may_run_tasks: bool,
}

impl<E> Settled<E> {
    pub fn not_made(repair: Repair, entity: Versioned<E>) -> Self {
        Self { repair, entity, cells: Projection::default(), may_run_tasks: false }
    }
}

impl<E: Entity> Entities<E> {
    pub(super) fn will_kind() -> String {
        format!("repair_{}", E::KIND)
    }

    pub(super) async fn run_will(&self, repairs: Vec<Repair>, _: Timestamp) -> Result<()> {
        self.repair(repairs).await
    }

    /// Makes cells and holds agree with some entities, whatever has become of a change to each.
    pub async fn repair(&self, repairs: Vec<Repair>) -> Result<()> {
        let settled =
            concurrently(repairs.into_iter().map(|repair| self.fence_and_settle(repair))).await?;
        self.finish(settled, Write::Always).await
    }

    /// Ends an attempt whose outcome is unknown. After the fence, it has either landed or never will.
    pub(super) async fn fence_and_settle(&self, repair: Repair) -> Result<Settled<E>> {
        let stored = self.fence_and_load(&repair).await?;
        let log = &stored.value.recent_changes;
        let may_run_tasks = repair.change_id.as_ref().is_none_or(|id| log.contains(id));
        let entity = stored.map(|logged| logged.entity);
        let cells = entity.value.project(&repair.id, &repair.focus).with_markers(&repair.removed);
        Ok(Settled { repair, entity, cells, may_run_tasks })
    }

    pub(super) async fn fence_and_load(&self, repair: &Repair) -> Result<Versioned<Logged<E>>> {
        let fenced = self.fence_logged(&repair.id).await?;
        parts::load(&self.core, &self.context, &repair.id, &repair.focus, Some(fenced)).await
    }

    pub(super) async fn finish(&self, mut settled: Vec<Settled<E>>, write: Write) -> Result<()> {
        let mut posts = Posts::new();
        for Settled { cells, entity, .. } in &mut settled {
            std::mem::take(cells).add_to(&mut posts, entity.version);
        }
        E::publish(&self.context, &self.core, posts).await?;
        let made = settled.iter().filter(|settled| settled.may_run_tasks);
        let tasks = Vec::from_iter(made.flat_map(|made| &made.repair.tasks));
        concurrently(tasks.into_iter().map(|task| self.core.schedule(task))).await?;
        self.release_holds(&settled, write).await
    }
}
