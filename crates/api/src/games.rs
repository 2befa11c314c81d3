//! Games and their server keys. A key is `sk.<game>.<secret>`, and only its hash is stored.

use std::sync::Arc;

use guildhall_model::{
    Error, Result,
    names::{check_game_id, check_optional_name},
    proto::{CreateGameRequest, CreateGameResponse},
};
use guildhall_store::Record;
use serde::{Deserialize, Serialize};

use crate::{
    Api,
    auth::{Admin, secrets},
};

pub const SERVER_KEY_PREFIX: &str = "sk.";

#[derive(Serialize, Deserialize)]
struct Game {
    server_key_hash: String,
}

impl Record for Game {
    const KIND: &'static str = "game";
}

pub async fn create(
    api: Arc<Api>,
    _: Admin,
    request: CreateGameRequest,
) -> Result<CreateGameResponse> {
    let CreateGameRequest { id, client_id } = request;
    check_game_id("id", &id)?;
    check_optional_name("clientId", &client_id)?;
    let server_key = format!("{SERVER_KEY_PREFIX}{id}.{}", api.unguessable(&id, &client_id));
    let hash = secrets::hash(&server_key);
    let game = api.records.get_or_create(&id, || Game { server_key_hash: hash.clone() }).await?;
    if game.server_key_hash != hash {
        return Err(Error::already_exists(format!("the game \"{id}\" already exists")));
    }
    Ok(CreateGameResponse { server_key })
}

pub async fn check_exists(api: &Api, game: &str) -> Result<()> {
    check_game_id("game", game)?;
    match api.records.get::<Game>(game).await? {
        Some(_) => Ok(()),
        None => Err(Error::not_found(format!(
            "there is no game \"{game}\"; create it with AdminService/CreateGame"
        ))),
    }
}

/// The game that a server key belongs to, if it is a valid one.
pub async fn of_server_key(api: &Api, key: &str) -> Result<Option<String>> {
    let id = key.split('.').nth(1).unwrap_or_default();
    if check_game_id("game", id).is_err() {
        return Ok(None);
    }
    let game = api.records.get::<Game>(id).await?;
    Ok(game.filter(|game| game.server_key_hash == secrets::hash(key)).map(|_| id.to_owned()))
}
