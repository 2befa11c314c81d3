//! The accounts of the players who are connected to this node, which their calls need not read again.
//!
//! Every change that matters to a call raises `revoked_at`, and writes it to the `access` cell in the
//! player's home. So an account is current for as long as the connection has seen no later stamp.

use std::collections::HashMap;

use guildhall_core::{OpenStream, StreamObserver, Striped, prelude::*};

use super::{Account, Accounts};

#[derive(Default)]
pub struct Connected(Striped<HashMap<Arc<str>, Entry>>);

struct Entry {
    account: Arc<Versioned<Account>>,
    connections: usize,
}

impl Connected {
    /// Takes an account that has just been read, if its player is connected.
    pub fn update(&self, player: &str, account: &Arc<Versioned<Account>>) {
        if let Some(entry) = self.0.lock(player).get_mut(player)
            && entry.account.version < account.version
        {
            entry.account = account.clone();
        }
    }
}

impl Accounts {
    pub(super) fn account_of_connection(&self, player: &str) -> Option<Arc<Versioned<Account>>> {
        let account = self.connected.0.lock(player).get(player)?.account.clone();
        let stamp = self.core.node.access_stamp(&Topic::home(player))?;
        (stamp <= account.revoked_at).then_some(account)
    }
}

/// Keeps a player's account for as long as it is held.
struct Kept {
    accounts: Arc<Accounts>,
    player: Arc<str>,
}

#[async_trait]
impl StreamObserver for Accounts {
    async fn stream_opened(self: Arc<Self>, player: &Player) -> Result<Box<dyn OpenStream>> {
        let account = self.recent(&player.id).await?;
        let player = Arc::<str>::from(player.id.as_str());
        let new = Entry { account: account.clone(), connections: 0 };
        self.connected.0.lock(&player).entry(player.clone()).or_insert(new).connections += 1;
        self.connected.update(&player, &account);
        Ok(Box::new(Kept { accounts: self, player }))
    }
}

impl OpenStream for Kept {}

impl Drop for Kept {
    fn drop(&mut self) {
        let mut entries = self.accounts.connected.0.lock(&self.player);
        let Some(entry) = entries.get_mut(&self.player) else { return };
        entry.connections -= 1;
        if entry.connections == 0 {
            entries.remove(&self.player);
        }
    }
}
