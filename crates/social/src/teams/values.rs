//! What members set: ready marks, the team's shared keys, and each member's own keys.

use guildhall_core::prelude::*;

use super::Teams;
use crate::{
    presence::keys::{self, Limits},
    rosters::{Involved, Level, RoomKind, Roster, other_not_a_member},
};

/// Deleted keys stay in the topic for a day. The leader and the game's server may leave more of them
/// than others may, so that no member can use up the room for everyone.
const MEMBERS_LIMITS: Limits = Limits { markers_max: 1024 };
const LEADERS_LIMITS: Limits = Limits { markers_max: 2048 };
/// Every member is sent the keys of all 500.
const MEMBER_KEYS_MAX: usize = 16;
const MEMBER_KEYS_BYTES_MAX: usize = 1024;
/// This counts the keys that have just been deleted too.
const MEMBER_STAMPS_MAX: usize = 2 * MEMBER_KEYS_MAX;

impl Teams {
    pub(super) async fn set_ready(
        &self,
        player: Player,
        request: SetReadyRequest,
    ) -> Result<TeamResponse> {
        let SetReadyRequest { team_id, ready, timestamp } = request;
        Cell::check_timestamp(timestamp, self.core.now())?;
        let set = |team: &mut Roster, _| {
            team.level_of(&Actor::from(&player), RoomKind::Team)?;
            if let Some(member) = team.members.get_mut(&player.id)
                && (timestamp == 0 || timestamp > member.ready_stamp)
            {
                member.ready = ready;
                member.ready_stamp = timestamp.max(member.ready_stamp);
            }
            Ok(())
        };
        self.rosters.change(&team_id, &Involved::player(&player.id), set).await?;
        Ok(TeamResponse { team_id })
    }

    /// Checks a caller's changes to some keys, and returns them as cells.
    async fn changes_to_keys(
        &self,
        actor: &Actor,
        values: impl IntoIterator<Item = (String, String)>,
        remove: &[String],
        timestamp: Timestamp,
    ) -> Result<Vec<Cell>> {
        let now = self.core.now();
        let mut changes = keys::changes(VALUE, values, remove, timestamp, now)?;
        // Several callers write these keys, so none may keep the others out with a stamp in the future.
        if timestamp > now {
            changes.iter_mut().for_each(|cell| cell.timestamp = 0);
        }
        changes.sort_by(|one, other| one.key.cmp(&other.key));
        if let Actor::Player(player) = actor {
            self.accounts.recent(&player.id).await?.check_not_muted(&player.game, now)?;
        }
        Ok(changes)
    }

    pub(super) async fn set_values(
        &self,
        actor: Actor,
        request: SetTeamValuesRequest,
    ) -> Result<TeamResponse> {
        let SetTeamValuesRequest { team_id, values, remove, timestamp } = request;
        let changes = self.changes_to_keys(&actor, values, &remove, timestamp).await?;
        let rules = self.games.rules(actor.game()).await?;
        if actor.player().is_some() {
            keys::check_not_reserved(&changes, &rules.settings.reserved_team_keys)?;
        }
        // The lock keeps the limits, and keeps a value from being written after the team's end.
        let _lock = self.rosters.lock(&team_id).await;
        let team = self.rosters.get(&team_id, &Involved::caller(&actor)).await?;
        let level = team.level_of(&actor, RoomKind::Team)?;
        let key_rules = rules.for_teams(team.team_kind()).map_or(&[][..], |it| &it.team_keys);
        for change in &changes {
            team.ranks.check_key(level, &change.key, key_rules)?;
        }
        let topic = Topic::room(&team_id);
        let known = self.core.cells(&topic, Scan::of_type(VALUE)).await?;
        let limits = if level >= team.ranks.leader() { LEADERS_LIMITS } else { MEMBERS_LIMITS };
        let changes = limits.stamp("a team's set of values", known, changes, self.core.now())?;
        self.core.post(topic, changes).await?;
        Ok(TeamResponse { team_id })
    }

    pub(super) async fn set_member_values(
        &self,
        actor: Actor,
        request: SetMemberValuesRequest,
    ) -> Result<TeamResponse> {
        let SetMemberValuesRequest { team_id, player_id, values, remove, timestamp } = request;
        let changes = self.changes_to_keys(&actor, values, &remove, timestamp).await?;
        let player = match actor.player() {
            Some(caller) if player_id.is_empty() => caller.into(),
            _ => self.accounts.current_id(&player_id).await?,
        };
        let rules = self.games.rules(actor.game()).await?;
        let now = self.core.now();
        let set = |team: &mut Roster, _| {
            let level = team.level_of(&actor, RoomKind::Team)?;
            let key_rules = rules.for_teams(team.team_kind()).map_or(&[][..], |it| &it.member_keys);
            let member = team.members.get_mut(&player).ok_or_else(other_not_a_member)?;
            team.ranks.check_at_least(level, team.ranks.level(member))?;
            let is_own = actor.player() == Some(&player) || level == Level::GAME_SERVER;
            for change in &changes {
                if !team.ranks.check_key(level, &change.key, key_rules)? && !is_own {
                    bail!(permission_denied, "only that member may set the key {:?}", change.key);
                }
            }
            merge_member_keys(&mut member.values, &changes, now)
        };
        self.rosters.change(&team_id, &Involved::caller(&actor).and(&player), set).await?;
        Ok(TeamResponse { team_id })
    }
}

fn merge_member_keys(
    keys: &mut BTreeMap<String, (Timestamp, Option<String>)>,
    changes: &[Cell],
    now: Timestamp,
) -> Result<()> {
    for change in changes {
        let (stamp, value) = keys.entry(change.key.clone()).or_default();
        let stored = Cell::marker(VALUE, &change.key, *stamp);
        let new_stamp = stamps::for_write(change.timestamp, Some(&stored), now);
        if new_stamp > *stamp {
            *stamp = new_stamp;
            *value = (!change.deleted).then(|| change.value.clone());
        }
    }
    let sizes = keys.iter().filter_map(|(key, (_, value))| Some(key.len() + value.as_ref()?.len()));
    let sizes = Vec::from_iter(sizes);
    if sizes.len() > MEMBER_KEYS_MAX || keys.len() > MEMBER_STAMPS_MAX {
        bail!(
            resource_exhausted,
            LimitReached { what: "keys", limit: MEMBER_KEYS_MAX },
            "a member is limited to {MEMBER_KEYS_MAX} keys, and {MEMBER_STAMPS_MAX} counting those removed in the last five minutes"
        );
    }
    if sizes.iter().sum::<usize>() > MEMBER_KEYS_BYTES_MAX {
        bail!(
            resource_exhausted,
            LimitReached { what: "key_bytes", limit: MEMBER_KEYS_BYTES_MAX },
            "a member's keys and values are limited to {MEMBER_KEYS_BYTES_MAX} bytes"
        );
    }
    Ok(())
}
