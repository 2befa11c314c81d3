use std::collections::BTreeMap;

use guildhall_model::{Error, Reason, Result, Timestamp, limits::MERGED_ACCOUNTS_MAX};

use super::{Account, Alias, CodeKind, WayIn};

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
        self.codes.remove(&CodeKind::Transfer);
        for (game, band) in other.games {
            let own = self.games.entry(game).or_default();
            *own = own.iter().chain(&band).min().copied();
        }
        other.bans.iter().for_each(|ban| self.take_over_ban(ban, now));
        self.profile.fill_gaps_from(&other.profile);
        self.settings.friend_requests.fill_from(&other.settings.friend_requests);
        self.settings.messages.fill_from(&other.settings.messages);
        self.imported.extend(other.imported);
        self.unverified_email = self.unverified_email.take().or(other.unverified_email);
        self.created_at = self.created_at.min(other.created_at);
        self.restored_at = self.restored_at.max(other.restored_at);
        self.aliases.extend(other.aliases);
        self.aliases.insert(other_id.into(), Alias { into: own_id.into(), at: now });
        if self.aliases.len() > MERGED_ACCOUNTS_MAX {
            return Err(Error::resource_exhausted(format!(
                "at most {MERGED_ACCOUNTS_MAX} accounts can be merged into one"
            )));
        }
        self.check_ways_fit().and(self.check_reachable())
    }

    fn choose_external_ids(
        &mut self,
        other: &mut Self,
        keep: &BTreeMap<String, String>,
        now: Timestamp,
    ) -> Result<()> {
        let mut open = Vec::new();
        for game in Vec::from_iter(self.games.keys().cloned()) {
            let Some((own, others)) = self.external_id(&game).zip(other.external_id(&game)) else {
                continue;
            };
            let loser = match keep.get(&game) {
                Some(kept) if kept == own => &mut *other,
                Some(kept) if kept == others => &mut *self,
                _ => {
                    open.push(format!("{own:?} or {others:?} in \"{game}\""));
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
        Err(Reason::ChoiceNeeded.explains(Error::failed_precondition(format!(
            "both accounts have an id in the same game; keepExternalIds must choose {}",
            open.join(", and ")
        ))))
    }
}
