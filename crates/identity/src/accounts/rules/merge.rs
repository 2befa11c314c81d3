use guildhall_core::prelude::*;

use super::{Account, Alias, WayIn};
use crate::accounts::limits::MERGED_ACCOUNTS_MAX;

impl Account {
    /// Takes in what another account holds, but for its sign-ins and codes. `keep` has, for each
    /// game in which both have an id, the one that stays.
    pub fn absorb(
        &mut self,
        own_id: &str,
        (other_id, mut other): (&str, Self),
        keep: &BTreeMap<String, String>,
        now: Timestamp,
    ) -> Result<()> {
        self.choose_external_ids(&mut other, keep, now)?;
        let moved = |way_in: WayIn| WayIn {
            origin: way_in.origin.clone().or(Some(other_id.into())),
            ..way_in
        };
        self.ways_in.extend(other.ways_in.into_iter().map(moved));
        self.remember_removed(other.removed_ways_in.into_iter().map(moved));
        self.void_transfer_code();
        for (game, time) in other.first_played {
            if !self.games.contains_key(&game) {
                self.first_played.insert(game, time);
            }
        }
        for (game, band) in other.games {
            let own = self.games.entry(game).or_default();
            *own = own.iter().chain(&band).min().copied();
        }
        other.bans.iter().for_each(|ban| self.take_over_ban(ban, now));
        self.profile.display_name.fill_from(&other.profile.display_name);
        self.profile.avatar.fill_from(&other.profile.avatar);
        self.profile.handle.fill_from(&other.profile.handle);
        self.profile.friend_code.fill_from(&other.profile.friend_code);
        self.settings.friend_requests.fill_from(&other.settings.friend_requests);
        self.settings.messages.fill_from(&other.settings.messages);
        for (game, controls) in other.controls {
            let own = self.controls.entry(game).or_default();
            *own = own.strictest(controls);
        }
        self.tester_of.extend(other.tester_of);
        self.imported.extend(other.imported);
        self.unverified_email = self.unverified_email.take().or(other.unverified_email);
        self.created_at = self.created_at.min(other.created_at);
        self.restored_at = self.restored_at.max(other.restored_at);
        self.aliases.extend(other.aliases);
        self.aliases.insert(other_id.into(), Alias { into: own_id.into(), at: now });
        if self.aliases.len() > MERGED_ACCOUNTS_MAX {
            bail!(
                resource_exhausted,
                LimitReached { what: "merged_accounts", limit: MERGED_ACCOUNTS_MAX },
                "at most {MERGED_ACCOUNTS_MAX} accounts can be merged into one"
            );
        }
        self.check_ways_fit().and(self.check_reachable())
    }

    /// Returns a former id, and the ids of all the accounts that had been merged into that one.
    pub fn ids_merged_with<'a>(&'a self, former: &'a str) -> Vec<&'a str> {
        let earlier = self.aliases.iter().filter(|(_, alias)| alias.into == former);
        let earlier = earlier.flat_map(|(id, _)| self.ids_merged_with(id));
        earlier.chain([former]).collect()
    }

    /// Returns the games in which both accounts have an id.
    pub fn games_with_two_ids<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let games = self.ways_in.iter().filter_map(|way_in| way_in.way.game());
        games.filter(|game| other.external_id(game).is_some())
    }

    fn choose_external_ids(
        &mut self,
        other: &mut Self,
        keep: &BTreeMap<String, String>,
        now: Timestamp,
    ) -> Result<()> {
        let mut open = Vec::new();
        let mut open_games = Vec::new();
        for game in Vec::from_iter(self.games.keys().cloned()) {
            let Some((own, others)) = self.external_id(&game).zip(other.external_id(&game)) else {
                continue;
            };
            let loser = match keep.get(&game) {
                Some(kept) if kept == own => &mut *other,
                Some(kept) if kept == others => &mut *self,
                _ => {
                    open.push(format!("{own:?} or {others:?} in \"{game}\""));
                    open_games.push(game.clone());
                    continue;
                }
            };
            let dropped = loser.ways_in.iter().find(|way_in| way_in.way.game() == Some(&game));
            let id = dropped.map(|way_in| way_in.id.clone()).unwrap_or_default();
            loser.unlink(&id, "", now)?;
        }
        if open.is_empty() {
            return Ok(());
        }
        Err(refusal!(
            failed_precondition,
            ChoiceNeeded { games: open_games.join(",") },
            "both accounts have an id in the same game; keepExternalIds must choose {}",
            open.join(", and ")
        ))
    }
}
