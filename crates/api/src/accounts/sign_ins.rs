//! Sign-ins, and their rotating refresh tokens.
//!
//! A refresh token is `rt.<sign-in>.<generation>.<proof>`. Its successor is computed, not drawn, so
//! a lost reply or two refreshes at once get the same one. A token stays good until its successor
//! has been presented.

use std::{sync::Arc, time::Duration};

use guildhall_model::{
    Error, Result,
    proto::{RefreshRequest, Tokens},
};
use guildhall_store::Record;
use serde::{Deserialize, Serialize};

use crate::{
    Api,
    auth::{Anyone, Grant, secrets},
};

#[derive(Clone, Serialize, Deserialize)]
struct SignIn {
    player: String,
    game: String,
    external_id: Option<String>,
    /// Of the newest token that has been presented, or zero.
    generation: u64,
}

impl Record for SignIn {
    const KIND: &'static str = "sign-in";
    const LIFETIME: Option<Duration> = Some(Duration::from_secs(90 * 24 * 3600));
}

pub async fn begin(api: &Api, grant: Grant<'_>, client_id: &str) -> Result<Tokens> {
    let id = api.unguessable(&format!("{}/{}", grant.player, grant.game), client_id);
    let new = || SignIn {
        player: grant.player.into(),
        game: grant.game.into(),
        external_id: grant.external_id.map(String::from),
        generation: 0,
    };
    Ok(tokens(api, &id, &api.records.get_or_create(&id, new).await?))
}

pub async fn refresh(api: Arc<Api>, _: Anyone, request: RefreshRequest) -> Result<Tokens> {
    let refused = || Error::unauthenticated("refreshToken is not valid any more; sign in again");
    let (id, generation) = parse(&api, &request.refresh_token).ok_or_else(refused)?;
    let advance = |sign_in: Option<&SignIn>| match sign_in {
        Some(sign_in) if generation == sign_in.generation => Ok(None),
        Some(sign_in) if generation == sign_in.generation + 1 => {
            Ok(Some(SignIn { generation, ..sign_in.clone() }))
        }
        _ => Err(refused()),
    };
    let sign_in = api.records.update(id, advance).await?.ok_or_else(refused)?;
    Ok(tokens(&api, id, &sign_in.value))
}

fn tokens(api: &Api, id: &str, sign_in: &SignIn) -> Tokens {
    let SignIn { player, game, external_id, generation } = sign_in;
    let grant = Grant { player, game, external_id: external_id.as_deref() };
    api.issue_tokens(&grant, refresh_token(api, id, generation + 1))
}

fn refresh_token(api: &Api, id: &str, generation: u64) -> String {
    let proof = api.auth.secret.derive(&["refresh token", id, &generation.to_string()]);
    format!("rt.{id}.{generation}.{proof}")
}

/// The sign-in and generation of a token that this cluster made.
fn parse<'a>(api: &Api, token: &'a str) -> Option<(&'a str, u64)> {
    let mut parts = token.split('.').skip(1);
    let (id, generation) = (parts.next()?, parts.next()?.parse().ok()?);
    secrets::equal(token, &refresh_token(api, id, generation)).then_some((id, generation))
}
