//! Reading messages, and keeping track of which have been read.

use std::{collections::BTreeSet, sync::Arc};

use guildhall_model::{
    Cell, Error, Result, Timestamp, Topic,
    limits::{LOG_WINDOW_CELLS, UNREAD_MAX},
    names::{INFO, READ, ROOM},
    proto::*,
    views,
};
use guildhall_store::Scan;

use super::enter;
use crate::{
    Api, accounts,
    auth::{Actor, Player},
    concurrently, friends, game_settings, paging, stamps,
};

const PAGE_MESSAGES: usize = 50;
const PAGE_MESSAGES_MAX: usize = 100;
const PAGE_ROOMS: usize = 50;
/// A long run of deleted messages gives a short page, not a slow one.
const SCANS_MAX: usize = 8;

pub fn check_id(field: &str, id: &str) -> Result<Timestamp> {
    views::time_of(id)
        .ok_or_else(|| Error::invalid_argument(format!("{field} is not the id of a message")))
}

/// The messages with ids between two, of which either may be empty.
pub fn between(after: &str, before: &str) -> Scan {
    let from = Scan::of_type(after).until.filter(|_| !after.is_empty()).unwrap_or_default();
    Scan {
        from,
        until: (!before.is_empty()).then(|| (before.into(), String::new())),
        ..Scan::all()
    }
}

