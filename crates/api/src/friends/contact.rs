//! What other features ask about two players.

use std::collections::BTreeMap;

use guildhall_model::{
    Error, Result, Topic,
    names::{RELATION, Relation},
};

use super::{change, relationship::Pair};
use crate::{Api, accounts};

/// The same for a setting, an age, a full quota and a block.
pub fn unreachable() -> Error {
    Error::permission_denied("this player does not take messages or invitations from you")
}

/// Checks that one player may send another messages and invitations. Says whether they are friends.
pub async fn check_contact(api: &Api, from: &str, to: &str) -> Result<bool> {
    let [mine, theirs] = views(api, from, to).await?;
    let (sender, recipient) =
        (&accounts::recent(api, from).await?.value, &accounts::recent(api, to).await?.value);
    let are_friends = mine == Some(Relation::Friend);
    let is_closed = accounts::chats_only_with_friends(api, recipient)
        || recipient.settings.messages.value == "friends";
    if mine == Some(Relation::Blocked) {
        Err(Error::failed_precondition("you have blocked this player; unblock them first"))
    } else if !are_friends && accounts::chats_only_with_friends(api, sender) {
        Err(Error::permission_denied("a child's account chats only with friends"))
    } else if !recipient.is_open() || is_closed && !are_friends || theirs == Some(Relation::Blocked)
    {
        Err(unreachable())
    } else {
        Ok(are_friends)
    }
}

pub async fn either_blocks(api: &Api, one: &str, other: &str) -> Result<bool> {
    Ok(views(api, one, other).await?.contains(&Some(Relation::Blocked)))
}

/// What the other is to each of two players.
pub(super) async fn views(api: &Api, one: &str, other: &str) -> Result<[Option<Relation>; 2]> {
    let pair = Pair::new(one, other);
    let relationship =
        change::read(api, &pair).await?.map(|stored| stored.value).unwrap_or_default();
    Ok([one, other].map(|player| relationship.view(pair.side_of(player))))
}

/// What some others are to a player, in one read.
pub async fn relations(
    api: &Api,
    player: &str,
    others: &[&str],
) -> Result<BTreeMap<String, Relation>> {
    let addresses = Vec::from_iter(others.iter().map(|other| (RELATION, *other)));
    let cells = api.store.get(&Topic::home(player), &addresses).await?.into_iter().flatten();
    Ok(cells.filter_map(|cell| Some((cell.key, Relation::parse(&cell.value)?))).collect())
}

pub async fn friends_among(api: &Api, player: &str, others: &[&str]) -> Result<Vec<String>> {
    let relations = relations(api, player, others).await?.into_iter();
    Ok(relations.filter(|(_, relation)| *relation == Relation::Friend).map(|(id, _)| id).collect())
}
