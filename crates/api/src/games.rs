//! Games and their server keys. A key is `sk.<game>.<secret>`, and only its hash is stored.

use std::{collections::BTreeMap, sync::Arc};

use guildhall_model::{
    Cell, Error, Result, Timestamp, Topic,
    limits::SERVER_KEYS_MAX,
    names::{check_game_id, check_optional_name},
    proto::{
        CreateGameRequest, CreateServerKeyRequest, ListGamesRequest, ListGamesResponse,
        ListServerKeysRequest, ListServerKeysResponse, RevokeServerKeyRequest,
        RevokeServerKeyResponse, ServerKey,
    },
};
use guildhall_store::{Record, Scan, read_all};
use serde::{Deserialize, Serialize};

use crate::{
    Api,
    audit::{self, Action},
    auth::{Admin, Anyone, secrets},
    game_settings::origins,
    paging,
};

pub const SERVER_KEY_PREFIX: &str = "sk.";
const KEY_ID_CHARS: usize = 16;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Game {
    keys: Vec<Key>,
    /// By id, with whether its sign-ins ended too.
    revoked_keys: BTreeMap<String, bool>,
}

impl Record for Game {
    const KIND: &'static str = "game";
}

#[derive(Clone, Serialize, Deserialize)]
struct Key {
    hash: String,
    name: String,
    created_at: Timestamp,
}

impl Key {
    fn id(&self) -> &str {
        &self.hash[..KEY_ID_CHARS]
    }

    fn shown(&self, server_key: String) -> ServerKey {
        ServerKey {
            server_key,
            id: self.id().into(),
            name: self.name.clone(),
            created_at: self.created_at,
        }
    }
}

impl Game {
    fn key(&self, server_key: &str) -> Option<&Key> {
        let hash = secrets::hex_hash(server_key);
        self.keys.iter().find(|key| key.hash == hash)
    }
}

fn draw_key(api: &Api, game: &str, name: String, client_id: &str) -> Result<(String, Key)> {
    check_optional_name("clientId", client_id)?;
    let server_key = format!("{SERVER_KEY_PREFIX}{game}.{}", api.unguessable(game, client_id));
    let key = Key { hash: secrets::hex_hash(&server_key), name, created_at: api.env.now() };
    Ok((server_key, key))
}

pub async fn create(api: Arc<Api>, admin: Admin, request: CreateGameRequest) -> Result<ServerKey> {
    let CreateGameRequest { id, client_id } = request;
    check_game_id("id", &id)?;
    let (server_key, key) = draw_key(&api, &id, String::new(), &client_id)?;
    let game = api
        .records
        .get_or_create(&id, || Game { keys: vec![key.clone()], ..Game::default() })
        .await?;
    // Also for a game that exists, so that trying again mends a crash just here.
    api.store.apply(&listed(), &[Cell::new("game", &id, "", api.env.now())]).await?;
    let key = (game.key(&server_key))
        .ok_or_else(|| Error::already_exists(format!("the game \"{id}\" already exists")))?;
    audit::record_at(&api, "", &admin.did(Action::GameCreated, id), key.created_at, key.id())
        .await?;
    Ok(key.shown(server_key))
}

fn listed() -> Topic {
    Topic::trusted("games")
}

pub async fn all(api: &Api) -> Result<Vec<String>> {
    Ok(read_all(&*api.store, &listed(), Scan::all())
        .await?
        .into_iter()
        .map(|cell| cell.key)
        .collect())
}

pub async fn list(api: Arc<Api>, _: Admin, request: ListGamesRequest) -> Result<ListGamesResponse> {
    let (cells, next_page_token) =
        paging::page(&api, &listed(), Scan::all(), &request.page_token).await?;
    Ok(ListGamesResponse {
        games: cells
            .into_iter()
            .map(|cell| guildhall_model::proto::Game { id: cell.key })
            .collect(),
        next_page_token,
    })
}

