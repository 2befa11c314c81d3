//! Whether a token's sign-in still holds, which every call asks.

use std::{sync::Arc, time::Duration};

use guildhall_model::{Result, Timestamp};
use guildhall_store::Versioned;
use parking_lot::Mutex;
use quick_cache::unsync::Cache;
use tokio::time::Instant;

use super::{change, rules::Account};
use crate::Api;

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

/// Gives the stamp of the last revocation that the sign-in is known to have outlived.
pub async fn admit(api: &Api, player: &str, sign_in: &str) -> Result<Timestamp> {
    let cached = api.standings.0.lock().get(player).cloned();
    // A refusal may only mean that the sign-in is newer than the copy.
    if let Some((Some(read_at), account)) = cached
        && read_at.elapsed() < TRUSTED
        && account.value.admit(sign_in, api.env.now()).is_ok()
    {
        return Ok(account.value.revoked_at);
    }
    admit_now(api, player, sign_in).await
}

pub async fn admit_now(api: &Api, player: &str, sign_in: &str) -> Result<Timestamp> {
    let read_at = Instant::now();
    let account = Arc::new(change::read(api, player).await?);
    api.standings.keep(player, Some(read_at), account.clone());
    account.value.admit(sign_in, api.env.now()).map(|_| account.value.revoked_at)
}
