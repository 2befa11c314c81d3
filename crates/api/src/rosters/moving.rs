//! What becomes of an account's rooms and teams when it is merged, deleted or erased.

use guildhall_model::{Reason, Result};
use guildhall_store::{Scan, read_all};

use super::{
    change::{change, read},
    projection::{INDEXED, INDEXED_DIRECT},
    rules::{Kind, Roster},
};
use crate::{Api, chat, index};

async fn all_of(api: &Api, player: &str) -> Result<Vec<String>> {
    Ok([index::list(api, player, INDEXED).await?, index::list(api, player, INDEXED_DIRECT).await?]
        .concat())
}

pub async fn parties_in(api: &Api, player: &str, game: &str) -> Result<Vec<String>> {
    let entries = read_all(&*api.store, &index::topic(player), Scan::of_type(INDEXED)).await?;
    Ok(entries.into_iter().filter(|entry| entry.value == game).map(|entry| entry.key).collect())
}

pub async fn transfer(api: &Api, from: &str, into: &str) -> Result<()> {
    for id in all_of(api, from).await? {
        let old = read(api, &id).await?.value;
        match &old.kind {
            _ if !old.members.contains_key(from) => {}
            Kind::GameRoomSeat { room } => {
                let copy = |seat: &mut Roster, _| {
                    if !seat.exists() {
                        *seat = old.clone();
                        seat.replace(from, into);
                    }
                    Ok(())
                };
                change(api, &chat::seat_id(room, into), copy).await?;
            }
            kind => {
                if let Some(other) =
                    old.members.keys().find(|other| *kind == Kind::Direct && *other != from)
                {
                    chat::adopt_direct(api, [into, other], &id).await?;
                }
                let replace = |roster: &mut Roster, _| {
                    roster.replace(from, into);
                    Ok(())
                };
                match change(api, &id, replace).await {
                    // The account that stays keeps its own team.
                    Err(error) if Reason::of(&error) != Some(Reason::InTeam) => return Err(error),
                    _ => {}
                }
            }
        }
        remove(api, &id, from).await?;
    }
    Ok(())
}

/// Nobody should wait out a deleted account's undo period for its seat or its lead.
pub async fn make_way(api: &Api, player: &str) -> Result<()> {
    for id in index::list(api, player, INDEXED).await? {
        let roster = read(api, &id).await?.value;
        if roster.is_team()
            || roster.kind == Kind::Group && roster.leader().is_some_and(|leader| leader == player)
        {
            remove(api, &id, player).await?;
        }
    }
    Ok(())
}

pub async fn erase(api: &Api, player: &str) -> Result<()> {
    for id in all_of(api, player).await? {
        remove(api, &id, player).await?;
    }
    Ok(())
}

async fn remove(api: &Api, id: &str, player: &str) -> Result<()> {
    let remove = |roster: &mut Roster, _| {
        roster.remove(player);
        roster.kicked.remove(player);
        Ok(())
    };
    change(api, id, remove).await.map(drop)
}
