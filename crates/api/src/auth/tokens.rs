//! Access tokens, for Guildhall, and identity tokens, for a game's servers. They differ in audience.

use guildhall_model::{Error, Result, micros, proto::Tokens};
use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};

use super::{Player, secrets};
use crate::Api;

const ISSUER: &str = "guildhall";
/// No game's id can contain a colon.
const ACCESS_AUDIENCE: &str = "guildhall:access";
const MICROS_PER_SECOND: i64 = 1_000_000;
const VERIFIED_TOKENS_MAX: usize = 200_000;

/// What a pair of tokens says.
pub struct Grant<'a> {
    pub player: &'a str,
    pub game: &'a str,
    pub external_id: Option<&'a str>,
}

#[derive(Serialize, Deserialize)]
struct Claims {
    iss: String,
    sub: String,
    aud: String,
    iat: i64,
    exp: i64,
    game: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    external_id: Option<String>,
}

/// Tokens whose signature has been checked, by hash.
pub struct Verified(Cache<String, Player>);

impl Default for Verified {
    fn default() -> Self {
        Self(Cache::new(VERIFIED_TOKENS_MAX))
    }
}

impl Api {
    pub(crate) fn issue_tokens(&self, grant: &Grant<'_>, refresh_token: String) -> Tokens {
        let now = self.env.now();
        let exp = (now + micros(self.settings.token_lifetime)) / MICROS_PER_SECOND;
        let sign = |audience: &str, external_id: Option<&str>| {
            self.auth.keys.sign(&Claims {
                iss: ISSUER.into(),
                sub: grant.player.into(),
                aud: audience.into(),
                iat: now / MICROS_PER_SECOND,
                exp,
                game: grant.game.into(),
                external_id: external_id.map(String::from),
            })
        };
        Tokens {
            player_id: grant.player.into(),
            game: grant.game.into(),
            access_token: sign(ACCESS_AUDIENCE, None),
            identity_token: sign(grant.game, grant.external_id),
            refresh_token,
            expires_at: exp * MICROS_PER_SECOND,
            server_time: now,
        }
    }

    pub(crate) fn verify_access_token(&self, token: &str) -> Result<Player> {
        let player = self.auth.verified.0.get_or_insert_with(&secrets::hash(token), || {
            let Claims { sub, game, exp, .. } = (self.auth.keys.verify(token, ACCESS_AUDIENCE))
                .ok_or_else(|| Error::unauthenticated("this is not a valid access token or key"))?;
            Result::<_>::Ok(Player { id: sub, game, expires_at: exp * MICROS_PER_SECOND })
        })?;
        if player.expires_at <= self.env.now() {
            return Err(Player::expired());
        }
        Ok(player)
    }
}
