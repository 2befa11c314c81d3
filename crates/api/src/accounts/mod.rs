//! Accounts, and the ways in to them.

mod sign_ins;

use std::{collections::BTreeMap, sync::Arc};

use guildhall_model::{
    Error, Result,
    limits::{DEVICE_SECRET_BYTES_MAX, DEVICE_SECRET_CHARS_MIN},
    names::{check_name, check_optional_name, too_long},
    proto::{SignInExternalRequest, SignInGuestRequest, Tokens},
};
use guildhall_store::Record;
use serde::{Deserialize, Serialize};

pub use self::sign_ins::refresh;
use crate::{
    Api,
    auth::{Anyone, GameServer, Grant, secrets},
    games,
};

/// Stored under `device/<hash of the secret>` or `external/<game>/<the game's own id>`.
#[derive(Serialize, Deserialize)]
struct WayIn {
    player: String,
}

impl Record for WayIn {
    const KIND: &'static str = "way-in";
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Account {
    /// The games signed in to, each with its own id for the player if it has one.
    games: BTreeMap<String, Option<String>>,
}

impl Record for Account {
    const KIND: &'static str = "account";
}

pub async fn sign_in_guest(
    api: Arc<Api>,
    _: Anyone,
    request: SignInGuestRequest,
) -> Result<Tokens> {
    let SignInGuestRequest { game, device_secret, client_id } = request;
    if device_secret.len() > DEVICE_SECRET_BYTES_MAX {
        return Err(too_long("deviceSecret", device_secret.len(), DEVICE_SECRET_BYTES_MAX));
    }
    if device_secret.chars().count() < DEVICE_SECRET_CHARS_MIN {
        return Err(Error::invalid_argument(format!(
            "deviceSecret must have at least {DEVICE_SECRET_CHARS_MIN} characters"
        )));
    }
    check_optional_name("clientId", &client_id)?;
    games::check_exists(&api, &game).await?;
    let player =
        enter(&api, &format!("device/{}", secrets::hash(&device_secret)), &game, None).await?;
    sign_ins::begin(&api, Grant { player: &player, game: &game, external_id: None }, &client_id)
        .await
}

pub async fn sign_in_external(
    api: Arc<Api>,
    GameServer { game }: GameServer,
    SignInExternalRequest { external_id, client_id }: SignInExternalRequest,
) -> Result<Tokens> {
    check_name("externalId", &external_id)?;
    check_optional_name("clientId", &client_id)?;
    let player = enter_external(&api, &game, &external_id).await?;
    let grant = Grant { player: &player, game: &game, external_id: Some(&external_id) };
    sign_ins::begin(&api, grant, &client_id).await
}

/// The player with a game's own id, who is created if need be.
pub async fn enter_external(api: &Api, game: &str, external_id: &str) -> Result<String> {
    enter(api, &format!("external/{game}/{external_id}"), game, Some(external_id)).await
}

/// The way in is claimed first, so racing sign-ins agree on the player. If the account is then not
/// written, nobody has learnt the id, and the next sign-in writes it.
async fn enter(api: &Api, way_in: &str, game: &str, external_id: Option<&str>) -> Result<String> {
    let claim = || WayIn { player: api.env.random_id() };
    let WayIn { player } = api.records.get_or_create(way_in, claim).await?;
    let add_game = |account: Option<&Account>| {
        let mut account = account.cloned().unwrap_or_default();
        let known = account.games.insert(game.into(), external_id.map(String::from)).is_some();
        Ok((!known).then_some(account))
    };
    api.records.update(&player, add_game).await?;
    Ok(player)
}

pub async fn check_exists(api: &Api, player: &str) -> Result<()> {
    check_name("playerId", player)?;
    let account = api.records.get::<Account>(player).await?;
    account.map(drop).ok_or_else(|| Error::not_found("no player has this playerId"))
}

/// A game's server reaches only the players who have signed in to that game.
pub async fn check_plays(api: &Api, player: &str, game: &str) -> Result<()> {
    match api.records.get::<Account>(player).await? {
        Some(account) if account.games.contains_key(game) => Ok(()),
        _ => Err(Error::permission_denied(format!(
            "no player with this id has signed in to the game \"{game}\""
        ))),
    }
}
