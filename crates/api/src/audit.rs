//! The audit log. An event goes into its player's own log, which is erased with the account, and
//! without anything personal into the log of all events.

use std::{net::IpAddr, time::Duration};

use guildhall_model::{
    Cell, Result, Timestamp, Topic, micros,
    names::check_optional_name,
    proto::{AuditEvent, ListAuditEventsResponse},
};
use guildhall_store::Scan;
use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::{
    Api,
    auth::{Admin, Anyone, GameServer, Player},
    concurrently,
};

/// Spreads the log of all events over the database's partitions. Part of the data format.
const SHARDS: usize = 8;
const PAGE_EVENTS: usize = 100;
const LOOKS_MAX: usize = 1024;
const LOOK_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    SignedIn,
    SignedOut,
    DevicesSignedOut,
    RefreshTokenReused,
    WayInLinked,
    WayInUnlinked,
    WayInTakenBack,
    TransferCodeCreated,
    BackupCodesCreated,
    WrongCodeTried,
    AccountsMerged,
    AccountViewed,
    AccountExported,
    AccountRestored,
    DeletionScheduled,
    AccountErased,
    AgeBandSet,
    Banned,
    Unbanned,
    Muted,
    Unmuted,
    ReportResolved,
    CampaignChanged,
    GameSettingsChanged,
    GameCreated,
    ServerKeyCreated,
    ServerKeyRevoked,
    SigningKeyRotated,
    Imported,
    BackupTaken,
    WebhookChanged,
    OperatorChanged,
    OperatorDeleted,
    TopicRead,
}

/// Part of the data format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Event {
    pub action: Action,
    actor: String,
    address: Option<IpAddr>,
    detail: String,
}

impl Event {
    pub fn by_guildhall(action: Action) -> Self {
        Self { action, actor: "guildhall".into(), address: None, detail: String::new() }
    }

    fn new(actor: &str, address: IpAddr, action: Action, detail: impl Into<String>) -> Self {
        Self { action, actor: actor.into(), address: Some(address), detail: detail.into() }
    }
}

impl Admin {
    pub fn did(&self, action: Action, detail: impl Into<String>) -> Event {
        let actor =
            self.operator.as_ref().map_or("admin".into(), |name| format!("operator:{name}"));
        Event::new(&actor, self.address, action, detail)
    }
}

impl GameServer {
    pub fn did(&self, action: Action, detail: impl Into<String>) -> Event {
        Event::new(&format!("game:{}", self.game), self.address, action, detail)
    }
}

impl Player {
    pub fn did(&self, action: Action, detail: impl Into<String>) -> Event {
        Event::new("player", self.address, action, detail)
    }
}

impl Anyone {
    pub fn did(&self, action: Action, detail: impl Into<String>) -> Event {
        Event::new("player", self.address, action, detail)
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    player: String,
    #[serde(flatten)]
    event: Event,
}

pub fn topic(player: &str) -> Topic {
    Topic::trusted(format!("log/audit/{player}"))
}

fn shard(index: usize) -> Topic {
    Topic::trusted(format!("log/audit-all/{}", index % SHARDS))
}

pub fn all_topics() -> Vec<Topic> {
    (0..SHARDS).map(shard).collect()
}

/// `player` is empty for an event that is about none.
pub async fn record(api: &Api, player: &str, event: &Event) -> Result<()> {
    record_at(api, player, event, api.env.now(), &api.env.random_id()).await
}

/// When each reading was last recorded by this node.
pub struct Looks(Cache<[String; 3], Instant>);

impl Default for Looks {
    fn default() -> Self {
        Self(Cache::new(LOOKS_MAX))
    }
}

/// For reading something, which a page may do every second: it is recorded once a minute.
pub async fn record_look(api: &Api, player: &str, event: &Event) -> Result<()> {
    let look = [player, &event.actor, &event.detail].map(String::from);
    if api.looks.0.get(&look).is_none_or(|recorded| recorded.elapsed() > LOOK_INTERVAL) {
        record(api, player, event).await?;
        api.looks.0.insert(look, Instant::now());
    }
    Ok(())
}

/// Doing it again with the same time and id adds nothing.
pub async fn record_at(
    api: &Api,
    player: &str,
    event: &Event,
    time: Timestamp,
    id: &str,
) -> Result<()> {
    let write = |topic: Topic, event: Event| async move {
        let value = serde_json::json!(Entry { player: player.into(), event }).to_string();
        let expires_at = time + micros(api.settings.audit_retention);
        let cell = Cell { expires_at, ..Cell::new(format!("{time:016x}{id}"), "", value, time) };
        Result::<_>::Ok(api.store.apply(&topic, &[cell]).await.map(drop)?)
    };
    let everyones = shard(id.bytes().map(usize::from).sum());
    if player.is_empty() {
        return write(everyones, event.clone()).await;
    }
    let address = event.address.filter(|_| event.actor != "player");
    let impersonal = Event { address, detail: String::new(), ..event.clone() };
    concurrently([write(topic(player), event.clone()), write(everyones, impersonal)])
        .await
        .map(drop)
}

/// One page of several logs together, newest first.
pub async fn page(api: &Api, topics: &[Topic], token: &str) -> Result<ListAuditEventsResponse> {
    check_optional_name("pageToken", token)?;
    let scan = Scan::all().descending().limit(PAGE_EVENTS);
    let scan = &if token.is_empty() { scan } else { scan.after(token, "") };
    let read = |topic| async move { Ok(api.store.scan(topic, scan).await?) };
    let mut cells = concurrently(topics.iter().map(read)).await?.concat();
    cells.sort_by(|one, other| other.r#type.cmp(&one.r#type));
    cells.truncate(PAGE_EVENTS);

    let next_page_token =
        cells.get(PAGE_EVENTS - 1).map_or(String::new(), |last| last.r#type.clone());
    let shown = |cell: &Cell| {
        let Entry { player, event } = serde_json::from_str(&cell.value).ok()?;
        cell.is_live(api.env.now()).then(|| AuditEvent {
            time: cell.timestamp,
            action: serde_json::json!(event.action).as_str().unwrap_or_default().into(),
            actor: event.actor,
            player_id: player,
            detail: event.detail,
            address: event.address.map_or(String::new(), |address| address.to_string()),
        })
    };
    Ok(ListAuditEventsResponse {
        events: cells.iter().filter_map(shown).collect(),
        next_page_token,
    })
}
