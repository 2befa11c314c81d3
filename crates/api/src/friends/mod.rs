//! Friends: one record for each pair of players, projected into both home topics.

mod change;
mod import;
mod moving;
mod relationship;
mod seats;

use std::sync::Arc;

use guildhall_model::{
    Cell, Error, Result, Topic,
    names::{RELATION, Relation},
    proto::{Friend, FriendRequest, FriendResponse, ListFriendsRequest, ListFriendsResponse},
};
use guildhall_store::Scan;

pub use self::{
    change::settle,
    import::import,
    moving::{check_fit, erase, transfer},
    relationship::Pair,
};
use self::{
    change::{By, Outcome},
    relationship::Action,
};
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
    let stamp = request.timestamp;
    Cell::check_timestamp(stamp, api.env.now())?;
    let other = match action {
        Action::Request | Action::Accept => accounts::open_id(api, &request.player_id).await?,
        _ => accounts::existing_id(api, &request.player_id).await?,
    };
    if player == other {
        return Err(Error::invalid_argument("playerId is your own"));
    }
    let pair = Pair::new(player, &other);
    let me = pair.side_of(player);
    let decide = |_: &Pair, old: relationship::Relationship| old.after_stamped(action, me, stamp);
    let mut outcomes = change::change(api, vec![&pair], By::Player(me), &decide).await?;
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
