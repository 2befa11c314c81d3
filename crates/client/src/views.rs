//! Typed views of the live copy. Each is worked out when it is asked for, so ask after a change.

use guildhall_model::{
    Cell, Timestamp,
    names::*,
    proto::{Campaign, ChatMessage, Member, Notification, PlayerSettings, Room, Team},
    views,
};
use serde::de::DeserializeOwned;

use crate::Live;

impl Live {
    /// The games that a friend or teammate is connected to.
    pub fn online_in(&self, player_id: &str) -> Vec<&str> {
        let mut games = Vec::from_iter(
            self.of_type(&format!("player/{player_id}"), ONLINE).map(|cell| cell.value.as_str()),
        );
        games.sort();
        games.dedup();
        games
    }

    /// When a friend last left a game, in microseconds since 1970.
    pub fn last_seen(&self, player_id: &str) -> Option<Timestamp> {
        self.of_type(&format!("player/{player_id}"), SEEN)
            .filter_map(|cell| cell.value.parse().ok())
            .max()
    }

    /// A friend's teams that the player may join, without their members.
    pub fn open_teams(&self, player_id: &str) -> Vec<Team> {
        self.parsed(&format!("player/{player_id}"), OPEN_TEAM)
    }

    pub fn settings(&self) -> PlayerSettings {
        let value = |key| self.value(&self.home(), SETTING, key);
        let [friend_requests, messages] =
            ["friendRequests", "messages"].map(|key| value(key).unwrap_or("anyone").into());
        PlayerSettings { friend_requests, messages, invisible: value("invisible") == Some("true") }
    }

    /// The player's rooms in this game. `unread` counts among [`Self::messages`].
    pub fn rooms(&self) -> Vec<Room> {
        let mut rooms = Vec::<Room>::from_iter(
            [self.home(), self.game()].iter().flat_map(|root| self.parsed(root, ROOM)),
        );
        rooms.retain(|room| room.game.is_empty() || room.game == self.session.game);
        rooms.sort_by(|one, other| one.id.cmp(&other.id));
        rooms.dedup_by(|one, other| one.id == other.id);
        let complete = |room: Room| {
            let read_up_to =
                views::read_up_to(room.joined_at, self.value(&self.home(), READ, &room.id));
            let unread =
                views::unread(&self.messages(&room.id), &self.session.player_id, &read_up_to);
            let info = self.parsed::<Team>(&format!("room/{}", room.id), INFO).pop();
            Room { name: info.unwrap_or_default().name, unread, ..room }
        };
        rooms.into_iter().map(complete).collect()
    }

    /// A room's newest messages, oldest first, without those of players whom this one has blocked.
    /// [`crate::RoomRef::before`] gives earlier ones.
    pub fn messages(&self, room_id: &str) -> Vec<ChatMessage> {
        views::messages(self.cells(&format!("chat/{room_id}")), self.now(), self.hearing())
    }

    /// `None` if it has been deleted, is hidden, or is too old for [`Self::messages`].
    pub fn message(&self, room_id: &str, message_id: &str) -> Option<ChatMessage> {
        views::messages(
            self.of_type(&format!("chat/{room_id}"), message_id),
            self.now(),
            self.hearing(),
        )
        .pop()
    }

    /// The other players who are typing.
    pub fn typing(&self, room_id: &str) -> Vec<&str> {
        let (typists, hears) = (
            self.of_type(&format!("room/{room_id}"), TYPING).map(|cell| cell.key.as_str()),
            self.hearing(),
        );
        typists.filter(|player| *player != self.session.player_id && hears(player, false)).collect()
    }

    /// Empty for a game's room, which has [`crate::RoomRef::members`].
    pub fn members(&self, room_id: &str) -> Vec<Member> {
        self.parsed(&format!("room/{room_id}"), MEMBER)
    }

    /// Those who ask to join are in the leader's inbox, not here.
    pub fn team(&self, team_id: &str) -> Option<Team> {
        views::team(self.cells(&format!("room/{team_id}")), self.now())
            .filter(|team| !team.kind.is_empty())
    }

    /// The player's teams in this game.
    pub fn teams(&self) -> Vec<Team> {
        self.parsed::<Room>(&self.home(), ROOM)
            .iter()
            .filter_map(|room| self.team(&room.id))
            .collect()
    }

    /// Newest first.
    pub fn inbox(&self) -> Vec<Notification> {
        views::inbox(
            [INBOX, INBOX_MARK].into_iter().flat_map(|r#type| self.of_type(&self.home(), r#type)),
            self.now(),
        )
    }

    /// The running campaigns that are for this player, and that they have not dismissed.
    pub fn promotions(&self) -> Vec<Campaign> {
        let (home, (age_band, _)) = (self.home(), self.session.age());
        let has_played =
            |game: &str| game == self.session.game || self.value(&home, PLAYED, game).is_some();
        let is_shown = |campaign: &Campaign| {
            campaign.is_for(&age_band, has_played)
                && self.value(&home, DISMISSED, &campaign.id).is_none()
        };
        // Until the home topic has come, nothing is known of the audience.
        self.parsed(&self.game(), PROMOTION)
            .into_iter()
            .filter(|campaign| self.versions(&home).is_some() && is_shown(campaign))
            .collect()
    }

    fn hearing(&self) -> impl Fn(&str, bool) -> bool {
        let (home, (_, only_friends)) = (self.home(), self.session.age());
        move |author, is_for_friends| {
            author == self.session.player_id
                || views::hears(
                    self.value(&home, RELATION, author).and_then(Relation::parse),
                    only_friends || is_for_friends,
                )
        }
    }

    fn home(&self) -> String {
        format!("home/{}", self.session.player_id)
    }

    fn game(&self) -> String {
        format!("game/{}", self.session.game)
    }

    fn of_type<'a>(
        &'a self,
        topic: &str,
        r#type: &str,
    ) -> impl Iterator<Item = &'a Cell> + use<'a> {
        self.versions(topic)
            .map(|cells| cells.of_type(r#type))
            .into_iter()
            .flatten()
            .filter(|cell| cell.is_live(self.now()))
    }

    fn parsed<T: DeserializeOwned>(&self, topic: &str, r#type: &str) -> Vec<T> {
        self.of_type(topic, r#type).filter_map(|cell| cell.parse(self.now())).collect()
    }
}
