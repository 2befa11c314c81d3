//! Who is told of what. A call tells before it answers, so whatever was acknowledged is told.

use guildhall_model::{
    Result, Topic,
    names::{MESSAGE, ONLINE},
    proto::{ChatMessage, WebhookEvent},
};

use super::hooks;
use crate::{
    Api, accounts,
    auth::Player,
    friends,
    jobs::{self, Job},
    presence,
};

/// `cause` is the same for a retry, and so then is the event's id. The job is sealed, since it may
/// outlive an erasure.
pub fn job(api: &Api, cause: &str, event: WebhookEvent) -> Job {
    let id = api.auth.secret.derive(&["webhook event", &event.game, &event.r#type, cause]);
    let event = WebhookEvent { id, time: api.env.now(), ..event };
    Job::Webhook { sealed: api.auth.secret.seal_json(&api.env, &event), game: event.game }
}

/// Tells the event's game.
pub async fn tell(api: &Api, cause: &str, event: WebhookEvent) -> Result<()> {
    if !hooks(api).await?.has(&event.game) {
        return Ok(());
    }
    let account = accounts::recent(api, &event.player_id).await?;
    let external_id = account.value.external_id(&event.game).unwrap_or_default().into();
    jobs::schedule(api, api.env.now(), &job(api, cause, WebhookEvent { external_id, ..event }))
        .await
}

/// Tells one game, so that the player gets one push: the sender's if they play it, or else the one
/// that they used last.
pub async fn tell_if_offline(
    api: &Api,
    from: &Player,
    cause: &str,
    event: WebhookEvent,
) -> Result<()> {
    let (hooks, player) = (hooks(api).await?, &event.player_id);
    if hooks.0.is_empty() {
        return Ok(());
    }
    for topic in [Topic::player(player), Topic::home(player)] {
        if presence::keys::read(api, &topic, ONLINE).await?.iter().any(|cell| !cell.deleted) {
            return Ok(());
        }
    }
    let account = accounts::recent(api, player).await?;
    let (account, now) = (&account.value, api.env.now());
    let last_use = |game: &String| {
        account
            .sign_ins
            .iter()
            .filter(|sign_in| sign_in.game == *game)
            .map(|sign_in| sign_in.used_at)
            .max()
    };
    let games = account
        .games
        .keys()
        .filter(|game| hooks.has(game) && account.check_not_banned(game, now).is_ok());
    let Some(game) = games.max_by_key(|game| (**game == from.game, last_use(game))) else {
        return Ok(());
    };
    // Only a mark that the text is to be fetched when the event is posted.
    let text =
        if *game == from.game && !event.message_id.is_empty() { "?".into() } else { String::new() };
    tell(
        api,
        cause,
        WebhookEvent { game: game.clone(), other_player_id: from.id.clone(), text, ..event },
    )
    .await
}

/// With its message's text as that now stands, or `None` if it should no longer reach its recipient.
pub async fn completed(api: &Api, mut event: WebhookEvent) -> Result<Option<WebhookEvent>> {
    let (from, to) = (&event.other_player_id, &event.player_id);
    if !event.room_id.is_empty()
        && (accounts::card(api, to).await?.is_none()
            || friends::either_blocks(api, from, to).await?)
    {
        return Ok(None);
    }
    if event.message_id.is_empty() {
        return Ok(Some(event));
    }
    let cell = api.cell(&Topic::chat(&event.room_id), &event.message_id, MESSAGE).await?;
    Ok(cell.and_then(|cell| cell.parse::<ChatMessage>(api.env.now())).map(|message| {
        if !event.text.is_empty() {
            event.text = message.text;
        }
        event
    }))
}
