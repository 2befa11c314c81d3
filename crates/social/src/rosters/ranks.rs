//! Ranks, and what each allows. No I/O.
//!
//! A game may define ranks for a kind of team. Any other roster has the three roles as its ranks.

use std::str::FromStr;

use guildhall_core::prelude::*;
use guildhall_identity::games::{Permission, is_reserved};

use super::record::{Member, Role};

const ROLES: [Role; 3] = [Role::Member, Role::Moderator, Role::Leader];

/// The place of a rank, counted from the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(usize);

impl Level {
    pub const LOWEST: Self = Self(0);
    /// The game's server is above every rank.
    pub const GAME_SERVER: Self = Self(usize::MAX);
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ranks {
    /// It is empty if the game has defined none.
    pub own: Vec<Rank>,
    pub is_party: bool,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        ["member", "moderator", "leader"][self as usize]
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let role = ROLES.into_iter().find(|role| name.is_empty() || role.as_str() == name);
        role.ok_or_else(|| {
            Error::invalid_argument("role is \"member\", \"moderator\" or \"leader\"")
        })
    }
}

impl Ranks {
    pub fn leader(&self) -> Level {
        Level(if self.own.is_empty() { ROLES.len() } else { self.own.len() } - 1)
    }

    pub fn below_leader(&self) -> Level {
        Level(self.leader().0 - 1)
    }

    pub fn name(&self, level: Level) -> &str {
        let own = self.own.get(level.0).map(|rank| rank.name.as_str());
        own.unwrap_or_else(|| ROLES[level.0].as_str())
    }

    /// Returns the name of one of the game's own ranks, or nothing if the game has none.
    pub fn own_name(&self, level: Level) -> &str {
        self.own.get(level.0).map_or("", |rank| &rank.name)
    }

    /// Finds a rank by its name, or by the name of a role.
    pub fn parse(&self, name: &str) -> Result<Level> {
        if let Some(place) = self.own.iter().position(|rank| rank.name == name) {
            return Ok(Level(place));
        }
        match name.parse().map(|role| (role, self.level_of_role(role))) {
            // No rank stands for a moderator if none may admit players.
            Ok((role, level)) if role != Role::Moderator || self.role(level) == role => Ok(level),
            Err(error) if self.own.is_empty() => Err(error),
            _ => {
                let names = Vec::from_iter(self.own.iter().map(|rank| &rank.name));
                bail!(invalid_argument, "role must be one of this game's ranks: {names:?}")
            }
        }
    }

    fn level_of_role(&self, role: Role) -> Level {
        match role {
            Role::Member => Level::LOWEST,
            Role::Moderator => Some(self.next_with(Permission::Admit, Level::LOWEST))
                .filter(|level| *level < self.leader())
                .unwrap_or(Level::LOWEST),
            Role::Leader => self.leader(),
        }
    }

    /// A member whose rank the game has removed has the lowest.
    pub fn level(&self, member: &Member) -> Level {
        if member.role == Role::Leader || member.rank.is_empty() || self.own.is_empty() {
            return self.level_of_role(member.role);
        }
        let below_leader = &self.own[..self.leader().0];
        Level(below_leader.iter().position(|rank| rank.name == member.rank).unwrap_or(0))
    }

    /// Returns the role that stands for a rank. The officers are those who may admit players.
    pub fn role(&self, level: Level) -> Role {
        if level >= self.leader() {
            Role::Leader
        } else if self.allows(level, Permission::Admit) {
            Role::Moderator
        } else {
            Role::Member
        }
    }

    pub fn allows(&self, level: Level, permission: Permission) -> bool {
        if level >= self.leader() {
            return true;
        }
        match (self.own.get(level.0), permission) {
            (Some(rank), _) => rank.permissions.iter().any(|name| name == permission.as_str()),
            (None, Permission::Promote | Permission::Edit) => false,
            (None, Permission::Invite) if self.is_party => true,
            (None, _) => level > Level::LOWEST,
        }
    }

    /// Returns the lowest rank from `least` upwards that has a permission.
    fn next_with(&self, permission: Permission, least: Level) -> Level {
        let mut levels = (least.0..self.leader().0).map(Level);
        levels.find(|level| self.allows(*level, permission)).unwrap_or(self.leader())
    }

    pub fn check(&self, level: Level, permission: Permission) -> Result<()> {
        if self.allows(level, permission) {
            return Ok(());
        }
        Err(self.role_needed(self.next_with(permission, level)))
    }

    pub fn check_at_least(&self, level: Level, least: Level) -> Result<()> {
        if level < least { Err(self.role_needed(least)) } else { Ok(()) }
    }

    /// Checks that a caller is above another member, or above a rank that they give.
    pub fn check_above(&self, level: Level, other: Level, why: &str) -> Result<()> {
        if level > other {
            return Ok(());
        }
        let role = self.name(Level(other.0 + 1).min(self.leader()));
        bail!(permission_denied, RoleNeeded { role: role }, "{why}")
    }

    fn role_needed(&self, least: Level) -> Error {
        let role = self.name(least);
        refusal!(permission_denied, RoleNeeded { role: role }, "this needs the role \"{role}\"")
    }

    /// Checks a write to a key against the first rule that matches it. Says whether any does.
    pub fn check_key(&self, level: Level, key: &str, rules: &[KeyRule]) -> Result<bool> {
        let matches = |rule: &&KeyRule| is_reserved(key, std::slice::from_ref(&rule.key));
        let Some(rule) = rules.iter().find(matches) else { return Ok(false) };
        if rule.rank.is_empty() && level != Level::GAME_SERVER {
            bail!(
                permission_denied,
                Reserved { name: key },
                "only the game's server may set the key {key:?}"
            );
        }
        self.check_at_least(level, self.parse(&rule.rank)?).map(|()| true)
    }
}
