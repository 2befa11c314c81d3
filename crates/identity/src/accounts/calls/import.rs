//! Importing players and their bans.

use guildhall_core::prelude::*;

use crate::{
    accounts::{
        Accounts,
        rules::{Account, AgeBand, Ban, Sanction, Way, WayIn},
    },
    audit::{Action, Event, Source},
    imports::{Import, Row},
    text, typed,
};

/// Whom a game's own id stands for in an import.
pub enum Imported {
    Player(String),
    /// A dry run would have created the player.
    Newcomer,
    /// The player has deleted their account, or given the id up.
    Gone,
}

impl Accounts {
    /// Returns the player with a game's own id, and creates them if need be.
    pub async fn import_id(&self, import: &Import, external_id: &str) -> Result<Imported> {
        Ok(self.import(import, external_id, |_, _| Ok(None)).await?.0)
    }

    /// Records that an import has given a player something, which no later one may give again.
    pub async fn note_imported(&self, player: &str, what: &str) -> Result<()> {
        let note = |account: &mut Account, _| {
            account.imported.insert(what.into());
            Ok(None)
        };
        self.change_current(player.into(), note).await.map(drop)
    }

    /// Creates the player if need be, and lets `edit` change the account. Also says whether anything
    /// changed.
    async fn import(
        &self,
        import: &Import,
        external_id: &str,
        edit: impl Fn(&mut Account, Timestamp) -> Result<Option<Event>> + Sync,
    ) -> Result<(Imported, bool)> {
        let way_in = self.external_way(&import.game, external_id)?;
        // One who has come back gets nothing of the old account, but is still banned, blocked and a child.
        if self.was_given_up(&way_in.id).await?
            && !(import.protects && self.owner(&way_in.id).await?.is_some())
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
            let now = self.core.now();
            let (player, mut account) = match self.owner(&way_in.id).await? {
                Some((id, account)) => (Imported::Player(id), account),
                None => (Imported::Newcomer, Account::new(way_in, now)),
            };
            decide(&mut account, now)?;
            player
        } else {
            Imported::Player(self.change_or_create(&way_in, decide).await?.0)
        };
        Ok((player, has_changed))
    }

    pub(super) async fn import_players(
        &self,
        admin: Admin,
        request: ImportPlayersRequest,
    ) -> Result<ImportResponse> {
        let ImportPlayersRequest { game, players, dry_run } = request;
        let import = Import { game, dry_run, protects: false, field: "players" };
        import.check(&self.games, players.len()).await?;
        let rows = players.iter().map(|row| Row::judge(self.import_player(&admin, &import, row)));
        import.finish(&self.audit, &admin, concurrently(rows).await?).await
    }

    async fn import_player(
        &self,
        admin: &Admin,
        import: &Import,
        row: &ExternalPlayer,
    ) -> Result<bool> {
        let ExternalPlayer { external_id, display_name, age_band, email, email_verified } = row;
        // A name that shows nothing is no cause to leave the player out.
        let display_name = if text::is_blank(display_name) { "" } else { display_name };
        let display_name = &text::name("displayName", display_name)?;
        let band = if age_band.is_empty() { None } else { Some(age_band.parse::<AgeBand>()?) };
        let address = if email.is_empty() { None } else { Some(typed::email(email)?) };
        let mut verified = None;
        let mut is_anothers = false;
        if let Some(address) = address.clone().filter(|_| *email_verified) {
            let claim = self.email_claim(&address);
            let owner = self.owner(&claim).await?;
            is_anothers = owner
                .is_some_and(|(_, owner)| owner.external_id(&import.game) != Some(external_id));
            verified = Some(WayIn::new(claim, Way::Email { address, language: String::new() }));
        }

        let is_first = |account: &mut Account, what: &str| {
            account.imported.insert(format!("{} {what}", import.game))
        };
        let set_band = |account: &mut Account, _| {
            if band.is_some() && is_first(account, "age band") {
                let held = account.games.entry(import.game.clone()).or_default();
                *held = held.or(band);
            }
            Ok(None)
        };
        let set_all = |account: &mut Account, now| {
            set_band(account, now)?;
            let takes_name = !display_name.is_empty() && is_first(account, "name");
            let takes_way = verified.is_some() && is_first(account, "verified email");
            let takes_address = address.is_some() && is_first(account, "email");
            if takes_name && account.profile.display_name == Default::default() {
                account.profile.display_name.set(display_name, None, 0);
            }
            let mut ways = account.ways_in.iter().chain(&account.removed_ways_in);
            let has_had_email = ways.any(|way_in| matches!(way_in.way, Way::Email { .. }));
            match &verified {
                _ if has_had_email => {}
                Some(_) if takes_way && is_anothers => {
                    bail!(already_exists, "the email belongs to another account")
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
        match self.import(import, external_id, set_all).await? {
            // An age band also protects a player who has come back.
            (Imported::Gone, _) if band.is_some() => {
                let protecting = Import { protects: true, ..import.clone() };
                Ok(self.import(&protecting, external_id, set_band).await?.1)
            }
            (_, has_changed) => Ok(has_changed),
        }
    }

    pub(super) async fn import_bans(
        &self,
        admin: Admin,
        request: ImportBansRequest,
    ) -> Result<ImportResponse> {
        let ImportBansRequest { game, bans, dry_run } = request;
        let import = Import { game, dry_run, protects: true, field: "bans" };
        import.check(&self.games, bans.len()).await?;
        let rows = bans.iter().map(|row| Row::judge(self.import_ban(&admin, &import, row)));
        import.finish(&self.audit, &admin, concurrently(rows).await?).await
    }

    async fn import_ban(&self, admin: &Admin, import: &Import, row: &ExternalBan) -> Result<bool> {
        check_size("reason", &row.reason, REASON_BYTES_MAX)?;
        // This is in 1973, so as to catch seconds and milliseconds.
        if row.until != 0 && row.until < 10i64.pow(14) {
            bail!(invalid_argument, "until must be microseconds since 1970, or left out for ever");
        }
        // Many games say "for ever" with a date such as 2099.
        let latest = self.core.now() + micros(EXPIRY_AHEAD_MAX);
        let until = (1..=latest).contains(&row.until).then_some(row.until);
        let game = Some(import.game.clone());
        let ban =
            Ban { kind: Sanction::Ban, game, until, reason: row.reason.clone(), by_admin: false };
        let edit = |account: &mut Account, now| {
            let offer = format!("{} ban {}", import.game, row.until);
            let is_pardoned = account.imported.contains(&Account::pardon(&import.game));
            if is_pardoned || !ban.is_in_force(now) || !account.imported.insert(offer) {
                return Ok(None);
            }
            account.take_over_ban(&ban, now);
            Ok(account.bans.contains(&ban).then(|| admin.did(Action::Banned, ban.describe())))
        };
        Ok(self.import(import, &row.external_id, edit).await?.1)
    }
}
