//! Changing an account so that a crash at any step can be cleaned up: store a will, take claims,
//! compare and set, project, release claims, tell the audit log and the player.

use guildhall_model::{Result, Timestamp, Topic, limits::MARKER_HORIZON, micros, names::ACCESS};
use guildhall_store::Versioned;
use serde::{Deserialize, Serialize};

use super::{
    announcements, claims, departures, notices,
    rules::{Account, State, no_such_player},
};
use crate::{
    Api,
    audit::{self, Event},
    auth::Player,
    cleanup::Cleanup,
    concurrently,
    jobs::{self, Job},
    presence, rosters, stamps,
};

const RECENT_CHANGES_MAX: usize = 16;

/// Changes an account at a time, and says what to audit. It may be shown its own result.
pub trait Decide: FnMut(&mut Account, Timestamp) -> Result<Option<Event>> + Send {}
impl<F: FnMut(&mut Account, Timestamp) -> Result<Option<Event>> + Send> Decide for F {}

/// The will of one try at a change. Part of the data format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Attempt {
    id: String,
    player: String,
    time: Timestamp,
    /// Those that it takes or gives up.
    claims: Vec<String>,
    event: Option<Event>,
    notices: Vec<Job>,
}

/// An account that was never written is void, at version zero.
pub async fn read(api: &Api, player: &str) -> Result<Versioned<Account>> {
    let stored = api.records.read(player).await?;
    Ok(stored.unwrap_or_else(|| Versioned { version: 0, value: Account::default() }))
}

/// Follows aliases.
pub async fn resolve(api: &Api, player: &str) -> Result<(String, Versioned<Account>)> {
    let mut id = player.to_owned();
    loop {
        let account = read(api, &id).await?;
        let State::Merged { into } = account.value.state else { return Ok((id, account)) };
        id = into;
    }
}

/// Rewrites an account, so that any attempt on it that is under way fails.
pub async fn fence(api: &Api, player: &str) -> Result<Account> {
    let same = |stored: Option<&Account>| Ok(Some(stored.cloned().unwrap_or_default()));
    Ok(api.records.update(player, same).await?.expect("it has just been written").value)
}

/// Returns the account as `decide` left it. If that changes nothing, nothing is audited.
pub async fn change(api: &Api, player: &str, mut decide: impl Decide) -> Result<Account> {
    let mut race = api.records.race();
    loop {
        let old = read(api, player).await?;
        if let State::Merging { .. } = old.value.state {
            race.lost().await?;
            continue;
        }
        let version = api.records.next_version(Some(old.version));
        let now = stamps::time_of(version, api.env.now());
        let mut tidied = old.value.clone();
        tidied.tidy(now, api.settings.undo_period);
        let mut new = Versioned { version, value: tidied.clone() };
        let event = decide(&mut new.value, now)?;
        if new.value == tidied {
            return finish_revocation(api, player, &tidied, now).await.map(|()| tidied);
        }
        let gained = new.value.claims().into_iter().filter(|claim| !old.value.holds(claim));
        let gained = Vec::from_iter(gained.cloned());
        if race.won(Box::pin(commit(api, player, &old, &mut new, event, &gained)).await?).await? {
            return Ok(new.value);
        }
    }
}

/// A retry of a ban or a sign-out finds nothing to change, though the node that took the first try
/// may have been cut off before it told the player's connections.
async fn finish_revocation(
    api: &Api,
    player: &str,
    account: &Account,
    now: Timestamp,
) -> Result<()> {
    if account.revoked_at + micros(MARKER_HORIZON) < now {
        return Ok(());
    }
    let told = api.cell(&Topic::home(player), ACCESS, "").await?;
    if told.is_none_or(|cell| cell.timestamp < account.revoked_at) {
        api.post_all(account.project(player)).await?;
    }
    Ok(())
}

/// The same for someone else's change, which follows the account if it is merged meanwhile. Also
/// gives its current id.
pub async fn change_current(
    api: &Api,
    player: &str,
    mut decide: impl Decide,
) -> Result<(String, Account)> {
    let mut player = player.to_owned();
    loop {
        let if_it_exists = |account: &mut Account, now| {
            if account.exists() { decide(account, now) } else { Ok(None) }
        };
        match change(api, &player, if_it_exists).await? {
            Account { state: State::Merged { into }, .. } => player = into,
            account if account.exists() => return Ok((player, account)),
            _ => return Err(no_such_player()),
        }
    }
}

