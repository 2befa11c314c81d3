//! What cells mean to a player. The server answers calls with these, and the SDK builds its live
//! views with them, so the two agree.

use std::collections::BTreeMap;

use crate::{
    Cell, Timestamp,
    limits::UNREAD_MAX,
    names::{
        HIDDEN_PREFIX, INBOX, INBOX_MARK, INFO, MEMBER, MESSAGE, REACTION_PREFIX, Relation, VALUE,
    },
    proto::{Campaign, ChatMessage, Member, Notification, Reaction, Team},
};

/// The time that a log entry's id begins with.
pub fn time_of(id: &str) -> Option<Timestamp> {
    let is_plain = id.len() <= 64 && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    Timestamp::from_str_radix(id.get(..16).filter(|_| is_plain)?, 16).ok()
}

/// Whether a player is shown what someone with this relation to them says.
pub fn hears(relation: Option<Relation>, only_friends: bool) -> bool {
    relation == Some(Relation::Friend) || !only_friends && relation != Some(Relation::Blocked)
}

/// The messages in cells of a chat topic, oldest first, without what is not `heard`. That takes the
/// author, and whether it is only for their friends.
pub fn messages<'a>(
    cells: impl IntoIterator<Item = &'a Cell>,
    now: Timestamp,
    heard: impl Fn(&str, bool) -> bool,
) -> Vec<ChatMessage> {
    let (mut messages, mut reactions) = (BTreeMap::new(), Vec::new());
    for cell in cells.into_iter().filter(|cell| cell.is_live(now)) {
        if cell.key == MESSAGE {
            let message = cell
                .parse::<ChatMessage>(now)
                .filter(|m| m.author_id.is_empty() || heard(&m.author_id, m.only_for_friends));
            messages.extend(message.map(|message| (&cell.r#type, message)));
        } else if let Some((player, emoji)) =
            reaction(cell).filter(|(player, _)| heard(player, false))
        {
            reactions.push((cell.timestamp, &cell.r#type, player, emoji));
        }
    }
    reactions.sort();
    for (_, id, player, emoji) in reactions {
        if let Some(message) = messages.get_mut(id) {
            message.reactions.push(Reaction { player_id: player.into(), emoji: emoji.into() });
        }
    }
    messages.into_values().collect()
}

/// The player and the emoji.
pub fn reaction(cell: &Cell) -> Option<(&str, &str)> {
    cell.key.strip_prefix(REACTION_PREFIX)?.split_once(':')
}

/// The id at or before which a room's messages count as read.
pub fn read_up_to(joined_at: Timestamp, mark: Option<&str>) -> String {
    format!("{joined_at:016x}").max(mark.unwrap_or_default().into())
}

pub fn unread(messages: &[ChatMessage], player: &str, read_up_to: &str) -> u32 {
    let is_unread =
        |message: &&ChatMessage| *message.id > *read_up_to && message.author_id != player;
    messages.iter().filter(is_unread).take(UNREAD_MAX).count() as u32
}

/// From the cells of a room topic.
pub fn team<'a>(cells: impl IntoIterator<Item = &'a Cell>, now: Timestamp) -> Option<Team> {
    let (mut info, mut members, mut values) = (None, Vec::<Member>::new(), Vec::new());
    for cell in cells.into_iter().filter(|cell| cell.is_live(now)) {
        match cell.r#type.as_str() {
            INFO => info = cell.parse(now),
            MEMBER => members.extend(cell.parse(now)),
            VALUE => values.push((cell.key.clone(), cell.value.clone())),
            _ => {}
        }
    }
    members.sort_by_key(|member| member.joined_at);
    Some(Team { members, values: values.into_iter().collect(), ..info? })
}

/// From cells of a home topic, newest first.
pub fn inbox<'a>(cells: impl IntoIterator<Item = &'a Cell>, now: Timestamp) -> Vec<Notification> {
    let (mut inbox, mut marks) = (Vec::<Notification>::new(), BTreeMap::new());
    for cell in cells.into_iter().filter(|cell| cell.is_live(now)) {
        match cell.r#type.as_str() {
            INBOX => inbox.extend(cell.parse(now)),
            INBOX_MARK => drop(marks.insert(&cell.key, cell)),
            _ => {}
        }
    }
    inbox.retain_mut(|notification| {
        let mark =
            marks.get(&notification.id).filter(|mark| mark.timestamp >= notification.created_at);
        notification.read = mark.is_some();
        mark.is_none_or(|mark| mark.value != "dismissed")
    });
    inbox.sort_by(|one, other| (other.created_at, &other.id).cmp(&(one.created_at, &one.id)));
    inbox
}

impl Campaign {
    pub fn is_for(&self, age_band: &str, has_played: impl Fn(&str) -> bool) -> bool {
        let audience = &self.audience;
        audience.has_played.iter().all(|game| has_played(game))
            && !audience.never_played.iter().any(|game| has_played(game))
            && (audience.age_bands.is_empty()
                || audience.age_bands.iter().any(|band| band == age_band))
    }
}

/// An invisible player's change as it waits in their home topic. A deletion is kept as a value,
/// since a marker would be forgotten before a long invisibility ends.
pub fn hide(cell: &Cell) -> Cell {
    let value = if cell.deleted { "-".into() } else { format!("={}", cell.value) };
    Cell {
        r#type: format!("{HIDDEN_PREFIX}{}", cell.r#type),
        value,
        deleted: false,
        ..cell.clone()
    }
}

pub fn hidden_value(cell: &Cell) -> Option<&str> {
    cell.value.strip_prefix('=')
}

pub fn unhide(cell: &Cell) -> Option<Cell> {
    let r#type = cell.r#type.strip_prefix(HIDDEN_PREFIX).filter(|_| !cell.deleted)?;
    Some(match hidden_value(cell) {
        Some(value) => {
            Cell::new(r#type, &cell.key, value, cell.timestamp).expiring(cell.expires_at)
        }
        None => Cell::marker(r#type, &cell.key, cell.timestamp),
    })
}
