//! The cells that show a roster. No I/O.

use guildhall_core::{hidden_in, prelude::*};
use guildhall_model::link::{self, Scope};

use super::{
    admission::INVITATION_LIFETIME,
    record::{Applied, Kind, Member, Roster},
};
use crate::inbox;

/// The types of a roster's entry in a player's index. If the player loses their seat by going offline,
/// the entry has the game as its value.
pub const INDEXED: &str = "roster";
pub const INDEXED_DIRECT: &str = "direct";
pub const INVITATION_ID_PREFIX: &str = "invitation/";
/// The type of a channel's cell in [`channels_topic`].
pub const CHANNEL: &str = "channel";

/// The kind of a room, as clients see it.
#[derive(Clone, Copy, PartialEq)]
pub enum RoomKind {
    Direct,
    Group,
    Team,
    Game,
}

impl RoomKind {
    pub fn of(room: &Room) -> Self {
        let kinds = [Self::Direct, Self::Group, Self::Team];
        kinds.into_iter().find(|kind| kind.as_str() == room.kind).unwrap_or(Self::Game)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::Group => "group",
            Self::Team => "team",
            Self::Game => "game",
        }
    }
}

/// Returns the topic that has a room's members. For a game's room, no client follows it.
pub fn members_topic(room: &Room) -> Topic {
    match RoomKind::of(room) {
        RoomKind::Game => Topic::trusted(format!("members/{}", room.id)),
        _ => Topic::room(&room.id),
    }
}

/// Returns the topic that lists a game's channels. No client follows it.
pub fn channels_topic(game: &str) -> Topic {
    Topic::trusted(format!("channels/{game}"))
}

/// What a client is shown of a roster.
impl Roster {
    pub fn shown_member(&self, player: &str, member: &Member) -> proto::Member {
        let values = member.values.iter();
        let values = values.filter_map(|(key, (_, value))| Some((key.clone(), value.clone()?)));
        proto::Member {
            player_id: player.into(),
            role: member.role.as_str().into(),
            rank: self.ranks.own_name(self.ranks.level(member)).into(),
            joined_at: member.joined_at,
            ready: member.ready,
            values: values.collect(),
            ..Default::default()
        }
    }

    pub fn shown_application(&self, id: &str, player: &str, applied: &Applied) -> Application {
        Application {
            team_id: id.into(),
            player_id: player.into(),
            game: self.game.clone(),
            text: applied.text.clone(),
            state: ["pending", "accepted", "declined"][applied.state as usize].into(),
            changed_at: applied.at,
        }
    }

    /// Returns what the members' friends see of a team that they may join.
    pub(super) fn summary(&self, id: &str) -> Team {
        Team {
            id: id.into(),
            game: self.game.clone(),
            kind: self.team_kind().into(),
            name: self.name.clone(),
            capacity: self.capacity as u32,
            open: self.open,
            open_to_friends: self.open_to_friends,
            ..Team::default()
        }
    }

    /// Returns a team's card. A room that is no team has only a name.
    pub fn info(&self, id: &str) -> Team {
        if !self.is_team() {
            return Team { name: self.name.clone(), ..Team::default() };
        }
        let card = self.card.clone();
        Team {
            leader_id: self.leader().cloned().unwrap_or_default(),
            listed: self.is_listed(),
            tag: card.tag,
            description: card.description,
            badge: card.badge,
            language: card.language,
            closed_to_requests: card.closed_to_requests,
            numbers: card.numbers.into_iter().collect(),
            member_count: self.member_count() as u32,
            ..self.summary(id)
        }
    }

    pub fn room_kind(&self) -> RoomKind {
        match self.kind {
            Kind::Direct => RoomKind::Direct,
            Kind::Group => RoomKind::Group,
            Kind::Team { .. } => RoomKind::Team,
            Kind::GameRoom | Kind::GameRoomSeat { .. } | Kind::Void => RoomKind::Game,
        }
    }

