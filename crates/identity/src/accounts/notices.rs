//! Mail that tells an owner of a change that a thief might have made.

use guildhall_core::{date, prelude::*};

use super::{
    Accounts,
    rules::{Account, Way, WayIn},
};
use crate::{
    audit::Action,
    outside::{Mail, Mailer, Template},
};

/// The mail is sealed, since the task may outlive an erasure.
#[derive(Serialize, Deserialize)]
pub struct SendNotice {
    sealed: String,
}

impl TaskKind for SendNotice {
    const KIND: &'static str = "notice";
    const RETRY: Retry = Retry::ForThreeDays;
}

impl Accounts {
    /// Returns the tasks that send the notices of one change.
    pub(super) fn notices(
        &self,
        player: &str,
        action: Action,
        old_ways_in: &[WayIn],
        account: &Account,
    ) -> Vec<Task> {
        let removed = Vec::from_iter(
            old_ways_in.iter().filter(|way_in| account.way_in(&way_in.id).is_none()),
        );
        let (template, recipients) = match action {
            Action::WayInLinked | Action::WayInUnlinked => (Template::EmailRemoved, removed),
            Action::DeletionScheduled => (Template::AccountDeleted, removed),
            Action::AccountsMerged => (Template::AccountsMerged, account.ways_in.iter().collect()),
            _ => return Vec::new(),
        };
        let now = self.core.now();
        let undo_until = account.erase_at().unwrap_or(now + micros(self.settings.undo_period));
        let notice = |way_in: &WayIn| {
            let Way::Email { address, language } = &way_in.way else { return None };
            let values = [
                ("player_id", way_in.origin.as_deref().unwrap_or(player).into()),
                ("time", date(now)),
                ("undo_until", date(undo_until)),
            ];
            let sealed = self.core.seal(&Mail::new(address, language, template, values));
            Some(Task::at(now, &SendNotice { sealed }))
        };
        recipients.into_iter().filter_map(notice).collect()
    }

    pub(super) async fn send_notice(&self, task: SendNotice, _: Timestamp) -> Result<()> {
        let mail = self.core.secret.open_json(&task.sealed);
        self.send_mail(&mail.ok_or_else(|| Error::data_loss("a stored notice cannot be opened"))?)
            .await
    }

    pub(super) fn mailer(&self) -> Result<&dyn Mailer> {
        self.settings.mailer.as_deref().ok_or_else(|| {
            refusal!(
                failed_precondition,
                NotSetUp { what: "mail" },
                "this server sends no mail; the operator sets it up with --smtp-url, or with \
                 --print-mail in development"
            )
        })
    }

    pub(super) async fn send_mail(&self, mail: &Mail) -> Result<()> {
        self.mailer()?.send(mail).await.map_err(|cause| {
            guildhall_metrics::METRICS.mail_failures_total.inc();
            tracing::warn!(cause, "a mail could not be sent");
            refusal!(
                unavailable,
                MailFailed,
                "the mail could not be sent; check the address and try again"
            )
        })
    }
}
