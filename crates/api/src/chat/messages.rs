//! Sending, editing, deleting, reacting and typing.

use std::sync::Arc;

use guildhall_model::{
    Cell, Error, Result, Timestamp, Topic,
    limits::*,
    micros,
    names::{
        MESSAGE, REACTION_PREFIX, TYPING, check_name, check_optional_name, check_text, too_long,
    },
    proto::*,
    views,
};
use guildhall_store::{Scan, read_all};
use serde_json::json;

use super::{check_may_speak, direct, enter, game_rooms, history::check_id, sent};
use crate::{
    Api, accounts,
    auth::{Actor, Player, Rate},
    entry_ids, game_settings,
    rosters::{self, Role},
    stamps, webhooks,
};

async fn check_content(
    api: &Api,
    actor: &Actor,
    room: &Room,
    text: &str,
    metadata: &str,
) -> Result<()> {
    check_text("text", text, TEXT_BYTES_MAX)?;
    check_text("metadata", metadata, METADATA_BYTES_MAX)?;
    if text.is_empty() && metadata.is_empty() {
        return Err(Error::invalid_argument("text is required"));
    }
    let Actor::Player(player) = actor else { return Ok(()) };
    api.auth.rates.spend(Rate::MESSAGES, &player.id)?;
    check_may_speak(api, player, room).await?;
    game_settings::of(api, &player.game).await?.check_words("text", text)
}

