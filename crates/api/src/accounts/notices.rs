//! Mail that tells an owner of a change that a thief might have made.

use guildhall_model::{Error, Result};

use super::rules::{Account, Way, WayIn};
use crate::{
    Api,
    audit::{Action, Event},
    jobs::Job,
    outside::{Mail, Template},
};

/// The jobs for one change. They are sealed, since they outlive an erasure by a moment.
pub fn due(
    api: &Api,
    player: &str,
    event: Option<&Event>,
    old: &Account,
    new: &Account,
) -> Vec<Job> {
    let lost =
        || Vec::from_iter(old.ways_in.iter().filter(|way_in| new.way_in(&way_in.id).is_none()));
    let (template, ways) = match event.map(|event| event.action) {
        Some(Action::WayInLinked | Action::WayInUnlinked) => (Template::EmailRemoved, lost()),
        Some(Action::DeletionScheduled) => (Template::AccountDeleted, lost()),
        Some(Action::AccountsMerged) => (Template::AccountsMerged, new.ways_in.iter().collect()),
        _ => return Vec::new(),
    };
    let undo_until = match new.state {
        super::State::Deleting { erase_at } => erase_at,
        _ => api.env.now() + guildhall_model::micros(api.settings.undo_period),
    };
    let notice = |way_in: &WayIn| {
        let Way::Email { address, language } = &way_in.way else { return None };
        let values = [
            ("player_id", way_in.origin.as_deref().unwrap_or(player).into()),
            ("time", crate::date(api.env.now())),
            ("undo_until", crate::date(undo_until)),
        ];
        let mail = Mail::new(address, language, template, values);
        Some(Job::Notice { sealed: api.auth.secret.seal_json(&api.env, &mail) })
    };
    ways.into_iter().filter_map(notice).collect()
}

/// The job.
pub async fn send(api: &Api, sealed: &str) -> Result<()> {
    let mail = api.auth.secret.open_json(sealed);
    api.send_mail(&mail.ok_or_else(|| Error::data_loss("a stored notice cannot be opened"))?).await
}
