//! Friends: one record for each pair of players, projected into both home topics.

mod change;
mod contact;
pub mod import;
mod lists;
mod moving;
pub mod recent;
mod relationship;
mod seats;

use std::sync::Arc;

use guildhall_model::{
    Cell, Error, Result,
    names::Relation,
    proto::{FriendRequest, FriendResponse},
};

pub use self::{
    change::settle,
    contact::{check_contact, either_blocks, friends_among, relations, unreachable},
    lists::{list, list_for_admin, list_mutual},
    moving::{check_fit, erase, transfer},
    relationship::Pair,
};
use self::{
    change::{By, Outcome},
    relationship::Action,
};
use crate::{
    Api,
    accounts::{self, calls::profiles},
    auth::Player,
};

macro_rules! calls {
    ($($name:ident => $action:ident),*) => {$(
        pub async fn $name(api: Arc<Api>, player: Player, other: FriendRequest) -> Result<FriendResponse> {
            act(&api, &player.id, Action::$action, other).await
        }
    )*};
}

calls! {
    request => Request, accept => Accept, decline => Decline, cancel => Cancel,
    remove => Remove, block => Block, unblock => Unblock
}

async fn act(
    api: &Api,
    player: &str,
    action: Action,
    request: FriendRequest,
) -> Result<FriendResponse> {
    let FriendRequest { player_id, timestamp: stamp, handle, friend_code } = request;
    Cell::check_timestamp(stamp, api.env.now())?;
    let other = match ([&player_id, &handle, &friend_code].map(|name| !name.is_empty()), action) {
        ([_, false, false], Action::Request | Action::Accept) => {
            accounts::open_id(api, &player_id).await?
        }
        ([_, false, false], _) => accounts::existing_id(api, &player_id).await?,
        ([false, true, false], _) => profiles::with_handle(api, &handle).await?.0,
        ([false, false, true], _) => profiles::with_friend_code(api, &friend_code).await?.0,
        _ => {
            return Err(Error::invalid_argument(
                "give only one of playerId, handle and friendCode",
            ));
        }
    };
    if player == other {
        return Err(Error::invalid_argument("playerId is your own"));
    }
    if let Action::Request = action {
        check_takes_requests(api, player, &other).await?;
    }
    let pair = Pair::new(player, &other);
    let me = pair.side_of(player);
    let decide = |_: &Pair, old: relationship::Relationship| {
        old.without_stamps_from_a_wrong_clock(api.env.now()).after_stamped(action, me, stamp)
    };
    let mut outcomes = change::change(api, vec![&pair], By::Player(me), &decide).await?;
    match outcomes.remove(&pair) {
        Some(Outcome::Refused(error)) => return Err(error),
        Some(Outcome::Changed) => {}
        Some(Outcome::Unchanged) | None => change::project_again(api, &pair, me).await?,
    }
    Ok(FriendResponse { player_id: other })
}

/// A block plays no part, so that the answer says nothing of one.
async fn check_takes_requests(api: &Api, from: &str, to: &str) -> Result<()> {
    let takes = match accounts::recent(api, to).await?.value.settings.friend_requests.value.as_str()
    {
        "nobody" => false,
        "friends_of_friends" => {
            !lists::all_friends(api, from).await?.is_disjoint(&lists::all_friends(api, to).await?)
        }
        _ => true,
    };
    if takes
        || contact::views(api, from, to).await?[0].is_some_and(|view| view != Relation::Blocked)
    {
        return Ok(());
    }
    Err(Error::permission_denied("this player does not take friend requests from you"))
}
