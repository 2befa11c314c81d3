//! What support staff do for a player who has lost an account.

use std::sync::Arc;

use guildhall_model::{
    Error, Result, Topic,
    proto::{
        GetPlayerRequest, ListAuditEventsRequest, ListAuditEventsResponse, PlayerDetails,
        RestorePlayerRequest, RestorePlayerResponse, get_player_request::By,
    },
};

use super::{check_reason, external_way, profiles};
use crate::{
    Api,
    accounts::{
        change::change,
        claims, email, find,
        rules::{Account, WayIn, no_such_player},
        typed, views,
    },
    audit::{self, Action},
    auth::Admin,
    games,
};

pub async fn get_player(
    api: Arc<Api>,
    admin: Admin,
    request: GetPlayerRequest,
) -> Result<PlayerDetails> {
    let owner = async |claim: String| claims::owner(&api, &claim).await?.ok_or_else(no_such_player);
    let (player, account) = match request.by {
        Some(By::PlayerId(id)) => find(&api, &id).await?,
        Some(By::Email(typed)) => owner(email::claim(&api, &typed::email(&typed)?)).await?,
        Some(By::Handle(typed)) => {
            owner(profiles::handle_claim(&api, &typed::handle(&typed)?)).await?
        }
        Some(By::FriendCode(typed)) => owner(profiles::friend_code_claim(&api, &typed)?).await?,
        Some(By::ExternalId(id)) => {
            games::check_exists(&api, &request.game).await?;
            owner(external_way(&api, &request.game, &id)?.id).await?
        }
        None => {
            return Err(Error::invalid_argument(
                "one of playerId, email, handle, friendCode and externalId is required",
            ));
        }
    };
    audit::record_look(&api, &player, &admin.did(Action::AccountViewed, "")).await?;
    Ok(views::details(&api, &player, account))
}

pub async fn restore(
    api: Arc<Api>,
    admin: Admin,
    request: RestorePlayerRequest,
) -> Result<RestorePlayerResponse> {
    let RestorePlayerRequest { player_id: owner, as_of, reason, revoke_way_in_ids, despite_merge } =
        request;
    check_reason(&reason)?;
    // Any time since 2001 has this many digits, and none in seconds or milliseconds does.
    if !(10_i64.pow(15)..=api.env.now()).contains(&as_of) {
        return Err(Error::invalid_argument(
            "asOf must be a time in the past, in microseconds since 1970",
        ));
    }
    let (player, mut account) = find(&api, &owner).await?;
    account.tidy(api.env.now(), api.settings.undo_period);
    let later =
        account.aliases.iter().filter(|(_, alias)| alias.at > as_of).map(|(id, _)| id.as_str());
    let later = Vec::from_iter(later).join(", ");
    if owner == player && !later.is_empty() && !despite_merge {
        return Err(Error::failed_precondition(format!(
            "this account took in {later} after asOf, so it may be the thief's; give the owner's id of then, or despiteMerge if this is it"
        )));
    }
    let is_known = |id: &String| {
        account.ways_in.iter().chain(&account.removed_ways_in).any(|way_in| way_in.id == *id)
    };
    if !revoke_way_in_ids.iter().all(is_known) {
        return Err(Error::not_found(
            "revokeWayInIds has an id that is not one of the account's ways in",
        ));
    }
    let wanted = |account: &Account, lost: &[WayIn]| {
        let mut ways = account.ways_as_of(&player, &owner, as_of);
        ways.retain(|way_in| {
            !revoke_way_in_ids.contains(&way_in.id) && lost.iter().all(|lost| lost.id != way_in.id)
        });
        ways
    };

    let (mut lost, mut strayed) = (Vec::new(), Vec::new());
    for way_in in wanted(&account, &[]) {
        match claims::owner(&api, &way_in.id).await? {
            Some((other, _)) if other == player => {}
            Some((other, account)) if account.created_at > as_of => strayed.push((other, way_in)),
            Some(_) => lost.push(way_in),
            None => {}
        }
    }
    account.check_restorable(&wanted(&account, &lost))?;
    for (other, way_in) in strayed {
        take_back(&api, &admin, &other, &way_in, &player).await?;
    }
    let account = change(&api, &player, |account: &mut Account, now| {
        account.restore(&wanted(account, &lost), now)?;
        Ok(Some(
            admin.did(Action::AccountRestored, format!("as of {}: {reason}", crate::date(as_of))),
        ))
    })
    .await?;
    let (player, not_restored) =
        (views::details(&api, &player, account).into(), lost.iter().map(views::way_in).collect());
    Ok(RestorePlayerResponse { player, not_restored })
}

/// A way in that was removed leads to no account, so the owner's next sign-in makes a new one.
async fn take_back(
    api: &Api,
    admin: &Admin,
    from: &str,
    way_in: &WayIn,
    owner: &str,
) -> Result<()> {
    change(api, from, |account: &mut Account, now| {
        account.remove_ways(now, |own| own.id == way_in.id);
        account.end_sign_ins(now, |sign_in| sign_in.came_through(&way_in.id));
        Ok(Some(admin.did(Action::WayInTakenBack, format!("{} for {owner}", way_in.way.kind()))))
    })
    .await
    .map(drop)
}

pub fn audit_topics(player: &str, account: &Account) -> Vec<Topic> {
    account.aliases.keys().map(String::as_str).chain([player]).map(audit::topic).collect()
}

pub async fn list_audit_events(
    api: Arc<Api>,
    _: Admin,
    request: ListAuditEventsRequest,
) -> Result<ListAuditEventsResponse> {
    let topics = if request.player_id.is_empty() {
        audit::all_topics()
    } else {
        let (player, account) = find(&api, &request.player_id).await?;
        audit_topics(&player, &account)
    };
    audit::page(&api, &topics, &request.page_token).await
}
