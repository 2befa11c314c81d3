//! Access tokens, for Guildhall, and identity tokens, for a game's servers. They differ in audience.

use std::{net::IpAddr, sync::Arc};

use guildhall_model::{Error, KEYS_PATH, Result, micros, proto::Tokens};
use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Player, secrets};
use crate::{Api, accounts::Method, stamps};

/// No game's id can contain a colon.
const ACCESS_AUDIENCE: &str = "guildhall:access";
const MICROS_PER_SECOND: i64 = 1_000_000;
const VERIFIED_TOKENS_MAX: usize = 200_000;

/// What a pair of tokens says.
#[derive(Serialize)]
pub struct Grant<'a> {
    #[serde(rename = "sub")]
    pub player: &'a str,
    pub game: &'a str,
    #[serde(rename = "sid")]
    pub sign_in: &'a str,
    pub method: Method,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_id: Option<&'a str>,
    pub age_band: &'a str,
}

#[derive(Serialize)]
struct Claims<'a> {
    iss: &'a str,
    aud: &'a str,
    iat: i64,
    exp: i64,
    #[serde(flatten)]
    grant: &'a Grant<'a>,
}

#[derive(Deserialize)]
struct AccessClaims {
    sub: String,
    game: String,
    sid: String,
    iat: i64,
    exp: i64,
}

/// Tokens whose signature has been checked, by hash, each with its key's id.
pub struct Verified(Cache<String, Arc<(String, AccessClaims)>>);

impl Default for Verified {
    fn default() -> Self {
        Self(Cache::new(VERIFIED_TOKENS_MAX))
    }
}

impl Api {
    pub(crate) async fn issue_tokens(
        &self,
        grant: &Grant<'_>,
        refresh_token: String,
    ) -> Result<Tokens> {
        let (key, now) = (self.signing_key().await?, self.env.now());
        let (iat, exp) = (
            now / MICROS_PER_SECOND,
            (now + micros(self.settings.token_lifetime)) / MICROS_PER_SECOND,
        );
        let sign = |aud| key.sign(&Claims { iss: &self.settings.public_url, aud, iat, exp, grant });
        Ok(Tokens {
            player_id: grant.player.into(),
            game: grant.game.into(),
            access_token: sign(ACCESS_AUDIENCE),
            identity_token: sign(grant.game),
            refresh_token,
            expires_at: exp * MICROS_PER_SECOND,
            server_time: now,
            age_band: grant.age_band.into(),
            ..Tokens::default()
        })
    }

    /// Checks the token alone. Its sign-in may have ended.
    pub(crate) async fn verify_access_token(&self, token: &str, address: IpAddr) -> Result<Player> {
        let invalid = || Error::unauthenticated("this is not a valid access token or key");
        let hash = secrets::hash(token);
        let known = self.auth.verified.0.get(&hash);
        let key_id = match &known {
            Some(known) => known.0.clone(),
            None => jsonwebtoken::decode_header(token)
                .ok()
                .and_then(|header| header.kid)
                .ok_or_else(invalid)?,
        };
        let key = self.key_named(&key_id).await?.ok_or_else(invalid)?;
        let verified = match known {
            Some(known) => known,
            None => {
                let verified =
                    Arc::new((key_id, key.verify(token, ACCESS_AUDIENCE).ok_or_else(invalid)?));
                self.auth.verified.0.insert(hash, verified.clone());
                verified
            }
        };
        let AccessClaims { sub, game, sid, iat, exp } = &verified.1;
        let expires_at = exp * MICROS_PER_SECOND;
        let now = self.env.now();
        // Refreshing a token from a wrong clock also gives its client the right time.
        if expires_at <= now || stamps::is_from_a_wrong_clock(iat * MICROS_PER_SECOND, now) {
            return Err(Player::expired());
        }
        let (id, game, sign_in) = (sub.clone(), game.clone(), sid.clone());
        Ok(Player {
            id,
            game,
            sign_in,
            expires_at,
            admitted_as_of: 0,
            is_invisible: false,
            address,
        })
    }

    /// The part of OpenID Connect Discovery that a verifier of tokens needs.
    pub(crate) fn discovery_document(&self) -> Value {
        let issuer = &self.settings.public_url;
        json!({
            "issuer": issuer,
            "jwks_uri": format!("{issuer}{KEYS_PATH}"),
            "response_types_supported": ["id_token"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["ES256"],
            "claims_supported": ["iss", "sub", "aud", "iat", "exp", "game", "sid", "method", "external_id", "age_band"],
        })
    }
}
