//! Importing players and their bans.

use std::sync::Arc;

use guildhall_model::{
    Error, Result, Timestamp,
    limits::EXPIRY_AHEAD_MAX,
    micros,
    proto::{ExternalBan, ExternalPlayer, ImportBansRequest, ImportPlayersRequest, ImportResponse},
};

use super::{check_reason, external_way, profiles::check_texts, sign_in::enter};
use crate::{
    Api,
    accounts::{
        claims, departures, email,
        rules::{Account, AgeBand, Ban, Sanction, Way, WayIn},
        typed,
    },
    audit::{Action, Event},
    auth::Admin,
    imports::Import,
};

/// Whom a game's own id stands for in an import.
pub enum Imported {
    Player(String),
    /// A dry run would have created them.
    Newcomer,
    /// They have deleted their account, or given the id up.
    Gone,
}

/// Creates the player if need be, and lets `edit` change the account. Also says whether anything changed.
pub async fn player(
    api: &Api,
    import: &Import,
    external_id: &str,
    edit: impl Fn(&mut Account, Timestamp) -> Result<Option<Event>> + Sync,
) -> Result<(Imported, bool)> {
    let way_in = external_way(api, &import.game, external_id)?;
    // One who has come back gets nothing of the old account, but is still banned, blocked and a child.
    if departures::was_given_up(api, &way_in.id).await?
        && !(import.protects && claims::owner(api, &way_in.id).await?.is_some())
    {
        return Ok((Imported::Gone, false));
    }
    let mut has_changed = false;
    let mut decide = |account: &mut Account, now| {
        let before = account.clone();
        account.games.entry(import.game.clone()).or_default();
        let event = edit(account, now)?;
        has_changed |= *account != before;
        Ok(event)
    };
    let player = if import.dry_run {
        let (now, owner) = (api.env.now(), claims::owner(api, &way_in.id).await?);
        let (player, mut account) = match owner {
            Some((id, account)) => (Imported::Player(id), account),
            None => (Imported::Newcomer, Account::new(way_in, now)),
        };
        decide(&mut account, now).map(|_| player)?
    } else {
        Imported::Player(enter(api, &way_in, decide).await?.0)
    };
    Ok((player, has_changed))
}

pub async fn players(
    api: Arc<Api>,
    admin: Admin,
    request: ImportPlayersRequest,
) -> Result<ImportResponse> {
    let ImportPlayersRequest { game, players, dry_run } = request;
    let import = Import::begin(&api, game, dry_run, "players", players.len()).await?;
    let rows = players.iter().map(|row| add_player(&api, &admin, &import, row));
    import.finish(&api, &admin, Import::each(rows).await?).await
}

async fn add_player(
    api: &Api,
    admin: &Admin,
    import: &Import,
    row: &ExternalPlayer,
) -> Result<bool> {
    let ExternalPlayer { external_id, display_name, age_band, email, email_verified } = row;
    check_texts(display_name, "")?;
    let band = (!age_band.is_empty()).then(|| age_band.parse::<AgeBand>()).transpose()?;
    let address = (!email.is_empty()).then(|| typed::email(email)).transpose()?;
    let verified = address.clone().filter(|_| *email_verified).map(|address| {
        WayIn::new(email::claim(api, &address), Way::Email { address, language: String::new() })
    });
    let owner = match &verified {
        Some(way_in) => claims::owner(api, &way_in.id).await?.map(|(_, account)| account),
        None => None,
    };
    let is_anothers =
        owner.is_some_and(|owner| owner.external_id(&import.game) != Some(external_id));

    let edit = |account: &mut Account, now| {
        let mut is_first = |what: &str| account.imported.insert(format!("{} {what}", import.game));
        let takes_name = !display_name.is_empty() && is_first("name");
        let takes_band = band.is_some() && is_first("age band");
        let takes_way = verified.is_some() && is_first("verified email");
        let takes_address = address.is_some() && is_first("email");
        if takes_name && account.profile.display_name == Default::default() {
            account.profile.display_name.set(display_name, None, 0);
        }
        let held_band = account.games.entry(import.game.clone()).or_default();
        *held_band = held_band.or(band.filter(|_| takes_band));

        let mut ways = account.ways_in.iter().chain(&account.removed_ways_in);
        let has_had_email = ways.any(|way_in| matches!(way_in.way, Way::Email { .. }));
        match &verified {
            _ if has_had_email => {}
            Some(_) if takes_way && is_anothers => {
                return Err(Error::already_exists("the email belongs to another account"));
            }
            Some(way_in) if takes_way => {
                account.link(way_in.clone(), now)?;
                return Ok(Some(admin.did(Action::WayInLinked, way_in.describe())));
            }
            None if takes_address && account.unverified_email.is_none() => {
                account.unverified_email.clone_from(&address);
            }
            _ => {}
        }
        Ok(None)
    };
    let (found, has_changed) = player(api, import, external_id, edit).await?;
    let (Imported::Gone, Some(band)) = (found, band) else { return Ok(has_changed) };
    let set_band = |account: &mut Account, _| {
        if account.imported.insert(format!("{} age band", import.game)) {
            account.games.entry(import.game.clone()).or_default().get_or_insert(band);
        }
        Ok(None)
    };
    Ok(player(api, &import.clone().protecting(), external_id, set_band).await?.1)
}

pub async fn bans(
    api: Arc<Api>,
    admin: Admin,
    request: ImportBansRequest,
) -> Result<ImportResponse> {
    let ImportBansRequest { game, bans, dry_run } = request;
    let import = Import::begin(&api, game, dry_run, "bans", bans.len()).await?.protecting();
    let rows = bans.iter().map(|row| add_ban(&api, &admin, &import, row));
    import.finish(&api, &admin, Import::each(rows).await?).await
}

async fn add_ban(api: &Api, admin: &Admin, import: &Import, row: &ExternalBan) -> Result<bool> {
    let ExternalBan { external_id, until, reason } = row;
    check_reason(reason)?;
    // In 1973, so as to catch seconds and milliseconds.
    if *until != 0 && *until < 10i64.pow(14) {
        return Err(Error::invalid_argument(
            "until must be microseconds since 1970, or left out for ever",
        ));
    }
    // A date such as 2099 is how many a game says for ever.
    let until =
        Some(*until).filter(|until| (1..=api.env.now() + micros(EXPIRY_AHEAD_MAX)).contains(until));
    let game = Some(import.game.clone());
    let ban = Ban { kind: Sanction::Ban, game, until, reason: reason.clone(), by_admin: false };
    let edit = |account: &mut Account, now| {
        let offer = format!("{} ban {}", import.game, row.until);
        let is_pardoned = account.imported.contains(&Account::pardon(&import.game));
        if is_pardoned || !ban.is_in_force(now) || !account.imported.insert(offer) {
            return Ok(None);
        }
        account.take_over_ban(&ban, now);
        Ok(account.bans.contains(&ban).then(|| admin.did(Action::Banned, ban.describe())))
    };
    Ok(player(api, import, external_id, edit).await?.1)
}
