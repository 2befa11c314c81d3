use std::collections::BTreeSet;

use super::rules::*;

const PLAYERS: [&str; 3] = ["a", "b", "c"];

fn team() -> Roster {
    let mut roster = Roster::default();
    let kind = Kind::Team { name: "party".into(), lasting: false };
    roster.found(&Roster { kind, game: "arena".into(), capacity: 2, ..Roster::default() }, "a", 1);
    roster
}

fn step(roster: &Roster, (action, me, other): (usize, &str, &str)) -> Option<Roster> {
    let mut new = roster.clone();
    let role = roster.role(Some(me), "arena");
    let outcome = match action {
        0 | 1 => new.join(me, action == 0, 1),
        2 => role.and_then(|_| new.invite(other, me, 1)),
        3 => new.ask(me, 1),
        4 => role.and_then(|role| new.kick(other, role, 1)),
        5 => role.and_then(|role| new.set_role(other, Role::Leader, role)),
        6 => role.and_then(|role| new.set_role(other, Role::Member, role)),
        _ => {
            if action == 7 {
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
    let mut states = vec![team()];
    while let Some(old) = states.pop() {
        for call in (0..81).map(|index| (index / 9, PLAYERS[index / 3 % 3], PLAYERS[index % 3])) {
            let Some(new) = step(&old, call) else { continue };
            assert_eq!(step(&new, call).as_ref(), Some(&new), "{call:?}");
            let leaders = new.members.values().filter(|member| member.role == Role::Leader).count();
            assert!(new.members.len() <= 2 && leaders == usize::from(new.exists()), "{new:?}");
            assert!(
                new.invited.keys().chain(new.asking.keys()).all(|id| !new.members.contains_key(id))
            );
            assert_eq!(new.exists(), !new.cells("t", &BTreeSet::new()).0.is_empty());
            assert!(old.exists() || !new.exists());
            if seen.insert(format!("{new:?}")) {
                states.push(new);
            }
        }
    }
    assert!(seen.len() > 100);
}

#[test]
fn the_lead_passes_to_a_moderator_before_an_older_member() {
    let mut roster = Roster { capacity: 4, ..team() };
    for (player, now) in [("oldest", 2), ("moderator", 3), ("b", 4)] {
        roster.join(player, true, now).unwrap();
    }
    roster.set_role("moderator", Role::Moderator, Role::Leader).unwrap();
    for (leaver, successor) in [("a", "moderator"), ("moderator", "oldest")] {
        roster.remove(leaver);
        assert_eq!(roster.leader().unwrap(), successor);
    }
}
