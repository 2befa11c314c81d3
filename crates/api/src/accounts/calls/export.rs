//! Everything held about a player, as pages of JSON. A page token is the number of a section, a dot,
//! and the token within that section.

use std::sync::Arc;

use guildhall_model::{
    Error, Result,
    proto::{ExportPlayerRequest, ExportRequest, ExportResponse},
};
use serde_json::{Value, json};

use super::{proven, support};
use crate::{
    Api,
    accounts::{find, holdings, rules::Account, views},
    audit::{self, Action, Event},
    auth::{Admin, Player, Rate},
};

pub async fn own(api: Arc<Api>, player: Player, request: ExportRequest) -> Result<ExportResponse> {
    let account = proven(&api, &player).await?;
    if request.page_token.is_empty() {
        api.auth.rates.spend(Rate::ACCOUNT_CHANGES, &player.id)?;
    }
    page(&api, &player.id, account, &request.page_token, player.did(Action::AccountExported, ""))
        .await
}

pub async fn by_admin(
    api: Arc<Api>,
    admin: Admin,
    request: ExportPlayerRequest,
) -> Result<ExportResponse> {
    let (player, account) = find(&api, &request.player_id).await?;
    page(&api, &player, account, &request.page_token, admin.did(Action::AccountExported, "")).await
}

async fn page(
    api: &Api,
    player: &str,
    account: Account,
    token: &str,
    event: Event,
) -> Result<ExportResponse> {
    let ids = || [player].into_iter().chain(account.aliases.keys().map(String::as_str));
    // What was said under a former id stays under it.
    let sections = holdings::EXPORTED.into_iter().flat_map(|name| {
        ids().take(if name == "chat" { usize::MAX } else { 1 }).map(move |id| (name, id.to_owned()))
    });
    let sections = Vec::from_iter(sections);
    if token.is_empty() {
        audit::record(api, player, &event).await?;
        return Ok(ExportResponse {
            json: of_account(api, player, account).to_string(),
            next_page_token: "0.".into(),
        });
    }
    let (section, within) = (token.split_once('.'))
        .and_then(|(section, within)| Some((section.parse::<usize>().ok()?, within)))
        .filter(|(section, _)| *section <= sections.len())
        .ok_or_else(|| Error::invalid_argument("pageToken is not one that this call returned"))?;
    let (json, next) = if let Some((name, id)) = sections.get(section) {
        let (items, next) = holdings::export(api, id, name, within).await?;
        (json!({*name: items}), next)
    } else {
        let mut page = audit::page(api, &support::audit_topics(player, &account), within).await?;
        // Where the studio's staff and servers are is not about the player.
        page.events
            .iter_mut()
            .filter(|event| event.actor != "player")
            .for_each(|event| event.address.clear());
        (json!({"auditEvents": page.events}), page.next_page_token)
    };
    let next_page_token = match (next.is_empty(), section < sections.len()) {
        (false, _) => format!("{section}.{next}"),
        (true, true) => format!("{}.", section + 1),
        (true, false) => String::new(),
    };
    Ok(ExportResponse { json: json.to_string(), next_page_token })
}

fn of_account(api: &Api, player: &str, account: Account) -> Value {
    let games = Vec::from_iter(account.games.iter().map(|(game, band)| {
        json!({"game": game, "externalId": account.external_id(game), "ageBand": band})
    }));
    let sign_ins = Vec::from_iter(account.sign_ins.iter().map(|sign_in| {
        json!({
            "game": sign_in.game,
            "method": sign_in.method,
            "deviceId": sign_in.device_id(),
            "createdAt": sign_in.created_at.to_string(),
            "usedAt": sign_in.used_at.to_string(),
        })
    }));
    let details = views::details(api, player, account);
    json!({
        "account": [details.account],
        "games": games,
        "devices": details.devices,
        "signIns": sign_ins,
        "removedWaysIn": details.removed_ways_in,
    })
}
