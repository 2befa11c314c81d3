//! Reports, and the moderation queue. A report is a topic that no client can follow, with a copy of
//! the messages around the one reported, all of which expires.

use std::sync::Arc;

use guildhall_model::{
    Cell, Error, Result, Topic,
    limits::REASON_BYTES_MAX,
    micros,
    names::{MESSAGE, ROOM, check_name, check_text},
    proto::*,
    views,
};
use guildhall_store::Scan;
use serde_json::json;

use crate::{
    Api, accounts,
    audit::{self, Action},
    auth::{Actor, Admin, Player, Rate},
    chat::{self, history},
    concurrently, entry_ids, index, paging, webhooks,
};

/// The type of a report's cell, and of its copy in the reporter's index.
pub const REPORT: &str = "report";
const MESSAGES_EACH_SIDE: usize = 10;
const PAGE_REPORTS: usize = 100;

fn topic(id: &str) -> Topic {
    Topic::trusted(format!("report/{id}"))
}

/// Each entry has a report's id as its type.
fn queue(is_resolved: bool) -> Topic {
    Topic::trusted(if is_resolved { "log/reports-resolved" } else { "log/reports-open" })
}

pub async fn report(
    api: Arc<Api>,
    player: Player,
    request: ReportRequest,
) -> Result<ReportResponse> {
    let ReportRequest { mut player_id, reason, room_id, message_id, client_id } = request;
    check_text("reason", &reason, REASON_BYTES_MAX)?;
    let mut messages = Vec::new();
    if !room_id.is_empty() || !message_id.is_empty() {
        check_name("roomId", &room_id)?;
        // A listing's marker lasts for a day, so a kick does not keep anyone from reporting.
        if api.cell(&Topic::home(&player.id), ROOM, &room_id).await?.is_none() {
            chat::enter(&api, &Actor::Player(player.clone()), &room_id).await?;
        }
        messages = around(&api, &room_id, &message_id).await?;
    }
    api.auth.rates.spend(Rate::REPORTS, &player.id)?;
    let claim =
        entry_ids::claim(&api, &[REPORT, &player.id], &client_id, api.env.now(), &[]).await?;
    let message = messages.iter().find(|message| message.id == message_id);
    match (message, read(&api, &claim.id).await?) {
        // By the time of a retry, the message may have been deleted.
        (_, Some((_, filed))) => player_id = filed.player_id,
        (Some(message), _) if message.author_id.is_empty() => {
            return Err(Error::invalid_argument("the game itself sent this message"));
        }
        (Some(message), _) => player_id.clone_from(&message.author_id),
        _ if player_id.is_empty() && !message_id.is_empty() => {
            return Err(Error::not_found("the message is gone; give its author as playerId"));
        }
        _ => {}
    }
    let player_id = accounts::existing_id(&api, &player_id).await?;
    if player_id == player.id {
        return Err(Error::invalid_argument("you cannot report yourself"));
    }
    let (id, time, Player { id: reporter_id, game, .. }) = (claim.id, claim.time, player);
    let cell = |r#type: &str, key: &str, value: String| {
        Cell::new(r#type, key, value, time).expiring(time + micros(api.settings.report_retention))
    };
    let filed = index::topic(&reporter_id);
    let report = Report {
        id: id.clone(),
        created_at: time,
        game,
        reporter_id,
        player_id,
        reason,
        room_id,
        message_id,
        ..Default::default()
    };
    api.store.apply(&filed, &[cell(REPORT, &id, json!(report).to_string())]).await?;
    if api.cell(&topic(&id), REPORT, "").await?.is_none() {
        let copies = messages.into_iter().map(|message| {
            cell(
                MESSAGE,
                &message.id.clone(),
                json!(ChatMessage { reactions: Vec::new(), ..message }).to_string(),
            )
        });
        api.store
            .apply(
                &topic(&id),
                &Vec::from_iter(copies.chain([cell(REPORT, "", json!(report).to_string())])),
            )
            .await?;
    }
    api.store.apply(&queue(false), &[cell(&id, "", String::new())]).await?;
    let event = WebhookEvent {
        r#type: "report.created".into(),
        game: report.game,
        player_id: report.player_id,
        other_player_id: report.reporter_id,
        report_id: id.clone(),
        ..Default::default()
    };
    webhooks::tell(&api, &id, event).await?;
    Ok(ReportResponse { report_id: id })
}

async fn around(api: &Api, room: &str, id: &str) -> Result<Vec<ChatMessage>> {
    let mut cells = Vec::new();
    if !id.is_empty() {
        history::check_id("messageId", id)?;
        let from_it = Scan { until: None, ..Scan::of_type(id) };
        cells = history::read(api, room, from_it, MESSAGES_EACH_SIDE + 1).await?.0;
    }
    cells.extend(
        history::read(api, room, history::between("", id).descending(), MESSAGES_EACH_SIDE)
            .await?
            .0,
    );
    Ok(views::messages(&cells, api.env.now(), |_, _| true))
}

async fn read(api: &Api, id: &str) -> Result<Option<(Cell, Report)>> {
    check_name("id", id)?;
    let cell = api.cell(&topic(id), REPORT, "").await?;
    Ok(cell.and_then(|cell| Some((cell.clone(), cell.parse(api.env.now())?))))
}

fn no_such_report() -> Error {
    Error::not_found("there is no such report, or it has expired")
}

pub async fn list(
    api: Arc<Api>,
    _: Admin,
    request: ListReportsRequest,
) -> Result<ListReportsResponse> {
    let scan = Scan { descending: request.resolved, ..Scan::all() };
    let (entries, next_page_token) = paging::filled_page(
        &api,
        &queue(request.resolved),
        scan,
        &request.page_token,
        PAGE_REPORTS,
        |_| true,
    )
    .await?;
    let reports = concurrently(entries.iter().map(|entry| read(&api, &entry.r#type))).await?;
    Ok(ListReportsResponse {
        reports: reports.into_iter().flatten().map(|(_, report)| report).collect(),
        next_page_token,
    })
}

pub async fn get(
    api: Arc<Api>,
    _: Admin,
    GetReportRequest { id }: GetReportRequest,
) -> Result<Report> {
    let (_, report) = read(&api, &id).await?.ok_or_else(no_such_report)?;
    Ok(Report { messages: api.values(&topic(&id), MESSAGE).await?, ..report })
}

pub async fn resolve(api: Arc<Api>, admin: Admin, request: ResolveReportRequest) -> Result<Report> {
    let ResolveReportRequest { id, resolution } = request;
    check_text("resolution", &resolution, REASON_BYTES_MAX)?;
    if resolution.is_empty() {
        return Err(Error::invalid_argument("resolution is required"));
    }
    let (cell, report) = read(&api, &id).await?.ok_or_else(no_such_report)?;
    let (report, timestamp) =
        (Report { resolution, ..report }, api.env.now().max(cell.timestamp + 1));
    let entry = Cell::new(&id, "", "", timestamp).expiring(cell.expires_at);
    api.store
        .apply(&topic(&id), &[Cell { value: json!(report).to_string(), timestamp, ..cell }])
        .await?;
    api.store.apply(&queue(true), &[entry]).await?;
    audit::record(&api, "", &admin.did(Action::ReportResolved, &id)).await?;
    api.store.apply(&queue(false), &[Cell::marker(&id, "", timestamp)]).await?;
    Ok(report)
}
