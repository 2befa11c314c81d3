//! Hand-offs, which take a player from a promotion into a game that they have never played. That
//! condition is also what makes one good only once.

use std::{sync::Arc, time::Duration};

use guildhall_model::{
    Result, Timestamp, micros,
    proto::{RedeemHandOffRequest, Tokens},
};
use serde::{Deserialize, Serialize};

use super::{device_way, sign_in::Applicant};
use crate::{
    Api,
    accounts::{
        change::change,
        recent,
        rules::{Account, Method, wrong_code},
    },
    auth::{Anyone, Player},
    games, stamps,
};

/// Long enough to install a large game.
const LIFETIME: Duration = Duration::from_secs(2 * 3600);

/// It travels sealed, and dies with the sign-in that asked for it.
#[derive(Serialize, Deserialize)]
struct HandOff {
    player: String,
    sign_in: String,
    to_game: String,
    until: Timestamp,
}

/// Empty if the player has played the game.
pub async fn create(api: &Api, player: &Player, game: &str) -> Result<String> {
    if recent(api, &player.id).await?.value.plays(game) {
        return Ok(String::new());
    }
    let (sign_in, until) = (player.sign_in.clone(), api.env.now() + micros(LIFETIME));
    Ok(api.auth.secret.seal_json(
        &api.env,
        &HandOff { player: player.id.clone(), sign_in, to_game: game.into(), until },
    ))
}

pub async fn redeem(
    api: Arc<Api>,
    caller: Anyone,
    request: RedeemHandOffRequest,
) -> Result<Tokens> {
    let RedeemHandOffRequest { game, hand_off, device_secret, device_name, client_id } = request;
    let device = device_way(&api, "deviceSecret", &device_secret, &device_name)?;
    games::check_open_to(&api, &game, &caller).await?;
    let opened = api.auth.secret.open_json::<HandOff>(hand_off.trim());
    let HandOff { player, sign_in, .. } = opened
        .filter(|opened| opened.to_game == game)
        .filter(|opened| stamps::is_unexpired(opened.until, LIFETIME, api.env.now()))
        .ok_or_else(wrong_code)?;
    let applicant =
        Applicant::new(&api, Method::HandOff, &game, &device.id, &client_id, &device_name)?
            .on_device(&device);
    let account = change(&api, &player, |account: &mut Account, now| {
        if account.sign_in_of(&applicant.sign_in.request).is_some() {
            return Ok(None);
        }
        if account.games.contains_key(&game) || account.admit(&sign_in, now).is_err() {
            return Err(wrong_code());
        }
        applicant.begin(&api, account, now)?;
        Ok(Some(applicant.event(&caller, "a hand-off")))
    })
    .await?;
    applicant.tokens(&api, &player, &account).await
}
