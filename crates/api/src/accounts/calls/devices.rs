//! Keeping a sign-in going, and ending it.
//!
//! A refresh token is `rt.<player>.<sign-in>.<generation>.<proof>`. Its successor is computed, not
//! drawn, so a lost reply or two refreshes at once get the same one.

use std::sync::Arc;

use guildhall_model::{
    Error, Result,
    names::check_name,
    proto::{
        ListDevicesRequest, ListDevicesResponse, RefreshRequest, SignOutDeviceRequest,
        SignOutRequest, SignOutResponse, Tokens,
    },
};

use crate::{
    Api,
    accounts::{
        change::{self, change, change_with_proof},
        rules::{Account, SignIn, signed_out},
        views,
    },
    audit::Action,
    auth::{Grant, Player, Rate, Unchecked, secrets},
    games,
};

pub async fn tokens(
    api: &Api,
    player: &str,
    account: &Account,
    sign_in: &SignIn,
) -> Result<Tokens> {
    let SignIn { id, game, method, generation, .. } = sign_in;
    let (external_id, age_band) = (account.external_id(game), &views::age_band(api, account));
    let grant = Grant { player, game, sign_in: id, method: *method, external_id, age_band };
    let tokens = api.issue_tokens(&grant, refresh_token(api, player, id, generation + 1)).await?;
    Ok(Tokens { chats_only_with_friends: views::chats_only_with_friends(api, account), ..tokens })
}

fn refresh_token(api: &Api, player: &str, sign_in: &str, generation: u64) -> String {
    let body = format!("rt.{player}.{sign_in}.{generation}");
    format!("{body}.{}", api.auth.secret.derive(&["refresh token", &body]))
}

/// The player, sign-in and generation of a token that this cluster made.
fn parse<'a>(api: &Api, token: &'a str) -> Option<(&'a str, &'a str, u64)> {
    let mut parts = token.split('.').skip(1);
    let (player, sign_in, generation) = (parts.next()?, parts.next()?, parts.next()?.parse().ok()?);
    secrets::equal(token, &refresh_token(api, player, sign_in, generation))
        .then_some((player, sign_in, generation))
}

pub async fn refresh(
    api: Arc<Api>,
    Unchecked(caller): Unchecked,
    request: RefreshRequest,
) -> Result<Tokens> {
    let Some((player, id, generation)) = parse(&api, &request.refresh_token) else {
        api.auth.rates.spend_by_address(Rate::ADDRESS_CALLS, caller.address)?;
        return Err(Error::unauthenticated("refreshToken is not a refresh token of this server"));
    };
    api.auth.rates.spend(Rate::SIGN_INS, id)?;
    let account = change(&api, player, |account: &mut Account, now| {
        let game = account.admit(id, now)?.game.clone();
        let goes_on = account.refresh(id, generation, now)?;
        Ok((!goes_on).then(|| caller.did(Action::RefreshTokenReused, format!("in \"{game}\""))))
    })
    .await?;
    let sign_in = account.admit(id, api.env.now())?;
    if let Some(key) = &sign_in.server_key
        && games::has_leaked(&api, &sign_in.game, key).await?
    {
        return Err(signed_out());
    }
    tokens(&api, player, &account, sign_in).await
}

pub async fn sign_out(api: Arc<Api>, player: Player, _: SignOutRequest) -> Result<SignOutResponse> {
    change(&api, &player.id, |account: &mut Account, now| {
        account.end_sign_ins(now, |sign_in| sign_in.id == player.sign_in);
        Ok(Some(player.did(Action::SignedOut, format!("of \"{}\"", player.game))))
    })
    .await
    .map(|_| SignOutResponse {})
}

pub async fn list(
    api: Arc<Api>,
    player: Player,
    _: ListDevicesRequest,
) -> Result<ListDevicesResponse> {
    let account = change::read(&api, &player.id).await?.value;
    Ok(ListDevicesResponse { devices: views::devices(&account, Some(&player.sign_in)) })
}

pub async fn sign_out_device(
    api: Arc<Api>,
    player: Player,
    request: SignOutDeviceRequest,
) -> Result<SignOutResponse> {
    check_name("id", &request.id)?;
    change_with_proof(&api, &player, |account: &mut Account, now| {
        let devices = views::devices(account, None);
        let Some(device) = devices.iter().find(|device| device.id == request.id) else {
            return Ok(None);
        };
        account.sign_out_devices(now, |id| id == device.id)?;
        Ok(Some(player.did(Action::DevicesSignedOut, format!("{:?}", device.name))))
    })
    .await
    .map(|_| SignOutResponse {})
}

pub async fn sign_out_others(
    api: Arc<Api>,
    player: Player,
    _: SignOutRequest,
) -> Result<SignOutResponse> {
    change_with_proof(&api, &player, |account: &mut Account, now| {
        let own = account.admit(&player.sign_in, now)?.device_id().to_owned();
        account.sign_out_devices(now, |id| id != own)?;
        Ok(Some(player.did(Action::DevicesSignedOut, "all others")))
    })
    .await
    .map(|_| SignOutResponse {})
}
