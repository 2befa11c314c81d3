//! Claims: reservations that give a way in, a handle or a code one owner.
//!
//! The account says what it holds, and a claim only leads there. A claim is taken against one
//! version of an account. Once the account has moved past that version without holding it, the
//! claim is stale and anyone may have it. Its name is a keyed hash, which shows nothing.

use std::time::Duration;

use guildhall_model::{Error, Result, Timestamp, limits::MARKER_HORIZON};
use guildhall_store::{Record, Versioned};
use serde::{Deserialize, Serialize};

use super::{change, departures, rules::Account};
use crate::Api;

/// How often a taker waits for a rival's change to finish, before making it fail.
const PATIENT_LOOKS: usize = 5;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Claim {
    holder: Option<String>,
    version: Timestamp,
}

impl Record for Claim {
    const KIND: &'static str = "claim";

    fn lifetime(&self) -> Option<Duration> {
        self.holder.is_none().then_some(MARKER_HORIZON)
    }
}

enum Standing {
    Held {
        by: String,
    },
    /// A change that would make this account hold it may still succeed.
    Reserved {
        by: String,
    },
    Free,
}

pub fn name(api: &Api, kind: &str, parts: &[&str]) -> String {
    format!("{kind}-{}", api.auth.secret.derive(&[&["claim", kind], parts].concat()))
}

/// The account that holds a claim.
pub async fn owner(api: &Api, name: &String) -> Result<Option<(String, Account)>> {
    let Some(holder) = api.records.get::<Claim>(name).await?.and_then(|claim| claim.holder) else {
        return Ok(None);
    };
    let (id, account) = change::resolve(api, &holder).await?;
    Ok(account.value.holds(name).then_some((id, account.value)))
}

/// The account that a claim leads to, or else a new id. Racing sign-ups so agree on the player.
pub async fn holder_or_newcomer(api: &Api, name: &str) -> Result<String> {
    let reserve = |claim: Option<&Claim>| {
        let is_free = claim.is_none_or(|claim| claim.holder.is_none());
        Ok(is_free.then(|| Claim { holder: Some(api.env.random_id()), version: 0 }))
    };
    let claim = api.records.update(name, reserve).await?;
    Ok(claim.and_then(|claim| claim.value.holder).expect("it was there or was reserved"))
}

/// Reserves a claim for a change to an account that is now at `version`.
pub async fn take(api: &Api, name: &String, player: &str, version: Timestamp) -> Result<()> {
    match replace(api, name, Claim { holder: Some(player.into()), version }).await? {
        Some(owner) if owner != player => Err(conflict(name)),
        _ => Ok(()),
    }
}

/// Frees a claim unless an account holds it, even if one is about to.
pub async fn evict(api: &Api, name: &String) -> Result<()> {
    replace(api, name, Claim::default()).await.map(drop)
}

/// Frees a claim if it is stale.
pub async fn release(api: &Api, name: &String) -> Result<()> {
    let stored = api.records.read::<Claim>(name).await?;
    if let Some(stored) = stored.filter(|stored| stored.value.holder.is_some())
        && let Standing::Free = judge(api, name, &stored.value).await?
    {
        departures::note_release(api, name, stored.value.holder.as_deref().unwrap_or_default())
            .await?;
        // Whoever wins a race for it has seen to it.
        swap(api, name, Some(stored.version), Claim::default()).await?;
    }
    Ok(())
}

/// Gives the account that holds the claim, if that is why it was not replaced.
async fn replace(api: &Api, name: &String, new: Claim) -> Result<Option<String>> {
    let (mut race, mut looks) = (api.records.race(), 0);
    loop {
        let stored = api.records.read::<Claim>(name).await?;
        let (expected, old) = stored.map(|stored| (stored.version, stored.value)).unzip();
        let old = old.unwrap_or_default();
        if old.holder != new.holder {
            match judge(api, name, &old).await? {
                Standing::Held { by } => return Ok(Some(by)),
                Standing::Reserved { by } => {
                    looks += 1;
                    if looks > PATIENT_LOOKS {
                        change::fence(api, &by).await?;
                    }
                    race.lost().await?;
                    continue;
                }
                Standing::Free => {}
            }
        } else if old.version >= new.version {
            return Ok(None);
        }
        if race.won(swap(api, name, expected, new.clone()).await).await? {
            return Ok(None);
        }
    }
}

async fn judge(api: &Api, name: &String, claim: &Claim) -> Result<Standing> {
    let Some(holder) = &claim.holder else { return Ok(Standing::Free) };
    let (by, account) = change::resolve(api, holder).await?;
    Ok(if account.value.holds(name) {
        Standing::Held { by }
    } else if by == *holder && account.version <= claim.version {
        Standing::Reserved { by }
    } else {
        Standing::Free
    })
}

async fn swap(api: &Api, name: &str, expected: Option<Timestamp>, value: Claim) -> Result<bool> {
    let next = Versioned { version: api.records.next_version(expected), value };
    api.records.swap(name, expected, &next).await
}

fn conflict(name: &str) -> Error {
    let what = match name.rsplit_once('-').map_or("", |(kind, _)| kind) {
        "handle" => return Error::already_exists("this handle is taken"),
        "device" => "device secret",
        "email" => "email",
        "provider" => "provider's account",
        "external" => "id",
        _ => return Error::aborted("the code that was drawn is in use; try again"),
    };
    let or_else = if name.starts_with("device") { "make a new secret, or " } else { "" };
    Error::already_exists(format!(
        "this {what} belongs to another account; {or_else}sign in with it and merge the two"
    ))
}
