//! What other features ask about two players.

use guildhall_core::prelude::*;
use guildhall_identity::accounts::Who;

use super::{Friends, relationship::Pair};

#[derive(Clone, Copy)]
pub enum Contact {
    Message,
    Invitation,
}

/// Returns the error that is the same for a setting, an age, a full quota and a block.
pub fn contact_refused() -> Error {
    refusal!(
        permission_denied,
        Unreachable,
        "this player does not take messages or invitations from you"
    )
}

impl Friends {
    /// Checks that one player may write to another or invite them. Says whether they are friends.
    pub async fn check_contact(&self, from: &str, to: &str, contact: Contact) -> Result<bool> {
        let [mine, theirs] = self.views(from, to).await?;
        let sender = self.accounts.recent(from).await?;
        let recipient = self.accounts.recent(to).await?;
        let are_friends = mine == Some(Relation::Friend);
        let allowed = recipient.allowed_contact();
        let mut who = match contact {
            Contact::Message if allowed.is_chat_off => Who::Nobody,
            Contact::Message => allowed.messages,
            Contact::Invitation => allowed.invitations,
        };
        if self.accounts.is_kept_to_friends_by_age(&recipient) {
            who = who.max(Who::Friends);
        }
        let is_allowed = who == Who::Anyone || who == Who::Friends && are_friends;
        if mine == Some(Relation::Blocked) {
            bail!(
                failed_precondition,
                YouBlocked,
                "you have blocked this player; unblock them first"
            )
        } else if !are_friends && self.accounts.chats_only_with_friends(&sender) {
            bail!(permission_denied, FriendsOnly, "a child's account chats only with friends")
        } else if !recipient.is_open() || !is_allowed || theirs == Some(Relation::Blocked) {
            return Err(contact_refused());
        }
        Ok(are_friends)
    }

    pub async fn either_blocks(&self, one: &str, other: &str) -> Result<bool> {
        Ok(self.views(one, other).await?.contains(&Some(Relation::Blocked)))
    }

    /// Returns what `other` is to a player.
    pub async fn relation(&self, player: &str, other: &str) -> Result<Option<Relation>> {
        Ok(self.views(player, other).await?[0])
    }

    /// Returns what `other` is to `one`, and what `one` is to `other`.
    pub(super) async fn views(&self, one: &str, other: &str) -> Result<[Option<Relation>; 2]> {
        let pair = Pair::new(one, other);
        let relationship = self.relationships.get(&pair.id()).await?;
        Ok([one, other].map(|player| relationship.view(pair.side_of(player))))
    }

    /// Returns what some others are to a player, in one read.
    pub async fn relations(
        &self,
        player: &str,
        others: Vec<&String>,
    ) -> Result<BTreeMap<String, Relation>> {
        let addresses = Vec::from_iter(others.iter().map(|other| (RELATION, other.as_str())));
        let cells =
            self.core.store.get(&Topic::home(player), &addresses).await?.into_iter().flatten();
        Ok(cells.filter_map(|cell| Some((cell.key, Relation::parse(&cell.value)?))).collect())
    }

    pub async fn friends_among(&self, player: &str, others: Vec<&String>) -> Result<Vec<String>> {
        let mut relations = self.relations(player, others).await?;
        relations.retain(|_, relation| *relation == Relation::Friend);
        Ok(relations.into_keys().collect())
    }
}
