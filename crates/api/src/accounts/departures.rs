//! What is kept of those who have left, so that neither a restore nor an import brings them back.
//! It says nothing about them.

use std::sync::Arc;

use guildhall_model::{
    Cell, Result, Timestamp, Topic,
    proto::{DeletedPlayer, ListDeletedPlayersRequest, ListDeletedPlayersResponse},
};
use guildhall_store::{Record, Scan};
use serde::{Deserialize, Serialize};

use super::{
    change,
    rules::{Account, State},
};
use crate::{Api, auth::Admin, concurrently, paging};

const PAGE_DELETIONS: usize = 200;

/// Under the name of the claim of a game's own id: the account that gave that id up.
#[derive(Serialize, Deserialize)]
struct FormerHolder(String);

impl Record for FormerHolder {
    const KIND: &'static str = "former-holder";
}

fn topic() -> Topic {
    Topic::trusted("log/deletions")
}

pub(super) async fn list(api: &Api, player: &str, time: Timestamp) -> Result<()> {
    let entry = Cell::new(format!("{time:016x}"), player, "", time);
    Ok(api.store.apply(&topic(), &[entry]).await.map(drop)?)
}

pub async fn list_deleted(
    api: Arc<Api>,
    _: Admin,
    request: ListDeletedPlayersRequest,
) -> Result<ListDeletedPlayersResponse> {
    let scan = Scan::all().limit(PAGE_DELETIONS);
    let (entries, next_page_token) =
        paging::page(&api, &topic(), scan, &request.page_token).await?;
    let accounts = concurrently(entries.iter().map(|entry| change::read(&api, &entry.key))).await?;
    let mut players = Vec::new();
    for (entry, Account { state, aliases, .. }) in
        entries.into_iter().zip(accounts.into_iter().map(|a| a.value))
    {
        let erased = match state {
            State::Deleting { .. } => false,
            State::Erasing | State::Erased { .. } => true,
            _ => continue,
        };
        let ids = [entry.key].into_iter().chain(aliases.into_keys());
        players.extend(ids.map(|player_id| DeletedPlayer { player_id, erased }));
    }
    Ok(ListDeletedPlayersResponse { players, next_page_token })
}

/// Called before a stale claim is freed. It may also be stale because it was never held.
pub(super) async fn note_release(api: &Api, claim: &str, holder: &str) -> Result<()> {
    if !claim.starts_with("external-") {
        return Ok(());
    }
    let (id, account) = change::resolve(api, holder).await?;
    let was_held = account.value.removed_ways_in.iter().any(|way_in| way_in.id == claim);
    if was_held || matches!(account.value.state, State::Erasing | State::Erased { .. }) {
        api.records.update(claim, |_| Ok(Some(FormerHolder(id.clone())))).await?;
    }
    Ok(())
}

/// Whether an account gave this id up, and support has not given it back.
pub(super) async fn was_given_up(api: &Api, claim: &String) -> Result<bool> {
    let Some(FormerHolder(player)) = api.records.get(claim).await? else { return Ok(false) };
    Ok(!change::resolve(api, &player).await?.1.value.holds(claim))
}
