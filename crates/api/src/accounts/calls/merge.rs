//! Merging two accounts. One is frozen, and the other takes in what it holds, which is the moment
//! that decides. Then the first becomes an alias, and what it has outside its record follows.

use std::{collections::BTreeMap, sync::Arc};

use guildhall_model::{
    Error, Result, micros,
    proto::{self, MergeRequest},
};
use guildhall_store::Versioned;
use serde::{Deserialize, Serialize};

use crate::{
    Api,
    accounts::{
        change::{self, commit},
        claims, holdings,
        rules::{Account, State},
        views,
    },
    audit::Action,
    auth::Player,
    cleanup::Cleanup,
    concurrently,
    jobs::{self, Job},
    stamps,
};

/// The will of one try at a merge. Part of the data format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Attempt {
    id: String,
    from: String,
    into: String,
    /// Those of the first account, of which some are given up.
    claims: Vec<String>,
}

pub async fn merge(api: Arc<Api>, player: Player, request: MergeRequest) -> Result<proto::Account> {
    let about_the_other = |error: Error| {
        let mut error = if error.code == guildhall_model::ErrorCode::Unauthenticated {
            Error::permission_denied(error.message.unwrap_or_default())
        } else {
            error
        };
        error.message = error.message.map(|message| format!("otherAccessToken: {message}"));
        error
    };
    let other = api
        .verify_access_token(&request.other_access_token, player.address)
        .await
        .map_err(about_the_other)?;
    if other.id == player.id {
        return Err(Error::invalid_argument("otherAccessToken is for this same account"));
    }
    let (keep, mut race) = (BTreeMap::from_iter(request.keep_external_ids), api.records.race());
    loop {
        let from = change::read(&api, &other.id).await?;
        let into = change::read(&api, &player.id).await?;
        if into.value.aliases.contains_key(&other.id) {
            return Ok(views::account(&api, &player.id, &into.value, Some(&player.sign_in)));
        }
        if [&from, &into].iter().any(|account| matches!(account.value.state, State::Merging { .. }))
        {
            race.lost().await?;
            continue;
        }
        let version = api.records.next_version(Some(into.version.max(from.version)));
        let now = stamps::time_of(version, api.env.now());
        let lifetime = api.settings.proof_lifetime;
        into.value.check_proof(&player.sign_in, now, lifetime)?;
        from.value.check_proof(&other.sign_in, now, lifetime).map_err(about_the_other)?;
        let mut merged = Versioned { version, value: into.value.clone() };
        merged.value.absorb(&player.id, (&other.id, from.value.clone()), &keep, now)?;
        merged.value.tidy(now, api.settings.undo_period);
        holdings::check_fit(&api, &other.id, &player.id).await?;

        let claims = from.value.claims().into_iter().cloned().collect();
        let attempt = Attempt {
            id: api.env.random_id(),
            from: other.id.clone(),
            into: player.id.clone(),
            claims,
        };
        let will = Cleanup::Merge(attempt.clone()).store(&api).await?;
        let frozen =
            Account { state: State::Merging { attempt: attempt.id.clone() }, ..from.value };
        let frozen = Versioned { version, value: frozen };
        let mut outcome = api.records.swap(&other.id, Some(from.version), &frozen).await;
        if let Ok(true) = outcome {
            let event = player.did(Action::AccountsMerged, format!("took in {}", other.id));
            outcome = commit(&api, &player.id, &into, &mut merged, Some(event), &[]).await?;
        }
        let is_merged = settle(&api, &attempt).await?;
        will.finish();
        if race.won(if is_merged { Ok(true) } else { outcome }).await? {
            return Ok(views::account(&api, &player.id, &merged.value, Some(&player.sign_in)));
        }
    }
}

/// The will, and the second half of every merge. Says whether the accounts are merged.
pub async fn settle(api: &Api, Attempt { id, from, into, claims }: &Attempt) -> Result<bool> {
    change::fence(api, into).await?;
    let is_merged = change::resolve(api, into).await?.1.value.aliases.contains_key(from);
    let decide = |stored: Option<&Account>| {
        let mut account = stored.cloned().unwrap_or_default();
        match &account.state {
            State::Merging { attempt } if attempt == id && is_merged => {
                let now = api.env.now().max(account.revoked_at.max(account.profile.shown_at) + 1);
                account.reduce_to(State::Merged { into: into.clone() }, now);
            }
            State::Merging { attempt } if attempt == id => account.state = State::Active,
            _ => {}
        }
        Ok(Some(account))
    };
    let account = api.records.update(from, decide).await?.expect("it has just been written");
    api.standings.update(from, &account);
    if account.value.is_open() || !is_merged {
        return Ok(false);
    }
    api.post_all(account.value.project(from)).await?;
    concurrently(claims.iter().map(|claim| claims::release(api, claim))).await?;
    let merged_at = stamps::time_of(account.value.revoked_at, api.env.now());
    let second_pass = merged_at + micros(jobs::SECOND_PASS_AFTER);
    jobs::schedule(api, second_pass, &Job::FinishMerge { from: from.clone() }).await?;
    transfer_holdings(api, from).await.map(|()| true)
}

/// Also a job, for what calls that were under way left behind.
pub async fn transfer_holdings(api: &Api, from: &str) -> Result<()> {
    let (into, account) = change::resolve(api, from).await?;
    if account.value.exists() {
        holdings::transfer(api, from, &into).await
    } else {
        holdings::erase(api, from).await
    }
}
