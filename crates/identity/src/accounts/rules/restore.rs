use guildhall_core::prelude::*;

use super::{Account, State, WayIn};

impl Account {
    /// Returns the ways in that `owner` had at a time, where `owner` is this account's id or an alias. An
    /// account that was merged with the owner's only later is someone else's, however old.
    pub fn ways_as_of(&self, own_id: &str, owner: &str, time: Timestamp) -> Vec<WayIn> {
        let owner = self.id_as_of(owner, time);
        let was_owners = |way_in: &&WayIn| {
            way_in.added_at <= time
                && (way_in.removed_at == 0 || way_in.removed_at > time)
                && self.id_as_of(way_in.origin.as_deref().unwrap_or(own_id), time) == owner
        };
        let ways = self.ways_in.iter().chain(&self.removed_ways_in).filter(was_owners);
        let mut seen = BTreeSet::new();
        ways.filter(|way_in| seen.insert(way_in.id.clone())).cloned().collect()
    }

    fn id_as_of<'a>(&'a self, mut id: &'a str, time: Timestamp) -> &'a str {
        while let Some(alias) = self.aliases.get(id).filter(|alias| alias.at <= time) {
            id = &alias.into;
        }
        id
    }

    /// Makes these the only ways in, and revokes every sign-in and code.
    pub fn restore(&mut self, ways: &[WayIn], now: Timestamp) -> Result<()> {
        self.check_restorable(ways)?;
        self.remove_ways(now, |way_in| !ways.contains(way_in));
        self.removed_ways_in.retain(|way_in| !ways.contains(way_in));
        self.ways_in =
            ways.iter().map(|way_in| WayIn { removed_at: 0, ..way_in.clone() }).collect();
        if self.check_reachable().is_err() {
            // Only the thief has played the others, and with them the owner would need proof for ever.
            self.games.retain(|game, _| ways.iter().any(|way_in| way_in.way.game() == Some(game)));
        }
        self.revoke_everything(now);
        self.state = State::Active;
        self.restored_at = now;
        Ok(())
    }

    pub fn check_restorable(&self, ways: &[WayIn]) -> Result<()> {
        if !self.exists() {
            bail!(failed_precondition, "this account has been erased");
        }
        if ways.is_empty() {
            bail!(
                failed_precondition,
                "none of the ways in that the account had at asOf can be restored"
            );
        }
        Ok(())
    }
}