/// The cells of up to `count` whole messages, and the id to go on from if there may be more.
pub async fn read(api: &Api, room: &str, scan: Scan, count: usize) -> Result<(Vec<Cell>, String)> {
    let (topic, mut scan) = (Topic::chat(room), scan.limit(LOG_WINDOW_CELLS));
    let (mut cells, mut found, mut last) = (Vec::new(), 0, String::new());
    for _ in 0..SCANS_MAX {
        let page = api.store.scan(&topic, &scan).await?;
        let (entries, is_end) = (
            Vec::from_iter(page.chunk_by(|one, other| one.r#type == other.r#type)),
            page.len() < scan.limit,
        );
        // The page may have cut its last entry in two.
        let whole = if is_end { entries.len() } else { (entries.len() - 1).max(1) };
        for entry in &entries[..whole] {
            if found == count {
                return Ok((cells, last));
            }
            found += views::messages(*entry, api.env.now(), |_, _| true).len();
            cells.extend_from_slice(entry);
            last.clone_from(&entry[0].r#type);
        }
        if is_end {
            return Ok((cells, String::new()));
        }
        scan = if scan.descending {
            Scan { until: between("", &last).until, ..scan }
        } else {
            Scan { from: between(&last, "").from, ..scan }
        };
    }
    Ok((cells, last))
}

/// Oldest first, and without what is hidden from a player.
async fn shown_to(api: &Api, player: Option<&str>, cells: &[Cell]) -> Result<Vec<ChatMessage>> {
    let (all, now) = (views::messages(cells, api.env.now(), |_, _| true), api.env.now());
    let Some(player) = player else { return Ok(all) };
    let reactors =
        all.iter().flat_map(|message| &message.reactions).map(|reaction| &reaction.player_id);
    let authors = BTreeSet::from_iter(
        all.iter().map(|message| &message.author_id).chain(reactors).map(String::as_str),
    );
    let relations = friends::relations(api, player, &Vec::from_iter(authors)).await?;
    let account = &accounts::recent(api, player).await?.value;
    let only_friends = accounts::chats_only_with_friends(api, account);
    Ok(views::messages(cells, now, |author, is_for_friends| {
        author == player
            || account.aliases.contains_key(author)
            || views::hears(relations.get(author).copied(), only_friends || is_for_friends)
    }))
}

pub async fn history(
    api: Arc<Api>,
    actor: Actor,
    request: HistoryRequest,
) -> Result<HistoryResponse> {
    let HistoryRequest { room_id, page_token, mut before, mut after, page_size } = request;
    let (room, is_forwards) = (enter(&api, &actor, &room_id).await?, !after.is_empty());
    for (field, id) in [("before", &before), ("after", &after), ("pageToken", &page_token)] {
        Some(id).filter(|id| !id.is_empty()).map(|id| check_id(field, id)).transpose()?;
    }
    if page_size as usize > PAGE_MESSAGES_MAX {
        return Err(Error::invalid_argument(format!("pageSize is limited to {PAGE_MESSAGES_MAX}")));
    }
    if !page_token.is_empty() {
        *(if is_forwards { &mut after } else { &mut before }) = page_token;
    }
    after = after.max(oldest_id(&api, &room.game).await?);
    let scan = Scan { descending: !is_forwards, ..between(&after, &before) };
    let count = if page_size == 0 { PAGE_MESSAGES } else { page_size as usize };
    let (cells, next_page_token) = read(&api, &room_id, scan, count).await?;
    let mut messages = shown_to(&api, actor.player(), &cells).await?;
    if !is_forwards {
        messages.reverse();
    }
    Ok(HistoryResponse { messages, next_page_token })
}

/// The mark is stamped with its message's time, so the furthest one wins.
/// Returns an id below which a game's room has nothing to show. Reading from there spares the
/// database the tombstones of a busy room's expired messages.
async fn oldest_id(api: &Api, game: &str) -> Result<String> {
    if game.is_empty() {
        return Ok(String::new());
    }
    let oldest = api.env.now() - game_settings::of(api, game).await?.chat_retention();
    Ok(format!("{oldest:016x}"))
}

pub async fn mark_read(
    api: Arc<Api>,
    player: Player,
    request: MessageRequest,
) -> Result<ChatResponse> {
    let MessageRequest { room_id, message_id } = request;
    let time = check_id("messageId", &message_id)?;
    let home = Topic::home(&player.id);
    let room = enter(&api, &Actor::Player(player), &room_id).await?;
    // After a clock has run ahead, so do a room's ids. Any other id that far ahead is made up.
    if stamps::is_from_a_wrong_clock(time, api.env.now()) {
        let from_it = Scan { until: None, ..Scan::of_type(&message_id) }.limit(1);
        if api.store.scan(&Topic::chat(&room_id), &from_it).await?.is_empty() {
            check_id("messageId", "")?;
        }
    }
    let expires_at = match api.cell(&home, ROOM, &room_id).await? {
        // Leaving the room removes the mark, or the mark expires with the listing.
        Some(listing) if !listing.deleted => listing.expires_at,
        // Nobody leaves an open room, so the mark lasts as long as the messages that it covers.
        // Earlier ones may have had a longer retention.
        _ => {
            let earlier = api.cell(&home, READ, &room_id).await?.map_or(0, |mark| mark.expires_at);
            earlier.max(time + game_settings::of(&api, &room.game).await?.chat_retention())
        }
    };
    let mark = Cell::new(READ, room_id, message_id, time).expiring(expires_at);
    api.post(home, vec![mark]).await.map(|()| ChatResponse {})
}

pub async fn list_rooms(
    api: Arc<Api>,
    player: Player,
    request: ListRoomsRequest,
) -> Result<ListRoomsResponse> {
    let (home, token) = (Topic::home(&player.id), &request.page_token);
    let (cells, next_page_token) =
        paging::page(&api, &home, Scan::of_type(ROOM).limit(PAGE_ROOMS), token).await?;
    let mut rooms =
        Vec::from_iter(cells.iter().filter_map(|cell| cell.parse::<Room>(api.env.now())));
    rooms.retain(|room| room.game.is_empty() || room.game == player.game);
    if token.is_empty() {
        for open in api.values::<Room>(&Topic::game(&player.game), ROOM).await? {
            let is_member =
                api.cell(&home, ROOM, &open.id).await?.is_some_and(|cell| !cell.deleted);
            rooms.extend((!is_member).then_some(open));
        }
    }
    let rooms =
        concurrently(rooms.into_iter().map(|room| complete(&api, &player.id, room))).await?;
    Ok(ListRoomsResponse { rooms, next_page_token })
}

async fn complete(api: &Api, player: &str, room: Room) -> Result<Room> {
    let now = api.env.now();
    let info =
        api.cell(&Topic::room(&room.id), INFO, "").await?.and_then(|cell| cell.parse::<Team>(now));
    let mark =
        api.cell(&Topic::home(player), READ, &room.id).await?.filter(|mark| mark.is_live(now));
    let read_up_to =
        views::read_up_to(room.joined_at, mark.as_ref().map(|mark| mark.value.as_str()));
    let read_up_to = read_up_to.max(oldest_id(api, &room.game).await?);
    let (cells, _) =
        read(api, &room.id, between(&read_up_to, "").descending(), 2 * UNREAD_MAX).await?;
    let unread = views::unread(&shown_to(api, Some(player), &cells).await?, player, &read_up_to);
    Ok(Room { name: info.unwrap_or_default().name, unread, ..room })
}
