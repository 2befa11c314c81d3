//! Reading an entity together with the parts that it keeps outside its record.

use super::{Entity, log::Logged, projection::Focus};
use crate::{basics::*, context::Core};

/// Reads an entity with the parts in `focus`, all as they were at one version.
pub async fn read_parts<E: Entity>(
    core: &Core,
    context: &E::Context,
    id: &str,
    focus: &Focus,
) -> Result<Versioned<E>> {
    Ok(load(core, context, id, focus, None).await?.map(|logged| logged.entity))
}

/// Does the same, and starts from the record `known` if the caller has one.
pub(super) async fn load<E: Entity>(
    core: &Core,
    context: &E::Context,
    id: &str,
    focus: &Focus,
    mut known: Option<Versioned<Logged<E>>>,
) -> Result<Versioned<Logged<E>>> {
    let mut race = core.records.race();
    let mut last_version = None;
    loop {
        let mut stored = match known.take() {
            Some(stored) => stored,
            None => core.records.read(id).await?.unwrap_or_default(),
        };
        let newest_part = stored.value.entity.load(context, id, focus).await?;
        // A part that is newer than the record means that the record has changed meanwhile. If it
        // has not, the two were restored from snapshots of different times.
        if newest_part <= stored.version || last_version == Some(stored.version) {
            return Ok(stored);
        }
        last_version = Some(stored.version);
        race.lost().await?;
    }
}
