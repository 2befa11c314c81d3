//! An entity is a record with pure rules, such as an account, a friendship or a team.
//!
//! Clients see it through its projection, which is a set of cells. [`Entities::change`] is the one
//! way to change it, and is safe against races and crashes:
//!
//! 1. Wait for this node's other swaps of the entity. Read it, and let the caller decide.
//! 2. Store a will that can repair whatever the next steps leave half done.
//! 3. Take the holds that the new state needs.
//! 4. Swap the record. This is the moment that decides. If another node was faster, begin again.
//! 5. Post the cells of the projection that differ.
//! 6. Schedule the change's tasks, and release the holds that are no longer needed.
//!
//! An entity that is too large for one record, such as a guild, may keep most of its **parts** in
//! cells of its projection. A change then loads only the parts in its [`Focus`]. The record's swap
//! still decides every change.

mod change;
mod holding;
mod log;
mod parts;
mod projection;
mod repair;

use tokio::sync::OwnedMutexGuard;

use self::log::Logged;
pub use self::{
    change::{Change, HoldPolicy, Outcome},
    parts::read_parts,
    projection::{Focus, Projection},
    repair::Repair,
};
use crate::{basics::*, cache::Cache, cells::Posts, context::Core, holds::Hold, task::Retry};

/// Access must end within a second, and a cached account may use up half of that.
const CACHE_AGE_MAX: Duration = Duration::from_millis(500);
/// An entry serves so briefly that more would only take memory.
const CACHE_ENTRIES_MAX: usize = 4096;

/// The rules of one kind of entity. It must be a JSON object, and its default stands for "never
/// created". Most kinds need only a few of these methods.
#[async_trait]
#[allow(unused_variables, reason = "the names say what an implementation is given")]
pub trait Entity: Record + Clone + Default + PartialEq + 'static {
    /// The settings and the other features that the rules need.
    type Context: Send + Sync;

    /// Reads what the rules need from outside the record, and the parts in `focus`. Returns the
    /// newest stamp of the cells that it read.
    async fn load(
        &mut self,
        context: &Self::Context,
        id: &str,
        focus: &Focus,
    ) -> Result<Timestamp> {
        Ok(0)
    }

    /// Whether all the parts in `focus` are at hand.
    fn has_loaded(&self, focus: &Focus) -> bool {
        true
    }

    /// Leaves out the parts that need not be in the record.
    fn unload(&mut self) {}

    /// Forgets what has run out. It is called before each change, and is no change by itself.
    fn tidy(&mut self, context: &Self::Context, now: Timestamp) {}

    /// Lets the entity remember the `version` at which a part of it changed.
    fn stamp(&mut self, before: &Self, version: Timestamp) {}

    /// Returns the cells that show this state.
    fn project(&self, id: &str, focus: &Focus) -> Projection {
        Projection::default()
    }

    /// Returns the parts that a change from `before` is about. If some were not loaded, they are
    /// loaded, and the change is decided again.
    fn focus(&self, before: &Self) -> Focus {
        Focus::new()
    }

    /// Returns the holds that this state needs.
    fn holds(&self, context: &Self::Context, id: &str) -> Vec<Hold> {
        Vec::new()
    }

    /// Returns the error for a change to this state that could not get one of its holds.
    fn refusal(&self, hold: &Hold, change: &Change) -> Error {
        Error::resource_exhausted("there is no room left")
    }

    /// Returns the id of the entity that has taken over this one's exclusive holds.
    fn merged_into(&self) -> Option<&str> {
        None
    }

    /// Adds the tasks that follow from a change to this state, or refuses the change. This is the
    /// one rule that may read other records.
    async fn prepare(
        &self,
        context: &Self::Context,
        id: &str,
        before: &Self,
        change: &mut Change,
    ) -> Result<()> {
        Ok(())
    }

    /// Posts cells of the projection.
    async fn publish(context: &Self::Context, core: &Core, posts: Posts) -> Result<()> {
        core.post_all(posts).await
    }
}

/// All entities of one kind.
pub struct Entities<E: Entity> {
    pub(crate) core: Arc<Core>,
    context: E::Context,
    cache: Cache<String, Versioned<E>>,
}

impl<E: Entity> Entities<E> {
    pub fn new(core: &Arc<Core>, context: E::Context) -> Arc<Self> {
        let cache = Cache::new(CACHE_ENTRIES_MAX);
        let entities = Arc::new(Self { core: core.clone(), context, cache });
        core.handlers.add(&Self::will_kind(), Retry::WithItsChange, &entities, Self::run_will);
        entities
    }

    /// Reads an entity's record. One that was never written is the default, at version zero.
    pub async fn read(&self, id: &str) -> Result<Versioned<E>> {
        Ok(self.core.records.read(id).await?.unwrap_or_default())
    }

    pub async fn get(&self, id: &str) -> Result<E> {
        Ok(self.read(id).await?.value)
    }

    /// Reads an entity with some of its parts.
    pub async fn read_parts(&self, id: &str, focus: &Focus) -> Result<Versioned<E>> {
        read_parts(&self.core, &self.context, id, focus).await
    }

    async fn read_logged(&self, id: &str, focus: &Focus) -> Result<Versioned<Logged<E>>> {
        parts::load(&self.core, &self.context, id, focus, None).await
    }

    /// Returns an entity as it was at most half a second ago, or as this node has changed it since.
    pub async fn recent(&self, id: &str) -> Result<Arc<Versioned<E>>> {
        self.cache.get(id, CACHE_AGE_MAX, self.read(id)).await
    }

    /// Reads an entity, and keeps it for [`Self::recent`].
    pub async fn current(&self, id: &str) -> Result<Arc<Versioned<E>>> {
        self.cache.get(id, Duration::ZERO, self.read(id)).await
    }

    /// Follows merges. Returns the entity that `id` stands for now, and its id.
    pub async fn resolve(&self, id: &str) -> Result<(String, Versioned<E>)> {
        self.resolve_with_parts(id, &Focus::new()).await
    }

    async fn resolve_with_parts(&self, id: &str, parts: &Focus) -> Result<(String, Versioned<E>)> {
        let mut id = id.to_owned();
        loop {
            let entity = self.read_parts(&id, parts).await?;
            let Some(into) = entity.value.merged_into() else { return Ok((id, entity)) };
            id = into.into();
        }
    }

    /// Writes an entity's value again at a higher version, so that any swap that is under way fails.
    /// If there is no record, it writes an empty one.
    pub async fn fence(&self, id: &str) -> Result<Versioned<E>> {
        Ok(self.fence_logged(id).await?.map(|logged| logged.entity))
    }

    async fn fence_logged(&self, id: &str) -> Result<Versioned<Logged<E>>> {
        self.core.records.edit(id, |_| Ok(())).await
    }

    /// Keeps this node from changing an entity.
    pub async fn lock(&self, id: &str) -> OwnedMutexGuard<()> {
        self.core.lock(&E::key(id)).await
    }

    /// Posts some cells of the projection of an entity at `version`.
    pub async fn publish(&self, cells: Projection, version: Timestamp) -> Result<()> {
        let mut posts = Posts::new();
        cells.add_to(&mut posts, version);
        E::publish(&self.context, &self.core, posts).await
    }
}
