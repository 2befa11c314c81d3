//! Keeps one game's notifications to one player within their limits.
//!
//! An expired notification stays in the store for a day, so an inbox can hold thousands. Such an
//! inbox is counted only now and then, and this node adds its own notifications in between.

use guildhall_core::prelude::*;
use quick_cache::sync::Cache;
use tokio::time::Instant;

use super::FROM_GAME;

const NOTIFICATIONS_PER_GAME_MAX: usize = 100;
/// This counts those that have expired lately, which every connect still reads from the store.
const STORED_NOTIFICATIONS_PER_GAME_MAX: usize = 4000;
/// An inbox with fewer cells from games is cheap to read, and is counted every time.
const CROWDED_CELLS: usize = 2 * NOTIFICATIONS_PER_GAME_MAX;
const RECOUNT_AFTER: Duration = Duration::from_secs(5);
const TALLIES_MAX: usize = 256;

/// The tallies of crowded inboxes, by home topic and game.
pub struct Tallies(Cache<(Topic, String), Tally>);

impl Default for Tallies {
    fn default() -> Self {
        Self(Cache::new(TALLIES_MAX))
    }
}

#[derive(Clone)]
struct Tally {
    counted_at: Instant,
    is_crowded: bool,
    /// The expiries of the game's notifications that are stored and have not been dismissed.
    expiries: Vec<Timestamp>,
}

impl Tally {
    async fn count(core: &Core, home: &Topic, game: &str) -> Result<Self> {
        let counted_at = Instant::now();
        let cells = core.cells(home, Scan::under(INBOX, FROM_GAME, b'/')).await?;
        let is_the_games = |cell: &&Cell| {
            serde_json::from_str(&cell.value).is_ok_and(|held: Notification| held.game == game)
        };
        let expiries = cells.iter().filter(is_the_games).map(|cell| cell.expires_at).collect();
        Ok(Self { counted_at, is_crowded: cells.len() >= CROWDED_CELLS, expiries })
    }

    fn check_room(&self, now: Timestamp) -> Result<()> {
        let unexpired = self.expiries.iter().filter(|expiry| now < **expiry).count();
        if unexpired >= NOTIFICATIONS_PER_GAME_MAX {
            bail!(
                resource_exhausted,
                "a player's inbox holds at most {NOTIFICATIONS_PER_GAME_MAX} messages from one game"
            );
        }
        if self.expiries.len() >= STORED_NOTIFICATIONS_PER_GAME_MAX {
            bail!(
                resource_exhausted,
                "a player's inbox holds at most {STORED_NOTIFICATIONS_PER_GAME_MAX} messages from one \
                 game, counting those that expired in the last 24 hours"
            );
        }
        Ok(())
    }
}

impl Tallies {
    /// Counts one more notification, if there is room. The caller holds the lock of `home`.
    pub async fn add(
        &self,
        core: &Core,
        home: &Topic,
        game: &str,
        expires_at: Timestamp,
    ) -> Result<()> {
        let key = (home.clone(), game.to_owned());
        // The player may have made room by dismissing some, so a refusal needs a new count.
        let is_usable = |tally: &Tally| {
            tally.counted_at.elapsed() < RECOUNT_AFTER && tally.check_room(core.now()).is_ok()
        };
        let mut tally = match self.0.remove(&key) {
            Some((_, tally)) if is_usable(&tally) => tally,
            _ => Tally::count(core, home, game).await?,
        };
        tally.check_room(core.now())?;
        if tally.is_crowded {
            tally.expiries.push(expires_at);
            self.0.insert(key, tally);
        }
        Ok(())
    }
}
