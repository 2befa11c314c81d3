pub mod bans;
pub mod deletion;
pub mod devices;
pub mod export;
pub mod game;
pub mod hand_off;
pub mod import;
pub mod linking;
pub mod merge;
pub mod profiles;
pub mod recovery;
pub mod sign_in;
pub mod support;

use guildhall_model::{
    Error, Result,
    limits::{DEVICE_SECRET_BYTES_MAX, DEVICE_SECRET_CHARS_MIN, REASON_BYTES_MAX},
    names::{check_name, check_optional_name, too_long},
};

use super::{
    change, claims,
    rules::{Account, Way, WayIn},
};
use crate::{Api, auth::Player};

fn device_way(api: &Api, field: &str, secret: &str, name: &str) -> Result<WayIn> {
    if secret.len() > DEVICE_SECRET_BYTES_MAX {
        return Err(too_long(field, secret.len(), DEVICE_SECRET_BYTES_MAX));
    }
    if secret.chars().count() < DEVICE_SECRET_CHARS_MIN {
        return Err(Error::invalid_argument(format!(
            "{field} must have at least {DEVICE_SECRET_CHARS_MIN} characters"
        )));
    }
    check_optional_name("the device's name", name)?;
    Ok(WayIn::new(
        claims::name(api, "device", &[secret]),
        Way::Device { name: name.into(), only_in: None },
    ))
}

fn external_way(api: &Api, game: &str, id: &str) -> Result<WayIn> {
    check_name("externalId", id)?;
    let way = Way::External { game: game.into(), id: id.into() };
    Ok(WayIn::new(claims::name(api, "external", &[game, id]), way))
}

fn check_reason(reason: &str) -> Result<()> {
    if reason.len() > REASON_BYTES_MAX {
        return Err(too_long("reason", reason.len(), REASON_BYTES_MAX));
    }
    Ok(())
}

/// The caller's account, for a call that needs proof and does not change it.
async fn proven(api: &Api, player: &Player) -> Result<Account> {
    let account = change::read(api, &player.id).await?.value;
    account
        .check_proof(&player.sign_in, api.env.now(), api.settings.proof_lifetime)
        .map(|()| account)
}
