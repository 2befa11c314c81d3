use guildhall_model::{Error, Reason, Result, Timestamp};
use serde::{Deserialize, Serialize};

use super::Account;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ban {
    /// `None` for all games.
    pub game: Option<String>,
    pub until: Option<Timestamp>,
    pub reason: String,
    pub by_admin: bool,
}

impl Ban {
    pub fn is_in_force(&self, now: Timestamp) -> bool {
        now < self.end()
    }

    fn end(&self) -> Timestamp {
        self.until.unwrap_or(Timestamp::MAX)
    }

    fn has_place_of(&self, other: &Self) -> bool {
        (&self.game, self.by_admin) == (&other.game, other.by_admin)
    }

    /// Such as `from all games until 2031-01-01 00:00:00 UTC: cheating`.
    pub fn describe(&self) -> String {
        let place = self.game.as_ref().map_or("all games".into(), |game| format!("\"{game}\""));
        let until =
            self.until.map_or(String::new(), |until| format!(" until {}", crate::date(until)));
        let colon = if self.reason.is_empty() { "" } else { ": " };
        format!("from {place}{until}{colon}{}", self.reason)
    }
}

impl Account {
    pub fn bans_in(&self, game: &str, now: Timestamp) -> impl Iterator<Item = &Ban> {
        let applies = move |ban: &&Ban| ban.game.as_ref().is_none_or(|only| only == game);
        self.bans.iter().filter(applies).filter(move |ban| ban.is_in_force(now))
    }

    pub(super) fn check_not_banned(&self, game: &str, now: Timestamp) -> Result<()> {
        let Some(ban) = self.bans_in(game, now).max_by_key(|ban| ban.end()) else { return Ok(()) };
        let message = format!("this account is banned {}", ban.describe());
        Err(Reason::Banned.explains(Error::permission_denied(message)))
    }

    /// Replaces the same author's ban from the same games.
    pub fn ban(&mut self, ban: &Ban, now: Timestamp) {
        if !self.bans.contains(ban) {
            self.bans.retain(|old| !old.has_place_of(ban));
            self.bans.push(ban.clone());
            self.revoked_at = now;
        }
    }

    pub fn unban(&mut self, game: Option<&str>, by_admin: bool) -> Result<()> {
        self.bans.retain(|ban| ban.game.as_deref() != game || ban.by_admin && !by_admin);
        if self.bans.iter().any(|ban| ban.game.as_deref() == game) {
            return Err(Error::permission_denied("only the admin can lift the admin's ban"));
        }
        Ok(())
    }

    /// Of two bans in the same place, the longer stands.
    pub(super) fn take_over_ban(&mut self, ban: &Ban, now: Timestamp) {
        if !self.bans.iter().any(|own| own.has_place_of(ban) && own.end() >= ban.end()) {
            self.ban(ban, now);
        }
    }
}
