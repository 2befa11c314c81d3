//! What becomes of an account's rooms and teams when it is merged, closed, restored, banned or erased.

use guildhall_core::{HoldPolicy, prelude::*};
use guildhall_identity::accounts::{Account, PlayerData};

use super::{
    Involved, Rosters,
    activity::Happening,
    projection::{INDEXED, INDEXED_DIRECT},
    record::{Kind, Roster, game_room_seat_id},
};

const PAGE_ROOMS: usize = 100;

impl Rosters {
    /// Applies a rule about one player. If it would put a player into a second team of one kind, or
    /// beside someone who blocks them, this player leaves the roster instead.
    pub async fn apply(
        &self,
        id: &str,
        involved: &Involved,
        player: &str,
        rule: impl Fn(&mut Roster, &str) + Sync,
    ) -> Result<()> {
        let involved = &involved.clone().and(player);
        let change = async |rule: &(dyn Fn(&mut Roster, &str) + Sync)| {
            let decide = |roster: &mut Roster, change: &mut Change| {
                change.hold_policy = HoldPolicy::BeyondCapacity;
                rule(roster, player);
                Ok(())
            };
            // The log must not name a player who is being erased, or tell of a merge.
            let is_logged = |happening| happening == Happening::RankChanged;
            self.try_change(id, involved, is_logged, decide).await?.into_result().map(drop)
        };
        match change(&rule).await {
            Err(error)
                if Reason::of(&error) == Some(Reason::InTeam)
                    || error.code == ErrorCode::PermissionDenied =>
            {
                change(&Roster::forget).await
            }
            outcome => outcome,
        }
    }

    /// Applies a rule to each roster that a player has an entry of this type for.
    async fn apply_to_each(
        &self,
        player: &str,
        r#type: &str,
        rule: impl Fn(&mut Roster, &str) + Sync,
    ) -> Result<()> {
        let ids = self.core.indexed(player, r#type).await?;
        let nobody_else = Involved::nobody();
        concurrently(ids.iter().map(|id| self.apply(id, &nobody_else, player, &rule)))
            .await
            .map(drop)
    }
}

#[async_trait]
impl PlayerData for Rosters {
    fn export_section(&self) -> Option<&'static str> {
        Some("rooms")
    }

    async fn export(&self, player: &str, page_token: &str) -> Result<Page<Value>> {
        let page = self
            .core
            .page(&index::topic(player), Scan::of_type(INDEXED).limit(PAGE_ROOMS), page_token)
            .await?;
        page.load_each(async |entry| {
            let roster = self.get(&entry.key, &Involved::player(player)).await?;
            if let Some(at) = roster.banned.get(player) {
                return Ok(Some(json!({"bannedFromTeam": entry.key, "at": at.to_string()})));
            }
            let Some(member) = roster.members.get(player).or(roster.absent.get(player)) else {
                return Ok(None);
            };
            let mut room = roster.listing(&entry.key);
            room.name = self.get(&room.id, &Involved::nobody()).await?.name;
            Ok(Some(json!({"room": room, "member": roster.shown_member(player, member)})))
        })
        .await
    }

    /// Direct rooms are merged by chat.
    async fn merge(&self, from: &str, into: &str) -> Result<()> {
        let both = &Involved::player(from).and(into);
        for id in self.core.indexed(from, INDEXED).await? {
            let old = self.get(&id, both).await?;
            if let Kind::GameRoomSeat { room } = &old.kind {
                let copy = |seat: &mut Roster, _: &str| {
                    if !seat.exists() && old.exists() {
                        seat.clone_from(&old);
                        seat.replace(from, into);
                    } else if let Some(at) = old.kicked.get(from).filter(|_| !seat.exists()) {
                        seat.kind = old.kind.clone();
                        seat.kicked.entry(into.into()).or_insert(*at);
                    }
                };
                self.apply(&game_room_seat_id(room, into), both, into, copy).await?;
                self.apply(&id, both, from, Roster::forget).await?;
            } else {
                self.apply(&id, both, from, |roster, from| roster.replace(from, into)).await?;
            }
        }
        Ok(())
    }

    async fn close(&self, player: &str) -> Result<()> {
        self.apply_to_each(player, INDEXED, Roster::suspend).await
    }

    async fn restore(&self, player: &str) -> Result<()> {
        self.apply_to_each(player, INDEXED, Roster::resume).await
    }

    async fn ban(&self, player: &str, account: &Account) -> Result<()> {
        let bans = account.permanent_bans();
        let set_banned = |roster: &mut Roster, player: &str| {
            roster.set_banned(player, bans.iter().any(|ban| ban.holds_in(&roster.game)));
        };
        self.apply_to_each(player, INDEXED, set_banned).await
    }

    async fn erase(&self, player: &str) -> Result<()> {
        self.apply_to_each(player, INDEXED, Roster::forget).await?;
        self.apply_to_each(player, INDEXED_DIRECT, Roster::forget).await
    }
}
