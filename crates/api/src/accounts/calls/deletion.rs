//! Deleting an account: closed at once, and erased by a job when the undo period is over.

use std::{sync::Arc, time::Duration};

use guildhall_model::{
    Result, Timestamp, micros,
    proto::{DeleteAccountRequest, DeletePlayerRequest, Deletion, GetDeletionRequest},
};

use crate::{
    Api,
    accounts::{
        change::{change, change_with_proof},
        find, holdings,
        rules::{Account, State},
        views,
    },
    audit::{Action, Event},
    auth::{Admin, Anyone, Player},
    jobs::{self, Job},
    operators::Role,
};

/// For every node to have stopped taking the player's calls.
const UNDO_PERIOD_MIN: Duration = Duration::from_secs(1);

fn delete(account: &mut Account, now: Timestamp, undo_period: Duration) -> Result<String> {
    let erase_at = now + micros(undo_period.max(UNDO_PERIOD_MIN));
    account.delete(now, erase_at).map(|()| format!("for {}", crate::date(erase_at)))
}

pub async fn own(api: Arc<Api>, player: Player, _: DeleteAccountRequest) -> Result<Deletion> {
    let account = change_with_proof(&api, &player, |account: &mut Account, now| {
        account.ways_in.iter().try_for_each(|way_in| account.check_may_drop(way_in, now))?;
        Ok(Some(
            player.did(Action::DeletionScheduled, delete(account, now, api.settings.undo_period)?),
        ))
    });
    Ok(views::deletion(&account.await?))
}

pub async fn by_admin(
    api: Arc<Api>,
    admin: Admin,
    request: DeletePlayerRequest,
) -> Result<Deletion> {
    let (player, _) = find(&api, &request.player_id).await?;
    if request.immediately {
        admin.check_role(Role::Admin)?;
    }
    let undo_period = if request.immediately { Duration::ZERO } else { api.settings.undo_period };
    let account = change(&api, &player, |account: &mut Account, now| {
        Ok(Some(admin.did(Action::DeletionScheduled, delete(account, now, undo_period)?)))
    });
    Ok(views::deletion(&account.await?))
}

pub async fn get(api: Arc<Api>, _: Anyone, request: GetDeletionRequest) -> Result<Deletion> {
    Ok(views::deletion(&find(&api, &request.player_id).await?.1))
}

/// The job, which was due at `due` or before. It runs again a little after it has finished, for writes that were under way.
pub async fn erase(api: &Api, player: &str, due: Timestamp) -> Result<()> {
    let account = change(api, player, |account: &mut Account, now| {
        if matches!(account.state, State::Deleting { erase_at } if erase_at <= now.max(due)) {
            account.reduce_to(State::Erasing, now);
        }
        Ok(None)
    })
    .await?;
    if !matches!(account.state, State::Erasing | State::Erased { .. }) {
        return Ok(());
    }
    for id in account.aliases.keys().map(String::as_str).chain([player]) {
        holdings::erase(api, id).await?;
    }
    if account.state == State::Erasing {
        let second_pass = api.env.now() + micros(jobs::SECOND_PASS_AFTER);
        jobs::schedule(api, second_pass, &Job::Erase { player: player.into() }).await?;
        change(api, player, |account: &mut Account, now| {
            if account.state == State::Erasing {
                account.state = State::Erased { at: now };
            }
            Ok(Some(Event::by_guildhall(Action::AccountErased)))
        })
        .await?;
    }
    Ok(())
}
