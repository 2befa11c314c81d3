//! The cells that show a roster. No I/O.

use guildhall_core::{hidden_in, prelude::*};
use guildhall_model::link::{self, Scope};

use super::rules::{INVITATION_LIFETIME, Kind, Member, Roster};
use crate::inbox;

/// The types of a roster's entry in a player's index. A party's entry has its game as the value.
pub const INDEXED: &str = "roster";
pub const INDEXED_DIRECT: &str = "direct";
pub const INVITATION_ID_PREFIX: &str = "invitation/";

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

/// Lists a room in a home or game topic, and links the room's two topics from there.
fn list(cells: &mut Projection, root: &Topic, room: Room, listed_until: Timestamp) {
    let scope =
        Scope { game: Some(room.game.clone()).filter(|game| !game.is_empty()), types: None };
    for topic in [Topic::room(&room.id), Topic::chat(&room.id)] {
        cells.add(root, link::cell(&topic, MEMBER, Some(&scope), 0).expiring(room.active_until));
    }
    cells.add(root, Cell::new(ROOM, &room.id, to_json(&room), 0).expiring(listed_until));
}

impl Member {
    pub fn shown(&self, player: &str) -> proto::Member {
        proto::Member {
            player_id: player.into(),
            role: self.role.as_str().into(),
            joined_at: self.joined_at,
            ready: self.ready,
        }
    }
}

impl Roster {
    /// Returns the team without its members, its requests to join and its values. A room that is no
    /// team has only a name.
    pub fn info(&self, id: &str) -> Team {
        let name = self.name.clone();
        let Kind::Team { name: kind, .. } = &self.kind else {
            return Team { name, ..Team::default() };
        };
        Team {
            id: id.into(),
            game: self.game.clone(),
            kind: kind.clone(),
            name,
            capacity: self.capacity as u32,
            open: self.open,
            open_to_friends: self.open_to_friends,
            leader_id: self.leader().cloned().unwrap_or_default(),
            ..Team::default()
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
        Room {
            id: id.into(),
            kind: self.room_kind().as_str().into(),
            game: self.game.clone(),
            ..Room::default()
        }
    }

    /// Returns the projection. Of the links between teammates, it has only those that involve a player
    /// in `focus`.
    pub(super) fn cells(&self, id: &str, focus: &Focus) -> Projection {
        let mut cells = Projection::default();
        if self.exists() && !matches!(self.kind, Kind::GameRoomSeat { .. } | Kind::Direct) {
            cells.add(
                &Topic::room(id),
                self.naming(Cell::new(INFO, "", to_json(&self.info(id)), 0)),
            );
        }
        if self.kind == Kind::GameRoom && self.open {
            list(&mut cells, &Topic::game(&self.game), self.listing(id), 0);
        }
        for (player, member) in &self.members {
            self.add_member(&mut cells, id, player, member);
        }
        for player in
            focus.iter().filter(|player| self.is_team() && self.members.contains_key(*player))
        {
            for teammate in self.members.keys().filter(|teammate| *teammate != player) {
                cells.add(&Topic::home(player), self.teammate_link(id, teammate));
                cells.add(&Topic::home(teammate), self.teammate_link(id, player));
            }
        }
        let index_entry = Cell::new(INDEXED, id, "", 0);
        for player in self.absent.keys() {
            cells.add(&index::topic(player), index_entry.clone());
        }
        for (player, (at, by)) in &self.invited {
            let kind = if self.is_team() { "team_invitation" } else { "group_invitation" };
            let invitation =
                self.notification(id, kind, format!("{INVITATION_ID_PREFIX}{id}"), by, *at);
            cells.add(&index::topic(player), index_entry.clone().expiring(invitation.expires_at));
            cells.add(&Topic::home(player), invitation);
        }
        for (player, at) in &self.asking {
            let request =
                self.notification(id, "join_request", format!("ask/{id}/{player}"), player, *at);
            cells.add(&index::topic(player), index_entry.clone().expiring(request.expires_at));
            if let Some(leader) = self.leader() {
                cells.add(&Topic::home(leader), request);
            }
        }
        cells
    }

    fn add_member(&self, cells: &mut Projection, id: &str, player: &str, member: &Member) {
        let is_direct = self.kind == Kind::Direct;
        let mut room = Room { joined_at: member.joined_at, ..self.listing(id) };
        let shown = Cell::new(MEMBER, player, to_json(&member.shown(player)), 0);
        cells.add(&members_topic(&room), shown.expiring(self.kept_until));
        let r#type = if is_direct { INDEXED_DIRECT } else { INDEXED };
        let entry = Cell::new(r#type, id, if self.is_party() { &self.game } else { "" }, 0);
        cells.add(&index::topic(player), entry.expiring(self.kept_until));
        if is_direct {
            room.player_id =
                self.members.keys().find(|other| *other != player).cloned().unwrap_or_default();
            room.stranger = member.with_stranger;
            room.active_until = member.linked_until;
        }
        if !is_direct || member.listed_until != 0 {
            list(cells, &Topic::home(player), room, member.listed_until);
        }
        if self.is_team() && (self.open || self.open_to_friends) {
            let shown = Team { leader_id: String::new(), ..self.info(id) };
            cells.add(
                &Topic::player(player),
                self.naming(Cell::new(OPEN_TEAM, id, to_json(&shown), 0)),
            );
        }
    }

    /// Marks a cell that has the roster's name with the games that must not show that.
    fn naming(&self, cell: Cell) -> Cell {
        hidden_in::hide(cell, &self.name_hidden_in)
    }

    fn teammate_link(&self, id: &str, teammate: &str) -> Cell {
        let types = vec![ONLINE.into(), PROFILE.into(), presence_type(&self.game)];
        let scope = Scope { game: Some(self.game.clone()), types: Some(types) };
        link::cell(&Topic::player(teammate), id, Some(&scope), 0)
    }

    fn notification(&self, room: &str, kind: &str, id: String, from: &str, at: Timestamp) -> Cell {
        let notification = Notification {
            id,
            kind: kind.into(),
            player_id: from.into(),
            room_id: room.into(),
            game: self.game.clone(),
            text: self.name.clone(),
            created_at: at,
            expires_at: at + micros(INVITATION_LIFETIME),
            ..Notification::default()
        };
        self.naming(inbox::cell(&notification, 0))
    }
}