pub async fn create_key(
    api: Arc<Api>,
    admin: Admin,
    request: CreateServerKeyRequest,
) -> Result<ServerKey> {
    let CreateServerKeyRequest { game: id, name, client_id } = request;
    check_optional_name("name", &name)?;
    let (server_key, key) = draw_key(&api, &id, name, &client_id)?;
    let game = change(&api, &id, |game| {
        if game.key(&server_key).is_none() && !game.revoked_keys.contains_key(key.id()) {
            game.keys.push(key.clone());
        }
        if game.keys.len() > SERVER_KEYS_MAX {
            return Err(Error::resource_exhausted(format!(
                "a game is limited to {SERVER_KEYS_MAX} server keys"
            )));
        }
        Ok(())
    })
    .await?;
    let key = (game.key(&server_key))
        .ok_or_else(|| Error::already_exists("the key made with this clientId has been revoked"))?;
    let event = admin.did(Action::ServerKeyCreated, format!("{} of \"{id}\"", key.id()));
    audit::record_at(&api, "", &event, key.created_at, key.id()).await?;
    Ok(key.shown(server_key))
}

pub async fn list_keys(
    api: Arc<Api>,
    _: Admin,
    request: ListServerKeysRequest,
) -> Result<ListServerKeysResponse> {
    let game = read(&api, &request.game).await?;
    Ok(ListServerKeysResponse {
        keys: game.keys.iter().map(|key| key.shown(String::new())).collect(),
    })
}

pub async fn revoke_key(
    api: Arc<Api>,
    admin: Admin,
    request: RevokeServerKeyRequest,
) -> Result<RevokeServerKeyResponse> {
    let RevokeServerKeyRequest { game: game_id, id, end_sign_ins } = request;
    change(&api, &game_id, |game| {
        if game.keys.extract_if(.., |key| key.id() == id).count() == 0
            && !game.revoked_keys.contains_key(&id)
        {
            return Err(Error::not_found("the game has no server key with this id"));
        }
        *game.revoked_keys.entry(id.clone()).or_default() |= end_sign_ins;
        Ok(())
    })
    .await?;
    let with = if end_sign_ins { ", with its sign-ins" } else { "" };
    let event = admin.did(Action::ServerKeyRevoked, format!("{id} of \"{game_id}\"{with}"));
    audit::record(&api, "", &event).await.map(|()| RevokeServerKeyResponse {})
}

pub async fn check_exists(api: &Api, game: &str) -> Result<()> {
    read(api, game).await.map(drop)
}

/// For a sign-in.
pub async fn check_open_to(api: &Api, game: &str, caller: &Anyone) -> Result<()> {
    check_exists(api, game).await?;
    origins::check(api, game, caller.origin.as_ref()).await
}

/// The game and the id of a server key, if it is a valid one.
pub async fn of_server_key(api: &Api, server_key: &str) -> Result<Option<(String, String)>> {
    let id = server_key.split('.').nth(1).unwrap_or_default();
    if check_game_id("game", id).is_err() {
        return Ok(None);
    }
    let game = api.records.get::<Game>(id).await?;
    Ok(game.and_then(|game| Some((id.to_owned(), game.key(server_key)?.id().to_owned()))))
}

/// Whether a key was revoked along with all that it vouched for.
pub async fn has_leaked(api: &Api, game: &str, key_id: &str) -> Result<bool> {
    Ok(read(api, game).await?.revoked_keys.get(key_id) == Some(&true))
}

async fn read(api: &Api, id: &str) -> Result<Game> {
    check_game_id("game", id)?;
    api.records.get(id).await?.ok_or_else(|| no_such_game(id))
}

async fn change(
    api: &Api,
    id: &str,
    edit: impl Fn(&mut Game) -> Result<()> + Sync,
) -> Result<Game> {
    check_game_id("game", id)?;
    let decide = |stored: Option<&Game>| {
        let mut game = stored.cloned().ok_or_else(|| no_such_game(id))?;
        edit(&mut game).map(|()| Some(game))
    };
    Ok(api.records.update(id, decide).await?.expect("it has just been written").value)
}

fn no_such_game(id: &str) -> Error {
    Error::not_found(format!("there is no game \"{id}\"; create it with AdminService/CreateGame"))
}
