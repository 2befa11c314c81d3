use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use guildhall_model::{
    Error, Result,
    limits::IMPORT_FRIENDSHIPS_MAX,
    names::{check_count, check_name},
    proto::{ExternalFriendship, ImportFriendsRequest, ImportFriendsResponse, RefusedFriendship},
};

use super::{
    change::{By, Outcome, change},
    relationship::Pair,
};
use crate::{
    Api, accounts,
    audit::{self, Action},
    auth::Admin,
    concurrently, games,
};

pub async fn import(
    api: Arc<Api>,
    admin: Admin,
    ImportFriendsRequest { game, friendships }: ImportFriendsRequest,
) -> Result<ImportFriendsResponse> {
    check(&friendships)?;
    games::check_exists(&api, &game).await?;

    let ids = BTreeSet::from_iter(friendships.iter().flat_map(|row| [&row.from, &row.to]));
    let players = concurrently(
        ids.iter().map(|id| accounts::calls::sign_in::enter_external(&api, &game, id)),
    )
    .await?;
    let players = BTreeMap::from_iter(ids.into_iter().zip(players));
    let pairs = Vec::from_iter(
        friendships.iter().map(|row| Pair::new(&players[&row.from], &players[&row.to])),
    );

    let distinct = BTreeSet::from_iter(&pairs).into_iter().collect();
    let mut outcomes = change(&api, distinct, By::Import, &|_, old| Ok(old.imported())).await?;
    // A pair may have lacked a seat only because another, refused too, was holding it.
    for pair in &pairs {
        if let Some(Outcome::Refused(_)) = outcomes.get(pair) {
            outcomes
                .extend(change(&api, vec![pair], By::Import, &|_, old| Ok(old.imported())).await?);
        }
    }
    let mut response = ImportFriendsResponse::default();
    for (pair, index) in pairs.iter().zip(0..) {
        match outcomes.remove(pair) {
            Some(Outcome::Changed) => response.created += 1,
            Some(Outcome::Unchanged) | None => response.unchanged += 1,
            Some(Outcome::Refused(error)) => {
                response
                    .refused
                    .push(RefusedFriendship { index, reason: error.message.unwrap_or_default() });
            }
        }
    }
    if response.created > 0 {
        let detail = format!("{} in \"{game}\"", response.created);
        audit::record(&api, "", &admin.did(Action::FriendsImported, detail)).await?;
    }
    Ok(response)
}

fn check(friendships: &[ExternalFriendship]) -> Result<()> {
    check_count("friendships", friendships.len(), IMPORT_FRIENDSHIPS_MAX)?;
    for (index, ExternalFriendship { from, to }) in friendships.iter().enumerate() {
        check_name(&format!("friendships[{index}].from"), from)?;
        check_name(&format!("friendships[{index}].to"), to)?;
        if from == to {
            return Err(Error::invalid_argument(format!(
                "friendships[{index}] names one player twice"
            )));
        }
    }
    Ok(())
}
