//! What the admin chooses for one game. Each node keeps a copy for a second.

pub mod origins;
mod word_filter;

use std::{collections::HashMap, sync::Arc, time::Duration};

use guildhall_model::{
    Error, Reason, Result, Timestamp,
    limits::EXPIRY_AHEAD_MAX,
    names::{check_count, check_game_id, check_name},
    proto::{GameSettings, GetGameSettingsRequest, TeamKind},
};
use guildhall_store::Record;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use self::word_filter::WordFilter;
use crate::{
    Api, accounts,
    audit::{self, Action},
    auth::{Admin, Player},
    games,
};

const TRUSTED: Duration = Duration::from_secs(1);
const RESERVED_KEYS_MAX: usize = 128;
const WORDS_MAX: usize = 10_000;
const ORIGINS_MAX: usize = 100;
const TEAM_KINDS_MAX: usize = 16;
const CHAT_RETENTION_SECONDS: u32 = 90 * 24 * 3600;
const PARTY_GRACE_SECONDS: u32 = 60;

/// As the admin gave them, so the message's fields are part of the data format.
#[derive(Serialize, Deserialize)]
struct Stored(GameSettings);

impl Record for Stored {
    const KIND: &'static str = "game-settings";
}

pub struct Rules {
    version: Timestamp,
    settings: GameSettings,
    filter: WordFilter,
}

/// By game, each with the time at which it was last checked.
#[derive(Default)]
pub struct Copies(Mutex<HashMap<String, (Instant, Arc<Rules>)>>);

impl Rules {
    pub fn chat_retention(&self) -> i64 {
        i64::from(self.settings.chat_retention_seconds) * 1_000_000
    }

    pub fn party_grace(&self) -> i64 {
        i64::from(self.settings.party_grace_seconds) * 1_000_000
    }

    pub fn is_reserved(&self, key: &str) -> bool {
        let matches = |reserved: &String| {
            reserved.strip_suffix('*').map_or(key == reserved, |prefix| key.starts_with(prefix))
        };
        self.settings.reserved_presence_keys.iter().any(matches)
    }

    pub fn team_kind(&self, name: &str) -> Result<TeamKind> {
        let (kinds, name) =
            (&self.settings.team_kinds, if name.is_empty() { "party" } else { name });
        kinds.iter().find(|kind| kind.name == name).cloned().ok_or_else(|| {
            let names = Vec::from_iter(kinds.iter().map(|kind| kind.name.as_str())).join(", ");
            Error::invalid_argument(format!("kind must be one of this game's: {names}"))
        })
    }

    pub fn check_words(&self, field: &str, text: &str) -> Result<()> {
        if self.filter.finds(text) {
            return Err(Reason::Filtered.explains(Error::invalid_argument(format!(
                "{field} has a word that this game does not allow"
            ))));
        }
        Ok(())
    }
}

/// For a name that a player gives to something that others see.
pub async fn check_speech(api: &Api, player: &Player, field: &str, text: &str) -> Result<()> {
    accounts::recent(api, &player.id).await?.value.check_not_muted(&player.game, api.env.now())?;
    of(api, &player.game).await?.check_words(field, text)
}

/// Of a game that exists.
pub async fn of(api: &Api, game: &str) -> Result<Arc<Rules>> {
    let held = api.game_settings.0.lock().get(game).cloned();
    match held {
        Some((checked_at, rules)) if checked_at.elapsed() < TRUSTED => Ok(rules),
        _ => Box::pin(load(api, game)).await,
    }
}

async fn load(api: &Api, game: &str) -> Result<Arc<Rules>> {
    let (checked_at, stored) = (Instant::now(), api.records.read::<Stored>(game).await?);
    let (version, settings) =
        stored.map(|stored| (stored.version, stored.value.0)).unwrap_or_default();
    let mut copies = api.game_settings.0.lock();
    let rules = match copies.get(game) {
        Some((_, rules)) if rules.version >= version => rules.clone(),
        _ => Arc::new(Rules {
            version,
            filter: WordFilter::new(&settings.blocked_words),
            settings: with_defaults(game, settings),
        }),
    };
    copies.insert(game.into(), (checked_at, rules.clone()));
    Ok(rules)
}

fn with_defaults(game: &str, mut settings: GameSettings) -> GameSettings {
    settings.game = game.into();
    if settings.chat_retention_seconds == 0 {
        settings.chat_retention_seconds = CHAT_RETENTION_SECONDS;
    }
    if settings.party_grace_seconds == 0 {
        settings.party_grace_seconds = PARTY_GRACE_SECONDS;
    }
    if settings.team_kinds.is_empty() {
        settings.team_kinds = [("party", false), ("clan", true)]
            .map(|(name, lasting)| TeamKind { name: name.into(), lasting })
            .into();
    }
    settings
}

pub async fn get(api: Arc<Api>, _: Admin, request: GetGameSettingsRequest) -> Result<GameSettings> {
    games::check_exists(&api, &request.game).await?;
    Ok(load(&api, &request.game).await?.settings.clone())
}

pub async fn put(api: Arc<Api>, admin: Admin, mut settings: GameSettings) -> Result<GameSettings> {
    check(&settings)?;
    for origin in &mut settings.allowed_origins {
        *origin = origins::normalise(origin)?;
    }
    games::check_exists(&api, &settings.game).await?;
    api.records.update(&settings.game, |_| Ok(Some(Stored(settings.clone())))).await?;
    audit::record(&api, "", &admin.did(Action::GameSettingsChanged, &settings.game)).await?;
    Ok(load(&api, &settings.game).await?.settings.clone())
}

fn check(settings: &GameSettings) -> Result<()> {
    for (field, names, limit) in [
        ("reservedPresenceKeys", &settings.reserved_presence_keys, RESERVED_KEYS_MAX),
        ("blockedWords", &settings.blocked_words, WORDS_MAX),
        ("allowedOrigins", &settings.allowed_origins, ORIGINS_MAX),
    ] {
        check_count(field, names.len(), limit)?;
        names
            .iter()
            .try_for_each(|name| check_name(&format!("an entry of {field}"), name.trim()))?;
    }
    check_count("teamKinds", settings.team_kinds.len(), TEAM_KINDS_MAX)?;
    settings
        .team_kinds
        .iter()
        .try_for_each(|kind| check_game_id("the name of a team kind", &kind.name))?;
    if u64::from(settings.chat_retention_seconds.max(settings.party_grace_seconds))
        > EXPIRY_AHEAD_MAX.as_secs()
    {
        return Err(Error::invalid_argument(
            "chatRetentionSeconds and partyGraceSeconds are limited to 10 years",
        ));
    }
    Ok(())
}
