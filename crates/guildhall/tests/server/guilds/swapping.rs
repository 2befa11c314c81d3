use super::*;

fn swap(user: &User, team: &str) -> Result<Value, String> {
    user.on_team(team, "Join", json!({"leaveCurrent": true}))
}

#[test]
fn a_swap_that_is_refused_leaves_the_player_where_they_were() {
    let server = Server::start();
    let [ada, bob, closed, full, blocker, host] = players(&server);
    let own = ada.team_with(&[&bob]);
    blocker.act("Block", &ada).unwrap();
    refused(swap(&ada, &closed.team(json!({"capacity": 2}))), NOT_OPEN);
    refused(swap(&ada, &full.team(json!({"capacity": 1, "open": true}))), "resource_exhausted");
    refused(swap(&ada, &blocker.team_with(&[])), NOT_OPEN);
    assert_eq!(ada.view(&own)["leaderId"], ada.id);

    let clan = ada.clan_with(&[]);
    let new = host.team_with(&[]);
    swap(&ada, &new).and(swap(&ada, &new)).unwrap();
    assert_eq!(
        [bob.teammates(&own), ada.teammates(&new)],
        [vec![bob.id.clone()], vec![host.id, ada.id.clone()]]
    );
    assert!(ada.teams().contains(&clan));
    swap(&server.guest("arena", "teamless"), &own).unwrap();
}

#[test]
fn two_who_swap_into_each_others_parties_at_once_end_up_together() {
    let server = Server::start();
    let users @ [ada, bob] = &players(&server);
    for _ in 0..30 {
        let teams = &users.each_ref().map(|user| user.team(json!({"capacity": 2})));
        ada.in_team(&teams[0], "Invite", bob).and(bob.in_team(&teams[1], "Invite", ada)).unwrap();
        let outcomes = race([0, 1].map(|me| move || swap(&users[me], &teams[1 - me])));
        assert!(outcomes.iter().any(Result::is_ok), "{outcomes:?}");
        assert!(ada.teams().len() == 1 && ada.teams() == bob.teams(), "{outcomes:?}");
        ada.on_team(&ada.teams()[0], "Leave", json!({})).unwrap();
        bob.on_team(&bob.teams()[0], "Leave", json!({})).unwrap();
    }
}

#[test]
fn a_player_who_swaps_to_two_teams_at_once_ends_in_one_and_keeps_no_seat_in_the_other() {
    let server = Server::start();
    let [ada, bob, cat, dan] = &players(&server);
    let teams = [bob, cat].map(|host| host.team(json!({"capacity": 2, "open": true})));
    for _ in 0..10 {
        ada.team(json!({"capacity": 1}));
        race(teams.each_ref().map(|team| || swap(ada, team)));
        let [joined] = &ada.teams()[..] else { panic!("{:?}", ada.teams()) };
        let other = teams.iter().find(|team| *team != joined).unwrap();
        dan.join(other)
            .and(dan.in_team(other, "Leave", dan))
            .and(ada.in_team(joined, "Leave", ada))
            .unwrap();
    }
}

#[test]
fn an_invitation_carries_the_games_text_and_comes_again_after_a_dismissal() {
    let server = Server::start();
    let [ada, bob] = players(&server);
    let party = ada.team(json!({"capacity": 2}));
    let invite =
        |text: &str| ada.on_team(&party, "Invite", json!({"playerId": bob.id, "metadata": text}));
    for text in ["match 1", "match 2", "match 2"] {
        invite(text).unwrap();
        assert_eq!(each(&bob.inbox(), "metadata"), [text]);
        if text == "match 2" {
            bob.ok("InboxService/Dismiss", json!({"ids": each(&bob.inbox(), "id")}));
            assert_eq!(bob.inbox(), json!([]));
        }
    }
    refused(invite(&"x".repeat(513)), "invalid_argument: metadata");
}