/// The same for a player's own change that needs proof.
pub async fn change_with_proof(
    api: &Api,
    player: &Player,
    mut decide: impl Decide,
) -> Result<Account> {
    change(api, &player.id, |account: &mut Account, now| {
        account.check_proof(&player.sign_in, now, api.settings.proof_lifetime)?;
        decide(account, now)
    })
    .await
}

/// One try, which first takes the claims in `gained`. The inner result is that of the swap.
pub async fn commit(
    api: &Api,
    player: &str,
    old: &Versioned<Account>,
    new: &mut Versioned<Account>,
    event: Option<Event>,
    gained: &[String],
) -> Result<Result<bool>> {
    new.value.stamp_changes(&old.value, new.version);
    let (mut cells, projected) = (new.value.project(player), old.value.project(player));
    cells.retain(|topic, cells| projected.get(topic) != Some(cells));
    let lost = old.value.claims().into_iter().filter(|claim| !new.value.holds(claim));
    let lost = Vec::from_iter(lost.cloned());

    // Sign-ups and refreshes, which are most changes, leave nothing to clean up.
    let is_plain = event.is_none() && cells.is_empty() && lost.is_empty();
    if is_plain && (gained.is_empty() || old.version == 0) {
        return take_and_swap(api, player, old, new, gained).await;
    }
    let mut notices = notices::due(api, player, event.as_ref(), &old.value, &new.value);
    notices.extend(announcements::due(api, player, &old.value, &new.value).await?);
    let attempt = Attempt {
        id: api.env.random_id(),
        player: player.into(),
        time: stamps::time_of(new.version, api.env.now()),
        claims: [gained, &lost].concat(),
        notices,
        event,
    };
    new.value.recent_changes.push_front(attempt.id.clone());
    new.value.recent_changes.truncate(RECENT_CHANGES_MAX);
    let will = Cleanup::Account(attempt.clone()).store(api).await?;
    let outcome = match take_and_swap(api, player, old, new, gained).await? {
        Ok(true) => {
            api.post_all(cells).await?;
            release(api, &lost).await?;
            follow_up(api, &attempt, &new.value).await.map(|()| Ok(true))?
        }
        Ok(false) => release(api, gained).await.map(|()| Ok(false))?,
        Err(unknown) => settle(api, &attempt).await?.then_some(true).ok_or(unknown),
    };
    will.finish();
    Ok(outcome)
}

async fn take_and_swap(
    api: &Api,
    player: &str,
    old: &Versioned<Account>,
    new: &Versioned<Account>,
    gained: &[String],
) -> Result<Result<bool>> {
    for claim in gained {
        claims::take(api, claim, player, old.version).await?;
    }
    let outcome = api.records.swap(player, Some(old.version).filter(|v| *v != 0), new).await;
    if let Ok(true) = outcome {
        api.standings.update(player, new);
    }
    Ok(outcome)
}

/// The will. Says whether the change was made.
pub async fn settle(api: &Api, attempt: &Attempt) -> Result<bool> {
    let account = fence(api, &attempt.player).await?;
    api.post_all(account.project(&attempt.player)).await?;
    release(api, &attempt.claims).await?;
    follow_up(api, attempt, &account).await?;
    Ok(account.recent_changes.contains(&attempt.id))
}

async fn release(api: &Api, names: &[String]) -> Result<()> {
    concurrently(names.iter().map(|name| claims::release(api, name))).await.map(drop)
}

async fn follow_up(api: &Api, attempt: &Attempt, account: &Account) -> Result<()> {
    let Attempt { id, player, time, event, notices, .. } = attempt;
    if let State::Deleting { erase_at } = account.state {
        departures::list(api, player, *time).await?;
        jobs::schedule(api, erase_at, &Job::Erase { player: player.clone() }).await?;
        Box::pin(rosters::make_way(api, player)).await?;
    }
    if account.settings.revealed_at >= *time && !account.settings.is_invisible() {
        presence::reveal(api, player).await?;
    }
    if !account.recent_changes.contains(id) {
        return Ok(());
    }
    if let Some(event) = event {
        audit::record_at(api, player, event, *time, id).await?;
    }
    concurrently(notices.iter().map(|notice| jobs::schedule(api, *time, notice))).await.map(drop)
}
