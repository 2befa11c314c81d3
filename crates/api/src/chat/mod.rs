//! Chat. A room is a roster, and its messages are a log whose types are their ids.

pub mod direct;
pub mod game_rooms;
pub mod groups;
pub mod history;
pub mod messages;
pub mod sent;

use guildhall_model::{
    Error, Result, Topic,
    names::{ROOM, check_name},
    proto::Room,
};

pub use self::{direct::adopt_direct, game_rooms::seat_id};
use crate::{
    Api, accounts,
    auth::{Actor, Player},
    friends,
    rosters::{self, not_a_member},
};

/// The room as it is listed for the caller. Its size plays no part.
pub async fn enter(api: &Api, actor: &Actor, id: &str) -> Result<Room> {
    check_name("roomId", id)?;
    let Some(player) = actor.player() else {
        let roster = rosters::read(api, id).await?.value;
        return roster.role(None, actor.game()).map(|_| roster.listing(id));
    };
    for root in [Topic::home(player), Topic::game(actor.game())] {
        let room =
            api.cell(&root, ROOM, id).await?.and_then(|cell| cell.parse::<Room>(api.env.now()));
        if let Some(room) = room.filter(|room| room.game.is_empty() || room.game == actor.game()) {
            return Ok(room);
        }
    }
    Err(not_a_member())
}

/// For a message, an edit, a reaction or typing.
async fn check_may_speak(api: &Api, player: &Player, room: &Room) -> Result<()> {
    let account = accounts::recent(api, &player.id).await?;
    account.value.check_not_muted(&player.game, api.env.now())?;
    if room.kind == "direct" {
        return direct::check_reaches(api, player, &room.player_id).await.map(drop);
    }
    if !accounts::chats_only_with_friends(api, &account.value) {
        return Ok(());
    }
    let roster = rosters::read(api, &room.id).await?.value;
    let others =
        Vec::from_iter(roster.members.keys().map(String::as_str).filter(|id| *id != player.id));
    if room.kind == "game"
        || friends::friends_among(api, &player.id, &others).await?.len() < others.len()
    {
        return Err(Error::permission_denied(
            "a child's account chats only where everyone is a friend",
        ));
    }
    Ok(())
}
