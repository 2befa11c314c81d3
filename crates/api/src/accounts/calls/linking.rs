//! Adding and removing ways in.

use std::{sync::Arc, time::Duration};

use guildhall_model::{
    Error, ErrorCode, Reason, Result, Timestamp, micros,
    names::check_optional_name,
    proto::{
        self, CreateExternalProofRequest, ExternalProof, LinkWayInRequest, SendCodeRequest,
        SendCodeResponse, UnlinkWayInRequest, link_way_in_request::WayIn as Shown,
    },
};
use serde::{Deserialize, Serialize};

use super::{device_way, external_way, proven};
use crate::{
    Api,
    accounts::{
        change::{change, change_with_proof},
        email::{self, Purpose},
        providers,
        rules::{Account, WayIn},
        typed, views,
    },
    audit::Action,
    auth::{GameServer, Player, Rate},
    games, stamps,
};

const EXTERNAL_PROOF_LIFETIME: Duration = Duration::from_secs(5 * 60);

/// A game server's word that whoever holds this has one of its ids. It travels sealed.
#[derive(Serialize, Deserialize)]
struct Vouched {
    game: String,
    external_id: String,
    key_id: String,
    expires_at: Timestamp,
}

pub async fn create_external_proof(
    api: Arc<Api>,
    server: GameServer,
    request: CreateExternalProofRequest,
) -> Result<ExternalProof> {
    let (GameServer { game, key_id, .. }, external_id) = (server, request.external_id);
    external_way(&api, &game, &external_id)?;
    let expires_at = api.env.now() + micros(EXTERNAL_PROOF_LIFETIME);
    let proof =
        api.auth.secret.seal_json(&api.env, &Vouched { game, external_id, key_id, expires_at });
    Ok(ExternalProof { proof, expires_at })
}

async fn verify_external_proof(api: &Api, proof: &str) -> Result<WayIn> {
    match api.auth.secret.open_json(proof) {
        Some(Vouched { game, external_id, key_id, expires_at })
            if stamps::is_unexpired(expires_at, EXTERNAL_PROOF_LIFETIME, api.env.now())
                && !games::has_leaked(api, &game, &key_id).await? =>
        {
            external_way(api, &game, &external_id)
        }
        _ => Err(Error::unauthenticated("externalProof is wrong or has expired")),
    }
}

pub async fn send_code(
    api: Arc<Api>,
    player: Player,
    request: SendCodeRequest,
) -> Result<SendCodeResponse> {
    proven(&api, &player).await?;
    api.auth.rates.spend(Rate::PLAYER_MAILS, &player.id)?;
    api.auth.rates.spend_by_address(Rate::ADDRESS_MAILS, player.address)?;
    email::send_code(&api, &request.email, &request.language, Purpose::Link { player: &player.id })
        .await?;
    Ok(SendCodeResponse {})
}

pub async fn link(
    api: Arc<Api>,
    player: Player,
    request: LinkWayInRequest,
) -> Result<proto::Account> {
    let LinkWayInRequest { way_in, replaces, client_id } = request;
    check_optional_name("clientId", &client_id)?;
    let add = |way_in| add(&api, &player, way_in, &replaces);
    let outcome = async {
        match way_in {
            Some(Shown::Device(device)) => {
                add(device_way(&api, "device.secret", &device.secret, &device.name)?).await
            }
            Some(Shown::Provider(token)) => {
                add(providers::verify(&api, &token.id_token, &token.nonce).await?.0).await
            }
            Some(Shown::ExternalProof(proof)) => {
                add(verify_external_proof(&api, &proof).await?).await
            }
            Some(Shown::Email(shown)) => {
                let (address, request) =
                    (typed::email(&shown.email)?, api.unguessable(&player.sign_in, &client_id));
                let purpose = Purpose::Link { player: &player.id };
                email::with_code(&api, (&address, &shown.code), purpose, &request, add).await
            }
            None => Err(Error::invalid_argument(
                "one of device, email, provider and externalProof is required",
            )),
        }
    };
    let account = outcome.await.map_err(not_about_the_access_token)?;
    Ok(views::account(&api, &player.id, &account, Some(&player.sign_in)))
}

/// A client takes `unauthenticated` to mean that it must refresh and repeat the call.
fn not_about_the_access_token(mut error: Error) -> Error {
    if error.code == ErrorCode::Unauthenticated && Reason::of(&error) != Some(Reason::SignedOut) {
        error.code = ErrorCode::PermissionDenied;
    }
    error
}

async fn add(api: &Api, player: &Player, way_in: WayIn, replaces: &str) -> Result<Account> {
    change(api, &player.id, |account: &mut Account, now| {
        // Before the proof, which the first attempt may have made necessary.
        if account.holds(&way_in.id)
            && (replaces == way_in.id || account.way_in(replaces).is_none())
        {
            return Ok(None);
        }
        account.check_proof(&player.sign_in, now, api.settings.proof_lifetime)?;
        let replaced = match account.unlink(replaces, &player.sign_in, now)? {
            Some(old) => format!(", replacing {}", old.describe()),
            None if replaces.is_empty() => String::new(),
            None => {
                return Err(Error::not_found(
                    "replaces is not the id of one of the account's ways in",
                ));
            }
        };
        account.link(way_in.clone(), now)?;
        account.check_reachable()?;
        api.auth.rates.spend(Rate::ACCOUNT_CHANGES, &player.id)?;
        Ok(Some(player.did(Action::WayInLinked, way_in.describe() + &replaced)))
    })
    .await
}

pub async fn unlink(
    api: Arc<Api>,
    player: Player,
    request: UnlinkWayInRequest,
) -> Result<proto::Account> {
    let account = change_with_proof(&api, &player, |account: &mut Account, now| {
        let Some(removed) = account.unlink(&request.id, &player.sign_in, now)? else {
            let was_removed = account.removed_ways_in.iter().any(|way_in| way_in.id == request.id);
            return was_removed
                .then_some(None)
                .ok_or_else(|| Error::not_found("id is not that of one of the account's ways in"));
        };
        account.check_reachable()?;
        Ok(Some(player.did(Action::WayInUnlinked, removed.describe())))
    })
    .await?;
    Ok(views::account(&api, &player.id, &account, Some(&player.sign_in)))
}
