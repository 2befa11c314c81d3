use std::collections::BTreeSet;

use guildhall_core::prelude::*;
use guildhall_identity::games::Permission;

use super::{
    admission::Welcome,
    ranks::{Level, Ranks},
    record::{Applied, Invitation, Kind, Role, Roster},
};

const PLAYERS: [&str; 3] = ["a", "b", "c"];
const ACTIONS: usize = 11;

fn team(capacity: usize, own: &[(&str, &[&str])]) -> Roster {
    let rank = |(name, permissions): &(&str, &[&str])| Rank {
        name: name.to_string(),
        permissions: permissions.iter().map(|name| name.to_string()).collect(),
    };
    let new = Roster {
        kind: Kind::Team { name: "party".into(), lasting: false },
        game: "arena".into(),
        capacity,
        ranks: Ranks { own: own.iter().map(rank).collect(), is_party: true },
        ..Roster::default()
    };
    let mut roster = Roster::default();
    roster.found(&new, "a", 1);
    roster
}

fn step(roster: &Roster, (action, me, other): (usize, &str, &str)) -> Option<Roster> {
    let mut new = roster.clone();
    let level = roster.level(Some(me), "arena");
    let invitation = Invitation { at: 1, by: me.into(), metadata: String::new() };
    let outcome = match action {
        0 | 1 => new.join(me, (action == 0).into(), 1),
        2 => level.and_then(|_| new.invite(other, &invitation)),
        3 => new.ask(me, &Applied { at: 1, ..Applied::default() }, true),
        4 => level.and_then(|level| new.kick(other, level, 1)),
        5 => level.and_then(|level| new.set_rank(other, roster.ranks.leader(), level)),
        6 => level.and_then(|level| new.set_rank(other, Level::LOWEST, level)),
        7 => level.and_then(|level| new.ban(other, level, 1)),
        8 => level.and_then(|level| new.unban(other, level)),
        _ => {
            if action == 9 {
                new.remove(me)
            } else if me != other {
                new.replace(me, other)
            }
            Ok(())
        }
    };
    outcome.ok().map(|()| new)
}

#[test]
fn whatever_is_called_a_team_fits_has_one_leader_and_takes_a_retry() {
    let mut seen = BTreeSet::new();
    let mut states = std::collections::VecDeque::from([team(2, &[])]);
    // The states are visited in the order of their distance from the start.
    for _ in 0..1000 {
        let old = states.pop_front().unwrap();
        for index in 0..9 * ACTIONS {
            let call = (index / 9, PLAYERS[index / 3 % 3], PLAYERS[index % 3]);
            let Some(new) = step(&old, call) else { continue };
            assert_eq!(step(&new, call).as_ref(), Some(&new), "{call:?}");
            let leaders = new.members.values().filter(|member| member.role == Role::Leader).count();
            assert!(new.members.len() <= 2 && leaders == usize::from(new.exists()), "{new:?}");
            let mut outsiders =
                new.invited.keys().chain(new.asking.keys()).chain(new.banned.keys());
            assert!(outsiders.all(|id| !new.members.contains_key(id)), "{new:?}");
            assert!(old.exists() || !new.exists());
            if seen.insert(to_json(&new)) {
                assert_eq!(new.exists(), !new.cells("t").0.is_empty());
                states.push_back(new);
            }
        }
    }
}

#[test]
fn the_lead_passes_to_a_higher_rank_before_an_older_member() {
    let mut roster = team(4, &[("recruit", &[]), ("veteran", &[]), ("chief", &[])]);
    for (player, now) in [("oldest", 2), ("veteran", 3), ("b", 4)] {
        roster.join(player, Welcome::Yes, now).unwrap();
    }
    let veteran = roster.ranks.parse("veteran").unwrap();
    roster.set_rank("veteran", veteran, Level::GAME_SERVER).unwrap();
    for (leaver, successor) in [("a", "veteran"), ("veteran", "oldest")] {
        roster.remove(leaver);
        assert_eq!(roster.leader().unwrap(), successor);
    }
}

#[test]
fn a_rank_that_the_game_has_removed_counts_as_the_lowest_until_it_is_back() {
    let mut roster = team(2, &[("recruit", &[]), ("elder", &["admit"]), ("chief", &[])]);
    roster.join_at_rank("b", roster.ranks.parse("elder").unwrap(), 2).unwrap();
    let ranks = roster.ranks.clone();
    roster.ranks.own[1].name = "officer".into();
    roster.forget_expired(3);
    assert_eq!((roster.rank_of("b"), roster.members["b"].role), ("recruit", Role::Member));
    roster.ranks = ranks;
    roster.forget_expired(4);
    assert_eq!((roster.rank_of("b"), roster.members["b"].role), ("elder", Role::Moderator));
}

#[test]
fn an_invitation_of_the_first_release_is_read() {
    let roster: Roster = serde_json::from_value(json!({"invited": {"b": [7, "a"]}})).unwrap();
    assert_eq!(roster.invited["b"], Invitation { at: 7, by: "a".into(), metadata: String::new() });
}

#[test]
fn a_refusal_names_a_rank_above_the_callers() {
    let ranks =
        team(3, &[("low", &[]), ("bouncer", &["kick"]), ("veteran", &[]), ("chief", &[])]).ranks;
    let refusal = |rank| ranks.check(ranks.parse(rank).unwrap(), Permission::Kick).unwrap_err();
    assert!(refusal("low").to_string().contains("bouncer"));
    assert!(refusal("veteran").to_string().contains("chief"));
    assert!(ranks.parse("moderator").is_err(), "none of these ranks may admit");
}

#[test]
fn a_code_ends_with_a_kick_of_the_account_that_its_maker_was_merged_into() {
    let mut roster = team(3, &[]);
    roster.join("b", Welcome::Yes, 2).unwrap();
    roster.set_code("hash", 100, "b");
    roster.replace("b", "c");
    assert!(roster.code.is_some());
    roster.kick("c", Level::GAME_SERVER, 3).unwrap();
    assert_eq!(roster.code, None);
}