    pub fn listing(&self, id: &str) -> Room {
        let id = if let Kind::GameRoomSeat { room } = &self.kind { room } else { id };
        let instance = self.instance.clone().unwrap_or_default();
        Room {
            id: id.into(),
            kind: self.room_kind().as_str().into(),
            game: self.game.clone(),
            channel_id: instance.channel,
            instance: instance.number,
            ..Room::default()
        }
    }
}

impl Roster {
    /// Returns the projection, without the cells of the players who are not at hand.
    pub(super) fn cells(&self, id: &str) -> Projection {
        let mut cells = Projection::default();
        if self.exists() {
            self.add_room(&mut cells, id);
        }
        for (player, member) in &self.members {
            self.add_member(&mut cells, id, player, member);
        }
        self.add_invitations(&mut cells, id);
        self.add_applications(&mut cells, id);
        self.add_index_entries(&mut cells, id);
        self.add_archive_cells(&mut cells, id);
        self.add_activity_cells(&mut cells, id);
        self.add_directory_cells(&mut cells, id);
        cells
    }

    fn add_room(&self, cells: &mut Projection, id: &str) {
        if !matches!(self.kind, Kind::GameRoomSeat { .. } | Kind::Direct) {
            let mut info = self.info(id);
            // The members count one another, so only a card that others read needs the count.
            if !self.is_listed() {
                info.member_count = 0;
            }
            cells.add(&Topic::room(id), self.naming(Cell::new(INFO, "", to_json(&info), 0)));
        }
        if self.settings != RoomSettings::default() {
            let settings = Cell::new(ROOM_SETTINGS, "", to_json(&self.settings), 0);
            cells.add(&Topic::room(id), settings.expiring(self.kept_until));
        }
        if self.kind == Kind::GameRoom && self.open {
            self.list(cells, &Topic::game(&self.game), self.listing(id), 0);
        }
        if let Some(channel) = self.open_channel() {
            cells.add(&channels_topic(&self.game), Cell::new(CHANNEL, id, to_json(channel), 0));
        }
    }

    /// Lists a room in a home or game topic, and links the room's two topics from there.
    fn list(&self, cells: &mut Projection, root: &Topic, room: Room, listed_until: Timestamp) {
        let game = Some(room.game.clone()).filter(|game| !game.is_empty());
        let topics = [(Topic::room(&room.id), self.shares_links), (Topic::chat(&room.id), false)];
        for (topic, follows_links) in topics {
            let scope = Scope { game: game.clone(), follows_links, ..Scope::default() };
            let link = link::cell(&topic, MEMBER, Some(&scope), 0);
            cells.add(root, link.expiring(room.active_until));
        }
        cells.add(root, Cell::new(ROOM, &room.id, to_json(&room), 0).expiring(listed_until));
    }

    fn add_member(&self, cells: &mut Projection, id: &str, player: &str, member: &Member) {
        let is_direct = self.kind == Kind::Direct;
        let mut room = Room { joined_at: member.joined_at, ..self.listing(id) };
        let shown = Cell::new(MEMBER, player, to_json(&self.shown_member(player, member)), 0);
        cells.add(&members_topic(&room), shown.expiring(self.kept_until));
        if is_direct {
            room.player_id =
                self.members.keys().find(|other| *other != player).cloned().unwrap_or_default();
            room.stranger = member.with_stranger;
            room.active_until = member.linked_until;
        }
        if !is_direct || member.listed_until != 0 {
            self.list(cells, &Topic::home(player), room, member.listed_until);
        }
        if self.shares_links {
            let scope = Scope {
                types: Some(vec![ONLINE.into(), PROFILE.into(), presence_type(&self.game)]),
                keys: [(SEEN.into(), self.game.clone())].into(),
                ..Scope::default()
            };
            cells.add(&Topic::room(id), link::cell(&Topic::player(player), id, Some(&scope), 0));
        }
        if self.is_team() && (self.open || self.open_to_friends) {
            let open_team = Cell::new(OPEN_TEAM, id, to_json(&self.summary(id)), 0);
            cells.add(&Topic::player(player), self.naming(open_team));
        }
        if self.card.listed_at.is_some() {
            let Team { id, game, kind, .. } = self.summary(id);
            let team = Team { id, game, kind, ..Team::default() };
            cells.add(&Topic::player(player), Cell::new(LISTED_TEAM, &team.id, to_json(&team), 0));
        }
    }

