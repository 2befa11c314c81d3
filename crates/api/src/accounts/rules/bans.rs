use guildhall_model::{Error, Reason, Result, Timestamp};
use serde::{Deserialize, Serialize};

use super::Account;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sanction {
    Ban,
    Mute,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ban {
    pub kind: Sanction,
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

    pub fn holds_in(&self, game: &str) -> bool {
        self.game.as_ref().is_none_or(|only| only == game)
    }

    fn end(&self) -> Timestamp {
        self.until.unwrap_or(Timestamp::MAX)
    }

    fn has_place_of(&self, other: &Self) -> bool {
        (self.kind, &self.game, self.by_admin) == (other.kind, &other.game, other.by_admin)
    }

    /// Such as `from all games until 2031-01-01 00:00:00 UTC: cheating`.
    pub fn describe(&self) -> String {
        let place = self.game.as_ref().map_or("all games".into(), |game| format!("\"{game}\""));
        let until =
            self.until.map_or(String::new(), |until| format!(" until {}", crate::date(until)));
        let colon = if self.reason.is_empty() { "" } else { ": " };
        let preposition = if self.kind == Sanction::Ban { "from" } else { "in" };
        format!("{preposition} {place}{until}{colon}{}", self.reason)
    }
}

impl Account {
    /// The one in force that ends last.
    pub fn sanction(&self, kind: Sanction, game: &str, now: Timestamp) -> Option<&Ban> {
        let applies = |ban: &&Ban| ban.kind == kind && ban.holds_in(game) && ban.is_in_force(now);
        self.bans.iter().filter(applies).max_by_key(|ban| ban.end())
    }

    pub fn check_not_banned(&self, game: &str, now: Timestamp) -> Result<()> {
        let Some(ban) = self.sanction(Sanction::Ban, game, now) else { return Ok(()) };
        let message = format!("this account is banned {}", ban.describe());
        Err(Reason::Banned.explains(Error::permission_denied(message)))
    }

    pub fn check_not_muted(&self, game: &str, now: Timestamp) -> Result<()> {
        let Some(mute) = self.sanction(Sanction::Mute, game, now) else { return Ok(()) };
        let message = format!("this account is muted {}", mute.describe());
        Err(Reason::Muted.explains(Error::permission_denied(message)))
    }

    /// Replaces the same author's ban from the same games.
    pub fn ban(&mut self, ban: &Ban, now: Timestamp) {
        if !self.bans.contains(ban) {
            self.bans.retain(|old| !old.has_place_of(ban));
            self.bans.push(ban.clone());
            self.revoked_at = now;
        }
    }

    /// In [`Self::imported`] once a ban from a game has been lifted, which no import then undoes.
    pub fn pardon(game: &str) -> String {
        format!("{game} pardon")
    }

    pub fn unban(&mut self, kind: Sanction, game: Option<&str>, by_admin: bool) -> Result<()> {
        let is_meant = |ban: &Ban| ban.kind == kind && ban.game.as_deref() == game;
        if let Some(game) = game.filter(|_| kind == Sanction::Ban && self.bans.iter().any(is_meant))
        {
            self.imported.insert(Self::pardon(game));
        }
        self.bans.retain(|ban| !is_meant(ban) || ban.by_admin && !by_admin);
        if self.bans.iter().any(is_meant) {
            return Err(Error::permission_denied(
                "only the admin can lift what the admin has imposed",
            ));
        }
        Ok(())
    }

    /// Of two bans in the same place, the longer stands.
    pub fn take_over_ban(&mut self, ban: &Ban, now: Timestamp) {
        if !self.bans.iter().any(|own| own.has_place_of(ban) && own.end() >= ban.end()) {
            self.ban(ban, now);
        }
    }
}
