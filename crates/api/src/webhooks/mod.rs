//! Webhooks: where each game wants its events, and signing and posting them. An event is a job.

mod events;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use aws_lc_rs::hmac;
use data_encoding::BASE64;
use guildhall_model::{
    Error, Result,
    limits::WEBHOOK_URL_BYTES_MAX,
    names::{check_optional_name, too_long},
    proto::{GetWebhookRequest, PutWebhookRequest, Webhook, WebhookEvent},
};
use guildhall_store::Record;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

pub use self::events::{job, tell, tell_if_offline};
use crate::{
    Api,
    audit::{self, Action},
    auth::Admin,
    games,
    jobs::{self, Lane},
};

const TRUSTED: Duration = Duration::from_secs(1);

/// By game. One that is turned off stays, so that its waiting jobs are still struck off.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Hooks(BTreeMap<String, Hook>);

impl Record for Hooks {
    const KIND: &'static str = "webhooks";
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Hook {
    url: String,
    /// The secret follows from this and the cluster's.
    seed: String,
}

impl Hook {
    fn key(&self, api: &Api) -> Vec<u8> {
        ["0", "1"].map(|half| api.auth.secret.derive_bytes(&["webhook", &self.seed, half])).concat()
    }
}

impl Hooks {
    fn get(&self, game: &str) -> Option<&Hook> {
        self.0.get(game).filter(|hook| !hook.url.is_empty())
    }

    pub fn has(&self, game: &str) -> bool {
        self.get(game).is_some()
    }

    fn shown(&self, api: &Api, game: &str) -> Webhook {
        let show = |hook: &Hook| Webhook {
            url: hook.url.clone(),
            secret: format!("whsec_{}", BASE64.encode(&hook.key(api))),
        };
        self.get(game).map(show).unwrap_or_default()
    }
}

/// This node's, with the time at which its read began.
#[derive(Default)]
pub struct Copy(Mutex<Option<(Instant, Arc<Hooks>)>>);

pub async fn hooks(api: &Api) -> Result<Arc<Hooks>> {
    let held = api.webhooks.0.lock().clone();
    match held {
        Some((read_at, hooks)) if read_at.elapsed() < TRUSTED => Ok(hooks),
        _ => Box::pin(load(api)).await,
    }
}

async fn load(api: &Api) -> Result<Arc<Hooks>> {
    let read_at = Instant::now();
    let hooks = Arc::new(api.records.get::<Hooks>("").await?.unwrap_or_default());
    let mut held = api.webhooks.0.lock();
    if held.as_ref().is_none_or(|(other, _)| *other <= read_at) {
        *held = Some((read_at, hooks.clone()));
    }
    Ok(hooks)
}

pub async fn put(api: Arc<Api>, admin: Admin, request: PutWebhookRequest) -> Result<Webhook> {
    let PutWebhookRequest { game, url, new_secret, client_id } = request;
    check_url(&url)?;
    check_optional_name("clientId", &client_id)?;
    games::check_exists(&api, &game).await?;
    let seed = api.unguessable(&format!("webhook/{game}"), &client_id);
    let decide = |stored: Option<&Hooks>| {
        let mut hooks = stored.cloned().unwrap_or_default();
        let kept = hooks.get(&game).filter(|_| !new_secret).map(|hook| hook.seed.clone());
        hooks.0.insert(game.clone(), Hook { url: url.clone(), seed: kept.unwrap_or(seed.clone()) });
        Ok(Some(hooks))
    };
    api.records.update("", decide).await?;
    // Not the address, which may hold a token.
    audit::record(&api, "", &admin.did(Action::WebhookChanged, &game)).await?;
    Ok(load(&api).await?.shown(&api, &game))
}

pub async fn get(api: Arc<Api>, _: Admin, request: GetWebhookRequest) -> Result<Webhook> {
    games::check_exists(&api, &request.game).await?;
    Ok(load(&api).await?.shown(&api, &request.game))
}

fn check_url(url: &str) -> Result<()> {
    if url.len() > WEBHOOK_URL_BYTES_MAX {
        return Err(too_long("url", url.len(), WEBHOOK_URL_BYTES_MAX));
    }
    let is_web = |uri: http::Uri| {
        matches!(uri.scheme_str(), Some("http" | "https"))
            && uri.host().is_some_and(|host| !host.is_empty())
    };
    if url.is_empty() || url.parse().is_ok_and(is_web) {
        return Ok(());
    }
    Err(Error::invalid_argument("url must be like https://game.example.com/guildhall"))
}

/// Starts working through each game's events once it has a webhook.
pub async fn open_lanes(api: Arc<Api>) {
    let mut open = BTreeSet::new();
    loop {
        sleep(TRUSTED).await;
        if api.node.is_first_api()
            && let Ok(hooks) = hooks(&api).await
        {
            for game in hooks.0.keys().filter(|game| open.insert(game.to_string())) {
                api.env.spawn(jobs::run(api.clone(), Lane::Webhooks(game.clone())));
            }
        }
    }
}

/// The job.
pub async fn deliver(api: &Api, game: &str, sealed: &str) -> Result<()> {
    let event = api.auth.secret.open_json::<WebhookEvent>(sealed);
    let event = event.ok_or_else(|| Error::data_loss("a stored webhook cannot be opened"))?;
    let (hooks, event) = (hooks(api).await?, events::completed(api, event).await?);
    let (Some(hook), Some(event), Some(web)) = (hooks.get(game), event, &api.settings.web) else {
        return Ok(());
    };
    let (body, seconds) = (serde_json::json!(event).to_string(), api.env.now() / 1_000_000);
    let key = hmac::Key::new(hmac::HMAC_SHA256, &hook.key(api));
    let signature = hmac::sign(&key, format!("{}.{seconds}.{body}", event.id).as_bytes());
    let headers = [
        ("webhook-id", event.id),
        ("webhook-timestamp", seconds.to_string()),
        ("webhook-signature", format!("v1,{}", BASE64.encode(signature.as_ref()))),
    ];
    web.post_json(&hook.url, &headers, body).await.map_err(|cause| {
        tracing::warn!(game, cause, "a webhook was not taken");
        Error::unavailable(cause)
    })
}
