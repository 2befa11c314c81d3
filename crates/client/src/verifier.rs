//! Verifying identity tokens and rosters on a game's server, against the published keys.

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
/// The same while the keys cannot be fetched.
const KEYS_AGE_IN_OUTAGE_MAX: Duration = Duration::from_secs(6 * 3600);
/// Tokens that name unknown keys cause no more requests than this allows.
const FETCH_PAUSE: Duration = Duration::from_secs(1);
const FETCH_DEADLINE: Duration = Duration::from_secs(3);
const KEYS_BYTES_MAX: usize = 1024 * 1024;
const DEFAULT_LEEWAY: Duration = Duration::from_secs(60);

/// What a verified identity token says.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    #[serde(rename = "sub")]
    pub player_id: String,
    /// This game's own id for the player, if it has one.
    pub external_id: Option<String>,
    /// `child`, `teen` or `adult`.
    pub age_band: String,
    /// How the player signed in, such as `device` or `email`.
    pub method: String,
    exp: i64,
}

/// What a verified roster says: these players were one team, and all of them ready.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Roster {
    pub team_id: String,
    pub kind: String,
    pub leader_id: String,
    pub members: Vec<RosterMember>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct RosterMember {
    pub player_id: String,
    pub external_id: Option<String>,
}

impl Identity {
    /// In microseconds since 1970.
    pub fn expires_at(&self) -> Timestamp {
        self.exp * 1_000_000
    }
}

/// Checks one game's identity tokens. Keep one and clone it: it fetches the keys about once a minute,
/// and goes on with those it has while Guildhall cannot be reached.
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

    /// Sets how far this machine's clock may be ahead of Guildhall's. The default is 60 s.
    pub fn leeway(self, leeway: Duration) -> Self {
        Self { leeway, ..self }
    }

    /// Fails with `Unauthenticated` for a bad token, and with `Unavailable` if its key is unknown
    /// and cannot be fetched. A token stays good until it expires, even after a sign-out or a ban.
    pub async fn verify(&self, identity_token: &str) -> Result<Identity> {
        self.check("identity token", identity_token, &self.game).await
    }

    /// The same for a token from [`crate::TeamRef::sign_roster`], which lasts for five minutes.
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
