//! A game's server uses this module to verify identity tokens and rosters with the published keys.

use std::{sync::Arc, time::Duration};

use connectrpc::client::{ClientTransport, full_body};
use guildhall_env::Reloading;
use guildhall_model::{Error, KEYS_PATH, Result, Timestamp, micros};
use http_body_util::{BodyExt, Limited};
use jsonwebtoken::{Algorithm, DecodingKey, Validation, jwk::JwkSet};
use serde::{Deserialize, de::DeserializeOwned};
use tokio::time::timeout;

use crate::Endpoint;

/// A key that has been revoked is accepted for at most this long, while the server can be reached.
const KEYS_AGE_MAX: Duration = Duration::from_secs(60);
/// While the keys cannot be fetched, the old ones are used for at most this long.
const KEYS_AGE_IN_OUTAGE_MAX: Duration = Duration::from_secs(6 * 3600);
/// Fetches are at least this far apart, so tokens with unknown keys cannot flood the server.
const FETCH_PAUSE: Duration = Duration::from_secs(1);
const FETCH_DEADLINE: Duration = Duration::from_secs(3);
const KEYS_BYTES_MAX: usize = 1024 * 1024;
const DEFAULT_LEEWAY: Duration = Duration::from_secs(60);

/// An `Identity` holds the facts of a verified identity token. [`Verifier::verify`] returns it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// This is the player's Guildhall id.
    #[serde(rename = "sub")]
    pub player_id: String,
    /// This is the game's own id for the player, if it has one.
    pub external_id: Option<String>,
    /// The player's age band is `child`, `teen` or `adult`.
    pub age_band: String,
    /// The player signed in by this method, such as `device` or `email`.
    pub method: String,
    exp: i64,
}

/// A verified `Roster` shows that these players were in one team, and that all of them were ready.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Roster {
    /// This is the team's id.
    pub team_id: String,
    /// The team is of this kind, such as `party` or `clan`.
    pub kind: String,
    /// This is the player id of the team's leader.
    pub leader_id: String,
    /// These players were in the team, including the leader.
    pub members: Vec<RosterMember>,
}

/// A `RosterMember` names one player of a [`Roster`].
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct RosterMember {
    /// This is the player's Guildhall id.
    pub player_id: String,
    /// This is the game's own id for the player, if it has one.
    pub external_id: Option<String>,
}

impl Identity {
    /// Returns when the token expires, in microseconds since 1970.
    pub fn expires_at(&self) -> Timestamp {
        self.exp * 1_000_000
    }
}

/// A `Verifier` checks one game's identity tokens and rosters. [`Endpoint::verifier`] creates one.
///
/// Keep one and clone it, because clones share the cached public keys. It fetches the keys again
/// when they are a minute old, or when a token names an unknown key. If Guildhall cannot be
/// reached, it uses the cached keys for up to six hours.
#[derive(Clone)]
pub struct Verifier {
    endpoint: Endpoint,
    game: Arc<str>,
    leeway: Duration,
    keys: Arc<Reloading<JwkSet, Error>>,
}

impl Verifier {
    pub(crate) fn new(endpoint: Endpoint, game: &str) -> Self {
        let keys = Arc::new(Reloading::new(FETCH_PAUSE).with_age_in_outage(KEYS_AGE_IN_OUTAGE_MAX));
        Self { endpoint, game: game.into(), leeway: DEFAULT_LEEWAY, keys }
    }

    /// Sets how long a token is still accepted after it expires. The default is 60 seconds.
    ///
    /// This allows for a machine whose clock is ahead of Guildhall's.
    pub fn leeway(self, leeway: Duration) -> Self {
        Self { leeway, ..self }
    }

    /// Checks a player's identity token, and returns who the player is.
    ///
    /// Fails with `Unauthenticated` if the token is invalid or expired. Fails with `Unavailable` if
    /// its key is unknown and cannot be fetched. A token stays valid until it expires, even after a
    /// sign-out or a ban.
    pub async fn verify(&self, identity_token: &str) -> Result<Identity> {
        self.check("identity token", identity_token, &self.game).await
    }

    /// Checks a token from [`crate::TeamRef::sign_roster`], and returns the team that it lists.
    ///
    /// The token lasts five minutes. The errors are the same as those of [`Self::verify`].
    pub async fn verify_roster(&self, token: &str) -> Result<Roster> {
        self.check("roster", token, &format!("{}:roster", self.game)).await
    }

    async fn check<T: DeserializeOwned>(
        &self,
        what: &str,
        token: &str,
        audience: &str,
    ) -> Result<T> {
        let invalid =
            || Error::unauthenticated(format!("this is not a valid {what} for this game"));
        let key_id = jsonwebtoken::decode_header(token)
            .ok()
            .and_then(|header| header.kid)
            .ok_or_else(invalid)?;
        let named = |keys: &JwkSet| DecodingKey::from_jwk(keys.find(&key_id)?).ok();
        let key =
            self.keys.find(KEYS_AGE_MAX, self.fetch_keys(), named).await?.ok_or_else(invalid)?;
        let mut validation = Validation::new(Algorithm::ES256);
        validation.validate_exp = false;
        validation.set_audience(&[audience]);
        validation.set_required_spec_claims(&["aud"]);
        let claims = jsonwebtoken::decode::<serde_json::Value>(token, &key, &validation)
            .map_err(|_| invalid())?
            .claims;
        if claims["exp"].as_i64().unwrap_or(0) * 1_000_000 + micros(self.leeway)
            <= self.endpoint.env().now()
        {
            return Err(Error::unauthenticated(format!("the {what} has expired")));
        }
        serde_json::from_value(claims).map_err(|_| invalid())
    }

    async fn fetch_keys(&self) -> Result<JwkSet> {
        let channel = &self.endpoint.channel;
        let fetch = async {
            let request = http::Request::get(format!("http://{}{KEYS_PATH}", channel.address));
            let request = request
                .body(full_body(Default::default()))
                .map_err(|error| channel.unreachable(error))?;
            let body = Limited::new(channel.send(request).await?.into_body(), KEYS_BYTES_MAX);
            let body = body.collect().await.map_err(|error| channel.unreachable(error))?;
            serde_json::from_slice(&body.to_bytes())
                .map_err(|_| channel.unreachable("it gave no keys"))
        };
        timeout(FETCH_DEADLINE, fetch).await.unwrap_or_else(|late| {
            channel.abandon();
            Err(channel.unreachable(late))
        })
    }
}
