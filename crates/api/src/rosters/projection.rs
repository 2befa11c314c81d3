//! The cells that a roster stands for. No I/O.

use std::collections::{BTreeMap, BTreeSet};

use guildhall_model::{
    Cell, Timestamp, Topic,
    limits::INVITATION_LIFETIME,
    link::{self, Scope},
    micros,
    names::{INBOX, INFO, MEMBER, ONLINE, OPEN_TEAM, PROFILE, ROOM, presence_type},
    proto::{self, Notification, Room, Team},
};
use serde_json::json;

use super::rules::{Kind, Member, Roster};
use crate::index;

/// The types of a roster's entry in a player's index. A party's entry has its game as the value.
pub const INDEXED: &str = "roster";
pub const INDEXED_DIRECT: &str = "direct";

/// A topic, a type and a key.
pub type Place = (String, String, String);

#[derive(Clone, PartialEq)]
pub struct Projected {
    /// Not yet stamped.
    pub cell: Cell,
    /// Two players, and what takes the cell's place if one blocks the other.
    pub unless_blocked: Option<([String; 2], Cell)>,
}

#[derive(Default)]
pub struct Projection(pub BTreeMap<Place, Projected>);

impl Projection {
    fn add(&mut self, topic: &Topic, cell: Cell) {
        self.add_guarded(topic, cell, None);
    }

    fn add_guarded(
        &mut self,
        topic: &Topic,
        cell: Cell,
        unless_blocked: Option<([String; 2], Cell)>,
    ) {
        let place = (topic.to_string(), cell.r#type.clone(), cell.key.clone());
        self.0.insert(place, Projected { cell, unless_blocked });
    }

    /// Lists a room in a home or game topic, and links its two topics from there.
    fn list(&mut self, root: &Topic, room: Room, listed_until: Timestamp) {
        let scope =
            Scope { game: Some(room.game.clone()).filter(|game| !game.is_empty()), types: None };
        for topic in [Topic::room(&room.id), Topic::chat(&room.id)] {
            self.add(root, link::cell(&topic, MEMBER, Some(&scope), 0).expiring(room.active_until));
        }
        self.add(
            root,
            Cell::new(ROOM, &room.id, json!(room).to_string(), 0).expiring(listed_until),
        );
    }
}

/// Where the members of a game's room are kept. No client follows it.
pub fn members_topic(room: &str) -> Topic {
    Topic::trusted(format!("members/{room}"))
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
    /// Without its members, those who ask to be, and its values.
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

    pub fn listing(&self, id: &str) -> Room {
        let (id, kind) = match &self.kind {
            Kind::Direct => (id, "direct"),
            Kind::Group => (id, "group"),
            Kind::Team { .. } => (id, "team"),
            Kind::GameRoomSeat { room } => (room.as_str(), "game"),
            Kind::GameRoom | Kind::Void => (id, "game"),
        };
        Room { id: id.into(), kind: kind.into(), game: self.game.clone(), ..Room::default() }
    }

    /// Of the links between teammates, it has only those that involve a player in `focus`.
    pub fn project(&self, id: &str, focus: &BTreeSet<String>) -> Projection {
        let mut cells = Projection::default();
        if self.exists() && !matches!(self.kind, Kind::GameRoomSeat { .. } | Kind::Direct) {
            cells.add(&Topic::room(id), Cell::new(INFO, "", json!(self.info(id)).to_string(), 0));
        }
        if self.kind == Kind::GameRoom && self.open {
            cells.list(&Topic::game(&self.game), self.listing(id), 0);
        }
        for (player, member) in &self.members {
            self.project_member(&mut cells, id, player, member);
            for other in focus.iter().filter(|other| {
                self.is_team() && *other != player && self.members.contains_key(*other)
            }) {
                self.project_teammate(&mut cells, id, player, other);
                self.project_teammate(&mut cells, id, other, player);
            }
        }
        for (player, (at, by)) in &self.invited {
            let kind = if self.is_team() { "team_invitation" } else { "group_invitation" };
            self.project_notification(
                &mut cells,
                id,
                (kind, format!("invitation/{id}")),
                [by, player],
                *at,
            );
        }
        for (leader, (player, at)) in self.leader().into_iter().cycle().zip(&self.asking) {
            self.project_notification(
                &mut cells,
                id,
                ("join_request", format!("ask/{id}/{player}")),
                [player, leader],
                *at,
            );
        }
        let invited = self.invited.iter().map(|(player, (at, _))| (player, at));
        for (player, at) in invited.chain(&self.asking) {
            cells.add(
                &index::topic(player),
                Cell::new(INDEXED, id, "", 0).expiring(at + micros(INVITATION_LIFETIME)),
            );
        }
        cells
    }

    fn project_member(&self, cells: &mut Projection, id: &str, player: &str, member: &Member) {
        let mut room = Room { joined_at: member.joined_at, ..self.listing(id) };
        let members = if room.kind == "game" { members_topic(&room.id) } else { Topic::room(id) };
        let shown = Cell::new(MEMBER, player, json!(member.shown(player)).to_string(), 0);
        cells.add(&members, shown.expiring(self.kept_until));
        let indexed = if self.kind == Kind::Direct { INDEXED_DIRECT } else { INDEXED };
        let entry = Cell::new(indexed, id, if self.is_party() { &self.game } else { "" }, 0);
        cells.add(&index::topic(player), entry.expiring(self.kept_until));
        if self.kind == Kind::Direct {
            room.player_id =
                self.members.keys().find(|other| *other != player).cloned().unwrap_or_default();
            (room.stranger, room.active_until) = (member.with_stranger, member.linked_until);
        }
        if self.kind != Kind::Direct || member.listed_until != 0 {
            cells.list(&Topic::home(player), room, member.listed_until);
        }
        if self.is_team() && (self.open || self.open_to_friends) {
            let shown = Team { leader_id: String::new(), ..self.info(id) };
            cells
                .add(&Topic::player(player), Cell::new(OPEN_TEAM, id, json!(shown).to_string(), 0));
        }
    }

    fn project_teammate(&self, cells: &mut Projection, id: &str, player: &str, other: &str) {
        let link = |types: Vec<String>| {
            let scope = Scope { game: Some(self.game.clone()), types: Some(types) };
            link::cell(&Topic::player(other), id, Some(&scope), 0)
        };
        let (presence, card) =
            (vec![ONLINE.into(), PROFILE.into(), presence_type(&self.game)], vec![PROFILE.into()]);
        cells.add_guarded(
            &Topic::home(player),
            link(presence),
            Some(([player.into(), other.into()], link(card))),
        );
    }

    fn project_notification(
        &self,
        cells: &mut Projection,
        room: &str,
        (kind, id): (&str, String),
        [from, to]: [&String; 2],
        at: Timestamp,
    ) {
        let notification = Notification {
            id: id.clone(),
            kind: kind.into(),
            player_id: from.clone(),
            room_id: room.into(),
            game: self.game.clone(),
            text: self.name.clone(),
            created_at: at,
            expires_at: at + micros(INVITATION_LIFETIME),
            ..Notification::default()
        };
        let hidden = Some(([from.clone(), to.clone()], Cell::marker(INBOX, id, 0)));
        cells.add_guarded(&Topic::home(to), crate::inbox::cell(&notification, 0), hidden);
    }
}
