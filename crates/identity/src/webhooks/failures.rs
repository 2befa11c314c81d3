//! The events that a game's webhook has not taken. Each is listed until it is taken, for up to a week.

use guildhall_core::prelude::*;
use guildhall_model::views;

use super::{PostWebhook, Webhooks};
use crate::audit::{Action, Source};

const KEPT_FOR: Duration = days(7);
const PAGE_FAILURES: usize = 100;

#[derive(Serialize, Deserialize)]
struct Failure {
    sealed: String,
    cause: String,
    attempts: u32,
}

fn topic(game: &str) -> Topic {
    Topic::trusted(format!("log/webhook-failures/{game}"))
}

/// Returns the type of an event's cell among the failures.
pub fn id(event: &WebhookEvent) -> String {
    format!("{:016x}{}", event.time, event.id)
}

impl Webhooks {
    pub(super) async fn note_outcome(
        &self,
        task: &PostWebhook,
        id: &str,
        posted: &Result<(), String>,
    ) -> Result<()> {
        let topic = topic(&task.game);
        let now = self.core.now();
        let stored = self.core.cell(&topic, id, "").await?;
        let earlier = stored.as_ref().and_then(|cell| cell.parse::<Failure>(now));
        let stamp = stamps::for_write(0, stored.as_ref(), now);
        let cell = match posted {
            Ok(()) if earlier.is_none() => return Ok(()),
            Ok(()) => Cell::marker(id, "", stamp),
            Err(cause) => {
                let attempts = earlier.map_or(0, |earlier| earlier.attempts) + 1;
                let failure =
                    Failure { sealed: task.sealed.clone(), cause: cause.clone(), attempts };
                let expires_at = views::time_of(id).unwrap_or(now) + micros(KEPT_FOR);
                Cell::new(id, "", to_json(&failure), stamp).expiring(expires_at)
            }
        };
        self.core.post_one(topic, cell).await
    }

    pub(super) async fn list_failures(
        &self,
        _: Admin,
        ListWebhookFailuresRequest { game, page_token }: ListWebhookFailuresRequest,
    ) -> Result<ListWebhookFailuresResponse> {
        self.games.check_exists(&game).await?;
        let shown = |cell: &Cell| {
            let Failure { sealed, cause, attempts } = cell.parse(self.core.now())?;
            let event: WebhookEvent = self.core.secret.open_json(&sealed)?;
            Some(WebhookFailure {
                id: cell.r#type.clone(),
                event: WebhookEvent { text: String::new(), ..event }.into(),
                cause,
                attempts,
                last_attempt_at: cell.timestamp,
            })
        };
        let scan = Scan::all().descending();
        let page =
            self.core.page_of(&topic(&game), scan, &page_token, PAGE_FAILURES, shown).await?;
        Ok(ListWebhookFailuresResponse {
            failures: page.items,
            next_page_token: page.next_page_token,
        })
    }

    pub(super) async fn resend(
        &self,
        admin: Admin,
        ResendWebhookEventsRequest { game, failure_ids }: ResendWebhookEventsRequest,
    ) -> Result<ResendWebhookEventsResponse> {
        check_count("failureIds", failure_ids.len(), PAGE_FAILURES)?;
        if failure_ids.iter().any(|id| views::time_of(id).is_none()) {
            bail!(invalid_argument, "failureIds must be ids from ListWebhookFailures");
        }
        self.games.check_exists(&game).await?;
        let resend = async |id: &String| {
            let Some(Failure { sealed, .. }) = self.core.value(&topic(&game), id, "").await? else {
                return Ok(0);
            };
            let task = PostWebhook { game: game.clone(), sealed };
            self.core.schedule(&task.at(self.core.now())).await.map(|()| 1)
        };
        let resent = concurrently(failure_ids.iter().map(resend)).await?.into_iter().sum();
        let detail = format!("{resent} of \"{game}\"");
        self.audit.record(admin.did(Action::WebhookEventsResent, detail)).await?;
        Ok(ResendWebhookEventsResponse { resent })
    }
}
