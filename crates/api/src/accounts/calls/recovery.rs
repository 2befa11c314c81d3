//! Transfer codes and backup codes.

use std::sync::Arc;

use guildhall_model::{
    ErrorCode, Result,
    limits::TRANSFER_CODE_LIFETIME,
    micros,
    names::check_optional_name,
    proto::{BackupCodes, CreateCodesRequest, RedeemCodeRequest, Tokens, TransferCode},
};

use super::{device_way, sign_in::Applicant};
use crate::{
    Api,
    accounts::{
        change::change,
        claims,
        rules::{Account, CodeKind, Codes, Method, wrong_code},
        typed,
    },
    audit::Action,
    auth::{Anyone, Player, Rate},
    games,
};

const GROUP_CHARS: usize = 4;
/// A first half that is drawn is in use about once in ten thousand times, at the very most.
const DRAWS_MAX: usize = 4;

struct Shape {
    kind: CodeKind,
    name: &'static str,
    count: usize,
    /// Each character is five random bits.
    half_chars: usize,
}

const TRANSFER: Shape =
    Shape { kind: CodeKind::Transfer, name: "transfer-code", count: 1, half_chars: 6 };
const BACKUP: Shape =
    Shape { kind: CodeKind::Backup, name: "backup-code", count: 10, half_chars: 8 };

impl Shape {
    fn draw(&self, api: &Api, seed: &str) -> Vec<String> {
        let half = |index: usize| {
            let random = api.auth.secret.derive_bytes(&[self.name, seed, &index.to_string()]);
            typed::spell(&random[..self.half_chars])
        };
        (1..=self.count).map(|index| half(0) + &half(index)).collect()
    }

    fn claim(&self, api: &Api, code: &str) -> String {
        claims::name(api, self.name, &[&code[..self.half_chars]])
    }
}

fn hash(api: &Api, code: &str) -> String {
    api.auth.secret.derive(&["code", code])
}

pub async fn create_transfer_code(
    api: Arc<Api>,
    player: Player,
    request: CreateCodesRequest,
) -> Result<TransferCode> {
    let (codes, expires_at) = create(&api, &player, &TRANSFER, &request.client_id).await?;
    Ok(TransferCode { code: codes.concat(), expires_at })
}

pub async fn create_backup_codes(
    api: Arc<Api>,
    player: Player,
    request: CreateCodesRequest,
) -> Result<BackupCodes> {
    Ok(BackupCodes { codes: create(&api, &player, &BACKUP, &request.client_id).await?.0 })
}

async fn create(
    api: &Api,
    player: &Player,
    shape: &Shape,
    client_id: &str,
) -> Result<(Vec<String>, i64)> {
    check_optional_name("clientId", client_id)?;
    let (seed, is_transfer) =
        (api.unguessable(&player.sign_in, client_id), shape.kind == CodeKind::Transfer);
    let mut draws = 0;
    loop {
        draws += 1;
        let codes = shape.draw(api, &format!("{seed}{draws}"));
        let claim = shape.claim(api, &codes[0]);
        let outcome = change(api, &player.id, |account: &mut Account, now| {
            let hashes = Vec::from_iter(codes.iter().map(|code| hash(api, code)));
            // Before the proof, which the first attempt may have made necessary.
            if account.codes.get(&shape.kind).is_some_and(|held| held.hashes == hashes) {
                return Ok(None);
            }
            account.check_proof(&player.sign_in, now, api.settings.proof_lifetime)?;
            api.auth.rates.spend(Rate::ACCOUNT_CHANGES, &player.id)?;
            let expires_at = is_transfer.then_some(now + micros(TRANSFER_CODE_LIFETIME));
            account.codes.remove(&CodeKind::Transfer);
            account.codes.insert(
                shape.kind,
                Codes { claim: claim.clone(), hashes, expires_at, wrong_at: Vec::new() },
            );
            let action =
                if is_transfer { Action::TransferCodeCreated } else { Action::BackupCodesCreated };
            Ok(Some(player.did(action, "")))
        })
        .await;
        if draws == DRAWS_MAX
            || !outcome.as_ref().is_err_and(|error| error.code == ErrorCode::Aborted)
        {
            let expires_at = outcome?.codes[&shape.kind].expires_at.unwrap_or(0);
            return Ok((
                codes.iter().map(|code| typed::in_groups(code, GROUP_CHARS)).collect(),
                expires_at,
            ));
        }
    }
}

pub async fn redeem_transfer_code(
    api: Arc<Api>,
    caller: Anyone,
    request: RedeemCodeRequest,
) -> Result<Tokens> {
    redeem(&api, &caller, &TRANSFER, Method::TransferCode, request).await
}

pub async fn redeem_backup_code(
    api: Arc<Api>,
    caller: Anyone,
    request: RedeemCodeRequest,
) -> Result<Tokens> {
    redeem(&api, &caller, &BACKUP, Method::BackupCode, request).await
}

async fn redeem(
    api: &Api,
    caller: &Anyone,
    shape: &Shape,
    method: Method,
    request: RedeemCodeRequest,
) -> Result<Tokens> {
    let RedeemCodeRequest {
        game,
        code,
        device_secret,
        device_name,
        client_id,
        sign_out_other_devices,
    } = request;
    let code = typed::code("code", &code, 2 * shape.half_chars)?;
    let device = device_way(api, "deviceSecret", &device_secret, &device_name)?;
    let applicant = Applicant::new(
        api,
        method,
        &game,
        &format!("{code} {}", device.id),
        &client_id,
        &device_name,
    )?
    .on_device(&device);
    games::check_open_to(api, &game, caller).await?;
    let has_begun = |account: &Account| account.sign_in_of(&applicant.sign_in.request).is_some();

    // The code is gone after a first attempt, but the device then leads to the account.
    if let Some((player, account)) =
        claims::owner(api, &device.id).await?.filter(|(_, account)| has_begun(account))
    {
        return applicant.tokens(api, &player, &account).await;
    }
    let (claim, hash) = (shape.claim(api, &code), hash(api, &code));
    let (player, _) = claims::owner(api, &claim).await?.ok_or_else(wrong_code)?;
    let account = change(api, &player, |account: &mut Account, now| {
        if has_begun(account) {
            return Ok(None);
        }
        if !account.spend_code(shape.kind, &claim, &hash, now)? {
            return Ok(Some(caller.did(Action::WrongCodeTried, shape.name)));
        }
        applicant.begin(api, account, now)?;
        if sign_out_other_devices {
            account.sign_out_devices(now, |id| id != device.id)?;
        }
        let others = if sign_out_other_devices { ", signing out the other devices" } else { "" };
        Ok(Some(applicant.event(caller, &format!("a {}{others}", shape.name.replace('-', " ")))))
    })
    .await?;
    if has_begun(&account) {
        applicant.tokens(api, &player, &account).await
    } else {
        Err(wrong_code())
    }
}
