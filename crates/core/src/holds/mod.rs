//! A hold is a reservation: one of the limited places under a key.
//!
//! An email has one place, and a list of friends has thousands. An entity takes its holds before it
//! is swapped, and releases them afterwards. A hold remembers the version of the entity that it was
//! taken against. A release at some version frees only a hold that was taken before that version, so
//! it cannot free the hold of a newer attempt.

mod holders;
mod migration;
#[cfg(test)]
mod tests;

use guildhall_realtime::NodeId;

use self::holders::{HOLDER, Holders};
use crate::{basics::*, context::Core};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    /// The key of the record that lists the holders. It begins with the kind of hold and a slash.
    pub key: String,
    pub holder: String,
    pub capacity: Capacity,
    /// The parts of its entity that say whether an exclusive hold is needed.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub parts: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Capacity {
    /// There is one place, and the holder's name is its entity's id. So whoever wants the place can
    /// ask that entity whether the hold is stale.
    Exclusive,
    Shared(usize),
}

impl Capacity {
    pub fn places(self) -> usize {
        match self {
            Self::Exclusive => 1,
            Self::Shared(places) => places,
        }
    }
}

impl Hold {
    pub fn exclusive(key: String, id: &str) -> Self {
        Self { key, holder: id.into(), capacity: Capacity::Exclusive, parts: BTreeSet::new() }
    }

    pub fn shared(key: String, holder: &str, places: usize) -> Self {
        Self { capacity: Capacity::Shared(places), ..Self::exclusive(key, holder) }
    }
}

/// A wish for one place.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub holder: &'a str,
    pub version: Timestamp,
    pub capacity: usize,
}

/// When a record of holders is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Write {
    IfChanged,
    /// A will writes in any case, so that a swap which has timed out can no longer land.
    Always,
}

/// Takes places under one key, and says for each request whether it fitted.
///
/// `will_of` is the id of the node under which the caller's will is stored, if it has one.
pub async fn take(
    core: &Core,
    key: &str,
    requests: &[Request<'_>],
    will_of: Option<&NodeId>,
) -> Result<Vec<bool>> {
    let names = requests.iter().map(|request| request.holder).collect();
    edit(core, key, names, Write::IfChanged, |holders| {
        // After a long pause, the will may have been carried out, and nothing would free the place.
        // A pause after this check is harmless, since the will then makes the swap fail.
        if let Some(node) = will_of {
            core.node.check_alive(node)?;
        }
        Ok(requests.iter().map(|request| holders.take(request)).collect())
    })
    .await
}

/// Frees the places that were taken before the given versions. Says whether any holder is left.
pub async fn release(
    core: &Core,
    key: &str,
    unneeded: &[(&str, Timestamp)],
    write: Write,
) -> Result<bool> {
    let names = unneeded.iter().map(|(holder, _)| *holder).collect();
    edit(core, key, names, write, |holders| {
        for (holder, version) in unneeded {
            holders.release(holder, *version);
        }
        Ok(holders.count() > 0)
    })
    .await
}

/// Returns the holder of an exclusive key, and the version that the hold was taken against.
pub async fn holder(core: &Core, key: &str) -> Result<Option<(String, Timestamp)>> {
    Ok(core.records.get::<Holders>(key).await?.and_then(|holders| holders.first()))
}

impl Core {
    /// Returns how many of a key's places are taken.
    pub async fn holder_count(&self, key: &str) -> Result<usize> {
        Ok(self.records.get::<Holders>(key).await?.unwrap_or_default().count())
    }

    /// Returns the holder of an exclusive key. A free key is first given to a new, random id.
    ///
    /// Calls that race to create the key's entity so agree on its id.
    pub async fn holder_or_new_id(&self, key: &str) -> Result<String> {
        let id = self.env.random_id();
        edit(self, key, Vec::new(), Write::IfChanged, |holders| {
            holders.take(&Request { holder: &id, version: 0, capacity: 1 });
            Ok(holders.first().expect("it had a holder or has got one").0)
        })
        .await
    }
}

/// Applies a change that looks only at the holders in `names`, and at the count.
async fn edit<T>(
    core: &Core,
    key: &str,
    names: Vec<&str>,
    write: Write,
    mut apply: impl FnMut(&mut Holders) -> Result<T>,
) -> Result<T> {
    let read = || core.records.read::<Holders>(key);
    // Any write after this moment makes a late swap fail. So a crowd of wills needs only a few.
    let version_to_leave = match write {
        Write::Always => Some(read().await?.map(|stored| stored.version)),
        Write::IfChanged => None,
    };
    let _lock = core.lock(key).await;
    let mut race = core.records.race();
    loop {
        let stored = read().await?;
        let version = stored.as_ref().map(|stored| stored.version);
        let mut holders = stored.map(|stored| stored.value).unwrap_or_default();
        let must_archive = holders.must_archive();
        if must_archive {
            let cells = holders.archive(&core.secret, version.unwrap_or_default());
            core.post(archive(key), cells).await?;
        }
        recall(core, key, &names, &mut holders).await?;

        let before = holders.clone();
        let outcome = apply(&mut holders)?;
        if holders == before && !must_archive && version_to_leave != Some(version) {
            return Ok(outcome);
        }
        let next = Versioned { version: core.records.next_version(version), value: holders };
        let is_written = race.won(core.records.swap(key, version, &next).await).await?;
        // No later change may come to delete the last cells of an empty key, so that is done now.
        if is_written && !next.value.has_only_leftovers() {
            return Ok(outcome);
        }
    }
}

/// Moves those of `names` that are in the archive back among the recent holders.
async fn recall(core: &Core, key: &str, names: &[&str], holders: &mut Holders) -> Result<()> {
    let unknown = holders.perhaps_archived(&core.secret, names);
    if unknown.is_empty() {
        return Ok(());
    }
    let addresses = Vec::from_iter(unknown.values().map(|hash| (HOLDER, hash.as_str())));
    let cells = core.store.get(&archive(key), &addresses).await?;
    for ((name, hash), cell) in unknown.into_iter().zip(cells) {
        if let Some(version) = cell.and_then(|cell| cell.value.parse().ok()) {
            holders.recall(name, hash, version);
        }
    }
    Ok(())
}

fn archive(key: &str) -> Topic {
    Topic::trusted(format!("holds/{key}"))
}
