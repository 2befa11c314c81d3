//! Checks a game's rules for its kinds of team. No I/O.

use guildhall_core::prelude::*;

const RANKS_MAX: usize = 10;
const KEY_RULES_MAX: usize = 128;

/// What a rank may allow a member to do.
#[derive(Clone, Copy, PartialEq)]
pub enum Permission {
    Invite,
    Admit,
    Kick,
    Ban,
    Promote,
    Edit,
    Moderate,
}

const PERMISSION_NAMES: [&str; 7] =
    ["invite", "admit", "kick", "ban", "promote", "edit", "moderate"];

impl Permission {
    pub fn as_str(self) -> &'static str {
        PERMISSION_NAMES[self as usize]
    }
}

pub fn check(all_rules: &[TeamRules], kinds: &[TeamKind]) -> Result<()> {
    let mut seen = BTreeSet::new();
    for rules in all_rules {
        let kind = &rules.kind;
        check_game_id("a kind in teamRules", kind)?;
        if !kinds.iter().any(|known| known.name == *kind) {
            bail!(invalid_argument, "teamRules has the kind {kind:?}, which is not in teamKinds");
        }
        if !seen.insert(kind) {
            bail!(invalid_argument, "teamRules has the kind {kind:?} twice");
        }
        check_ranks(&rules.ranks)?;
        check_key_rules("teamKeys", &rules.team_keys, &rules.ranks)?;
        check_key_rules("memberKeys", &rules.member_keys, &rules.ranks)?;
        if u64::from(rules.leader_away_seconds) > EXPIRY_AHEAD_MAX.as_secs() {
            bail!(invalid_argument, "leaderAwaySeconds is limited to 10 years");
        }
    }
    Ok(())
}

fn check_ranks(ranks: &[Rank]) -> Result<()> {
    if ranks.len() == 1 || ranks.len() > RANKS_MAX {
        bail!(invalid_argument, "ranks must have from 2 to {RANKS_MAX} entries, or none");
    }
    let mut seen = BTreeSet::new();
    for (index, Rank { name, permissions }) in ranks.iter().enumerate() {
        check_game_id("the name of a rank", name)?;
        if !seen.insert(name) {
            bail!(invalid_argument, "ranks has {name:?} twice");
        }
        // This catches a list that was written from the top down.
        if name == "leader" && index + 1 < ranks.len() {
            bail!(
                invalid_argument,
                "ranks go from the lowest to the highest, so \"leader\" must be last"
            );
        }
        check_count("permissions", permissions.len(), PERMISSION_NAMES.len())?;
        if permissions.iter().any(|given| !PERMISSION_NAMES.contains(&given.as_str())) {
            bail!(invalid_argument, "the permissions of {name:?} may be only {PERMISSION_NAMES:?}");
        }
    }
    Ok(())
}

fn check_key_rules(field: &str, rules: &[KeyRule], ranks: &[Rank]) -> Result<()> {
    check_count(field, rules.len(), KEY_RULES_MAX)?;
    let mut names = Vec::from_iter(ranks.iter().map(|rank| rank.name.as_str()));
    if names.is_empty() {
        names = vec!["member", "moderator", "leader"];
    }
    for KeyRule { key, rank } in rules {
        check_name(&format!("a key in {field}"), key)?;
        if !rank.is_empty() && !names.contains(&rank.as_str()) {
            bail!(invalid_argument, "each rank in {field} must be empty, or one of {names:?}");
        }
    }
    Ok(())
}
