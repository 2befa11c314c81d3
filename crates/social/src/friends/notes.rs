//! A player's private nickname for a friend, and their mark as a favourite. Both are part of the
//! relationship, so they end with the friendship, and follow it through a merge.

use guildhall_core::prelude::*;
use guildhall_identity::text;

use super::{
    Friends,
    relationship::{Pair, Relationship},
};

impl Friends {
    pub(super) async fn set_note(
        &self,
        player: Player,
        request: SetFriendNoteRequest,
    ) -> Result<FriendResponse> {
        let SetFriendNoteRequest { player_id, nickname, favourite, timestamp } = request;
        let now = self.core.now();
        Cell::check_timestamp(timestamp, now)?;
        let nickname = nickname.map(|typed| text::name("nickname", &typed)).transpose()?;
        let friend = self.accounts.existing_id(&player_id).await?;
        let pair = Pair::new(&player.id, &friend);
        let me = pair.side_of(&player.id);
        let is_newer = |stamp: &mut Timestamp| {
            let new =
                stamps::for_write(timestamp, Some(&Cell::marker(FRIEND_NOTE, "", *stamp)), now);
            new > std::mem::replace(stamp, new.max(*stamp))
        };
        let set = |relationship: &mut Relationship, _: &mut Change| {
            if relationship.view(me) != Some(Relation::Friend) {
                bail!(permission_denied, FriendsOnly, "only a friend can have a note");
            }
            let note = &mut relationship.notes[me];
            if let Some(nickname) = nickname.as_ref().filter(|_| is_newer(&mut note.nickname_stamp))
            {
                note.nickname.clone_from(nickname);
            }
            if let Some(is_favourite) = favourite.filter(|_| is_newer(&mut note.favourite_stamp)) {
                note.is_favourite = is_favourite;
            }
            Ok(())
        };
        self.relationships.change(&pair.id(), set).await?;
        Ok(FriendResponse { player_id: friend })
    }

    /// Returns a player's notes about some friends, by the friend's id.
    pub(super) async fn notes(
        &self,
        player: &str,
        friends: &[String],
    ) -> Result<BTreeMap<String, FriendNote>> {
        let addresses = Vec::from_iter(friends.iter().map(|friend| (FRIEND_NOTE, friend.as_str())));
        let cells = self.core.store.get(&Topic::home(player), &addresses).await?;
        let note = |cell: Cell| cell.parse(self.core.now()).map(|note| (cell.key, note));
        Ok(cells.into_iter().flatten().filter_map(note).collect())
    }
}
