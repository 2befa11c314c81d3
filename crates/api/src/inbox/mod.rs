//! Notifications: cells in the home topic. Those for requests and invitations are projected from
//! their records, so they go away when those are answered.

mod tally;

use std::sync::Arc;

use guildhall_model::{
    Cell, Error, Result, Timestamp, Topic,
    limits::{METADATA_BYTES_MAX, NOTIFICATION_LIFETIME, PENDING_MAX, TEXT_BYTES_MAX},
    micros,
    names::{INBOX, INBOX_MARK, check_count, check_name, check_optional_name, check_text},
    proto::*,
    views,
};
use guildhall_store::{Scan, read_all};

pub use self::tally::Tallies;
use crate::{
    Api, accounts,
    auth::{GameServer, Player},
};

const PAGE_NOTIFICATIONS: usize = 100;

pub fn cell(notification: &Notification, timestamp: Timestamp) -> Cell {
    Cell::new(INBOX, &notification.id, serde_json::json!(notification).to_string(), timestamp)
        .expiring(notification.expires_at)
}

async fn read(api: &Api, player: &str) -> Result<Vec<Notification>> {
    let both = Scan { until: Scan::of_type(INBOX_MARK).until, ..Scan::of_type(INBOX) };
    Ok(views::inbox(&read_all(&*api.store, &Topic::home(player), both).await?, api.env.now()))
}

pub async fn check_room_for_invitation(api: &Api, player: &str, room: &str) -> Result<()> {
    let inbox = read(api, player).await?;
    if inbox.iter().filter(|held| held.kind.ends_with("invitation") && held.room_id != room).count()
        >= PENDING_MAX
    {
        return Err(Error::resource_exhausted(format!(
            "this player has {PENDING_MAX} unanswered invitations, which is the limit"
        )));
    }
    Ok(())
}

pub async fn invited_at(api: &Api, player: &str, room: &str) -> Result<Option<Timestamp>> {
    let mut inbox = read(api, player).await?.into_iter();
    let invitation = inbox.find(|held| held.kind.ends_with("invitation") && held.room_id == room);
    Ok(invitation.map(|invitation| invitation.created_at))
}

pub async fn list(
    api: Arc<Api>,
    player: Player,
    request: ListNotificationsRequest,
) -> Result<ListNotificationsResponse> {
    let (mut notifications, token) = (read(&api, &player.id).await?, request.page_token);
    let unread = notifications.iter().filter(|notification| !notification.read).count() as u32;
    let position = |notification: &Notification| {
        format!("{:016x}{}", notification.created_at, notification.id)
    };
    notifications.retain(|notification| token.is_empty() || position(notification) < token);
    let last = notifications
        .get(PAGE_NOTIFICATIONS - 1)
        .filter(|_| notifications.len() > PAGE_NOTIFICATIONS);
    let next_page_token = last.map(position).unwrap_or_default();
    notifications.truncate(PAGE_NOTIFICATIONS);
    Ok(ListNotificationsResponse { notifications, next_page_token, unread })
}

pub async fn mark_read(
    api: Arc<Api>,
    player: Player,
    request: NotificationsRequest,
) -> Result<NotificationsResponse> {
    mark(&api, &player, &request.ids, |held| {
        vec![Cell::new(INBOX_MARK, &held.id, "read", held.created_at).expiring(held.expires_at)]
    })
    .await
}

pub async fn dismiss(
    api: Arc<Api>,
    player: Player,
    request: NotificationsRequest,
) -> Result<NotificationsResponse> {
    mark(&api, &player, &request.ids, |held| {
        let timestamp = held.created_at + 1;
        match held.kind.as_str() {
            // Its read mark goes too, or that would stay until the expiry, which may be years away.
            "game" => {
                [INBOX, INBOX_MARK].map(|r#type| Cell::marker(r#type, &held.id, timestamp)).into()
            }
            _ => vec![
                Cell::new(INBOX_MARK, &held.id, "dismissed", timestamp).expiring(held.expires_at),
            ],
        }
    })
    .await
}

/// A mark is stamped from its notification's time, so a dismissal beats a reading in any order.
async fn mark(
    api: &Api,
    player: &Player,
    ids: &[String],
    mark: impl Fn(&Notification) -> Vec<Cell>,
) -> Result<NotificationsResponse> {
    check_count("ids", ids.len(), PAGE_NOTIFICATIONS)?;
    ids.iter().try_for_each(|id| check_name("an entry of ids", id))?;
    let home = Topic::home(&player.id);
    let held = api.values::<Notification>(&home, INBOX).await?;
    let marks = held.iter().filter(|held| ids.contains(&held.id)).flat_map(mark).collect();
    api.post_all([(home, marks)].into()).await.map(|()| NotificationsResponse {})
}

pub async fn notify(
    api: Arc<Api>,
    GameServer { game, .. }: GameServer,
    request: NotifyRequest,
) -> Result<NotifyResponse> {
    let (NotifyRequest { player_id, text, metadata, expires_at, client_id }, now) =
        (request, api.env.now());
    check_text("text", &text, TEXT_BYTES_MAX)?;
    check_text("metadata", &metadata, METADATA_BYTES_MAX)?;
    check_optional_name("clientId", &client_id)?;
    let expires_at = if expires_at == 0 { now + micros(NOTIFICATION_LIFETIME) } else { expires_at };
    // An expiry in the past is checked as one that is out of range.
    Cell::new(INBOX, "", "", 0)
        .expiring(if expires_at > now { expires_at } else { -1 })
        .check(now)?;
    let player = accounts::id_in_game(&api, &player_id, &game).await?;
    let (id, home) = (
        format!("game/{}", api.unguessable(&format!("{game}/{player}"), &client_id)),
        Topic::home(&player),
    );

    let _turn = api.turns.take(&home).await;
    let mut stored = api.cell(&home, INBOX, &id).await?;
    if stored.is_none() {
        tally::add(&api, &home, &game, expires_at).await?;
        let new = Notification {
            id: id.clone(),
            kind: "game".into(),
            game,
            text,
            metadata,
            created_at: now,
            expires_at,
            ..Default::default()
        };
        stored = Some(cell(&new, now));
    }
    api.post(home, Vec::from_iter(stored)).await.map(|()| NotifyResponse { notification_id: id })
}
