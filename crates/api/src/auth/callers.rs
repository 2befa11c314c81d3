//! The kinds of caller. A call's function takes one of them, so it cannot run unauthorised.

use std::net::IpAddr;

use guildhall_model::{Error, ErrorCode, Result, Timestamp};

use super::{Rate, secrets};
use crate::{Api, Audience, games};

/// What a request shows of its sender.
pub struct Credentials<'a> {
    pub bearer: Option<&'a str>,
    pub address: IpAddr,
    pub listener: Audience,
}

pub trait Authorised: Sized + Send + 'static {
    fn authorise(
        api: &Api,
        credentials: &Credentials<'_>,
    ) -> impl Future<Output = Result<Self>> + Send;
}

pub struct Anyone;

pub struct Admin;

pub struct GameServer {
    pub game: String,
}

#[derive(Clone)]
pub struct Player {
    pub id: String,
    /// The game that the player is signed in to.
    pub game: String,
    pub expires_at: Timestamp,
}

impl Player {
    pub fn expired() -> Error {
        Error::unauthenticated("the access token has expired; refresh it")
    }
}

/// Anyone with valid credentials.
pub enum Caller {
    Admin,
    GameServer(GameServer),
    Player(Player),
}

impl Caller {
    async fn identify(api: &Api, credentials: &Credentials<'_>) -> Result<Self> {
        let bearer = credentials.bearer.ok_or_else(|| {
            Error::unauthenticated(
                "this call needs the header \"Authorization: Bearer <token or key>\"",
            )
        })?;
        if credentials.listener == Audience::Admin
            && secrets::equal(bearer, &api.settings.admin_key)
        {
            Ok(Self::Admin)
        } else if bearer.starts_with(games::SERVER_KEY_PREFIX) {
            let game = games::of_server_key(api, bearer).await?;
            let game =
                game.ok_or_else(|| Error::unauthenticated("this is not a valid server key"))?;
            Ok(Self::GameServer(GameServer { game }))
        } else {
            api.verify_access_token(bearer).map(Self::Player)
        }
    }
}

impl Authorised for Caller {
    async fn authorise(api: &Api, credentials: &Credentials<'_>) -> Result<Self> {
        let caller = Self::identify(api, credentials).await;
        match &caller {
            Ok(Self::Player(player)) => api.auth.rates.spend(Rate::PLAYER_CALLS, &player.id)?,
            Ok(Self::GameServer(server)) => {
                api.auth.rates.spend(Rate::SERVER_CALLS, &server.game)?
            }
            Err(error) if error.code == ErrorCode::Unauthenticated => {
                api.auth.rates.spend(Rate::ADDRESS_CALLS, credentials.address)?;
            }
            Ok(Self::Admin) | Err(_) => {}
        }
        caller
    }
}

impl Authorised for Anyone {
    async fn authorise(api: &Api, credentials: &Credentials<'_>) -> Result<Self> {
        api.auth.rates.spend(Rate::ADDRESS_CALLS, credentials.address).map(|()| Self)
    }
}

impl Authorised for Admin {
    async fn authorise(api: &Api, credentials: &Credentials<'_>) -> Result<Self> {
        match Caller::authorise(api, credentials).await? {
            Caller::Admin => Ok(Self),
            _ => Err(Error::permission_denied("this call needs the admin key")),
        }
    }
}

impl Authorised for GameServer {
    async fn authorise(api: &Api, credentials: &Credentials<'_>) -> Result<Self> {
        match Caller::authorise(api, credentials).await? {
            Caller::GameServer(server) => Ok(server),
            _ => Err(Error::permission_denied("this call needs a game's server key")),
        }
    }
}

impl Authorised for Player {
    async fn authorise(api: &Api, credentials: &Credentials<'_>) -> Result<Self> {
        match Caller::authorise(api, credentials).await? {
            Caller::Player(player) => Ok(player),
            _ => Err(Error::permission_denied("this call needs a player's access token")),
        }
    }
}