pub async fn send(api: Arc<Api>, actor: Actor, request: SendRequest) -> Result<SendResponse> {
    let SendRequest { room_id, client_id, text, metadata, reply_to } = request;
    let (room, topic) = (enter(&api, &actor, &room_id).await?, Topic::chat(&room_id));
    check_content(&api, &actor, &room, &text, &metadata).await?;
    check_optional_name("clientId", &client_id)?;
    if !reply_to.is_empty() {
        check_id("replyTo", &reply_to)?;
    }
    // Above the newest, so that an answer follows its question whatever the clocks say.
    let newest = api.store.scan(&topic, &Scan::all().descending().limit(1)).await?;
    let time = api
        .env
        .now()
        .max(newest.first().and_then(|cell| views::time_of(&cell.r#type)).unwrap_or(0) + 1);
    let retention = game_settings::of(&api, actor.game()).await?.chat_retention();
    if let (Actor::Player(player), "direct") = (&actor, room.kind.as_str()) {
        let is_stranger = direct::check_reaches(&api, player, &room.player_id).await?;
        direct::wake(
            &api,
            &room_id,
            [&player.id, &room.player_id],
            is_stranger,
            Some(stamps::time_of(time, api.env.now()) + retention),
        )
        .await?;
    }

    let author_id = actor.player().unwrap_or_default().to_owned();
    let claim = entry_ids::claim(
        &api,
        &["message", &room_id, &author_id],
        &client_id,
        time,
        &[&text, &metadata, &reply_to],
    )
    .await?;
    let id = claim.id;
    let sent_at = stamps::time_of(claim.time, api.env.now());
    if !claim.has_same_content {
        return Err(Error::already_exists(
            "clientId has been used for another message in this room",
        ));
    }
    let only_for_friends = match actor.player() {
        Some(player) => {
            accounts::chats_only_with_friends(&api, &accounts::recent(&api, player).await?.value)
        }
        None => false,
    };
    let message = ChatMessage {
        id: id.clone(),
        author_id,
        text,
        metadata,
        reply_to,
        sent_at,
        only_for_friends,
        ..Default::default()
    };
    let cell = Cell::new(&id, MESSAGE, json!(message).to_string(), claim.time)
        .expiring(sent_at + retention);
    sent::note(&api, &message.author_id, &room_id, &cell).await?;
    // A retry must not show again what has been edited or deleted since.
    let stored = if claim.is_retry { api.cell(&topic, &id, MESSAGE).await? } else { None };
    api.post(topic, vec![stored.unwrap_or(cell)]).await?;
    if let (Actor::Player(player), "direct") = (&actor, room.kind.as_str()) {
        let (r#type, player_id, message_id) = ("message.sent".into(), room.player_id, id.clone());
        let event = WebhookEvent { r#type, player_id, room_id, message_id, ..Default::default() };
        Box::pin(webhooks::tell_if_offline(&api, player, &id, event)).await?;
    }
    Ok(SendResponse { message_id: id })
}

/// The message and its reactions.
async fn entry(
    api: &Api,
    room: &str,
    id: &str,
) -> Result<(Option<(Cell, ChatMessage)>, Vec<Cell>)> {
    check_id("messageId", id)?;
    let cells = read_all(&*api.store, &Topic::chat(room), Scan::of_type(id)).await?;
    let message = cells.iter().find(|cell| cell.key == MESSAGE);
    Ok((message.and_then(|cell| Some((cell.clone(), cell.parse(api.env.now())?))), cells))
}

fn no_such_message() -> Error {
    Error::not_found("the room has no message with this id")
}

async fn is_author(api: &Api, actor: &Actor, message: &ChatMessage) -> Result<bool> {
    let Some(player) = actor.player() else { return Ok(message.author_id.is_empty()) };
    Ok(message.author_id == player
        || accounts::recent(api, player).await?.value.aliases.contains_key(&message.author_id))
}

/// Returns the caller's stamp, but no later than now, so that a deletion beats it.
fn stamp(api: &Api, asked: Timestamp, stored: Option<&Cell>) -> Result<Timestamp> {
    let now = api.env.now();
    Cell::check_timestamp(asked, now)?;
    Ok(stamps::for_write(asked.min(now), stored, now))
}

pub async fn edit(
    api: Arc<Api>,
    actor: Actor,
    request: EditMessageRequest,
) -> Result<ChatResponse> {
    let EditMessageRequest { room_id, message_id, text, metadata, timestamp } = request;
    let room = enter(&api, &actor, &room_id).await?;
    let (cell, old) = entry(&api, &room_id, &message_id).await?.0.ok_or_else(no_such_message)?;
    if !is_author(&api, &actor, &old).await? {
        return Err(Error::permission_denied("only its author can edit a message"));
    }
    let mut timestamp = stamp(&api, timestamp, Some(&cell))?;
    // A message's id can lie ahead of the caller's clock, and an edit must still replace it.
    let id_time = check_id("messageId", &message_id)?;
    if timestamp <= id_time {
        let is_ahead = api.env.now() <= id_time;
        timestamp = if is_ahead { cell.timestamp + 1 } else { id_time + 1 };
    }
    let edited_at = stamps::time_of(timestamp, api.env.now());
    let new = ChatMessage {
        text: text.unwrap_or(old.text),
        metadata: metadata.unwrap_or(old.metadata),
        edited_at,
        ..old
    };
    check_content(&api, &actor, &room, &new.text, &new.metadata).await?;
    let cell = Cell { value: json!(new).to_string(), timestamp, ..cell };
    api.post(Topic::chat(&room_id), vec![cell]).await.map(|()| ChatResponse {})
}

pub async fn delete(api: Arc<Api>, actor: Actor, request: MessageRequest) -> Result<ChatResponse> {
    let room = enter(&api, &actor, &request.room_id).await?;
    let (message, cells) = entry(&api, &room.id, &request.message_id).await?;
    if let Some((_, message)) = message
        && !is_author(&api, &actor, &message).await?
    {
        let role = match room.kind.as_str() {
            "game" => game_rooms::role(&api, &actor, &room.id).await?,
            _ => rosters::read(&api, &room.id).await?.value.role(actor.player(), actor.game())?,
        };
        role.check_at_least(Role::Moderator)?;
    }
    let markers = cells.iter().map(|cell| final_marker(&api, cell)).collect();
    api.post_all([(Topic::chat(&room.id), markers)].into()).await.map(|()| ChatResponse {})
}

/// Stamped ahead of every clock, so that an edit that is under way loses.
pub(super) fn final_marker(api: &Api, cell: &Cell) -> Cell {
    Cell::marker(
        &cell.r#type,
        &cell.key,
        (api.env.now() + micros(TIMESTAMP_AHEAD_MAX)).max(cell.timestamp + 1),
    )
}

pub async fn react(api: Arc<Api>, player: Player, request: ReactRequest) -> Result<ChatResponse> {
    let ReactRequest { room_id, message_id, emoji, remove, timestamp } = request;
    if emoji.len() > EMOJI_BYTES_MAX {
        return Err(too_long("emoji", emoji.len(), EMOJI_BYTES_MAX));
    }
    check_name("emoji", &emoji)?;
    let (room, topic) =
        (enter(&api, &Actor::Player(player.clone()), &room_id).await?, Topic::chat(&room_id));
    api.auth.rates.spend(Rate::MESSAGES, &player.id)?;
    if !remove {
        check_may_speak(&api, &player, &room).await?;
        game_settings::of(&api, &player.game).await?.check_words("emoji", &emoji)?;
    }
    let _turn = api.turns.take(&topic).await;
    let (message, cells) = entry(&api, &room_id, &message_id).await?;
    let (expiry, key) = (
        message.ok_or_else(no_such_message)?.0.expires_at,
        format!("{REACTION_PREFIX}{}:{emoji}", player.id),
    );
    let stored = cells.iter().find(|cell| cell.key == key);
    let timestamp = stamp(&api, timestamp, stored)?;
    let own = cells.iter().filter_map(views::reaction).filter(|(by, _)| *by == player.id).count();
    let cell = match (remove, stored) {
        (true, None) => return Ok(ChatResponse {}),
        (true, Some(_)) => Cell::marker(&message_id, key, timestamp),
        (false, None) if cells.len() > REACTIONS_MAX || own >= REACTIONS_PER_PLAYER_MAX => {
            return Err(Error::resource_exhausted(format!(
                "a message is limited to {REACTIONS_MAX} reactions, and {REACTIONS_PER_PLAYER_MAX} from one player, counting those removed in the last 24 hours"
            )));
        }
        (false, _) => Cell::new(&message_id, key, "", timestamp).expiring(expiry),
    };
    sent::note(&api, &player.id, &room_id, &cell).await?;
    api.post(topic, vec![cell]).await.map(|()| ChatResponse {})
}

pub async fn set_typing(
    api: Arc<Api>,
    player: Player,
    request: SetTypingRequest,
) -> Result<ChatResponse> {
    let room = enter(&api, &Actor::Player(player.clone()), &request.room_id).await?;
    if room.kind == "game" {
        return Err(Error::failed_precondition("a game's rooms have no typing"));
    }
    check_may_speak(&api, &player, &room).await?;
    let topic = Topic::room(&room.id);
    let timestamp = stamp(&api, 0, api.cell(&topic, TYPING, &player.id).await?.as_ref())?;
    let cell = match request.stopped {
        true => Cell::marker(TYPING, &player.id, timestamp),
        false => Cell::new(TYPING, &player.id, "", timestamp)
            .expiring(api.env.now() + micros(TYPING_LIFETIME)),
    };
    api.post(topic, vec![cell]).await.map(|()| ChatResponse {})
}
