//! Friends: one record for each pair of players, projected into both home topics.

mod change;
mod import;
mod relationship;
mod seats;

use std::sync::Arc;

use guildhall_model::{
    Cell, Error, Result, Topic,
    names::{RELATION, Relation},
    proto::{Friend, FriendRequest, FriendResponse, ListFriendsRequest, ListFriendsResponse},
};
use guildhall_store::Scan;

use self::{change::Outcome, relationship::Action};
pub use self::{change::settle, import::import, relationship::Pair};
use crate::{Api, accounts, auth::Player, paging};

pub async fn request(
    api: Arc<Api>,
    player: Player,
    other: FriendRequest,
) -> Result<FriendResponse> {
    act(&api, &player.id, Action::Request, other).await
}

pub async fn accept(api: Arc<Api>, player: Player, other: FriendRequest) -> Result<FriendResponse> {
    act(&api, &player.id, Action::Accept, other).await
}

pub async fn remove(api: Arc<Api>, player: Player, other: FriendRequest) -> Result<FriendResponse> {
    act(&api, &player.id, Action::Remove, other).await
}

pub async fn block(api: Arc<Api>, player: Player, other: FriendRequest) -> Result<FriendResponse> {
    act(&api, &player.id, Action::Block, other).await
}

pub async fn unblock(
    api: Arc<Api>,
    player: Player,
    other: FriendRequest,
) -> Result<FriendResponse> {
    act(&api, &player.id, Action::Unblock, other).await
}

async fn act(
    api: &Api,
    player: &str,
    action: Action,
    request: FriendRequest,
) -> Result<FriendResponse> {
    let (other, stamp) = (request.player_id.as_str(), request.timestamp);
    Cell::check_timestamp(stamp, api.env.now())?;
    if player == other {
        return Err(Error::invalid_argument("playerId is your own"));
    }
    accounts::check_exists(api, other).await?;
    let pair = Pair::new(player, other);
    let me = pair.side_of(player);
    let mut outcomes =
        change::change(api, vec![&pair], Some(me), &|old| old.after_stamped(action, me, stamp))
            .await?;
    match outcomes.remove(&pair) {
        Some(Outcome::Refused(error)) => return Err(error),
        Some(Outcome::Changed) => {}
        Some(Outcome::Unchanged) | None => change::project_again(api, &pair, me).await?,
    }
    Ok(FriendResponse {})
}

pub async fn list(
    api: Arc<Api>,
    player: Player,
    request: ListFriendsRequest,
) -> Result<ListFriendsResponse> {
    let (home, relations) = (Topic::home(&player.id), Scan::of_type(RELATION));
    let (cells, next_page_token) =
        paging::page(&api, &home, relations, &request.page_token).await?;
    let friends = cells.into_iter().filter(|cell| cell.value == Relation::Friend.as_str());
    let friends = friends.map(|cell| Friend { player_id: cell.key }).collect();
    Ok(ListFriendsResponse { friends, next_page_token })
}
