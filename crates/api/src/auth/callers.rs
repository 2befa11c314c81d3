//! The kinds of caller. A call's function takes one of them, so it cannot run unauthorised.

use std::{net::IpAddr, sync::Arc};

use guildhall_model::{Error, ErrorCode, Result, Timestamp};

use super::{Rate, secrets};
use crate::{
    Api, Audience, accounts,
    game_settings::origins,
    games,
    operators::{self, Role},
};

/// What a request shows of its sender.
pub struct Credentials<'a> {
    pub bearer: Option<&'a str>,
    pub address: IpAddr,
    /// The web page that it comes from, if that is not one of the server's own.
    pub origin: Option<&'a Arc<str>>,
    pub listener: Audience,
}

pub trait Authorised: Sized + Send + 'static {
    fn authorise(
        api: &Api,
        credentials: &Credentials<'_>,
    ) -> impl Future<Output = Result<Self>> + Send;

    fn as_admin(&self) -> Option<&Admin> {
        None
    }
}

pub struct Anyone {
    pub address: IpAddr,
    pub origin: Option<Arc<str>>,
}

/// A caller whose credential is in the request's body. The call itself must spend the allowance of
/// the caller's address if that credential is not valid.
pub struct Unchecked(pub Anyone);

/// An operator, or whoever holds the admin key.
pub struct Admin {
    pub operator: Option<String>,
    pub role: Role,
    pub address: IpAddr,
}

impl Admin {
    pub fn check_role(&self, least: Role) -> Result<()> {
        if self.role < least {
            return Err(Error::permission_denied(format!(
                "this needs the role \"{}\"",
                least.as_str()
            )));
        }
        Ok(())
    }
}

pub struct GameServer {
    pub game: String,
    pub key_id: String,
    pub address: IpAddr,
}

#[derive(Clone)]
pub struct Player {
    pub id: String,
    /// The game that the player is signed in to.
    pub game: String,
    pub sign_in: String,
    pub expires_at: Timestamp,
    /// The stamp of the last revocation that the sign-in is known to have outlived.
    pub admitted_as_of: Timestamp,
    /// As of that same stamp.
    pub is_invisible: bool,
    pub address: IpAddr,
}

impl Player {
    pub fn expired() -> Error {
        Error::unauthenticated("the access token has expired; refresh it")
    }
}

/// A player, or a game's server.
pub enum Actor {
    Player(Player),
    Game(GameServer),
}

impl Actor {
    pub fn player(&self) -> Option<&str> {
        if let Self::Player(player) = self { Some(&player.id) } else { None }
    }

    pub fn game(&self) -> &str {
        match self {
            Self::Player(Player { game, .. }) | Self::Game(GameServer { game, .. }) => game,
        }
    }
}

/// Anyone with valid credentials.
enum Caller {
    Admin(Admin),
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
        let (address, rates) = (credentials.address, &api.auth.rates);
        if credentials.listener == Audience::Admin
            && secrets::equal(bearer, &api.settings.admin_key)
        {
            Ok(Self::Admin(Admin { operator: None, role: Role::Admin, address }))
        } else if credentials.listener == Audience::Admin
            && bearer.starts_with(operators::TOKEN_PREFIX)
        {
            let (name, role) = operators::of_token(api, bearer).await?;
            Ok(Self::Admin(Admin { operator: Some(name), role, address }))
        } else if bearer.starts_with(games::SERVER_KEY_PREFIX) {
            let found = games::of_server_key(api, bearer).await?;
            let (game, key_id) =
                found.ok_or_else(|| Error::unauthenticated("this is not a valid server key"))?;
            rates.spend(Rate::SERVER_CALLS, &key_id)?;
            Ok(Self::GameServer(GameServer { game, key_id, address }))
        } else {
            let player = api.verify_access_token(bearer, address).await?;
            origins::check(api, &player.game, credentials.origin).await?;
            let (id, admitted) = (player.id.clone(), accounts::admit(api, player).await);
            // A sign-in that has ended cannot use up the owner's allowance.
            if !admitted.as_ref().is_err_and(|error| error.code == ErrorCode::Unauthenticated) {
                rates.spend(Rate::PLAYER_CALLS, &id)?;
            }
            admitted.map(Self::Player)
        }
    }
}

impl Authorised for Caller {
    async fn authorise(api: &Api, credentials: &Credentials<'_>) -> Result<Self> {
        let caller = Self::identify(api, credentials).await;
        // A player whose token has only expired must be told so, however busy their address is.
        let is_stranger = |error: &Error| {
            error.code == ErrorCode::Unauthenticated && error.message != Player::expired().message
        };
        if caller.as_ref().is_err_and(is_stranger) {
            Anyone::authorise(api, credentials).await?;
        }
        caller
    }
}

impl Authorised for Actor {
    async fn authorise(api: &Api, credentials: &Credentials<'_>) -> Result<Self> {
        match Caller::authorise(api, credentials).await? {
            Caller::Player(player) => Ok(Self::Player(player)),
            Caller::GameServer(server) => Ok(Self::Game(server)),
            Caller::Admin(_) => Err(Error::permission_denied("this call is not for the admin")),
        }
    }
}

impl Authorised for Anyone {
    async fn authorise(
        api: &Api,
        &Credentials { address, origin, .. }: &Credentials<'_>,
    ) -> Result<Self> {
        api.auth
            .rates
            .spend_by_address(Rate::ADDRESS_CALLS, address)
            .map(|()| Self { address, origin: origin.cloned() })
    }
}

impl Authorised for Unchecked {
    async fn authorise(_: &Api, credentials: &Credentials<'_>) -> Result<Self> {
        Ok(Self(Anyone { address: credentials.address, origin: credentials.origin.cloned() }))
    }
}

impl Authorised for Admin {
    async fn authorise(api: &Api, credentials: &Credentials<'_>) -> Result<Self> {
        match Caller::authorise(api, credentials).await? {
            Caller::Admin(admin) => Ok(admin),
            _ => Err(Error::permission_denied(
                "this call needs the admin key or an operator's token",
            )),
        }
    }

    fn as_admin(&self) -> Option<&Admin> {
        Some(self)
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