    fn add_invitations(&self, cells: &mut Projection, id: &str) {
        for (player, invitation) in &self.invited {
            let notification = Notification {
                id: format!("{INVITATION_ID_PREFIX}{id}"),
                kind: if self.is_team() { "team_invitation" } else { "group_invitation" }.into(),
                metadata: invitation.metadata.clone(),
                ..self.notification(id, &invitation.by, invitation.at)
            };
            cells.add(&Topic::home(player), self.naming(inbox::cell(&notification, 0)));
        }
    }

    fn add_applications(&self, cells: &mut Projection, id: &str) {
        for (player, applied) in &self.applications {
            let shown = to_json(&self.shown_application(id, player, applied));
            let end = applied.at + micros(INVITATION_LIFETIME);
            cells.add(&Topic::home(player), Cell::new(APPLICATION, id, shown, 0).expiring(end));
        }
        let officers = Vec::from_iter(self.leader().into_iter().chain(self.notified.keys()));
        for (player, at) in &self.asking {
            let applied = self.applications.get(player).cloned().unwrap_or_default();
            let request = Notification {
                id: format!("ask/{id}/{player}"),
                kind: "join_request".into(),
                application_text: applied.text,
                ..self.notification(id, player, *at)
            };
            // Release 0.1.0 had no such cell, so a team of its time gets it with its next change.
            if self.shares_links {
                let asking = Cell::new(ASKING, player, "", 0).expiring(request.expires_at);
                cells.add(&Topic::room(id), asking);
            }
            let hidden_in = &self.name_hidden_in | &applied.hidden_in;
            let request = hidden_in::hide(inbox::cell(&request, 0), &hidden_in);
            for officer in &officers {
                cells.add(&Topic::home(officer), request.clone());
            }
        }
    }

    /// Each player whom the roster names is led to it by their index, for as long as it names them.
    fn add_index_entries(&self, cells: &mut Projection, id: &str) {
        let r#type = if self.kind == Kind::Direct { INDEXED_DIRECT } else { INDEXED };
        for player in self.named_players() {
            let is_member = self.members.contains_key(player);
            let has_place = self.absent.contains_key(player) || self.arriving.contains_key(player);
            let invited_at = self.invited.get(player).map(|invitation| invitation.at);
            let waiting_since = invited_at.max(self.asking.get(player).copied());
            let end = match self.end_of_entry(player) {
                end if end == 0 || has_place => self.kept_until,
                end => end.max(waiting_since.map_or(0, |at| at + micros(INVITATION_LIFETIME))),
            };
            let value = if is_member && self.frees_seats() { &self.game } else { "" };
            cells.add(&index::topic(player), Cell::new(r#type, id, value, 0).expiring(end));
        }
    }

    pub(super) fn named_players(&self) -> BTreeSet<&String> {
        let mut players = self.players_with_entries();
        players.extend(self.absent.keys().chain(self.arriving.keys()));
        players.extend(self.invited.keys().chain(self.asking.keys()));
        players
    }

    /// Marks a cell that has the roster's name with the games that must not show that.
    fn naming(&self, cell: Cell) -> Cell {
        hidden_in::hide(cell, &self.name_hidden_in)
    }

    fn notification(&self, room: &str, from: &str, at: Timestamp) -> Notification {
        Notification {
            player_id: from.into(),
            room_id: room.into(),
            game: self.game.clone(),
            text: self.name.clone(),
            created_at: at,
            expires_at: at + micros(INVITATION_LIFETIME),
            ..Notification::default()
        }
    }
}
