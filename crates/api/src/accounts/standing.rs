//! Whether a token's sign-in still holds, which every call asks.

use std::{sync::Arc, time::Duration};

use guildhall_model::Result;
use guildhall_store::Versioned;
use parking_lot::Mutex;
use quick_cache::unsync::Cache;
use tokio::time::Instant;

use super::{change, rules::Account};
use crate::{Api, auth::Player};

/// Half of the second within which access must end.
const TRUSTED: Duration = Duration::from_millis(500);
/// An entry serves so briefly that more would only hold memory.
const ACCOUNTS_MAX: usize = 4096;

/// The accounts last read, each with the time at which its read began.
pub struct Standings(Mutex<Cache<String, Held>>);

type Held = (Option<Instant>, Arc<Versioned<Account>>);

impl Default for Standings {
    fn default() -> Self {
        Self(Mutex::new(Cache::new(ACCOUNTS_MAX)))
    }
}

impl Standings {
    /// So that this node's next call sees a change that this node made.
    pub(super) fn update(&self, player: &str, account: &Versioned<Account>) {
        let read_at = self.0.lock().peek(player).and_then(|(read_at, _)| *read_at);
        self.keep(player, read_at, Arc::new(account.clone()));
    }

    fn keep(&self, player: &str, read_at: Option<Instant>, account: Arc<Versioned<Account>>) {
        let mut cache = self.0.lock();
        if cache.peek(player).is_none_or(|(_, held)| held.version <= account.version) {
            cache.insert(player.into(), (read_at, account));
        }
    }
}

/// An account as it was at most half a second ago. It follows no alias.
pub async fn recent(api: &Api, player: &str) -> Result<Arc<Versioned<Account>>> {
    let cached = api.standings.0.lock().get(player).cloned();
    match cached {
        Some((Some(read_at), account)) if read_at.elapsed() < TRUSTED => Ok(account),
        _ => current(api, player).await,
    }
}

pub async fn current(api: &Api, player: &str) -> Result<Arc<Versioned<Account>>> {
    let read_at = Instant::now();
    let account = Arc::new(change::read(api, player).await?);
    api.standings.keep(player, Some(read_at), account.clone());
    Ok(account)
}

/// Checks that a token's sign-in holds, and adds what the account says.
pub async fn admit(api: &Api, player: Player) -> Result<Player> {
    let account = recent(api, &player.id).await?;
    // A refusal may only mean that the sign-in is newer than the copy.
    if account.value.admit(&player.sign_in, api.env.now()).is_err() {
        return admit_now(api, player).await;
    }
    Ok(admitted(player, &account.value))
}

pub async fn admit_now(api: &Api, player: Player) -> Result<Player> {
    let account = current(api, &player.id).await?;
    account.value.admit(&player.sign_in, api.env.now())?;
    Ok(admitted(player, &account.value))
}

fn admitted(player: Player, account: &Account) -> Player {
    Player {
        admitted_as_of: account.revoked_at,
        is_invisible: account.settings.is_invisible(),
        ..player
    }
}
